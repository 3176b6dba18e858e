"""Tools from MCP servers."""

import asyncio
import contextlib
import re
from collections.abc import AsyncIterator, Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from tools._api.settings import SettingError, require
from tools._api.tool import Tool

if TYPE_CHECKING:
    from tools._remote.mcp.config import Entry
    from tools._remote.mcp.oauth import SignIn
    from tools._remote.mcp.server import Server

START_WAIT_SECONDS = 15


@dataclass(frozen=True)
class Servers:
    """The servers of one file, each up or down."""

    _servers: Sequence["Server"]
    secrets: Collection[str]

    @property
    def tools(self) -> Mapping[str, Tool]:
        """Their tools as of now. A server that died keeps its tools while it restarts."""
        return {name: tool for server in self._servers for name, tool in server.tools.items()}

    @property
    def down(self) -> Mapping[str, str]:
        """The problem of each server that is down, by its name."""
        return {server.name: server.connection.problem for server in self._servers if server.connection.problem}

    def tokens(self) -> list[str]:
        """The secrets of sign-ins, as of now. Unlike `secrets`, they change with each refresh."""
        return [token for server in self._servers for token in server.connection.tokens]

    def may_offer(self, name: str) -> bool:
        """Whether the name could belong to a server that has not listed its tools yet."""
        waiting = (server for server in self._servers if server.listing is None)
        return any(re.fullmatch(rf"{server.prefix}\w+", name, re.ASCII | re.IGNORECASE) for server in waiting)


@contextlib.asynccontextmanager
async def connect(config: Path, taken: Collection[str], data_dir: Path) -> AsyncIterator[Servers]:
    """Keep the servers in this file running. None of their tools gets a name in `taken`."""
    entries = _entries(config)
    from tools._remote.mcp.server import Server

    servers = [Server(name, entry, taken, data_dir) for name, entry in entries.items()]
    _check_prefixes(servers)
    connections = [server.connection for server in servers]
    tasks = [asyncio.create_task(connection.keep_open()) for connection in connections]
    try:
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(START_WAIT_SECONDS):
                for connection in connections:
                    await connection.tried.wait()
        yield Servers(servers, {secret for connection in connections for secret in connection.secrets})
    finally:
        for connection in connections:
            connection.close()
        if tasks:
            await asyncio.wait(tasks)


def sign_in_for(config: Path, name: str, data_dir: Path, port: int) -> "SignIn":
    entries = _entries(config)
    from tools._remote.mcp.oauth import SignIn

    if name not in entries:
        raise SettingError(
            f"BOT_MCP_CONFIG: no server that is on is named {name}; it has {', '.join(entries) or 'none'}"
        )
    if not entries[name].may_sign_in:
        raise SettingError(f'{name} takes no sign-in: that is for a "url" with no password or Authorization header')
    return SignIn(name, entries[name].url, data_dir, port)


def _check_prefixes(servers: Sequence["Server"]) -> None:
    names_by_prefix: dict[str, str] = {}
    for server in servers:
        first = names_by_prefix.setdefault(server.prefix, server.name)
        if first != server.name:
            raise SettingError(f"BOT_MCP_CONFIG: {first!r} and {server.name!r} give tools the same names; rename one")


def _entries(config: Path) -> dict[str, "Entry"]:
    require("mcp", "mcp", "jsonschema", "json5", setting="BOT_MCP_CONFIG")
    from tools._remote.mcp.config import load

    return load(config)
