"""HTTP to one provider: its events as plain dicts, within a deadline and a size, and retries."""

import asyncio
import contextlib
import json
import logging
import re
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from typing import Any, TypeVar
from urllib.parse import urlsplit

import httpx2
import openai

from bot.core.proxy import proxy_for
from bot.core.records import Json
from bot.core.retry import retrying
from bot.llm.base import NO_VERSION, Failure, ModelError, ModelRequest
from bot.llm.errors import ProviderError

T = TypeVar("T")
log = logging.getLogger(__name__)

TIMEOUT = 180.0
TRIES = 5
LONGEST_PAUSE = 60.0
MOST_ERROR_BYTES = 1 << 20
MOST_EVENT_BYTES = 8 << 20
MOST_STREAM_BYTES = 64 << 20
"""Each token comes wrapped in some 300 bytes."""
_PATIENCE_FOR_WINDOW = 2.0


class Client:
    """The connection to one provider."""

    def __init__(self, base_url: str, api_key: str, timeout: float) -> None:
        self._api_key = api_key
        self._timeout = timeout
        self._has_connection = False
        self._paths_that_answered: set[str] = set()
        self._has_version = bool(re.search(r"/v\d", urlsplit(base_url).path))
        http = openai.DefaultAioHttpClient(
            # Zero is aiohttp's "no limit". None would get its default of 100.
            limits=httpx2.Limits(max_connections=0, keepalive_expiry=30),
            proxy=_proxy(base_url),
            # It would stumble over any proxy that it cannot use, even one that is not meant for this URL.
            trust_env=False,
            verify=httpx2.create_ssl_context(),  # This still reads SSL_CERT_FILE.
            event_hooks={"response": [_shorten_error]},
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

    async def with_retries(self, attempt: Callable[[], Awaitable[T]], request: ModelRequest) -> T:
        """Repeat `attempt` while its ProviderError is transient, all within one deadline. Raises only ModelError."""

        async def once() -> T:
            try:
                return await attempt()
            except ProviderError as error:
                if error.failure is Failure.UNAVAILABLE and error.seconds <= min(LONGEST_PAUSE, self._timeout):
                    raise
                raise self._explained(error, request) from None

        def note(error: Exception) -> None:
            if isinstance(error, ProviderError):
                log.info("Asking the model again after: %s", self._explained(error, request))

        try:
            async with asyncio.timeout(self._timeout):
                return await retrying(once, ProviderError, tries=TRIES if request.patient else 1, notify=note)
        except ProviderError as error:
            raise self._explained(error, request) from None
        except TimeoutError:
            raise ModelError(Failure.UNAVAILABLE, f"no whole answer within {self._timeout:g} s") from None

    async def stream(self, path: str, body: bytes, take: Callable[[Json], None]) -> bool:
        """Give `take` each event, and tell whether the end was marked. An answer that is not streamed is one event."""
        with _as_provider_error():
            response = await self._post(path, body)
            async with contextlib.aclosing(response):
                content_type = response.headers.get("content-type", "")
                if "html" in content_type:
                    self._check_for_outage(path, response)
                    hint = "" if self._has_version else f"; {NO_VERSION}"
                    raise ModelError(Failure.REJECTED, f"the base URL leads to a web page{hint}")
                is_streamed = "json" not in content_type
                ended = not is_streamed
                async for lines in _lines(response, whole=not is_streamed):
                    for line in lines:
                        data = _event_data(line) if is_streamed else line.strip()
                        if data == b"[DONE]":
                            ended = True
                        elif data:
                            take(_event(data))
                            ended = not is_streamed
                self._paths_that_answered.add(path)
                return ended

    async def transcribe(self, model: str, name: str, audio: bytes) -> str:
        with _as_provider_error():
            result = await self._openai.audio.transcriptions.create(model=model, file=(name, audio))
            return result.text.strip()

    async def model_names(self) -> list[str]:
        """The models that the server lists. Not every server lists any."""
        with contextlib.suppress(openai.OpenAIError, TimeoutError, ValueError, LookupError, TypeError):
            async with asyncio.timeout(self._timeout):
                response = await self._openai.get("/models", cast_to=httpx2.Response)
            return [str(model["id"]) for model in response.json()["data"]]
        return []

    async def ollama_window(self, model: str) -> int | None:
        """The most tokens that Ollama gives a model that it has loaded. Old versions, and some proxies, do not say."""
        with contextlib.suppress(openai.OpenAIError, TimeoutError, ValueError, LookupError, TypeError, AttributeError):
            async with asyncio.timeout(_PATIENCE_FOR_WINDOW):
                url = str(self._openai.base_url.join("../api/ps"))
                response = await self._openai.get(url, cast_to=httpx2.Response)
            windows = {each["model"].lower(): int(each["context_length"]) for each in response.json()["models"]}
            return windows.get(model.lower()) or windows.get(f"{model.lower()}:latest") or None
        return None

    def _explained(self, error: ProviderError, request: ModelRequest) -> ModelError:
        explained = error.as_model_error(self._api_key, request)
        # LM Studio reports an unknown path with status 200.
        if not self._has_version and error.status in (200, 404, 405) and "model" not in error.lowercase:
            explained.args = (f"{explained}; {NO_VERSION}",)
        return explained

    def _check_for_outage(self, path: str, response: httpx2.Response) -> None:
        """Raise a transient error for a web page at a path that has worked: it is a proxy's, and the URL is right.

        Status 400, 403 and 413 do not count, as with those a firewall may object to what this one request holds.
        """
        is_page = "html" in response.headers.get("content-type", "")
        if is_page and path in self._paths_that_answered and response.status_code in (200, 401, 404, 405, 407):
            raise ProviderError(f"a page with status {response.status_code} came in place of the model's answer")

    async def _post(self, path: str, body: bytes) -> httpx2.Response:
        """The raw response, because the library's own stream builds an object for every chunk."""
        try:
            response = await self._openai.post(path, cast_to=httpx2.Response, content=body, stream=bool(body))
        except openai.APIStatusError as error:
            self._check_for_outage(path, error.response)
            raise
        except openai.APIConnectionError:
            if not self._has_connection:
                raise
            # A kept connection may have been closed, as llama.cpp does after every stream. That is no outage.
            self._has_connection = False
            return await self._post(path, body)
        self._has_connection = True
        return response


async def _lines(response: httpx2.Response, whole: bool) -> AsyncIterator[list[bytes]]:
    """The lines that each chunk completes, or the `whole` body as one. The library's own reader has no limit."""
    rest = bytearray()
    total = 0
    async for chunk in response.aiter_bytes():
        rest += chunk
        total += len(chunk)
        if len(rest) > MOST_EVENT_BYTES or total > MOST_STREAM_BYTES:
            raise ModelError(Failure.UNUSABLE, f"the answer had not ended after {total} bytes")
        if not whole and b"\n" in chunk:
            *lines, last = bytes(rest).split(b"\n")
            rest[:] = last
            yield lines
    yield [bytes(rest)]


class _Shortened(httpx2.AsyncByteStream):
    """A body that ends after about MOST_ERROR_BYTES."""

    def __init__(self, stream: Any) -> None:
        self._stream = stream

    async def __aiter__(self) -> AsyncIterator[bytes]:
        size = 0
        async for chunk in self._stream:
            yield chunk
            if (size := size + len(chunk)) > MOST_ERROR_BYTES:
                return

    async def aclose(self) -> None:
        await self._stream.aclose()


async def _shorten_error(response: httpx2.Response) -> None:
    """Cut the body of an error short. The library would read it to its end, however long."""
    if not response.is_success:
        response.stream = _Shortened(response.stream)


def _proxy(base_url: str) -> str | None:
    """The proxy to use, if any. None is used for loopback, which a proxy cannot reach."""
    is_local = urlsplit(base_url).hostname in ("127.0.0.1", "::1", "localhost")
    return None if is_local else proxy_for(base_url, or_all_proxy=True)


def _event_data(line: bytes) -> bytes:
    """What a line of a server-sent event carries. Empty for a comment or any other field."""
    field, _, data = line.partition(b":")
    return data.strip() if field in (b"data", b"error") else b""


def _event(data: bytes) -> Json:
    event: Json = json.loads(data.decode(errors="replace"))
    if not isinstance(event, dict) or event.get("error") or event.get("type") == "error":
        raise ProviderError.from_body(event)
    return event


@contextlib.contextmanager
def _as_provider_error() -> Iterator[None]:
    """Turns whatever goes wrong in a request into a ProviderError."""
    try:
        yield
    except (ProviderError, ModelError):
        raise
    except openai.APIStatusError as error:
        wait = error.response.headers.get("retry-after", "")
        seconds = float(wait) if wait.replace(".", "", 1).isdecimal() else 0
        raise ProviderError.from_body(error.body, error.status_code, seconds) from None
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        # Nothing validates an answer. These errors' messages would quote it.
        raise ProviderError(f"the answer has an unknown form ({type(error).__name__})") from None
    except Exception as error:
        cause = error.__cause__ or error
        raise ProviderError(f"{type(cause).__name__}: {cause}") from None
