"""Holds back a very small model, which calls tools whether or not they fit, and cannot tell when it is done.

Telling it what was wrong only gets the same call again. So the needless calls are dropped, and if none is left it is
asked for an answer.
"""

import json
import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile

from bot.core.history import AnsweredCall, AssistantMessage
from bot.core.records import Json
from bot.llm.base import LOOKUP, Completion, Meter, Model, ProposedCall, Request, Show
from bot.llm.prompted.grounds import Grounds, words
from tools._host import ToolSpec


class Cautious:
    """Goes around a ToolMode in prompt mode, whose calls always have a JSON object for arguments."""

    def __init__(self, model: Model) -> None:
        self._model = model

    async def complete(self, request: Request, meter: Meter, show: Show) -> Completion:
        reply = await self._model.complete(request, meter, show)
        if not reply.calls or request.may_call is not True:
            return reply
        grounds = Grounds(request)
        meant = dict.fromkeys(_as_meant(call, request.tools) for call in reply.calls)
        if calls := tuple(call for call in meant if _is_needed(call, request, grounds)):
            return replace(reply, calls=calls)
        meter.check()
        # After a result, the sight of the tools only gets the call once more.
        tools = () if _this_turn(request) else request.tools
        return await self._model.complete(replace(request, tools=tools, may_call=False), meter, show)


def _as_meant(call: ProposedCall, tools: Sequence[ToolSpec]) -> ProposedCall:
    """Where one tool's description names another as its first step, the model gives it that step's arguments."""
    named = _tool_of(call, tools)
    given = json.loads(call.arguments).keys()
    if named and given and not given & _fields(named):
        for tool in tools:
            if tool.name in re.findall(r"\w+", named.description) and given <= _fields(tool):
                return replace(call, name=tool.name)
    return call


def _tool_of(call: ProposedCall, tools: Sequence[ToolSpec]) -> ToolSpec | None:
    return next((tool for tool in tools if tool.name == call.name), None)


def _fields(tool: ToolSpec) -> set[str]:
    return set(tool.parameters.get("properties", ()))


def _is_needed(call: ProposedCall, request: Request, grounds: Grounds) -> bool:
    tool = _tool_of(call, request.tools)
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
