"""Leads a small model through a request one step at a time. Measure any change with `python -m benchmarks.tasks`.

Left alone, it makes all of a request's calls at once and guesses the values between them. Held back, it reports steps
that it has not taken. And it passes on a result's words, advice and all, unless it is asked for the outcome.
"""

from dataclasses import dataclass, replace
from itertools import takewhile

from bot.core.history import AssistantMessage, UserMessage
from bot.llm.base import Completion, Meter, Model, Request, Show

_HELD_BACK = "held_back"
_GO_ON = "{tool} has not been called yet. Call it now, with the values from this result, unless that failed."
_REPORT = "If a step remains, call its tool. If not, tell me the outcome, in the language of my request."


@dataclass(frozen=True)
class StepwiseModel:
    """A step is any number of calls to one tool. Calls to another are asked for again, once the results are known."""

    model: Model

    async def complete(self, request: Request, meter: Meter, show: Show) -> Completion:
        last = request.messages[-1]
        if request.may_call is True and isinstance(last, AssistantMessage) and last.calls:
            held = last.extra.get(_HELD_BACK)
            lead = UserMessage(_GO_ON.format(tool=held) if held else _REPORT)
            request = replace(request, messages=(*request.messages, lead))
        reply = await self.model.complete(request, meter, show)
        step = tuple(takewhile(lambda call: call.name == reply.calls[0].name, reply.calls))
        if later := reply.calls[len(step) :]:
            return replace(reply, calls=step, extra=reply.extra | {_HELD_BACK: later[0].name})
        return reply
