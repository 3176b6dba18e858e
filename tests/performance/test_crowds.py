"""Counts that stand guard for what a large role, or a flood of strangers, costs everyone else."""

import asyncio
import json

import pytest

from bot.platforms.pacing import Pacer
from bot.store import outbox
from bot.store.sqlite import SqliteStore
from tests.oversight.desk import in_store
from tests.support.program import Program
from tests.support.stage import ADMIN, STRANGER, USER, pay

MEMBERS = range(2000, 2040)
RULES = {
    "cards": "approve = { finance = 1 }",
    "notices": 'approve = 0\nexposed = 0\nnotify = ["finance"]',
}


async def start_with_a_large_role(stage, rule):
    roles = f"[roles]\nfinance = {json.dumps([f'telegram:{member}' for member in MEMBERS])}\n"
    (file := stage.folder / "policy.toml").write_text(f'{roles}[[rule]]\nname = "pay"\ntools = ["ledger_pay"]\n{rule}')
    await stage.start(BOT_POLICY=str(file))


def reached(stage):
    return {message.chat for message in stage.telegram.messages.values() if message.chat in MEMBERS}


@pytest.mark.parametrize("kind", RULES)
async def test_a_fan_out_starts_few_jobs_at_a_time(untimed, at_rest, kind):
    await start_with_a_large_role(untimed, RULES[kind])
    untimed.telegram.say(USER, untimed.model.question([pay("Ann")]).text)
    await untimed.until(lambda: reached(untimed))
    await at_rest()

    assert len(reached(untimed)) <= outbox.MOST_UNASKED_AT_ONCE
    due = await in_store(untimed, lambda tx: outbox.due(tx, ["telegram"]))
    assert len(due) == outbox.MOST_UNASKED_AT_ONCE


async def test_the_sweep_takes_a_fan_out_to_everyone(servers):
    await start_with_a_large_role(servers, RULES["cards"])
    servers.telegram.say(USER, servers.model.question([pay("Ann")]).text)

    await servers.until(lambda: reached(servers) == set(MEMBERS), "a card for every member")


async def test_a_chat_that_gets_several_cards_leaves_a_line_after_each_and_gets_its_own_answer_first(
    untimed, at_rest, monkeypatch
):
    monkeypatch.setattr(Pacer, "has_line_of_unasked", True)
    await start_with_a_large_role(untimed, RULES["cards"])
    untimed.telegram.say(USER, untimed.model.question([pay(payee) for payee in ("Ann", "Bob", "Cy")]).text)
    await untimed.card("Ann", MEMBERS[0])
    await at_rest()
    question = await untimed.ask(user=MEMBERS[0])
    await at_rest()

    card, answer = untimed.telegram.seen(MEMBERS[0])
    assert ("Ann" in card.text, answer.text) == (True, question.answer)


async def test_a_flood_of_strangers_costs_a_read_for_each_poll_and_loses_no_members_message(untimed, watched, at_rest):
    await untimed.start()
    untimed.telegram.say(STRANGER, "hi")
    (refusal,) = await untimed.until(lambda: untimed.telegram.seen(STRANGER))
    await untimed.press(STRANGER, refusal, "access")
    await untimed.press(ADMIN, await untimed.card(str(STRANGER)), "approve")
    await untimed.until(lambda: len(untimed.telegram.seen(STRANGER)) > 1)
    await at_rest()
    for stranger in range(3000, 3020):
        untimed.telegram.say(stranger, "hi")
    await untimed.until(lambda: all(map(untimed.telegram.seen, range(3000, 3019))), "the refusals to be used up")
    await at_rest()
    watched.clear()
    untimed.time_ahead = -3600  # So that no refusal grows old, however slow the machine is.

    questions = {user: untimed.model.question() for user in (USER, STRANGER)}
    for stranger in range(4000, 4490):
        untimed.telegram.say(stranger, "hi")
        if stranger == 4250:
            for user, question in questions.items():
                untimed.telegram.say(user, question.text)
    for user, question in questions.items():
        await untimed.sees(user, question.answer)
    await untimed.until(lambda: not untimed.telegram.unconfirmed)

    assert len(watched.transactions) < 25


async def test_a_keys_changes_reach_the_store_one_at_a_time(untimed, monkeypatch):
    program, commit, batches = Program(untimed), SqliteStore._commit, []

    async def counting(store, batch):
        batches.append(sum("Requests.change" in getattr(queued.work, "__qualname__", "") for queued in batch))
        await commit(store, batch)

    monkeypatch.setattr(SqliteStore, "_commit", counting)
    await untimed.start()
    await asyncio.gather(*(program.ask(version) for version in range(20)))

    assert (sum(batches), max(batches)) == (20, 1)
