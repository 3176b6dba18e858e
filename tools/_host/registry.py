"""Finds the tools: the modules of this package, then the operator's own files.

A module has `@tool` functions at its top level. A built-in one that depends on settings has `provide()` instead,
which reads them and yields `@tool` functions, `Tool`s, or an `Off` for each tool that is not set up.
"""

import importlib
import importlib.util
import logging
import re
import sys
import traceback
from collections.abc import Iterator
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path
from types import ModuleType

from tools._api.settings import SettingError
from tools._api.tool import Tool, definition, origin

log = logging.getLogger(__name__)
BUILT_IN = Path(__file__).resolve().parents[1]
TOOLS_OFF = "BOT_TOOLS_OFF"
RESERVED = {
    *("calculator", "delete_file", "list_files", "query_database", "read_file", "run_python", "write_file"),
    *("get_exchange_rate", "get_location_coordinate", "get_weather", "search_nearby_pois", "web_search"),
    *("send_email", "start_service", "transfer_money"),
    *("cancel_reminder", "list_reminders", "set_reminder", "set_timezone"),
    *("find_tools", "grant_access", "send_file", "withdraw_request"),
}
"""The first release's tools. Never add one: an operator may have used any later name first."""


@dataclass(frozen=True)
class Off:
    """A tool that is not offered, and the setting that would turn it on."""

    name: str
    setting: str


@dataclass(frozen=True)
class Catalogue:
    tools: dict[str, Tool]
    off: dict[str, str]
    """For each tool that is not offered, the setting that would turn it on, or TOOLS_OFF."""
    unwanted: tuple[str, ...] = ()
    """The names and patterns in TOOLS_OFF."""
    withheld: dict[str, Tool] = field(default_factory=dict)
    """The operator's tools that are off. One may yet turn out to stand in for a tool that the bot adds."""


def matches(name: str, *patterns: str) -> bool:
    return any(fnmatchcase(name.lower(), pattern.lower()) for pattern in patterns)


def load(folder: Path | None, unwanted: tuple[str, ...] = ()) -> Catalogue:
    """Raises SettingError for a wrong setting, a file that does not load, or a repeated name."""
    built_in: dict[str, Tool] = {}
    own: dict[str, Tool] = {}
    places: dict[str, str] = {}
    off: dict[str, str] = {}
    for file in (files := _files(folder)):
        contents = _contents(file)
        if not contents and file.parent != BUILT_IN and not _is_imported(file, files):
            log.warning("%s gives no tool; put @tool above a function, or start the file's name with _", file)
        tools = built_in if file.parent == BUILT_IN else own
        for found, place in contents:
            if isinstance(found, Off):
                off[found.name] = found.setting
            elif found in (built_in.get(found.name), own.get(found.name)):  # One file may import another's tool.
                continue
            elif found.name in tools:
                raise SettingError(f"{place}: {places[found.name]} also has a tool named {found.name}; rename one")
            else:
                tools[found.name], places[found.name] = found, place
    off |= {name: TOOLS_OFF for name in (*built_in, *off) if matches(name, *unwanted)}
    built_in = {name: tool for name, tool in built_in.items() if name not in off}
    for name in sorted(own.keys() & built_in.keys()):
        give_way(name, places[name])
    # Under the name of a built-in tool that is off, the operator's stands in for it.
    withheld = {name: tool for name, tool in own.items() if name not in off and matches(name, *unwanted)}
    tools = built_in | {name: tool for name, tool in own.items() if name not in withheld}
    off = {name: setting for name, setting in off.items() if name not in tools} | dict.fromkeys(withheld, TOOLS_OFF)
    return Catalogue(tools, off, unwanted, withheld)


def give_way(name: str, place: str) -> None:
    """A built-in tool gives its name up to the operator's. Raises SettingError if it may not."""
    if name in RESERVED:
        raise SettingError(f"{place}: {name} is the name of a built-in tool; rename yours, or list it in {TOOLS_OFF}")
    log.warning("%s: your %s replaces the built-in tool of that name; rename yours to have both", place, name)


def import_built_ins() -> None:
    for file in _files(None):
        _import(file)


def _is_imported(helper: Path, files: list[Path]) -> bool:
    statement = re.compile(rf"^\s*(from|import) .*\b{re.escape(helper.stem)}\b", re.MULTILINE)
    return any(statement.search(file.read_text("utf-8", "replace")) for file in files if file.parent == helper.parent)


def _files(folder: Path | None) -> list[Path]:
    folders = [BUILT_IN]
    if folder and (folder := folder.expanduser().resolve()) != BUILT_IN:
        folders.append(folder)
    try:
        files = [file for parent in folders for file in sorted(parent.iterdir())]
    except OSError as error:
        raise SettingError(f"BOT_TOOLS_DIR: {error.filename}: {error.strerror}; name a folder of .py files") from None
    for file in files:
        if file.name.endswith((".py.txt", ".PY")):
            log.warning("%s is not loaded; end its name with .py", file)
    return [file for file in files if file.suffix == ".py" and not file.name.startswith(("_", "."))]


def _contents(file: Path) -> list[tuple[Tool | Off, str]]:
    try:
        return list(_offered(_import(file), file))
    except SettingError:
        raise
    except (Exception, SystemExit) as error:
        raise SettingError(_explain(error, file)) from None


def _offered(module: ModuleType, file: Path) -> Iterator[tuple[Tool | Off, str]]:
    provided = module.provide() if file.parent == BUILT_IN and hasattr(module, "provide") else ()
    for value in (*vars(module).values(), *provided):
        if isinstance(value, Tool | Off):
            yield value, str(file)
        elif found := definition(value):
            yield found, "{}, line {}".format(*origin(value))


def _import(file: Path) -> ModuleType:
    if file.parent == BUILT_IN:
        return importlib.import_module(f"tools.{file.stem}")
    if str(file.parent) not in sys.path:
        sys.path.append(str(file.parent))  # Last, so that the operator's email.py does not replace Python's.
    importlib.invalidate_caches()
    spec = importlib.util.find_spec(file.stem) if file.stem.isidentifier() else None
    if spec and spec.origin == str(file):
        return importlib.import_module(file.stem)  # Under its own name it runs once, even if a sibling imports it.
    spec = importlib.util.spec_from_file_location(f"_bot_tools_{file.stem}", file)
    assert spec is not None
    assert spec.loader is not None
    sys.modules[spec.name] = module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def _explain(error: BaseException, file: Path) -> str:
    """Points at the last line of the operator's own code, not at the library that it called."""
    places = [(frame.filename, frame.lineno) for frame in traceback.extract_tb(error.__traceback__)]
    message = str(error)
    if isinstance(error, SyntaxError):
        places.append((error.filename or "", error.lineno))
        message = error.msg
    own = [
        f"{name}, line {line}"
        for name, line in places
        if Path(name) == file or (Path(name).parent == file.parent != BUILT_IN)
    ]
    return f"{own[-1] if own else file}: {type(error).__name__}: {' '.join(message.split())}"
