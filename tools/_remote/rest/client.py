"""Sending one request, once, and reading its answer within bounds.

It uses httpx2, which never sends a request again. aiohttp does so with PUT and DELETE when a connection drops.
"""

import asyncio
import email.utils
import json
import re
import ssl
import threading
import time
from collections.abc import Mapping
from contextlib import nullcontext, suppress
from dataclasses import dataclass, field
from functools import partial
from tempfile import SpooledTemporaryFile
from typing import IO

import httpx2

from tools._api.http import read_into
from tools._api.threads import in_own_thread
from tools._remote.rest.endpoint import Request
from tools._remote.rest.secrets import Concealer, secrets_in

_OWN_HEADERS = {"User-Agent": "countersign-bot", "Accept": "application/json, */*;q=0.5"}
_BEFORE_SENDING = (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.ProxyError)
_STRING_OR_SPACE = re.compile(r'"(?:[^"\\]++|\\.)*+"|\s+')
LARGE = 200_000
"""Bytes. Larger answers wait on disk and are read one at a time, as one reply can ask for 32 of 4 MB each."""
_MOST_TOKENS_REWRITTEN = 30_000
"""Strings and gaps, which is more than the model reads. To rewrite all of a large answer would take a second."""


class NotSent(Exception):
    """No connection was made, so the API cannot have seen the request."""


@dataclass(frozen=True)
class Answer:
    status: int
    text: str
    """The body, without secrets. If it is not whole, why."""
    is_whole: bool
    retry_after: float | None
    """The seconds for which the API asks to be left alone."""
    unconcealed: str = field(default="", repr=False)
    """The body with any secrets, for parsing: to conceal one that is a number would break its JSON."""

    def __str__(self) -> str:
        return f"HTTP {self.status}: {self.text}" if self.text else f"HTTP {self.status}"


class Client:
    """Sends requests to one API, with its headers."""

    def __init__(self, headers: Mapping[str, str], timeout: float) -> None:
        self.timeout = timeout
        self.secrets = secrets_in(headers)
        self._headers = headers
        self.conceal = Concealer(self.secrets)
        self._reading_large = asyncio.Lock()
        self._reading_certificates = threading.Lock()
        self._certificates: ssl.SSLContext | None = None

    async def send(self, request: Request, more_headers: Mapping[str, str] | None = None) -> Answer:
        """The API's answer. Raises NotSent, or else TimeoutError or ConnectionError if it may have got the request."""
        deadline = asyncio.get_running_loop().time() + self.timeout
        # Each request has a connection of its own. With one that had gone stale, a write would be left in doubt.
        async with await in_own_thread(self._new_session) as session:
            outgoing = self._build(session, request, more_headers or {})
            try:
                async with asyncio.timeout_at(deadline):
                    response = await session.send(outgoing, stream=True, follow_redirects=False)
            except _BEFORE_SENDING as error:
                raise NotSent(f"the API could not be reached ({self._cause(error)})") from None
            except TimeoutError:
                raise TimeoutError(f"the API did not answer within {self.timeout:g} s") from None
            except (httpx2.HTTPError, httpx2.InvalidURL) as error:  # The latter is about a redirect.
                # Without its message, which may quote part of a secret from a broken answer.
                raise ConnectionError(f"the API's answer was lost ({type(error).__name__})") from None
            try:
                with SpooledTemporaryFile(LARGE) as body:
                    return await self._read(response, body, deadline)
            finally:
                await response.aclose()

    def _new_session(self) -> httpx2.AsyncClient:
        """Slow the first time, as it reads the certificates."""
        try:
            with self._reading_certificates:
                self._certificates = self._certificates or httpx2.create_ssl_context()
            # TCP and TLS each get a third of the time, so that a host that is away is known not to have been reached.
            timeout = httpx2.Timeout(None, connect=self.timeout / 3)
            return httpx2.AsyncClient(timeout=timeout, verify=self._certificates)
        except (ImportError, OSError, ValueError, httpx2.InvalidURL) as error:
            cause = type(error).__name__
            raise NotSent(f"the settings for a proxy or for certificates cannot be used ({cause})") from None

    def _build(self, session: httpx2.AsyncClient, request: Request, more: Mapping[str, str]) -> httpx2.Request:
        headers = httpx2.Headers(_OWN_HEADERS)
        if request.content_type:
            headers["Content-Type"] = request.content_type
        headers.update({**self._headers, **more})
        try:
            return session.build_request(request.method, request.url, headers=headers, content=request.content)
        except (httpx2.InvalidURL, UnicodeError):
            raise NotSent("the API's URL is invalid") from None

    async def _read(self, response: httpx2.Response, body: IO[bytes], deadline: float) -> Answer:
        """The status stands even if the body is lost. Part of a body is never shown: it may end in half a secret."""
        status = response.status_code
        retry_after = _seconds(response.headers.get("Retry-After", ""))
        content_type = response.headers.get("Content-Type", "")
        try:
            async with asyncio.timeout_at(deadline):
                await read_into(body, response.aiter_bytes())
            async with self._reading_large if body.tell() > LARGE else nullcontext():
                body.seek(0)
                text = await in_own_thread(partial(_as_text, body.read(), response.encoding or "utf-8", content_type))
                concealed = await in_own_thread(partial(self.conceal, text))
        except OverflowError as error:
            return Answer(status, f"[{error}, which is too long to read]", False, retry_after)
        except (OSError, httpx2.HTTPError):  # A time-out is an OSError too.
            return Answer(status, "[the rest of the answer did not arrive]", False, retry_after)
        return Answer(status, concealed, True, retry_after, unconcealed=text)

    def _cause(self, error: Exception) -> str:
        return self.conceal(str(error)) or type(error).__name__


def _as_text(body: bytes, encoding: str, content_type: str) -> str:
    """A body as the model reads it. JSON loses its layout and its escapes, but its numbers stay as written."""
    text = body.decode(encoding, "replace").removeprefix("\ufeff").strip()
    if "\0" in text:
        return f"[{len(body):,} bytes that are not text]"
    try:
        if len(body) <= LARGE or "json" not in content_type:  # A large one is taken at its word.
            json.loads(text)
        return _STRING_OR_SPACE.sub(_plain_token, text, count=_MOST_TOKENS_REWRITTEN)
    except (ValueError, RecursionError):
        return text


def _plain_token(token: re.Match[str]) -> str:
    if not token[0].startswith('"'):
        return ""
    return json.dumps(json.loads(token[0]), ensure_ascii=False) if "\\" in token[0] else token[0]


def _seconds(retry_after: str) -> float | None:
    """The wait that a Retry-After header asks for, in seconds or as a date."""
    if re.fullmatch(r"[0-9]+(\.[0-9]+)?", retry_after):
        return float(retry_after)
    with suppress(ValueError, OverflowError):
        if date := email.utils.parsedate_tz(retry_after):
            return max(0, email.utils.mktime_tz(date) - time.time())
    return None
