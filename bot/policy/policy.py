"""The settings, the policy file and the directory, read together: who is who, and which entries concern a call."""

import copy
from collections.abc import Collection, Iterable, Mapping

from bot.core.abilities import abilities_of
from bot.core.directory import Directory
from bot.core.records import Route, platform_of
from bot.policy.file import ADMIN, Entry, Rule, Wording, digest_of, parse
from bot.settings.chat import ChatSettings, as_user_group
from tools._host import Tool

_NO_WORDING = Wording()


class Policy:
    """Answers who holds which role, and which rules concern a call. With no text, only the settings count."""

    def __init__(self, settings: ChatSettings, platforms: Collection[str], text: str = "") -> None:
        self.settings = settings
        self.platforms = platforms
        self.text = text
        self.digest = digest_of(text)
        self.file = file = parse(text)
        items = [item for each in file.roles.values() for item in each]
        self.groups = frozenset(name for item in items for name in item if as_user_group(name))
        """The user groups that roles hold."""
        self._people = _joined([*settings.bot_admins, *(item for item in items if item.isdisjoint(self.groups))])
        self.named_accounts = frozenset([*self._people, *settings.bot_allowed_accounts])
        self._give_roles(Directory())
        self._overrides = {name.lower(): count for name, count in settings.bot_approvals}
        self._rules_by_name = {rule.name: rule for rule in file.rule}
        self._rules: dict[str, list[Rule]] = {}

    def with_directory(self, directory: Directory) -> "Policy":
        """The same policy, with the members of its groups in their roles, and without those who have left."""
        policy = copy.copy(self)
        policy._give_roles(directory)
        return policy

    def _give_roles(self, directory: Directory) -> None:
        self.directory = directory
        self.unread_groups = self.groups - directory.groups.keys()
        self.open_ended_roles = {role for group in self.unread_groups for role in self.roles_holding(group)}
        """The roles that may have any number of holders, as they hold a group that has not been read."""
        self._leavers = self._with_joined(directory.deactivated)
        self.roles = {}
        for role, items in self.file.roles.items():
            names = frozenset[str]().union(*items)
            members = (directory.groups.get(group, ()) for group in names & self.groups)
            self.roles[role] = self._with_joined((names - self.groups).union(*members)) - self._leavers
        self.roles[ADMIN] = frozenset[str]().union(*self.settings.bot_admins) - self._leavers
        self._listed = {*self.settings.bot_allowed, *self._people}.union(*self.roles.values())
        self._names_of = {account: self.accounts_of(account).union(self.roles_of(account)) for account in self._listed}
        """What `by` may call each account: any account of its person, or any of its roles."""

    def _with_joined(self, accounts: Iterable[str]) -> frozenset[str]:
        return frozenset[str]().union(*map(self.accounts_of, accounts))

    def has_left(self, account: str) -> bool:
        """Whether a platform has deactivated this account, or one that is joined to it."""
        return account in self._leavers

    def roles_holding(self, group: str) -> list[str]:
        return [role for role, items in self.file.roles.items() if frozenset([group]) in items]

    def unread_group_behind(self, entry: Entry, account: str) -> str | None:
        """A group that has not been read, and whose members decide whether this rule or limit is for this account."""
        for group in sorted(self.unread_groups):
            if platform_of(group) in map(platform_of, self.accounts_of(account)):
                is_for_group = not set(self.roles_holding(group)).isdisjoint(entry.by or ())
                asks_for_roles = any(role in (entry.when or "") for role in self.roles_holding(group))
                if asks_for_roles if self.applies_to(entry, account) else is_for_group:
                    return group
        return None

    def rules_hang_on_unread_group(self, account: str, name: str, action: bool) -> bool:
        """Whether such a group is behind any rule or limit about this tool or action."""
        limits = (limit for limit in self.file.limit if limit.covers(name, action))
        return any(self.unread_group_behind(entry, account) for entry in (*self.rules_about(name, action), *limits))

    def may_be_in_unread_group(self, account: str) -> bool:
        """Whether this account's person could turn out to hold a role that they now seem not to."""
        platforms = {platform_of(each) for each in self.accounts_of(account)}
        return not self.has_left(account) and any(platform_of(group) in platforms for group in self.unread_groups)

    def accounts_of(self, account: str) -> frozenset[str]:
        """All the accounts of this account's person."""
        return self._people.get(account) or frozenset([account])

    def holders(self, role: str) -> frozenset[str]:
        """The accounts that hold a role."""
        return self.roles.get(role, frozenset())

    def roles_of(self, account: str) -> list[str]:
        return sorted(role for role, holders in self.roles.items() if account in holders)

    def is_admin(self, account: str) -> bool:
        return account in self.roles[ADMIN]

    def admits(self, account: str, route: Route) -> bool:
        """Whether the settings or a role let this account use the bot there. Access by request is in the store."""
        abilities = abilities_of(route.platform)
        if self.has_left(account) and not abilities.decides_alone:
            return False
        if abilities.needs_key:
            return account in self.settings.bot_api_keys
        if abilities.decides_alone:
            return True
        rooms = [f"{route.platform}:{room}" for room in ("*", route.room, route.first_room)]
        return not self._listed.isdisjoint([account, *rooms])

    def serves(self, name: str) -> bool:
        """Whether this process is on the platform of an account or a chat."""
        return platform_of(name) in self.platforms

    def override(self, tool: str) -> int | None:
        """What BOT_APPROVALS puts in place of the tool's own number."""
        return self._overrides.get(tool.lower())

    def rules_about(self, name: str, action: bool = False) -> list[Rule]:
        """The rules that cover this tool or action, in the file's order."""
        if not action and name in self._rules:
            return self._rules[name]
        rules = [rule for rule in self.file.rule if rule.covers(name, action)]
        if not action:  # Programs make up the names of actions, so there is no end to those.
            self._rules[name] = rules
        return rules

    def names_exactly(self, name: str, action: bool = False) -> bool:
        """Whether a rule has this very name, and not only a pattern that fits it."""
        return any(name in rule.names(action) for rule in self.rules_about(name, action))

    def rule_named(self, name: str) -> Rule | None:
        return self._rules_by_name.get(name)

    def applies_to(self, entry: Entry, account: str) -> bool:
        """Whether a rule or limit is for calls that this account asks for."""
        return (
            entry.by is None or account in entry.by or not self._names_of.get(account, frozenset()).isdisjoint(entry.by)
        )

    def may_ever_call(self, account: str, tool: str) -> bool:
        """False if the rules refuse this account every call of the tool, whatever its arguments."""
        for rule in self.rules_about(tool):
            if self.applies_to(rule, account) and not (rule.deny and rule.when):
                return not rule.deny
        return not self.names_exactly(tool)

    def allows_key_to_call(self, account: str, tool: str) -> bool:
        """Whether a rule gives the tool to this key, by name or by role. A rule that is for anyone does not."""
        theirs = (rule for rule in self.rules_about(tool) if rule.by and self.applies_to(rule, account))
        return any(not rule.deny for rule in theirs) and self.may_ever_call(account, tool)

    def wording(self, name: str, action: bool = False) -> Wording:
        """The title and the money that the file gives a tool or an action."""
        return (self.file.actions if action else self.file.tools).get(name, _NO_WORDING)

    def destinations(self, name: str, tool: Tool | None) -> tuple[str, ...]:
        """The names of a tool's arguments that say where something goes."""
        options = self.file.tools.get(name)
        if options and options.destinations is not None:
            return options.destinations
        return tool.destinations if tool else ()

    def trusts_result(self, name: str, tool: Tool | None) -> bool:
        """Whether a tool's results are taken to hold no outside text."""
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
