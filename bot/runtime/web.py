"""The HTTP servers: one for the platforms' webhooks and for programs, and one apart from it for metrics."""

import asyncio
import logging
import os
import resource
import time
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from functools import partial
from typing import Protocol, runtime_checkable
from urllib.parse import urlsplit

from aiohttp import web
from aiohttp.typedefs import Handler
from cachetools import TTLCache

from bot.api.routes import ARRIVED_AT, Routes
from bot.core.records import new_id
from bot.core.retry import until_set
from bot.core.settings.process import Address
from bot.platforms.base import Receive
from bot.runtime.app import App
from bot.runtime.metrics import Metrics
from bot.settings.config import Config
from bot.store import vitals
from bot.store.base import Store, StoreUnavailable
from tools._host import SettingError

log = logging.getLogger(__name__)
_CLOSING_SECONDS = 2
"""How long a stop waits for open requests. One that is cut off was not confirmed, so its platform sends it again."""
_START_PATIENCE = 3
"""Seconds that a request waits for the start to end."""
_OPEN_FILES = 10_240
PATIENCE = 3
"""Seconds that the store has to answer."""
_HEALTH_CACHE_SECONDS = 1
"""Anyone may ask for /healthz, and each check is a write to disk."""


@runtime_checkable
class _HasWebhook(Protocol):
    def routes(self, receive: Receive) -> list[web.RouteDef]: ...


@asynccontextmanager
async def listening(config: Config, app: App) -> AsyncIterator[None]:
    """Serve on the addresses that are set, if any."""
    settings = config.operations
    health = _health(app.store)
    async with AsyncExitStack() as stack:
        if settings.bot_listen:
            routes = [health, *_public_routes(config, app)]
            await stack.enter_async_context(_server("BOT_LISTEN", settings.bot_listen, routes, app.serving))
            stack.push_async_callback(app.requests.watcher.close)  # First, so that long polls get their answers.
        if settings.bot_metrics_listen and app.metrics:
            routes = [health, _metrics(app.store, app.metrics)]
            await stack.enter_async_context(
                _server("BOT_METRICS_LISTEN", settings.bot_metrics_listen, routes, app.serving)
            )
        yield


def _public_routes(config: Config, app: App) -> list[web.RouteDef]:
    """The webhooks and the API, with and without the public URL's path, as only some proxies strip it."""
    platforms = [platform for platform in app.platforms.values() if isinstance(platform, _HasWebhook)]
    routes = [route for platform in platforms for route in platform.routes(app.intake.receive)]
    if keys := config.chat.bot_api_keys:
        routes += Routes(app.requests, keys, config.operations).table()
        _allow_connections()
    public_path = urlsplit(config.operations.bot_public_url or "").path
    return [
        web.route(route.method, prefix + route.path, route.handler) for route in routes for prefix in {"", public_path}
    ]


def _allow_connections() -> None:
    """Raise the limit on open files. Each long poll takes one, and the usual 1,024 would leave none for the rest."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(hard, _OPEN_FILES)), hard))


@asynccontextmanager
async def _server(
    setting: str, address: Address, routes: list[web.RouteDef], serving: asyncio.Event
) -> AsyncIterator[None]:
    @web.middleware
    async def once_serving(request: web.Request, handler: Handler) -> web.StreamResponse:
        """The port is taken before the policy file is in force, and the start may still fail."""
        request[ARRIVED_AT] = time.monotonic()
        if not serving.is_set():
            await until_set(serving, _START_PATIENCE)
        return await handler(request) if serving.is_set() else web.Response(status=503, text="starting\n")

    application = web.Application(middlewares=[once_serving])
    application.add_routes(routes)
    runner = web.AppRunner(application, access_log=None, shutdown_timeout=_CLOSING_SECONDS)
    await runner.setup()
    try:
        try:
            await web.TCPSite(runner, address.host, address.port).start()
        except (OSError, UnicodeError) as error:
            raise SettingError(f"{setting}: cannot listen on {address} ({_why(error)}); choose another") from None
        log.info("Listening on %s (%s)", address, setting)
        yield
    finally:
        await runner.cleanup()


def _why(error: Exception) -> str:
    number = getattr(error, "errno", None) or 0
    return os.strerror(number) if number > 0 else "not an address of this machine"


def _health(store: Store) -> web.RouteDef:
    write = partial(vitals.write_something, process=new_id())
    checks: TTLCache[str, asyncio.Task[bool]] = TTLCache(maxsize=1, ttl=_HEALTH_CACHE_SECONDS)

    async def check() -> bool:
        try:
            async with asyncio.timeout(PATIENCE):
                await store.transact(write)
        except (StoreUnavailable, TimeoutError):
            return False
        return True

    async def handle(request: web.Request) -> web.Response:
        latest = checks.get("store") or checks.setdefault("store", asyncio.create_task(check()))
        return web.Response(text="ok\n") if await latest else web.Response(status=503, text="unavailable\n")

    return web.get("/healthz", handle)


def _metrics(store: Store, metrics: Metrics) -> web.RouteDef:
    async def handle(request: web.Request) -> web.Response:
        try:
            async with asyncio.timeout(PATIENCE):
                backlog = await store.transact(vitals.backlog)
        except (StoreUnavailable, TimeoutError):
            backlog = None
        return web.Response(body=metrics.report(backlog), headers={"Content-Type": metrics.CONTENT_TYPE})

    return web.get("/metrics", handle)
