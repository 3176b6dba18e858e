import asyncio
import contextlib
from collections import defaultdict

import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer

from bot.core.settings.platforms import TelegramSettings
from bot.platforms.telegram import Telegram, inbound
from tests.support.fake_telegram import TOKEN, FakeTelegram


class Inbox:
    """Stands in for the store: keeps events, and can be made to fail or to wait."""

    def __init__(self):
        self.events = []
        self.before = None
        self.words = "Noted"
        self._in_order = defaultdict(asyncio.Lock)

    async def receive(self, event):
        async with self._in_order[event.route.chat]:
            if self.before:
                await self.before(event)
            self.events.append(event)
        return self.words

    @property
    def texts(self):
        return [event.text for event in self.events]


@pytest.fixture(autouse=True)
def short_pauses(monkeypatch):
    monkeypatch.setattr("bot.core.retry.FIRST_PAUSE", 0.005)
    monkeypatch.setattr(inbound, "SECONDS_FOR_SLOW_CHATS", 0.01)
    monkeypatch.setattr(inbound, "LONGEST_PAUSE", 0.02)


@pytest.fixture
def until():
    async def wait(found):
        async with asyncio.timeout(20):
            while not (result := found()):
                await asyncio.sleep(0.002)
        return result

    return wait


@pytest.fixture
async def host():
    """Serves routes on loopback, and returns their root URL."""
    async with contextlib.AsyncExitStack() as stack:

        async def serve(routes):
            app = web.Application(client_max_size=64 << 20)
            app.add_routes(routes)
            server = await stack.enter_async_context(TestServer(app))
            return f"http://127.0.0.1:{server.port}"

        yield serve


@pytest.fixture
def server():
    fake = FakeTelegram()
    yield fake
    assert fake.faults == []


@pytest.fixture
async def settings(server, host):
    return TelegramSettings(telegram_bot_token=TOKEN, telegram_api_url=await host(server.routes()))


@pytest.fixture
async def connect(settings):
    async with contextlib.AsyncExitStack() as stack:

        def make(menu=None, public_url=None, **changes):
            platform = Telegram(settings.model_copy(update=changes), menu or {}, public_url)
            stack.push_async_callback(platform.close)
            return platform

        yield make


@pytest.fixture
def telegram(connect):
    return connect()


@pytest.fixture
def inbox():
    return Inbox()


@pytest.fixture
async def listen(connect, inbox):
    tasks = []

    def start(**options):
        tasks.append(asyncio.create_task(connect(**options).listen(inbox.receive)))
        return tasks[-1]

    yield start
    for task in tasks:
        task.cancel()
    await asyncio.gather(*tasks, return_exceptions=True)


@pytest.fixture
def heard(server, inbox, listen, until):
    """Returns the events that the updates pushed so far turn into."""

    async def events():
        listen()
        await until(lambda: not server.unconfirmed)
        return inbox.events

    return events
