"""Reading `name=value` pairs as people type them, on a phone too."""

import contextlib
import json
import re
from collections.abc import Iterator
from typing import NamedTuple

_NAME = r"[^\W\d][\w.-]{0,99}"
_BETWEEN = r"[\s,;，；、]{1,20}+(?:and\s++)?"
_END = r"[\s,;.，；。]{0,20}+\Z"
_FIRST = re.compile(rf"\s*+({_NAME})\s*+([=＝:：])")
_OPENING, _CLOSING = "\"'`“”„‘’«「『", "\"'`“”‘’»」』"
_STRAIGHTENED = str.maketrans("“”„，", '""",')


class Pair(NamedTuple):
    name: str
    text: str
    """The value, less any quotes around it. A list or an object is JSON."""
    quoted: bool = False


def starts_with_pair(text: str) -> bool:
    return bool(_FIRST.match(text))


def read_pairs(text: str) -> Iterator[Pair]:
    """The pairs in a text that starts with one. They may all be written `name: value` instead, as on a card.

    A value without quotes runs up to the next pair.
    """
    first = found = _FIRST.match(text)
    signs = "=＝" if first and first[2] in "=＝" else ":："
    following = re.compile(rf"{_BETWEEN}({_NAME})[ \t]*+[{signs}](?!//)")
    while found:
        name = found[1]
        start = len(text) - len(text[found.end() :].lstrip())
        if following.match(text, found.end()):
            value, quoted, end = "", False, found.end()
        else:
            value, quoted, end = _value_at(text, start, following)
        yield Pair(name, value, quoted)
        found = following.match(text, end)


def _value_at(text: str, start: int, following: re.Pattern[str]) -> tuple[str, bool, int]:
    """The value that starts here, whether it was in quotes, and where it ends."""
    boundary = re.compile(f"(?={following.pattern}|{_END})")
    if text.startswith(('"', "[", "{"), start):
        for spelling in (text, text.translate(_STRAIGHTENED)):
            with contextlib.suppress(ValueError, RecursionError):
                value, end = json.JSONDecoder().raw_decode(spelling, start)
                if boundary.match(text, end) and not isinstance(value, str):
                    return spelling[start:end], False, end
                if boundary.match(text, end) and spelling is text:
                    return value, True, end
    in_quotes = re.compile(f"[{_OPENING}](.*?)[{_CLOSING}]{boundary.pattern}", re.DOTALL)
    if quoted := in_quotes.match(text, start):
        return quoted[1], True, quoted.end()
    later = following.search(text, start)
    end = later.start() if later else len(text)
    return text[start:end].strip(), False, end
