"""All the tools that this process has."""

import fnmatch
import logging
import re
from collections.abc import Collection, Iterable, Mapping

from tools._api.settings import SettingError
from tools._api.tool import Tool
from tools._host.registry import TOOLS_OFF, Catalogue, give_way, matches
from tools._mcp import Servers

log = logging.getLogger(__name__)


class Toolbox:
    def __init__(self, catalogue: Catalogue, servers: Servers | None = None) -> None:
        self._off = dict(catalogue.off)
        self._unwanted, self._withheld = catalogue.unwanted, catalogue.withheld
        self._local = dict(catalogue.tools)
        self._internal: dict[str, Tool] = {}
        self._machinery: set[str] = set()
        self._added: set[str] = set()
        self._servers = servers

    @property
    def off(self) -> dict[str, str]:
        """For each tool that is known but not offered, the setting that would turn it on, or TOOLS_OFF."""
        return self._off | {name: TOOLS_OFF for name in self._listed if matches(name, *self._unwanted)}

    @property
    def servers_down(self) -> Mapping[str, str]:
        return self._servers.down if self._servers else {}

    def add(self, tools: Iterable[Tool], internal: bool = False) -> None:
        """An internal tool is called by the bot itself, is offered to no model, and is never off or replaced."""
        for tool in tools:
            name = tool.name
            if internal:
                if name in self._local:
                    raise SettingError(f"BOT_TOOLS_DIR: the bot itself needs the name {name}; rename your tool")
                self._internal[name] = tool
            elif name in self._withheld:  # What was turned off is the built-in tool, and the operator's stands in.
                self._local[name] = self._withheld[name]
                del self._off[name]
            elif name in self._local:
                give_way(name, "BOT_TOOLS_DIR")
            elif matches(name, *self._unwanted):
                self._off[name] = TOOLS_OFF
            else:
                self._local[name] = tool
                self._added.add(name)

    def add_machinery(self, tools: Collection[Tool], internal: bool = False) -> None:
        """Tools of the bot's own working, which are outside the policy."""
        self.add(tools, internal)
        self._machinery.update(tool.name for tool in tools if self.find(tool.name) is tool)

    def is_machinery(self, name: str) -> bool:
        return name in self._machinery

    def governed(self) -> list[Tool]:
        return [tool for tool in self.offered() if tool.name not in self._machinery]

    def for_programs(self) -> list[Tool]:
        """Without those that the bot added, such as reminders, which need a chat with people in it."""
        return [tool for tool in self.offered() if tool.name not in self._added]

    def knows(self, pattern: str) -> bool:
        """Whether a name or a pattern stands for any tool, be it off or on a server that is down."""
        if fnmatch.filter([*(tool.name for tool in self.governed()), *self.off], pattern):
            return True
        may_be_remote = self._servers and self._servers.may_offer(re.sub(r"\W", "x", pattern))
        return bool(may_be_remote or (self.servers_down and pattern.startswith("*")))

    def offered(self) -> list[Tool]:
        return [*self._local.values(), *self._remote.values()]

    def find(self, name: str) -> Tool | None:
        return self._local.get(name) or self._internal.get(name) or self._remote.get(name)

    def check_names(self, names: Iterable[str]) -> None:
        """A misspelt name in BOT_APPROVALS or BOT_TOOLS_OFF would leave the tool that was meant unguarded, or on."""
        known = {name.lower() for name in (*self._local, *self._remote, *self.off)}
        patterns = [entry for entry in self._unwanted if {*entry} & {*"*?["}]
        for setting, exact in (("BOT_APPROVALS", names), (TOOLS_OFF, sorted({*self._unwanted} - {*patterns}))):
            for name in exact:
                if name.lower() not in known and not (self._servers and self._servers.may_offer(name)):
                    raise SettingError(
                        f"{setting}: no tool is named {name}; without it, `countersign tools` lists them"
                    )
        for pattern in patterns:
            if not self.servers_down and not any(matches(name, pattern) for name in known):
                log.warning("%s: %s matches no tool", TOOLS_OFF, pattern)

    @property
    def _remote(self) -> Mapping[str, Tool]:
        return {name: tool for name, tool in self._listed.items() if not matches(name, *self._unwanted)}

    @property
    def _listed(self) -> Mapping[str, Tool]:
        """Read anew each time, as an MCP server may come up late."""
        return self._servers.tools if self._servers else {}
