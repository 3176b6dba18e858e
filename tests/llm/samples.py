"""Tools, requests and conversations for the tests of this folder."""

import json
from dataclasses import replace

import pytest

from bot.agent.conversation import Conversation
from bot.core.history import MOST_EXCHANGES, AnsweredCall, AssistantMessage, Exchange, UserMessage
from bot.core.records import Summary
from bot.llm.base import Meter, ModelError, ModelRequest, show_nothing
from tests.support.fake_model import events
from tools._api.tool import definition, tool

chat_only = pytest.mark.parametrize("api", ["chat"])
responses_only = pytest.mark.parametrize("api", ["responses"])


@tool
def counter(text: str, times: int = 1, note: str | None = "none") -> str:
    """Count a text."""
    return text


@tool
def weigh(parcel: dict[str, int]) -> str:
    """Weigh a parcel."""
    return "1 kg"


TOOLS = (definition(counter), definition(weigh))
CALL = ("counter", {"text": "x"})
HELLO = UserMessage("hello")


async def ask(model, *messages, tools=TOOLS, may_call=True, meter=None, show=show_nothing):
    return await model.complete(
        ModelRequest("Be brief.", messages or (HELLO,), tools, may_call), meter or Meter(), show
    )


async def respond(responder, *exchanges, tools=TOOLS, summary=None, meter=None, show=show_nothing, **more):
    conversation = Conversation("Be brief.", summary or Summary(), exchanges or (Exchange(1, HELLO),), tools, **more)
    return await responder.respond(conversation, meter or Meter(), show)


async def failure(awaitable):
    with pytest.raises(ModelError) as caught:
        await awaitable
    return caught.value.failure


def called(completion):
    return [(call.name, json.loads(call.arguments)) for call in completion.calls]


def answered(completion, result="done"):
    """The completion as it comes back from the store, with a result for each call."""
    calls = tuple(AnsweredCall(f"id{i}", c.name, c.arguments, result) for i, c in enumerate(completion.calls))
    return AssistantMessage(completion.text, calls, json.loads(json.dumps(completion.extra)))


def turn(position, question="hello", results=(), answer="Done."):
    calls = tuple(AnsweredCall(f"id{position}_{i}", "counter", "{}", result) for i, result in enumerate(results))
    replies = ([AssistantMessage("", calls)] if calls else []) + ([AssistantMessage(answer)] if answer else [])
    return Exchange(position, UserMessage(question), tuple(replies))


def deltas(*items, finish="stop"):
    ending = {"choices": [{"delta": {}, "finish_reason": finish}]}
    return events(*({"choices": [{"delta": item}]} for item in items), ending)


def offered(request):
    return [entry["function"]["name"] for entry in request.get("tools", ())]


class Drafts(list):
    def __call__(self, text):
        self.append(text())


class Chat:
    """Keeps a history and its summary as the loop does."""

    def __init__(self, responder):
        self.responder, self.summary, self.exchanges, self.folds = responder, Summary(), [], 0

    async def say(self, text, results=()):
        self.exchanges.append(current := turn(len(self.exchanges) + 1, text, results, answer=""))
        unfolded = self.exchanges[self.summary.through :]
        assert len(unfolded) < MOST_EXCHANGES
        response = await respond(self.responder, *unfolded, summary=self.summary)
        if response.summary:
            self.summary, self.folds = response.summary, self.folds + 1
        self.exchanges[-1] = replace(current, replies=(*current.replies, answered(response.completion)))
        return response.completion.text
