"""HTTP mode: Slack posts each payload, signed, to one address."""

import asyncio

from aiohttp import web
from slack_bolt.async_app import AsyncApp
from slack_bolt.request.async_request import AsyncBoltRequest
from slack_sdk.signature import SignatureVerifier

LARGEST_REQUEST = 1 << 20
_READ_SECONDS = 5


def route(app: AsyncApp, signing_secret: str) -> web.RouteDef:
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
