"""Keeping one server connected."""

import asyncio
import contextlib
import logging
import math
from collections.abc import Callable

import anyio
from mcp import Client, types

from tools._mcp.config import Entry
from tools._mcp.secrets import secrets_in
from tools._mcp.transport import open_streams
from tools._schema import Json
from tools._tool import ToolError

log = logging.getLogger(__name__)
START_SECONDS = 120  # npx and uvx may download the server first.
ANSWER_SECONDS = 10
READY_SECONDS = 25
FIRST_PAUSE, LONGEST_PAUSE = 0.5, 60
MAX_PAGES = 100


class Connection:
    def __init__(self, name: str, entry: Entry, on_listing: Callable[[list[types.Tool]], None]) -> None:
        self.problem = "still starting"
        """Empty while the server is up."""
        self.tried = asyncio.Event()
        self.secrets = secrets_in(entry)
        self._name, self._entry, self._on_listing = name, entry, on_listing
        self._client: Client | None = None
        self._up, self._lost, self._wanted = asyncio.Event(), asyncio.Event(), asyncio.Event()
        self._calls = 0
        self._last_words = ""
        # Task.cancel() would also interrupt the SDK's own clean-up, and leave the child process running.
        self._lifetime = anyio.CancelScope()

    async def keep_open(self) -> None:
        pause = FIRST_PAUSE
        with self._lifetime:
            while True:
                began, reported = anyio.current_time(), self.problem
                self._last_words = ""
                try:
                    await self._hold()
                    problem = "the connection was lost"
                except Exception as error:
                    problem = _describe(error)
                await anyio.lowlevel.checkpoint()
                self.problem = self._redact(f"{problem}: {self._last_words}" if self._last_words else problem)[:500]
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
                    elif await self._answers(client):
                        return client
        raise ToolError(f"The MCP server {self._name} is not available ({self.problem or 'busy'}). Nothing was sent.")

    async def call(self, client: Client, tool: str, arguments: Json) -> types.CallToolResult:
        self._calls += 1
        try:
            return await client.call_tool(tool, arguments, read_timeout_seconds=self._entry.timeout_seconds)
        except Exception as error:
            problem = self._redact(_describe(error))
            raise ConnectionError(f"The MCP server {self._name} gave no result: {problem}") from None
        finally:
            self._calls -= 1

    async def _hold(self) -> None:
        self._lost.clear()
        streams = open_streams(self._entry, on_remark=self._hear, on_close=self._drop)
        with anyio.fail_after(START_SECONDS) as starting:
            async with Client(streams, cache=None, validate_tool_results=False) as client:
                await self._list(client)
                starting.deadline = math.inf
                self._client, self.problem, self._last_words = client, "", ""
                self._up.set()
                self.tried.set()
                try:
                    await self._lost.wait()
                finally:
                    self._drop()

    def _drop(self) -> None:
        self._client, self.problem = None, self.problem or "restarting"
        self._up.clear()
        self._lost.set()

    async def _answers(self, client: Client) -> bool:
        try:
            async with asyncio.timeout(ANSWER_SECONDS):
                await self._list(client)
        except Exception:
            if self._calls:  # The server may only be busy with another call, which a restart would cut off.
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

    def _hear(self, line: str) -> None:
        self._last_words = self._redact(line)
        log.debug("MCP server %s: %s", self._name, self._last_words)

    def _redact(self, text: str) -> str:
        # The whole URL too: a key in its path may not look like one.
        for secret in filter(None, (self._entry.url, *sorted(self.secrets, key=len, reverse=True))):
            text = text.replace(secret, "***")
        return text


def _describe(error: BaseException) -> str:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    return " ".join(str(error).split()) or type(error).__name__
