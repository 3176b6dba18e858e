"""All the tools that this process has."""

import fnmatch
import logging
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from tools._api.settings import SettingError
from tools._api.tool import Tool
from tools._host.names import TOOLS_OFF, Catalogue, matches
from tools._remote.mcp import Servers

if TYPE_CHECKING:
    from tools._remote.rest.api import Api

log = logging.getLogger(__name__)


class Toolbox:
    def __init__(self, catalogue: Catalogue, servers: Servers | None = None, apis: Sequence["Api"] = ()) -> None:
        self.apis = apis
        self._local = replace(catalogue, remote={name: tool for api in apis for name, tool in api.tools.items()})
        self._servers = servers or Servers([], secrets=())
        self._internal: dict[str, Tool] = {}
        self._exempt_from_policy: set[str] = set()

    @property
    def off(self) -> dict[str, str]:
        """For each tool that is known but not offered, the setting that would turn it on, or TOOLS_OFF."""
        return self._catalogue.off

    @property
    def servers_down(self) -> Mapping[str, str]:
        return self._servers.down

    def add(self, tools: Iterable[Tool], internal: bool = False) -> None:
        """Adds tools of the bot's. An internal one is offered to no model, and is never off or replaced."""
        for tool in tools:
            if not internal:
                self._local = replace(self._local, added={**self._local.added, tool.name: tool})
                self._local.check_clash(tool.name)
            elif tool.name in self._local.tools:
                raise SettingError(f"BOT_TOOLS_DIR: the bot itself needs the name {tool.name}; rename your tool")
            else:
                self._internal[tool.name] = tool

    def add_exempt_from_policy(self, tools: Collection[Tool], internal: bool = False) -> None:
        """Adds tools of the bot's own working, which the policy does not cover."""
        self.add(tools, internal)
        self._exempt_from_policy.update(tool.name for tool in tools if self.find(tool.name) is tool)

    def is_exempt_from_policy(self, name: str) -> bool:
        return name in self._exempt_from_policy

    def offered(self) -> list[Tool]:
        """The tools that are on."""
        return list(self._catalogue.tools.values())

    def governed(self) -> list[Tool]:
        """The tools that the policy covers."""
        return [tool for tool in self.offered() if tool.name not in self._exempt_from_policy]

    def speaks_in_chat(self, name: str) -> bool:
        """Whether the bot added this tool. Such a one, as for reminders, tells the chat itself what it did."""
        return name in self._local.added and self.find(name) is self._local.added[name]

    def for_programs(self) -> list[Tool]:
        """The tools to offer a program: all but those that the bot added, which need a chat with people in it."""
        return [tool for tool in self.offered() if tool is not self._local.added.get(tool.name)]

    def find(self, name: str) -> Tool | None:
        """The tool of this name, if it is on or internal."""
        holder = self._internal.get(name) or self._local.holder(name) or self._catalogue.holder(name)
        return holder if isinstance(holder, Tool) else None

    def knows(self, pattern: str) -> bool:
        """Whether a name or a pattern stands for any tool, be it off or on a server that is down."""
        names = [tool.name for tool in self.governed()]
        if fnmatch.filter([*names, *self.off], pattern):
            return True
        if self.servers_down and pattern.startswith("*"):
            return True
        example = re.sub(r"\W", "x", pattern)
        return self._servers.may_offer(example)

    def check_names(self, approvals: Iterable[str]) -> None:
        """Refuses a misspelt name in BOT_APPROVALS or BOT_TOOLS_OFF. It would leave a tool unguarded, or on."""
        known = [*self._catalogue.tools, *self.off]
        for name in approvals:
            self._check_name("BOT_APPROVALS", name, known)
        for entry in self._local.turned_off:
            is_pattern = any(sign in entry for sign in "*?[")
            if not is_pattern:
                self._check_name(TOOLS_OFF, entry, known)
            elif not self.servers_down and not any(matches(name, entry) for name in known):
                log.warning("%s: %s matches no tool", TOOLS_OFF, entry)

    def _check_name(self, setting: str, name: str, known: list[str]) -> None:
        if name.lower() not in map(str.lower, known) and not self._servers.may_offer(name):
            raise SettingError(f"{setting}: no tool is named {name}; without it, `countersign tools` lists them")

    @property
    def _catalogue(self) -> Catalogue:
        """With the servers' tools as of now, since a server may come up late."""
        return replace(self._local, remote={**self._local.remote, **self._servers.tools})
