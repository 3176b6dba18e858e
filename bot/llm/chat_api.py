"""The Chat Completions format, as the many servers that offer it really speak it."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from bot.core.history import AssistantMessage, UserMessage
from bot.core.records import Json
from bot.llm.base import Force, ModelRequest, ProposedCall
from bot.llm.errors import ProviderError
from bot.llm.quirks import Quirk
from bot.llm.schemas import plain_fields, to_json, wire_name
from bot.llm.wire import Target, Wire, call_ids, text_and_images, well_formed
from tools._host import ToolSpec

# Gemini's stand-in for the signature of a call that another model made.
_UNSIGNED = {"google": {"thought_signature": "skip_thought_signature_validator"}}
_DETAIL_TEXT = {"reasoning.text": "text", "reasoning.summary": "summary"}


@dataclass
class _Call:
    """A call as far as it has been streamed."""

    id: str = ""
    name: str = ""
    pieces: list[str] = field(default_factory=list)
    signature: Json | None = None
    may_be_echo: bool = False
    """It opened with the id and name of the call before, so without arguments it is only that call's echo."""

    @property
    def arguments(self) -> str:
        return "".join(self.pieces)


class ChatCompletions(Wire):
    """One request to /chat/completions, and its reply."""

    path = "/chat/completions"

    def __init__(self, target: Target) -> None:
        super().__init__(target)
        self._calls: list[_Call] = []
        self._at_index: dict[int | None, _Call] = {}
        self._reasoning: dict[str, list[str]] = {}
        self._details: list[list[Json]] = []
        self._ids = call_ids()
        self._has_choice = False

    def body(self, request: ModelRequest, images: Mapping[Path, str]) -> bytes:
        quirks = self.target.quirks
        messages: list[Json] = [{"role": "system", "content": request.system}] if request.system else []
        for message in request.messages:
            messages += [_user(message, images)] if isinstance(message, UserMessage) else self._assistant(message)
        body: Json = {"messages": messages}
        if not quirks & {Quirk.NO_STREAM_OPTIONS, Quirk.NO_STREAM}:
            body["stream_options"] = {"include_usage": True}
        if self.target.max_tokens:
            body["max_completion_tokens" if Quirk.NO_MAX_TOKENS in quirks else "max_tokens"] = self.target.max_tokens
        if Quirk.LACKS_RESPONSES in quirks and request.tools:
            body["reasoning_effort"] = "none"
        return self._encode(body, map(self._tool, request.tools), _tool_choice(request.may_call))

    def _tool(self, tool: ToolSpec) -> str:
        strict = self.target.strict_form(tool)
        fields = f'{strict},"strict":true' if strict else plain_fields(tool)
        return f'{{"type":"function","function":{{{fields}}}}}'

    def _assistant(self, message: AssistantMessage) -> list[Json]:
        extra = self.target.extra_to_replay(message)
        quirks = self.target.quirks
        said: Json = {"role": "assistant", "content": message.text, **extra.get("fields", {})}
        if Quirk.NEEDS_REASONING in quirks:
            said.setdefault("reasoning_content", "")
        if not message.calls:
            return [said]
        signatures = dict(enumerate(extra.get("signatures", ())))
        if Quirk.NEEDS_SIGNATURE in quirks and not signatures.get(0):
            signatures[0] = _UNSIGNED
        if not message.text:
            del said["content"]  # Gemini refuses null, and others an empty text.
        calls, results = [], []
        for place, call in enumerate(message.calls):
            call_id = next(self._ids)
            function = {"name": wire_name(call.name), "arguments": call.arguments}
            signature = {"extra_content": signatures[place]} if signatures.get(place) else {}
            calls.append({"id": call_id, "type": "function", "function": function, **signature})
            results.append({"role": "tool", "tool_call_id": call_id, "content": call.result})
        said["tool_calls"] = calls
        return [said, *results]

    def take(self, event: Json) -> None:
        self.is_from_ollama |= event.get("system_fingerprint") == "fp_ollama"
        if usage := event.get("usage"):
            self._count(usage, "prompt_tokens")
        if not event.get("choices"):
            return
        self._has_choice = True
        choice = event["choices"][0]
        delta = choice.get("delta") or choice.get("message") or {}
        if text := delta.get("content") or delta.get("refusal"):
            self.pieces.append(text if isinstance(text, str) else "".join(part.get("text", "") for part in text))
            self.written += len(self.pieces[-1])
        for name in ("reasoning_content", "reasoning"):
            if isinstance(delta.get(name), str):
                self._reasoning.setdefault(name, []).append(delta[name])
                self.written += len(delta[name])
        for detail in delta.get("reasoning_details") or ():
            self._take_detail(detail)
        for fragment in delta.get("tool_calls") or ():
            self._take_fragment(fragment)
        if reason := choice.get("finish_reason"):
            if reason in ("error", "abort", "insufficient_system_resource"):
                raise ProviderError(f"the answer ended with {reason}")
            self.finished = True
            self.cut_off |= reason in ("length", "content_filter")

    def end(self) -> None:
        self.finished = self._has_choice  # Snowflake gives no finish reason.

    def _take_detail(self, detail: Json) -> None:
        """Add a part of OpenRouter's reasoning to the block that it continues, or begin a new block."""
        last = self._details[-1][0] if self._details else {}
        if detail.get("type") in _DETAIL_TEXT and all(last.get(key) == detail.get(key) for key in ("type", "index")):
            self._details[-1].append(detail)
        else:
            self._details.append([detail])
        self.written += 1 + len(detail.get("text") or detail.get("summary") or detail.get("data") or "")

    def _take_fragment(self, fragment: Json) -> None:
        """Add a streamed piece to its call."""
        function = fragment.get("function") or {}
        index = fragment.get("index")
        call_id = fragment.get("id") or ""
        name = function.get("name") or ""
        arguments = function.get("arguments") or ""

        call = self._call_for(index, call_id, name)
        self._at_index[index] = call
        self._at_index[None] = call  # A fragment with no index continues the latest call.
        call.id = call.id or call_id
        call.name = call.name or str(name)
        call.pieces.append(arguments if isinstance(arguments, str) else to_json(arguments))
        call.signature = fragment.get("extra_content") or call.signature
        self.written += 1 + len(name) + len(call.pieces[-1])

    def _call_for(self, index: int | None, call_id: str, name: str) -> _Call:
        """The call that a fragment continues or begins. Indexes and ids may be missing or repeated."""
        call = self._at_index.get(index)
        if index is None and call_id and not name:
            call = next((known for known in reversed(self._calls) if known.id == call_id), call)
        if call is None:
            return self._begin_call()
        if not name:
            return call
        has_other_id = call_id not in ("", call.id)
        if call.name and (name != call.name or has_other_id):
            return self._begin_call()
        # Some servers repeat the name in every fragment, so the cheap test comes before the parse.
        may_be_closed = call.pieces and call.pieces[-1].rstrip()[-1:] in ("", "}")
        if may_be_closed and _is_whole_object(call.arguments):
            return self._begin_call(may_be_echo=True)
        return call

    def _begin_call(self, may_be_echo: bool = False) -> _Call:
        call = _Call(may_be_echo=may_be_echo)
        self._calls.append(call)
        return call

    def _real_calls(self) -> list[_Call]:
        return [call for call in self._calls if call.name and (call.arguments or not call.may_be_echo)]

    def calls(self) -> list[ProposedCall]:
        return [ProposedCall(call.name, call.arguments) for call in self._real_calls()]

    def extra(self) -> Json:
        fields: Json = {name: well_formed("".join(parts)) for name, parts in self._reasoning.items()}
        if self._details:
            fields["reasoning_details"] = list(map(_joined, self._details))
        extra: Json = {"fields": fields} if fields else {}
        signatures = [call.signature for call in self._real_calls()]
        if any(signatures):
            extra["signatures"] = signatures
        return extra


def _joined(parts: list[Json]) -> Json:
    """One block of reasoning. OpenRouter streams it in parts, and wants it back whole."""
    whole = parts[0] | {key: value for part in parts for key, value in part.items() if value}
    if text_key := _DETAIL_TEXT.get(whole.get("type", "")):
        whole[text_key] = well_formed("".join(part.get(text_key) or "" for part in parts))
    return whole


def _user(message: UserMessage, images: Mapping[Path, str]) -> Json:
    text, urls = text_and_images(message, images)
    parts = [{"type": "image_url", "image_url": {"url": url}} for url in urls]
    return {"role": "user", "content": [{"type": "text", "text": text}, *parts] if parts else text}


def _tool_choice(may_call: bool | Force) -> object:
    if isinstance(may_call, Force):
        return {"type": "function", "function": {"name": wire_name(may_call.name)}} if may_call.name else "required"
    return None if may_call else "none"


def _is_whole_object(arguments: str) -> bool:
    try:
        return isinstance(json.loads(arguments), dict)
    except ValueError:
        return False
