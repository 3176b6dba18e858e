"""An operation as it is called: which arguments it takes, and the request that they make."""

import json
from collections.abc import Collection, Mapping
from dataclasses import asdict, dataclass
from typing import Any
from urllib.parse import unquote

from tools._api.schema import Json
from tools._api.tool import ToolError
from tools._remote.arguments import Arguments
from tools._remote.rest.encoding import Encoding, Style, fill_path, fits_path, form_text
from tools._remote.rest.operations import READS

FORM = "application/x-www-form-urlencoded"
WHOLE_BODY = "body"
"""The argument for a body that has no properties of its own, such as a list."""
LONGEST_URL = 60_000


@dataclass(frozen=True)
class Request:
    method: str
    url: str
    content_type: str | None = None
    content: bytes | None = None


@dataclass(frozen=True)
class Body:
    media_type: str
    required: bool
    checker: Arguments
    """Of its own arguments, with the rules that span several of them."""
    properties: tuple[str, ...]
    """Those that are arguments. With none, the argument WHOLE_BODY is."""
    encodings: Mapping[str, Encoding]
    """For a form, those that the document gives."""

    def validate(self, arguments: Json) -> Json:
        """Its share of the arguments, with its defaults. Raises ToolError if they make no valid body."""
        given = self._share_of(arguments)
        try:
            return self.checker.validate(given)
        except ToolError:
            if given or self.required:
                raise
            return {}

    def content(self, arguments: Json) -> bytes | None:
        """None if no body is to be sent."""
        given = self._share_of(arguments)
        if not given and not self.required:
            return None
        value = given if self.properties else given.get(WHOLE_BODY, {})
        if self.media_type != FORM:
            return json.dumps(value, ensure_ascii=False).encode()
        encodings = {name: self.encodings.get(name, Encoding(Style.OBJECTS_AS_JSON)) for name in value}
        return form_text(encodings, value, reserved=self.properties).encode()

    def _share_of(self, arguments: Json) -> Json:
        return _only(self.properties or [WHOLE_BODY], arguments)


@dataclass(frozen=True)
class Endpoint:
    method: str
    url: str
    path: str
    multi_segment: tuple[str, ...]
    """The path's arguments that may hold slashes."""
    query: Mapping[str, Encoding]
    parameters: Arguments
    """The checker of the path's and the query's arguments."""
    body: Body | None
    checker: Arguments
    """Of all the arguments, side by side."""
    other_paths: tuple[str, ...]
    """Those of other operations, which a value in the path could spell."""

    @property
    def schema(self) -> Json:
        return self.checker.schema

    @property
    def is_read(self) -> bool:
        return self.method in READS

    @property
    def terms(self) -> list[Any]:
        """All that decides, besides the arguments, which request is sent."""
        body = self.body and [self.body.media_type, self.body.checker.schema, _as_json(self.body.encodings)]
        return [self.method, self.url + self.path, _as_json(self.query), self.parameters.schema, body]

    def validate(self, arguments: Json) -> Json:
        """The arguments as they will be sent. Raises ToolError unless they fit the document and make a request."""
        checked = self.checker.validate(arguments)
        valid = {name: value for name, value in checked.items() if not self._is_left_out(name, value)}
        valid |= self.parameters.validate(_only(self.parameters.schema["properties"], valid))
        if self.body:
            valid |= self.body.validate(valid)
        self.request(valid)
        return valid

    def request(self, arguments: Json) -> Request:
        path = fill_path(self.path, arguments, self.multi_segment)
        query = form_text(self.query, arguments, reserved=self.schema["properties"])
        url = f"{self.url}{path}?{query}" if query else f"{self.url}{path}"
        if len(url) > LONGEST_URL:
            raise ToolError(f"these arguments make a URL of over {LONGEST_URL:,} characters")
        for other in self.other_paths:
            if fits_path(other, unquote(path)):
                raise ToolError(f"these arguments would make it another operation, {self.method} {other}")
        if self.body and (content := self.body.content(arguments)) is not None:
            return Request(self.method, url, self.body.media_type, content)
        return Request(self.method, url)

    def _is_left_out(self, name: str, value: Any) -> bool:
        """A URL or a form has no null, empty list or empty object. The API sees no value, and neither may the rules."""
        is_parameter = name in self.parameters.schema["properties"]
        is_in_form = self.body is not None and self.body.media_type == FORM and bool(self.body.properties)
        return (is_parameter or is_in_form) and value in (None, [], {})


def _only(names: Collection[str], arguments: Json) -> Json:
    return {name: value for name, value in arguments.items() if name in names}


def _as_json(encodings: Mapping[str, Encoding]) -> Json:
    return {name: asdict(encoding) for name, encoding in encodings.items()}
