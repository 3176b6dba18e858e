"""One model at one URL."""

import asyncio
import logging
import time
from dataclasses import replace
from pathlib import Path
from typing import Self
from urllib.parse import urlsplit

from bot.core.history import UserMessage
from bot.core.records import Json, Usage
from bot.core.settings.model import is_openai
from bot.llm.base import Completion, Failure, Force, Meter, ModelError, ModelRequest, ProposedCall, Show
from bot.llm.chat_api import ChatCompletions
from bot.llm.client import TIMEOUT, Client
from bot.llm.errors import ProviderError
from bot.llm.quirks import Quirk, quirk_behind, uses_responses
from bot.llm.responses_api import Responses
from bot.llm.schemas import wire_name, without_added_nulls
from bot.llm.tokens import request_tokens, text_tokens
from bot.llm.wire import Target, Wire, read_images, well_formed

log = logging.getLogger(__name__)

MOST_CHARACTERS = 500_000
"""Of text, reasoning and calls in one reply. A model that writes more is repeating itself."""
_SHARE_OF_BALANCE = 0.8
"""Of the tokens that a small balance covers. Other chats spend it meanwhile."""
_SHORTEST_USEFUL_ANSWER = 200
"""Tokens."""


class Endpoint:
    """A Model behind an OpenAI-compatible API. Use it as an async context manager, which closes its connections."""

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
        self._host = urlsplit(base_url).hostname or ""
        source = f"{self._host} {model}"
        if strict is None:
            strict = is_openai(base_url)
        self._target = Target(model, source, temperature, max_tokens, strict)
        self._ollama_window: int | None = None

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._client.close()

    async def complete(self, request: ModelRequest, meter: Meter, show: Show) -> Completion:
        completion = await self._client.with_retries(lambda: self._send_adapting(request, meter, show), request)
        if _ignores_choice(request, completion):  # Ollama ignores tool_choice.
            in_words = _choice_in_words(request)
            completion = await self._client.with_retries(lambda: self._send_adapting(in_words, meter, show), in_words)
        return completion if request.may_call else replace(completion, calls=())

    async def _send_adapting(self, request: ModelRequest, meter: Meter, show: Show) -> Completion:
        """Send the request, and again at once in another form for as long as a refusal suggests one."""
        self._refuse_if_ollama_would_cut(request)
        images = await self._images(request)
        max_tokens = self._target.max_tokens
        while True:
            meter.check()
            # This request's own copy: it must still be retried when another has learned the quirk meanwhile.
            target = replace(self._target, max_tokens=max_tokens)
            wire = Responses(target) if uses_responses(target.quirks) else ChatCompletions(target)
            asked = _choice_in_words(request) if Quirk.NO_TOOL_CHOICE in target.quirks else request
            if Quirk.NO_IMAGES in target.quirks:
                images = {}
            body = wire.body(asked, images)
            try:
                await self._send(wire, body, asked, meter, show)
            except ProviderError as error:
                if quirk := quirk_behind(error, body, target.quirks):
                    self._learn(quirk)
                elif lower := _cap_within_balance(error, max_tokens):
                    max_tokens = lower  # Not remembered, as the balance changes.
                elif images and (error.failure is Failure.REJECTED or error.status in (413, 500)):
                    images = {}  # Perhaps just this picture is at fault, so nothing is remembered.
                else:
                    if Quirk.LACKS_RESPONSES in target.quirks and error.failure is Failure.REJECTED:
                        # Neither way works, so the 404 that led here may have been transient.
                        self._target = replace(self._target, quirks=target.quirks - {Quirk.LACKS_RESPONSES})
                    raise
            else:
                if wire.is_from_ollama and not self._ollama_window:  # It tells only once the model is loaded.
                    self._ollama_window = await self._client.ollama_window(target.model)
                    self._refuse_if_ollama_would_cut(request)
                return _completion(wire, asked)

    def _refuse_if_ollama_would_cut(self, request: ModelRequest) -> None:
        """Other servers refuse a request that is too long. Ollama drops its older messages, and says nothing."""
        if self._ollama_window and request_tokens(request) > self._ollama_window:
            why = f"Ollama reads only {self._ollama_window} tokens, which OLLAMA_CONTEXT_LENGTH can raise"
            raise ModelError(Failure.TOO_LONG, why)

    async def _images(self, request: ModelRequest) -> dict[Path, str]:
        paths = [path for message in request.messages if isinstance(message, UserMessage) for path in message.images]
        wanted = paths and Quirk.NO_IMAGES not in self._target.quirks
        return await asyncio.to_thread(read_images, paths) if wanted else {}

    def _learn(self, quirk: Quirk) -> None:
        if quirk not in self._target.quirks:
            log.info("The server of %s %s; adapting", self._target.model, quirk)
            self._target = replace(self._target, quirks=self._target.quirks | {quirk})

    async def _send(self, wire: Wire, body: bytes, request: ModelRequest, meter: Meter, show: Show) -> None:
        """Send the request once, read its reply into `wire`, and count the tokens that it cost."""
        begun = False

        def take(event: Json) -> None:
            nonlocal begun
            begun = True
            pieces_before = len(wire.pieces)
            wire.take(event)
            if wire.written > MOST_CHARACTERS:
                raise ModelError(Failure.UNUSABLE, f"the reply is over {MOST_CHARACTERS} characters")
            if len(wire.pieces) > pieces_before:
                show(wire.draft)

        billed = True
        sent_at = time.monotonic()
        try:
            if await self._client.stream(wire.path, body, take) and not wire.finished:
                wire.end()
            if not wire.finished:
                raise ProviderError("the answer broke off")
        except ProviderError:
            billed = begun
            if not wire.finished:  # After the finish reason, only the token count can be missing.
                raise
        finally:
            if billed:
                meter.requests.append(self._usage(request, wire, time.monotonic() - sent_at))

    def _usage(self, request: ModelRequest, wire: Wire, seconds: float) -> Usage:
        """The tokens of one request. Those not read count as written, as Gemini has its reasoning only in the total."""
        tokens = wire.tokens or _estimated_tokens(request, wire)
        read = min(tokens, wire.input_tokens or request_tokens(request))
        return Usage(self._host, wire.target.model, tokens, read, min(read, wire.cached_tokens), seconds)


def _cap_within_balance(error: ProviderError, max_tokens: int | None) -> int | None:
    """A lower cap on the answer with which the provider may take the request, if there is a useful one."""
    cap = int((error.affordable_tokens or 0) * _SHARE_OF_BALANCE)
    return cap if cap >= _SHORTEST_USEFUL_ANSWER and (max_tokens is None or cap < max_tokens) else None


def _completion(wire: Wire, request: ModelRequest) -> Completion:
    # One call of a batch that was cut off may be whole, but it must not run without the rest.
    calls = [] if wire.cut_off else wire.calls()
    proposed = tuple(_from_wire_form(call, request, wire.target) for call in calls)
    extra = wire.extra()
    if extra:
        extra["source"] = wire.target.source
    return Completion(wire.text(), proposed, extra, wire.cut_off)


def _from_wire_form(call: ProposedCall, request: ModelRequest, target: Target) -> ProposedCall:
    """The call in the tool's own name and schema, which were changed for the wire."""
    arguments = well_formed(call.arguments).strip() or "{}"
    tool = next((tool for tool in request.tools if call.name in (tool.name, wire_name(tool.name))), None)
    if tool and target.strict_form(tool):
        arguments = without_added_nulls(tool, arguments)
    return ProposedCall(tool.name if tool else well_formed(call.name), arguments)


def _estimated_tokens(request: ModelRequest, wire: Wire) -> int:
    written = "".join(wire.pieces) + str(wire.extra()) + "".join(call.arguments for call in wire.calls())
    return request_tokens(request) + text_tokens(written)


def _ignores_choice(request: ModelRequest, completion: Completion) -> bool:
    """Whether the reply lacks the call that was forced, or has a call where none is allowed."""
    if not request.tools or request.may_call is True:
        return False
    if isinstance(request.may_call, Force):
        return not any(request.may_call.name in ("", call.name) for call in completion.calls)
    return bool(completion.calls)


def _choice_in_words(request: ModelRequest) -> ModelRequest:
    """The request with its `may_call` put in words, and only the tools that it allows."""
    if not request.tools or request.may_call is True:
        return request
    if isinstance(request.may_call, Force):
        name = request.may_call.name
        tools = tuple(tool for tool in request.tools if name in ("", tool.name))
        order = f"You must now call {name or 'one of the tools'}."
    else:
        tools = ()
        order = "You cannot call tools now. Answer from what you have."
    system = request.system if request.system.endswith(order) else f"{request.system}\n\n{order}"
    return replace(request, system=system, tools=tools)
