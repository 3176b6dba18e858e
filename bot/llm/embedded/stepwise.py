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
_ANSWER_IN_CHINESE = "现在请根据以上结果，用中文完整地答复我。"
"""It answers in the language of the last message, whatever that message asks for. With the request quoted here, it
has claimed a deletion that was denied."""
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
            question = _ANSWER_IN_CHINESE if _is_chinese(asked) else _ANSWER.format(asked=asked[:_MOST_QUOTED])
            request = followed_by(request, UserMessage(question))
        return _first_step(await self.model.complete(request, meter, show))

    async def _calls_after(self, last: AssistantMessage, request: Request, meter: Meter) -> tuple[ProposedCall, ...]:
        made, tool = list(_calls_of_this_turn(request)), last.calls[-1].name
        if all(call.state is CallState.DONE for call in last.calls):
            held = last.extra.get(_HELD_BACK)
            calls = await self._ask(_GO_ON.format(tool=held) if held else _NEXT.format(tool=tool), request, meter)
            # With nothing left to do, it may oblige us by making a call again.
            used = {call.name for call in made} - {held}
            return tuple(call for call in calls if call.name not in used)
        # Urged to try again, it would also delete another file or pay another sum.
        is_harmless = any(spec.name == tool and spec.repeatable for spec in request.tools)
        is_first_failure = [call.state for call in made if call.state is not CallState.DONE] == [CallState.FAILED]
        if is_harmless and is_first_failure:
            calls = await self._ask(_CORRECT.format(tool=tool), request, meter)
            return tuple(call for call in calls if call.name == tool and not any(_repeats(call, old) for old in made))
        return ()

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


def _repeats(call: ProposedCall, old: AnsweredCall) -> bool:
    """The old call may have its defaults filled in."""
    try:
        return call.name == old.name and json.loads(call.arguments).items() <= json.loads(old.arguments).items()
    except (ValueError, AttributeError):
        return False


def _own_words(request: Request) -> str:
    """The last request, less what it quotes and the bot's notes in brackets: others' text must not pass for it."""
    text = next(message.text for message in reversed(request.messages) if isinstance(message, UserMessage))
    return "\n".join(line for line in text.splitlines() if not re.fullmatch(r">.*|\[.*\]", line)).strip()


def _is_chinese(text: str) -> bool:
    """Names, of files for instance, are English in any message, so a third of it is enough."""
    characters, other_words = re.findall(r"[\u4e00-\u9fff]", text), re.findall(r"[^\W\d\u4e00-\u9fff]+", text)
    is_japanese = re.search(r"[\u3040-\u30ff]", text)
    return 2 * len(characters) > len(other_words) and not is_japanese
