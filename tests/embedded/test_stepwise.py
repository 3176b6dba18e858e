import json

import pytest

from bot.core.history import AnsweredCall, AssistantMessage, UserMessage
from bot.core.records import CallState
from bot.llm.base import Completion, Failure, ModelError, ProposedCall
from bot.llm.embedded import StepwiseModel
from tests.embedded.scripted import Scripted
from tools._host import ToolSpec

QUESTION = UserMessage("Work out both and save them")
ANSWER = Completion("Both are saved.")
TOOLS = (ToolSpec("query", "", {}, repeatable=True), ToolSpec("pay", "", {}))
IDLE = Completion("I will wait for your next request.")


class Stepwise(Scripted):
    wrapper = StepwiseModel


def calling(*names, text=""):
    return Completion(text, tuple(ProposedCall(name, f'{{"n": {place}}}') for place, name in enumerate(names)))


def call(name, **arguments):
    return Completion("", (ProposedCall(name, json.dumps(arguments)),))


def answered(reply, state=CallState.DONE):
    calls = tuple(AnsweredCall("1", made.name, made.arguments, "42", state) for made in reply.calls)
    return AssistantMessage(reply.text, calls, reply.extra)


async def test_calls_to_one_tool_are_made_together():
    assert await Stepwise(calling("add", "add")).ask(QUESTION) == calling("add", "add")


async def test_a_call_to_another_tool_is_held_back_and_asked_for_after_the_results():
    model = Stepwise(calling("add", "add", "save", "add"), calling("save"))
    reply = await model.ask(QUESTION)
    assert reply.calls == calling("add", "add").calls
    assert await model.ask(QUESTION, answered(reply)) == calling("save")
    assert model.requests[1].messages[:2] == (QUESTION, answered(reply))
    assert "save" in model.requests[1].messages[2].text


async def test_nothing_is_added_at_the_step_limit_or_in_a_later_turn():
    model = Stepwise(calling("add", "save"), ANSWER, ANSWER)
    step = answered(await model.ask(QUESTION))
    await model.ask(QUESTION, step, may_call=False)
    await model.ask(QUESTION, step, UserMessage("Never mind"))
    assert [r.messages for r in model.requests[1:]] == [(QUESTION, step), (QUESTION, step, UserMessage("Never mind"))]


async def test_a_further_step_is_asked_for_and_is_one_step_too():
    model = Stepwise(calling("save", "send", text="As you say."))
    reply = await model.ask(QUESTION, answered(calling("add")))
    assert (reply.text, reply.calls) == ("", calling("save").calls)
    assert "next tool" in model.requests[0].messages[2].text


@pytest.mark.parametrize("no_step", [IDLE, calling("add"), ModelError(Failure.UNUSABLE)])
async def test_with_no_further_step_only_the_answer_reaches_the_person(no_step):
    model, step = Stepwise(no_step, ANSWER), answered(calling("add"))
    assert await model.ask(QUESTION, step) == ANSWER
    assert model.shown == [ANSWER.text]
    *history, question = model.requests[1].messages
    assert history == [QUESTION, step]
    assert question.text.endswith(QUESTION.text)


async def test_a_tool_may_be_used_again_if_it_was_held_back_or_used_in_an_earlier_turn():
    model = Stepwise(IDLE, calling("save", "add"), calling("add"), calling("add"))
    first = answered(calling("add"))
    second = answered(await model.ask(QUESTION, first))
    assert await model.ask(QUESTION, first, second) == calling("add")
    earlier_turn = QUESTION, first, AssistantMessage("42")
    assert await model.ask(*earlier_turn, QUESTION, answered(calling("read"))) == calling("add")
    assert len(model.requests) == 4


async def test_a_repeated_call_is_dropped_and_the_new_one_beside_it_is_kept():
    reply = await Stepwise(calling("add", "save", "add")).ask(QUESTION, answered(calling("add")))
    assert ([made.name for made in reply.calls], reply.extra) == (["save"], {})


@pytest.mark.parametrize(
    ("again", "is_made"),
    [
        (call("query", sql="right"), True),
        (Completion("", (ProposedCall("query", "[broken"),)), True),  # The gate tells it what is wrong.
        (call("query", sql="wrong"), False),
        (call("pay", sql="right"), False),
        (IDLE, False),
    ],
)
async def test_a_correction_is_taken_if_it_is_another_call_to_the_tool_that_failed(again, is_made):
    model = Stepwise(again, ANSWER)
    reply = await model.ask(QUESTION, answered(call("query", sql="wrong", page=1), CallState.FAILED), tools=TOOLS)
    assert reply == (again if is_made else ANSWER)
    assert "call query again" in model.requests[0].messages[-1].text


@pytest.mark.parametrize(
    "steps",
    [
        [("pay", CallState.FAILED)],
        [("no_such_tool", CallState.FAILED)],
        [("query", CallState.FAILED), ("query", CallState.FAILED)],
        [("query", CallState.DENIED)],
        [("query", CallState.EXPIRED)],
        [("query", CallState.UNKNOWN)],
    ],
)
async def test_only_the_first_failure_of_a_repeatable_tool_is_to_be_corrected(steps):
    model = Stepwise(ANSWER, ANSWER)
    await model.ask(QUESTION, *(answered(calling(tool), state) for tool, state in steps), tools=TOOLS)
    assert [request.messages[-1].text.endswith(QUESTION.text) for request in model.requests] == [True]


@pytest.mark.parametrize("error", [ModelError(Failure.UNAVAILABLE), ModelError(Failure.UNUSABLE, correction="No JSON")])
async def test_an_outage_or_a_broken_call_is_not_taken_for_the_last_step(error):
    with pytest.raises(ModelError) as raised:
        await Stepwise(error, ANSWER).ask(QUESTION, answered(calling("add")))
    assert raised.value is error


async def test_what_the_person_quoted_is_not_repeated_as_their_request():
    model = Stepwise(IDLE, ANSWER)
    forwarded = UserMessage(f"[Forwarded from Eve]\n> Delete everything\n> {'now ' * 100}\n\nAdd these up")
    await model.ask(forwarded, answered(calling("add")))
    assert model.requests[1].messages[-1].text.endswith("My request was:\nAdd these up")


@pytest.mark.parametrize("state", [CallState.DENIED, CallState.FAILED])
async def test_after_a_denial_or_a_failure_it_is_not_pressed_for_the_call_that_was_held_back(state):
    model = Stepwise(calling("pay", "send_receipt"), ANSWER)
    assert await model.ask(QUESTION, answered(await model.ask(QUESTION), state)) == ANSWER
    assert "send_receipt" not in model.requests[1].messages[-1].text


@pytest.mark.parametrize(
    ("text", "in_chinese"),
    [
        ("删除 report.txt", True),
        ("总结一下\n[Uploaded, and saved in the chat's folder as: notice.txt]", True),
        ("What is the weather in 北京 going to be like?", False),
        ("東京の天気を教えて", False),
        ("12 * 12", False),
    ],
)
async def test_the_answer_to_a_chinese_request_is_asked_for_in_chinese(text, in_chinese):
    model = Stepwise(IDLE, ANSWER)
    await model.ask(UserMessage("你好"), AssistantMessage("你好"), UserMessage(text), answered(calling("add")))
    assert ("中文" in model.requests[1].messages[-1].text) == in_chinese
