"""Passing an aiohttp request to the MCP SDK, which speaks ASGI."""

import asyncio
from collections.abc import Awaitable, Callable, MutableMapping
from typing import Any

from aiohttp import web

Message = MutableMapping[str, Any]
Application = Callable[
    [Message, Callable[[], Awaitable[Message]], Callable[[Message], Awaitable[None]]], Awaitable[None]
]


class Relay:
    """Writes an application's response to the client as it comes. The application is not told if the client leaves."""

    def __init__(self, request: web.Request) -> None:
        self._request = request
        self.response = web.StreamResponse()
        self.is_whole = True
        """False once something could not be written."""

    async def serve(self, application: Application, body: bytes) -> None:
        """Have the application answer the request, whose body has been read already."""
        request = self._request
        headers = [(name.lower(), value) for name, value in request.raw_headers]
        scope = {"type": "http", "method": request.method, "path": request.path, "query_string": b""}
        incoming: asyncio.Queue[Message] = asyncio.Queue()
        incoming.put_nowait({"type": "http.request", "body": body})
        await application(scope | {"headers": headers}, incoming.get, self._send)

    async def _send(self, message: Message) -> None:
        try:
            if message["type"] == "http.response.start":
                self.response.set_status(message["status"])
                self.response.headers.extend((name.decode(), value.decode()) for name, value in message["headers"])
                await self.response.prepare(self._request)
            elif self.is_whole:
                write = self.response.write if message.get("more_body") else self.response.write_eof
                await write(message.get("body", b""))
        except ConnectionError:
            self.is_whole = False
