import contextlib

import pytest
from aiohttp import web

from bot.agent.context import open_responder
from bot.core import retry
from bot.core.settings.model import ModelSettings
from bot.llm.endpoint import Endpoint
from tests.llm.samples import ask, respond
from tests.support.fake_model import API_KEY, FakeModel


@pytest.fixture(autouse=True)
def short_pauses(monkeypatch):
    monkeypatch.setattr(retry, "FIRST_PAUSE", 0.0002)


@pytest.fixture
async def stack():
    async with contextlib.AsyncExitStack() as stack:
        yield stack


@pytest.fixture
async def serve(stack):
    servers = []

    async def start():
        servers.append(server := FakeModel())
        app = web.Application(client_max_size=64 << 20)
        app.add_routes(server.routes())
        runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.01)
        await runner.setup()
        stack.push_async_callback(runner.cleanup)
        await web.TCPSite(runner, "127.0.0.1", 0, backlog=1024).start()
        server.url = f"http://127.0.0.1:{runner.addresses[0][1]}/v1"
        return server

    yield start
    assert [fault for server in servers for fault in server.faults] == []


@pytest.fixture(params=["chat", "responses"])
def api(request):
    return request.param


@pytest.fixture
async def server(serve, api):
    server = await serve()
    server.responses_only = api == "responses"
    return server


async def switch_api(server, first_request):
    """Let a new client find out which API the server wants, without a trace in the test's records."""
    if server.responses_only:
        override, server.override = server.override, lambda request: None
        await first_request()
        assert "input" in server.bodies.pop()
        server.requests.pop()
        server.keys.pop()
        server.override = override


@pytest.fixture
def connect(server, stack):
    async def open_endpoint(model="scripted", **options):
        endpoint = await stack.enter_async_context(Endpoint(server.url, API_KEY, model, **options))
        await switch_api(server, lambda: ask(endpoint))
        return endpoint

    return open_endpoint


@pytest.fixture
async def endpoint(connect):
    return await connect()


@pytest.fixture
def configure(server):
    basics = {"OPENAI_API_KEY": API_KEY, "OPENAI_BASE_URL": server.url, "BOT_MODEL": "scripted"}
    return lambda **more: ModelSettings.load(basics | {name: str(value) for name, value in more.items()})


@pytest.fixture
def start(server, stack, configure):
    async def open_with(**more):
        responder = await stack.enter_async_context(open_responder(configure(**more)))
        await switch_api(server, lambda: respond(responder))
        return responder

    return open_with
