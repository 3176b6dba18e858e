"""All the tools that this process has."""

from collections.abc import AsyncIterator, Iterable, Mapping
from contextlib import asynccontextmanager

from bot.core.redaction import Redactor
from bot.core.settings.process import ProcessSettings
from tools._host import Catalogue, Servers, SettingError, Tool, connect, give_way, load


class Toolbox:
    def __init__(self, catalogue: Catalogue, servers: Servers | None = None) -> None:
        self.off = catalogue.off
        """For each tool that is not set up, the setting that would turn it on."""
        self._local = dict(catalogue.tools)
        self._internal: dict[str, Tool] = {}
        self._servers = servers

    @property
    def servers_down(self) -> Mapping[str, str]:
        return self._servers.down if self._servers else {}

    def add(self, tools: Iterable[Tool], internal: bool = False) -> None:
        """An internal tool is called by the bot itself, and offered to no model."""
        for tool in tools:
            if tool.name not in self._local:
                (self._internal if internal else self._local)[tool.name] = tool
            elif internal:
                raise SettingError(f"BOT_TOOLS_DIR: the bot itself needs the name {tool.name}; rename your tool")
            else:
                give_way(tool.name, "BOT_TOOLS_DIR")

    def offered(self) -> list[Tool]:
        return [*self._local.values(), *self._remote.values()]

    def find(self, name: str) -> Tool | None:
        return self._local.get(name) or self._internal.get(name) or self._remote.get(name)

    def check_names(self, names: Iterable[str]) -> None:
        """A misspelt name in BOT_APPROVALS would leave the tool that was meant unguarded."""
        known = {name.lower() for name in (*self._local, *self._remote, *self.off)}
        for name in names:
            if name.lower() not in known and not (self._servers and self._servers.may_offer(name)):
                raise SettingError(
                    f"BOT_APPROVALS: no tool is named {name}; without it, `countersign tools` lists them"
                )

    @property
    def _remote(self) -> Mapping[str, Tool]:
        """Read anew each time, as an MCP server may come up late."""
        return self._servers.tools if self._servers else {}


@asynccontextmanager
async def open_toolbox(settings: ProcessSettings, redact: Redactor) -> AsyncIterator[Toolbox]:
    catalogue = load(settings.bot_tools_dir)
    if settings.bot_mcp_config is None:
        yield Toolbox(catalogue)
        return

    async with connect(settings.bot_mcp_config, taken=catalogue.tools) as servers:
        redact.add(servers.secrets)
        yield Toolbox(catalogue, servers)
