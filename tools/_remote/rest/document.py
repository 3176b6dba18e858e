"""An OpenAPI document: reading it, and following its `$ref`s without the network."""

import json
import re
from collections.abc import Hashable
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import urldefrag, urljoin, urlsplit
from urllib.request import url2pathname

import yaml
from referencing import Registry, Specification
from referencing.exceptions import Unresolvable

from tools._api.schema import Json
from tools._api.settings import SettingError
from tools._remote.rest.config import read_text

MOST_BYTES = 100_000_000
_YAML_SCALARS = {
    "null": r"null|Null|NULL|~|",
    "bool": r"true|True|TRUE|false|False|FALSE",
    "int": r"[-+]?(0|[1-9][0-9]*)",
    "float": r"[-+]?((0|[1-9][0-9]*)(\.[0-9]*)?|\.[0-9]+)([eE][-+]?[0-9]+)?",
    "merge": "<<",
}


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
        parsed = json.loads(text) if is_json else yaml.load(text, _yaml_loader())
    except (ValueError, RecursionError, yaml.YAMLError) as error:
        why = " ".join(str(error).replace('in "<unicode string>",', "at").split())
        raise SettingError(f"{path} is not valid {'JSON' if is_json else 'YAML'}: {why}") from None
    if not isinstance(parsed, dict):
        raise SettingError(f"{path} is not an OpenAPI document in JSON or YAML")
    return parsed


@cache
def _yaml_loader() -> type[yaml.SafeLoader]:
    """A loader of JSON's types alone, as OpenAPI requires. PyYAML's own reads the country NO as false."""
    base = yaml.CSafeLoader if yaml.__with_libyaml__ else yaml.SafeLoader

    class Loader(base):  # type: ignore[valid-type, misc]
        yaml_implicit_resolvers: Json = {}  # noqa: RUF012

        def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Hashable, Any]:
            return {str(key): value for key, value in super().construct_mapping(node, deep).items()}

    for tag, pattern in _YAML_SCALARS.items():
        Loader.add_implicit_resolver(f"tag:yaml.org,2002:{tag}", re.compile(f"(?:{pattern})$"), None)
    return Loader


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
