"""HTTP to one provider: its events as plain dicts, a deadline, and retries."""

import asyncio
import contextlib
import json
import logging
import random
from collections.abc import Awaitable, Callable, Iterator
from typing import TypeVar
from urllib.parse import urlsplit

import httpx2
import openai

from bot.core.records import Json
from bot.llm.base import Failure, ModelError
from bot.llm.refusal import Refusal

T = TypeVar("T")
log = logging.getLogger(__name__)

TIMEOUT = 180.0
PAUSES = (0.5, 1.0, 2.0, 4.0)
LONGEST_PAUSE = 60.0


class Client:
    def __init__(self, base_url: str, api_key: str, timeout: float) -> None:
        self._api_key = api_key
        self._timeout = timeout
        self._has_connection = False
        http = openai.DefaultAioHttpClient(
            # Zero is aiohttp's "no limit". None would get its default of 100.
            limits=httpx2.Limits(max_connections=0, keepalive_expiry=30),
            # A proxy named in the environment cannot reach this machine's loopback.
            trust_env=urlsplit(base_url).hostname not in ("127.0.0.1", "::1", "localhost"),
        )
        self._openai = openai.AsyncOpenAI(
            base_url=base_url,
            # Given no key, the library would take OPENAI_API_KEY, which may be another provider's.
            api_key=api_key or "none",
            http_client=http,
            max_retries=0,
            timeout=httpx2.Timeout(None, connect=10),
        )

    async def close(self) -> None:
        await self._openai.close()

    async def persist(self, attempt: Callable[[], Awaitable[T]]) -> T:
        """Repeat `attempt` while its Refusal may pass, all within one deadline."""
        pauses = iter(PAUSES)
        try:
            async with asyncio.timeout(self._timeout):
                while True:
                    try:
                        return await attempt()
                    except Refusal as refusal:
                        error, pause = refusal.as_error(self._api_key), next(pauses, None)
                        hopeless = refusal.retry_after > min(LONGEST_PAUSE, self._timeout)
                        if pause is None or hopeless or not refusal.passing:
                            raise error from None
                        log.info("Asking the model again after: %s", error)
                        await asyncio.sleep(max(refusal.retry_after, pause * random.uniform(0.75, 1.25)))
        except TimeoutError:
            raise ModelError(Failure.UNAVAILABLE, f"no whole answer within {self._timeout:g} s") from None

    async def stream(self, path: str, body: bytes, take: Callable[[Json], None]) -> None:
        """Give `take` each event. A server that does not stream sends its whole answer as one."""
        with _as_refusal():
            response = await self._post(path, body)
            async with contextlib.aclosing(response):
                kind = response.headers.get("content-type", "")
                if "html" in kind:
                    raise Refusal("the base URL leads to a web page; does it lack /v1?", response.status_code)
                if "json" in kind:
                    take(_event(await response.aread()))
                    return
                rest = b""
                async for chunk in response.aiter_bytes():
                    *lines, rest = (rest + chunk).split(b"\n")
                    for line in lines:
                        _take_line(line, take)
                _take_line(rest, take)

    async def transcribe(self, model: str, name: str, audio: bytes) -> str:
        with _as_refusal():
            result = await self._openai.audio.transcriptions.create(model=model, file=(name, audio))
            return result.text.strip()

    async def _post(self, path: str, body: bytes) -> httpx2.Response:
        """The raw response, because the library's own stream builds an object for every chunk."""
        try:
            response = await self._openai.post(path, cast_to=httpx2.Response, content=body, stream=bool(body))
        except openai.APIConnectionError:
            if not self._has_connection:
                raise
            # A kept connection may have been closed, as llama.cpp does after every stream. That is no outage.
            self._has_connection = False
            return await self._post(path, body)
        self._has_connection = True
        return response


def _take_line(line: bytes, take: Callable[[Json], None]) -> None:
    if line.startswith(b"data:") and (data := line[5:].strip()) and data != b"[DONE]":
        take(_event(data))


def _event(data: bytes) -> Json:
    event: Json = json.loads(data.decode(errors="replace"))
    if not isinstance(event, dict) or event.get("error") or event.get("type") == "error":
        raise Refusal.from_body(event)
    return event


@contextlib.contextmanager
def _as_refusal() -> Iterator[None]:
    try:
        yield
    except Refusal:
        raise
    except openai.APIStatusError as error:
        wait = error.response.headers.get("retry-after", "")
        seconds = float(wait) if wait.replace(".", "", 1).isdecimal() else 0
        raise Refusal.from_body(error.body, error.status_code, seconds) from None
    except Exception as error:
        # Besides the network's errors: nothing validates an answer, so one of the wrong shape can raise anything.
        cause = error.__cause__ or error
        raise Refusal(f"{type(cause).__name__}: {cause}") from None
