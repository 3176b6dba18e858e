"""A turn, from the message to the answer."""

import asyncio
import logging
from datetime import UTC, datetime

import pytest

from tests.support.fake_model import API_KEY, Failure, Reply, transcript
from tests.support.fake_telegram import TOKEN
from tests.support.stage import GROUP, SECRETS, USER, lookup, pay


async def test_the_model_is_told_the_date_the_platform_and_the_speaker(bot):
    system = transcript(bot.model.about(await bot.ask())[0], "system")
    assert f"{datetime.now(UTC):%Y-%m-%d} (UTC). You are talking with User{USER} on Telegram." in system


async def test_the_operator_can_replace_the_instructions(stage):
    await stage.start(BOT_SYSTEM_PROMPT="You are the # 1 pirate. Use {braces}.")
    question = stage.model.question()
    stage.telegram.say(USER, f"/ask {question.text}", GROUP)
    await stage.sees(GROUP, question.answer)
    assert transcript(stage.model.requests[0], "system").startswith("You are the # 1 pirate. Use {braces}.\n\nToday is")


async def test_a_model_that_calls_for_ever_is_stopped_with_a_notice(stage):
    stage.model.will(Reply("Once more.", calls=[lookup("A")]))
    await stage.start(BOT_MAX_STEPS="3")
    stage.telegram.say(USER, "go")
    await stage.sees(USER, "I stopped after 3 rounds")
    assert len(stage.ledger("began")) == 3
    stage.model.override = lambda request: None
    await stage.ask([lookup("B")])


async def test_an_answer_that_ran_out_of_room_says_so(bot):
    bot.model.will(Reply("The first half", finish="length"))
    bot.telegram.say(USER, "go")
    await bot.sees(USER, "The first half\nThe model ran out of room")


async def test_a_refusal_that_quotes_the_key_reaches_nobody_and_the_chat_goes_on(bot, caplog):
    caplog.set_level(logging.DEBUG, "bot")
    bot.model.will(Failure(401, f"Incorrect API key provided: {API_KEY}"))
    bot.telegram.say(USER, "hello")
    await bot.sees(USER, "provider refused my request")
    assert "Incorrect" not in bot.shown(USER)
    bot.model.override = lambda request: None
    await bot.ask()


async def test_a_secret_that_is_pasted_or_printed_reaches_neither_model_nor_store(servers):
    servers.add_tools("import os\n@tool\ndef environment() -> str: 'Show it.'; return str(dict(os.environ))")
    servers.add_slack()
    await servers.start()
    question = await servers.ask([("environment", {})], words=f"my token is {TOKEN}")
    await servers.stop()
    assert "my token is [secret]" in transcript(servers.model.requests[0])
    stored = b"".join(path.read_bytes() for path in (servers.folder / "data").glob("*.db*"))
    assert b"my token is" in stored
    assert [secret for secret in SECRETS if secret.encode() in stored or secret in servers.results(question)[0]] == []


async def test_characters_that_no_database_takes_jam_nothing(stage):
    stage.add_tools("@tool\ndef odd() -> str: 'Odd.'; return 'a\\0b\\ud83d'")
    await stage.start()
    question = await stage.ask([("odd", {}), ("x\0", {})], words="c\0d\ud83d", body="e\0f")
    assert stage.results(question)[0] == "a\ufffdb\ufffd"


async def test_reasoning_is_replayed_after_a_restart_and_never_shown(bot):
    def demand_reasoning(request):
        if any(m.get("tool_calls") and m.get("reasoning_content") != "musing" for m in request["messages"]):
            return Failure(400, "The `reasoning_content` in the thinking mode must be passed back to the API.")
        reply = bot.model.follow_script(request)
        reply.extra = {"reasoning_content": "musing"}
        return reply

    bot.model.override = demand_reasoning
    question, card = await bot.request(pay("Ann"), "Ann")
    await bot.restart()
    await bot.press(1, card, "approve")
    await bot.sees(USER, question.answer)
    assert "musing" not in str(bot.telegram.calls)


async def test_a_call_written_as_text_needs_approval_and_its_markup_is_not_shown(bot):
    written = '<tool_call>{"name":"ledger_pay","arguments":{"payee":"Ann","amount":1}}</tool_call>'
    bot.model.will(Reply(written), Reply("Paid."))
    bot.telegram.say(USER, "pay Ann")
    await bot.press(1, await bot.card("Ann"), "approve")
    await bot.sees(USER, "Paid.")
    assert "tool_call" not in bot.shown(USER)
    assert bot.ledger() == ["paid Ann 1"]


async def test_old_turns_are_folded_into_a_summary_that_is_stored_until_reset(stage):
    def summarise(request):
        return None if request.get("tools") else Reply("They like plums.")

    stage.model.override = summarise
    await stage.start(BOT_CONTEXT_TOKENS="4000")
    first = await stage.ask(words="padding " * 300)
    for _ in range(6):
        await stage.ask([lookup("A"), lookup("B"), lookup("C")], words="padding " * 300)
    await stage.restart()
    latest = transcript(stage.model.about(await stage.ask())[-1])
    assert "They like plums." in latest
    assert first.text not in latest
    stage.telegram.say(USER, "/reset")
    assert "plums" not in transcript(stage.model.about(await stage.ask())[-1])


async def test_a_message_larger_than_the_window_gets_a_notice_and_spoils_nothing(stage):
    await stage.start(BOT_CONTEXT_TOKENS="2000")
    stage.telegram.say(USER, "长" * 3000)
    await stage.sees(USER, "more than the model can read at once")
    await stage.ask()


@pytest.mark.parametrize("where", ["bot.agent.asking.Asking._validate", "bot.agent.asking.Asking._record"])
async def test_a_turn_that_keeps_breaking_the_bot_is_given_up(bot, monkeypatch, caplog, where):
    with monkeypatch.context() as patch:
        patch.setattr("bot.runtime.runners.tasks._PAUSE_AFTER_ERROR", 0)
        patch.setattr(where, lambda *arguments: 1 / 0)
        bot.telegram.say(USER, "hello")
        await bot.sees(USER, "I gave up on that message")
    assert len(bot.model.requests) == 5
    await bot.ask()
    caplog.clear()


async def test_an_event_that_cannot_be_handled_gets_an_apology_and_holds_up_no_other(bot, monkeypatch, caplog):
    monkeypatch.setattr("bot.chat.commands.list_tools", lambda *arguments: 1 / 0)
    bot.telegram.say(USER, "/tools")
    await bot.ask()
    assert "Something went wrong on my side" in bot.shown(USER)
    caplog.clear()


@pytest.mark.parametrize(
    ("call", "said"),
    [
        (("set_reminder", {"text": "tea", "when": "PT1H"}), "Reminder set for"),
        (("write_file", {"path": "a.txt", "content": "a"}), "Done: write_file."),
        (("calculator", {"expression": "6 * 7"}), "no answer that I could use"),
        (("set_reminder", {"text": "tea", "when": "never"}), "no answer that I could use"),
    ],
)
async def test_the_model_may_stay_silent_only_once_the_work_is_done(servers, sql, call, said):
    await servers.start()
    servers.model.override = lambda request: (
        Reply("") if request["messages"][-1]["role"] == "tool" else Reply(calls=[call])
    )
    servers.telegram.say(USER, "Do it")
    await servers.sees(USER, said)
    while await sql("SELECT 1 FROM turns WHERE open UNION ALL SELECT 1 FROM outbox"):
        await asyncio.sleep(0.05)
    assert len(servers.telegram.seen(USER)) == 1
