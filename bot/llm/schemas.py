"""A tool's description as JSON, plain or in OpenAI's strict form."""

import functools
import json
from collections.abc import Callable
from typing import TypeVar

from bot.core.records import Json
from tools._host import ToolSpec

T = TypeVar("T")

to_json = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode

_STRICT_TYPES = ("string", "number", "integer", "boolean", "null")
_STRICT_KEYWORDS = frozenset(
    {"type", "description", "title", "enum", "items", "anyOf"}
    | {"minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "minItems", "maxItems"}
)


def once_per_tool(derive: Callable[[ToolSpec], T]) -> Callable[[ToolSpec], T]:
    """A cache by identity, as a ToolSpec holds a dict and so has no hash."""
    known: dict[str, tuple[ToolSpec, T]] = {}

    @functools.wraps(derive)
    def cached(tool: ToolSpec) -> T:
        entry = known.get(tool.name)
        if entry is None or entry[0] is not tool:
            entry = known[tool.name] = (tool, derive(tool))
        return entry[1]

    return cached


@once_per_tool
def plain_fields(tool: ToolSpec) -> str:
    """The members of a JSON object, without its braces."""
    return _fields(tool, tool.parameters)


@once_per_tool
def strict_fields(tool: ToolSpec) -> str | None:
    """The same in strict form. None unless the arguments are simple values and lists, which it is sure to accept."""
    schema = tool.parameters
    if schema.keys() - {"type", "title", "description", "properties", "required", "additionalProperties"}:
        return None
    if schema.get("additionalProperties") is not False:
        return None
    properties = {}
    for name, original in schema.get("properties", {}).items():
        if not isinstance(original, dict):
            return None
        value = {key: part for key, part in original.items() if key not in ("default", "description")}
        if not _is_simple(value):
            return None
        if name in _made_nullable(schema):
            value = {"anyOf": [*value.get("anyOf", [value]), {"type": "null"}]}
        default = "" if original.get("default") is None else f" Default: {to_json(original['default'])}"
        description = (original.get("description", "") + default).strip()
        properties[name] = value | {"description": description} if description else value
    return _fields(tool, schema | {"properties": properties, "required": list(properties)})


def without_added_nulls(tool: ToolSpec, arguments: str) -> str:
    """Strict mode cannot leave an argument out, so it writes null, which the tool would refuse."""
    try:
        values = json.loads(arguments)
        omitted = {name for name in _made_nullable(tool.parameters) if values.get(name, ...) is None}
    except (ValueError, AttributeError, RecursionError):
        return arguments
    return json.dumps({k: v for k, v in values.items() if k not in omitted}) if omitted else arguments


def _fields(tool: ToolSpec, parameters: Json) -> str:
    return to_json({"name": tool.name, "description": tool.description, "parameters": parameters})[1:-1]


def _made_nullable(schema: Json) -> set[str]:
    return {
        name
        for name, value in schema.get("properties", {}).items()
        if name not in schema.get("required", ()) and all(v.get("type") != "null" for v in value.get("anyOf", [value]))
    }


def _is_simple(schema: object) -> bool:
    if not isinstance(schema, dict) or schema.keys() - _STRICT_KEYWORDS:
        return False
    if "anyOf" in schema:
        return all(map(_is_simple, schema["anyOf"]))
    return _is_simple(schema.get("items")) if schema.get("type") == "array" else schema.get("type") in _STRICT_TYPES
