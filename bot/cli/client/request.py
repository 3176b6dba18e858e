"""One request's way through the HTTP API."""

import json
import os
import re
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from http import HTTPStatus
from http.client import HTTPException
from typing import Any, Literal, Self
from urllib.error import URLError
from urllib.request import HTTPHandler, HTTPSHandler, OpenerDirector, ProxyHandler
from urllib.request import Request as HttpRequest

from bot.core.visible import visible

Json = dict[str, Any]
_POLL = 30
_ANSWER = 15
"""Seconds that the bot has for an answer, beyond those of a poll."""
_RESTART = 60
"""Seconds for which a bot that has gone away is tried again. While a request waits, it is until that expires."""
_PAUSE = 1


class NotPermitted(Exception):
    """The action must not be done. The text says why."""


class Misconfigured(NotPermitted):
    """The bot's address or the key is missing."""


class Unreachable(NotPermitted):
    """The bot did not answer."""


class _Conflict(NotPermitted):
    """The request is in another state than was thought."""


class Bot:
    """Where the bot is, and the key that it knows us by."""

    def __init__(self, url: str, key: str) -> None:
        self.url = url
        self.key = key
        if not re.fullmatch(r"https?://[\w.:\[\]-]+(/[\w./~%-]*)?", self.url, re.ASCII):
            raise Misconfigured("set COUNTERSIGN_URL to the bot's address, as in http://127.0.0.1:8080")
        if not re.fullmatch(r"[!-~]+", self.key):
            raise Misconfigured("set COUNTERSIGN_KEY to a secret from the bot's BOT_API_KEYS")

    @classmethod
    def from_environment(cls) -> Self:
        return cls(os.environ.get("COUNTERSIGN_URL", "").strip(), os.environ.get("COUNTERSIGN_KEY", "").strip())

    def exchange(self, method: str, path: str, body: Json | None = None, idempotency_key: str = "") -> tuple[int, Any]:
        """Make one HTTP request. Returns the answer's status, and its JSON if it has any."""
        opener = OpenerDirector()  # One that follows no redirect, which would take the key along.
        opener.add_handler(ProxyHandler())
        opener.add_handler(HTTPSHandler() if self.url.startswith("https") else HTTPHandler())
        headers = {"Authorization": f"Bearer {self.key}", "Idempotency-Key": idempotency_key}
        headers |= {"Content-Type": "application/json", "User-Agent": "countersign"}
        try:
            data = json.dumps(body, ensure_ascii=False).encode() if body else None
        except UnicodeError:
            raise NotPermitted("the command or its directory is not UTF-8, so no card could show it exactly") from None
        request = HttpRequest(f"{self.url.rstrip('/')}/v1/requests{path}", data, headers, method=method)
        with opener.open(request, timeout=_ANSWER + (_POLL if "wait=" in path else 0)) as response:
            text = response.read()
        with suppress(ValueError):
            return response.status, json.loads(text)
        return response.status, None


def say(text: str) -> None:
    """Print a line on standard error."""
    with suppress(OSError):  # The terminal may have hung up.
        print(f"countersign: {visible(text)}", file=sys.stderr, flush=True)


class Request:
    """A request for leave to act. Whatever is sent may be sent again, as it has one Idempotency-Key.

    Args:
        asked: The body of POST /v1/requests.
        tell: Takes each remark on how the request is getting on.
    """

    def __init__(self, bot: Bot, asked: Json, tell: Callable[[str], object]) -> None:
        self._bot = bot
        self._asked = asked
        self._tell = tell
        self._idempotency_key = os.urandom(12).hex()
        self._shown: Json = {}
        """The request as the bot last showed it. Empty until the bot has answered."""

    @property
    def is_unstarted(self) -> bool:
        """Whether it was waiting or ready when the bot last showed it."""
        return self._shown.get("state") in ("waiting", "ready")

    def get_permission(self) -> None:
        """Ask, wait for the decision, and start. Raises NotPermitted unless the action may now be done."""
        self._send("POST", "", self._asked, patience=_ANSWER)
        while self.is_unstarted:
            if self._shown["state"] == "waiting":
                self._wait()
                continue
            try:
                self._send("POST", "/{id}/start")
            except _Conflict:  # The policy may have changed, and it may wait again.
                self._send("GET", "/{id}")
        # Nobody else knows the request's id, so only our own start can have led here.
        if self._shown["state"] != ("running" if self._asked.get("reports", True) else "done"):
            raise NotPermitted(self._refusal())
        self._tell(f"approved by {self._shown['decided_by'] or 'the policy'}")

    def withdraw(self) -> None:
        """Take the request back, after a signal.

        The signal may have come before the answer to the request, or after its start.
        """
        try:
            if not self._shown:
                self._send("POST", "", self._asked, patience=0)
            self._send("DELETE", "/{id}", patience=3)
            self._tell("the request is withdrawn")
        except _Conflict:
            with suppress(NotPermitted):
                self._send("POST", "/{id}/finish", {"state": "failed", "result": "interrupted before it began"}, 0)
        except NotPermitted as error:
            self._tell(f"the request could not be withdrawn, and will expire: {error}")

    def report(self, state: Literal["done", "failed", "unknown"], result: str) -> None:
        """Say how the action ended."""
        try:
            self._send("POST", "/{id}/finish", {"state": state, "result": result})
        except NotPermitted as error:
            self._tell(f"the command has run, but its outcome could not be reported: {error}")

    def _refusal(self) -> str:
        state = self._shown["state"]
        people = self._shown["decided_by"]
        outcome = f"denied by {people}" if state == "denied" and people else state
        return f"request {self._shown['id']:.6}: {outcome}: {self._shown['result']}".rstrip(": .")

    def _wait(self) -> None:
        expiry = datetime.fromisoformat(self._shown["expires_at"])
        self._tell(f"request {self._shown['id']:.6} waits for approval until {expiry.astimezone():%Y-%m-%d %H:%M %Z}")
        while self._shown["state"] == "waiting":
            self._send("GET", f"/{{id}}?wait={_POLL}", patience=max(_RESTART, expiry.timestamp() - time.time()))

    def _send(self, method: str, path: str, body: Json | None = None, patience: float = _RESTART) -> None:
        """Make an HTTP request, trying again for `patience` seconds, and keep the request as the bot shows it."""
        give_up_at = time.monotonic() + patience
        is_first_try = True
        while True:
            try:
                answer = self._bot.exchange(method, path.format(**self._shown), body, self._idempotency_key)
                self._shown = self._request_in(*answer)
                return
            except (OSError, HTTPException) as error:
                # urllib wraps what goes wrong before a request is sent. After any other error, it may have arrived.
                never_reached = not self._shown and is_first_try and isinstance(error, URLError)
                problem = f"the bot at {self._bot.url} cannot be reached ({getattr(error, 'reason', error)})"
                if never_reached or time.monotonic() >= give_up_at:
                    raise Unreachable(problem) from None
                if is_first_try:
                    self._tell(f"{problem}; trying again")
            is_first_try = False
            time.sleep(_PAUSE)

    def _request_in(self, status: int, answer: Any) -> Json:
        """The request in an answer. Raises NotPermitted for a refusal, and OSError where another try may help."""
        may_pass = status >= 500 or (status == HTTPStatus.TOO_MANY_REQUESTS and self._shown)
        match answer:
            case {"id": str(), "state": str()} as shown if status in (HTTPStatus.OK, HTTPStatus.CREATED):
                return dict(shown)
            case {"error": str(why)} if may_pass:
                raise ConnectionError(why)
            case {"error": str(why)}:
                raise (_Conflict if status == HTTPStatus.CONFLICT else NotPermitted)(f"the bot refused: {why}")
        raise URLError(f"HTTP {status}, which is not its answer; check COUNTERSIGN_URL and BOT_API_KEYS")
