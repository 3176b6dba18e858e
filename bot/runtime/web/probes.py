"""/healthz and /metrics."""

import asyncio
from functools import partial

from aiohttp import web
from cachetools import TTLCache

from bot.core.records import new_id
from bot.runtime.metrics import CountingStore
from bot.store import vitals
from bot.store.base import Store, StoreUnavailable

PATIENCE = 3
"""Seconds that the store has to answer."""
_VERDICT_LASTS = 1
"""Seconds. Anyone may ask for /healthz, and each check is a write to disk."""


def health(store: Store) -> web.RouteDef:
    write = partial(vitals.write_something, process=new_id())
    checks: TTLCache[str, asyncio.Task[bool]] = TTLCache(maxsize=1, ttl=_VERDICT_LASTS)

    async def check() -> bool:
        try:
            await asyncio.wait_for(store.transact(write), PATIENCE)
        except (StoreUnavailable, TimeoutError):
            return False
        return True

    async def handle(request: web.Request) -> web.Response:
        latest = checks.get("store") or checks.setdefault("store", asyncio.create_task(check()))
        return web.Response(text="ok\n") if await latest else web.Response(status=503, text="unavailable\n")

    return web.get("/healthz", handle)


def metrics(counting: CountingStore) -> web.RouteDef:
    async def handle(request: web.Request) -> web.Response:
        try:
            backlog = await asyncio.wait_for(counting.transact(vitals.backlog), PATIENCE)
        except (StoreUnavailable, TimeoutError):
            backlog = None
        return web.Response(body=counting.report(backlog), headers={"Content-Type": counting.CONTENT_TYPE})

    return web.get("/metrics", handle)
