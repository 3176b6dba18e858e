import contextlib
import gc
import json
import subprocess
import sys
from collections import Counter

import pytest

from bot.store import cards
from tests.support.stage import USER, pay


def live_records():
    """The bot's objects that describe a chat, with the garbage that the collector has not reached yet."""
    cards._load_route.cache_clear()  # It has a bound of its own.
    modules = ("bot.core.records", "bot.agent.conversation", "bot.store.lease")
    return Counter(type(thing).__name__ for thing in gc.get_objects() if type(thing).__module__ in modules)


@pytest.fixture
def no_collector():
    gc.collect()
    gc.disable()
    yield
    gc.enable()


async def test_idle_chats_and_waiting_approvals_hold_no_task_and_no_record(untimed, at_rest, own_tasks, no_collector):
    async def add_an_idle_and_a_waiting_chat(number):
        await untimed.request(pay(f"payee{number}"), f"payee{number}", user=2000 + number)
        await untimed.ask(user=1000 + number)
        await at_rest()

    await untimed.start(BOT_ALLOWED="telegram:*")
    await add_an_idle_and_a_waiting_chat(0)
    tasks, records = own_tasks(), live_records()

    for number in range(1, 6):
        await add_an_idle_and_a_waiting_chat(number)

    assert Counter(own_tasks()) <= Counter(tasks)
    # The store's thread lets go of its last transaction only after it has reported the result.
    with contextlib.suppress(AssertionError):
        await untimed.until(lambda: live_records() <= records)
    assert live_records() - records == Counter()


async def test_a_start_wakes_no_idle_chat_and_no_waiting_approval(untimed, watched, at_rest):
    await untimed.start()
    await untimed.request(pay("alice"), "alice")
    await untimed.ask()
    await at_rest()
    watched.clear()

    await untimed.restart()
    await untimed.until(lambda: any("FROM reminders" in sql for sql in watched.plans), "the first sweep")
    await at_rest()

    assert [sql for sql in watched.plans if "FROM turns" in sql and "heartbeats" not in sql] == []


async def test_the_first_request_for_hi_is_under_6500_bytes_with_the_default_tools(servers):
    await servers.start(BOT_TOOLS_DIR="")
    servers.telegram.say(USER, "hi")
    (request,) = await servers.until(lambda: servers.model.requests, "a request")

    assert len(request["tools"]) > 10
    assert len(json.dumps(request, ensure_ascii=False, separators=(",", ":")).encode()) < 6500


def test_help_imports_no_platform_or_model_library():
    command = [sys.executable, "-X", "importtime", "-m", "bot", "--help"]
    report = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    imported = {line.rpartition("|")[2].strip().partition(".")[0] for line in report.splitlines()}

    assert "argparse" in imported
    assert not imported & {"telegram", "slack_bolt", "slack_sdk", "openai", "aiohttp", "pydantic"}
