"""One model at one URL."""

import asyncio
import logging
from dataclasses import replace
from pathlib import Path
from typing import Self
from urllib.parse import urlsplit

from bot.core.history import UserMessage
from bot.core.records import Json
from bot.core.settings.model import is_openai
from bot.llm.base import Completion, Failure, Force, Meter, ProposedCall, Request, Show
from bot.llm.chat_api import ChatCompletions
from bot.llm.client import TIMEOUT, Client
from bot.llm.habits import Habit, lesson, uses_responses
from bot.llm.refusal import Refusal
from bot.llm.responses_api import Responses
from bot.llm.schemas import without_added_nulls
from bot.llm.thinking import draft_text, final_text, unopened_thought
from bot.llm.tokens import request_tokens, text_tokens
from bot.llm.wire import Target, Wire, read_images, well_formed

log = logging.getLogger(__name__)


class Endpoint:
    """Use it as an async context manager, which closes its connections."""

    def __init__(
        self,
        base_url: str,
        api_key: str,
        model: str,
        *,
        temperature: float | None = None,
        max_tokens: int | None = None,
        timeout: float = TIMEOUT,
        strict: bool | None = None,
    ) -> None:
        self._client = Client(base_url, api_key, timeout)
        source = f"{urlsplit(base_url).hostname} {model}"
        self._target = Target(model, source, temperature, max_tokens, is_openai(base_url) if strict is None else strict)
        self._starts_in_thought = False

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._client.close()

    async def complete(self, request: Request, meter: Meter, show: Show) -> Completion:
        completion = await self._client.persist(lambda: self._negotiate(request, meter, show))
        if _disobeys(request, completion):  # Ollama ignores tool_choice.
            completion = await self._client.persist(lambda: self._negotiate(_insistent(request), meter, show))
        return completion if request.may_call else replace(completion, calls=())

    async def _negotiate(self, request: Request, meter: Meter, show: Show) -> Completion:
        """Send the request, and again at once in another form for as long as a refusal suggests one."""
        images = await self._images(request)
        while True:
            meter.check()
            # This request's own copy: it must still be retried when another has learned the lesson meanwhile.
            target = self._target
            wire = Responses(target) if uses_responses(target.habits) else ChatCompletions(target)
            asked = _insistent(request) if Habit.NO_TOOL_CHOICE in target.habits else request
            if Habit.NO_IMAGES in target.habits:
                images = {}
            body = wire.body(asked, images)
            try:
                await self._send(wire, body, asked, meter, show)
            except Refusal as refusal:
                if habit := lesson(refusal, body, target.habits):
                    self._learn(habit)
                elif images and (refusal.failure is Failure.REJECTED or refusal.status in (413, 500)):
                    images = {}  # Perhaps just this picture is at fault, so nothing is remembered.
                else:
                    if Habit.LACKS_RESPONSES in target.habits and refusal.failure is Failure.REJECTED:
                        # Neither way works, so the 404 that led here may have been a passing one.
                        self._target = replace(target, habits=target.habits - {Habit.LACKS_RESPONSES})
                    raise
            else:
                return self._completion(wire, asked)

    async def _images(self, request: Request) -> dict[Path, str]:
        paths = [path for message in request.messages if isinstance(message, UserMessage) for path in message.images]
        wanted = paths and Habit.NO_IMAGES not in self._target.habits
        return await asyncio.to_thread(read_images, paths) if wanted else {}

    def _learn(self, habit: Habit) -> None:
        if habit not in self._target.habits:
            log.info("The server of %s %s; adapting", self._target.model, habit)
            self._target = replace(self._target, habits=self._target.habits | {habit})

    async def _send(self, wire: Wire, body: bytes, request: Request, meter: Meter, show: Show) -> None:
        begun = False

        def draft() -> str:
            text = wire.text()
            return "" if self._starts_in_thought and not unopened_thought(text) else draft_text(text)

        def take(event: Json) -> None:
            nonlocal begun
            begun, before = True, len(wire.pieces)
            wire.take(event)
            if len(wire.pieces) > before:
                show(draft)

        billed = True
        try:
            await self._client.stream(wire.path, body, take)
            if not wire.finished:
                raise Refusal("the answer ended without a finish reason")
        except Refusal:
            billed = begun
            if not wire.finished:  # After the finish reason, only the token count can be missing.
                raise
        finally:
            if billed:
                meter.spent += wire.tokens or _estimate(request, wire)

    def _completion(self, wire: Wire, request: Request) -> Completion:
        text, extra = wire.text(), wire.extra()
        if text and not wire.cut_off:
            self._starts_in_thought = unopened_thought(text) > 0
        elif self._starts_in_thought and not unopened_thought(text):
            text = ""
        # One call of a batch that was cut off may be whole, but the plan that it belongs to is not.
        calls = () if wire.cut_off else tuple(_as_meant(call, request, wire.target) for call in wire.calls())
        return Completion(final_text(text), calls, extra and extra | {"source": wire.target.source}, wire.cut_off)


def _as_meant(call: ProposedCall, request: Request, target: Target) -> ProposedCall:
    arguments = well_formed(call.arguments).strip() or "{}"
    for tool in request.tools:
        if tool.name == call.name and target.strict_form(tool):
            arguments = without_added_nulls(tool, arguments)
    return ProposedCall(well_formed(call.name), arguments)


def _estimate(request: Request, wire: Wire) -> int:
    written = wire.text() + str(wire.extra()) + "".join(call.arguments for call in wire.calls())
    return request_tokens(request) + text_tokens(written)


def _disobeys(request: Request, completion: Completion) -> bool:
    if not request.tools or request.may_call is True:
        return False
    if isinstance(request.may_call, Force):
        return not any(request.may_call.name in ("", call.name) for call in completion.calls)
    return bool(completion.calls)


def _insistent(request: Request) -> Request:
    """The request with its `may_call` put in words, and only the tools that it allows."""
    if not request.tools or request.may_call is True:
        return request
    if isinstance(request.may_call, Force):
        name = request.may_call.name
        tools = tuple(tool for tool in request.tools if name in ("", tool.name))
        order = f"You must now call {name or 'one of the tools'}."
    else:
        tools, order = (), "You cannot call tools now. Answer from what you have."
    system = request.system if request.system.endswith(order) else f"{request.system}\n\n{order}"
    return replace(request, system=system, tools=tools)
