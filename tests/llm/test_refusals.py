"""Refusals in words that the bot does not know."""

import json

import pytest

from bot.core.records import Summary
from bot.llm import base, client
from tests.llm.samples import Chat, failure, offered, respond, turn
from tests.support.fake_model import Failure, Reply, transcript

NO = Failure(400, "Computer says no.")
PADDING = "padding " * 200


@pytest.fixture
def api():
    return "chat"


def refuse(server, word, refusal=NO):
    server.override = lambda request: refusal if word in json.dumps(request) else None


@pytest.mark.parametrize(
    "message", ["Bad function 'weigh'.", "tools.1.input_schema: bad", "tools[0].function_declarations[1].name: bad"]
)
async def test_the_tool_that_an_error_names_is_left_out(server, start, message):
    responder = await start()
    refuse(server, "weigh", Failure(400, message))
    for _ in range(2):
        await respond(responder)
    assert list(map(offered, server.requests)) == [["counter", "weigh"], ["counter"], ["counter"]]


async def test_a_tool_that_no_error_names_costs_the_tools_and_not_the_chat(server, start):
    refuse(server, "weigh")
    await respond(await start(), turn(1, "my locker is 42"), turn(2, answer=""))
    assert "locker" in transcript(server.requests[-1])
    assert "out of order" in transcript(server.requests[-1], "system")


@pytest.mark.parametrize("refusal", [NO, Failure(403, "Flagged."), Failure(500, "Oops."), Reply("")])
@pytest.mark.parametrize("failed", [turn(2, "rude", answer=""), turn(2, results=["rude"], answer="")])
async def test_a_turn_that_failed_is_left_out_and_the_rest_is_kept(server, start, refusal, failed):
    responder, history = await start(), (turn(1, "my locker is 42"), failed, turn(3, answer=""))
    refuse(server, "rude", refusal)
    await respond(responder, *history)
    server.requests.clear()
    await respond(responder, *history)
    (request,) = server.requests
    assert "locker" in transcript(request)
    assert ("I called counter" in transcript(request)) == bool(failed.replies)
    assert offered(request) == ["counter", "weigh"]


async def test_refused_notes_do_not_jam_the_chat(server, start):
    refuse(server, "rude")
    response = await respond(await start(), turn(5, answer=""), summary=Summary("rude", 4))
    assert (response.completion.text, response.summary) == ("Noted.", None)


@pytest.mark.parametrize("status", [400, 422, 429, 500])
async def test_a_request_that_is_too_long_in_other_words_is_made_smaller_and_then_folded(server, start, status):
    chat = Chat(await start())
    server.override = lambda request: Failure(status, "Zu lang.") if len(transcript(request)) > 12_000 else None
    assert {await chat.say(PADDING) for _ in range(12)} == {"Noted."}
    assert chat.folds
    assert sum(len(transcript(request)) > 12_000 for request in server.requests) <= client.TRIES


async def test_a_cure_holds_for_its_own_chat_only(server, start):
    responder = await start()
    server.will(Failure(400, "Bad function 'weigh'."), Reply("Hello."))
    await respond(responder, chat="one")
    await respond(responder, chat="two")
    assert offered(server.requests[-1]) == ["counter", "weigh"]


async def test_a_rate_limit_is_waited_out_once_and_not_for_each_guess(server, start):
    server.will(Failure(429, "Slow down."))
    history = [*(turn(i, PADDING) for i in range(1, 30)), turn(30, answer="")]
    assert await failure(respond(await start(), *history)) is base.Failure.UNAVAILABLE
    assert client.TRIES < len(server.requests) < 2 * client.TRIES


async def test_the_fallback_comes_last_and_gets_the_whole_request(server, start):
    refuse(server, '"scripted"')
    await respond(await start(BOT_FALLBACK_MODEL="spare"), turn(1), turn(2, answer=""))
    first, *guesses, last = server.requests
    assert {request["model"] for request in guesses} == {"scripted"}
    assert last == first | {"model": "spare"}


@pytest.mark.parametrize("status", [401, 404])
async def test_a_wrong_setting_is_not_guessed_at(server, start, status):
    server.will(Failure(status, "No."))
    assert await failure(respond(await start(), turn(1), turn(2, answer=""))) is base.Failure.REJECTED
    assert len(server.requests) == 1
