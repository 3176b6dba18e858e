"""Checking arguments against a server's JSON Schema, so that the card shows exactly what will run."""

import json
import re
from collections.abc import Iterator
from fractions import Fraction
from functools import cache
from typing import Any

from jsonschema import Draft202012Validator, ValidationError
from jsonschema.exceptions import best_match
from jsonschema.validators import extend, validator_for
from referencing import Registry
from referencing.exceptions import Unresolvable
from referencing.jsonschema import DRAFT202012

from tools._api.schema import Json
from tools._api.tool import ToolError


class Arguments:
    """The arguments that one tool takes."""

    def __init__(self, schema: Json, fills_defaults: bool = True) -> None:
        """Raises ValidationError if the schema is not one."""
        dialect = validator_for(schema, default=Draft202012Validator)
        # Without format checks: one pattern that Python cannot compile should not cost the whole tool.
        dialect(dialect.META_SCHEMA).validate(schema)
        self.schema = schema
        self._fills_defaults = fills_defaults
        # By default jsonschema downloads whatever a $ref points at. An empty registry fetches nothing.
        self._validator = _with_exact_multiples(dialect)(schema, registry=Registry())
        self._resolver = Registry().resolver_with_root(DRAFT202012.create_resource(schema))

    def validate(self, arguments: Json) -> Json:
        """The arguments with their defaults filled in. Raises ToolError if they do not fit the schema."""
        try:
            json.dumps(arguments, allow_nan=False, ensure_ascii=False).encode()
        except ValueError:
            raise ToolError("arguments must be finite numbers and valid Unicode text") from None
        try:
            self._check(arguments)
            completed: Json = self._complete(arguments, [self.schema], "")
            self._check(completed)
        except (Unresolvable, re.error, RecursionError) as error:
            raise ToolError(f"the tool's schema cannot be applied, so the call cannot be checked: {error}") from None
        return completed

    def _check(self, arguments: Json) -> None:
        if error := best_match(self._validator.iter_errors(arguments)):
            raise ToolError(f"{'.'.join(map(str, error.absolute_path)) or 'arguments'}: {error.message}")

    def _complete(self, value: Any, schemas: list[Any], path: str) -> Any:
        """A copy with defaults filled in. Raises ToolError for a key that no schema describes."""
        parts = [part for schema in schemas for part in self._parts(schema, value)]
        if isinstance(value, list):
            return [self._complete(item, _item_schemas(parts, i), f"{path}{i}.") for i, item in enumerate(value)]
        if not isinstance(value, dict):
            return value
        completed = {}
        defaults = self._defaults(parts) if self._fills_defaults else {}
        left_out = {key: default for key, default in defaults.items() if key not in value}
        for key, item in (value | left_out).items():
            described = [schema for part in parts for schema in _key_schemas(part, key)]
            # An inner object that lists no properties is a free-form map. Some generators write it with an empty list.
            is_free_form = bool(path) and not _keys(parts)
            if not described and not is_free_form:
                raise ToolError(f"{path}{key}: unknown argument; use only: {', '.join(_keys(parts)) or 'none'}")
            completed[key] = self._complete(item, described, f"{path}{key}.")
        return completed

    def _defaults(self, parts: list[Json]) -> Json:
        # Generators often write a default of null for a field that must be a string, meaning "leave it out".
        return {
            key: source["default"]
            for part in reversed(parts)
            for key, schema in part.get("properties", {}).items()
            for source in reversed(self._parts(schema, None, branches=False))
            if "default" in source and self._accepts(schema, source["default"])
        }

    def _parts(self, schema: Any, value: Any, branches: bool = True) -> list[Json]:
        """The schema, and those it pulls in that apply to this value."""
        if not isinstance(schema, dict):
            return []
        pulled = [*schema.get("allOf", ())]
        if "$ref" in schema:
            pulled.append(self._resolver.lookup(schema["$ref"]).contents)
        if branches and "if" in schema:
            pulled.append(schema.get("then" if self._accepts(schema["if"], value) else "else"))
        parts = [schema, *(part for other in pulled for part in self._parts(other, value, branches))]
        if not branches:
            return parts
        # Of the alternatives that fit, the one that describes most of the given keys applies.
        given = value.keys() if isinstance(value, dict) else set()
        for keyword in ("anyOf", "oneOf"):
            fitting = [self._parts(option, value) for option in schema.get(keyword, ()) if self._accepts(option, value)]
            parts += max(fitting, key=lambda option: len(given & set(_keys(option))), default=[])
        return parts

    def _accepts(self, schema: Any, value: Any) -> bool:
        return bool(self._validator.evolve(schema=schema).is_valid(value))


@cache
def _with_exact_multiples(dialect: Any) -> Any:
    """The library divides floats, and so finds that 19.99 is no multiple of 0.01."""

    def multiple_of(validator: Any, step: float, value: Any, schema: Json) -> Iterator[ValidationError]:
        if validator.is_type(value, "number") and Fraction(str(value)) % Fraction(str(step)):
            yield ValidationError(f"{value} is not a multiple of {step}")

    return extend(dialect, {"multipleOf": multiple_of})  # type: ignore[no-untyped-call]


def _keys(parts: list[Json]) -> list[str]:
    return [key for part in parts for key in part.get("properties", ())]


def _key_schemas(part: Json, key: str) -> list[Any]:
    schemas = [schema for pattern, schema in part.get("patternProperties", {}).items() if re.search(pattern, key)]
    if key in part.get("properties", ()):
        schemas.append(part["properties"][key])
    others = part.get("additionalProperties", part.get("unevaluatedProperties", False))
    return schemas or ([] if others is False else [others])


def _item_schemas(parts: list[Json], index: int) -> list[Any]:
    def of(part: Json) -> Any:
        items = part.get("items")
        leading = items if isinstance(items, list) else part.get("prefixItems", ())
        return leading[index] if index < len(leading) else items

    return [of(part) for part in parts]
