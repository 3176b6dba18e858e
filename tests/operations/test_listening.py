import asyncio
import contextlib
import logging
import socket
import sqlite3

import psutil
import pytest

from bot.core.settings.process import OperationsSettings
from bot.settings.config import Config
from tests.support import fake_slack
from tests.support.stage import SLACK_USER, USER
from tools._host import SettingError


@pytest.fixture
def address(free_address):
    return free_address()


@pytest.fixture
async def hooked(servers, address):
    """The bot takes both platforms' events over HTTP."""
    servers.add_slack()
    del servers.env["SLACK_APP_TOKEN"]
    servers.slack.request_url = f"http://{address}/slack"
    await servers.start(
        BOT_PUBLIC_URL="https://bot.example/team", BOT_LISTEN=address, SLACK_SIGNING_SECRET=fake_slack.SIGNING_SECRET
    )
    return servers


@contextlib.contextmanager
def other_writer(stage):
    with contextlib.closing(sqlite3.connect(stage.folder / "data/countersign.db", isolation_level=None)) as connection:
        connection.execute("BEGIN IMMEDIATE")
        yield


def listening_ports():
    return {each.laddr.port for each in psutil.Process().net_connections() if each.status == psutil.CONN_LISTEN}


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("8080", "127.0.0.1:8080"),
        ('"0.0.0.0:80"  # public', "0.0.0.0:80"),
        ("[::1]:8080", "[::1]:8080"),
        ("http://localhost:8080/", "localhost:8080"),
    ],
)
def test_an_address_is_read_as_people_type_it(typed, meant):
    assert str(OperationsSettings.load({"BOT_LISTEN": typed}).bot_listen) == meant


@pytest.mark.parametrize(
    ("settings", "blamed"),
    [
        *(({"BOT_LISTEN": typed}, "BOT_LISTEN") for typed in ("localhost", ":8080", "0", "70000", "::1:80", "a b:1")),
        ({"BOT_PUBLIC_URL": "https://bot.example"}, "BOT_LISTEN"),
        ({"BOT_PUBLIC_URL": "bot.example", "BOT_LISTEN": "80"}, "BOT_PUBLIC_URL"),
        ({"BOT_PUBLIC_URL": "https://bot.example/?a", "BOT_LISTEN": "80"}, "BOT_PUBLIC_URL"),
        ({"SLACK_BOT_TOKEN": "xoxb-1", "SLACK_SIGNING_SECRET": "s"}, "BOT_LISTEN"),
        ({"BOT_LISTEN": "80", "BOT_METRICS_LISTEN": "127.0.0.1:80"}, "BOT_METRICS_LISTEN"),
        *(({"BOT_RETENTION_DAYS": typed}, "BOT_RETENTION_DAYS") for typed in ("0", "-1", "6 months")),
    ],
)
def test_a_mistake_gets_one_line_that_names_the_setting(settings, blamed):
    with pytest.raises(SettingError, match=rf"^{blamed}: [^\n]+$"):
        Config.load(settings)


async def test_nothing_listens_unless_it_is_set_and_the_port_is_freed_at_the_end(servers, address):
    before = listening_ports()
    await servers.start()
    assert listening_ports() == before
    await servers.restart(BOT_LISTEN=address)
    assert listening_ports() - before == {int(address.partition(":")[2])}
    await servers.stop()
    assert listening_ports() == before


@pytest.mark.parametrize("setting", ["BOT_LISTEN", "BOT_METRICS_LISTEN"])
async def test_a_port_in_use_is_named(servers, setting):
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(SettingError, match=f"^{setting}: .*in use"):
        await servers.start(**{setting: str(taken.getsockname()[1])})


async def test_both_platforms_get_their_200_only_after_the_commit(hooked, address, sql):
    on_telegram, on_slack = hooked.model.question(), hooked.model.question()
    hooked.telegram.say(USER, on_telegram.text)
    with other_writer(hooked):
        posts = [hooked.telegram.deliver(f"http://{address}/telegram"), hooked.slack.say(SLACK_USER, on_slack.text)]
        answered, unanswered = await asyncio.wait(map(asyncio.create_task, posts), timeout=0.5)
        assert not answered
    await asyncio.gather(*unanswered)
    assert (hooked.telegram.unconfirmed, len(hooked.slack.acked)) == ([], 1)
    assert sorted(await sql("SELECT text FROM turns")) == sorted([(on_telegram.text,), (on_slack.text,)])
    await hooked.sees(USER, on_telegram.answer)
    await hooked.sees(f"D{SLACK_USER}", on_slack.answer)


async def test_what_could_not_be_stored_is_refused_and_answered_when_it_comes_again(hooked, address, monkeypatch):
    def disk_full(*_):
        raise sqlite3.OperationalError("database or disk is full")

    on_telegram, on_slack = hooked.model.question(), hooked.model.question()
    hooked.telegram.say(USER, on_telegram.text)
    with monkeypatch.context() as patch:
        patch.setattr("bot.store.sqlite.SqliteStore._run", disk_full)
        assert await hooked.telegram.deliver(f"http://{address}/telegram") == [503]
        await hooked.slack.say(SLACK_USER, on_slack.text)
    assert await hooked.telegram.deliver(f"http://{address}/telegram") == [200]
    assert await hooked.slack.redeliver() == 1
    await hooked.sees(USER, on_telegram.answer)
    await hooked.sees(f"D{SLACK_USER}", on_slack.answer)


async def test_a_proxy_may_keep_the_path_of_the_public_url(hooked, address):
    assert hooked.telegram.webhook["url"] == "https://bot.example/team/telegram"
    hooked.telegram.say(USER, "/help")
    assert await hooked.telegram.deliver(f"http://{address}/team/telegram") == [200]
    await hooked.sees(USER, "Ask me anything")


async def test_metrics_and_webhooks_stay_on_their_own_addresses_and_no_request_is_logged(
    stage, free_address, get, caplog
):
    caplog.set_level(logging.INFO, "aiohttp.access")
    public, private = free_address(), free_address()
    await stage.start(BOT_PUBLIC_URL="https://bot.example", BOT_LISTEN=public, BOT_METRICS_LISTEN=private)
    assert [(await get(public, path))[0] for path in ("/healthz", "/metrics", "/telegram")] == [200, 404, 405]
    assert [(await get(private, path))[0] for path in ("/healthz", "/metrics", "/telegram")] == [200, 200, 404]
    assert "/healthz" not in caplog.text


async def test_health_follows_the_store_and_says_nothing_else(servers, address, get, monkeypatch):
    monkeypatch.setattr("bot.runtime.web._HEALTH_CACHE_SECONDS", 0.001)
    await servers.start(BOT_METRICS_LISTEN=address)
    with other_writer(servers), monkeypatch.context() as patch:
        patch.setattr("bot.runtime.web.PATIENCE", 0.1)
        assert await get(address, "/healthz") == (503, "unavailable\n")
        assert "countersign_outbox_depth NaN" in (await get(address, "/metrics"))[1]
    assert await get(address, "/healthz") == (200, "ok\n")
