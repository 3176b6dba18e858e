"""Reads and scores cases of the Berkeley Function Calling Leaderboard."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import permutations
from pathlib import Path
from typing import Any

from bot.core.history import AssistantMessage, UserMessage
from bot.core.records import Json
from bot.llm.base import ModelRequest, ProposedCall
from tools._host import ToolSpec

_TYPES = {"dict": "object", "float": "number", "tuple": "array", "any": "string"}


@dataclass(frozen=True)
class Case:
    id: str
    category: str
    request: ModelRequest
    expected: tuple[tuple[str, Json], ...]
    """Each call's name, and the accepted values of each argument. An accepted "" means that it may be left out."""

    def is_right(self, calls: Sequence[ProposedCall]) -> bool:
        return len(calls) == len(self.expected) and any(
            all(self._fits(call, *wanted) for call, wanted in zip(order, self.expected, strict=True))
            for order in permutations(calls)
        )

    def _fits(self, call: ProposedCall, name: str, accepted: Json) -> bool:
        if call.name != name:
            return False
        try:
            arguments = json.loads(call.arguments)
        except ValueError:
            return False
        required = next(tool.parameters.get("required", []) for tool in self.request.tools if tool.name == name)
        return _equals(arguments, accepted) and all(key in arguments for key in required)


def load(file: Path) -> list[Case]:
    with file.open(encoding="utf-8-sig") as lines:
        return [_case(json.loads(line)) for line in lines if line.strip()]


def _case(row: Json) -> Case:
    said = row["question"][0]
    request = ModelRequest(
        "\n".join(message["content"] for message in said if message["role"] == "system"),
        tuple(
            (UserMessage if m["role"] == "user" else AssistantMessage)(m["content"])
            for m in said
            if m["role"] != "system"
        ),
        tuple(ToolSpec(_name(f["name"]), f["description"], _schema(f["parameters"])) for f in row["function"]),
    )
    expected = tuple((_name(name), accepted) for call in row["ground_truth"] for name, accepted in call.items())
    return Case(row["id"], row["category"], request, expected)


def _name(name: str) -> str:
    """Servers refuse a dot in a tool's name, and `@tool` never makes one."""
    return name.replace(".", "_")


def _schema(node: Any) -> Any:
    if not isinstance(node, dict):
        return node
    return {
        key: _TYPES.get(value, value) if key == "type" and isinstance(value, str) else _schema(value)
        for key, value in node.items()
    }


def _equals(value: object, wanted: object) -> bool:
    match value, wanted:
        case dict(given), dict(accepted):
            return given.keys() <= accepted.keys() and all(
                any(_equals(given[key], option) for option in options) if key in given else "" in options
                for key, options in accepted.items()
            )
        case list(items), list(wanted_items):
            return len(items) == len(wanted_items) and all(map(_equals, items, wanted_items))
        case str(text), str(wanted_text):
            return _plain(text) == _plain(wanted_text)
    return value == wanted and (type(value) is type(wanted) or (type(value), type(wanted)) == (int, float))


def _plain(text: str) -> str:
    return re.sub(r"[ ,./\-_*^]", "", text).lower()
