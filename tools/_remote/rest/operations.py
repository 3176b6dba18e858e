"""A document's operations, and choosing among them by id, pattern or route."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase

from tools._api.schema import Json
from tools._api.settings import SettingError
from tools._remote.rest.config import base_url, nearest
from tools._remote.rest.document import Document

METHODS = ("get", "head", "post", "put", "patch", "delete", "options", "trace")
READS = ("GET", "HEAD")
PLACEHOLDER = re.compile(r"\{([^{}]+)\}")
LONGEST_DESCRIPTION = 1000


@dataclass(frozen=True)
class Operation:
    method: str
    path: str
    name: str
    """Its id or, if that is missing, shared or not ASCII, the words of its route."""
    details: Json
    """What the document says of it, with the parameters and servers that it inherits."""

    @property
    def route(self) -> str:
        return f"{self.method} {self.path}"

    @property
    def id(self) -> str:
        return str(self.details.get("operationId") or "").strip()

    @property
    def description(self) -> str:
        """For the model. Its first line stands in the list of tools."""
        texts = (str(self.details.get(key) or "").strip() for key in ("summary", "description"))
        words = "\n".join(dict.fromkeys(filter(None, texts)))
        return f"{self.route}: {words}".removesuffix(": ")[:LONGEST_DESCRIPTION]

    def first_server(self) -> str:
        """The URL of the first server that the document gives for it."""
        server: Json = next(iter(self.details["servers"]), {})
        defaults = {name: str(variable["default"]) for name, variable in server.get("variables", {}).items()}
        url = PLACEHOLDER.sub(lambda found: defaults.get(found[1], found[0]), server.get("url", ""))
        try:
            return base_url(url)
        except ValueError:
            raise SettingError('the document gives no whole URL for it; add url = "https://..."') from None


class Operations:
    """All those of one document."""

    def __init__(self, document: Document) -> None:
        listed = list(_listed(document))
        uses = Counter(operation.id for operation in listed)
        usable_ids = {text for text, count in uses.items() if text and text.isascii() and count == 1}
        self.all = [replace(each, name=each.id) if each.id in usable_ids else each for each in listed]

    def matching(self, wanted: str) -> list[Operation]:
        """Those that an id, a route or a pattern of either stands for. Raises SettingError if there are none."""
        if not re.search(r"[*?\[]", wanted):
            return [self.named(wanted)]
        pattern = _as_route(wanted)
        found = [each for each in self.all if fnmatchcase(each.id or each.name, wanted) or _fits(each.route, pattern)]
        return found or [self.named(wanted)]

    def named(self, wanted: str) -> Operation:
        """The one with this id or route. Raises SettingError unless there is exactly one."""
        route = _as_route(wanted)
        found = [each for each in self.all if wanted in (each.id, each.name) or route == each.route]
        if len(found) > 1:
            raise SettingError(f"{wanted} stands for {' and '.join(each.route for each in found)}; write one of these")
        if not found:
            names = [name for each in self.all for name in (each.id, each.route)]
            advice = nearest(wanted, names) or '; write an operationId, or a route such as "POST /refunds"'
            raise SettingError(f"the document has no operation {wanted}{advice}")
        return found[0]

    def more_specific_paths(self, operation: Operation) -> list[str]:
        """The paths that a server may prefer to this operation's, as it does /orders/export to /orders/{id}."""
        own = _specificity(operation.path)
        paths = [other.path for other in self.all if other.method == operation.method]
        return [path for path in paths if _specificity(path) > own]


def _listed(document: Document) -> Iterator[Operation]:
    for path, given in (document.root.get("paths") or {}).items():
        if path.startswith("x-"):
            continue
        item = document.resolved(given or {})
        for method in METHODS:
            if details := item.get(method):
                inherited = {
                    "parameters": [*(item.get("parameters") or ()), *(details.get("parameters") or ())],
                    "servers": details.get("servers") or item.get("servers") or document.root.get("servers") or (),
                }
                name = "_".join([method, *re.findall(r"[^\W_]+", path)])
                yield Operation(method.upper(), path, name, details | inherited)


def _as_route(text: str) -> str:
    method, *path = text.split(maxsplit=1) or [""]
    return f"{method.upper()} {path[0]}" if path else text


def _fits(route: str, pattern: str) -> bool:
    """A pattern for ids, such as `*order*`, must not also choose by the path."""
    return "/" in pattern and fnmatchcase(route, pattern)


def _specificity(path: str) -> tuple[int, list[int]]:
    """How many segments it has, and how many characters of each are fixed."""
    return path.count("/"), [len(segment) for segment in PLACEHOLDER.sub("", path).split("/")]
