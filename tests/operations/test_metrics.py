import asyncio
import sqlite3

import pytest
from prometheus_client.parser import text_string_to_metric_families

from bot.store import turns
from tests.support.fake_model import Failure
from tests.support.fake_telegram import Refusal
from tests.support.stage import ADMIN, USER, lookup, pay


@pytest.fixture
def scrape(servers, free_address, get):
    """Turns metrics on. Returns the samples of one metric, by their labels' values."""
    address = servers.env["BOT_METRICS_LISTEN"] = free_address()

    async def scrape(name):
        families = text_string_to_metric_families((await get(address, "/metrics"))[1])
        samples = [sample for family in families for sample in family.samples if sample.name == f"countersign_{name}"]
        return {" ".join(sample.labels.values()): sample.value for sample in samples if sample.value}

    return scrape


async def test_turns_are_counted_by_outcome_with_their_tokens(stage, scrape, sql):
    await stage.start(BOT_MAX_STEPS="2")
    await stage.ask()
    await stage.ask([lookup("a")], [lookup("b")])
    await stage.request(pay("Ann"), "Ann")
    stage.telegram.say(USER, "/stop")
    await stage.sees(USER, "Stopped")
    stage.model.will(Failure(401, "no"))
    stage.telegram.say(USER, "hello")
    await stage.sees(USER, "refused my request")
    assert await scrape("turns_total") == {"answered": 1, "cut_short": 1, "stopped": 1, "failed": 1}
    assert await scrape("turn_seconds_count") == {"": 1}
    assert [((await scrape("tokens_total"))[""],)] == await sql("SELECT SUM(tokens) FROM usage")


async def test_calls_are_counted_by_outcome_and_invented_names_share_one_label(stage, scrape):
    await stage.start()
    await stage.ask([lookup("a"), ("made_up", {}), ("invented", {}), ("ledger_pay", {"amount": "much"})])
    question, card = await stage.request(pay("Ann"), "Ann")
    assert (await scrape("waiting_approvals"), await scrape("open_turns")) == ({"": 1}, {"": 1})
    await stage.press(ADMIN, card, "deny")
    await stage.sees(USER, question.answer)
    assert await scrape("waiting_approvals") == {}
    assert await scrape("tool_calls_total") == {
        "done slow_lookup": 1,
        "failed (none)": 2,
        "failed ledger_pay": 1,
        "denied ledger_pay": 1,
    }
    assert await scrape("turn_seconds_count") == {"": 1}, "the time that an admin takes is not the bot's"


async def test_the_series_to_alert_on_exist_before_their_first_event(servers, scrape, get):
    await servers.start()
    _, text = await get(servers.env["BOT_METRICS_LISTEN"], "/metrics")
    assert 'countersign_tool_calls_total{outcome="unknown",tool="ledger_pay"} 0.0' in text
    assert "countersign_open_unknowns 0.0" in text


async def test_the_outbox_depth_shows_what_a_platform_has_not_taken(stage, scrape):
    await stage.start()
    stage.telegram.refuse_next["sendMessage"] = [Refusal(429, "Too Many Requests", fault=False, retry_after=600)]
    stage.telegram.say(USER, "/help")
    await stage.until(lambda: not stage.telegram.refuse_next["sendMessage"])
    assert await scrape("outbox_depth") == {"": 1}


async def test_a_step_that_is_rolled_back_and_repeated_counts_once(servers, scrape, sql, monkeypatch):
    full = sqlite3.OperationalError("database or disk is full")
    full.sqlite_errorcode = sqlite3.SQLITE_FULL
    failures, open_in = [full], turns.open_in

    def fail_after_the_answer(tx, chat):
        if failures and tx.row("SELECT 1 FROM replies"):
            raise failures.pop()
        return open_in(tx, chat)

    monkeypatch.setattr(turns, "open_in", fail_after_the_answer)
    await servers.start()
    await servers.ask()
    assert not failures
    assert await scrape("turns_total") == {"answered": 1}
    assert [((await scrape("tokens_total"))[""],)] == await sql("SELECT SUM(tokens) FROM usage")


async def test_the_library_is_not_loaded_while_metrics_are_off(servers, free_address):
    servers.add_tools(
        "import sys\n@tool\ndef loaded() -> str:\n    'Look.'\n    return str('prometheus_client' in sys.modules)"
    )
    servers.env["BOT_LISTEN"] = free_address()
    process = await servers.spawn(stderr=asyncio.subprocess.DEVNULL)
    try:
        assert await servers.call("loaded") == "False"
    finally:
        process.kill()
        await process.wait()
