from bot.core.history import AnsweredCall, AssistantMessage, UserMessage
from bot.llm.base import Completion, Meter, ProposedCall, Request
from bot.llm.embedded import StepwiseModel

QUESTION = UserMessage("Work out both and save them")


class Calling:
    def __init__(self, *names):
        self.calls = tuple(ProposedCall(name, f'{{"n": {place}}}') for place, name in enumerate(names))

    async def complete(self, request, meter, show):
        self.request = request
        return Completion("", self.calls)


async def ask(model, *messages, may_call=True):
    return await StepwiseModel(model).complete(Request("", messages, may_call=may_call), Meter(), print)


def answered(reply):
    calls = tuple(AnsweredCall("1", call.name, call.arguments, "42") for call in reply.calls)
    return AssistantMessage(reply.text, calls, reply.extra)


async def test_calls_to_one_tool_are_made_together():
    model = Calling("add", "add")
    assert await ask(model, QUESTION) == Completion("", model.calls)


async def test_a_call_to_another_tool_is_held_back_and_asked_for_after_the_results():
    model = Calling("add", "add", "save", "add")
    reply = await ask(model, QUESTION)
    assert reply.calls == model.calls[:2]
    await ask(model, QUESTION, answered(reply))
    assert model.request.messages[:2] == (QUESTION, answered(reply))
    assert "save" in model.request.messages[2].text


async def test_it_is_not_asked_for_at_the_step_limit_or_in_a_later_turn():
    model = Calling("add", "save")
    step = answered(await ask(model, QUESTION))
    await ask(model, QUESTION, step, may_call=False)
    assert model.request.messages == (QUESTION, step)
    await ask(model, QUESTION, step, UserMessage("Never mind"))
    assert model.request.messages == (QUESTION, step, UserMessage("Never mind"))


async def test_after_the_last_step_it_is_asked_for_the_outcome():
    model = Calling("add")
    await ask(model, QUESTION, answered(await ask(model, QUESTION)))
    assert "outcome" in model.request.messages[2].text
