"""`countersign run`: run a command once it is approved. To start fast, it keeps to the standard library."""

import json
import os
import re
import signal
import socket
import subprocess
import sys
import time
from argparse import Namespace
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from http.client import HTTPException
from pathlib import Path
from typing import Any
from urllib.error import URLError
from urllib.request import HTTPHandler, HTTPSHandler, OpenerDirector, ProxyHandler, Request

from bot.core.records import Json, new_id
from bot.core.retry import backoff
from bot.core.visible import literal, visible

_POLL = 30
_ANSWER = 15
"""Seconds that the bot has for an answer, beyond those of a poll."""
_RESTART = 60
"""Seconds for which a bot that has gone away is tried again. While a request waits, it is until that expires."""
_ENDING = signal.SIGINT, signal.SIGQUIT, signal.SIGTERM, signal.SIGHUP
_FROM_KEYBOARD = signal.SIGINT, signal.SIGQUIT


class _NotRun(Exception):
    """The command will not be run. `status` is what to exit with."""

    status = os.EX_NOPERM


class _Misconfigured(_NotRun):
    status = os.EX_CONFIG


class _Unreachable(_NotRun):
    status = os.EX_UNAVAILABLE


class _Conflict(_NotRun):
    """The request is in another state than was thought."""


class _Signalled(BaseException):
    """A signal came before the command started. The argument is the signal's number."""


def run(arguments: Namespace) -> int:
    command = arguments.words[1:] if arguments.words[:1] == ["--"] else arguments.words
    if not command:
        _say("name a command, as in: countersign run -- make deploy")
        return os.EX_USAGE
    try:
        return _approve_and_run(_Bot(), command, arguments.reason)
    except _NotRun as error:
        _say(f"{error}. The command was not run.")
        return error.status


def _approve_and_run(bot: "_Bot", command: list[str], reason: str) -> int:
    def interrupt(number: int) -> None:
        raise _Signalled(number)

    child = _Child()
    try:
        _on_signals(interrupt, *_ENDING)
        bot.ask({"command": command, "directory": str(Path.cwd()), "host": socket.gethostname()}, reason)
        bot.start_once_approved()
        _on_signals(child.pass_on, *_ENDING, signal.SIGUSR1, signal.SIGUSR2)
    except _Signalled as signalled:
        _on_signals(lambda number: sys.exit(128 + number), *_ENDING)
        bot.withdraw()
        return 128 + int(signalled.args[0])
    status, result = child.run(command, {name: value for name, value in os.environ.items() if bot.key not in value})
    _on_signals(lambda number: sys.exit(status), *_ENDING)
    if not child.has_started:
        bot.report("failed", result)
    else:
        bot.report("unknown" if status else "done", result)  # A command that fails may have acted first.
    return status


def _on_signals(handle: Callable[[int], object], *numbers: int) -> None:
    for number in numbers:
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # As under nohup.
            signal.signal(number, lambda number, frame: handle(number))


class _Child:
    """The command. It has our terminal, our open files and our process group."""

    def __init__(self) -> None:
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
            _say(f"{command[0]}: {error.strerror}")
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


class _Bot:
    """One request's way through the HTTP API. Whatever is sent may be sent again, as it has one Idempotency-Key."""

    def __init__(self) -> None:
        self._url, self.key = (os.environ.get(f"COUNTERSIGN_{name}", "").strip() for name in ("URL", "KEY"))
        if not re.fullmatch(r"https?://[\w.:\[\]-]+(/[\w./~%-]*)?", self._url, re.ASCII):
            raise _Misconfigured("set COUNTERSIGN_URL to the bot's address, as in http://127.0.0.1:8080")
        if not re.fullmatch(r"[!-~]+", self.key):
            raise _Misconfigured("set COUNTERSIGN_KEY to a secret from the bot's BOT_API_KEYS")
        self._opener = OpenerDirector()  # One that follows no redirect, which would take the key along.
        for handler in (ProxyHandler(), HTTPSHandler() if self._url.startswith("https") else HTTPHandler()):
            self._opener.add_handler(handler)
        self._idempotency_key = new_id()
        self._asked: Json = {}
        self._request: Json = {}

    def ask(self, arguments: Json, reason: str) -> None:
        self._asked = {"action": "run", "arguments": arguments, "reason": reason}
        self._send("POST", "", self._asked, patience=_ANSWER)

    def start_once_approved(self) -> None:
        while self._request["state"] in ("waiting", "ready"):
            if self._request["state"] == "waiting":
                self._wait()
                continue
            try:
                self._send("POST", "/{id}/start")
            except _Conflict:  # The policy may have changed, and it may wait again.
                self._send("GET", "/{id}")
            else:
                _say(f"approved by {self._request['decided_by'] or 'the policy'}")
                return
        state, people, why = (self._request[name] for name in ("state", "decided_by", "result"))
        outcome = f"denied by {people}" if state == "denied" and people else state
        raise _NotRun(f"request {self._request['id']:.6}: {outcome}: {why}".rstrip(": ."))

    def withdraw(self) -> None:
        """Take the request back, after a signal.

        The signal may have come before the answer to the request, or after its start.
        """
        try:
            if not self._request:
                self._send("POST", "", self._asked, patience=0)
            self._send("DELETE", "/{id}", patience=3)
            _say("the request is withdrawn")
        except _Conflict:
            with suppress(_NotRun):
                self._send("POST", "/{id}/finish", {"state": "failed", "result": "interrupted before it began"}, 0)
        except _NotRun as error:
            _say(f"the request could not be withdrawn, and will expire: {error}")

    def report(self, state: str, result: str) -> None:
        try:
            self._send("POST", "/{id}/finish", {"state": state, "result": result})
        except _NotRun as error:
            _say(f"the command has run, but its outcome could not be reported: {error}")

    def _wait(self) -> None:
        expiry = datetime.fromisoformat(self._request["expires_at"])
        command = self._asked["arguments"]["command"]
        until = f"{expiry.astimezone():%Y-%m-%d %H:%M %Z}"
        _say(f"request {self._request['id']:.6} waits for approval until {until}: {literal(command)}")
        while self._request["state"] == "waiting":
            self._send("GET", f"/{{id}}?wait={_POLL}", patience=max(_RESTART, expiry.timestamp() - time.time()))

    def _send(self, method: str, path: str, body: Json | None = None, patience: float = _RESTART) -> None:
        """Make an HTTP request, trying again for `patience` seconds, and keep the request as the bot shows it."""
        give_up_at = time.monotonic() + patience
        failures = 0
        while True:
            try:
                self._request = self._exchange(method, path.format(**self._request), body)
                return
            except (OSError, HTTPException) as error:
                failures += 1
                # urllib wraps what goes wrong before a request is sent. After any other error, it may have arrived.
                never_reached = not self._request and failures == 1 and isinstance(error, URLError)
                problem = f"the bot at {self._url} cannot be reached ({getattr(error, 'reason', error)})"
                if never_reached or time.monotonic() >= give_up_at:
                    raise _Unreachable(problem) from None
                if failures == 1:
                    _say(f"{problem}; trying again")
            time.sleep(backoff(failures, longest=2))

    def _exchange(self, method: str, path: str, body: Json | None) -> Json:
        headers = {"Authorization": f"Bearer {self.key}", "Idempotency-Key": self._idempotency_key}
        headers |= {"Content-Type": "application/json", "User-Agent": "countersign"}
        try:
            data = json.dumps(body, ensure_ascii=False).encode() if body else None
        except UnicodeError:
            raise _NotRun("the command or its directory is not UTF-8, so no card could show it exactly") from None
        request = Request(f"{self._url.rstrip('/')}/v1/requests{path}", data, headers, method=method)
        with self._opener.open(request, timeout=_ANSWER + (_POLL if "wait=" in path else 0)) as response:
            status = response.status
            text = response.read()
        answer: Any = None
        with suppress(ValueError):
            answer = json.loads(text)
        match answer:
            case {"id": str(), "state": str()} as shown if status in (200, 201):
                return dict(shown)
            case {"error": str(why)} if status < 500 and (status != 429 or not self._request):
                raise (_Conflict if status == 409 else _NotRun)(f"the bot refused: {why}")
            case {"error": str(why)}:
                raise ConnectionError(why)
        raise URLError(f"HTTP {status}, which is not its answer; check COUNTERSIGN_URL and BOT_API_KEYS")


def _say(text: str) -> None:
    with suppress(OSError):  # The terminal may have hung up.
        print(f"countersign: {visible(text)}", file=sys.stderr, flush=True)
