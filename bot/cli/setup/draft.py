"""The answers to `countersign init`: asked at a terminal or read from a pipe, then written to `.env`."""

import os
import re
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from dotenv import set_key

from bot.core.settings.environment import parse, read_text, values_of
from tools._host import SettingError, in_own_thread, tidy


class Draft:
    """The `.env` file as it is, and the answers that will change it."""

    def __init__(self, path: Path) -> None:
        self._path = path.resolve()  # A link stays a link.
        if not os.access(self._path.parent, os.W_OK):
            raise SettingError(f"{self._path.parent} is not writable: run this in a folder that is")
        text, self.broken_lines = _comment_out_broken_lines(read_text(path))
        self._entries = parse(text)
        self._outside = {name: value for name, value in os.environ.items() if tidy(value)}
        self._changes: dict[str, str] = {}

    @property
    def values(self) -> dict[str, str]:
        """The environment over the file, and the answers over both."""
        return values_of(self._entries) | self._outside | self._changes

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
        """Write the file in one step, so that it is never half written, nor open to others."""
        try:
            with tempfile.TemporaryDirectory(dir=self._path.parent, prefix=".env.") as folder:
                file = Path(folder, "new")
                file.touch(mode=0o600)
                file.write_text("".join(self._kept_lines()), encoding="utf-8")
                for name, value in self._changes.items():
                    # Quotes only where needed, as `docker run --env-file` leaves them on.
                    is_plain = re.fullmatch(r"[\w@%+=:,./*-]*", value)
                    set_key(file, name, value, quote_mode="never" if is_plain else "always")
                with file.open("a") as written:
                    os.fsync(written.fileno())
                file.replace(self._path)
        except OSError as error:
            raise SettingError(f"{self._path} cannot be written ({error.strerror}): check its folder") from None

    def _kept_lines(self) -> Iterator[str]:
        """The file's text less the old values. A setting that changes keeps one empty line for `set_key` to fill."""
        unplaced = set(self._changes)
        for entry in self._entries:
            name = entry.name.upper()
            if name not in self._changes:
                yield entry.source
                continue
            yield entry.source.removesuffix(entry.source.lstrip("\n"))  # The blank lines above it.
            if entry.comment:
                yield f"{entry.comment}\n"
            if name in unplaced:
                unplaced.remove(name)
                yield f"{name}=\n"


def _comment_out_broken_lines(text: str) -> tuple[str, list[int]]:
    """The text with each line that cannot be read made a comment, and the numbers of those lines."""
    lines = text.split("\n")
    numbers = []
    # One at a time, as an open quote takes in the good lines after it.
    while broken := [entry.line for entry in parse("\n".join(lines)) if entry.broken]:
        first = broken[0]
        lines[first - 1] = f"# {lines[first - 1]}"
        numbers.append(first)
    return "\n".join(lines), numbers


async def ask(question: str, secret: bool = False) -> str:
    """Ask a question, and return the answer. A secret one is not echoed."""
    try:
        return tidy(await _line(f"{question}: ", secret))
    except EOFError:
        raise SettingError("the input ended before the last question, so .env was left as it was") from None


async def confirm(question: str, default: bool = False) -> bool:
    answers = {"y": True, "yes": True, "n": False, "no": False, "": default}
    while (answer := (await ask(f"{question} [{'Y/n' if default else 'y/N'}]")).lower()) not in answers:
        print("Type y or n.")
    return answers[answer]


async def _line(prompt: str, secret: bool) -> str:
    if sys.stdin.isatty():
        from prompt_toolkit import PromptSession
        from prompt_toolkit.output import create_output

        session = PromptSession[str](prompt, is_password=secret, output=create_output(always_prefer_tty=True))
        return await session.prompt_async()
    print(prompt, flush=True)
    if line := await in_own_thread(sys.stdin.readline):
        return line
    raise EOFError
