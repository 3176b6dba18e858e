"""The settings and the policy file, read together: who is who, and which entries concern a call."""

from collections.abc import Collection, Iterable, Mapping

from bot.core.records import API, Route, platform_of
from bot.core.settings.chat import ChatSettings
from bot.policy.file import ADMIN, Entry, Rule, digest_of, parse
from tools._host import Tool

TERMINAL = "terminal"

_NONE = frozenset[str]()


class Policy:
    def __init__(self, settings: ChatSettings, platforms: Collection[str], text: str = "") -> None:
        self.settings, self.platforms, self.text, self.digest = settings, platforms, text, digest_of(text)
        self.file = file = parse(text)
        self._people = _joined([*settings.bot_admins, *(person for each in file.roles.values() for person in each)])
        self.roles = {
            role: frozenset(linked for person in people for account in person for linked in self._people[account])
            for role, people in file.roles.items()
        }
        self.roles[ADMIN] = frozenset(account for person in settings.bot_admins for account in person)
        self._goes_by = {account: person.union(self.roles_of(account)) for account, person in self._people.items()}
        self._listed = {*settings.bot_allowed, *self._people}
        self._overrides = {name.lower(): count for name, count in settings.bot_approvals}
        self._rules: dict[str, list[Rule]] = {}

    def accounts_of(self, account: str) -> frozenset[str]:
        """All the accounts of this account's person."""
        return self._people.get(account) or frozenset([account])

    def holders(self, role: str) -> frozenset[str]:
        return self.roles.get(role, frozenset())

    def roles_of(self, account: str) -> list[str]:
        return sorted(role for role, holders in self.roles.items() if account in holders)

    def is_admin(self, account: str) -> bool:
        return account in self.roles[ADMIN]

    def admits(self, account: str, route: Route) -> bool:
        """Access that was granted on request is not here, but in the store."""
        if route.platform == API:
            return account in self.settings.bot_api_keys
        rooms = [f"{route.platform}:{room}" for room in ("*", route.room, route.first_room)]
        return route.platform == TERMINAL or not self._listed.isdisjoint([account, *rooms])

    def serves(self, name: str) -> bool:
        """Whether this process is on the platform of an account or a chat."""
        return platform_of(name) in self.platforms

    def override(self, tool: str) -> int | None:
        """What BOT_APPROVALS puts in place of the tool's own number."""
        return self._overrides.get(tool.lower())

    def rules_about(self, name: str, action: bool = False) -> list[Rule]:
        if not action and name in self._rules:
            return self._rules[name]
        rules = [rule for rule in self.file.rule if rule.covers(name, action)]
        if not action:  # Programs make up the names of actions, so there is no end to those.
            self._rules[name] = rules
        return rules

    def names_exactly(self, name: str, action: bool = False) -> bool:
        return any(name in rule.names(action) for rule in self.rules_about(name, action))

    def rule_named(self, name: str) -> Rule | None:
        return next((rule for rule in self.file.rule if rule.name == name), None)

    def applies_to(self, entry: Entry, account: str) -> bool:
        return entry.by is None or account in entry.by or not self._goes_by.get(account, _NONE).isdisjoint(entry.by)

    def may_ever_call(self, account: str, tool: str) -> bool:
        for rule in self.rules_about(tool):
            if self.applies_to(rule, account) and not (rule.deny and rule.when):
                return not rule.deny
        return not self.names_exactly(tool)

    def gives(self, account: str, tool: str) -> bool:
        """A key gets no tool by default, nor from a rule that is for anyone."""
        theirs = (rule for rule in self.rules_about(tool) if rule.by and self.applies_to(rule, account))
        return any(not rule.deny for rule in theirs) and self.may_ever_call(account, tool)

    def destinations(self, name: str, tool: Tool | None) -> tuple[str, ...]:
        options = self.file.tools.get(name)
        if options and options.destinations is not None:
            return options.destinations
        return tool.destinations if tool else ()

    def trusts_result(self, name: str, tool: Tool | None) -> bool:
        options = self.file.tools.get(name)
        if options and options.trusted_result is not None:
            return options.trusted_result
        return bool(tool and tool.trusted_result)


def _joined(groups: Iterable[frozenset[str]]) -> Mapping[str, frozenset[str]]:
    """Accounts that are joined anywhere are one person everywhere."""
    people: dict[str, frozenset[str]] = {}
    for group in groups:
        person = group.union(*(people.get(account, ()) for account in group))
        people |= dict.fromkeys(person, person)
    return people
