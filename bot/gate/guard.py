"""Which of a call's destinations its requester wrote themselves. Pure."""

import json
import re
from collections.abc import Collection, Iterator

from bot.core.records import Exposure, Json

MOST_DESTINATIONS = 100
"""A call that has more is never typed."""
_FEWEST_DIGITS = 5
"""So that "June 13" does not stand for file 13."""
_JOINED_BEFORE = r"(?<![a-z0-9])(?<![a-z0-9][@._+/-])"
_JOINED_AFTER = r"(?![@._+/-]?[a-z0-9])"


def destinations(arguments: Json, names: Collection[str], whole: Collection[str] = ()) -> list[tuple[str, str]]:
    """Each value with its argument's name. A string is split at commas, unless it is among the `whole`."""
    values = [(name, value) for name in names for value in _values(arguments.get(name))]
    split = [
        (name, part.strip()) for name, value in values for part in ([value] if value in whole else value.split(","))
    ]
    return list(dict.fromkeys((name, value) for name, value in split if value))


def untyped(found: list[tuple[str, str]], exposure: Exposure) -> tuple[tuple[str, str], ...]:
    if len(found) > MOST_DESTINATIONS:
        return tuple(found[:MOST_DESTINATIONS])
    words = _fold(exposure.own_words) if found else ""
    return tuple(
        (name, value) for name, value in found if value not in exposure.linked and not _stands_in(words, value)
    )


def _stands_in(words: str, value: str) -> bool:
    if not any(map(str.isalpha, value)) and sum(map(str.isdigit, value)) < _FEWEST_DIGITS:
        return False
    folded = _fold(value)
    return folded in words and bool(re.search(_JOINED_BEFORE + re.escape(folded) + _JOINED_AFTER, words))


def _fold(text: str) -> str:
    """Not `lower`, which turns the Kelvin sign into k: that would be another address."""
    return text.lower() if text.isascii() else "".join(c.lower() if c.lower().upper() == c else c for c in text)


def _values(value: object) -> Iterator[str]:
    match value:
        case dict():
            yield from _values(list(value.values()))
        case list():
            for item in value:
                yield from _values(item)
        case str():
            yield value
        case bool():
            yield str(int(value))  # No word stands for it.
        case int() | float():
            yield json.dumps(value)
