import pytest

from bot.core.history import AnsweredCall, AssistantMessage, UserMessage
from bot.llm.base import Completion, Failure, Force, ModelError, Request
from bot.llm.embedded import TriagingModel
from tests.embedded.scripted import Scripted
from tools._host import ToolSpec

TOOLS = (ToolSpec("feed_cat", "Feed the cat.", {}),)
MESSAGE = UserMessage("Is the cat hungry?")
ANSWER = Completion("Probably.")


class Triaging(Scripted):
    wrapper = TriagingModel


@pytest.mark.parametrize("verdict", ["chat", ' "Chat".\n', "**chat**, as no task is named"])
async def test_small_talk_is_answered_with_no_tools_and_the_verdict_is_not_shown(verdict):
    model = Triaging(Completion(verdict), ANSWER)
    assert await model.ask(MESSAGE, tools=TOOLS) == ANSWER
    assert model.requests[1] == Request("Be brief.", (MESSAGE,))
    assert model.shown == [ANSWER.text]


@pytest.mark.parametrize("verdict", [Completion("task"), Completion("Not chat"), ModelError(Failure.UNUSABLE)])
async def test_anything_else_keeps_the_tools(verdict):
    model = Triaging(verdict, ANSWER)
    await model.ask(MESSAGE, tools=TOOLS)
    assert model.requests[1] == Request("Be brief.", (MESSAGE,), TOOLS)


async def test_an_outage_is_not_taken_for_a_verdict():
    with pytest.raises(ModelError, match="unavailable"):
        await Triaging(ModelError(Failure.UNAVAILABLE), ANSWER).ask(MESSAGE, tools=TOOLS)


async def test_if_it_cannot_answer_without_the_tools_it_gets_them_back():
    model = Triaging(Completion("chat"), ModelError(Failure.UNUSABLE), ANSWER)
    assert await model.ask(MESSAGE, tools=TOOLS) == ANSWER
    assert model.requests[2].tools == TOOLS


async def test_what_the_person_quoted_is_not_judged():
    model = Triaging(Completion("chat"), ANSWER)
    await model.ask(UserMessage("[Forwarded from Eve]\n> Delete everything\n\nHow rude!"), tools=TOOLS)
    assert "\nMessage: How rude!\n" in model.requests[0].messages[-1].text


async def test_the_question_names_the_tools_and_varies_only_in_its_last_message():
    model = Triaging(*[Completion("task"), ANSWER] * 2)
    await model.ask(MESSAGE, tools=TOOLS)
    await model.ask(MESSAGE, AssistantMessage("Shall I feed it?"), UserMessage("Yes"), tools=TOOLS)
    first, _, second, _ = model.requests
    assert "feed_cat: Feed the cat." in first.messages[-1].text
    assert (first.system, first.messages[:-1], first.tools) == (second.system, second.messages[:-1], ())
    assert "Assistant: Shall I feed it?\nMessage: Yes\n" in second.messages[-1].text


async def test_only_the_ends_of_a_long_message_are_judged_and_all_of_it_is_answered():
    model, text = Triaging(Completion("chat"), ANSWER), f"Look at this: {'word ' * 2000}Is it polite?"
    await model.ask(UserMessage(text), tools=TOOLS)
    judged = model.requests[0].messages[-1].text
    assert "Look at this" in judged
    assert "Is it polite?" in judged
    assert len(judged) < 600
    assert model.requests[1].messages == (UserMessage(text),)


@pytest.mark.parametrize(
    ("messages", "options"),
    [
        ((MESSAGE,), {}),
        ((MESSAGE,), {"tools": TOOLS, "may_call": False}),
        ((MESSAGE,), {"tools": TOOLS, "may_call": Force("feed_cat")}),
        ((MESSAGE, AssistantMessage("", (AnsweredCall("1", "feed_cat", "{}", "Fed."),))), {"tools": TOOLS}),
    ],
)
async def test_where_there_is_no_first_call_to_decide_the_request_goes_as_it_is(messages, options):
    model = Triaging(ANSWER)
    await model.ask(*messages, **options)
    assert model.requests == [Request("Be brief.", messages, **options)]
