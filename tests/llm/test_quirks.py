"""What one provider demands and another refuses."""

import asyncio
import base64
import json
import re

import pytest

from bot.core.history import AnsweredCall, AssistantMessage, UserMessage
from bot.core.settings.model import OPENAI_URL, is_openai
from bot.llm import base
from bot.llm.base import Force
from tests.llm.samples import (
    CALL,
    HELLO,
    TOOLS,
    Drafts,
    answered,
    ask,
    called,
    chat_only,
    deltas,
    failure,
    offered,
    responses_only,
)
from tests.support.fake_model import Failure, Reply, events, transcript
from tools._host import ToolSpec

THOUGHTFUL = Reply(calls=[CALL], extra={"reasoning_content": "let me think"})
FOREIGN = AssistantMessage("", (AnsweredCall("a", "counter", "{}", "done"),))


def refuse(server, word, message, status=400):
    server.override = lambda request: Failure(status, message) if word in json.dumps(request) else None


def times_sent(server, word):
    return sum(word in json.dumps(request) for request in server.requests)


async def test_temperature_and_a_token_limit_are_sent_only_when_set(server, connect, api):
    await ask(await connect())
    await ask(await connect(temperature=0, max_tokens=9))
    limit = "max_tokens" if api == "chat" else "max_output_tokens"
    assert [(body.get("temperature"), body.get(limit)) for body in server.bodies] == [(None, None), (0, 9)]


@pytest.mark.parametrize(
    ("word", "message"),
    [
        ("temperature", "Unsupported value: 'temperature' does not support 0.2 with this model."),
        ('"stream"', "Unsupported value: 'stream' does not support true with this model."),
        ('"strict": true', "Invalid schema for function 'counter'."),
    ],
)
async def test_a_refused_parameter_is_dropped_for_good(server, connect, word, message):
    endpoint = await connect(temperature=0.2, strict=True)
    refuse(server, word, message)
    assert [(await ask(endpoint)).text for _ in range(2)] == ["Noted."] * 2
    assert times_sent(server, word) == 1


@chat_only
@pytest.mark.parametrize("word", ["stream_options", "max_tokens"])
async def test_a_refused_chat_parameter_is_dropped_for_good(server, connect, word):
    endpoint = await connect(max_tokens=9)
    refuse(server, word, f"Unsupported parameter: '{word}'.")
    assert [(await ask(endpoint)).text for _ in range(2)] == ["Noted."] * 2
    assert times_sent(server, word) == 1
    assert 9 in server.bodies[-1].values()


async def test_requests_that_are_refused_together_all_recover(server, connect):
    endpoint = await connect(temperature=0.2)
    server.latency = 0.05
    refuse(server, "temperature", "Unsupported parameter: 'temperature'.")
    assert {c.text for c in await asyncio.gather(*(ask(endpoint) for _ in range(5)))} == {"Noted."}
    refused = times_sent(server, "temperature")
    await ask(endpoint)
    assert times_sent(server, "temperature") == refused > 1


async def test_a_refusal_that_adapting_does_not_cure_ends(server, connect):
    endpoint = await connect(temperature=0.2)
    server.will(Failure(400, "The temperature in the server room is too high."))
    assert await failure(ask(endpoint)) is base.Failure.REJECTED
    assert len(server.requests) == 2


async def test_a_refused_tool_choice_is_put_in_words(server, endpoint):
    server.will(Failure(400, "Thinking mode does not support this tool_choice"), Reply(calls=[CALL]))
    assert called(await ask(endpoint, may_call=Force("counter"))) == [CALL]
    last = server.requests[-1]
    assert ("tool_choice" in last, offered(last)) == (False, ["counter"])
    assert "call counter" in transcript(last, "system")


async def test_reasoning_is_hidden_and_sent_back_even_after_a_restart(server, connect):
    server.will(THOUGHTFUL, Reply("Done."))
    completion = await ask(await connect(), show=(drafts := Drafts()))
    assert (completion.text, drafts) == ("", [])
    await ask(await connect(), HELLO, answered(completion))
    assert server.requests[-1]["messages"][2]["reasoning_content"] == "let me think"


async def test_one_models_reasoning_is_not_sent_to_another(server, connect):
    server.will(THOUGHTFUL, Reply("Done."))
    completion = await ask(await connect("first"))
    await ask(await connect("second"), HELLO, answered(completion))
    assert times_sent(server, "let me think") == 0


async def test_a_server_that_refuses_its_own_reasoning_is_spared_it(server, endpoint, api):
    server.will(THOUGHTFUL)
    history = (HELLO, answered(await ask(endpoint)))
    words = "property 'reasoning_content' is unsupported" if api == "chat" else "The encrypted content is invalid."
    refuse(server, "let me think", words)
    assert [(await ask(endpoint, *history)).text for _ in range(2)] == ["Noted."] * 2
    assert times_sent(server, "let me think") == 1


@chat_only
async def test_a_server_that_demands_reasoning_can_take_over_a_chat(server, endpoint):
    demand = Failure(400, "The `reasoning_content` in the thinking mode must be passed back to the API.")
    server.override = lambda request: None if "reasoning_content" in request["messages"][2] else demand
    assert [(await ask(endpoint, HELLO, FOREIGN)).text for _ in range(2)] == ["Noted."] * 2
    assert len(server.requests) == 3


@chat_only
async def test_empty_reasoning_is_sent_back_too(server, endpoint):
    server.will(Reply(calls=[CALL], extra={"reasoning_content": ""}))
    await ask(endpoint, HELLO, answered(await ask(endpoint)))
    assert server.requests[-1]["messages"][2]["reasoning_content"] == ""


@chat_only
async def test_a_thought_signature_goes_back_on_its_own_call(server, endpoint):
    signature = {"google": {"thought_signature": "abc"}}
    call = {"tool_calls": [{"id": "", "function": {"name": "counter", "arguments": "{}"}}]}
    server.will(deltas(call, {"tool_calls": [{"extra_content": signature}]}, call))
    await ask(endpoint, HELLO, answered(await ask(endpoint)))
    assert [c.get("extra_content") for c in server.requests[-1]["messages"][2]["tool_calls"]] == [signature, None]


@chat_only
async def test_a_server_that_demands_signatures_can_take_over_a_chat(server, endpoint):
    demand = Failure(400, "Function call is missing a thought_signature in functionCall parts.")
    server.override = lambda request: None if "thought_signature" in json.dumps(request) else demand
    assert (await ask(endpoint, HELLO, FOREIGN)).text == "Noted."


@chat_only
@pytest.mark.parametrize("kind", ["text", "summary"])
async def test_streamed_reasoning_details_go_back_whole(server, endpoint, kind):
    block, sealed = {"type": f"reasoning.{kind}", "index": 0}, {"type": "reasoning.encrypted", "data": "xyz"}
    parts = [block | {kind: "let me "}, block | {kind: "think"}, block | {"signature": "abc"}, sealed]
    server.will(deltas(*({"reasoning_details": [part]} for part in parts), {"content": "Hello."}))
    await ask(endpoint, HELLO, answered(await ask(endpoint)), HELLO)
    whole = block | {kind: "let me think", "signature": "abc"}
    assert server.requests[-1]["messages"][2]["reasoning_details"] == [whole, sealed]


@responses_only
async def test_only_reasoning_that_carries_its_content_is_replayed_and_so_is_the_phase(server, endpoint):
    message = {"type": "message", "phase": "final_answer", "content": [{"type": "output_text", "text": "Hello."}]}
    response = {"status": "completed", "output": [{"type": "reasoning", "id": "rs_1"}, message]}
    server.will(events({"type": "response.completed", "response": response}))
    await ask(endpoint, HELLO, answered(await ask(endpoint)), HELLO)
    assert server.bodies[-1]["input"][1] == {"role": "assistant", "content": "Hello.", "phase": "final_answer"}
    assert server.bodies[-1]["include"] == ["reasoning.encrypted_content"]


def as_sent(tool):
    return {key: value for key, value in tool.parameters.items() if key != "additionalProperties"}


async def test_strict_is_sent_for_simple_schemas_and_its_nulls_are_dropped(server, connect):
    server.will(Reply(calls=[("counter", {"text": "x", "times": None, "note": None})]))
    completion = await ask(await connect(strict=True))
    simple, nested = (tool["function"] for tool in server.requests[-1]["tools"])
    assert simple["strict"]
    assert {"type": "null"} in simple["parameters"]["properties"]["times"]["anyOf"]
    assert (nested.get("strict", False), nested["parameters"]) == (False, as_sent(TOOLS[1]))
    assert called(completion) == [("counter", {"text": "x", "note": None})]


async def test_only_openai_is_sent_strict_schemas(server, endpoint):
    await ask(endpoint)
    assert [tool["function"]["parameters"] for tool in server.requests[0]["tools"]] == list(map(as_sent, TOOLS))
    assert is_openai(OPENAI_URL)
    assert not is_openai("https://api.openai.com.example/v1")


async def test_names_and_ids_are_adapted_on_the_wire_only(server, endpoint):
    names = ["3d__print", "9" * 64]
    server.override = lambda request: Reply(calls=[(name, {}) for name in offered(request)])
    tools = tuple(ToolSpec(name, "", {}) for name in names)
    completion = await ask(endpoint, tools=tools, may_call=Force(names[0]))
    assert [call.name for call in completion.calls] == names
    await ask(endpoint, HELLO, answered(completion), answered(completion), tools=tools)
    said = server.requests[-1]["messages"]
    calls = [call for message in said for call in message.get("tool_calls", ())]
    assert all(re.fullmatch(r"[A-Za-z_]\w*", call["function"]["name"]) for call in calls)
    assert len({call["id"] for call in calls if re.fullmatch("[A-Za-z0-9]{9}", call["id"])}) == 4


TEXT, LIST = {"type": "string"}, {"type": "array"}


@pytest.mark.parametrize(
    ("given", "sent"),
    [
        ({}, {"properties": {}}),
        ({"properties": {"a": True}, "required": ["a", "b"]}, {"properties": {"a": {}}, "required": ["a"]}),
        ({"properties": {"a": {"anyOf": [LIST]}}}, {"properties": {"a": {"anyOf": [LIST | {"items": {}}]}}}),
        ({"properties": {"maxLength": TEXT | {"maxLength": 5000}}}, {"properties": {"maxLength": TEXT}}),
        (
            {"oneOf": [{"properties": {key: TEXT}, "required": [key]} for key in "ab"]},
            {"properties": {"a": TEXT, "b": TEXT}, "description": "Give a, or b."},
        ),
        (
            {
                "allOf": [{"$ref": "#/$defs/A"}],
                "$defs": (DEFS := {"A": {"properties": {"a": TEXT}, "required": ["a"]}}),
            },
            {"properties": {"a": TEXT}, "required": ["a"], "$defs": DEFS},
        ),
    ],
)
@chat_only
async def test_a_schema_is_sent_as_the_strictest_provider_takes_it(server, endpoint, given, sent):
    before = json.dumps(given)
    await ask(endpoint, tools=(ToolSpec("odd", "", given),))
    assert server.requests[-1]["tools"][0]["function"]["parameters"] == {"type": "object"} | sent
    assert json.dumps(given) == before


@pytest.fixture
def photo(tmp_path):
    (tmp_path / "cat.png").write_bytes(b"picture")
    return UserMessage("What is this?", (tmp_path / "cat.png",))


async def test_an_image_is_sent_as_a_data_url_until_its_file_is_gone(server, endpoint, photo):
    await ask(endpoint, photo)
    url = server.requests[-1]["messages"][1]["content"][1]["image_url"]["url"]
    assert url == "data:image/png;base64," + base64.b64encode(b"picture").decode()
    photo.images[0].unlink()
    await ask(endpoint, photo)
    assert "cat.png was attached, but you cannot see it" in server.requests[-1]["messages"][1]["content"]


@pytest.mark.parametrize(
    ("status", "message", "uploads"),
    [
        (400, "Invalid content type. image_url is only supported by certain models.", 1),
        (400, "unknown variant `image_url`, expected `text`", 1),
        (404, "No endpoints found that support image input", 1),
        (500, "image input is not supported - hint: you may need to provide the mmproj", 1),
        (400, "You uploaded an unsupported image.", 2),
        (413, "Request too large", 2),
    ],
)
async def test_a_refused_image_becomes_a_note_but_one_bad_file_blinds_nobody(
    server, endpoint, photo, status, message, uploads
):
    refuse(server, "base64", message, status)
    assert [(await ask(endpoint, photo)).text for _ in range(2)] == ["Noted."] * 2
    assert "cannot see it" in transcript(server.requests[-1])
    assert times_sent(server, "base64") == uploads


@chat_only
@pytest.mark.parametrize("anything", [True, {"anyOf": [True]}])
async def test_an_argument_that_may_be_anything_only_turns_strict_mode_off(server, connect, anything):
    schema = {"type": "object", "properties": {"key": TEXT, "value": anything}, "additionalProperties": False}
    await ask(await connect(strict=True), tools=(ToolSpec("store", "", schema),))
    assert "strict" not in server.requests[-1]["tools"][0]["function"]


@chat_only
async def test_no_reference_is_left_pointing_at_a_branch_of_the_root(server, endpoint):
    same = {"$ref": "#/anyOf/0/properties/a"}
    branches = [{"properties": {"a": TEXT}}, {"properties": {"b": same, "c": LIST | {"items": same}}}]
    await ask(endpoint, tools=(ToolSpec("pick", "", {"anyOf": [*branches, {"$ref": "#/anyOf/0"}]}),))
    sent = server.requests[-1]["tools"][0]["function"]["parameters"]
    assert sent["properties"] == {"a": TEXT, "b": TEXT, "c": LIST | {"items": {}}}
