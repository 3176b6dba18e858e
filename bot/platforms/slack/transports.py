"""The two ways in which Slack's payloads reach the Bolt app: Socket Mode, and signed HTTP requests."""

import asyncio
import contextlib
import json
import logging
import time
from collections.abc import Awaitable, Callable

import aiohttp
from aiohttp import web
from slack_bolt.async_app import AsyncApp
from slack_bolt.request.async_request import AsyncBoltRequest
from slack_sdk.signature import SignatureVerifier

from bot.core.records import Json
from bot.core.retry import backoff

log = logging.getLogger(__name__)

Socket = aiohttp.ClientWebSocketResponse
LARGEST_REQUEST = 1 << 20
_READ_SECONDS = 5
_HANDOVER_SECONDS = 10  # How long before closing a connection Slack gives notice.
_STEADY_SECONDS = 30  # A connection that ends sooner counts as a failure.


def http_route(app: AsyncApp, signing_secret: str) -> web.RouteDef:
    verifier = SignatureVerifier(signing_secret)

    async def handle(request: web.Request) -> web.Response:
        timestamp, signature = (request.headers.get(f"X-Slack-{name}") for name in ("Request-Timestamp", "Signature"))
        if not timestamp or not signature or len(timestamp) > 20:
            return web.Response(status=401)
        if (request.content_length or 0) > LARGEST_REQUEST:
            return web.Response(status=413)
        try:
            async with asyncio.timeout(_READ_SECONDS):
                body = await request.clone(client_max_size=LARGEST_REQUEST).read()
        except TimeoutError:
            return web.Response(status=408)
        if not verifier.is_valid(body, timestamp, signature):
            return web.Response(status=401)
        try:
            parsed = AsyncBoltRequest(body=body.decode(), headers={"content-type": request.content_type})
        except (ValueError, TypeError, AttributeError, LookupError):
            return web.Response(status=400)
        response = await app.async_dispatch(parsed)
        kind = "application/json" if response.body else None
        return web.Response(status=response.status, text=response.body, content_type=kind)

    return web.post("/slack", handle)


async def serve_sockets(app: AsyncApp, connect: Callable[[], Awaitable[Socket]]) -> None:
    """Keep a connection open until cancelled, or until `connect` raises.

    The SDK's own client retries a spent address for ever, and keeps a revoked token to itself.
    """
    readers: set[asyncio.Task[None]] = set()
    failures = 0
    try:
        while True:
            socket = await connect()
            ending = asyncio.Event()
            began = time.monotonic()
            reader = asyncio.create_task(_read(app, socket, ending))
            readers.add(reader)
            reader.add_done_callback(readers.discard)
            await ending.wait()
            failures = 0 if time.monotonic() - began > _STEADY_SECONDS else failures + 1
            await asyncio.sleep(backoff(failures) if failures else 0)
    finally:
        for reader in readers:
            reader.cancel()
        await asyncio.gather(*readers, return_exceptions=True)


async def _read(app: AsyncApp, socket: Socket, ending: asyncio.Event) -> None:
    """Dispatch a socket's events, also while the next connection opens, so that no command falls into a gap."""
    async with socket, asyncio.TaskGroup() as answers:
        try:
            async with asyncio.timeout(None) as limit:
                async for frame in socket:
                    match frame.json() if frame.type is aiohttp.WSMsgType.TEXT else None:
                        case dict(envelope) if "envelope_id" in envelope:
                            answers.create_task(_answer(app, socket, envelope))
                        case {"type": "disconnect"}:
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
