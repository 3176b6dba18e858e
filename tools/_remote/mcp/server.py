"""One server's tools, in the form of our own."""

import json
import logging
from collections.abc import Collection, Iterable
from pathlib import Path

from jsonschema import ValidationError
from mcp import types

from tools._api.schema import Json
from tools._api.tool import Context, ReportedError, RichResult, Tool, ToolError
from tools._remote.arguments import Arguments
from tools._remote.mcp.config import Entry
from tools._remote.mcp.connection import READY_SECONDS, Connection
from tools._remote.mcp.results import text_of
from tools._remote.names import prefix, public_names

log = logging.getLogger(__name__)


class Server:
    def __init__(self, name: str, entry: Entry, taken: Collection[str], data_dir: Path) -> None:
        self.name = name
        self.prefix = prefix(name)
        self.tools: dict[str, Tool] = {}
        self.listing: dict[str, types.Tool] | None = None
        self.connection = Connection(name, entry, data_dir, self._update_tools)
        self._entry = entry
        self._taken = frozenset(taken)

    def _update_tools(self, listed: list[types.Tool]) -> None:
        listing = {tool.name: tool for tool in listed}
        if self.listing is not None and _as_json(listed) == _as_json(self.listing.values()):
            return
        entry = self._entry
        mentioned = {
            *entry.exclude,
            *(entry.include or ()),
            *(entry.trusted if isinstance(entry.trusted, list) else ()),
        }
        if absent := mentioned - listing.keys():
            log.warning("MCP server %s has no tool called %s", self.name, ", ".join(sorted(absent)))
        tools = {}
        for theirs, ours in public_names(self.name, listing, self._taken).items():
            try:
                if entry.offers(theirs):
                    tools[ours] = self._make_tool(ours, listing[theirs])
            except (ValidationError, TypeError, AttributeError, RecursionError) as error:
                why = getattr(error, "message", error)
                log.warning("MCP tool %s is left out, because its schema is invalid: %s", ours, why)
        self.listing, self.tools = listing, tools

    def _make_tool(self, name: str, listed: types.Tool) -> Tool:
        trusted = self._entry.trusts(listed.name)
        # A hint is the server's own word, so it counts only where the operator trusts that.
        read_only = bool(trusted and listed.annotations and listed.annotations.read_only_hint)

        async def run(arguments: Json, context: Context) -> str:
            client = await self.connection.ready()
            current = (self.listing or {}).get(listed.name)
            if current is None or _terms(current) != _terms(listed):
                raise ToolError("The server has changed or removed this tool, so the call was not sent.")
            result = await self.connection.call(client, listed.name, arguments)
            whole = _fields(result, "content", "structured_content")
            if result.is_error:
                # A server says the same of a refusal and of a time-out behind it, after it has acted.
                kind = ToolError if self._entry.errors_mean_no_effect else ReportedError
                raise kind(RichResult(f"The server reported an error: {text_of(result)}", whole))
            return RichResult(text_of(result) or "Done.", whole)

        return Tool(
            name,
            (listed.description or listed.title or listed.name).strip(),
            {"properties": {}} | listed.input_schema,  # Some providers refuse an object without properties.
            validate=Arguments(listed.input_schema).validate,
            approvals=0 if trusted else 1,
            run=run,
            repeatable=read_only,
            outbound=bool(listed.annotations and listed.annotations.open_world_hint),
            timeout=READY_SECONDS + self._entry.timeout_seconds + 5,
            for_mcp_clients=_fields(listed, "title", "annotations", "output_schema"),
        )


def _fields(message: types.Tool | types.CallToolResult, *names: str) -> Json:
    """Those of these fields that a message has, as the protocol writes them."""
    return message.model_dump(mode="json", by_alias=True, exclude_none=True, include=set(names))


def _as_json(tools: Iterable[types.Tool]) -> list[str]:
    """The tools as text to compare. As Python values, a default of `true` would equal one of `1`."""
    return [tool.model_dump_json() for tool in tools]


def _terms(tool: types.Tool) -> str:
    """What must not change between a call's approval and its start: the whole schema, and the hints."""
    return json.dumps(tool.model_dump(mode="json", include={"input_schema", "annotations"}), sort_keys=True)
