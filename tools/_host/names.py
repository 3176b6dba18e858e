"""The one rule for which tool gets a name."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass, field
from fnmatch import fnmatchcase

from tools._api.settings import Off, SettingError
from tools._api.tool import Tool

log = logging.getLogger(__name__)
TOOLS_OFF = "BOT_TOOLS_OFF"
RESERVED = {
    *("calculator", "delete_file", "list_files", "query_database", "read_file", "run_python", "write_file"),
    *("get_exchange_rate", "get_location_coordinate", "get_weather", "search_nearby_pois", "web_search"),
    *("send_email", "start_service", "transfer_money"),
    *("cancel_reminder", "list_reminders", "set_reminder", "set_timezone"),
    *("find_tools", "grant_access", "send_file", "withdraw_request"),
}
"""The first release's tools. Never add one: an operator may have used any later name first."""


def matches(name: str, *patterns: str) -> bool:
    """Whether a tool's name is among these names and patterns, in any case."""
    return any(fnmatchcase(name.lower(), pattern.lower()) for pattern in patterns)


@dataclass(frozen=True)
class OwnTool:
    """A tool from one of the operator's files."""

    tool: Tool
    place: str
    """The file and the line, for messages."""


@dataclass(frozen=True)
class Catalogue:
    """Every tool that wants a name, by that name and by where it comes from."""

    built_in: Mapping[str, Tool]
    not_set_up: Mapping[str, str]
    """The other built-in tools, each with the setting that would turn it on."""
    own: Mapping[str, OwnTool] = field(default_factory=dict)
    added: Mapping[str, Tool] = field(default_factory=dict)
    """The built-in tools that the bot adds, because they need a chat or the store."""
    remote: Mapping[str, Tool] = field(default_factory=dict)
    """The tools of servers. Their names are spelt so as to avoid all others."""
    turned_off: tuple[str, ...] = ()
    """The names and patterns in BOT_TOOLS_OFF."""

    def holder(self, name: str) -> Tool | Off | None:
        """The tool that has this name, or why it is off. None if no tool wants the name.

        The operator's tool comes first, then a built-in one, then a server's. BOT_TOOLS_OFF turns off the built-in
        tool of a name if there is one, so that the operator's can stand in for it.
        """
        built_in = self._find_built_in(name)
        own = self.own[name].tool if name in self.own else None
        if own and built_in:
            return own
        first = own or built_in or self.remote.get(name)
        if first and matches(name, *self.turned_off):
            return Off(name, TOOLS_OFF)
        return first

    def check_clash(self, name: str) -> None:
        """Warns if the operator's tool replaces a built-in one that is on. Raises SettingError if it may not."""
        is_on = isinstance(self._find_built_in(name), Tool) and not matches(name, *self.turned_off)
        if not (is_on and name in self.own):
            return
        place = self.own[name].place
        if name in RESERVED:
            raise SettingError(
                f"{place}: {name} is the name of a built-in tool; rename yours, or list it in {TOOLS_OFF}"
            )
        log.warning("%s: your %s replaces the built-in tool of that name; rename yours to have both", place, name)

    @property
    def tools(self) -> dict[str, Tool]:
        """The tools that are on."""
        return {holder.name: holder for holder in self._holders() if isinstance(holder, Tool)}

    @property
    def off(self) -> dict[str, str]:
        """For each tool that is off, the setting that would turn it on, or TOOLS_OFF."""
        return {holder.name: holder.setting for holder in self._holders() if isinstance(holder, Off)}

    def _holders(self) -> list[Tool | Off | None]:
        names = [*self.built_in, *self.not_set_up, *self.own, *self.added, *self.remote]
        return [self.holder(name) for name in names]

    def _find_built_in(self, name: str) -> Tool | Off | None:
        if tool := self.built_in.get(name) or self.added.get(name):
            return tool
        return Off(name, self.not_set_up[name]) if name in self.not_set_up else None
