"""One API's chosen operations, in the form of our own tools."""

import json
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from urllib.parse import urlsplit

from jsonschema import ValidationError

from tools._api.settings import SettingError
from tools._api.tool import Tool
from tools._remote.names import public_names
from tools._remote.rest import calls
from tools._remote.rest.client import Client, NotSent
from tools._remote.rest.config import Entry
from tools._remote.rest.document import Document
from tools._remote.rest.endpoint import Endpoint, Request
from tools._remote.rest.inputs import Inputs
from tools._remote.rest.operations import Operation, Operations
from tools._remote.rest.previews import Preview

SPARE_SECONDS = 5
"""The gate's time-out comes this long after the client's, which knows more about what happened."""
PROBE_SECONDS = 15


@dataclass(frozen=True)
class Api:
    name: str
    tools: dict[str, Tool]
    urls: Collection[str]
    secrets: Collection[str]

    async def problem(self) -> str | None:
        """Why it cannot be reached, if so. Any answer to a HEAD without credentials will do."""
        for url in self.urls:
            try:
                await Client({}, PROBE_SECONDS).send(Request("HEAD", url))
            except (NotSent, ConnectionError, TimeoutError) as error:
                return f"at {urlsplit(url).netloc}, {error}"
        return None


class Builder:
    """Makes an Api of an entry and its document. Nothing that it makes keeps the document in memory."""

    def __init__(self, name: str, entry: Entry, folder: Path) -> None:
        self._name = name
        self._entry = entry
        self._client = Client(entry.headers, entry.timeout)
        with mistakes_in("openapi"):
            if "://" in entry.openapi:
                raise SettingError("it is not fetched; save the document in a file, and name that")
            self._document = Document(folder / Path(entry.openapi).expanduser())
            self._operations = Operations(self._document)

    def build(self, taken: Collection[str]) -> Api:
        """None of its tools gets a name in `taken`."""
        with mistakes_in("operations"):
            chosen = {each.route: each for text in self._entry.operations for each in self._operations.matching(text)}
        with mistakes_in("previews"):
            previews = self._previews(chosen)
        # Of all the operations, so that a tool's name does not depend on which others are chosen.
        names = public_names(self._name, {each.name for each in self._operations.all}, taken)
        tools: dict[str, Tool] = {}
        urls = set()
        for route, operation in chosen.items():
            with mistakes_in(_label(operation)):
                name = names[operation.name]
                if name in tools:
                    raise SettingError(f"another operation also becomes {name}; give one an operationId of its own")
                endpoint = self._endpoint(operation)
                tools[name] = self._tool(name, operation, endpoint, previews.get(route))
                urls.add(endpoint.url)
        return Api(self._name, tools, sorted(urls), self._client.secrets)

    def _previews(self, chosen: Collection[str]) -> dict[str, Preview]:
        """By the route of the operation that each is for."""
        previews = {}
        for name, entry in self._entry.previews.items():
            route = self._operations.named(name).route
            if route not in chosen:
                raise SettingError(f"{name} is not among the operations; add it, or remove its preview")
            source = self._operations.named(entry.source)
            with mistakes_in(_label(source)):
                previews[route] = Preview(self._client, self._endpoint(source), entry.fields)
        return previews

    def _endpoint(self, operation: Operation) -> Endpoint:
        other_paths = self._operations.more_specific_paths(operation)
        return Inputs(self._document, operation, self._entry).endpoint(other_paths)

    def _tool(self, name: str, operation: Operation, endpoint: Endpoint, preview: Preview | None) -> Tool:
        if preview:
            preview.check_fits(endpoint)
        key_header = None if endpoint.is_read else self._entry.idempotency_header
        if endpoint.is_read:
            run = partial(calls.read, self._client, endpoint)
        else:
            run = partial(calls.write, self._client, endpoint, key_header)
        return Tool(
            name,
            operation.description,
            endpoint.schema,
            validate=endpoint.validate,
            approvals=0 if endpoint.is_read else 1,
            run=run,
            repeatable=endpoint.is_read,
            idempotent=key_header is not None,
            timeout=calls.longest_read(self._client) + SPARE_SECONDS,
            preview=preview,
            # With the key's header, since a call that was sent again under another would take effect twice.
            target=json.dumps([endpoint.terms, key_header], sort_keys=True),
        )


@contextmanager
def mistakes_in(place: str) -> Iterator[None]:
    """Say where a mistake is. A document is not validated whole, so a part of the wrong shape shows as it is read."""
    try:
        yield
    except SettingError as error:
        raise SettingError(f"{place}: {error}") from None
    except ValidationError as error:
        where = ".".join(map(str, error.absolute_path))
        raise SettingError(f"{place}: its schema is invalid at {where} ({error.message}); correct that") from None
    except RecursionError:
        raise SettingError(f"{place}: a schema is made of itself, or is nested too deeply; simplify it") from None
    except (AttributeError, LookupError, TypeError, ValueError) as error:
        cause = f"{type(error).__name__}: {error}"
        raise SettingError(f"{place}: it is not valid OpenAPI ({cause}); check the document with a linter") from None


def _label(operation: Operation) -> str:
    return f"{operation.id} ({operation.route})" if operation.id else operation.route
