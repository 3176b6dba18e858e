"""Leads a small model through a request one step at a time. Measure any change with `python -m benchmarks.tasks`.

Left alone, it makes all of a request's calls at once and guesses the values between them, or it makes the first and
claims the rest. Offered the choice between a further call and an answer, it answers. So it is asked for each in turn.
"""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import takewhile

from bot.core.history import AnsweredCall, AssistantMessage, UserMessage
from bot.core.records import CallState
from bot.llm.base import Completion, Failure, Meter, Model, ModelError, ProposedCall, Request, Show, show_nothing
from bot.llm.prompted.prompt import followed_by

_HELD_BACK = "held_back"
_GO_ON = "{tool} has not been called yet. Call it now, with the values from this result, unless that failed."
_NEXT = "Call the next tool, if my request needs one after {tool}."
_CORRECT = "If the mistake was yours, call {tool} again, corrected."
_ANSWER = (
    "If a part of my request is not done yet, call the tool for it now. "
    "Otherwise answer it from the results, in its own language. My request was:\n{asked}"
)
_ANSWER_IN_CHINESE = "根据以上结果，用中文回答我的请求：\n{asked}"
"""It answers in the language of the last message, whatever that message asks for."""
_MOST_QUOTED = 300
"""Characters. On a CPU, reading a long request a second time takes minutes."""


@dataclass(frozen=True)
class StepwiseModel:
    """A step is any number of calls to one tool. Calls to another are asked for again, once the results are known."""

    model: Model

    async def complete(self, request: Request, meter: Meter, show: Show) -> Completion:
        last = request.messages[-1]
        if request.may_call is True and isinstance(last, AssistantMessage) and last.calls:
            if calls := await self._calls_after(last, request, meter):
                return _first_step(Completion("", calls))
            asked = _own_words(request)
            question = _ANSWER_IN_CHINESE if _is_chinese(asked) else _ANSWER
            request = followed_by(request, UserMessage(question.format(asked=asked[:_MOST_QUOTED])))
        return _first_step(await self.model.complete(request, meter, show))

    async def _calls_after(self, last: AssistantMessage, request: Request, meter: Meter) -> tuple[ProposedCall, ...]:
        made, newest = list(_calls_of_this_turn(request)), last.calls[-1]
        if all(call.state is CallState.DONE for call in last.calls):
            held = last.extra.get(_HELD_BACK)
            question = _GO_ON.format(tool=held) if held else _NEXT.format(tool=newest.name)
            # With nothing left to do, it may oblige us by making a call again.
            calls = await self._ask(question, request, meter)
            return tuple(c for c in calls if c.name == held or not any(_same_subject(c, old) for old in made))
        if newest.state is CallState.FAILED and sum(call.state is not CallState.DONE for call in made) == 1:
            # It may oblige us by deleting another file, or by dividing by another number.
            calls = await self._ask(_CORRECT.format(tool=newest.name), request, meter)
            return tuple(c for c in calls if _same_subject(c, newest) and _changed(c, newest))
        return ()  # What was to follow a denial, or a second failure, must not be pressed for.

    async def _ask(self, question: str, request: Request, meter: Meter) -> tuple[ProposedCall, ...]:
        """Only the calls of the reply. Its words answer a question that the person has not seen."""
        try:
            return (await self.model.complete(followed_by(request, UserMessage(question)), meter, show_nothing)).calls
        except ModelError as error:
            if error.failure is not Failure.UNUSABLE or error.correction:
                raise
            return ()


def _first_step(reply: Completion) -> Completion:
    step = tuple(takewhile(lambda call: call.name == reply.calls[0].name, reply.calls))
    if later := reply.calls[len(step) :]:
        return replace(reply, calls=step, extra=reply.extra | {_HELD_BACK: later[0].name})
    return reply


def _calls_of_this_turn(request: Request) -> Iterator[AnsweredCall]:
    for message in reversed(request.messages):
        if isinstance(message, UserMessage):
            return
        yield from message.calls


def _same_subject(call: ProposedCall, old: AnsweredCall) -> bool:
    """A tool's first argument says what it works on."""
    return call.name == old.name and _changed(call, old).isdisjoint(list(json.loads(old.arguments))[:1])


def _changed(call: ProposedCall, old: AnsweredCall) -> set[str]:
    """The names of the arguments that it gives another value. The old call has its defaults filled in."""
    before = json.loads(old.arguments)
    try:
        return {name for name, value in json.loads(call.arguments).items() if before.get(name) != value}
    except (ValueError, AttributeError):
        return set(before)


def _own_words(request: Request) -> str:
    """The last request, less what it quotes and the bot's notes in brackets: others' text must not pass for it."""
    text = next(message.text for message in reversed(request.messages) if isinstance(message, UserMessage))
    return "\n".join(line for line in text.splitlines() if not re.fullmatch(r">.*|\[.*\]", line)).strip()


def _is_chinese(text: str) -> bool:
    """Names, of files for instance, are English in any message, so a third of it is enough."""
    characters, other_words = re.findall(r"[\u4e00-\u9fff]", text), re.findall(r"[^\W\d\u4e00-\u9fff]+", text)
    is_japanese = re.search(r"[\u3040-\u30ff]", text)
    return 2 * len(characters) > len(other_words) and not is_japanese
