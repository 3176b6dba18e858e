"""OpenAI's Responses format, used without any state on the server."""

from collections.abc import Mapping
from pathlib import Path

from bot.core.history import AssistantMessage, UserMessage
from bot.core.records import Json
from bot.llm.base import Force, ModelRequest, ProposedCall
from bot.llm.errors import ProviderError
from bot.llm.quirks import Quirk
from bot.llm.schemas import plain_fields, wire_name
from bot.llm.wire import Target, Wire, call_ids, text_and_images
from tools._host import ToolSpec


class Responses(Wire):
    """One request to /responses, and its reply."""

    path = "/responses"

    def __init__(self, target: Target) -> None:
        super().__init__(target)
        self._items: list[Json] = []
        self._calls: list[ProposedCall] = []
        self._ids = call_ids()

    def body(self, request: ModelRequest, images: Mapping[Path, str]) -> bytes:
        items: list[Json] = []
        for message in request.messages:
            items += [_user(message, images)] if isinstance(message, UserMessage) else self._assistant(message)
        body: Json = {"instructions": request.system, "input": items, "store": False}
        if Quirk.NO_REASONING not in self.target.quirks:
            body["include"] = ["reasoning.encrypted_content"]
        if self.target.max_tokens:
            body["max_output_tokens"] = self.target.max_tokens
        return self._encode(body, map(self._tool, request.tools), _tool_choice(request.may_call))

    def _tool(self, tool: ToolSpec) -> str:
        # Left unsaid, `strict` is on here, and makes every optional argument required.
        strict = self.target.strict_form(tool)
        fields = f'{strict},"strict":true' if strict else f'{plain_fields(tool)},"strict":false'
        return f'{{"type":"function",{fields}}}'

    def _assistant(self, message: AssistantMessage) -> list[Json]:
        extra = self.target.extra_to_replay(message)
        items: list[Json] = list(extra.get("items", ()))
        if message.text:
            phase = {"phase": extra["phase"]} if "phase" in extra else {}
            items.append({"role": "assistant", "content": message.text} | phase)
        results = []
        for call in message.calls:
            call_id = next(self._ids)
            name = wire_name(call.name)
            items.append({"type": "function_call", "call_id": call_id, "name": name, "arguments": call.arguments})
            results.append({"type": "function_call_output", "call_id": call_id, "output": call.result})
        return items + results

    def take(self, event: Json) -> None:
        match event.get("type"):
            case "response.output_text.delta" | "response.refusal.delta":
                self.pieces.append(str(event["delta"]))
                self.written += len(self.pieces[-1])
            case "response.output_item.done":
                self._items.append(event["item"])
            case "response.completed" | "response.incomplete" | "response.failed":
                self._finish(event["response"])
            case None if event.get("object") == "response":
                self._finish(event)

    def end(self) -> None:
        """Does nothing: in this format only the last event proves an answer whole."""

    def _finish(self, response: Json) -> None:
        self._count(response.get("usage") or {}, "input_tokens")
        if response.get("status") == "failed":
            raise ProviderError.from_body(response.get("error"))
        if response.get("status") in ("queued", "in_progress", "cancelled"):
            return
        self._items = response.get("output") or self._items
        messages = [
            "".join(part.get("text") or part.get("refusal") or "" for part in item["content"])
            for item in self._of_type("message")
        ]
        if messages:
            self.pieces[:] = ["\n\n".join(messages)]
        self.written = sum(map(len, self.pieces))
        self._calls = [ProposedCall(str(i["name"]), str(i["arguments"])) for i in self._of_type("function_call")]
        self.finished = True
        self.cut_off = response.get("status") == "incomplete"

    def _of_type(self, kind: str) -> list[Json]:
        return [item for item in self._items if item.get("type") == kind]

    def calls(self) -> list[ProposedCall]:
        return self._calls

    def extra(self) -> Json:
        # Without its encrypted content an item is only a reference, to something that was not stored.
        items = [item for item in self._of_type("reasoning") if item.get("encrypted_content")]
        phases = [item["phase"] for item in self._of_type("message") if item.get("phase")]
        extra: Json = {"items": items} if items else {}
        if phases:
            extra["phase"] = phases[-1]
        return extra


def _user(message: UserMessage, images: Mapping[Path, str]) -> Json:
    text, urls = text_and_images(message, images)
    parts = [{"type": "input_image", "image_url": url, "detail": "auto"} for url in urls]
    return {"role": "user", "content": [{"type": "input_text", "text": text}, *parts] if parts else text}


def _tool_choice(may_call: bool | Force) -> object:
    if isinstance(may_call, Force):
        return {"type": "function", "name": wire_name(may_call.name)} if may_call.name else "required"
    return None if may_call else "none"
