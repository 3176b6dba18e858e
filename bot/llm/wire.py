"""What the two wire formats, Chat Completions and Responses, have in common."""

import base64
import mimetypes
import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

from bot.core.history import AssistantMessage, UserMessage
from bot.core.records import Json
from bot.llm.base import ProposedCall, Request
from bot.llm.habits import Habit, Habits
from bot.llm.schemas import strict_fields, to_json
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
    habits: Habits = frozenset()

    def replayed(self, message: AssistantMessage) -> Json:
        own = message.extra.get("source") == self.source
        return message.extra if own and Habit.NO_REASONING not in self.habits else {}

    def strict_form(self, tool: ToolSpec) -> str | None:
        return strict_fields(tool) if self.strict and Habit.NO_STRICT not in self.habits else None


class Wire(ABC):
    """One request in one wire format, and its reply as far as it has come."""

    path: ClassVar[str]

    def __init__(self, target: Target) -> None:
        self.target = target
        self.pieces: list[str] = []
        self.finished = False
        self.cut_off = False
        self.tokens: int | None = None

    @abstractmethod
    def body(self, request: Request, images: Mapping[Path, str]) -> bytes: ...

    @abstractmethod
    def take(self, event: Json) -> None: ...

    @abstractmethod
    def calls(self) -> list[ProposedCall]: ...

    @abstractmethod
    def extra(self) -> Json: ...

    def text(self) -> str:
        return well_formed("".join(self.pieces))

    def _encode(self, body: Json, tools: Iterable[str], tool_choice: object) -> bytes:
        target = self.target
        body["model"] = target.model
        if Habit.NO_STREAM not in target.habits:
            body["stream"] = True
        if target.temperature is not None and Habit.NO_TEMPERATURE not in target.habits:
            body["temperature"] = target.temperature
        listed = ",".join(tools)
        if listed and tool_choice and Habit.NO_TOOL_CHOICE not in target.habits:
            body["tool_choice"] = tool_choice
        # The tools are most of a short request, so their JSON is made once and spliced in.
        text = f'{to_json(body)[:-1]},"tools":[{listed}]}}' if listed else to_json(body)
        return text.encode(errors="replace")


def well_formed(text: str) -> str:
    """Joins the halves of a character that came in two chunks, and replaces a half that came alone."""
    return text if text.isascii() else text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def legal_name(name: str) -> str:
    """A model can make up a name that its own server refuses to be sent back."""
    return re.sub(r"[^A-Za-z0-9_-]", "_", name)[:64] or "_"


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
