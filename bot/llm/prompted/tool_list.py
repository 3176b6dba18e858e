"""A tool in a few plain lines. They take far fewer tokens than its JSON Schema, and on a CPU tokens are seconds."""

import json
from typing import Any

from bot.core.records import Json
from tools._host import ToolSpec

_LIMITS = ("format", "pattern", "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum")


def entry(tool: ToolSpec) -> str:
    definitions = tool.parameters.get("$defs") or tool.parameters.get("definitions") or {}
    return "\n".join([f"{tool.name}: {tool.description}", *_parameters(tool.parameters, definitions, "")])


def _parameters(schema: Json, definitions: Json, indent: str) -> list[str]:
    lines = []
    for name, field in schema.get("properties", {}).items():
        field = field if isinstance(field, dict) else {}  # `true` is a schema too.
        below: list[str] = []
        notes = [_kind(field, definitions, f"{indent}  ", below)]
        if name not in schema.get("required", ()):
            notes.append("optional" if field.get("default") in (None, "") else f"default {_json(field['default'])}")
        description = f": {field['description']}" if field.get("description") else ""
        lines += [f"{indent}- {name} ({', '.join(notes)}){description}", *below]
    return lines


def _kind(schema: Any, definitions: Json, indent: str, below: list[str]) -> str:
    """Names the type, and adds the fields of any object in it to `below`."""
    match schema:
        case {"$ref": str(reference)}:
            name = reference.rpartition("/")[2]
            # A definition is spent on the way down, so one that contains itself ends.
            others = {key: value for key, value in definitions.items() if key != name}
            return _kind(definitions.get(name, {"type": "object"}), others, indent, below)
        case {"enum": [*values]}:
            return " or ".join(map(_json, values))
        case {"const": value}:
            return _json(value)
        case {"anyOf": [*options]} | {"oneOf": [*options]} | {"allOf": [_] as options}:
            return " or ".join(
                _kind(option, definitions, indent, below) for option in options if option != {"type": "null"}
            )
        case {"properties": dict()}:
            below += _parameters(schema, definitions, indent)
            return "object"
        case {"prefixItems": [*items]}:
            return f"[{', '.join(_kind(item, definitions, indent, below) for item in items)}]"
        case {"items": dict(items)}:
            return f"list of {_kind(items, definitions, indent, below)}"
        case {"additionalProperties": dict(values)}:
            return f"object of {_kind(values, definitions, indent, below)}"
        case {"type": str(kind)}:
            return ", ".join([kind, *(f"{limit} {schema[limit]}" for limit in _LIMITS if limit in schema)])
        case {"type": [*kinds]}:
            return " or ".join(map(str, kinds))
    return "any"


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)
