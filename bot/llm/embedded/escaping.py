"""Keeps text from being read as the model's control tokens.

llama.cpp turns `<|im_end|>` into the real token wherever it stands, so a web page could end its turn and speak as the
system. A zero-width space inside the marker makes it text again.
"""

import json
import re
from collections.abc import Iterable
from dataclasses import replace

from bot.core.history import AssistantMessage, UserMessage
from bot.llm.base import Completion, Meter, Model, ModelRequest, Show
from tools._host import ToolSpec

_BREAK = "\u200b"


class EscapingModel:
    """A model that is sent each control token as plain text."""

    def __init__(self, model: Model, control_tokens: Iterable[str]) -> None:
        self._model = model
        self._tokens = [token for token in control_tokens if len(token) > 1]
        # A look-ahead, so that markers that overlap are all found.
        self._first_character = re.compile(f"(?={'|'.join(map(re.escape, self._tokens)) or '(?!)'}).", re.DOTALL)

    async def complete(self, request: ModelRequest, meter: Meter, show: Show) -> Completion:
        escaped = replace(
            request,
            system=self._escape(request.system),
            messages=tuple(map(self._message, request.messages)),
            tools=tuple(map(self._tool, request.tools)),
        )
        reply = await self._model.complete(escaped, meter, show)
        calls = tuple(replace(call, arguments=self._restore(call.arguments)) for call in reply.calls)
        return replace(reply, text=self._restore(reply.text), calls=calls)

    def _message(self, message: UserMessage | AssistantMessage) -> UserMessage | AssistantMessage:
        if isinstance(message, UserMessage):
            return replace(message, text=self._escape(message.text))
        calls = (replace(c, arguments=self._escape(c.arguments), result=self._escape(c.result)) for c in message.calls)
        return replace(message, text=self._escape(message.text), calls=tuple(calls))

    def _tool(self, tool: ToolSpec) -> ToolSpec:
        parameters = self._escape(json.dumps(tool.parameters, ensure_ascii=False))
        return ToolSpec(tool.name, self._escape(tool.description), json.loads(parameters))

    def _escape(self, text: str) -> str:
        return self._first_character.sub(rf"\g<0>{_BREAK}", text)

    def _restore(self, text: str) -> str:
        """The text unescaped, so that what the model copies, into a file for instance, is what the person wrote."""
        if _BREAK not in text:
            return text
        for token in self._tokens:
            text = text.replace(self._escape(token), token)
        return text
