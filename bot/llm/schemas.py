"""A tool as it goes on the wire: in a form that every provider takes, or in OpenAI's strict form.

Only the request changes. Calls are stored under the tool's own name, and validated against its own schema.
"""

import functools
import json
import re
import zlib
from collections.abc import Callable
from typing import Any, TypeVar

from bot.core.records import Json
from tools._host import ToolSpec

T = TypeVar("T")

to_json = json.JSONEncoder(ensure_ascii=False, check_circular=False, separators=(",", ":")).encode

_STRICT_TYPES = ("string", "number", "integer", "boolean", "null")
_STRICT_KEYWORDS = frozenset(
    {"type", "description", "title", "enum", "items", "anyOf"}
    | {"minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "minItems", "maxItems"}
)
_COMBINATIONS = ("allOf", "anyOf", "oneOf")
_BRANCHES = tuple(f"#/{key}/" for key in _COMBINATIONS)
_NOT_AT_THE_ROOT = (*_COMBINATIONS, "$ref", "enum", "const", "not", "if", "then", "else")
_HOLD_SCHEMAS = (*_COMBINATIONS, "items", "prefixItems", "additionalProperties", "not", "if", "then", "else")
_HOLD_NAMED_SCHEMAS = ("properties", "patternProperties", "$defs", "definitions")
_COUNTS = ("minLength", "maxLength", "minItems", "maxItems")
_LARGEST_COUNT = 1000
"""llama.cpp writes a count out as a grammar, and refuses one of 2,000."""


def once_per_tool(derive: Callable[[ToolSpec], T]) -> Callable[[ToolSpec], T]:
    """Caches what is derived from a tool. It goes by identity, as a ToolSpec holds a dict and so has no hash."""
    known: dict[str, tuple[ToolSpec, T]] = {}

    @functools.wraps(derive)
    def cached(tool: ToolSpec) -> T:
        entry = known.get(tool.name)
        if entry is None or entry[0] is not tool:
            entry = known[tool.name] = (tool, derive(tool))
        return entry[1]

    return cached


@functools.lru_cache(maxsize=1024)
def wire_name(name: str) -> str:
    """The name in a form that every provider takes.

    Gemini refuses a leading digit. A model can also make up a name that its own server refuses to be sent back.
    """
    legal = re.sub(r"^(?![A-Za-z_])", "_", re.sub(r"[^A-Za-z0-9_-]", "_", name))
    return legal if len(legal) <= 64 else f"{legal[:55]}_{zlib.crc32(legal.encode()):08x}"


@once_per_tool
def plain_fields(tool: ToolSpec) -> str:
    """The tool's name, description and parameters, as the members of a JSON object without its braces."""
    return _fields(tool, _brief(_portable(_one_object(tool.parameters))))


@once_per_tool
def strict_fields(tool: ToolSpec) -> str | None:
    """`plain_fields` in strict form. None unless the arguments are simple values and lists, which it surely takes."""
    schema = tool.parameters
    if schema.keys() - {"type", "title", "description", "properties", "required", "additionalProperties"}:
        return None
    if schema.get("additionalProperties") is not False:
        return None
    originals = schema.get("properties", {})
    if not all(isinstance(original, dict) and _is_simple(_without_notes(original)) for original in originals.values()):
        return None
    properties = {}
    nullable = _made_nullable(schema)
    for name, original in originals.items():
        value = _without_notes(original)
        if name in nullable:
            value = {"anyOf": [*value.get("anyOf", [value]), {"type": "null"}]}
        default = "" if original.get("default") in (None, "") else f" Default: {to_json(original['default'])}"
        description = (original.get("description", "") + default).strip()
        properties[name] = value | {"description": description} if description else value
    return _fields(tool, schema | {"properties": properties, "required": list(properties)})


def without_added_nulls(tool: ToolSpec, arguments: str) -> str:
    """The arguments less each null that strict mode wrote for one left out, which the tool would refuse."""
    try:
        values = json.loads(arguments)
        omitted = {name for name in _made_nullable(tool.parameters) if values.get(name, ...) is None}
    except (ValueError, AttributeError, RecursionError):
        return arguments
    return json.dumps({k: v for k, v in values.items() if k not in omitted}) if omitted else arguments


def _fields(tool: ToolSpec, parameters: Json) -> str:
    return to_json({"name": wire_name(tool.name), "description": tool.description, "parameters": parameters})[1:-1]


def _one_object(root: Json) -> Json:
    """The schema with its branches merged, as OpenAI and Anthropic take only a plain object at the root."""
    options: dict[str, list[Any]] = {}
    required: list[str] = []
    choices: list[str] = []
    seen = set()
    parts = [(root, True)]  # Each with whether it always applies, or is one of several choices.
    for part, always in parts:  # The list grows meanwhile.
        if not isinstance(part, dict) or id(part) in seen:
            continue
        seen.add(id(part))
        for name, given in (part.get("properties") or {}).items():
            value = _referenced(root, given) if _points_at_a_branch(given) else given
            if value not in options.setdefault(name, []) and name not in (root.get("properties") or {}):
                options[name].append(value)
        if isinstance(needs := part.get("required"), list) and needs:
            if always:
                required += needs
            else:
                choices.append(" and ".join(needs))
        if "$ref" in part:
            parts.append((_referenced(root, part), always))
        parts += [(branch, always and key == "allOf") for key in _COMBINATIONS for branch in part.get(key, ())]
    merged = {name: values[0] if len(values) == 1 else {"anyOf": values} for name, values in options.items()}
    schema = {key: value for key, value in root.items() if key not in _NOT_AT_THE_ROOT}
    schema |= {"type": "object", "properties": merged | (root.get("properties") or {})}
    if required:
        schema["required"] = list(dict.fromkeys(required))
    if choices:
        schema["description"] = f"{root.get('description', '')} Give {', or '.join(choices)}.".strip()
    return schema


def _referenced(root: Json, schema: Json) -> Any:
    """What the schema's $ref points at, or else the schema that allows anything."""
    start, *steps = str(schema["$ref"]).split("/")
    found: Any = root if start == "#" else {}
    try:
        for step in steps:
            found = found[int(step) if isinstance(found, list) else step]
    except (LookupError, TypeError, ValueError):
        return {}
    return found


def _points_at_a_branch(schema: object) -> bool:
    """Whether it refers into a branch of the root, as Zod does for a repeated part. The wire has no such branches."""
    return isinstance(schema, dict) and str(schema.get("$ref")).startswith(_BRANCHES)


def _portable(schema: Any) -> Any:
    """The schema without what some provider refuses."""
    if isinstance(schema, list):
        return list(map(_portable, schema))
    if not isinstance(schema, dict):
        return schema
    result: Json = {}
    left_out = ("$schema", "$ref") if _points_at_a_branch(schema) else ("$schema",)
    for key, value in schema.items():
        if key in _HOLD_NAMED_SCHEMAS and isinstance(value, dict):
            result[key] = {name: _portable(part) if isinstance(part, dict) else {} for name, part in value.items()}
        elif key in _HOLD_SCHEMAS:
            result[key] = _portable(value)
        elif key not in left_out and not _is_large_count(key, value):
            result[key] = value
    if "array" in str(result.get("type")) and not isinstance(items := result.get("items"), dict):
        places = items if isinstance(items, list) else result.get("prefixItems")
        result["items"] = {"anyOf": places} if places else {}  # OpenAI refuses an array without them.
    if isinstance(result.get("required"), list):  # Gemini refuses a name that is not among the properties.
        result["required"] = [name for name in result["required"] if name in result.get("properties", [name])]
    return result


def _brief(root: Json) -> Json:
    """The schema without what goes without saying, as each request pays for it.

    That is an empty text as a default, and that there are no other arguments. Validation still refuses those.
    """
    properties = {
        name: {key: value for key, value in schema.items() if (key, value) != ("default", "")}
        for name, schema in root["properties"].items()
    }
    brief = root | {"properties": properties}
    return {key: value for key, value in brief.items() if (key, value) != ("additionalProperties", False)}


def _is_large_count(key: str, value: object) -> bool:
    return key in _COUNTS and isinstance(value, int | float) and value > _LARGEST_COUNT


def _without_notes(schema: Json) -> Json:
    return {key: part for key, part in schema.items() if key not in ("default", "description")}


def _made_nullable(schema: Json) -> set[str]:
    """The optional arguments that take no null of their own. In strict form, null stands for leaving one out."""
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
