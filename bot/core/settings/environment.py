"""Filling the environment from `.env`, where the bot, its tools and users' own tools all find their settings."""

import io
import logging
import os
import re
from bisect import bisect
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from dotenv import dotenv_values

from tools._host import SettingError, tidy

ENV_FILE = Path(".env")
logging.getLogger("dotenv").setLevel(logging.ERROR)  # It would warn of each fragment that `_entry` tries.


@dataclass(frozen=True)
class Entry:
    """A setting, a comment, a blank line or a line that cannot be read."""

    source: str
    line: int
    name: str = ""
    value: str = ""
    broken: bool = False

    @property
    def comment(self) -> str:
        found = re.search(r"\s(#.*)\s*$", self.source.partition("=")[2].replace(self.value, "", 1))
        return found[1] if found and self.name else ""


def read_entries(path: Path = ENV_FILE) -> list[Entry]:
    """Their sources add up to the file."""
    try:
        with path.open(encoding="utf-8-sig") as file:
            lines = file.readlines()
    except FileNotFoundError:
        return []
    except UnicodeDecodeError:
        raise SettingError(f"{path} is not UTF-8 text: save it again as UTF-8") from None
    except OSError as error:
        raise SettingError(f"{path} cannot be read ({error.strerror}): check its owner and mode") from None
    entries, start = [], 0
    while start < len(lines):
        entries.append(entry := _entry(lines[start:], start + 1))
        start += entry.source.removesuffix("\n").count("\n") + 1
    return entries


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


def _entry(lines: list[str], number: int) -> Entry:
    """python-dotenv gets one setting at a time. Given the whole file, it would pass over a bad line."""
    if not lines[0].strip() or lines[0].lstrip().startswith("#"):
        return Entry(lines[0], number)
    head, sign, rest = lines[0].partition("=")
    name = next((name for name, value in _parse(head + sign).items() if value is not None), None)

    def value_with(more_lines: int) -> str | None:
        return _value(rest + "".join(lines[1 : 1 + more_lines]))

    # A value in quotes takes as many lines as it needs to close them.
    more = 0 if value_with(0) is not None else bisect(range(len(lines)), False, key=lambda n: value_with(n) is not None)
    if name and (value := value_with(more)) is not None:
        is_curly = value[:1] + value[-1:] in ("“”", "‘’") and value.count(value[0]) == 1  # From a word processor.
        return Entry("".join(lines[: 1 + more]), number, name, value[1:-1] if is_curly else value)
    # It refuses a list with each item in quotes, unless the value starts with something else.
    if name and re.search(r"""["']\s*[,，]""", rest) and (value := _value(f",{rest}")):
        return Entry(lines[0], number, name, value.lstrip(", "))
    return Entry(lines[0], number, broken=True)


def _value(text: str) -> str | None:
    return _parse(f"'the value'={text}").get("the value")


def _parse(text: str) -> dict[str, str | None]:
    """Text with NULs is UTF-16 that passed for UTF-8."""
    return {} if "\0" in text else dotenv_values(stream=io.StringIO(text), interpolate=False)
