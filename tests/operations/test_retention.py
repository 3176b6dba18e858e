import asyncio
from functools import partial

import pytest

from bot.core.settings.process import ProcessSettings
from bot.store import retention
from bot.store.connect import open_store
from tests.support.fake_model import transcript
from tests.support.stage import ADMIN, OTHER_USER, STRANGER, USER, lookup, pay

DAY = 86_400


@pytest.fixture
def erase(stage):
    """Runs one batch with a retention of 30 days."""

    async def erase():
        async with open_store(ProcessSettings.load(stage.env)) as store:
            return await store.transact(partial(retention.erase_batch, days=30))

    return erase


async def test_the_sweep_erases_old_history_usage_and_files_and_keeps_the_audit_trail(stage, sql, monkeypatch):
    monkeypatch.setattr(retention, "BATCH", 1)
    await stage.start(BOT_RETENTION_DAYS="30")
    stage.telegram.upload(USER, "notes.txt", b"old", "plum")
    await stage.until(lambda: list(stage.folder.glob("data/files/*/notes.txt")), "the upload")
    question, card = await stage.request(pay("Ann"), "Ann")
    await stage.press(ADMIN, card, "approve")
    await stage.sees(USER, question.answer)
    trail = await sql("SELECT * FROM audit")
    stage.time_ahead = 20 * DAY
    recent = await stage.ask()
    stage.time_ahead = 32 * DAY
    async with asyncio.timeout(30):
        while await sql("SELECT 1 FROM cards"):  # They go last.
            await asyncio.sleep(0.05)
    assert await sql("SELECT text FROM turns") == [(recent.text,)]
    assert [len(await sql(f"SELECT 1 FROM {table}")) for table in ("replies", "calls", "votes", "usage")] == [
        1,
        0,
        0,
        1,
    ]
    assert await sql("SELECT * FROM audit") == trail
    await stage.until(lambda: not list(stage.folder.glob("data/files/*/notes.txt")), "the old file to go")
    remembered = transcript(stage.model.about(await stage.ask())[-1])
    assert (recent.text in remembered, "plum" in remembered) == (True, False)


async def test_nothing_is_erased_by_default(bot, sql):
    old = await bot.ask()
    bot.time_ahead = 4000 * DAY
    async with asyncio.timeout(30):
        while await sql("SELECT 1 FROM seen"):  # The same tidy prunes these.
            await asyncio.sleep(0.05)
    assert await sql("SELECT text FROM turns") == [(old.text,)]


async def test_unfinished_work_is_kept_however_old(stage, sql, erase):
    await stage.start(BOT_APPROVAL_TIMEOUT=str(100 * DAY))
    await stage.ask([lookup("a")], user=OTHER_USER)
    question, card = await stage.request(pay("Ann"), "Ann")
    stage.telegram.say(STRANGER, "hello")
    await stage.sees(STRANGER, "can't use")
    offer = next(message for message in stage.telegram.messages.values() if message.chat == STRANGER)
    await stage.press(STRANGER, offer, "request")  # Its turn is closed while its call waits.
    stage.time_ahead = 31 * DAY
    await erase()
    assert await sql("SELECT tool FROM calls ORDER BY tool") == [("grant_access",), ("ledger_pay",)]
    await stage.press(ADMIN, card, "approve")
    await stage.sees(USER, question.answer)


async def test_a_summary_goes_with_the_first_turn_that_it_stands_for_and_a_later_one_stays(bot, sql, erase):
    for day in (0, 1, 20):
        bot.time_ahead = day * DAY
        await bot.ask()
    await sql("UPDATE chats SET summary = 'of the first two', summary_through = 2")
    bot.time_ahead = 30.5 * DAY
    await erase()
    assert await sql("SELECT summary FROM chats") == [("",)]
    await sql("UPDATE chats SET summary = 'of the third', summary_through = 3")
    bot.time_ahead = 40 * DAY
    await erase()
    assert (await sql("SELECT summary FROM chats"), await sql("SELECT position FROM turns")) == (
        [("of the third",)],
        [(3,)],
    )
    bot.time_ahead = 51 * DAY
    await erase()
    assert await sql("SELECT summary FROM chats") == [("",)]


async def test_one_transaction_erases_no_more_than_a_batch(bot, sql, erase, monkeypatch):
    monkeypatch.setattr(retention, "BATCH", 2)
    for _ in range(3):
        await bot.ask()
    bot.time_ahead = 31 * DAY
    assert (await erase(), await sql("SELECT position FROM turns")) == (True, [(3,)])
    assert (await erase(), await sql("SELECT position FROM turns")) == (False, [])


async def test_a_chat_is_passed_over_while_the_model_may_be_summarising_it(bot, sql, erase):
    await bot.ask()
    bot.time_ahead = 31 * DAY
    slow = bot.model.question(body="word " * 100, pace=60)
    bot.telegram.say(USER, slow.text)
    await bot.until(lambda: bot.model.about(slow))
    await erase()
    assert len(await sql("SELECT 1 FROM turns")) == 2
    bot.telegram.say(USER, "/stop")
    await bot.sees(USER, "Stopped")
    await erase()
    assert await sql("SELECT text FROM turns") == [(slow.text,)]


async def test_someone_whose_request_for_access_was_erased_can_ask_again(bot, erase):
    bot.telegram.say(STRANGER, "hello")
    await bot.sees(STRANGER, "can't use")
    (offer,) = bot.telegram.seen(STRANGER)
    await bot.press(STRANGER, offer, "request")
    await bot.card("grant_access")
    bot.time_ahead = 31 * DAY
    await bot.sees(ADMIN, "expired")
    await erase()
    assert await bot.press(STRANGER, offer, "request") == "Your request was sent."
