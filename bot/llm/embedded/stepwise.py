"""Leads a small model through a request one step at a time. Measure any change with `python -m benchmarks.tasks`.

Left alone, it makes all of a request's calls at once and guesses the values between them, or it makes the first and
claims the rest. Offered the choice between a further call and an answer, it answers. So it is asked for each in turn.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import takewhile

from bot.core.call import CallState
from bot.core.history import AnsweredCall, AssistantMessage, UserMessage
from bot.llm.base import Completion, Failure, Meter, Model, ModelError, ModelRequest, ProposedCall, Show, show_nothing
from bot.llm.prompted.prompt import followed_by

_HELD_BACK = "held_back"
"""In a reply's `extra`: the tool that the model called too early."""

_CALL_HELD_BACK = "{tool} has not been called yet. Call it now, with the values from this result, unless that failed."
_CALL_NEXT = "Call the next tool, if my request needs one after {tool}."
_FINISH = (
    "If a part of my request is not done yet, call the tool for it now. "
    "Otherwise answer it from the results, in its own language. My request was:\n{asked}"
)
_REPORT = "I asked:\n{asked}\n\nTell me the outcome in a sentence or two."
_REPORT_FAILURE = (
    "I asked:\n{asked}\n\n"
    "The last call did not go through. Tell me the outcome of all that I asked, and the reason, in a sentence or two."
)
# The model answers in the language of the last message, whatever that asks for. These two do not quote the request,
# because that has made it claim a deletion that was denied.
_REPORT_IN_CHINESE = "现在请根据以上结果，用中文完整地答复我。"
_REPORT_FAILURE_IN_CHINESE = "最后一步没有成功。请用中文简短地告诉我结果，并说明给出的原因。"

_MOST_QUOTED = 300
"""Characters of the request. On a CPU, reading a long one a second time takes minutes."""
_MAY_GO_ON = {CallState.DONE, CallState.FAILED}
_DID_NOT_HAPPEN = {CallState.FAILED, CallState.DENIED, CallState.EXPIRED}


@dataclass(frozen=True)
class StepwiseModel:
    """A model whose every reply is one step, which is any number of calls to one tool."""

    model: Model

    async def complete(self, request: ModelRequest, meter: Meter, show: Show) -> Completion:
        if not request.tools or request.may_call is not True:
            return await self.model.complete(request, meter, show)
        last = request.messages[-1]
        if isinstance(last, UserMessage) or not last.calls:
            return _first_step(await self.model.complete(request, meter, show))
        states = {call.state for call in last.calls}
        # What was to follow a denied or failed call must not be pressed for.
        if states == {CallState.DONE} and (step := await self._next_step(last, request, meter)):
            return step
        return await self._finish(states, request, meter, show)

    async def _next_step(self, last: AssistantMessage, request: ModelRequest, meter: Meter) -> Completion | None:
        """The step after `last`, or None if the model has none."""
        if held_back := last.extra.get(_HELD_BACK):
            question = _CALL_HELD_BACK.format(tool=held_back)
        else:
            question = _CALL_NEXT.format(tool=last.calls[-1].name)
        try:
            reply = await self.model.complete(followed_by(request, UserMessage(question)), meter, show_nothing)
        except ModelError as error:
            if error.failure is not Failure.UNUSABLE:
                raise
            return None
        # With nothing left to do, it obliges us by using a tool again.
        used = {call.name for call in _calls_of_this_turn(request)} - {held_back}
        calls = tuple(call for call in _without_repeats(reply.calls, request) if call.name not in used)
        # Its words answer a question that the person has not seen.
        return _first_step(replace(reply, text="", calls=calls)) if calls else None

    async def _finish(self, states: set[CallState], request: ModelRequest, meter: Meter, show: Show) -> Completion:
        """The answer, or a step that the model still wants and may take. `states` are those of the last step."""
        asked = _own_words(request)
        report = _report_question(asked, failed=bool(states & _DID_NOT_HAPPEN))
        may_press = states == {CallState.DONE} and not _is_chinese(asked)
        question = _FINISH.format(asked=asked[:_MOST_QUOTED]) if may_press else report
        reply = await self.model.complete(followed_by(request, UserMessage(question)), meter, show)
        if not reply.calls:
            return reply
        if states <= _MAY_GO_ON and (calls := _without_repeats(reply.calls, request)):
            return _first_step(replace(reply, calls=calls))
        words_only = replace(request, may_call=False)
        return await self.model.complete(followed_by(words_only, UserMessage(report)), meter, show)


def _first_step(reply: Completion) -> Completion:
    """The reply with only the calls before its second tool, which is noted as held back."""
    step = tuple(takewhile(lambda call: call.name == reply.calls[0].name, reply.calls))
    if later := reply.calls[len(step) :]:
        return replace(reply, calls=step, extra=reply.extra | {_HELD_BACK: later[0].name})
    return reply


def _without_repeats(calls: Sequence[ProposedCall], request: ModelRequest) -> tuple[ProposedCall, ...]:
    """The calls that this turn has not made before.

    A repeat may be reworded, as a second payment with another memo. So a tool that is not repeatable gets only one
    step in a turn, not counting calls that were invalid.
    """
    made = _calls_of_this_turn(request)
    repeatable = {tool.name for tool in request.tools if tool.repeatable}
    used_up = {call.name for call in made if not call.invalid} - repeatable
    return tuple(call for call in calls if call.name not in used_up and not any(map(call.repeats, made)))


def _calls_of_this_turn(request: ModelRequest) -> list[AnsweredCall]:
    calls: list[AnsweredCall] = []
    for message in reversed(request.messages):
        if isinstance(message, UserMessage):
            break
        calls += message.calls
    return calls


def _report_question(asked: str, failed: bool) -> str:
    """A question about the outcome that asks for no call."""
    if _is_chinese(asked):
        return _REPORT_FAILURE_IN_CHINESE if failed else _REPORT_IN_CHINESE
    question = _REPORT_FAILURE if failed else _REPORT
    return question.format(asked=asked[:_MOST_QUOTED])


def _own_words(request: ModelRequest) -> str:
    """The last request, less what it quotes and the bot's notes in brackets: others' text must not pass for it."""
    text = next(message.text for message in reversed(request.messages) if isinstance(message, UserMessage))
    return re.sub(r"(?m)^(>.*|\[.*\])$\n?", "", text).strip()


def _is_chinese(text: str) -> bool:
    """Whether over a third of it is Chinese. That is enough, as names of files are English in any message."""
    characters = re.findall(r"[\u4e00-\u9fff]", text)
    other_words = re.findall(r"[^\W\d\u4e00-\u9fff]+", text)
    is_japanese = re.search(r"[\u3040-\u30ff]", text)
    return 2 * len(characters) > len(other_words) and not is_japanese
