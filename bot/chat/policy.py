"""Who may chat and who may approve. Pure questions about the settings."""

from collections.abc import Collection, Iterable

from bot.core.records import Call, Person, Route, platform_of
from bot.core.settings.chat import ChatSettings

TERMINAL = "terminal"
Admin = frozenset[str]
"""One person's accounts."""


class Policy:
    def __init__(self, settings: ChatSettings, platforms: Collection[str]) -> None:
        self.settings = settings
        self._platforms = platforms
        self._admin_accounts = {account for admin in settings.bot_admins for account in admin}
        self._listed = {*settings.bot_allowed, *self._admin_accounts}
        self._overrides = {name.lower(): count for name, count in settings.bot_approvals}

    def is_admin(self, account: str) -> bool:
        return account in self._admin_accounts

    def admits(self, account: str, route: Route) -> bool:
        """By the settings alone. Access that was granted on request is in the store."""
        rooms = [f"{route.platform}:{room}" for room in ("*", route.room, route.first_room)]
        return route.platform == TERMINAL or not self._listed.isdisjoint([account, *rooms])

    def override(self, tool: str) -> int | None:
        return self._overrides.get(tool.lower())

    def needed(self, call: Call) -> int:
        """A stricter setting also holds for calls that were made before it."""
        return max(call.needed, self.override(call.tool) or 0)

    def deciders(self, requester: str) -> list[Admin]:
        """Who may deny this person's requests. The terminal's user decides their own, and nobody else's."""
        if platform_of(requester) == TERMINAL:
            return [frozenset([requester])]
        return list(self.settings.bot_admins)

    def electorate(self, requester: str) -> list[Admin]:
        """Who may approve this person's requests."""
        return [
            admin for admin in self.deciders(requester) if self.settings.bot_self_approval or requester not in admin
        ]

    def may_deny(self, account: str, requester: str) -> bool:
        return any(account in admin for admin in self.deciders(requester))

    def may_approve(self, account: str, requester: str) -> bool:
        return any(account in admin for admin in self.electorate(requester))

    def possible_votes(self, requester: str) -> int:
        return sum(any(map(self.serves, admin)) for admin in self.electorate(requester))

    def valid_votes(self, requester: str, voters: Iterable[Person]) -> list[Person]:
        """One for each person who is still an admin."""
        electorate = self.electorate(requester)
        return list({admin: voter for voter in voters for admin in electorate if voter.account in admin}.values())

    def serves(self, name: str) -> bool:
        """Whether this process is on the platform of an account or a chat."""
        return platform_of(name) in self._platforms
