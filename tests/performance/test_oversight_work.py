"""Counts that stand guard for the timings of /pending and /report."""

from functools import partial

from bot.store import audit, backlog
from tests.oversight.desk import in_store
from tests.support import clones
from tests.support.stage import ADMIN, USER, pay


def reading(watched, words):
    """The transactions that have a statement with these words."""
    return [statements for statements in watched.transactions if any(words in sql for sql in statements)]


async def test_a_list_and_a_report_cost_a_short_transaction_for_each_batch_and_none_for_each_call(
    untimed, watched, at_rest, monkeypatch
):
    monkeypatch.setattr(backlog, "BATCH", 30)
    monkeypatch.setattr(audit, "PAGE", 100)
    await untimed.start()
    question, card = await untimed.request(pay("Paid"), "Paid")
    await untimed.press(ADMIN, card, "approve")
    await untimed.sees(USER, question.answer)
    await untimed.request(pay("Waiter"), "Waiter")
    await in_store(untimed, partial(clones.clone_waiting, word="Waiter", count=99))
    entries = await in_store(untimed, partial(clones.entries_of, word="Paid"))
    await in_store(untimed, partial(clones.clone_entries, entries=entries, word="Paid", numbers=range(99)))
    await at_rest()
    watched.clear()

    untimed.telegram.say(ADMIN, "/pending")
    await untimed.sees(ADMIN, "Waiting: 100")
    await at_rest()
    assert [len(statements) for statements in reading(watched, "state = 'waiting'")] == [1] * 5
    assert sum(map(len, watched.transactions)) < 50
    watched.clear()

    untimed.telegram.say(ADMIN, "/report")
    await untimed.sees(ADMIN, "Done: 100")
    await at_rest()
    assert [len(statements) for statements in reading(watched, "AS firsts")] == [2] * 6
    assert sum(map(len, watched.transactions)) < 80
