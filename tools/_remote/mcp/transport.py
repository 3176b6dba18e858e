"""The streams to one server: a child process, Streamable HTTP or SSE."""

import contextlib
import os
import threading
from collections.abc import AsyncIterator, Callable, Iterator
from contextvars import ContextVar
from pathlib import Path
from typing import Any, TextIO

import anyio
import httpx2
from mcp.client.sse import sse_client
from mcp.client.stdio import StdioServerParameters, stdio_client
from mcp.client.streamable_http import streamable_http_client

from tools._remote.mcp.config import Entry
from tools._remote.mcp.oauth import SignIn

Streams = tuple[Any, Any]
MAX_BYTES = 16_000_000  # Room for a screenshot.
_statuses: ContextVar[list[int]] = ContextVar("statuses")


@contextlib.contextmanager
def noting_statuses() -> Iterator[list[int]]:
    """The HTTP statuses that answer what this task posts meanwhile. The SDK's errors leave them out."""
    statuses: list[int] = []
    token = _statuses.set(statuses)
    try:
        yield statuses
    finally:
        _statuses.reset(token)


@contextlib.asynccontextmanager
async def open_streams(
    entry: Entry, sign_in: SignIn | None, on_remark: Callable[[str], None], on_close: Callable[[], None]
) -> AsyncIterator[Streams]:
    """The streams for the SDK's client. That does not say when its server has gone, so a relay calls `on_close`."""
    sender, relayed = anyio.create_memory_object_stream[Any]()

    async def relay() -> None:
        with sender, contextlib.suppress(anyio.BrokenResourceError, anyio.ClosedResourceError):
            async for message in incoming:
                await sender.send(message)
        on_close()

    with sender, relayed:
        async with _open(entry, sign_in, on_remark) as (incoming, outgoing), anyio.create_task_group() as group:
            group.start_soon(relay)
            yield relayed, outgoing
            group.cancel_scope.cancel()


@contextlib.asynccontextmanager
async def _open(entry: Entry, sign_in: SignIn | None, on_remark: Callable[[str], None]) -> AsyncIterator[Streams]:
    if entry.command:
        command = os.path.expanduser(entry.command)  # noqa: ASYNC240, PTH111  # Path would drop the ./ of ./server.
        cwd = Path(entry.cwd).expanduser() if entry.cwd else None  # noqa: ASYNC240
        process = StdioServerParameters(command=command, args=entry.args, env=entry.env, cwd=cwd)
        with _lines_to(on_remark) as errors:
            async with stdio_client(process, errlog=errors) as streams:
                yield streams
    elif entry.uses_sse:
        async with sse_client(
            entry.url,
            httpx_client_factory=lambda *_, **__: _http_client(entry, sign_in, on_remark),
            max_sse_event_size=MAX_BYTES,
        ) as streams:
            yield streams
    else:
        async with (
            _http_client(entry, sign_in, on_remark) as http,
            # Unless it is kept open, one dropped request would end every other call in progress.
            streamable_http_client(
                entry.url, http_client=http, max_sse_event_size=MAX_BYTES, keep_open_on_network_error=True
            ) as streams,
        ):
            yield streams


def _http_client(entry: Entry, sign_in: SignIn | None, on_remark: Callable[[str], None]) -> httpx2.AsyncClient:
    async def inspect(response: httpx2.Response) -> None:
        if not response.headers.get("content-type", "").lower().startswith("text/event-stream"):
            response.stream = _Bounded(response.stream)
        if response.request.method != "POST":
            return
        _statuses.get([]).append(response.status_code)
        if response.is_error:
            on_remark(f"HTTP {response.status_code}")  # It is all that tells a wrong key from a wrong URL.
        # The SDK would pass off a gateway's time-out as the server's own word.
        if response.is_server_error and b'"jsonrpc"' not in await response.aread():
            raise httpx2.RemoteProtocolError(f"HTTP {response.status_code}")

    headers = {"Accept-Encoding": "identity"} | entry.headers  # So that the bound is on the real size.
    # A stream of notices may be silent for ever. Each request has its own deadline.
    return httpx2.AsyncClient(
        headers=headers,
        auth=sign_in.auth if sign_in else None,
        timeout=httpx2.Timeout(30, read=None),
        event_hooks={"request": [sign_in.note_secrets] if sign_in else [], "response": [inspect]},
    )


class _Bounded(httpx2.AsyncByteStream):
    def __init__(self, stream: Any) -> None:
        self._stream = stream

    async def __aiter__(self) -> AsyncIterator[bytes]:
        size = 0
        async for chunk in self._stream:
            if (size := size + len(chunk)) > MAX_BYTES:
                raise httpx2.ReadError(f"the reply is over {MAX_BYTES:,} bytes")
            yield chunk

    async def aclose(self) -> None:
        await self._stream.aclose()


@contextlib.contextmanager
def _lines_to(receive: Callable[[str], None]) -> Iterator[TextIO]:
    """A file for a child's stderr. Inherited, it would bypass the log's redaction."""
    read_end, write_end = os.pipe()

    def forward() -> None:
        with os.fdopen(read_end, encoding="utf-8", errors="replace") as pipe:
            while line := pipe.readline(65_536):
                if line.strip():
                    receive(line.strip())

    threading.Thread(target=forward, daemon=True).start()
    with os.fdopen(write_end, "w") as file:
        yield file
