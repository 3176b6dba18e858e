"""Holds back a very small model, which calls tools whether or not they fit, and cannot tell when it is done.

Telling it what was wrong only gets the same call again. So the needless calls are dropped, and if none is left it is
asked for an answer.
"""

import json
from dataclasses import replace
from itertools import takewhile

from bot.agent.model.base import (
    LOOKUP,
    AnsweredCall,
    AssistantMessage,
    Completion,
    Meter,
    Model,
    ProposedCall,
    Request,
    Show,
)
from bot.agent.model.prompted.grounds import Grounds, words
from bot.records import Json


class Cautious:
    """Goes around a ToolMode in prompt mode, whose calls always have a JSON object for arguments."""

    def __init__(self, model: Model) -> None:
        self._model = model

    async def complete(self, request: Request, meter: Meter, show: Show) -> Completion:
        reply = await self._model.complete(request, meter, show)
        if not reply.calls or request.may_call is not True:
            return reply
        grounds = Grounds(request)
        if calls := tuple(call for call in dict.fromkeys(reply.calls) if _is_needed(call, request, grounds)):
            return replace(reply, calls=calls)
        meter.check()
        return await self._model.complete(replace(request, may_call=False), meter, show)


def _is_needed(call: ProposedCall, request: Request, grounds: Grounds) -> bool:
    tool = next((tool for tool in request.tools if tool.name == call.name), None)
    arguments = json.loads(call.arguments)
    return tool is not None and grounds.support(tool, arguments) and _is_progress(call.name, arguments, request)


def _is_progress(name: str, arguments: Json, request: Request) -> bool:
    """A later round can use a tool that was looked up, mend a failed call, or hand a result to another tool."""
    rounds = _this_turn(request)
    done = [call for calls in rounds for call in calls]
    if not done or (name != LOOKUP and all(call.name == LOOKUP for call in done)):
        return True
    # Stored arguments have their defaults filled in.
    if any(call.name == name and json.loads(call.arguments) | arguments == json.loads(call.arguments) for call in done):
        return False
    succeeded = [call for call in done if not _failed(call)]
    if any(call.name == name for call in succeeded):
        return False
    learned = set(words([call.result for call in succeeded])) - set(words([json.loads(c.arguments) for c in succeeded]))
    return any(map(_failed, rounds[0])) or bool(learned.intersection(words(arguments)))


def _failed(call: AnsweredCall) -> bool:
    return call.result.startswith("Error")


def _this_turn(request: Request) -> list[tuple[AnsweredCall, ...]]:
    """The calls of each round, newest first."""
    latest = takewhile(lambda message: isinstance(message, AssistantMessage), reversed(request.messages))
    return [message.calls for message in latest if isinstance(message, AssistantMessage)]
