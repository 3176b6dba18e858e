"""The commands that people type."""

import pytest

from tests.support.fake_model import transcript
from tests.support.fake_slack import BOT_USER, JOINED
from tests.support.stage import ADMIN, GROUP, OTHER_USER, SLACK_USER, USER, lookup, pay


async def test_help_lists_the_commands_and_on_slack_their_form_in_threads(both):
    both.telegram.say(USER, "/start")
    await both.slack.command(SLACK_USER, "help")
    await both.sees(USER, "/reset: Start a new conversation")
    await both.sees(JOINED, "mention me with stop or reset")
    assert both.model.requests == []


@pytest.mark.parametrize(
    ("typed", "said"),
    [
        ("/frobnicate", "I don't know that command"),
        ("/ask", "Write your question"),
        ("/use", "Write /use"),
        ("/use calculator", "Write /use"),
        ("/use grant_access me", "Write /use"),
        ("/stop", "Nothing of yours is in progress"),
        ("/revoke", "Only an admin"),
        ("/forget what I said about Bob", "only with nothing after it"),
    ],
)
async def test_a_command_that_cannot_be_followed_says_why(bot, typed, said):
    bot.telegram.say(USER, typed)
    await bot.sees(USER, said)
    assert bot.model.requests == []


async def test_tools_shows_what_is_on_what_needs_approval_and_what_is_off(stage):
    await stage.start(BOT_APPROVALS="write_file:2")
    stage.telegram.say(USER, "/tools")
    await stage.sees(USER, "send_email (off: needs SMTP_URL")
    for line in ("calculator: ", "delete_file (needs approval): ", "write_file (needs 2 approvals): "):
        assert line in stage.shown(USER)
    assert "grant_access" not in stage.shown(USER)


@pytest.mark.parametrize(
    ("name", "choice"), [("Calculator", {"type": "function", "function": {"name": "calculator"}}), ("any", "required")]
)
async def test_use_forces_the_first_call_only(bot, name, choice):
    question = bot.model.question([("calculator", {"expression": "1+1"})])
    bot.telegram.say(USER, f"/use {name} {question.text}")
    await bot.sees(USER, question.answer)
    first, second = bot.model.about(question)
    assert first["tool_choice"] == choice
    assert second.get("tool_choice", "auto") == "auto"
    assert transcript(first, "user") == question.text


async def test_on_slack_use_without_a_tool_is_an_ordinary_question(both):
    question = both.model.question()
    await both.slack.command(SLACK_USER, f"use short words {question.text}")
    await both.sees(JOINED, question.answer)
    assert f"use short words {question.text}" in transcript(both.model.requests[0])


async def test_stop_ends_a_slow_tool_and_the_queue_behind_it(bot):
    stopped, queued = bot.model.question([lookup("A", 30)], [lookup("B")]), bot.model.question()
    bot.telegram.say(USER, stopped.text)
    bot.telegram.say(USER, queued.text)
    await bot.until(bot.ledger)
    bot.telegram.say(USER, "/stop")
    await bot.ask()
    assert "withdrawn" in bot.results(stopped)[0]
    assert "cancelled afterwards" in transcript(bot.model.requests[-1])
    assert bot.model.about(queued) == []
    assert bot.ledger() == ["began A"]


async def test_stop_cuts_a_streaming_answer_short(bot):
    stopped = bot.model.question(body="word " * 100, pace=5)
    bot.telegram.say(USER, stopped.text)
    await bot.until(lambda: bot.model.requests)
    bot.telegram.say(USER, "/stop")
    question = await bot.ask()
    assert [message.text for message in bot.telegram.seen(USER)] == ["Stopped.", question.answer]


@pytest.mark.parametrize("command", ["/stop", "/reset", "/forget"])
async def test_an_approved_call_is_left_to_finish_and_its_result_is_shown(bot, command):
    question, card = await bot.request(pay("Ann", seconds=1.5), "Ann")
    await bot.press(ADMIN, card, "approve")
    await bot.until(bot.ledger)
    bot.telegram.say(USER, command)
    await bot.sees(USER, 'left to finish: ledger_pay payee="Ann"')
    await bot.sees(USER, "It was approved, and has finished: receiptAnn")
    assert question.answer not in bot.shown(USER)


@pytest.mark.parametrize("command", ["/stop", "/reset", "/forget"])
async def test_a_waiting_call_is_withdrawn(bot, command):
    _, card = await bot.request(pay("Ann"), "Ann")
    approve = card.button("approve")
    bot.telegram.say(USER, command)
    await bot.until(lambda: ("erased" if command == "/forget" else "Withdrawn by") in card.text and not card.buttons)
    await bot.press(ADMIN, card, data=approve)
    await bot.ask()
    assert bot.ledger() == []


async def test_in_a_group_a_member_stops_only_their_own_and_an_admin_everyones(bot):
    for user, payee in ((USER, "Ann"), (OTHER_USER, "Bob")):
        bot.telegram.say(user, f"/ask {bot.model.question([pay(payee)]).text}", GROUP)
    anns, bobs = await bot.card("Ann", GROUP), await bot.card("Bob", GROUP)
    bot.telegram.say(USER, "/stop", GROUP)
    await bot.sees(GROUP, "Stopped.")
    assert not anns.buttons
    assert bobs.buttons
    bot.telegram.say(ADMIN, "/stop", GROUP)
    await bot.until(lambda: not bobs.buttons)


async def test_reset_forgets_the_conversation_and_keeps_the_files(bot):
    await bot.call("write_file", path="a.txt", content="plum-42")
    bot.telegram.say(USER, "/reset")
    assert "plum-42" not in str(bot.model.about(await bot.ask()))
    assert "plum-42" in await bot.call("read_file", path="a.txt")


@pytest.mark.parametrize(("word", "said"), [("reset", "Started a new"), ("stop", "Stopped.")])
async def test_on_slack_a_mention_with_stop_or_reset_acts_on_its_thread_alone(both, word, said):
    cards = []
    for payee in ("Ann", "Bob"):
        await both.slack.say(SLACK_USER, f"<@{BOT_USER}> {both.model.question([pay(payee)]).text}", JOINED)
        cards.append(await both.card(payee, JOINED))
    await both.slack.say(SLACK_USER, f"<@{BOT_USER}> {word}", JOINED, thread_ts=cards[0].thread)
    await both.sees(JOINED, said)
    assert [bool(card.button("approve")) for card in cards] == [False, True]


async def test_forget_leaves_nothing_of_the_chat_on_disk(servers):
    await servers.start()
    await servers.call("write_file", path="a.txt", content="plum-42")
    await servers.call("set_reminder", text="plum-42", when="PT1H")
    await servers.ask(words="plum-42", body="plum-42")
    await servers.call("write_file", user=OTHER_USER, path="b.txt", content="kept-7")
    servers.telegram.say(USER, "/forget")
    await servers.sees(USER, "Erased")
    await servers.stop()
    stored = b"".join(path.read_bytes() for path in (servers.folder / "data").rglob("*") if path.is_file())
    assert b"plum-42" not in stored
    assert list((servers.folder / "data").rglob("*.txt")) == list((servers.folder / "data").rglob("b.txt")) != []


async def test_only_an_admin_erases_a_group(bot):
    bot.telegram.say(USER, "/forget", GROUP)
    await bot.sees(GROUP, "Only an admin")
    bot.telegram.say(ADMIN, "/forget", GROUP)
    await bot.sees(GROUP, "Erased")


async def test_forget_cannot_be_sent_by_one_tap(bot):
    bot.telegram.say(USER, "/help")
    await bot.sees(USER, "/forget")
    (message,) = bot.telegram.seen(USER)
    assert [message.text[e["offset"] :][: e["length"]] for e in message.entities] == ["/forget"]
    menu = await bot.until(lambda: [args["commands"] for name, args in bot.telegram.calls if name == "setMyCommands"])
    assert "reset" in str(menu)
    assert "forget" not in str(menu)


async def test_in_a_slack_channel_stop_says_that_threads_are_not_included(both):
    await both.slack.command(SLACK_USER, "stop")
    await both.sees(JOINED, "Each thread is a chat of its own")
