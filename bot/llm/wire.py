"""What the two wire formats, Chat Completions and Responses, have in common."""

import base64
import itertools
import mimetypes
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

from bot.core.history import AssistantMessage, UserMessage
from bot.core.records import Json
from bot.llm.base import ModelRequest, ProposedCall
from bot.llm.quirks import Quirk, Quirks
from bot.llm.schemas import strict_fields, to_json
from bot.llm.thoughts import may_become_marker, without_thoughts
from tools._host import ToolSpec


@dataclass(frozen=True)
class Target:
    """The model that a request is written for."""

    model: str
    source: str
    """Marks the `extra` that this model wrote. Another's means nothing to it, and may be refused."""
    temperature: float | None
    max_tokens: int | None
    strict: bool
    quirks: Quirks = frozenset()

    def extra_to_replay(self, message: AssistantMessage) -> Json:
        """The message's `extra`, if this model wrote it and takes it back."""
        own = message.extra.get("source") == self.source
        return message.extra if own and Quirk.NO_REASONING not in self.quirks else {}

    def strict_form(self, tool: ToolSpec) -> str | None:
        """The tool's fields in OpenAI's strict form, if both the tool and the server allow that."""
        return strict_fields(tool) if self.strict and Quirk.NO_STRICT not in self.quirks else None


class Wire(ABC):
    """One request in one wire format, and its reply as far as it has come."""

    path: ClassVar[str]

    def __init__(self, target: Target) -> None:
        self.target = target
        self.pieces: list[str] = []
        self.written = 0
        """Characters of text, reasoning and calls so far."""
        self.finished = False
        self.cut_off = False
        self.is_from_ollama = False
        self.tokens = self.input_tokens = self.cached_tokens = 0
        """As the provider counts them, if it does."""

    @abstractmethod
    def body(self, request: ModelRequest, images: Mapping[Path, str]) -> bytes:
        """The request as JSON. `images` has a data URL for each picture that is to be sent."""

    @abstractmethod
    def take(self, event: Json) -> None:
        """Add one event to the reply."""

    @abstractmethod
    def end(self) -> None:
        """The server has marked the end of its answer."""

    @abstractmethod
    def calls(self) -> list[ProposedCall]:
        """The reply's calls, under their names on the wire."""

    @abstractmethod
    def extra(self) -> Json:
        """What the provider wants back with this reply in later requests, such as its reasoning."""

    def text(self) -> str:
        return without_thoughts(well_formed("".join(self.pieces)))

    def draft(self) -> str:
        """The text to show so far. A start that may yet become a tag is held back."""
        text = self.text()
        return "" if may_become_marker(text) else text

    def _count(self, usage: Json, input_key: str) -> None:
        """Note the provider's token counts. `input_key` is the format's name for those that the model read."""
        details = usage.get(f"{input_key}_details") or {}
        self.tokens = int(usage.get("total_tokens") or 0)
        self.input_tokens = int(usage.get(input_key) or 0)
        self.cached_tokens = int(details.get("cached_tokens") or 0)

    def _encode(self, body: Json, tools: Iterable[str], tool_choice: object) -> bytes:
        """The body as JSON, with the fields that both formats share. Each of `tools` is JSON already."""
        target = self.target
        body["model"] = target.model
        if Quirk.NO_STREAM not in target.quirks:
            body["stream"] = True
        if target.temperature is not None and Quirk.NO_TEMPERATURE not in target.quirks:
            body["temperature"] = target.temperature
        listed = ",".join(tools)
        if listed and tool_choice and Quirk.NO_TOOL_CHOICE not in target.quirks:
            body["tool_choice"] = tool_choice
        # The tools are most of a short request, so their JSON is made once and spliced in.
        text = f'{to_json(body)[:-1]},"tools":[{listed}]}}' if listed else to_json(body)
        return text.encode(errors="replace")


def well_formed(text: str) -> str:
    """Joins the halves of a character that came in two chunks, and replaces a half that came alone."""
    return text if text.isascii() else text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def call_ids() -> Iterator[str]:
    """Ids for the calls in one request. Mistral takes only nine letters or digits, and we look nothing up by them."""
    return map("call{:05}".format, itertools.count())


def read_images(paths: Iterable[Path]) -> dict[Path, str]:
    """A data URL for each of these images that is still there."""
    urls = {}
    for path in paths:
        try:
            data = base64.b64encode(path.read_bytes()).decode()
        except OSError:
            continue
        urls[path] = f"data:{mimetypes.guess_type(path)[0] or 'image/jpeg'};base64,{data}"
    return urls


def text_and_images(message: UserMessage, images: Mapping[Path, str]) -> tuple[str, list[str]]:
    """The message's text, with a note for each image that is not sent, and the URLs of those that are."""
    if not message.images:
        return message.text, []
    notes = [f"[The image {p.name} was attached, but you cannot see it.]" for p in message.images if p not in images]
    return "\n".join([message.text, *notes]), [images[path] for path in message.images if path in images]
