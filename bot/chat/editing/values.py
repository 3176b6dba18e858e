"""From what a person typed for an argument to its value, by the kinds of value that the argument takes.

This runs none of the tool's code, so it can answer at once. The tool checks the result later.
"""

import contextlib
import json
import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from pydantic_core import from_json

from bot.chat.editing.pairs import Pair
from bot.core.credentials import has_mask, masked
from bot.core.forms import LONGEST_NAME, LONGEST_VALUE
from bot.core.records import Json
from bot.core.texts import English
from bot.core.visible import excerpt, literal

_KINDS = {
    type(None): "null",
    bool: "boolean",
    int: "integer",
    float: "number",
    str: "string",
    list: "array",
    dict: "object",
}
_SURROGATE = re.compile("[\ud800-\udfff]")


class Unreadable(Exception):
    """What was typed is no value for its argument. The text is for whoever typed it."""

    def __init__(self, text: str, name: str = "") -> None:
        super().__init__(text)
        self.name = name


@dataclass(frozen=True)
class Arguments:
    """A call's arguments as they are, and their tool's schema."""

    present: Json
    schema: Json
    say: English

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys([*self.present, *self.schema.get("properties", {})]))

    @cached_property
    def shown(self) -> Json:
        """The present arguments, with their credentials masked."""
        return dict(masked(self.present))

    def fits_in_form(self, name: str) -> bool:
        """Whether a field could hold the argument as it is. A mask in it would come back as the value."""
        is_masked = self.shown.get(name) != self.present.get(name)
        return 0 < len(name) <= LONGEST_NAME and len(self.as_field(name)) <= LONGEST_VALUE and not is_masked

    def read(self, pairs: Iterable[Pair]) -> Json:
        """The new values in a reply, by the arguments' own names."""
        values: Json = {}
        for pair in pairs:
            name = self._name_for(pair.name)
            if name in values:
                raise Unreadable(self.say.edit_twice.format(name=excerpt(name, 64)))
            values[name] = self._value(name, pair.text, is_text=pair.quoted)
        return values

    def as_field(self, name: str) -> str:
        """What an argument's field in a form holds at first: text as it is, nothing for null, and the rest as JSON."""
        value = self.present.get(name)
        if value is None or isinstance(value, str):
            return value or ""
        return json.dumps(value, ensure_ascii=False)

    def read_fields(self, fields: Iterable[tuple[str, str]]) -> Json:
        """The values in a form that were changed. A platform may trim the others, or change their line ends."""
        values: Json = {}
        for name, text in fields:
            if name in self.names and text.strip().splitlines() != self.as_field(name).strip().splitlines():
                is_cleared = not text.strip() and "null" in self._kinds_of(name)
                is_text = isinstance(self.present.get(name), str)
                values[name] = None if is_cleared else self._value(name, text, is_text)
        return values

    def description_of(self, name: str) -> str:
        schema = self.schema.get("properties", {}).get(name)
        return str(schema.get("description", "")) if isinstance(schema, dict) else ""

    def _name_for(self, typed: str) -> str:
        """The argument that is meant. A phone may have given its name a capital."""
        matches = [typed] if typed in self.names else [name for name in self.names if name.lower() == typed.lower()]
        if len(matches) != 1:
            names = excerpt(", ".join(self.names), 500)
            raise Unreadable(self.say.edit_no_such_name.format(name=excerpt(typed, 64), names=names))
        return matches[0]

    def _value(self, name: str, text: str, is_text: bool) -> object:
        """JSON of a kind that the argument takes, or else text. An order number stays text, and a decimal exact."""
        if has_mask(text):  # It would take the place of the credential.
            raise Unreadable(self.say.edit_has_mask.format(name=excerpt(name, 64)), name)
        kinds = self._kinds_of(name)
        takes_text = "string" in kinds and not _SURROGATE.search(text)
        if takes_text and is_text:
            return text
        for spelling in (text,) if takes_text else (text, _tidied(text)):
            with contextlib.suppress(ValueError):
                value = from_json(spelling.encode(), allow_inf_nan=False)
                kind = _KINDS[type(value)]
                stays_text = takes_text and kind in ("integer", "number") and isinstance(self.present.get(name), str)
                if kind in kinds and not stays_text:
                    return value
        if takes_text:
            return text
        wanted = next((words for kind, words in self.say.edit_kinds.items() if kind in kinds), "JSON")
        now = excerpt(literal(self.shown.get(name)), 100)
        mistake = self.say.edit_wrong_kind.format(name=excerpt(name, 64), kind=wanted, now=now)
        raise Unreadable(mistake, name)

    def _kinds_of(self, name: str) -> set[str]:
        return _kinds_in(self.schema.get("properties", {}).get(name))


def _kinds_in(schema: object) -> set[str]:
    """The kinds of JSON value that a schema takes. Where it does not plainly say, all of them."""
    match schema:
        case {"type": "number"}:
            return {"number", "integer"}
        case {"type": str(kind)}:
            return {kind}
        case {"type": list(kinds)}:
            return {each for kind in kinds for each in _kinds_in({"type": kind})}
        case {"anyOf": list(choices)} | {"oneOf": list(choices)}:
            return {kind for choice in choices for kind in _kinds_in(choice)}
        case _:
            return set(_KINDS.values())


def _tidied(text: str) -> str:
    """A number or a word without the wide digits, the capital or the full stop that a keyboard may have given it."""
    is_one_word = not text.lstrip().startswith(("[", "{"))
    return unicodedata.normalize("NFKC", text).lower().rstrip(" .,;。") if is_one_word else text
