"""Filling the environment from `.env`, where the bot, its tools and users' own tools all find their settings."""

import io
import os
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from dotenv.parser import Binding, parse_stream

from tools._host import SettingError, tidy

ENV_FILE = Path(".env")
_LIST_OF_QUOTED_ITEMS = re.compile(r"""\s*(?:export +)?(\w+) *= *((?:"[^"\n]*"|'[^'\n]*') *[,，].*)\s*""")
"""`NAME="one", "two"`, which the manual allows and python-dotenv refuses."""


@dataclass(frozen=True)
class Entry:
    """A setting, a comment, or text that cannot be read."""

    source: str
    """As it stands in the file, with the blank lines above it."""
    line: int
    name: str = ""
    value: str = ""
    broken: bool = False

    @property
    def comment(self) -> str:
        """The comment at the end of a setting's line, if it has one."""
        after_name = self.source.partition("=")[2]
        found = re.search(r"\s(#.*)\s*$", after_name.replace(self.value, "", 1))
        return found[1] if found and self.name else ""


def load_env_file(path: Path = ENV_FILE) -> None:
    """Add the file's settings to the environment. A value that is already there wins, unless it is empty."""
    for name, value in read_env_file(path).items():
        if not tidy(os.environ.get(name, "")):
            try:
                os.environ[name] = value
            except ValueError:
                raise SettingError(f"{path}: {name!a} cannot be set; check the name, and set LANG=C.UTF-8") from None


def read_env_file(path: Path = ENV_FILE) -> dict[str, str]:
    """The file's settings. A line that cannot be read is refused, as it may be the one that restricts something."""
    entries = parse(read_text(path))
    for entry in entries:
        if entry.broken:
            raise SettingError(f"{path}, line {entry.line}: write NAME=value, and close every quote")
    return values_of(entries)


def read_text(path: Path = ENV_FILE) -> str:
    """The file's text, which is empty if there is no file."""
    not_utf8 = f"{path} is not UTF-8 text (Windows PowerShell writes UTF-16): save it again as UTF-8"
    try:
        text = path.read_text(encoding="utf-8-sig")
    except FileNotFoundError:
        return ""
    except UnicodeDecodeError:
        raise SettingError(not_utf8) from None
    except OSError as error:
        raise SettingError(f"{path} cannot be read ({error.strerror}): check its owner and mode") from None
    if "\0" in text:  # UTF-16 without its mark, as when PowerShell adds a line to a file.
        raise SettingError(not_utf8)
    return text


def parse(text: str) -> list[Entry]:
    """The entries of a file, whose sources add up to its text."""
    # Not `dotenv_values`, which passes over a bad line.
    return [_entry(binding) for binding in parse_stream(io.StringIO(text))]


def values_of(entries: Iterable[Entry]) -> dict[str, str]:
    """The value of each name: that of its last line that has one."""
    values = {}
    for entry in entries:
        if tidy(entry.value):
            # Our settings are looked up in upper case; a user's tool may ask for the name as it was written.
            values[entry.name] = values[entry.name.upper()] = entry.value
    return values


def _entry(binding: Binding) -> Entry:
    source = binding.original.string
    blank_lines = source.removesuffix(source.lstrip()).count("\n")
    line = binding.original.line + blank_lines
    if binding.key and binding.value is not None:
        return Entry(source, line, binding.key, binding.value)
    if listed := _LIST_OF_QUOTED_ITEMS.fullmatch(source):
        return Entry(source, line, name=listed[1], value=listed[2])
    is_name_alone = binding.key is not None
    return Entry(source, line, broken=binding.error or is_name_alone)
