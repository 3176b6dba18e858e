import pytest
from aiohttp import web

from bot.llm.endpoint import Endpoint
from tests.support.fake_model import API_KEY, FakeModel


@pytest.fixture
async def server():
    server = FakeModel()
    app = web.Application()
    app.add_routes(server.routes())
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.01)
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", 0).start()
    server.url = f"http://127.0.0.1:{runner.addresses[0][1]}/v1"
    yield server
    await runner.cleanup()
    assert server.faults == []


@pytest.fixture
async def endpoint(server):
    async with Endpoint(server.url, API_KEY, "scripted") as endpoint:
        yield endpoint
