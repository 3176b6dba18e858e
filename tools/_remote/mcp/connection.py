"""Keeping one server connected."""

import asyncio
import contextlib
import logging
import math
import shlex
from collections.abc import Callable
from pathlib import Path

import anyio
from jsonschema import Draft202012Validator
from mcp import Client, ConnectionClosedError, MCPError, types
from mcp.client import ClientSession, IncomingMessage, MCPMessage, SendNext
from mcp.client.oauth import AuthorizationRequiredError
from mcp.types.methods import validate_server_result
from pydantic import ValidationError

from tools._api.schema import Json
from tools._api.tool import ReportedError, ToolError
from tools._remote.mcp.config import Entry
from tools._remote.mcp.oauth import SignIn
from tools._remote.mcp.outcomes import is_servers_word, was_refused
from tools._remote.mcp.secrets import secrets_in
from tools._remote.mcp.transport import noting_statuses, open_streams

log = logging.getLogger(__name__)
START_SECONDS = 120  # npx and uvx may download the server first.
ANSWER_SECONDS = 10
READY_SECONDS = 25
RELIST_SECONDS = 60
FIRST_PAUSE = 0.5
LONGEST_PAUSE = 60
MAX_PAGES = 100


class Connection:
    def __init__(self, name: str, entry: Entry, data_dir: Path, on_listing: Callable[[list[types.Tool]], None]) -> None:
        self.problem = "still starting"
        """Empty while the server is up."""
        self.tried = asyncio.Event()
        self.secrets = secrets_in(entry)
        self._name = name
        self._entry = entry
        self._on_listing = on_listing
        self._sign_in = SignIn(name, entry.url, data_dir) if entry.may_sign_in else None
        self._client: Client | None = None
        self._up = asyncio.Event()
        self._lost = asyncio.Event()
        self._wanted = asyncio.Event()
        self._list_is_stale = asyncio.Event()
        self._unreadable: set[str] = set()
        self._calls_in_progress = 0
        self._last_remark = ""
        # Task.cancel() would also interrupt the SDK's own clean-up, and leave the child process running.
        self._lifetime = anyio.CancelScope()

    @property
    def tokens(self) -> tuple[str, ...]:
        return self._sign_in.secrets if self._sign_in else ()

    async def keep_open(self) -> None:
        """Connects again and again, after pauses that grow, until `close`."""
        pause = FIRST_PAUSE
        with self._lifetime:
            while True:
                began = anyio.current_time()
                reported = self.problem
                self._last_remark = ""
                try:
                    await self._connect()
                    problem = "the connection was lost"
                except Exception as error:
                    problem = self._describe(error)
                await anyio.lowlevel.checkpoint()
                self.problem = self._redact(f"{problem}: {self._last_remark}" if self._last_remark else problem)[:500]
                if self.problem != reported:
                    log.warning("MCP server %s is down and will be tried again: %s", self._name, self.problem)
                self.tried.set()
                if anyio.current_time() - began > LONGEST_PAUSE:
                    pause = FIRST_PAUSE
                await anyio.sleep(FIRST_PAUSE)
                with anyio.move_on_after(pause - FIRST_PAUSE):
                    await self._wanted.wait()
                self._wanted.clear()
                pause = min(pause * 2, LONGEST_PAUSE)

    def close(self) -> None:
        self._lifetime.cancel()

    async def ready(self) -> Client:
        """A client that has just listed its tools.

        A call that fails once sent has an unknown outcome, so a dead server or session is found out beforehand.
        """
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(READY_SECONDS):
                while True:
                    if not (client := self._client):
                        self._wanted.set()
                        await self._up.wait()
                    elif await self._is_answering(client):
                        return client
        raise ToolError(f"The MCP server {self._name} is not available ({self.problem or 'busy'}). Nothing was sent.")

    async def call(self, client: Client, tool: str, arguments: Json) -> types.CallToolResult:
        """Sends one call. Raises ToolError only if the server certainly did not run it."""
        self._calls_in_progress += 1
        try:
            with noting_statuses() as statuses:
                return await client.call_tool(tool, arguments, read_timeout_seconds=self._entry.timeout_seconds)
        except Exception as error:
            problem = self._redact(self._describe(error))
            over_http = bool(self._entry.url)
            if was_refused(error, statuses, over_http=over_http):
                raise ToolError(f"The MCP server {self._name} did not take the call: {problem}") from None
            if is_servers_word(error, over_http=over_http):
                raise ReportedError(f"The server reported an error: {problem}") from None
            raise ConnectionError(f"The MCP server {self._name} gave no result: {problem}") from None
        finally:
            self._calls_in_progress -= 1
            self._list_is_stale.set()  # A call is what most often changes the list, and not every server says so.

    async def _connect(self) -> None:
        """Connects, and returns when the connection is lost.

        Old servers exit unless `initialize` comes first, while the newest at worst refuse it.
        """
        try:
            await self._stay_connected("legacy")
        except Exception as error:
            if not isinstance(_first(error), MCPError) or isinstance(_first(error), ConnectionClosedError):
                raise
            await self._stay_connected("auto")

    async def _stay_connected(self, mode: str) -> None:
        self._lost.clear()
        client = Client(
            open_streams(self._entry, self._sign_in, on_remark=self._note_remark, on_close=self._drop),
            mode=mode,
            cache=None,
            validate_tool_results=False,
            message_handler=self._on_message,
            middleware=[self._repair_reply],
        )
        with anyio.fail_after(START_SECONDS) as limit:
            async with client:
                await self._list(client)
                limit.deadline = math.inf
                self._client = client
                self.problem = ""
                self._last_remark = ""
                self._up.set()
                self.tried.set()
                following = asyncio.create_task(self._follow_changes(client))
                try:
                    await self._lost.wait()
                finally:
                    following.cancel()
                    self._drop()
                    limit.deadline = anyio.current_time() + ANSWER_SECONDS  # For the goodbye to an HTTP server.

    async def _on_message(self, message: IncomingMessage) -> None:
        if isinstance(message, types.ToolListChangedNotification):
            self._list_is_stale.set()

    async def _follow_changes(self, client: Client) -> None:
        while True:
            with anyio.move_on_after(RELIST_SECONDS):
                await self._list_is_stale.wait()
            self._list_is_stale.clear()
            with contextlib.suppress(Exception), anyio.move_on_after(ANSWER_SECONDS):  # `ready` deals with faults.
                await self._list(client)
            await anyio.sleep(FIRST_PAUSE)

    async def _repair_reply(self, request: MCPMessage[ClientSession], send: SendNext) -> Json:
        """Makes a reply fit for the SDK, which refuses a page of tools for one flaw, and a result with no content."""
        result = await send(request)
        if request.method == "tools/call":
            return {"content": []} | result
        if request.method != "tools/list":
            return result
        tools = []
        for listed in result.get("tools") or ():
            try:
                tool = {key: value for key, value in listed.items() if key not in ("outputSchema", "icons")}
                schema = {key: value for key, value in (tool.get("inputSchema") or {}).items() if value is not None}
                tool["inputSchema"] = {"type": "object"} | schema
                validate_server_result(
                    request.method, request.context.protocol_version or "", result | {"tools": [tool]}
                )
                if _is_object_schema(listed.get("outputSchema")):
                    tool["outputSchema"] = listed["outputSchema"]
                tools.append(tool)
            except (ValidationError, AttributeError):
                name = str(listed.get("name") if isinstance(listed, dict) else listed)
                if name not in self._unreadable:
                    log.warning("MCP server %s: the tool %s is left out, because it is malformed", self._name, name)
                self._unreadable.add(name)
        return result | {"tools": tools}

    def _drop(self) -> None:
        self._client = None
        self.problem = self.problem or "restarting"
        self._up.clear()
        self._lost.set()

    async def _is_answering(self, client: Client) -> bool:
        try:
            async with asyncio.timeout(ANSWER_SECONDS):
                await self._list(client)
        except Exception:
            if self._calls_in_progress:  # The server may only be busy with another call, which a restart would cut off.
                await asyncio.sleep(FIRST_PAUSE)
            elif client is self._client:
                self._drop()
            return False
        return True

    async def _list(self, client: Client) -> None:
        tools: list[types.Tool] = []
        cursor = None
        for _ in range(MAX_PAGES):
            page = await client.list_tools(cursor=cursor)
            tools += page.tools
            if not (cursor := page.next_cursor):
                return self._on_listing(tools)
        raise ValueError(f"its list of tools has more than {MAX_PAGES} pages")

    def _note_remark(self, line: str) -> None:
        self._last_remark = self._redact(line)
        log.debug("MCP server %s: %s", self._name, self._last_remark)

    def _describe(self, error: BaseException) -> str:
        if isinstance(error := _first(error), FileNotFoundError):
            return f"{error}; install it where the bot runs, or give its full path"
        if isinstance(error, AuthorizationRequiredError):
            return f"it wants a key, or a sign-in with `countersign mcp login {shlex.quote(self._name)}`"
        return " ".join(str(error).split()) or type(error).__name__

    def _redact(self, text: str) -> str:
        # The whole URL too: a key in its path may not look like one.
        for secret in filter(None, (self._entry.url, *sorted({*self.secrets, *self.tokens}, key=len, reverse=True))):
            text = text.replace(secret, "***")
        return text


def _first(error: BaseException) -> BaseException:
    return _first(error.exceptions[0]) if isinstance(error, BaseExceptionGroup) else error


def _is_object_schema(schema: object) -> bool:
    """Whether an output schema can be passed on. For any other, a client might refuse the whole list of tools."""
    if not isinstance(schema, dict) or not Draft202012Validator(Draft202012Validator.META_SCHEMA).is_valid(schema):
        return False
    parts = schema.get("properties", {}).values()
    return schema.get("type") == "object" and all(isinstance(part, dict) for part in parts)
