"""What turns cost, which model answers them, and looking one up afterwards."""

import logging
import re

import pytest

from bot.core.prices import price_of
from bot.core.records import Usage
from bot.core.settings.model import ModelSettings
from tests.support.fake_model import Failure, events, transcript
from tests.support.fake_slack import BOT_USER, JOINED
from tests.support.stage import ADMIN, GROUP, OTHER_USER, SECRETS, SLACK_USER, STRANGER, USER, lookup, pay
from tools._host import SettingError

PRICED = "gpt-4o-2024-08-06"
"""For a million tokens: $2.50 in, $1.25 from the cache, $10 out."""


async def command(bot, user, text, chat=None):
    before = len(bot.telegram.seen(chat or user))
    bot.telegram.say(user, text, chat)
    return (await bot.until(lambda: bot.telegram.seen(chat or user)[before:]))[0]


async def spend(bot, user, read, cached, written):
    usage = {"prompt_tokens": read, "total_tokens": read + written, "prompt_tokens_details": {"cached_tokens": cached}}
    bot.model.will(events({"choices": [{"delta": {"content": "Spent."}, "finish_reason": "stop"}], "usage": usage}))
    before = bot.shown(user).count("Spent.")
    bot.telegram.say(user, "Spend.")
    await bot.sees(user, "Spent.", times=before + 1)


async def model_used(bot, user=USER):
    return bot.model.about(await bot.ask(user=user))[0]["model"]


async def test_usage_gives_money_and_an_admin_sees_everyones_in_private(stage):
    await stage.start(BOT_MODEL=PRICED)
    await spend(stage, USER, 100_000, 40_000, 10_000)
    await spend(stage, USER, 100_000, 0, 0)
    await spend(stage, OTHER_USER, 400_000, 0, 0)
    own = (await command(stage, USER, "/usage")).text
    assert own == "You have used 210,000 tokens today (UTC).\nCost: about $0.5500 at list prices."
    assert (await command(stage, ADMIN, "/usage")).text.splitlines()[2:] == [
        "Everyone: 610,000 tokens, cost about $1.55 at list prices",
        "User102 (telegram:102): 400,000 tokens, cost about $1.00 at list prices",
        "User101 (telegram:101): 210,000 tokens, cost about $0.5500 at list prices",
    ]
    assert "User101" not in (await command(stage, ADMIN, "/usage", GROUP)).text
    stage.time_ahead = 86_400
    assert (await command(stage, USER, "/usage")).text == "You have used 0 tokens today (UTC)."


async def test_a_model_without_a_price_is_named_and_not_counted_as_free(stage):
    await stage.start(BOT_MODELS=PRICED)
    await spend(stage, USER, 1000, 0, 0)
    assert "Cost: unknown.\n\nI have no price for scripted." in (await command(stage, USER, "/usage")).text
    await command(stage, USER, f"/model {PRICED}")
    await spend(stage, USER, 1000, 0, 0)
    assert "$0.0025 at list prices, without 1,000 tokens" in (await command(stage, USER, "/usage")).text


async def test_small_requests_do_not_add_up_to_the_rate_of_a_large_one(stage):
    await stage.start(BOT_MODEL="claude-sonnet-4-5")  # $3 for a million tokens, and $6 in a request over 200,000.
    for read in (160_000, 160_000, 400_000):
        await spend(stage, USER, read, 0, 0)
    assert "$3.36" in (await command(stage, USER, "/usage")).text


def test_a_known_host_has_its_own_prices():
    model = "llama-3.3-70b-versatile"
    assert price_of(Usage("api.groq.com", model, 1000, 1000, 0, 0), at=1.8e9) > 0
    assert price_of(Usage("localhost", model, 1000, 1000, 0, 0), at=1.8e9) is None


async def test_model_switches_one_chat_until_that_model_is_no_longer_listed(stage):
    await stage.start(BOT_MODELS="Big, small")
    assert (await command(stage, USER, "/model big")).text == "This chat now uses Big."
    await command(stage, USER, "/reset")
    await stage.restart()
    assert [await model_used(stage), await model_used(stage, OTHER_USER)] == ["Big", "scripted"]

    listed = await command(stage, USER, "/model huge")
    assert "not on the list. This chat uses Big" in listed.text
    in_group = await command(stage, USER, "/model", GROUP)
    assert "can't use this bot" in await stage.press(STRANGER, in_group, "small")
    await stage.press(USER, listed, "small")
    assert await model_used(stage) == "small"
    await stage.restart(BOT_MODELS="")
    assert await model_used(stage) == "scripted"
    assert "only one model" in (await command(stage, USER, "/model small")).text


async def test_on_slack_a_channels_model_holds_in_its_threads(stage):
    stage.add_slack()
    await stage.start(BOT_MODELS="big")
    await stage.slack.command(SLACK_USER, "model big")
    await stage.sees(JOINED, "now uses big")
    question = stage.model.question()
    await stage.slack.say(SLACK_USER, f"<@{BOT_USER}> /ask model the quarter {question.text}", JOINED)
    await stage.sees(JOINED, question.answer)
    assert stage.model.about(question)[0]["model"] == "big"


@pytest.mark.parametrize("words", ["model our revenue", "notes from the call", "grants for schools", "reload the page"])
async def test_on_slack_a_question_may_start_with_the_name_of_a_command(both, words):
    await both.slack.command(SLACK_USER, words)
    (request,) = await both.until(lambda: both.model.requests, "a request")
    assert words in transcript(request, "user")


def test_the_list_needs_a_provider_and_its_first_is_the_default():
    assert ModelSettings.load({"BOT_MODELS": "a,b", "OPENAI_BASE_URL": "http://localhost/v1"}).main.model == "a"
    with pytest.raises(SettingError, match=r"^BOT_MODELS: .*OPENAI_API_KEY"):
        ModelSettings.load({"BOT_MODELS": "a,b"})


async def test_an_error_notice_has_the_id_that_show_takes(bot):
    bot.model.will(Failure(401, f"Incorrect API key {SECRETS[-1]}"))
    notice = await command(bot, USER, "Hello\x1b[2J\n  Outcome    answered")
    status, shown = await bot.run("show", re.search(r"countersign show (\w+)", notice.text)[1])
    assert status == 0
    assert re.search(r"Outcome +failed after [\d.]+ s\n  Error +rejected: .*Incorrect API key", shown)
    assert "Hello\\u001b[2J\n           │   Outcome" in shown


async def test_show_finds_a_turn_by_the_id_on_a_card_and_gives_timings_and_verdicts(stage):
    await stage.start(BOT_MODEL=PRICED)
    question = stage.model.question([lookup("plum", seconds=0.2), ("nothing", {})], [pay("Ann")])
    stage.telegram.say(USER, question.text)
    card = await stage.card("Ann")
    stage.time_ahead = 100
    await stage.press(ADMIN, card, "approve")
    await stage.sees(USER, question.answer)
    _, shown = await stage.run("show", re.search(r"Request (\w+)", card.text)[1])
    head, looked_up, invalid, paid = shown.split("\nCall ")
    assert len(re.findall(rf"{PRICED}: [\d.]+ s, [\d,]+ tokens in \(0 cached\), 50 out, \$0\.\d+", head)) == 3
    assert "needs no approval" in looked_up
    assert 0.2 <= float(re.search(r"for ([\d.]+) s, try 1", looked_up)[1]) < 100
    assert "the call was not valid" in invalid
    assert re.search(r"ledger_pay, done.*needs admin × 1.*after 1\d\d\.\d+ s by User1 .*receiptAnn", paid, re.DOTALL)
    assert question.answer in paid
    status, said = await stage.run("show", "f" * 24)
    assert (status, "no turn or call has it" in said) == (1, True)


@pytest.mark.parametrize("level", [logging.INFO, logging.DEBUG])
async def test_a_tools_traceback_is_logged_and_its_message_only_at_debug_level(servers, caplog, level):
    caplog.set_level(level, "bot")
    servers.add_tools('@tool\ndef broken(word: str) -> str:\n    "Break."\n    return getattr(word, word)')
    await servers.start()
    await servers.call("broken", word="walnuts")
    assert re.search(r'broken raised AttributeError\nTraceback.*extra.py", line 5, in broken', caplog.text, re.DOTALL)
    assert ("walnuts" in caplog.text) == (level == logging.DEBUG)
