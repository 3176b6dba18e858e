"""Sending one request, once, and reading its answer within bounds.

It uses httpx2, which never sends a request again. aiohttp does so with PUT and DELETE when a connection drops.
"""

import asyncio
import email.utils
import json
import re
import time
from collections.abc import AsyncIterator, Mapping
from contextlib import AsyncExitStack, suppress
from dataclasses import dataclass, field
from functools import partial

import httpx2

from tools._api.http import read
from tools._api.threads import in_own_thread
from tools._remote.rest.endpoint import Request
from tools._remote.rest.secrets import Concealer, secrets_in

_OWN_HEADERS = {"User-Agent": "countersign-bot", "Accept": "application/json, */*;q=0.5"}
_BEFORE_SENDING = (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.ProxyError)
_STRING_OR_SPACE = re.compile(r'"(?:[^"\\]++|\\.)*+"|\s+')
LARGE = 200_000
"""Bytes. The model reads only the start of such an answer."""
MOST_LARGE_AT_ONCE = 2
"""For each API. One reply can ask for 32 answers of 4 MB, and each is copied several times on its way."""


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
        self._room_for_large = asyncio.Semaphore(MOST_LARGE_AT_ONCE)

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
                async with AsyncExitStack() as held:
                    return await self._read(response, self._chunks(response, held), deadline)
            finally:
                await response.aclose()

    def _new_session(self) -> httpx2.AsyncClient:
        """Slow, as it reads the certificates."""
        try:
            # TCP and TLS each get a third of the time, so that a host that is away is known not to have been reached.
            return httpx2.AsyncClient(timeout=httpx2.Timeout(None, connect=self.timeout / 3))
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

    async def _chunks(self, response: httpx2.Response, held: AsyncExitStack) -> AsyncIterator[bytes]:
        """The body. Once it turns out to be large, the rest waits for room, which is then `held`."""
        size = 0
        async for chunk in response.aiter_bytes():
            if size <= LARGE < size + len(chunk):
                await held.enter_async_context(self._room_for_large)
            size += len(chunk)
            yield chunk

    async def _read(self, response: httpx2.Response, chunks: AsyncIterator[bytes], deadline: float) -> Answer:
        """The status stands even if the body is lost. Part of a body is never shown: it may end in half a secret."""
        status = response.status_code
        retry_after = _seconds(response.headers.get("Retry-After", ""))
        try:
            async with asyncio.timeout_at(deadline):
                body = await read(chunks)
        except OverflowError as error:
            return Answer(status, f"[{error}, which is too long to read]", False, retry_after)
        except (TimeoutError, httpx2.HTTPError):
            return Answer(status, "[the rest of the answer did not arrive]", False, retry_after)
        text = await in_own_thread(partial(_as_text, body, response.encoding or "utf-8"))
        return Answer(status, await in_own_thread(partial(self.conceal, text)), True, retry_after, unconcealed=text)

    def _cause(self, error: Exception) -> str:
        return self.conceal(str(error)) or type(error).__name__


def _as_text(body: bytes, encoding: str) -> str:
    """A body as the model reads it. JSON loses its layout and its escapes, but its numbers stay as written.

    A large body stays as it is, since rewriting it would take seconds from every chat.
    """
    text = body.decode(encoding, "replace").removeprefix("\ufeff").strip()
    if "\0" in text:
        return f"[{len(body):,} bytes that are not text]"
    if len(body) > LARGE:
        return text
    try:
        json.loads(text)
    except (ValueError, RecursionError):
        return text
    return _STRING_OR_SPACE.sub(_plain_token, text)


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
