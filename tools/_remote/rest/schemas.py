"""Turning a document's schemas into plain JSON Schema that describes what a request may hold."""

import json
import re
from collections.abc import Collection, Iterator
from typing import Any

from tools._api.schema import Json
from tools._api.settings import SettingError
from tools._remote.rest.document import Document

MOST_SCHEMAS = 20_000
"""In one operation. YAML's aliases can make a small file stand for billions."""
CHOICES = ("anyOf", "oneOf")
_KEPT = {
    *("type", "description", "enum", "const", "format", "pattern", "minLength", "maxLength"),
    *("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"),
    *("minItems", "maxItems", "uniqueItems", "minContains", "maxContains"),
    *("minProperties", "maxProperties", "dependentRequired"),
}
_HOLD_ONE = ("items", "contains", "additionalProperties", "unevaluatedProperties", "propertyNames")
_CONDITIONS = ("not", "if", "then", "else")
_HOLD_NAMED = ("patternProperties", "dependentSchemas")
_NESTING = {"$ref", "properties", "allOf", "prefixItems", *CHOICES, *_HOLD_ONE, *_CONDITIONS, *_HOLD_NAMED}


class Schemas:
    """Converts the schemas of one operation, and collects the definitions that they refer to."""

    def __init__(self, document: Document) -> None:
        self._definitions: Json = {}
        self._document = document
        self._names: dict[str, str] = {}
        self._count = 0

    def convert(self, schema: Any, read_only: Collection[str] = ()) -> Any:
        """The schema as JSON Schema 2020-12. `read_only` names the properties that a schema around it withholds."""
        self._count += 1
        if self._count > MOST_SCHEMAS:
            raise SettingError(f"its arguments have over {MOST_SCHEMAS:,} schemas; simplify them in the document")
        if isinstance(schema, bool):
            return schema
        if "$ref" in schema and self._is_simple(schema["$ref"]):
            schema = self._document.resolved(schema)
        converted = _own_keywords(schema) | self._inner_schemas(schema, {*read_only, *self._read_only(schema)})
        if schema.get("nullable") is True:
            converted = _or_null(converted)
        return converted if schema.get("default") is None else converted | {"default": schema["default"]}

    def definitions_for(self, schema: Json) -> Json:
        """The definitions that a converted schema leads to."""
        used: Json = {}
        to_read = [schema]
        while to_read:
            for name in re.findall(r'"\$ref": "#/\$defs/([^"]+)"', json.dumps(to_read.pop())):
                if name not in used:
                    used[name] = self._definitions[name]
                    to_read.append(used[name])
        return used

    def parts(self, schema: Any) -> Iterator[Json]:
        """A converted schema, and all those that always apply with it."""
        if not isinstance(schema, dict):
            return
        yield schema
        if "$ref" in schema:
            yield from self.parts(self._definitions[schema["$ref"].removeprefix("#/$defs/")])
        for part in schema.get("allOf", ()):
            yield from self.parts(part)

    def _inner_schemas(self, schema: Json, read_only: Collection[str]) -> Json:
        inner: Json = {key: self.convert(schema[key]) for key in (*_HOLD_ONE, *_CONDITIONS) if key in schema}
        if "$ref" in schema:
            inner["$ref"] = self._define(schema["$ref"])
        if "properties" in schema:
            writable = {name: part for name, part in (schema["properties"] or {}).items() if name not in read_only}
            inner["properties"] = {name: self.convert(part or {}) for name, part in writable.items()}
        if isinstance(schema.get("required"), list):
            inner["required"] = [name for name in dict.fromkeys(map(str, schema["required"])) if name not in read_only]
        if "prefixItems" in schema:
            inner["prefixItems"] = [self.convert(part) for part in schema["prefixItems"]]
        if "allOf" in schema:
            inner["allOf"] = [self.convert(self._as_parent(part), read_only) for part in schema["allOf"]]
        for key in CHOICES:
            if key in schema:
                # A discriminator picks among branches that may overlap, which oneOf alone would refuse.
                keyword = "anyOf" if "discriminator" in schema else key
                inner[keyword] = [self.convert(part, read_only) for part in schema[key]]
        for key in _HOLD_NAMED:
            if key in schema:
                inner[key] = {name: self.convert(part) for name, part in schema[key].items()}
        return inner

    def _define(self, reference: str) -> str:
        """Our own `$ref` for one of the document's."""
        if reference not in self._names:
            name = re.sub(r"[^\w.-]", "_", reference.rpartition("/")[2], flags=re.ASCII)
            while name in self._names.values():
                name += "_"
            self._names[reference] = name  # First, as the schema may lead back to itself.
            self._definitions[name] = self.convert(self._document.target(reference))
        return f"#/$defs/{self._names[reference]}"

    def _is_simple(self, reference: str) -> bool:
        """Whether it leads to a schema with no other inside, which is clearer to a model when written in place."""
        target = self._document.target(reference)
        return isinstance(target, dict) and _NESTING.isdisjoint(target)

    def _as_parent(self, part: Json) -> Json:
        """A part of an allOf, less its list of the schemas that inherit from it, which would be an endless loop."""
        parent = self._document.resolved(part)
        if "discriminator" not in parent:
            return part
        children = [self._document.resolved(child) for key in CHOICES for child in parent.get(key, ())]
        if not any(part in child.get("allOf", ()) for child in children):
            return part
        return {key: value for key, value in parent.items() if key not in CHOICES}

    def _read_only(self, schema: Json) -> Iterator[str]:
        """The names of an object's properties that only the server writes."""
        for part in self._original_parts(schema):
            for name, inner in (part.get("properties") or {}).items():
                if any(source.get("readOnly") for source in self._original_parts(inner)):
                    yield name

    def _original_parts(self, schema: Any) -> Iterator[Json]:
        if not isinstance(schema, dict):
            return
        yield schema
        if "$ref" in schema:
            yield from self._original_parts(self._document.target(schema["$ref"]))
        for part in schema.get("allOf", ()):
            yield from self._original_parts(part)


def _own_keywords(schema: Json) -> Json:
    """The keywords that hold no schema. Examples and extensions are left out, as they would only fill the prompt."""
    own = {key: value for key, value in schema.items() if key in _KEPT and (value is not None or key == "const")}
    # YAML reads these as null or as numbers, unless their author put them in quotes.
    if "type" in schema and schema["type"] is None:
        own["type"] = "null"
    elif isinstance(own.get("type"), list):
        own["type"] = [name or "null" for name in own["type"]]
    if "description" in own:
        own["description"] = str(own["description"])
    for bound, exclusive in (("minimum", "exclusiveMinimum"), ("maximum", "exclusiveMaximum")):
        if isinstance(own.get(exclusive), bool):  # OpenAPI 3.0 has a flag where JSON Schema has the bound.
            is_exclusive = own.pop(exclusive)
            if is_exclusive and bound in own:
                own[exclusive] = own.pop(bound)
    try:
        re.compile(own.get("pattern", ""))
    except re.error as error:
        raise SettingError(
            f"the pattern {own['pattern']} cannot be used ({error}); change it in the document"
        ) from None
    return own


def _or_null(schema: Json) -> Json:
    if not isinstance(schema.get("type"), str) or not schema.keys().isdisjoint({"$ref", "allOf", *CHOICES}):
        return {"anyOf": [schema, {"type": "null"}]}
    widened = schema | {"type": [schema["type"], "null"]}
    if None not in schema.get("enum", [None]):
        widened["enum"] = [*schema["enum"], None]
    return widened
