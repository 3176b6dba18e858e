"""Leads a small model through a task one step at a time. Measure any change with `python -m benchmarks.tasks`.

Left alone, it makes all of a task's calls at once and guesses the values between them, or it makes the first and
claims the rest. Told which step to take, it takes it. So it plans the steps, and is then asked for each in turn.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from bot.core.history import AnsweredCall, AssistantMessage, UserMessage
from bot.core.records import CallState
from bot.core.remarks import without_quotes, without_remarks
from bot.llm.base import Completion, Failure, Meter, Model, ModelError, ProposedCall, Request, Show, show_nothing
from bot.llm.embedded import aside, plan
from bot.llm.embedded.plan import Step
from bot.llm.embedded.read_first import reads_before
from bot.llm.prompted.prompt import followed_by

_PLAN = "plan"
"""In a reply's `extra`: the steps that are left after it."""
_CALL = "Make the tool calls for this."
_ONLY_STEP = "Make the tool calls for this, with {tool}."
"""Without the plan's words for it, which may leave out a part of the request."""
_STEP = "Call {tool} now, for this step only: {words}"
_KEEP_THE_REST = "\nIt replaces the whole file, so also write out every line that is to stay."
_UNLESS = "\nIf the result rules that out, say so instead."
_CORRECT = "If the mistake was yours, call {tool} again, corrected."
_DO_WITHOUT = "If a part of my request can still be done, call the tool for it now. My request was:\n{asked}"
_ANSWER = "I asked:\n{asked}\n\nTell me the outcome in a sentence or two."
_OWN_UP = (
    "I asked:\n{asked}\n\n"
    "The last call did not go through. Tell me the outcome of all that I asked, and the reason, in a sentence or two."
)
# It answers in the language of the last message, whatever that asks for. With the request quoted in one of these, it
# has claimed a deletion that was denied.
_ANSWER_IN_CHINESE = "现在请根据以上结果，用中文完整地答复我。"
_OWN_UP_IN_CHINESE = "最后一步没有成功。请用中文简短地告诉我结果，并说明给出的原因。"
_MAY_GO_ON = {CallState.DONE, CallState.FAILED}
_DID_NOT_HAPPEN = {CallState.FAILED, CallState.DENIED, CallState.EXPIRED}


@dataclass(frozen=True)
class StepwiseModel:
    """A step is any number of calls to one tool."""

    model: Model

    async def complete(self, request: Request, meter: Meter, show: Show) -> Completion:
        if not (request.tools and request.may_call is True):
            return await self.model.complete(request, meter, show)
        last = request.messages[-1]
        if isinstance(last, UserMessage):
            return await self._begin(request, meter, show)
        steps, states = _steps_left(last, request), {call.state for call in last.calls}
        reply = None
        if states == {CallState.DONE}:
            reply = await self._go_on(request, steps, meter)
        elif states <= _MAY_GO_ON:
            reply = await self._correct(request, steps, meter) or await self._do_without(request, steps, meter)
        return reply or await self._answer(request, states, meter, show)

    async def _begin(self, request: Request, meter: Meter, show: Show) -> Completion:
        has_choice = len(request.tools) > 1
        steps = plan.read((await self._ask_unseen(plan.question(request), meter)).text, request) if has_choice else []
        question = (_STEP if steps[1:] else _ONLY_STEP).format(**steps[0]._asdict()) if steps else _CALL
        reply = await self.model.complete(followed_by(request, UserMessage(question)), meter, show)
        return await _one_step(reply, steps, request)

    async def _go_on(self, request: Request, steps: Sequence[Step], meter: Meter) -> Completion | None:
        for place, step in enumerate(steps):
            if place and not _is_repeatable(step.tool, request):  # It may depend on the step that was passed over.
                return await self._do_without(request, steps[place:], meter)
            question = _STEP.format(**step._asdict()) + (_KEEP_THE_REST if step.tool == "write_file" else "")
            if reply := await self._ask_for_calls(question + _UNLESS, request, meter, step.tool):
                return await _one_step(reply, steps[place:], request)
        return None

    async def _correct(self, request: Request, steps: Sequence[Step], meter: Meter) -> Completion | None:
        failed = [call for call in _calls_of_this_turn(request) if call.state is not CallState.DONE]
        if len(failed) != 1:
            return None
        tool = failed[0].name
        # Urged to try a valid call again, it would also delete another file or pay another sum.
        if any(spec.name == tool and (spec.repeatable or failed[0].invalid) for spec in request.tools):
            reply = await self._ask_for_calls(_CORRECT.format(tool=tool), request, meter)
            if reply and reply.calls[0].name == tool:
                return await _one_step(reply, [Step(tool, "the same, corrected"), *steps], request)
        return None

    async def _do_without(self, request: Request, steps: Sequence[Step], meter: Meter) -> Completion | None:
        """The next step is not named, or it would take it with a guess in place of the result."""
        reply = await self._ask_for_calls(_DO_WITHOUT.format(asked=_asked(request)), request, meter) if steps else None
        if reply and any(step.tool == reply.calls[0].name for step in steps):
            return await _one_step(reply, steps, request)
        return None

    async def _answer(self, request: Request, states: set[CallState], meter: Meter, show: Show) -> Completion:
        owns_up = states & _DID_NOT_HAPPEN
        if _is_chinese(asked := _asked(request)):
            question = _OWN_UP_IN_CHINESE if owns_up else _ANSWER_IN_CHINESE
        else:
            question = (_OWN_UP if owns_up else _ANSWER).format(asked=asked)
        asking = followed_by(request, UserMessage(question))
        reply = await self.model.complete(asking, meter, show)
        if states <= _MAY_GO_ON and (calls := _new(reply.calls, request)):
            return await _one_step(replace(reply, calls=calls), [], request)
        return await self.model.complete(replace(asking, may_call=False), meter, show) if reply.calls else reply

    async def _ask_for_calls(self, question: str, request: Request, meter: Meter, tool: str = "") -> Completion | None:
        """Without the reply's words, which answer a question that the person has not seen."""
        reply = await self._ask_unseen(followed_by(request, UserMessage(question)), meter)
        calls = _new(reply.calls, request, planned=tool)
        return Completion("", calls) if calls else None

    async def _ask_unseen(self, request: Request, meter: Meter) -> Completion:
        try:
            return await self.model.complete(request, meter, show_nothing)
        except ModelError as error:
            if error.failure is not Failure.UNUSABLE:
                raise
            return Completion("")


async def _one_step(reply: Completion, steps: Sequence[Step], request: Request) -> Completion:
    """The reply's calls to one tool, with the steps that are left. It was asked for the first of `steps`."""
    if not reply.calls:
        return reply
    names, planned = [call.name for call in reply.calls], [step.tool for step in steps]
    tool = planned[0] if planned and planned[0] in names else names[0]
    calls = tuple(call for call in reply.calls if call.name == tool)
    taken = planned.index(tool) if tool in planned else 0  # It may have found another tool for the step.
    left = [*steps[:taken], *steps[taken + 1 :]]
    if reads := await reads_before(calls, _calls_of_this_turn(request), request):
        write = steps[taken] if tool in planned else Step(tool, "Save the file as I asked")
        return Completion("", reads, reply.extra | {_PLAN: [write, *left]})
    return replace(reply, calls=calls, extra=reply.extra | {_PLAN: left})


def _steps_left(last: AssistantMessage, request: Request) -> list[Step]:
    """After one payment that failed, or several at once, a further one in the plan could be any of those again."""
    steps = [Step(*step) for step in last.extra.get(_PLAN, ())]
    if [call.state for call in last.calls] == [CallState.DONE]:
        return steps
    used = {call.name for call in last.calls}
    return [step for step in steps if step.tool not in used or _is_repeatable(step.tool, request)]


def _is_repeatable(name: str, request: Request) -> bool:
    return any(tool.name == name and tool.repeatable for tool in request.tools)


def _new(calls: Sequence[ProposedCall], request: Request, planned: str = "") -> tuple[ProposedCall, ...]:
    """With nothing left to do it obliges us by making a call again, perhaps reworded: a second payment, say."""
    made = _calls_of_this_turn(request)
    spent = {old.name for old in made if not (old.invalid or _is_repeatable(old.name, request))} - {planned}
    return tuple(call for call in calls if call.name not in spent and not any(map(call.repeats, made)))


def _calls_of_this_turn(request: Request) -> list[AnsweredCall]:
    calls: list[AnsweredCall] = []
    for message in reversed(request.messages):
        if isinstance(message, UserMessage):
            break
        calls[:0] = message.calls
    return calls


def _asked(request: Request) -> str:
    """The last request, less what it quotes and the bot's remarks: others' text must not pass for it."""
    text = next(message.text for message in reversed(request.messages) if isinstance(message, UserMessage))
    return aside.ends(without_remarks(without_quotes(text)))


def _is_chinese(text: str) -> bool:
    """Names, of files for instance, are English in any message, so a third of it is enough."""
    characters, other_words = re.findall(r"[\u4e00-\u9fff]", text), re.findall(r"[^\W\d\u4e00-\u9fff]+", text)
    is_japanese = re.search(r"[\u3040-\u30ff]", text)
    return 2 * len(characters) > len(other_words) and not is_japanese
