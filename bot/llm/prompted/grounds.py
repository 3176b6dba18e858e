"""Whether the conversation gives grounds for a call.

The checks are blunt, so each gives way wherever a value could have been worked out from what was said.
"""

import re
from collections.abc import Iterator

from bot.core.history import AssistantMessage
from bot.core.records import Json
from bot.llm.base import Request
from tools._host import ToolSpec

_QUANTITY = re.compile(
    r"\d|\b(?:zero|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|\w+teen|(?:twen|thir|for|fif|six|seven"
    r"|eigh|nine)ty|hundred|thousand|\w+illion|dozen|half|quarter|twice|double|couple|first|second|third|minute|hour"
    r"|day|week|month|year|decade|tomorrow|yesterday)s?\b"
)
_FILLER = {"and", "the", "for", "from", "with", "that", "this", "what", "get", "its", "any", "are", "can", "how"}
_LONGEST_NAME = 3
"""In words. Anything longer is something that the model composed, such as a letter or a query."""


def words(value: object) -> list[str]:
    """The words and numbers in a JSON value, leaving out its keys."""
    if isinstance(value, dict | list):
        return [word for item in (value.values() if isinstance(value, dict) else value) for word in words(item)]
    return re.findall(r"[^\W\d_]+|\d+", str(value).lower())


class Grounds:
    def __init__(self, request: Request) -> None:
        said = "\n".join(_said(request)).lower()
        self._said = _stems(said)
        # The system prompt may name a town or an account. Its numbers are only the date.
        self._known = self._said | _stems(request.system)
        self._has_numbers = bool(_QUANTITY.search(said))
        self._may_translate = any(letter.isalpha() and not letter.isascii() for letter in set(said))

    def support(self, tool: ToolSpec, arguments: Json) -> bool:
        fields, required = tool.parameters.get("properties", {}), tool.parameters.get("required", [])
        if arguments.keys() - fields.keys():
            return True  # Perhaps only misspelt, which the tool's own validation will explain to the model.
        if any(name not in arguments for name in required):
            return False
        if self._may_translate or not required:
            return True
        related = self._has_numbers or bool(self._said & _stems([tool.name, tool.description, arguments]))
        return related and all(_is_choice(fields.get(name)) or self._could_know(arguments[name]) for name in required)

    def _could_know(self, value: object) -> bool:
        match value:
            case int() | float():
                return value in (0, 1) or self._has_numbers
            case str() if not value.isupper():  # Capitals are codes: USD for dollars.
                parts = words(value)
                if not 0 < len(parts) <= _LONGEST_NAME or (self._has_numbers and any(map(str.isdigit, parts))):
                    return True
                return any(part[:3] in self._known or part in _FILLER for part in parts)
            case [_, *_]:
                return any(map(self._could_know, value))
        return True


def _said(request: Request) -> Iterator[str]:
    for message in request.messages:
        yield message.text
        if isinstance(message, AssistantMessage):
            yield from (f"{call.arguments} {call.result}" for call in message.calls)


def _stems(value: object) -> set[str]:
    return {word[:3] for word in words(value) if word not in _FILLER}


def _is_choice(field: object) -> bool:
    return isinstance(field, dict) and bool(field.keys() & {"enum", "const", "$ref", "anyOf"})
