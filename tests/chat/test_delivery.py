"""Live messages, long answers, rate limits and refusals."""

import asyncio
import html
import time

import pytest

from bot.core.records import Route
from bot.platforms.base import Capabilities
from bot.platforms.pacing import Pacer
from tests.support import fake_slack
from tests.support.fake_telegram import Refusal
from tests.support.sqlite_only import sqlite_only  # noqa: F401
from tests.support.stage import OTHER_USER, SLACK_USER, USER, lookup, pay

DM = f"D{SLACK_USER}"
everywhere = pytest.mark.parametrize("chat", [USER, DM], ids=["telegram", "slack"])


async def say(stage, chat, text):
    if chat == USER:
        stage.telegram.say(USER, text)
    else:
        await stage.slack.say(SLACK_USER, text)


def seen(stage, chat):
    return (stage.telegram if chat == USER else stage.slack).seen(chat)


@everywhere
async def test_the_running_tool_then_the_text_so_far_show_in_a_live_message_that_gives_way_to_the_answer(both, chat):
    question = both.model.question([lookup("A", 1.6)], body="Opening words. " + "more words " * 30, pace=0.04)
    await say(both, chat, question.text)
    await both.sees(chat, "slow_lookup")
    (live,) = seen(both, chat)
    await both.sees(chat, "Opening words")
    assert question.answer not in live.text
    await both.until(lambda: live not in seen(both, chat) and question.answer in both.shown(chat))
    assert len(seen(both, chat)) == 1


async def test_slack_says_that_it_is_thinking_for_want_of_a_typing_sign(both):
    both.model.latency = 2
    await say(both, DM, "hello")
    await both.sees(DM, "Thinking…")
    await both.sees(DM, "Noted.")
    assert len(seen(both, DM)) == 1


@everywhere
async def test_no_live_message_is_left_when_the_turn_parks(both, chat):
    await say(both, chat, both.model.question([pay("Ann"), lookup("A", 2)]).text)
    await both.sees(chat, "slow_lookup")
    await both.until(lambda: "slow_lookup" not in both.shown(chat))
    assert len(seen(both, chat)) == 1


async def test_a_live_message_from_before_a_crash_is_not_left_behind(bot):
    question = bot.model.question(body="Opening words. " + "more words " * 30, pace=0.2)
    bot.telegram.say(USER, question.text)
    await bot.until(lambda: any(method == "editMessageText" for method, _ in bot.telegram.calls))
    question.pace = 0
    await bot.restart()
    await bot.sees(USER, question.answer)
    assert len(bot.telegram.seen(USER)) == 1


async def test_an_answer_arrives_even_if_someone_deleted_its_live_message(bot):
    question = bot.model.question([lookup("A", 1.6)])
    bot.telegram.say(USER, question.text)
    await bot.sees(USER, "slow_lookup")
    bot.telegram.messages.clear()
    await bot.sees(USER, question.answer)


async def test_a_429_on_an_edit_silences_that_chat_alone_and_loses_nothing(bot):
    bot.telegram.refuse_next["editMessageText"] = [Refusal(429, "Too Many Requests", fault=False, retry_after=2)]
    question = bot.model.question(body="piece " * 500, pace=0.06)
    bot.telegram.say(USER, question.text)
    await bot.until(lambda: not bot.telegram.refuse_next["editMessageText"])
    refused_at, calls = time.monotonic(), len(bot.telegram.calls)
    await bot.ask(user=OTHER_USER)
    await bot.until(lambda: any(args.get("chat_id") == USER for _, args in bot.telegram.calls[calls:]))
    assert time.monotonic() - refused_at > 1.9
    await bot.sees(USER, question.answer)
    assert bot.shown(USER).count("piece") == 500
    assert sum(method == "editMessageText" for method, _ in bot.telegram.calls) < 10


async def test_a_429_between_parts_repeats_none_of_them(bot):
    lines = [f"line{number:04d} of a long answer" for number in range(500)]
    question = bot.model.question(body="\n\n".join(lines))

    class OnSecondPart(list):
        def __bool__(self):
            return len(self) > 0 and len(bot.telegram.seen(USER)) == 1

    refusals = OnSecondPart([Refusal(429, "Too Many Requests", fault=False, retry_after=1)])
    bot.telegram.refuse_next["sendMessage"] = refusals
    bot.telegram.say(USER, question.text)
    await bot.sees(USER, question.answer)
    assert len(refusals) == 0
    assert [line for line in bot.shown(USER).replace(f" {question.answer}", "").splitlines() if line] == lines


@pytest.mark.parametrize("status", [429, 503])
async def test_slack_delays_lose_nothing_either(both, status):
    both.slack.refuse_next["chat.postMessage"] = [
        fake_slack.Refusal("later", fault=False, status=status, retry_after=1)
    ]
    question = both.model.question()
    await both.slack.say(SLACK_USER, question.text)
    await both.sees(DM, question.answer)
    assert both.slack.refuse_next["chat.postMessage"] == []


@everywhere
async def test_a_long_streamed_answer_arrives_whole_in_order_with_no_live_message_left(both, chat):
    table = "| a | b |\n|---|---|\n| List<int> | 2*3*4 |\n\n1. first\n2. second\n\n"
    code = [f"value{number:03d} = compute(a < b, {number}) + 'some padding'" for number in range(200)]
    question = both.model.question(body=f"Intro.\n\n{table}```python\n" + "\n".join(code) + "\n```\n\n", pace=0.03)
    await say(both, chat, question.text)
    await both.until(lambda: question.answer in both.shown(chat) and both.shown(chat).count("value") == 200)
    text = html.unescape(both.shown(chat))
    places = [text.index(piece) for piece in ("Intro.", "List<int>", "second", *code)]
    assert places == sorted(places)
    assert text.count("Intro.") == 1


async def test_refused_markup_is_sent_as_plain_text(bot):
    bot.telegram.refuse_next["sendMessage"] = [Refusal(400, "Bad Request: ENTITIES_TOO_LONG", fault=False)]
    await bot.ask(body="**bold**")
    (message,) = bot.telegram.seen(USER)
    assert message.text.startswith("bold")
    assert message.entities == []


async def test_a_message_that_is_refused_for_good_jams_nothing(bot, caplog):
    bot.telegram.refuse_next["sendMessage"] = [Refusal(400, "Bad Request: chat not found", fault=False)]
    bot.telegram.say(USER, "/usage")
    await bot.ask()
    assert "Gave up on a message" in caplog.text


@pytest.mark.parametrize("channel", [fake_slack.READ_ONLY, fake_slack.JOINED])
async def test_what_a_slack_channel_will_not_take_goes_to_the_asker(both, channel):
    if channel == fake_slack.JOINED:
        both.slack.refuse_next["chat.postMessage"] = [fake_slack.Refusal("is_archived")]
    await both.slack.say(SLACK_USER, f"<@{fake_slack.BOT_USER}> help", channel)
    await both.until(lambda: len(both.slack.seen(DM)) == 2, "the reason and the reply")
    assert channel in both.slack.seen(DM)[0].text


async def test_an_answer_for_a_private_topic_that_was_deleted_arrives_outside_it(bot):
    bot.telegram.refuse_next["sendMessage"] = [Refusal(400, "Bad Request: message thread not found", fault=False)]
    bot.telegram.say(USER, "/usage", message_thread_id=7, is_topic_message=True)
    await bot.until(lambda: len(bot.telegram.seen(USER)) == 2, "the reason and the reply")
    assert [message.thread for message in bot.telegram.seen(USER)] == [None, None]


async def test_one_platforms_outage_does_not_stop_the_other(both):
    both.telegram.refuse_next["sendMessage"] = [Refusal(502, "Bad Gateway", fault=False)] * 100
    question = both.model.question([pay("Ann")])
    await both.slack.say(SLACK_USER, question.text)
    card = await both.card("Ann", "DUADMIN")
    await both.slack.press("UADMIN", card, card.button("approve"))
    await both.sees(DM, question.answer)


async def test_the_pacer_allows_a_burst_then_spaces_one_chat_and_no_other(monkeypatch):
    sleeps = []

    async def sleep(seconds):
        sleeps.append(round(seconds / 100))

    monkeypatch.setattr("bot.platforms.pacing.asyncio.sleep", sleep)
    pacer = Pacer(Capabilities(4000, private_interval=100, group_interval=300, overall_interval=0, live_interval=100))
    busy, other = Route("telegram", "1"), Route("telegram", "2")
    for route in [busy] * 7 + [other]:
        await pacer.wait(route)
    assert sleeps == [1, 2]
    assert not pacer.claim_live_message(busy)
    assert [pacer.claim_live_message(Route("telegram", room)) for room in "34"] == [True, False]


async def test_an_answer_does_not_wait_for_the_cards_of_a_large_group():
    pacer = Pacer(Capabilities(4000, private_interval=0, group_interval=0, overall_interval=0.1, live_interval=0))
    cards = [asyncio.create_task(pacer.wait(Route("slack", f"U{number}"), is_unasked=True)) for number in range(50)]
    await asyncio.sleep(0)
    await pacer.wait(Route("slack", "UASKER"))
    unsent = [card for card in cards if card.cancel()]
    assert unsent
