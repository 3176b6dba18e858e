"""The streams to one server: a child process, Streamable HTTP or SSE."""

import contextlib
import os
import threading
from collections.abc import AsyncIterator, Callable, Iterator
from pathlib import Path
from typing import Any, TextIO

import anyio
import httpx2
from mcp.client.sse import sse_client
from mcp.client.stdio import StdioServerParameters, stdio_client
from mcp.client.streamable_http import streamable_http_client

from tools._mcp.config import Entry

Streams = tuple[Any, Any]


@contextlib.asynccontextmanager
async def open_streams(
    entry: Entry, on_remark: Callable[[str], None], on_close: Callable[[], None]
) -> AsyncIterator[Streams]:
    """The SDK's client does not say when its server has gone, so messages pass through a relay that does."""
    sender, relayed = anyio.create_memory_object_stream[Any]()

    async def relay() -> None:
        with sender, contextlib.suppress(anyio.BrokenResourceError, anyio.ClosedResourceError):
            async for message in incoming:
                await sender.send(message)
        on_close()

    with sender, relayed:
        async with _open(entry, on_remark) as (incoming, outgoing), anyio.create_task_group() as group:
            group.start_soon(relay)
            yield relayed, outgoing
            group.cancel_scope.cancel()


@contextlib.asynccontextmanager
async def _open(entry: Entry, on_remark: Callable[[str], None]) -> AsyncIterator[Streams]:
    if entry.command:
        command = os.path.expanduser(entry.command)  # noqa: ASYNC240, PTH111  # Path would drop the ./ of ./server.
        cwd = Path(entry.cwd).expanduser() if entry.cwd else None  # noqa: ASYNC240
        process = StdioServerParameters(command=command, args=entry.args, env=entry.env, cwd=cwd)
        with _lines_to(on_remark) as errors:
            async with stdio_client(process, errlog=errors) as streams:
                yield streams
    elif entry.uses_sse:
        async with sse_client(entry.url, headers=entry.headers) as streams:
            yield streams
    else:

        async def remark_on(response: httpx2.Response) -> None:
            # The SDK's errors leave out the status, which is all that tells a wrong key from a wrong URL.
            if response.is_error and response.request.method == "POST":
                on_remark(f"HTTP {response.status_code}")

        timeout = httpx2.Timeout(30, read=None)
        async with (
            httpx2.AsyncClient(headers=entry.headers, timeout=timeout, event_hooks={"response": [remark_on]}) as http,
            # Otherwise one dropped request would end every other call in progress.
            streamable_http_client(entry.url, http_client=http, keep_open_on_network_error=True) as streams,
        ):
            yield streams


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
