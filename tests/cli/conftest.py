import asyncio
import contextlib
import importlib
import io
import os
import sys
import threading

import pyte
import pytest
from prompt_toolkit.application import create_app_session

from bot.cli import _parser
from bot.core.settings.environment import load_env_file
from tests.support.stage import SECRETS


@pytest.fixture
def begin(servers, monkeypatch):
    """Starts a command in this process, in the stage's folder and with nothing but its environment."""
    monkeypatch.chdir(servers.folder)

    def begin(*words):
        environment = {"LOGNAME": "ann", "TERM": "xterm"} | servers.command_environment()
        os.environ.clear()  # The `servers` fixture restores it.
        os.environ.update(environment)
        arguments = _parser().parse_args(words)
        if arguments.command != "init":
            load_env_file()
        return asyncio.create_task(importlib.import_module(f"bot.cli.{arguments.command}").run(arguments))

    return begin


@pytest.fixture
def command(begin, monkeypatch, capsys):
    """Runs a command to its end with piped input. Returns its status and what it printed."""

    async def command(*words, typed=""):
        data = typed if isinstance(typed, bytes) else typed.encode()
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))
        status = await asyncio.wait_for(begin(*words), 60)
        output = capsys.readouterr().out
        assert not any(secret in output for secret in SECRETS)
        return status, output

    return command


class Tty:
    """A pseudo-terminal, and the screen that a person would see on it."""

    def __init__(self, stage):
        self.raw = b""
        self._stage = stage
        self._master, self.slave = os.openpty()
        self._screen = pyte.Screen(80, 120)
        self._screen.write_process_input = self.type
        self._lock = threading.Lock()
        # A thread, because a command in this process blocks the loop while the terminal's buffer is full.
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    @property
    def text(self):
        with self._lock:
            return "\n".join(line.rstrip() for line in self._screen.display).strip()

    def type(self, keys):
        os.write(self._master, keys.encode())

    async def sees(self, words):
        await self._until(lambda: words in self.text)

    async def answer(self, prompt, keys):
        """Types once the last line is this prompt, still unanswered."""
        await self._until(lambda: (line := self.text.rpartition("\n")[2]).endswith((":", "]", ">")) and prompt in line)
        before = self.text
        self.type(keys)
        await self._until(lambda: self.text != before or keys == "\x04")

    def close(self):
        os.close(self.slave)
        self._reader.join()
        os.close(self._master)

    async def _until(self, found):
        try:
            await self._stage.until(found)
        except AssertionError:
            raise AssertionError(f"waited in vain at:\n{self.text}") from None

    def _read(self):
        stream = pyte.ByteStream(self._screen)
        with contextlib.suppress(OSError):
            while data := os.read(self._master, 65536):
                with self._lock:
                    self.raw += data
                    stream.feed(data.replace("\ufe0f".encode(), b""))  # pyte drops the rest of a line after one.


@pytest.fixture
def tty(servers):
    with contextlib.closing(Tty(servers)) as tty:
        yield tty


@pytest.fixture
def at_terminal(begin, tty):
    """Runs a command in this process on `tty`, for as long as the block lasts. It must end with status 0."""

    @contextlib.asynccontextmanager
    async def at_terminal(*words):
        with (
            open(tty.slave, encoding="utf-8", closefd=False) as keys,
            open(tty.slave, "w", encoding="utf-8", closefd=False) as screen,
            pytest.MonkeyPatch.context() as patch,
            create_app_session(),
        ):
            patch.setattr(sys, "stdin", keys)
            patch.setattr(sys, "stdout", screen)
            running = begin(*words)
            try:
                yield
                assert await asyncio.wait_for(running, 30) == 0
            finally:
                running.cancel()
                await asyncio.gather(running, return_exceptions=True)

    return at_terminal
