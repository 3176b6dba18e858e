"""Who is who: which accounts are one person, which roles they hold, and who may chat."""

from collections.abc import Collection

from bot.core.records import Route, platform_of
from bot.core.settings.chat import ChatSettings

ADMIN = "admin"
TERMINAL = "terminal"


class Policy:
    def __init__(self, settings: ChatSettings, platforms: Collection[str]) -> None:
        self.settings = settings
        self._platforms = platforms
        self._people = {account: person for person in settings.bot_admins for account in person}
        self.roles = {ADMIN: frozenset(self._people)}
        self._listed = {*settings.bot_allowed, *self._people}
        self._overrides = {name.lower(): count for name, count in settings.bot_approvals}

    def accounts_of(self, account: str) -> frozenset[str]:
        """All the accounts of this account's person."""
        return self._people.get(account) or frozenset([account])

    def holders(self, role: str) -> frozenset[str]:
        return self.roles.get(role, frozenset())

    def is_admin(self, account: str) -> bool:
        return account in self.roles[ADMIN]

    def admits(self, account: str, route: Route) -> bool:
        """Access that was granted on request is not here, but in the store."""
        rooms = [f"{route.platform}:{room}" for room in ("*", route.room, route.first_room)]
        return route.platform == TERMINAL or not self._listed.isdisjoint([account, *rooms])

    def override(self, tool: str) -> int | None:
        """What BOT_APPROVALS puts in place of the tool's own number."""
        return self._overrides.get(tool.lower())

    def serves(self, name: str) -> bool:
        """Whether this process is on the platform of an account or a chat."""
        return platform_of(name) in self._platforms
