import pytest

from bot.platforms.telegram import inbound
from bot.platforms.telegram.adapter import Telegram
from bot.platforms.telegram.settings import TelegramSettings
from tests.support.fake_telegram import TOKEN, FakeTelegram


@pytest.fixture(autouse=True)
def short_pauses(monkeypatch):
    monkeypatch.setattr("bot.core.retry.FIRST_PAUSE", 0.005)
    monkeypatch.setattr(inbound, "SECONDS_FOR_SLOW_CHATS", 0.01)
    monkeypatch.setattr(inbound, "LONGEST_PAUSE", 0.02)


@pytest.fixture
def server():
    fake = FakeTelegram()
    yield fake
    assert fake.faults == []


@pytest.fixture
async def settings(server, host):
    return TelegramSettings(telegram_bot_token=TOKEN, telegram_api_url=await host(server.routes()))


@pytest.fixture
def connect(settings, cleanup):
    def make(menu=None, public_url=None, **changes):
        platform = Telegram(settings.model_copy(update=changes), menu or {}, public_url)
        cleanup.push_async_callback(platform.close)
        return platform

    return make


@pytest.fixture
def telegram(connect):
    return connect()


@pytest.fixture
def listen(connect, inbox, in_background):
    return lambda **options: in_background(connect(**options).listen(inbox.receive))


@pytest.fixture
def heard(server, inbox, listen, until):
    """Returns the events that the updates pushed so far turn into."""

    async def events():
        listen()
        await until(lambda: not server.unconfirmed)
        return inbox.events

    return events
