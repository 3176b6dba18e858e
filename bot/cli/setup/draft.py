"""The `.env` that `countersign init` is about to write."""

import os
import re
import tempfile
from collections.abc import Iterator
from pathlib import Path

from bot.core.settings.environment import Entry, read_entries, values_of
from tools._host import SettingError, tidy


class Draft:
    def __init__(self, path: Path) -> None:
        self._path = path.resolve()  # A link stays a link.
        if not os.access(self._path.parent, os.W_OK):
            raise SettingError(f"{self._path.parent} is not writable: run this in a folder that is")
        self._entries = read_entries(path)
        self._outside = {name: value for name, value in os.environ.items() if tidy(value)}
        self._changes: dict[str, str] = {}

    @property
    def values(self) -> dict[str, str]:
        """The environment over the file, and the answers over both."""
        return values_of(self._entries) | self._outside | self._changes

    @property
    def broken_lines(self) -> list[int]:
        return [entry.line for entry in self._entries if entry.broken]

    @property
    def overridden(self) -> list[str]:
        """The answers that the bot will not see while the environment has another value."""
        return [name for name, value in self._changes.items() if tidy(self._outside.get(name, value)) != value]

    def get(self, name: str) -> str:
        return tidy(self.values.get(name, ""))

    def set(self, name: str, value: str) -> None:
        if value != self.get(name):
            self._changes[name] = value

    def save(self) -> None:
        """The file is never half written, nor open to others: a temporary file has mode 600 from the start."""
        try:
            with tempfile.TemporaryDirectory(dir=self._path.parent, prefix=".env.") as folder:
                with tempfile.NamedTemporaryFile("w", encoding="utf-8", dir=folder, delete=False) as file:
                    file.writelines(self._lines())
                    file.flush()
                    os.fsync(file.fileno())
                Path(file.name).replace(self._path)
        except OSError as error:
            raise SettingError(f"{self._path} cannot be written ({error.strerror}): check its folder") from None

    def _lines(self) -> Iterator[str]:
        unwritten = dict(self._changes)
        for entry in self._entries:
            name, text = entry.name.upper(), entry.source.lstrip()
            gap = entry.source.removesuffix(text)
            if entry.broken:
                text = "# " + text.replace("\0", "")
            elif name in self._changes:
                # A comment moves to a line of its own, as `docker run --env-file` would take it for the value.
                text = _comment(entry) + (_assignment(name, unwritten.pop(name)) if name in unwritten else "")
            yield gap + (text if text.endswith("\n") or not text else text + "\n")
        yield from (_assignment(name, value) for name, value in unwritten.items() if value)


def _comment(entry: Entry) -> str:
    found = re.search(r"\s(#.*)\s*$", entry.source.partition("=")[2].replace(entry.value, "", 1))
    return f"{found[1]}\n" if found else ""


def _assignment(name: str, value: str) -> str:
    if not re.fullmatch(r"[\w@%+=:,./*-]*", value):
        value = "'" + re.sub(r"[\\']", r"\\\g<0>", value) + "'"
    return f"{name}={value}\n"
