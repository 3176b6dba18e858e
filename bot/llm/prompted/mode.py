"""Chooses between native and written tool calls, and sends a broken call back."""

import json
import logging
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Literal

from bot.core.history import AssistantMessage, UserMessage
from bot.llm.base import Completion, Failure, Force, Meter, Model, ModelError, ModelRequest, ProposedCall, Show
from bot.llm.prompted.markup import Schemas
from bot.llm.prompted.prompt import as_plain_chat, demand, followed_by, without_calls
from bot.llm.prompted.reading import Reading, draft, read

log = logging.getLogger(__name__)
RETRIES = 2


class ToolMode:
    """A model that can use tools whether or not the one inside it can."""

    def __init__(self, model: Model, mode: Literal["auto", "native", "prompt"]) -> None:
        self._model = model
        self._mode = mode
        self._calls_natively = mode == "native"

    async def complete(self, request: ModelRequest, meter: Meter, show: Show) -> Completion:
        if self._mode != "prompt":
            try:
                return await self._ask(request, meter, show, prompted=False)
            except ModelError as error:
                if error.failure is not Failure.TOOLS_REFUSED or self._mode == "native":
                    raise
                log.info("The model's server refuses tools, so they are described in the prompt from now on")
                self._mode = "prompt"
        return await self._ask(request, meter, show, prompted=True)

    async def _ask(self, request: ModelRequest, meter: Meter, show: Show, *, prompted: bool) -> Completion:
        """Ask until the reply is usable. `prompted` puts the tools in the prompt, and else they go as `tools`."""
        schemas = _schemas(request)
        sent = as_plain_chat(request) if prompted else request
        if not schemas:
            return await self._model.complete(sent, meter, show)

        def show_prose(text: Callable[[], str]) -> None:
            show(lambda: draft(text(), schemas, among_prose=prompted))

        for attempt in range(1 + RETRIES):
            if attempt:
                meter.check()
            try:
                reply = await self._model.complete(sent, meter, show_prose)
            except ModelError as error:
                if not error.correction or attempt == RETRIES:
                    raise
                sent = followed_by(sent, UserMessage(f"Error: your last reply was refused. {error.correction}"))
                continue
            # Beside a native call, a text that is nothing but a call is only its echo.
            never_runs = not prompted and self._calls_natively and not reply.calls
            reading = read(reply.text, schemas, _sources(request), among_prose=prompted, never_runs=never_runs)
            self._calls_natively |= bool(reply.calls)
            wrote_a_call = reading.calls or reading.problem
            if not prompted and (reply.calls or not wrote_a_call):
                return replace(reply, text=reading.prose)
            calls = tuple(ProposedCall(c.name, json.dumps(c.arguments, ensure_ascii=False)) for c in reading.calls)
            if prompted and request.may_call is True and _only_repeats(calls, request):
                request = replace(request, may_call=False)
            if not (objection := _objection(request, reading, reply)):
                return replace(reply, text=reading.prose, calls=calls)
            if prompted and not request.may_call:
                sent = followed_by(without_calls(request), UserMessage(objection))
            else:
                sent = followed_by(sent, AssistantMessage(reply.text, extra=reply.extra), UserMessage(objection))
        raise ModelError(Failure.UNUSABLE, f"it kept ignoring this: {objection}")


def _objection(request: ModelRequest, reading: Reading, reply: Completion) -> str:
    """What to tell the model, if this reply must go back to it."""
    called = {call.name for call in reading.calls}
    if (called or reading.problem) and not (request.may_call and request.tools):
        return demand(False)
    if reading.problem or (called and reply.cut_off):
        problem = reading.problem or "the reply was cut off"
        return f"Error: that call was not run, because {problem}. {demand(request.may_call)}"
    is_empty_markup = reply.text.strip() and not (called or reading.prose)
    if is_empty_markup:
        return demand(False if request.may_call is True else request.may_call)
    if isinstance(force := request.may_call, Force) and request.tools:
        obeyed = force.name in called if force.name else bool(called)
        return "" if obeyed else demand(force)
    return ""


def _only_repeats(calls: tuple[ProposedCall, ...], request: ModelRequest) -> bool:
    """Whether these are the calls that were just answered. Such a model would go on until the step limit."""
    last = request.messages[-1]
    made = last.calls if isinstance(last, AssistantMessage) else ()
    return bool(calls) and all(any(map(call.repeats, made)) for call in calls)


def _schemas(request: ModelRequest) -> Schemas:
    """The tools that a reply may name: those on offer, and those in the history, which a model copies."""
    earlier = (call for message in request.messages if isinstance(message, AssistantMessage) for call in message.calls)
    return {call.name: {} for call in earlier} | {tool.name: tool.parameters for tool in request.tools}


def _sources(request: ModelRequest) -> Iterator[str]:
    """The texts that the model may be quoting. None count for a forced call, which was asked for."""
    if not isinstance(request.may_call, Force):
        for message in request.messages:
            if isinstance(message, UserMessage):
                yield message.text
            else:
                yield from (call.result for call in message.calls)
