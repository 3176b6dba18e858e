"""The Socket Mode connection. The SDK's own retries a spent address for ever, and keeps a revoked token to itself."""

import asyncio
import contextlib
import json
import logging
import time
from collections.abc import Awaitable, Callable

import aiohttp
from slack_bolt.async_app import AsyncApp
from slack_bolt.request.async_request import AsyncBoltRequest

from bot.core.records import Json

log = logging.getLogger(__name__)

Socket = aiohttp.ClientWebSocketResponse
_HANDOVER_SECONDS = 10  # How long before closing a connection Slack gives notice.
_LONGEST_PAUSE = 30


async def serve(app: AsyncApp, connect: Callable[[], Awaitable[Socket]]) -> None:
    """Keep a connection open until cancelled, or until `connect` raises."""
    readers: set[asyncio.Task[None]] = set()
    pause = 0.0
    try:
        while True:
            socket, ending, began = await connect(), asyncio.Event(), time.monotonic()
            reader = asyncio.create_task(_read(app, socket, ending))
            readers.add(reader)
            reader.add_done_callback(readers.discard)
            await ending.wait()
            pause = 0 if time.monotonic() - began > _LONGEST_PAUSE else longer(pause)
            await asyncio.sleep(pause)
    finally:
        for reader in readers:
            reader.cancel()
        await asyncio.gather(*readers, return_exceptions=True)


def longer(pause: float) -> float:
    return min(2 * pause or 0.25, _LONGEST_PAUSE)


async def _read(app: AsyncApp, socket: Socket, ending: asyncio.Event) -> None:
    """After Slack's notice it reads on while the next connection opens, so that no command falls into a gap."""
    async with socket, asyncio.TaskGroup() as answers:
        try:
            async with asyncio.timeout(None) as limit:
                async for frame in socket:
                    envelope = frame.json() if frame.type is aiohttp.WSMsgType.TEXT else {}
                    if "envelope_id" in envelope:
                        answers.create_task(_answer(app, socket, envelope))
                    elif envelope.get("type") == "disconnect":
                        limit.reschedule(asyncio.get_running_loop().time() + _HANDOVER_SECONDS)
                        ending.set()
        except (TimeoutError, ValueError, aiohttp.ClientError) as error:
            log.info("Leaving a connection to Slack: %s", type(error).__name__)
        finally:
            ending.set()


async def _answer(app: AsyncApp, socket: Socket, envelope: Json) -> None:
    try:
        request = AsyncBoltRequest(mode="socket_mode", body=envelope.get("payload", {}))
    except (TypeError, AttributeError, LookupError):
        log.warning("Slack sent a payload of an unknown shape")
        return
    response = await app.async_dispatch(request)
    if response.status == 200:
        payload = {"payload": json.loads(response.body)} if response.body else {}
        # Without the acknowledgement Slack sends the event again, and the store knows it by its id.
        with contextlib.suppress(ConnectionError, aiohttp.ClientError):
            await socket.send_json({"envelope_id": envelope["envelope_id"]} | payload)
