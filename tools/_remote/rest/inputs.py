"""Reading an operation's parameters and body from the document, and setting them side by side as arguments."""

import json
import re
from collections.abc import Iterator
from typing import Any

from tools._api.schema import Json
from tools._api.settings import SettingError
from tools._remote.arguments import Arguments
from tools._remote.rest.config import Entry
from tools._remote.rest.document import Document
from tools._remote.rest.encoding import Encoding, Style
from tools._remote.rest.endpoint import FORM, WHOLE_BODY, Body, Endpoint
from tools._remote.rest.operations import PLACEHOLDER, READS, Operation
from tools._remote.rest.schemas import CHOICES, Schemas

_IGNORED_HEADERS = ("accept", "authorization", "content-type")
"""OpenAPI says to ignore a parameter that has one of these names."""
_LEAVE_OUT = "or leave the operation out"


class Inputs:
    """Builds one operation's Endpoint. Raises SettingError, with the cure, for what cannot be supported."""

    def __init__(self, document: Document, operation: Operation, entry: Entry) -> None:
        self._document = document
        self._operation = operation
        self._entry = entry
        self._schemas = Schemas(document)
        self._properties: Json = {}
        self._places: dict[str, str] = {}
        self._required: list[str] = []
        self._choices: list[Json] = []

    def endpoint(self, other_paths: list[str]) -> Endpoint:
        operation = self._operation
        if not re.fullmatch(r"/[^?#]*", operation.path):
            raise SettingError("its path must start with a slash, and hold no ? or #; correct it in the document")
        # The operation's own parameters come last, and so replace those of its path.
        listed = map(self._document.resolved, operation.details["parameters"])
        parameters = {(each["in"], each["name"]): each for each in listed}
        for name in dict.fromkeys(PLACEHOLDER.findall(operation.path)):
            self._add_to_path(name, parameters.get(("path", name), {"schema": {"type": "string"}}))
        query = {}
        for (place, name), parameter in parameters.items():
            if place == "query":
                self._add(name, "query", self._schema_of(parameter), bool(parameter.get("required")))
                query[name] = Encoding(Style.JSON) if "content" in parameter else _encoding(name, parameter)
            elif place != "path":
                self._check_is_supplied(parameter)
        is_write = operation.method not in READS
        # A read has no need to send its defaults, and some APIs refuse their own in company with other parameters.
        of_parameters = self._checker(self._schema_so_far(), fills_defaults=is_write)
        body = self._add_body() if is_write else None
        return Endpoint(
            operation.method,
            self._entry.url or operation.first_server(),
            operation.path,
            tuple(name for (_, name), parameter in parameters.items() if parameter.get("x-multi-segment") is True),
            query,
            of_parameters,
            body,
            self._checker(self._schema_so_far(), fills_defaults=False),
            tuple(other_paths),
        )

    def _schema_so_far(self) -> Json:
        """Of the arguments that have been added."""
        schema: Json = {"type": "object", "properties": dict(self._properties), "required": list(self._required)}
        schema |= {"anyOf": self._choices} if self._choices else {}
        return schema | {"additionalProperties": False}

    def _add(self, name: str, place: str, schema: Any, required: bool) -> None:
        if name in self._places:
            raise SettingError(
                f"two arguments are named {name}, in the {self._places[name]} and in the {place}; "
                f"in the document, rename the path's or remove one, {_LEAVE_OUT}"
            )
        self._places[name] = place
        self._properties[name] = schema
        if required:
            self._required.append(name)

    def _add_to_path(self, name: str, parameter: Json) -> None:
        if parameter.get("style", Style.SIMPLE) != Style.SIMPLE or "content" in parameter:
            raise SettingError(f"{name} in its path is not of the style simple; change the document, {_LEAVE_OUT}")
        self._add(name, "path", self._schema_of(parameter), required=True)

    def _schema_of(self, parameter: Json) -> Any:
        holder = next(iter(parameter.get("content", {}).values()), parameter)
        described = {"description": parameter["description"]} if parameter.get("description") else {}
        return self._schemas.convert((holder.get("schema") or {}) | described)

    def _check_is_supplied(self, parameter: Json) -> None:
        """No argument goes in a header or a cookie, so one that is required must come from the file."""
        if parameter["in"] not in ("header", "cookie"):
            raise SettingError(f"{parameter['name']} is in {parameter['in']}, which OpenAPI 3 lacks; correct that")
        header = parameter["name"] if parameter["in"] == "header" else "Cookie"
        if parameter.get("required") and header.lower() not in (*self._entry.header_names, *_IGNORED_HEADERS):
            raise SettingError(f"it requires the header {header}; give it in headers, or as the idempotency_header")

    def _add_body(self) -> Body | None:
        described = self._document.resolved(self._operation.details.get("requestBody") or {})
        if not described.get("content"):
            return None
        media_type, media = _usable_media(described["content"])
        required = bool(described.get("required"))
        schema = self._body_schema(media.get("schema") or {})
        properties = self._properties_in(schema)
        if properties:
            always = self._required_in(schema) if required else []
            for name, options in properties.items():
                either = options[0] if len(options) == 1 else {"anyOf": options}
                self._add(name, "body", _with_default_in_words(either), name in always)
            self._choices = self._required_by_choices(schema) if required else []
        elif schema.get("additionalProperties") is not False:
            whole = schema | {"type": "object"} if media_type == FORM else schema
            self._add(WHOLE_BODY, "body", _with_default_in_words(whole), required)
            schema = {"properties": {WHOLE_BODY: whole}}
        given = (media.get("encoding") or {}).items() if media_type == FORM else ()
        encodings = {name: _encoding(name, each) for name, each in given if each.keys() & {"style", "explode"}}
        # What a PATCH leaves out stays as it is. Its defaults would reset fields that nobody mentioned.
        checker = self._checker(schema, fills_defaults=self._operation.method != "PATCH")
        return Body(media_type, required, checker, tuple(properties), encodings)

    def _body_schema(self, given: Json) -> Json:
        """It is never null, since a caller can leave the body out instead."""
        if given.keys().isdisjoint({"properties", "required", "allOf", *CHOICES}):
            given = self._document.resolved(given)
        converted: Json = self._schemas.convert(given | {"nullable": False})
        return converted

    def _properties_in(self, schema: Json) -> dict[str, list[Any]]:
        """Each property that a body may have, with the schemas that its parts and branches give it."""
        found: dict[str, list[Any]] = {}
        for part in self._parts_and_branches(schema):
            for name, inner in part.get("properties", {}).items():
                if inner not in found.setdefault(name, []):
                    found[name].append(inner)
        return found

    def _parts_and_branches(self, schema: Any) -> Iterator[Json]:
        for part in self._schemas.parts(schema):
            yield part
            for branch in (*_branches(part), part.get("then"), part.get("else")):
                yield from self._parts_and_branches(branch)

    def _required_in(self, schema: Json) -> list[str]:
        return [name for part in self._schemas.parts(schema) for name in part.get("required", ())]

    def _required_by_choices(self, schema: Json) -> list[Json]:
        """What each branch of a body requires, for the model to read. Nothing if a branch requires nothing."""
        needs = [self._required_in(branch) for part in self._schemas.parts(schema) for branch in _branches(part)]
        return [{"required": list(dict.fromkeys(names))} for names in needs] if all(needs) else []

    def _checker(self, schema: Json, fills_defaults: bool) -> Arguments:
        used = self._schemas.definitions_for(schema)
        return Arguments(schema | {"$defs": used} if used else schema, fills_defaults)


def _with_default_in_words(schema: Any) -> Any:
    """For a part of the body. The rules would take its `default` for granted, though it may not apply to the call."""
    if not isinstance(schema, dict) or "default" not in schema:
        return schema
    words = f"{schema.get('description', '')} Default: {json.dumps(schema['default'], ensure_ascii=False)}"
    return {key: value for key, value in schema.items() if key != "default"} | {"description": words.strip()}


def _branches(schema: Json) -> list[Any]:
    return [branch for key in CHOICES for branch in schema.get(key, ())]


def _usable_media(content: Json) -> tuple[str, Json]:
    """The type to send a body as, and what the document says of it. JSON is preferred to a form."""
    by_type = {name.partition(";")[0].strip().lower(): media or {} for name, media in content.items()}
    for pattern in ("application/json", r"[\w.-]+/([\w.-]+\+)?json", FORM, r"\*/\*|application/\*(\+json)?"):
        for name, media in by_type.items():
            if re.fullmatch(pattern, name):
                return "application/json" if "*" in name else name, media
    raise SettingError(f"its body is {' or '.join(content)}, not JSON or a form; write a Python tool, {_LEAVE_OUT}")


def _encoding(name: str, described: Json) -> Encoding:
    style = described.get("style", Style.FORM)
    if style not in (Style.FORM, Style.SPACE_DELIMITED, Style.PIPE_DELIMITED, Style.DEEP_OBJECT):
        raise SettingError(f"{name} has the style {style}, which no query or form has; correct it in the document")
    return Encoding(Style(style), bool(described.get("explode", style == Style.FORM)))
