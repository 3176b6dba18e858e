"""The Chat Completions format, as the many servers that offer it really speak it."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from bot.core.history import AssistantMessage, UserMessage
from bot.core.records import Json
from bot.llm.base import Force, ProposedCall, Request
from bot.llm.habits import Habit
from bot.llm.refusal import Refusal
from bot.llm.schemas import plain_fields, to_json
from bot.llm.wire import Target, Wire, legal_name, text_and_images, well_formed
from tools._host import ToolSpec

# Gemini's stand-in for the signature of a call that another model made.
_UNSIGNED = {"google": {"thought_signature": "skip_thought_signature_validator"}}


@dataclass
class _Call:
    id: str = ""
    name: str = ""
    arguments: str = ""
    signature: Json | None = None
    doubtful: bool = False
    """It opened with the id and name of the call before, so without arguments it is only that call's echo."""


class ChatCompletions(Wire):
    path = "/chat/completions"

    def __init__(self, target: Target) -> None:
        super().__init__(target)
        self._calls: list[_Call] = []
        self._at_index: dict[int | None, _Call] = {}
        self._reasoning: dict[str, list[str]] = {}
        self._details: list[Json] = []

    def body(self, request: Request, images: Mapping[Path, str]) -> bytes:
        habits = self.target.habits
        messages: list[Json] = [{"role": "system", "content": request.system}] if request.system else []
        for message in request.messages:
            messages += [_user(message, images)] if isinstance(message, UserMessage) else self._assistant(message)
        body: Json = {"messages": messages}
        if not habits & {Habit.NO_STREAM_OPTIONS, Habit.NO_STREAM}:
            body["stream_options"] = {"include_usage": True}
        if self.target.max_tokens:
            body["max_completion_tokens" if Habit.NO_MAX_TOKENS in habits else "max_tokens"] = self.target.max_tokens
        if Habit.LACKS_RESPONSES in habits and request.tools:
            body["reasoning_effort"] = "none"
        return self._encode(body, map(self._tool, request.tools), _tool_choice(request.may_call))

    def _tool(self, tool: ToolSpec) -> str:
        strict = self.target.strict_form(tool)
        fields = f'{strict},"strict":true' if strict else plain_fields(tool)
        return f'{{"type":"function","function":{{{fields}}}}}'

    def _assistant(self, message: AssistantMessage) -> list[Json]:
        extra, habits = self.target.replayed(message), self.target.habits
        said: Json = {"role": "assistant", "content": message.text, **extra.get("fields", {})}
        if Habit.NEEDS_REASONING in habits:
            said.setdefault("reasoning_content", "")
        if not message.calls:
            return [said]
        signatures = dict(enumerate(extra.get("signatures", ())))
        if Habit.NEEDS_SIGNATURE in habits and not signatures.get(0):
            signatures[0] = _UNSIGNED
        said["content"] = message.text or None
        said["tool_calls"] = [
            {
                "id": call.id,
                "type": "function",
                "function": {"name": legal_name(call.name), "arguments": call.arguments},
            }
            | ({"extra_content": signatures[place]} if signatures.get(place) else {})
            for place, call in enumerate(message.calls)
        ]
        return [said, *({"role": "tool", "tool_call_id": call.id, "content": call.result} for call in message.calls)]

    def take(self, event: Json) -> None:
        if usage := event.get("usage"):
            self.tokens = int(usage.get("total_tokens") or 0)
        if not event.get("choices"):
            return
        choice = event["choices"][0]
        delta = choice.get("delta") or choice.get("message") or {}
        if text := delta.get("content") or delta.get("refusal"):
            self.pieces.append(text if isinstance(text, str) else "".join(part.get("text", "") for part in text))
        for field in ("reasoning_content", "reasoning"):
            if isinstance(delta.get(field), str):
                self._reasoning.setdefault(field, []).append(delta[field])
        for detail in delta.get("reasoning_details") or ():
            self._take_detail(detail)
        for fragment in delta.get("tool_calls") or ():
            self._take_fragment(fragment)
        if reason := choice.get("finish_reason"):
            if reason in ("error", "abort", "insufficient_system_resource"):
                raise Refusal(f"the answer ended with {reason}")
            self.finished = True
            self.cut_off |= reason in ("length", "content_filter")

    def _take_detail(self, detail: Json) -> None:
        """OpenRouter streams a block of reasoning in parts, and its signature holds only for the whole."""
        last = self._details[-1] if self._details else {}
        if last.get("type") == detail.get("type") == "reasoning.text" and last.get("index") == detail.get("index"):
            text = (last.get("text") or "") + (detail.get("text") or "")
            last |= {key: value for key, value in detail.items() if value} | {"text": text}
        else:
            self._details.append(detail)

    def _take_fragment(self, fragment: Json) -> None:
        """Indexes and ids may be missing or repeated, so neither alone can tell where a call begins."""
        function = fragment.get("function") or {}
        index, call_id, name = fragment.get("index"), fragment.get("id") or "", function.get("name") or ""
        arguments = function.get("arguments") or ""
        call = self._at_index.get(index)
        if index is None and call_id and not name:
            call = next((known for known in reversed(self._calls) if known.id == call_id), call)
        if call is None or (name and call.name and (name != call.name or call_id not in ("", call.id))):
            self._calls.append(call := _Call())
        elif name and _is_whole(call.arguments):
            self._calls.append(call := _Call(doubtful=True))
        self._at_index[index] = self._at_index[None] = call
        call.id, call.name = call.id or call_id, call.name or str(name)
        call.arguments += arguments if isinstance(arguments, str) else to_json(arguments)
        call.signature = fragment.get("extra_content") or call.signature

    def _real_calls(self) -> list[_Call]:
        return [call for call in self._calls if call.name and (call.arguments or not call.doubtful)]

    def calls(self) -> list[ProposedCall]:
        return [ProposedCall(call.name, call.arguments) for call in self._real_calls()]

    def extra(self) -> Json:
        fields: Json = {field: well_formed("".join(parts)) for field, parts in self._reasoning.items()}
        if self._details:
            fields["reasoning_details"] = self._details
        signatures = [call.signature for call in self._real_calls()]
        return ({"fields": fields} if fields else {}) | ({"signatures": signatures} if any(signatures) else {})


def _user(message: UserMessage, images: Mapping[Path, str]) -> Json:
    text, urls = text_and_images(message, images)
    parts = [{"type": "image_url", "image_url": {"url": url}} for url in urls]
    return {"role": "user", "content": [{"type": "text", "text": text}, *parts] if parts else text}


def _tool_choice(may_call: bool | Force) -> object:
    if isinstance(may_call, Force):
        return {"type": "function", "function": {"name": may_call.name}} if may_call.name else "required"
    return None if may_call else "none"


def _is_whole(arguments: str) -> bool:
    try:
        return arguments.rstrip().endswith("}") and isinstance(json.loads(arguments), dict)
    except ValueError:
        return False
