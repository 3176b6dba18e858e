"""Writing a value into a path, a query or a form, so that it stays in its place."""

import json
import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, assert_never
from urllib.parse import quote

from tools._api.schema import Json
from tools._api.tool import ToolError
from tools._remote.rest.operations import PLACEHOLDER

_METHOD_OVERRIDE = "_method"
"""Many frameworks take a parameter of this name for the request's method."""


class Style(StrEnum):
    """OpenAPI's ways to write a list or an object, and two of our own names for JSON."""

    SIMPLE = "simple"
    FORM = "form"
    SPACE_DELIMITED = "spaceDelimited"
    PIPE_DELIMITED = "pipeDelimited"
    DEEP_OBJECT = "deepObject"
    JSON = "json"
    OBJECTS_AS_JSON = "objectsAsJson"


@dataclass(frozen=True)
class Encoding:
    style: Style
    explode: bool = True


def fill_path(template: str, arguments: Json, multi_segment: Collection[str] = ()) -> str:
    """The path with its placeholders filled in. Raises ToolError for a value that would leave its place.

    Args:
        multi_segment: The arguments that may hold slashes, as a file's path does.
    """

    def fill(placeholder: re.Match[str]) -> str:
        name = placeholder[1]
        text = _joined(name, arguments[name], ",")
        # Escaping is not enough: many servers and proxies undo it before they choose a route.
        if "\\" in text or ("/" in text and name not in multi_segment):
            raise ToolError(f"{name}: it goes in the path, so it cannot hold a slash")
        if not all(segment.partition(";")[0].strip(". \t\r\n\0") for segment in text.split("/")):
            raise ToolError(f"{name}: it goes in the path, so no part of it can be empty or only dots")
        return quote(text, safe="," if isinstance(arguments[name], list) else "")

    return PLACEHOLDER.sub(fill, template)


def fits_path(template: str, path: str) -> bool:
    """Whether a server could take this path for one of that template."""
    if template.count("/") != path.count("/"):
        return False
    fixed_parts = PLACEHOLDER.split(template)[::2]
    return bool(re.fullmatch("[^/]+".join(map(re.escape, fixed_parts)), path, re.IGNORECASE))


def form_text(encodings: Mapping[str, Encoding], arguments: Json, reserved: Collection[str]) -> str:
    """The arguments that have an encoding, as a query or a form. No object's key may pose as a `reserved` name."""
    owners = {name.lower(): name for name in (*reserved, _METHOD_OVERRIDE)}
    pairs = []
    for name, value in arguments.items():
        if name not in encodings or value is None:
            continue
        for key, text in _pairs(name, value, encodings[name]):
            if key != name and owners.setdefault(key.strip().lower(), name) != name:
                raise ToolError(f"{name}: the key {key} would be taken for another parameter")
            pairs.append(f"{quote(key, safe='')}={quote(text, safe='')}")
    return "&".join(pairs)


def _pairs(name: str, value: Any, encoding: Encoding) -> Iterator[tuple[str, str]]:
    match encoding.style:
        case Style.JSON:
            yield name, json.dumps(value, ensure_ascii=False)
        case Style.OBJECTS_AS_JSON:
            yield from ((name, _text(item)) for item in (value if isinstance(value, list) else [value]))
        case Style.DEEP_OBJECT:
            yield from _bracketed(name, value)
        case Style.FORM | Style.SIMPLE:
            yield from _exploded(name, value) if encoding.explode else [(name, _joined(name, value, ","))]
        case Style.SPACE_DELIMITED:
            yield from _exploded(name, value) if encoding.explode else [(name, _joined(name, value, " "))]
        case Style.PIPE_DELIMITED:
            yield from _exploded(name, value) if encoding.explode else [(name, _joined(name, value, "|"))]
        case unhandled:
            assert_never(unhandled)


def _exploded(name: str, value: Any) -> Iterator[tuple[str, str]]:
    """A pair for each item of a list, or for each key of an object."""
    members = {_plain_key(name, key): item for key, item in value.items()} if isinstance(value, dict) else {name: value}
    for key, member in members.items():
        items = member if isinstance(member, list) else [member]
        yield from ((key, _text(item)) for item in items if item is not None)


def _bracketed(name: str, value: Any) -> Iterator[tuple[str, str]]:
    """As in `items[0][price]=5`. OpenAPI defines only the first level, and deeper ones follow Stripe's clients."""
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _bracketed(f"{name}[{_plain_key(name, key)}]", item)
    elif isinstance(value, list):
        for index, item in enumerate(value):
            yield from _bracketed(f"{name}[{index}]", item)
    elif value is not None:
        yield name, _text(value)


def _joined(name: str, value: Any, separator: str) -> str:
    if isinstance(value, dict):
        value = [item for pair in value.items() for item in pair]
    if not isinstance(value, list):
        return _text(value)
    texts = [_text(item) for item in value]
    if any(separator in text for text in texts):
        raise ToolError(f"{name}: an item cannot hold {separator!r}, which separates the items")
    return separator.join(texts)


def _plain_key(name: str, key: str) -> str:
    if not key or re.search(r"[\[\]]", key):
        raise ToolError(f"{name}: a key cannot be empty or hold a square bracket")
    return key


def _text(value: Any) -> str:
    if isinstance(value, float) and value.is_integer():  # JSON Schema lets 5.0 pass for an integer.
        value = int(value)
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
