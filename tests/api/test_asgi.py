"""The relay between aiohttp and the MCP SDK."""

import asyncio

import aiohttp
from aiohttp import web

from bot.api.asgi import Relay
from tests.support.loopback import hosting


async def test_a_stream_has_ended_for_its_client_before_it_counts_as_whole():
    was_read = asyncio.Event()

    async def application(scope, receive, send):
        await send({"type": "http.response.start", "status": 200, "headers": []})
        await send({"type": "http.response.body", "body": b"outcome", "more_body": True})
        await send({"type": "http.response.body"})

    async def answer(request):
        await (relay := Relay(request)).serve(application, b"")
        await was_read.wait()  # The hand-over is recorded here, and the process may die.
        return relay.response

    async with hosting([web.post("/", answer)]) as url:
        try:
            async with aiohttp.request("POST", url, timeout=aiohttp.ClientTimeout(10)) as response:
                assert await response.read() == b"outcome"
        finally:
            was_read.set()
