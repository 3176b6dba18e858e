"""Which of a call's destinations its requester wrote themselves."""

import json
import re
from collections.abc import Collection, Iterator
from functools import lru_cache

from bot.core.records import Json
from bot.core.verdicts import Destination, Exposure

MOST_DESTINATIONS = 100
"""A call that has more counts as having written none."""
_MOST_PLACES = 200
"""At which a value is tried in a message, so that a repetitive one cannot hold up the store."""
_FEWEST_DIGITS = 5
"""So that "June 13" does not stand for file 13."""
_JOINED = re.compile(r"[@._+/-]?[a-z0-9]")


def destinations(
    arguments: Json, names: Collection[str], schema: Json, whole: Collection[str] = ()
) -> list[Destination]:
    """The values of the named arguments. A string is split at commas, unless it is among the `whole`."""
    fields = set(_fields(schema)) if names else set()
    found: list[Destination] = []
    for name in names:
        for value in values_in(arguments.get(name), fields):
            parts = [value] if value in whole else value.split(",")
            found += [(name, part.strip()) for part in parts if part.strip()]
    return list(dict.fromkeys(found))


def unwritten(found: list[Destination], exposure: Exposure) -> tuple[Destination, ...]:
    """The destinations that neither the requester wrote nor a page linked to."""
    if len(found) > MOST_DESTINATIONS:
        return tuple(found[:MOST_DESTINATIONS])
    message = fold_message(exposure.own_words) if found else ""
    return tuple(
        (name, value)
        for name, value in found
        if value not in exposure.linked and (is_short_number(value) or not stands_in(message, value))
    )


def short_numbers(found: Collection[Destination], exposure: Exposure) -> tuple[str, ...]:
    """The values that the requester did write, but that are too short to count."""
    message = fold_message(exposure.own_words) if found else ""
    return tuple(value for _, value in found if is_short_number(value) and stands_in(message, value))


def stands_in(folded: str, value: str) -> bool:
    """Whether the value stands in a folded message as a whole, not joined to more letters or digits."""
    value = fold(value)
    start = -1
    for _ in range(_MOST_PLACES):
        if (start := folded.find(value, start + 1)) < 0:
            break
        before = folded[max(0, start - 2) : start][::-1]
        if not _JOINED.match(before) and not _JOINED.match(folded, start + len(value)):
            return True
    return False


def fold(text: str) -> str:
    """The text in lower case. Not by `lower` alone, which turns the Kelvin sign into k: another address."""
    return text.lower() if text.isascii() else "".join(c.lower() if c.lower().upper() == c else c for c in text)


@lru_cache(maxsize=8)
def fold_message(own_words: str) -> str:
    """Folded once for all the calls of a reply, which are judged in one transaction."""
    return fold(own_words)


def values_in(value: object, fields: Collection[str] = ()) -> Iterator[str]:
    """Every value inside this one, as text. A key counts too, unless it is among the tool's own `fields`."""
    match value:
        case dict():
            for key, inner in value.items():
                yield from values_in([inner] if key in fields else [key, inner], fields)
        case list():
            for item in value:
                yield from values_in(item, fields)
        case str():
            yield value
        case bool():
            yield str(int(value))  # No word stands for it.
        case int() | float():
            yield json.dumps(value)


def is_short_number(value: str) -> bool:
    return not any(map(str.isalpha, value)) and sum(map(str.isdigit, value)) < _FEWEST_DIGITS


def _fields(schema: object) -> Iterator[str]:
    """The names of the properties that a JSON Schema declares, at any depth."""
    if isinstance(schema, dict):
        yield from schema["properties"] if isinstance(schema.get("properties"), dict) else ()
        schema = list(schema.values())
    for part in schema if isinstance(schema, list) else ():
        yield from _fields(part)
