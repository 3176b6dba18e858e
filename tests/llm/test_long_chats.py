"""Histories that outgrow the window."""

import itertools
import json
from dataclasses import replace

import pytest

from bot.agent.context import responder as responder_module
from bot.agent.context.budget import FOLD_AT
from bot.core.history import MOST_EXCHANGES, AnsweredCall, AssistantMessage, Exchange, UserMessage
from bot.llm import base
from bot.llm.base import Meter
from tests.llm.samples import Chat, Drafts, chat_only, failure, respond, turn
from tests.support.fake_model import Failure, Reply, transcript

TOO_LONG = Failure(400, "This model's maximum context length is 4096 tokens.", "context_length_exceeded")
PADDING = "padding " * 100


def summarising(request):
    return "notes of a long conversation" in transcript(request, "system")


def with_window(server, characters):
    server.override = lambda request: TOO_LONG if len(transcript(request)) > characters else None


async def test_failed_and_parked_turns_leave_roles_alternating(server, start):
    await respond(await start(), turn(1, answer=""), turn(2, results=["waiting"], answer=""), turn(3, answer=""))
    roles = " ".join(message["role"] for message in server.requests[-1]["messages"])
    assert roles == "system user assistant user assistant tool assistant user"


async def test_old_results_are_shortened_before_anything_is_folded(server, start):
    history = [turn(i, f"ask {i}", [f"head{i} {PADDING * 3} tail{i}"]) for i in range(1, 8)]
    response = await respond(await start(BOT_CONTEXT_TOKENS=4000), *history, turn(8, answer=""))
    (request,) = server.requests
    assert response.summary is None
    assert all(f"{word}{i}" in transcript(request) for word in ("ask ", "head", "tail") for i in range(1, 8))
    shortened = ["shortened" in m["content"] for m in request["messages"] if m["role"] == "tool"]
    assert shortened == [True] * 6 + [False]


async def test_the_oldest_turns_become_notes_that_nobody_is_shown(server, start):
    responder = await start(BOT_CONTEXT_TOKENS=4000)
    server.override = lambda request: Reply("Locker 42." if summarising(request) else "Hello.")
    history = [turn(i * 10, f"ask{i}. {PADDING}") for i in range(1, 16)]
    response = await respond(responder, *history, turn(160, answer=""), show=(drafts := Drafts()))
    folding, asking = map(transcript, server.requests)
    for i in range(1, 16):
        folded = i * 10 <= response.summary.through
        assert (f"ask{i}." in folding, f"ask{i}." in asking) == (folded, not folded)
    assert response.summary.text == "Locker 42."
    assert "Locker 42." in transcript(server.requests[1], "user")
    assert "Lock" not in str(drafts)


async def test_a_long_chat_stays_in_budget_folds_rarely_and_otherwise_only_grows_at_its_end(server, start):
    chat = Chat(await start(BOT_CONTEXT_TOKENS=4000))
    for i in range(40):
        await chat.say(f"{i} {PADDING[:400]}")
    assert max(len(transcript(request)) for request in server.requests) < 4000 * 3
    sent = [request["messages"] for request in server.requests if not summarising(request)]
    assert 1 < chat.folds == sum(new[: len(old)] != old for old, new in itertools.pairwise(sent)) < 6
    assert "Earlier notes:\nNoted." in transcript(next(filter(summarising, reversed(server.requests))))


@chat_only
async def test_tiny_turns_are_folded_long_before_the_loop_would_drop_them(start):
    history = [turn(i) for i in range(1, FOLD_AT + 1)]
    response = await respond(await start(), *history, turn(FOLD_AT + 1, answer=""))
    assert FOLD_AT // 2 < response.summary.through < FOLD_AT <= MOST_EXCHANGES // 2


@pytest.mark.parametrize("outcome", [Failure(500, "down"), Failure(400, "no"), TOO_LONG, Reply("")])
async def test_excerpts_stand_in_for_a_summary_that_failed(server, start, outcome):
    chat = Chat(await start(BOT_CONTEXT_TOKENS=4000))
    server.override = lambda request: outcome if summarising(request) else None
    assert {await chat.say(f"locker{i} {PADDING}") for i in range(12)} == {"Noted."}
    assert "locker0" in chat.summary.text


async def test_a_summary_counts_against_the_allowance(server, start):
    history = [turn(i, PADDING) for i in range(1, 16)]
    asking = respond(await start(BOT_CONTEXT_TOKENS=4000), *history, turn(16, answer=""), meter=Meter(allowance=10))
    assert await failure(asking) is base.Failure.OVER_BUDGET
    assert list(map(summarising, server.requests)) == [True]


async def test_a_smaller_window_than_was_set_is_learned(server, start):
    chat = Chat(await start())
    with_window(server, 8000)
    for _ in range(30):
        await chat.say(PADDING, results=["ok"])
    assert sum(len(transcript(request)) > 8000 for request in server.requests) == 1


@chat_only
async def test_a_shrunken_budget_is_not_for_ever(server, start, monkeypatch):
    monkeypatch.setattr(responder_module, "CURE_SECONDS", 0)
    responder, history = await start(), [*(turn(i, PADDING) for i in range(1, 16)), turn(16, answer="")]
    with_window(server, 8000)
    assert (await respond(responder, *history)).summary
    with_window(server, 80_000)
    assert not (await respond(responder, *history)).summary


@pytest.mark.parametrize("setting", [4000, 100_000], ids=["known window", "window found by refusal"])
async def test_one_message_larger_than_the_window_fails_alone(server, start, setting):
    chat = Chat(await start(BOT_CONTEXT_TOKENS=setting))
    with_window(server, 12_000)
    await chat.say("my locker is 42")
    assert await failure(chat.say(PADDING * 50)) is base.Failure.TOO_LONG
    assert await chat.say("hello") == "Noted."
    assert "my locker is 42" in transcript(server.requests[-1])


async def test_huge_results_are_cut_and_do_not_push_the_conversation_out(server, start):
    current = turn(2, "read them", [PADDING * 50] * 3, answer="")
    response = await respond(await start(BOT_CONTEXT_TOKENS=4000), turn(1, "my locker is 42"), current)
    assert response.summary is None
    assert "my locker is 42" in transcript(server.requests[-1])
    assert 4000 < len(transcript(server.requests[-1], "tool")) < 9000


async def test_shortened_arguments_are_still_json(server, start):
    call = AnsweredCall("a", "counter", json.dumps({"text": '"é\n' * 9000, "times": 3}), "done")
    old = replace(turn(1), replies=(AssistantMessage("", (call,)),))
    await respond(await start(BOT_CONTEXT_TOKENS=4000), old, turn(2, answer=""))
    arguments = json.loads(server.requests[-1]["messages"][2]["tool_calls"][0]["function"]["arguments"])
    assert (arguments["times"], "shortened" in arguments["text"]) == (3, True)


async def test_only_recent_images_are_uploaded_again(server, start, tmp_path):
    (path := tmp_path / "cat.jpg").write_bytes(b"picture")
    await respond(await start(), *(Exchange(i, UserMessage("look", (path,))) for i in range(1, 7)))
    questions = [message["content"] for message in server.requests[-1]["messages"] if message["role"] == "user"]
    assert [isinstance(question, list) for question in questions] == [False] * 2 + [True] * 4
    assert "cat.jpg" in questions[0]


async def test_parallel_calls_keep_their_results_under_every_budget(server, start):
    history = [turn(i, f"ask {i}", [PADDING] * 3) for i in range(1, 11)]
    lengths = set()
    for tokens in range(2000, 12_000, 1000):
        await respond(await start(BOT_CONTEXT_TOKENS=tokens), *history, turn(11, "the newest", answer=""))
        assert server.requests[-1]["messages"][-1] == {"role": "user", "content": "the newest"}
        lengths.add(len(server.requests[-1]["messages"]))
    assert len(lengths) > 2
    assert server.faults == []
