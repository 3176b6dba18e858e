"""Finding the tools: the built-in ones, then those in the operator's own files.

A module has `@tool` functions at its top level. A built-in one that depends on settings has `provide()` instead,
which reads them and yields `@tool` functions, `Tool`s, or an `Off` for each tool that is not set up.
"""

import importlib
import importlib.util
import logging
import pkgutil
import re
import sys
import traceback
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType

from tools import _builtin
from tools._api.settings import Off, SettingError
from tools._api.tool import Tool, definition, origin
from tools._host.names import Catalogue, OwnTool

log = logging.getLogger(__name__)


def load(folder: Path | None, turned_off: tuple[str, ...] = ()) -> Catalogue:
    """The built-in tools and those in `folder`. Raises SettingError for a wrong setting, file or name."""
    provided = list(_built_in_tools())
    catalogue = Catalogue(
        built_in={found.name: found for found in provided if isinstance(found, Tool)},
        not_set_up={found.name: found.setting for found in provided if isinstance(found, Off)},
        own=_own_tools(folder) if folder else {},
        turned_off=turned_off,
    )
    for name in catalogue.own:
        catalogue.check_clash(name)
    return catalogue


def import_built_ins() -> list[ModuleType]:
    """The module of each built-in feature."""
    names = [module.name for module in pkgutil.iter_modules(_builtin.__path__)]
    return [importlib.import_module(f"{_builtin.__name__}.{name}") for name in names if not name.startswith("_")]


def _built_in_tools() -> Iterator[Tool | Off]:
    for module in import_built_ins():
        values = module.provide() if hasattr(module, "provide") else vars(module).values()
        for value in values:
            if isinstance(value, Tool | Off):
                yield value
            elif found := definition(value):
                yield found


def _own_tools(folder: Path) -> dict[str, OwnTool]:
    tools: dict[str, OwnTool] = {}
    files = _python_files(folder)
    for file in files:
        in_file = _tools_in(file)
        if not in_file and not _is_imported(file, files):
            log.warning("%s gives no tool; put @tool above a function, or start the file's name with _", file)
        for own in in_file:
            name = own.tool.name
            first = tools.setdefault(name, own)
            if first.tool is not own.tool:  # It is the same tool if one file imports it from another.
                raise SettingError(f"{own.place}: {first.place} also has a tool named {name}; rename one")
    return tools


def _python_files(folder: Path) -> list[Path]:
    try:
        files = sorted(folder.expanduser().resolve().iterdir())
    except OSError as error:
        raise SettingError(f"BOT_TOOLS_DIR: {error.filename}: {error.strerror}; name a folder of .py files") from None
    for file in files:
        if file.name.endswith((".py.txt", ".PY")):
            log.warning("%s is not loaded; end its name with .py", file)
    return [file for file in files if file.suffix == ".py" and not file.name.startswith(("_", "."))]


def _is_imported(helper: Path, files: list[Path]) -> bool:
    statement = re.compile(rf"^\s*(from|import) .*\b{re.escape(helper.stem)}\b", re.MULTILINE)
    return any(statement.search(file.read_text("utf-8", "replace")) for file in files)


def _tools_in(file: Path) -> list[OwnTool]:
    try:
        values = list(vars(_import(file)).values())
        return [OwnTool(tool, "{}, line {}".format(*origin(value))) for value in values if (tool := definition(value))]
    except SettingError:
        raise
    except (Exception, SystemExit) as error:
        raise SettingError(_explain(error, file)) from None


def _import(file: Path) -> ModuleType:
    if str(file.parent) not in sys.path:
        sys.path.append(str(file.parent))  # Last, so that the operator's email.py does not replace Python's.
    importlib.invalidate_caches()
    spec = importlib.util.find_spec(file.stem) if file.stem.isidentifier() else None
    if spec and spec.origin == str(file):
        return importlib.import_module(file.stem)  # Under its own name it runs once, even if a sibling imports it.
    spec = importlib.util.spec_from_file_location(f"_bot_tools_{file.stem}", file)
    assert spec is not None
    assert spec.loader is not None
    module = importlib.util.module_from_spec(spec)
    sys.modules[spec.name] = module
    spec.loader.exec_module(module)
    return module


def _explain(error: BaseException, file: Path) -> str:
    """The error in one line. It points at the operator's own code, not at the library that this called."""
    places = [(frame.filename, frame.lineno) for frame in traceback.extract_tb(error.__traceback__)]
    message = str(error)
    if isinstance(error, SyntaxError):
        places.append((error.filename or "", error.lineno))
        message = error.msg
    own_places = [f"{name}, line {line}" for name, line in places if Path(name).parent == file.parent]
    place = own_places[-1] if own_places else file
    return f"{place}: {type(error).__name__}: {' '.join(message.split())}"
