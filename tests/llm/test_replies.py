"""What comes back from a server, however it is streamed."""

import asyncio
import json

import pytest

from bot.core.history import AnsweredCall, AssistantMessage, UserMessage
from bot.llm.base import Failure, Force, ModelError
from tests.llm.samples import CALL, HELLO, Drafts, answered, ask, called, chat_only, deltas, failure, offered
from tests.support.fake_model import Raw, Reply, transcript


async def test_text_is_shown_as_it_grows(server, endpoint):
    server.will(Reply("One two three\u2028四."))
    completion = await ask(endpoint, show=(drafts := Drafts()))
    assert completion.text == drafts[-1] == "One two three\u2028四."
    assert drafts[0] == "One"
    assert not completion.cut_off


async def test_calls_come_back_in_order_and_their_results_go_out(server, endpoint):
    calls = [CALL, ("weigh", {"parcel": {"a": 1}})]
    server.will(Reply("On it.", calls), Reply("Done."))
    completion = await ask(endpoint)
    assert (completion.text, called(completion)) == ("On it.", calls)
    await ask(endpoint, HELLO, answered(completion, "42"))
    assert [m["role"] for m in server.requests[-1]["messages"]] == ["system", "user", "assistant", "tool", "tool"]
    assert transcript(server.requests[-1]) == "Be brief.\nhello\nOn it.\n42\n42"


@pytest.mark.parametrize(("written", "passed"), [('{"text": 42', '{"text": 42'), ("", "{}")])
async def test_arguments_are_never_repaired_but_none_means_empty(server, endpoint, written, passed):
    server.will(Reply(calls=[("counter", written)]))
    assert (await ask(endpoint)).calls[0].arguments == passed


@pytest.mark.parametrize("cut", ["closed", "dropped"])
async def test_a_stream_without_a_finish_reason_yields_no_call(server, endpoint, cut):
    server.will(Reply(calls=[CALL], cut=cut))
    assert await failure(ask(endpoint)) is Failure.UNAVAILABLE
    server.will(Reply("Half of", [CALL], cut=cut), Reply("Whole."))
    completion = await ask(endpoint, show=(drafts := Drafts()))
    assert (completion.text, completion.calls, drafts[-1]) == ("Whole.", (), "Whole.")


@pytest.mark.parametrize("finish", ["length", "content_filter"])
async def test_a_reply_that_was_cut_off_keeps_its_text_and_no_call(server, endpoint, finish):
    server.will(Reply("Paying", [CALL, ("counter", '{"times": 42')], finish=finish))
    completion = await ask(endpoint)
    assert (completion.text, completion.calls, completion.cut_off) == ("Paying", (), True)


@chat_only
@pytest.mark.parametrize("index", ["right", "missing", "always 0"])
@pytest.mark.parametrize("ids", ["right", "empty", "same"])
async def test_careless_indexes_and_ids_still_give_each_call(server, endpoint, index, ids):
    def distort(fragment):
        fragment = fragment | {"index": {"right": fragment["index"], "missing": None, "always 0": 0}[index]}
        if "id" in fragment:
            fragment["id"] = {"right": fragment["id"], "empty": "", "same": "call_0"}[ids]
        return {key: value for key, value in fragment.items() if value is not None}

    server.distort = distort
    calls = [CALL, CALL, ("counter", {"text": "}"}), ("weigh", {})]
    server.will(Reply(calls=calls, finish="stop"))
    assert called(await ask(endpoint)) == calls


def fragment(index, name, arguments, **more):
    return {"tool_calls": [{"index": index, "function": {"name": name, "arguments": arguments}, **more}]}


@chat_only
@pytest.mark.parametrize(
    ("fragments", "count"),
    [
        ([(0, "counter", ""), (1, "counter", '{"text"'), (0, None, '{"text":"x"}'), (1, None, ':"x"}')], 2),
        ([(0, "counter", '{"text"'), (0, "counter", ':"x"}'), (0, "counter", "")], 1),
        ([(None, "counter", ""), (None, None, '{"text":"x"}')] * 2, 2),
        ([(0, "counter", {"text": "x"})], 1),
    ],
    ids=["interleaved", "name in every fragment", "name alone first", "arguments as an object"],
)
async def test_fragments_are_joined(server, endpoint, fragments, count):
    server.will(deltas(*(fragment(*parts, id="a") for parts in fragments)))
    assert called(await ask(endpoint)) == [CALL] * count


@chat_only
async def test_a_stream_may_have_comments_windows_line_ends_and_no_last_newline(server, endpoint):
    event = json.dumps({"choices": [{"delta": {"refusal": "I can't."}, "finish_reason": "stop"}]})
    server.will(Raw(f': PROCESSING\r\n\r\ndata: {{"choices": []}}\r\n\r\ndata:{event}'))
    assert (await ask(endpoint)).text == "I can't."


@chat_only
async def test_half_a_character_breaks_neither_direction(server, endpoint):
    server.will(deltas({"content": "\ud83d"}, {"content": "\ude00 \ud83d", "reasoning_content": "\ud83d"}))
    completion = await ask(endpoint, UserMessage("broken \ud83d"))
    assert completion.text == "😀 \ufffd"
    assert "\ud83d" not in json.dumps(completion.extra, ensure_ascii=False)


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("<think>secret plans</think>\n\nHello.", "Hello."),
        ("\n<think>secret\n```\n`plans</think>Hello <think>a</think>.", "Hello <think>a</think>."),
        ("It ends so:\n</think>\nand\n<think> opens it", "It ends so:\n</think>\nand\n<think> opens it"),
        ("</think>\n\nHello.", "Hello."),
        ("<thought>secret</thought>Hello.", "Hello."),
        ("<Thinking>secret</Thinking>\n[THINK]more[/THINK] Hello.", "Hello."),
        ("<|channel>thought\nsecret<channel|>Hello.", "Hello."),
        ("<b>Hello.</b>", "<b>Hello.</b>"),
        ("<think>secret plans without an end", ""),
        ("Strip `<think>` and `</think>`.", "Strip `<think>` and `</think>`."),
        ('{"text": "<think>a</think>"}', '{"text": "<think>a</think>"}'),
        ("Is 1 <", "Is 1 <"),
    ],
)
async def test_a_thought_is_hidden_only_where_it_opens_the_reply(server, endpoint, written, shown):
    server.will(Reply(written))
    assert (await ask(endpoint, show=(drafts := Drafts()))).text == shown
    assert [draft for draft in drafts if not shown.startswith(draft)] == []


@chat_only
@pytest.mark.parametrize("kind", ["text/event-stream", "application/json"])
async def test_an_answer_whose_end_is_marked_needs_no_finish_reason(server, endpoint, kind):
    event = json.dumps({"choices": [{"delta": {"content": "Hello."}, "finish_reason": ""}]})
    server.will(Raw(event if "json" in kind else f"data: {event}\n\ndata: [DONE]\n\n", kind))
    assert (await ask(endpoint)).text == "Hello."


@pytest.mark.parametrize(
    ("may_call", "choice"),
    [
        (True, None),
        (False, "none"),
        (Force(), "required"),
        (Force("counter"), {"type": "function", "function": {"name": "counter"}}),
    ],
)
async def test_tool_choice_is_sent(server, endpoint, may_call, choice):
    server.will(Reply("Done.", [CALL] if may_call else []))
    await ask(endpoint, may_call=may_call)
    assert [request.get("tool_choice") for request in server.requests] == [choice]


async def test_a_server_that_ignores_tool_choice_is_left_no_choice(server, endpoint):
    server.override = lambda request: Reply(calls=[CALL]) if offered(request) else Reply("Done.")
    completion = await ask(endpoint, may_call=False)
    assert (completion.text, completion.calls) == ("Done.", ())
    server.override = lambda request: Reply(calls=[(offered(request)[0], {})])
    assert called(await ask(endpoint, may_call=Force("weigh"))) == [("weigh", {})]


async def test_a_name_that_the_model_made_up_is_sent_back_in_legal_form(server, endpoint):
    await ask(endpoint, HELLO, AssistantMessage("", (AnsweredCall("a", "functions.weigh", "{}", "No such tool."),)))
    assert server.requests[-1]["messages"][2]["tool_calls"][0]["function"]["name"] == "functions_weigh"


@chat_only
async def test_many_requests_are_in_flight_at_once(server, endpoint):
    server.latency = 60
    requests = [asyncio.create_task(ask(endpoint)) for _ in range(150)]
    async with asyncio.timeout(20):
        while len(server.requests) < len(requests):
            await asyncio.sleep(0.01)
    assert all(request.cancel() for request in requests)
    await asyncio.wait(requests)


@chat_only
async def test_a_request_that_ollama_would_cut_in_silence_is_too_long(server, endpoint):
    server.ollama_window = 1000
    server.will(Reply("Hello."))
    for _ in range(2):
        with pytest.raises(ModelError, match="only 1000 tokens") as raised:
            await ask(endpoint, UserMessage("word " * 1000))
        assert raised.value.failure is Failure.TOO_LONG
    assert len(server.requests) == 1
    assert (await ask(endpoint)).text == "Hello."
