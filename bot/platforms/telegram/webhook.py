"""The HTTP endpoint to which Telegram posts updates."""

import hmac
import json
import logging
from collections.abc import Awaitable, Callable

from aiohttp import web

from bot.core.records import Json

log = logging.getLogger(__name__)

PATH = "/telegram"
LARGEST_UPDATE = 1 << 20


def secret_for(token: str) -> str:
    """The webhook's secret. It is the same on every replica, and no help in finding the token."""
    return hmac.new(token.encode(), b"countersign webhook", "sha256").hexdigest()


def route(token: str, store: Callable[[Json], Awaitable[None]]) -> web.RouteDef:
    secret = secret_for(token).encode()

    async def handle(request: web.Request) -> web.Response:
        offered = request.headers.get("X-Telegram-Bot-Api-Secret-Token", "")
        if not hmac.compare_digest(offered.encode(errors="replace"), secret):
            raise web.HTTPForbidden
        update = await _update_in(request)
        try:
            await store(update)
        except Exception:
            log.exception("Could not store an update, so Telegram will post it again")
            raise web.HTTPServiceUnavailable from None
        return web.Response()

    return web.post(PATH, handle)


async def _update_in(request: web.Request) -> Json:
    if (size := request.content_length or 0) > LARGEST_UPDATE:
        raise web.HTTPRequestEntityTooLarge(LARGEST_UPDATE, size)
    try:
        update = json.loads(await request.clone(client_max_size=LARGEST_UPDATE).read())
    except (ValueError, RecursionError):
        raise web.HTTPBadRequest from None
    if not isinstance(update, dict) or "update_id" not in update:
        raise web.HTTPBadRequest
    return update
