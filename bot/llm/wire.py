"""What the two wire formats, Chat Completions and Responses, have in common."""

import base64
import itertools
import mimetypes
import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

from bot.core.history import AssistantMessage, UserMessage
from bot.core.records import Json
from bot.llm.base import ProposedCall, Request
from bot.llm.quirks import Quirk, Quirks
from bot.llm.schemas import strict_fields, to_json
from tools._host import ToolSpec

_THOUGHTS = re.compile(r"(?:\s*+(?:<think>.*?(?:</think>|\Z)|</think>))*+", re.DOTALL)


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

    def replayed(self, message: AssistantMessage) -> Json:
        own = message.extra.get("source") == self.source
        return message.extra if own and Quirk.NO_REASONING not in self.quirks else {}

    def strict_form(self, tool: ToolSpec) -> str | None:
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
        self.tokens = self.input_tokens = self.cached_tokens = 0
        """As the provider counts them, if it does."""

    @abstractmethod
    def body(self, request: Request, images: Mapping[Path, str]) -> bytes: ...

    @abstractmethod
    def take(self, event: Json) -> None: ...

    @abstractmethod
    def end(self) -> None:
        """The server has marked the end of its answer."""

    @abstractmethod
    def calls(self) -> list[ProposedCall]: ...

    @abstractmethod
    def extra(self) -> Json: ...

    def text(self) -> str:
        """Without the reasoning that opens it. Anywhere else, <think> tags are text."""
        return _THOUGHTS.sub("", well_formed("".join(self.pieces)), count=1).strip()

    def draft(self) -> str:
        """Holds back a start that may yet become a tag."""
        text = self.text()
        return "" if "<think>".startswith(text) or "</think>".startswith(text) else text

    def _count(self, usage: Json, read: str) -> None:
        """`read` is the format's name for the tokens that the model read."""
        self.tokens, self.input_tokens = int(usage.get("total_tokens") or 0), int(usage.get(read) or 0)
        self.cached_tokens = int((usage.get(f"{read}_details") or {}).get("cached_tokens") or 0)

    def _encode(self, body: Json, tools: Iterable[str], tool_choice: object) -> bytes:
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
    """For one request. Mistral takes only nine letters or digits, and nothing is ever looked up by these."""
    return map("call{:05}".format, itertools.count())


def read_images(paths: Iterable[Path]) -> dict[Path, str]:
    """Data URLs of those that are still there."""
    urls = {}
    for path in paths:
        try:
            data = base64.b64encode(path.read_bytes()).decode()
        except OSError:
            continue
        urls[path] = f"data:{mimetypes.guess_type(path)[0] or 'image/jpeg'};base64,{data}"
    return urls


def text_and_images(message: UserMessage, images: Mapping[Path, str]) -> tuple[str, list[str]]:
    if not message.images:
        return message.text, []
    notes = [f"[The image {p.name} was attached, but you cannot see it.]" for p in message.images if p not in images]
    return "\n".join([message.text, *notes]), [images[path] for path in message.images if path in images]
