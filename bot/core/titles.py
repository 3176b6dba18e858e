"""A call's name for people. `bot.policy.titles` gives a call its title, and this words it."""

import json
import re
from collections.abc import Mapping
from itertools import islice
from string import Formatter

from bot.core.call import Call
from bot.core.credentials import masked
from bot.core.records import Json
from bot.core.texts import words
from bot.core.visible import excerpt, literal

_VALUE_ROOM = 60
_FIRST_ARGUMENTS = 3
_LIKE_A_QUOTE = re.compile("[ʺ˝ˮ״“”„‟″‶❝❞〃〝〞〟＂]")


def title_of(call: Call, language: str = "en") -> str:
    """What the call will do, on one line that is safe to show. Only the built-in tools' titles are translated."""
    title = call.title
    if not title.template:
        return plain_title(call.tool, json.loads(call.arguments), title.values)
    template = words(language).titles.get(title.template, title.template)
    return "".join(text + (title.values[name] if name else "") for text, name, _, _ in Formatter().parse(template))


def title_with_id(call: Call, language: str) -> str:
    """The first line of a notice about a request."""
    return words(language).titled_request.format(title=title_of(call, language), request=call.short_id)


def plain_title(tool: str, arguments: Json, worded: Mapping[str, str] | None = None) -> str:
    """The tool and its first arguments. Those in `worded` are shown as they stand there."""
    worded = worded or {}
    shown = [
        f"{name if re.fullmatch(r'[A-Za-z_][A-Za-z0-9_]{0,39}', name) else quoted(name)}="
        + (worded.get(name) or quoted(value))
        for name, value in islice(masked(arguments).items(), _FIRST_ARGUMENTS)
    ]
    more = ["…"] if len(arguments) > _FIRST_ARGUMENTS else []
    return " ".join([excerpt(tool, 100), *shown, *more])


def quoted(value: object) -> str:
    """A value for a title: short, on one line, and with no way out of its quotes. What is left out reads "…"."""
    whole = _literal(value)
    if len(whole) <= _VALUE_ROOM:
        return whole
    match value:
        case str():
            return _both_ends(value)
        case [first, *rest] if not isinstance(first, list):
            return f"[{quoted(first)}, … +{len(rest)}]" if rest else f"[{quoted(first)}]"
        case list():
            return "[…]"
        case dict():
            return "{…}"
        case _:
            return f"{whole[:_VALUE_ROOM]}…"


def _both_ends(text: str) -> str:
    """The end of an address or a path says as much as its start."""
    length = _VALUE_ROOM // 2
    while len(shown := f"{_literal(text[:length])}…{_literal(text[-length:])}") > _VALUE_ROOM:
        length -= 1
    return shown


def _literal(value: object) -> str:
    if isinstance(value, str):
        value = value[:_VALUE_ROOM]  # With its quotes, that is already too long to be shown.
    return _LIKE_A_QUOTE.sub(lambda found: f"\\u{ord(found[0]):04x}", literal(value))
