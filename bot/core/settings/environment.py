"""Filling the environment from `.env`, where the bot, its tools and users' own tools all find their settings."""

import io
import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from dotenv.parser import parse_stream

from tools._host import SettingError, tidy

ENV_FILE = Path(".env")
_QUOTED_ITEMS = re.compile(r"""\s*(?:export\s+)?(\w+)\s*=\s*((?:("[^"]*"|'[^']*')\s*[,，]\s*)+.*?)(?:\s+#.*)?\s*""")
"""A list with each item in quotes, which python-dotenv refuses."""


@dataclass(frozen=True)
class Entry:
    """A setting, a comment or a line that cannot be read, with the blank lines before it."""

    source: str
    line: int
    name: str = ""
    value: str = ""
    broken: bool = False


def read_entries(path: Path = ENV_FILE) -> list[Entry]:
    """Their sources add up to the file."""
    try:
        return list(_entries(path.read_text(encoding="utf-8-sig")))
    except FileNotFoundError:
        return []
    except UnicodeDecodeError:
        raise SettingError(f"{path} is not UTF-8 text: save it again as UTF-8") from None
    except OSError as error:
        raise SettingError(f"{path} cannot be read ({error.strerror}): check its owner and mode") from None


def values_of(entries: Iterable[Entry]) -> dict[str, str]:
    """Of a name's lines, the last one with a value counts."""
    # Our settings are looked up in upper case; a user's tool may ask for the name as it was written.
    return {name: entry.value for entry in entries if tidy(entry.value) for name in (entry.name, entry.name.upper())}


def read_env_file(path: Path = ENV_FILE) -> dict[str, str]:
    entries = read_entries(path)
    if broken := next((entry for entry in entries if entry.broken), None):
        raise SettingError(f"{path}, line {broken.line}: write NAME=value, and close every quote")
    return values_of(entries)


def load_env_file(path: Path = ENV_FILE) -> None:
    """The environment wins, unless its value is empty."""
    for name, value in read_env_file(path).items():
        if not tidy(os.environ.get(name, "")):
            try:
                os.environ[name] = value
            except ValueError:
                raise SettingError(f"{path}: {name!a} cannot be set; check the name, and set LANG=C.UTF-8") from None


def _entries(text: str) -> Iterator[Entry]:
    line = 1
    while text:
        found = next(parse_stream(io.StringIO(text)))
        source = found.original.string
        gap = len(source) - len(source.lstrip())
        start = line + source.count("\n", 0, gap)
        if found.error or (found.key and found.value is None) or "\0" in source:
            # Only its first line: a quote left open runs on into lines that are sound.
            source = source[: source.find("\n", gap) + 1 or None]
            items = None if "\0" in source else _QUOTED_ITEMS.fullmatch(source)
            yield Entry(source, start, items[1], items[2]) if items else Entry(source, start, broken=True)
        else:
            yield Entry(source, start, found.key or "", re.sub(r"^[“‘]([^“”‘’]*)[”’]$", r"\1", found.value or ""))
        line, text = line + source.count("\n"), text[len(source) :]
