"""Counts that stand guard for the timings in docs/explanation/performance.md."""

import re
import sqlite3
from contextlib import closing

import pytest

from bot.core.history import Exchange
from bot.runtime.sweep import Sweep
from bot.store import history
from tests.support.stage import ADMIN, USER, pay

SUM = [("calculator", {"expression": "6 * 7"})]
SMALL = {
    "reports": "empty, except while one is being made",
    "policy": "it has at most one row",
    "directory": "it has at most one row",
    "turn": "the guard's subquery, which has a LIMIT",
    "copied": "empty, except just after a restore",
}


def scans(watched, allowed=()):
    assert watched.plans
    found = ((sql, step) for sql, plan in watched.plans.items() for step in plan)
    found = ((sql, step) for sql, step in found if "requests_with_whole_result" not in step)  # It has a day's only.
    walks = ((sql, step) for sql, step in found if re.match("SCAN (?!CONSTANT)", step) or "AUTOMATIC" in step)
    return {sql: step for sql, step in walks if step.split()[1] not in (*SMALL, *allowed)}


@pytest.fixture
async def warm(untimed, watched, at_rest):
    await untimed.start()
    await untimed.ask()
    await at_rest()
    watched.clear()
    return untimed


async def test_a_turn_with_one_call_keeps_to_its_budget_of_store_work(warm, watched, at_rest):
    await warm.ask(SUM)
    await at_rest()

    assert len(watched.transactions) == 7
    assert watched.writes == 6
    assert sum(map(len, watched.transactions)) <= 53


async def test_store_work_does_not_grow_with_the_history_or_the_length_of_the_stream(warm, watched, at_rest):
    counts = []
    for length in (1, 1, 1, 1, 300):
        watched.clear()
        await warm.ask(SUM, body="word " * length)
        await at_rest()
        counts.append([len(statements) for statements in watched.transactions])

    assert counts[-1] == counts[0]


async def test_a_finished_turn_is_read_once(warm, monkeypatch):
    built = []
    monkeypatch.setattr(history, "Exchange", lambda *parts: built.append(parts[0]) or Exchange(*parts))
    for _ in range(4):
        await warm.ask()

    assert built == [1, 2, 2, 3, 3, 4, 4, 5]  # Each while it is open, and once after.
    assert len(warm.model.requests[-1]["messages"]) == 10


async def test_new_turns_go_to_the_end_of_the_indexes_on_their_ids(warm):
    for _ in range(7):
        await warm.ask()

    with closing(sqlite3.connect(warm.folder / "data/countersign.db")) as store:
        arrivals = [arrival for (arrival,) in store.execute("SELECT arrival FROM turns ORDER BY id")]
    assert arrivals == list(range(1, 9))


async def test_no_statement_of_a_turn_scans_a_table(warm, watched, at_rest):
    await warm.ask(SUM)
    await at_rest()

    assert scans(watched) == {}


@pytest.mark.parametrize("label", ["approve", "deny"])
async def test_no_statement_of_a_request_or_a_press_scans_a_table(warm, watched, at_rest, label):
    question, card = await warm.request(pay("alice"), "alice")
    await warm.press(ADMIN, card, label)
    await warm.sees(USER, question.answer)
    await at_rest()

    assert scans(watched) == {}


async def test_the_sweep_scans_only_the_messages_that_wait_to_be_sent(servers, watched):
    await servers.start()
    watched.clear()
    await servers.until(lambda: len(watched.transactions) >= 2, "a sweep")

    assert scans(watched, allowed=["outbox"]) == {}


async def test_the_hourly_tidying_scans_no_history(servers, watched, monkeypatch):
    tidy, tidied = Sweep.tidy, []
    monkeypatch.setattr(Sweep, "tidy", lambda sweep, tx: tidied.append(tidy(sweep, tx)))
    await servers.start(BOT_RETENTION_DAYS="1")
    await servers.ask(SUM)
    watched.clear()
    servers.time_ahead = 3 * 86_400
    await servers.until(lambda: tidied, "the tidying")

    assert scans(watched, allowed=["outbox", "cards", "usage", "leases", "prompts", "told"]) == {}
