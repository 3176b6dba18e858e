"""`countersign run`: run a command once it is approved. To start fast, it keeps to the standard library."""

import os
import signal
import socket
import subprocess
import sys
from argparse import Namespace
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from bot.cli.client.masking import Mask
from bot.cli.client.request import Bot, Json, Misconfigured, NotPermitted, Request, Unreachable, say

_ENDING = signal.SIGINT, signal.SIGQUIT, signal.SIGTERM, signal.SIGHUP
_FROM_KEYBOARD = signal.SIGINT, signal.SIGQUIT
_STATUSES = {Misconfigured: os.EX_CONFIG, Unreachable: os.EX_UNAVAILABLE}


class _Signalled(BaseException):
    """A signal came before the command started. The argument is the signal's number."""


def run(arguments: Namespace) -> int:
    command = arguments.words[1:] if arguments.words[:1] == ["--"] else arguments.words
    if not command:
        say("name a command, as in: countersign run -- make deploy")
        return os.EX_USAGE
    try:
        return _approve_and_run(Bot.from_environment(), command, arguments)
    except NotPermitted as error:
        say(f"{error}. The command was not run.")
        return _STATUSES.get(type(error), os.EX_NOPERM)


def _approve_and_run(bot: Bot, command: list[str], options: Namespace) -> int:
    def interrupt(number: int) -> None:
        raise _Signalled(number)

    mask = Mask(bot.key)
    child = _Child(mask)
    request = Request(bot, _body(command, options, mask), tell=say)
    try:
        _on_signals(interrupt, *_ENDING)
        request.get_permission()
        _on_signals(child.pass_on, *_ENDING, signal.SIGUSR1, signal.SIGUSR2)
    except _Signalled as signalled:
        _on_signals(lambda number: sys.exit(128 + number), *_ENDING)
        request.withdraw()
        return 128 + int(signalled.args[0])
    status, result = child.run(command, {name: value for name, value in os.environ.items() if bot.key not in value})
    _on_signals(lambda number: sys.exit(status), *_ENDING)
    if not child.has_started:
        request.report("failed", result)
    else:
        request.report("unknown" if status else "done", result)  # It may have acted before it failed.
    return status


def _body(command: list[str], options: Namespace, mask: Mask) -> Json:
    """What to ask the bot for. It has the options that were given, so that an older bot takes the rest."""
    body = {
        "action": options.action,
        "arguments": mask({"command": command, "directory": str(Path.cwd()), "host": socket.gethostname()}),
        "reason": mask(options.reason),
        "expires_in": options.timeout,
        "on_behalf_of": options.on_behalf_of,
    }
    return {name: value for name, value in body.items() if value is not None}


def _on_signals(handle: Callable[[int], object], *numbers: int) -> None:
    for number in numbers:
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # As under nohup.
            signal.signal(number, lambda number, frame: handle(number))


class _Child:
    """The command. It has our terminal, our open files and our process group."""

    def __init__(self, mask: Mask) -> None:
        self._mask = mask
        self._process: subprocess.Popen[bytes] | None = None
        self._early: list[int] = []

    @property
    def has_started(self) -> bool:
        return self._process is not None

    def run(self, command: list[str], environment: dict[str, str]) -> tuple[int, str]:
        """Run the command. Returns its exit status as a shell would give it, and in words."""
        try:
            self._process = subprocess.Popen(command, env=environment, close_fds=False)
        except OSError as error:
            say(f"{self._mask(command[0])}: {error.strerror}")
            status = 127 if isinstance(error, FileNotFoundError) else 126
            return status, f"it could not be started: {error.strerror}"
        for number in self._early:
            self._process.send_signal(number)
        status = self._process.wait()
        if status < 0:
            return 128 - status, f"ended by signal {-status}"
        return status, f"it failed, with exit status {status}" if status else "exit status 0"

    def pass_on(self, number: int) -> None:
        """Send a signal on to the command, or keep it until the command has started."""
        if not self._process:
            self._early.append(number)
        # The terminal sends these to the command too, and many take a second Ctrl-C as an order to skip cleaning up.
        elif number not in _FROM_KEYBOARD or not _in_foreground():
            self._process.send_signal(number)


def _in_foreground() -> bool:
    with suppress(OSError), Path("/dev/tty").open("rb", buffering=0) as terminal:
        return os.tcgetpgrp(terminal.fileno()) == os.getpgrp()
    return False
