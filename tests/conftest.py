import dataclasses
import gc
import logging
import os
import signal
import time
from types import SimpleNamespace
from unittest import mock

import pytest
import trustme

from bot.core.settings.process import ProcessSettings
from bot.platforms.slack.adapter import Slack
from bot.platforms.telegram.adapter import Telegram
from bot.store.connect import open_store
from tests.support.stage import Stage

pytest_plugins = ["tests.support.adapters", "tests.support.databases"]
# A shell has its background jobs ignore Ctrl-C, and the commands that tests start would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)
gc.set_threshold(10_000)  # As the command does.


def pytest_collection_finish():
    gc.freeze()  # The modules and the tests stay to the end, and need not be searched for garbage again and again.


@pytest.fixture(scope="session", autouse=True)
def no_public_authorities(tmp_path_factory):
    """No test reaches a public host, and every client would spend longer on loading them than on its test."""
    trustme.CA().cert_pem.write_to_path(file := tmp_path_factory.mktemp("authority") / "ca.pem")
    with mock.patch.dict(os.environ, SSL_CERT_FILE=str(file)):
        yield


@pytest.fixture
def unpaced(monkeypatch):
    for platform in (Telegram, Slack):
        free = dict.fromkeys(("private_interval", "group_interval", "overall_interval", "live_interval"), 0)
        monkeypatch.setattr(platform, "capabilities", dataclasses.replace(platform.capabilities, **free))


@pytest.fixture
async def servers(tmp_path, monkeypatch, unpaced):
    """The loopback servers are up, and the test starts the bot, on SQLite."""
    stage = Stage(tmp_path)
    monkeypatch.setattr("bot.store.base.time", SimpleNamespace(time=lambda: time.time() + stage.time_ahead))
    monkeypatch.setattr("bot.runtime.sweep._EVERY", 0.05)
    with mock.patch.dict(os.environ):
        async with stage.serving():
            yield stage
    assert stage.faults() == []


@pytest.fixture
def sql(servers):
    """Runs one statement on the stage's store."""

    async def sql(statement, *values):
        async with open_store(ProcessSettings.load(servers.env)) as store:
            return [tuple(row) for row in await store.transact(lambda tx: tx.rows(statement, *values))]

    return sql


@pytest.fixture
async def stage(database, servers, caplog):
    """The same on each database. An error in the log fails the test, unless the test clears it."""
    servers.env |= database
    yield servers
    await servers.stop()
    assert [r.getMessage() for r in caplog.get_records("call") if r.levelno >= logging.ERROR] == []


@pytest.fixture
async def bot(stage):
    """The bot is running on Telegram."""
    await stage.start()
    return stage


@pytest.fixture
async def both(stage):
    """The bot is running on Telegram and Slack."""
    stage.add_slack()
    await stage.start()
    return stage
