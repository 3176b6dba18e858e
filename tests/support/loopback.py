"""Serving routes on this machine, and waiting for something to happen."""

import asyncio
import contextlib
import os

from aiohttp import web

PATIENCE = int(os.environ.get("TEST_PATIENCE", "30"))
"""Seconds that a test waits for something to happen."""


@contextlib.asynccontextmanager
async def hosting(routes):
    """Serve these routes on a free loopback port. Yields their root URL."""
    app = web.Application(client_max_size=64 << 20)
    app.add_routes(routes)
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.05)
    await runner.setup()
    try:
        await web.TCPSite(runner, "127.0.0.1", 0).start()
        yield f"http://127.0.0.1:{runner.addresses[0][1]}"
    finally:
        await runner.cleanup()


async def until(found):
    """Wait for this function to return something true, and return that."""
    async with asyncio.timeout(PATIENCE):
        while not (result := found()):
            await asyncio.sleep(0.002)
    return result
