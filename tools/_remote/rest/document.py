"""An OpenAPI document: reading it, and following its `$ref`s without the network."""

import json
import re
from pathlib import Path
from typing import Any
from urllib.parse import urldefrag, urljoin, urlsplit
from urllib.request import url2pathname

from referencing import Registry, Specification
from referencing.exceptions import Unresolvable

from tools._api.schema import Json
from tools._api.settings import SettingError
from tools._remote.rest.config import read_text
from tools._remote.rest.yaml_values import parse_yaml

MOST_BYTES = 100_000_000


class Document:
    """Raises SettingError for whatever is wrong in it."""

    def __init__(self, path: Path) -> None:
        self._path = path.resolve()
        self.root = _parse(self._path)
        self._files = {self._path.as_uri(): self.root}
        if "swagger" in self.root:
            raise SettingError(f"{path} is Swagger 2; convert it to OpenAPI 3, as swagger2openapi does")
        if not re.match(r"3\.[01](\.|$)", str(self.root.get("openapi"))):
            raise SettingError(f"{path} is not OpenAPI 3.0 or 3.1; its key `openapi` must give one of these versions")

    def target(self, reference: str) -> Any:
        """What a `$ref` points at."""
        uri, pointer = urldefrag(urljoin(self._path.as_uri(), reference))
        if uri not in self._files:
            self._files[uri] = _with_absolute_references(_parse(self._neighbour(uri, reference)), uri)
        resolver = Registry().resolver_with_root(Specification.OPAQUE.create_resource(self._files[uri]))
        try:
            return resolver.lookup(f"#{pointer}").contents
        except Unresolvable:
            raise SettingError(f"the $ref {reference} leads nowhere; correct it in the document") from None

    def resolved(self, part: Json) -> Json:
        """The part itself or, if it is a `$ref`, what that leads to. Keys beside a `$ref` win."""
        followed = set()
        while reference := part.get("$ref"):
            if reference in followed:
                raise SettingError(f"the $ref {reference} leads only to itself; correct it in the document")
            followed.add(reference)
            part = self.target(reference) | {key: value for key, value in part.items() if key != "$ref"}
        return part

    def _neighbour(self, uri: str, reference: str) -> Path:
        """The file at this URI. A stranger's document must not be able to show the model any other file."""
        parts = urlsplit(uri)
        file = Path(url2pathname(parts.path)).resolve()
        if parts.scheme != "file" or parts.netloc or not file.is_relative_to(self._path.parent):
            raise SettingError(
                f"the $ref {reference} is not fetched; save that file beside the document, and point the $ref at it"
            )
        return file


def _parse(path: Path) -> Json:
    if path.is_file() and path.stat().st_size > MOST_BYTES:
        raise SettingError(f"{path} has more than {MOST_BYTES:,} bytes; cut it down to the paths that you use")
    text = read_text(path)
    is_json = path.suffix.lower() == ".json"
    try:
        parsed = json.loads(text) if is_json else parse_yaml(text)
    except (ValueError, RecursionError) as error:
        raise SettingError(f"{path} is not valid {'JSON' if is_json else 'YAML'}: {error}") from None
    if not isinstance(parsed, dict):
        raise SettingError(f"{path} is not an OpenAPI document in JSON or YAML")
    return parsed


def _with_absolute_references(part: Any, uri: str) -> Any:
    """A copy of a part of the file at this URI, whose `$ref`s mean the same from any file."""
    if isinstance(part, list):
        return [_with_absolute_references(item, uri) for item in part]
    if not isinstance(part, dict):
        return part
    copy = {key: _with_absolute_references(value, uri) for key, value in part.items()}
    if isinstance(copy.get("$ref"), str):
        copy["$ref"] = urljoin(uri, copy["$ref"])
    return copy
