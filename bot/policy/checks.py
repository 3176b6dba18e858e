"""Mistakes in a policy that show only beside the tools and the people."""

import fnmatch
import re
import time
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from typing import TypeVar

from bot.core.abilities import abilities_of
from bot.core.records import platform_of
from bot.core.verdicts import REQUESTER, Quorum
from bot.policy import expressions, time_checks, votes
from bot.policy.file import ADMIN, Entry, Limit, Rule, is_pattern
from bot.policy.policy import Policy
from tools._host import Toolbox, missing_arguments

T = TypeVar("T")
OUTSIDER = "someone:else"
"""Stands for anyone who holds no role."""


class _Tools:
    """What the checks ask about the tools. Each answer is worked out once, however many entries ask."""

    def __init__(self, toolbox: Toolbox) -> None:
        self.knows = cache(toolbox.knows)
        self.arguments = {tool.name: expressions.argument_types(tool.parameters) for tool in toolbox.governed()}
        self.matching = cache(lambda pattern: fnmatch.filter(self.arguments, pattern))

    def covered_by(self, entry: Entry) -> list[str]:
        return list(dict.fromkeys(name for pattern in entry.tools for name in self.matching(pattern)))


def mistakes(policy: Policy, toolbox: Toolbox) -> Iterator[str]:
    """What keeps a file from coming into force."""
    file = policy.file
    tools = _Tools(toolbox)
    for role in file.roles:
        if role in (ADMIN, REQUESTER) or ":" in role:
            yield f"roles: {role} cannot name a role of yours; {ADMIN} (BOT_ADMINS) and {REQUESTER} are built in"
    for role in file.oversight.viewers:
        if role not in policy.roles:
            yield f"oversight: viewers: there is no role named {role}; the roles are {', '.join(policy.roles)}"
    entries = (*file.rule, *file.limit)
    for name, count in Counter(entry.name for entry in entries).items():
        if count > 1:
            yield f'{count} entries are named "{name}"; give each its own name'
    for entry in _yielding_to_threads(entries):
        found = (*_unknown_roles(policy, entry), *_misfits(tools, entry)) or _out_of_reach(policy, entry)
        yield from (f"{entry.label}: {mistake}" for mistake in found)
    rules_so_far = _EarlierRules(policy)
    for rule in _yielding_to_threads(file.rule):
        if earlier := rules_so_far.hider_of(rule):
            yield f"{rule.label}: it can never match, as {earlier.label} comes first; move it up, or remove it"
        rules_so_far.add(rule)
        yield from (f"{rule.label}: {mistake}" for mistake in time_checks.mistakes(policy, rule))
        if rule.chat and not policy.serves(rule.chat) and _has_people(policy):
            yield f"{rule.label}: chat: {platform_of(rule.chat)} has no token; set the token, or choose another chat"
    for name, options in _yielding_to_threads(file.tools.items()):
        if is_pattern(name) or not tools.knows(name):
            yield f"tools.{name}: no tool has this name"
        elif tool := toolbox.find(name):
            for argument in set(options.destinations or ()) - set(tool.parameters.get("properties", ())):
                yield f"tools.{name}: destinations: the tool has no argument named {argument}"
            for mistake in missing_arguments(options.title, options.money, tool.parameters.get("properties", ())):
                yield f"tools.{name}: {mistake}"
    for name in filter(lambda name: re.search(r"[*?\[]", name), file.actions):
        yield f"actions.{name}: name one action, as a table takes no pattern"


def warnings(policy: Policy, toolbox: Toolbox) -> Iterator[str]:
    """What is allowed, but is probably not meant."""
    askers = {name for entry in (*policy.file.rule, *policy.file.limit) for name in entry.by or ()}
    for account in sorted(askers.union(*policy.roles.values()) - policy.settings.bot_api_keys.keys()):
        if abilities_of(account).needs_key:
            yield f"{account} is not in BOT_API_KEYS"
    for group in sorted(policy.groups):
        if _has_people(policy) and not policy.serves(group):
            yield f"the user group {group} cannot be read, as {platform_of(group)} has no token; set the token"
    for rule in _yielding_to_threads(policy.file.rule):
        waives = rule.approve == {} or rule.grant
        if waives and (unlimited := _unlimited_subjects(policy, rule)):
            yield f"{rule.label} lets {', '.join(unlimited)} run without a card, and no limit bounds that"
        if not waives and rule.exposed is not None:
            yield f"{rule.label}: exposed has no effect without approve = 0 or grant"
        yield from (f"{rule.label}: {warning}" for warning in time_checks.warnings(policy, rule))
    for entry in (*policy.file.rule, *policy.file.limit):
        if entry.second_factor and entry.approve is None:
            yield f"{entry.label}: second_factor has no effect without approve"
    for rule, limit in _out_of_reach_together(policy):
        yield f"past {limit.label}, a call under {rule.label} needs the seats of both, and has too few people"


def shortfalls(policy: Policy) -> Iterator[str]:
    """Quorums that pass start-up, and that some calls will still find out of reach."""
    for entry in (*policy.file.rule, *policy.file.limit):
        for quorum in map(entry.seats, approvals(entry)):
            holders = {account for seats in quorum for account in policy.holders(seats.role)}
            askers = _askers(policy, entry) | (set() if entry.by else holders)
            short = {asker for asker in askers if _empty_seats(policy, asker, quorum, served_only=True)}
            if short == askers:
                yield f"{entry.label}: too few of its approvers are on a platform that has a token"
            elif short:
                yield f"{entry.label}: a call by {', '.join(sorted(short))} has too few others to approve it"


def approving_roles(policy: Policy) -> list[str]:
    """The file's own roles that some rule or limit asks to approve."""
    entries = (*policy.file.rule, *policy.file.limit)
    named = {role for entry in entries for approvers in approvals(entry) for role in approvers}
    return [role for role in policy.file.roles if role in named]


def _yielding_to_threads(items: Iterable[T]) -> Iterator[T]:
    """Lets other threads run between items. Otherwise each step of the bot waits 5 ms for Python's lock."""
    for item in items:
        time.sleep(0)
        yield item


def _subjects(entry: Entry) -> list[tuple[str, bool]]:
    """The names and patterns that an entry is about, each with whether it is an action's."""
    return [(name, action) for action in (False, True) for name in entry.names(action)]


def _unlimited_subjects(policy: Policy, rule: Rule) -> list[str]:
    limits = policy.file.limit
    return [name for name, action in _subjects(rule) if not any(limit.covers(name, action) for limit in limits)]


def _out_of_reach_together(policy: Policy) -> Iterator[tuple[Rule, Limit]]:
    """The pairs of a rule and a limit that can meet in one call, and then need more people than there are."""
    if not policy.holders(ADMIN):
        return
    # Many limits ask for the same people, and seating them is the slow part.
    alike: dict[str, list[Limit]] = defaultdict(list)
    for limit in policy.file.limit:
        if limit.approve:
            alike[repr((limit.approve, limit.self_approval))].append(limit)
    for rule in policy.file.rule:
        for limits in _yielding_to_threads(alike.values()) if rule.approve else ():
            both = rule.seats(rule.approve) + limits[0].seats(limits[0].approve)
            if _is_short_for_all(policy, rule, both):
                yield from ((rule, limit) for limit in limits if _share_a_subject(rule, limit))


def _share_a_subject(rule: Rule, limit: Limit) -> bool:
    limit_covers_rule = any(limit.covers(*subject) for subject in _subjects(rule))
    return limit_covers_rule or any(rule.covers(*subject) for subject in _subjects(limit))


def approvals(entry: Entry) -> list[Mapping[str, int]]:
    """The counts by role of each quorum that the entry can ask for."""
    return [each for each in (entry.approve, entry.exposed if isinstance(entry, Rule) else None) if each]


def _unknown_roles(policy: Policy, entry: Entry) -> Iterator[str]:
    askers = [name for name in entry.by or () if ":" not in name]
    approvers = [role for each in approvals(entry) for role in each if role != REQUESTER]
    for role in dict.fromkeys(askers + approvers):
        if role not in policy.roles:
            yield f"there is no role named {role}; the roles are {', '.join(policy.roles)}"


def _misfits(tools: _Tools, entry: Entry) -> Iterator[str]:
    """Tools that do not exist, and expressions that do not fit a tool's arguments."""
    for name in entry.tools:
        if not tools.knows(name):
            yield f"no tool is named {name}; without BOT_POLICY, `countersign tools` lists them"
    sources: dict[expressions.Result, str | None] = {"when": entry.when}
    if isinstance(entry, Limit):
        sources |= {"sum": entry.sum, "per": entry.per}
    for name in tools.covered_by(entry):
        arguments = tools.arguments[name]
        for key, source in sources.items():
            if source and (problem := expressions.misfit(source, key, arguments)):
                yield f"{key}: {problem}. The arguments of {name} are: {', '.join(dict(arguments)) or 'none'}"


def _is_tried_alone(policy: Policy) -> bool:
    return any(abilities_of(platform).decides_alone for platform in policy.platforms)


def _has_people(policy: Policy) -> bool:
    """Whether any chat platform is served. In the terminal one person fills every seat."""
    return any(abilities_of(platform).approves_for_others for platform in policy.platforms)


def _out_of_reach(policy: Policy, entry: Entry) -> Iterator[str]:
    """The entry's quorums that cannot be filled, whoever asks."""
    knows_admins = _has_people(policy) or policy.holders(ADMIN)
    for approvers in approvals(entry):
        if not knows_admins and (_is_tried_alone(policy) or ADMIN in approvers):
            continue
        if _is_short_for_all(policy, entry, entry.seats(approvers)):
            wanted = " and ".join(f"{count} of {role}" for role, count in approvers.items())
            yield f"it needs {wanted}, and there are too few: a person fills one seat, and not for their own call"


def _askers(policy: Policy, entry: Entry) -> set[str]:
    named = {account for name in entry.by or () for account in ([name] if ":" in name else policy.holders(name))}
    if not policy.open_ended_roles.isdisjoint(entry.by or ()):
        named.add(OUTSIDER)
    return named or {OUTSIDER}


def _is_short_for_all(policy: Policy, entry: Entry, quorum: Quorum) -> bool:
    return all(_empty_seats(policy, asker, quorum) for asker in _askers(policy, entry))


def _empty_seats(policy: Policy, asker: str, quorum: Quorum, served_only: bool = False) -> int:
    quorum = tuple(
        seats
        for seats in votes.with_admin_for_key_requester(asker, quorum)
        if seats.role not in policy.open_ended_roles
    )
    holders = (account for seats in quorum for account in policy.holders(seats.role))
    everyone = {asker, *(account for account in holders if policy.serves(account) or not served_only)}
    return 0 if abilities_of(asker).decides_alone else votes.empty_seats(policy, asker, quorum, everyone).total()


class _EarlierRules:
    """The rules read so far, filed by condition and subject so that a long file is not searched for each rule."""

    def __init__(self, policy: Policy) -> None:
        self._policy = policy
        self._places: dict[str, int] = {}
        self._by_name: dict[tuple[str, str, bool], list[Rule]] = defaultdict(list)
        self._by_pattern: dict[tuple[str, bool], list[Rule]] = defaultdict(list)

    def add(self, rule: Rule) -> None:
        condition = rule.when or "true"
        self._places.setdefault(rule.name, len(self._places))
        for name, action in _subjects(rule):
            self._by_name[condition, name, action].append(rule)
            if is_pattern(name):
                self._by_pattern[condition, action].append(rule)

    def hider_of(self, rule: Rule) -> Rule | None:
        """One of the earlier rules, if between them they take every call that this one could match."""
        hiders = [
            self._first_to_take(rule.when or "true", name, action, asker)
            for name, action in _subjects(rule)
            for asker in rule.by or [None]
        ]
        return hiders[0] if all(hiders) else None

    def _first_to_take(self, when: str, name: str, action: bool, asker: str | None) -> Rule | None:
        rules: list[Rule] = []
        for condition in {"true", when}:
            rules += self._by_name[condition, name, action]
            rules += [rule for rule in self._by_pattern[condition, action] if rule.covers(name, action)]
        takers = [rule for rule in rules if self._is_for(rule, asker)]
        return min(takers, key=lambda rule: self._places[rule.name], default=None)

    def _is_for(self, rule: Rule, asker: str | None) -> bool:
        """None stands for anyone. Roles count by name: that two have the same members today is no mistake."""
        if rule.by is None or asker in rule.by:
            return True
        return asker is not None and ":" in asker and self._policy.applies_to(rule, asker)
