"""Mistakes in a policy that show only beside the tools and the people."""

from collections import Counter
from collections.abc import Iterator, Mapping
from fnmatch import fnmatchcase

from bot.core.records import API, Quorum, platform_of
from bot.policy import expressions, votes
from bot.policy.file import ADMIN, REQUESTER, Entry, Limit, Rule, is_pattern
from bot.policy.policy import TERMINAL, Policy
from tools._host import Toolbox

_OUTSIDER = "someone:else"


def mistakes(policy: Policy, toolbox: Toolbox) -> Iterator[str]:
    file = policy.file
    for role in file.roles:
        if role in (ADMIN, REQUESTER) or ":" in role:
            yield f"roles: {role} cannot name a role of yours; {ADMIN} (BOT_ADMINS) and {REQUESTER} are built in"
    entries = (*file.rule, *file.limit)
    for name, count in Counter(entry.name for entry in entries).items():
        if count > 1:
            yield f'{count} entries are named "{name}"; give each its own name'
    for entry in entries:
        found = (*_unknown_roles(policy, entry), *_misfits(toolbox, entry)) or _out_of_reach(policy, entry)
        yield from (f"{entry.label}: {mistake}" for mistake in found)
    for number, rule in enumerate(file.rule):
        if earlier := _hidden_by(policy, rule, file.rule[:number]):
            yield f"{rule.label}: it can never match, as {earlier.label} comes first; move it up, or remove it"
        if rule.chat and not policy.serves(rule.chat) and _has_people(policy):
            yield f"{rule.label}: chat: {platform_of(rule.chat)} has no token; set the token, or choose another chat"
    for name, options in file.tools.items():
        if is_pattern(name) or not toolbox.knows(name):
            yield f"tools.{name}: no tool has this name"
        elif tool := toolbox.find(name):
            for argument in set(options.destinations or ()) - set(tool.parameters.get("properties", ())):
                yield f"tools.{name}: destinations: the tool has no argument named {argument}"


def warnings(policy: Policy) -> Iterator[str]:
    askers = {name for entry in (*policy.file.rule, *policy.file.limit) for name in entry.by or ()}
    for account in sorted(askers.union(*policy.roles.values()) - policy.settings.bot_api_keys.keys()):
        if account.startswith(f"{API}:"):
            yield f"{account} is not in BOT_API_KEYS"
    for rule in policy.file.rule:
        waives = rule.approve == {} or rule.grant
        subjects = [(name, action) for action in (False, True) for name in rule.names(action)]
        free = [name for name, action in subjects if not any(each.covers(name, action) for each in policy.file.limit)]
        if waives and free:
            yield f"{rule.label} lets {', '.join(free)} run without a card, and no limit bounds that"
        if not waives and rule.exposed is not None:
            yield f"{rule.label}: exposed has no effect without approve = 0 or grant"
        for limit in policy.file.limit if rule.approve and policy.holders(ADMIN) else ():
            both = rule.seats(rule.approve) + limit.seats(limit.approve)
            if limit.approve and _share_a_subject(rule, limit) and _is_short_for_all(policy, rule, both):
                yield f"past {limit.label}, a call under {rule.label} needs the seats of both, and has too few people"


def shortfalls(policy: Policy) -> Iterator[str]:
    """Quorums that pass start-up, and that some calls will still find out of reach."""
    for entry in (*policy.file.rule, *policy.file.limit):
        for quorum in map(entry.seats, _approvals(entry)):
            holders = {account for seats in quorum for account in policy.holders(seats.role)}
            askers = _askers(policy, entry) | (set() if entry.by else holders)
            short = {asker for asker in askers if _empty_seats(policy, asker, quorum, served_only=True)}
            if short == askers:
                yield f"{entry.label}: too few of its approvers are on a platform that has a token"
            elif short:
                yield f"{entry.label}: a call by {', '.join(sorted(short))} has too few others to approve it"


def approving_roles(policy: Policy) -> list[str]:
    entries = (*policy.file.rule, *policy.file.limit)
    named = {role for entry in entries for approvers in _approvals(entry) for role in approvers}
    return [role for role in policy.file.roles if role in named]


def _share_a_subject(rule: Rule, limit: Limit) -> bool:
    pairs = ((one, other, action) for one, other in ((rule, limit), (limit, rule)) for action in (False, True))
    return any(other.covers(name, action) for one, other, action in pairs for name in one.names(action))


def _approvals(entry: Entry) -> list[Mapping[str, int]]:
    return [each for each in (entry.approve, entry.exposed if isinstance(entry, Rule) else None) if each]


def _unknown_roles(policy: Policy, entry: Entry) -> Iterator[str]:
    askers = [name for name in entry.by or () if ":" not in name]
    approvers = [role for each in _approvals(entry) for role in each if role != REQUESTER]
    for role in dict.fromkeys(askers + approvers):
        if role not in policy.roles:
            yield f"there is no role named {role}; the roles are {', '.join(policy.roles)}"


def _misfits(toolbox: Toolbox, entry: Entry) -> Iterator[str]:
    for name in entry.tools:
        if not toolbox.knows(name):
            yield f"no tool is named {name}; without BOT_POLICY, `countersign tools` lists them"
    sources: dict[expressions.Result, str | None] = {"when": entry.when}
    if isinstance(entry, Limit):
        sources |= {"sum": entry.sum, "per": entry.per}
    for tool in toolbox.governed():
        for key, source in sources.items() if entry.covers(tool.name, action=False) else ():
            try:
                if source:
                    expressions.check(source, key, tool.parameters)
            except expressions.ExpressionError as error:
                names = ", ".join(tool.parameters.get("properties", ())) or "none"
                yield f"{key}: {error}. The arguments of {tool.name} are: {names}"


def _has_people(policy: Policy) -> bool:
    """In the terminal one person fills every seat."""
    return bool({*policy.platforms} - {API, TERMINAL})


def _out_of_reach(policy: Policy, entry: Entry) -> Iterator[str]:
    """A quorum is in reach if it is for any one person who may ask."""
    knows_admins = _has_people(policy) or policy.holders(ADMIN)
    for approvers in _approvals(entry):
        if not knows_admins and (TERMINAL in policy.platforms or ADMIN in approvers):
            continue
        if _is_short_for_all(policy, entry, entry.seats(approvers)):
            wanted = " and ".join(f"{count} of {role}" for role, count in approvers.items())
            yield f"it needs {wanted}, and there are too few: a person fills one seat, and not for their own call"


def _askers(policy: Policy, entry: Entry) -> set[str]:
    named = {account for name in entry.by or () for account in ([name] if ":" in name else policy.holders(name))}
    return named or {_OUTSIDER}


def _is_short_for_all(policy: Policy, entry: Entry, quorum: Quorum) -> bool:
    return all(_empty_seats(policy, asker, quorum) for asker in _askers(policy, entry))


def _empty_seats(policy: Policy, asker: str, quorum: Quorum, served_only: bool = False) -> int:
    quorum = votes.as_they_fall(asker, quorum)
    holders = (account for seats in quorum for account in policy.holders(seats.role))
    everyone = {asker, *(account for account in holders if policy.serves(account) or not served_only)}
    return 0 if platform_of(asker) == TERMINAL else votes.empty_seats(policy, asker, quorum, everyone).total()


def _hidden_by(policy: Policy, rule: Rule, earlier: tuple[Rule, ...]) -> Rule | None:
    """Roles count by name: that two have the same members today is no mistake."""

    def takes(first: Rule, name: str, action: bool, asker: str | None) -> bool:
        same_people = (
            first.by is None or asker in first.by or (":" in (asker or "") and policy.applies_to(first, asker or ""))
        )
        return same_people and any(name == pattern or fnmatchcase(name, pattern) for pattern in first.names(action))

    sure = [first for first in earlier if first.when in (None, "true", rule.when)]
    cases = [
        (name, action, asker) for action in (False, True) for name in rule.names(action) for asker in rule.by or [None]
    ]
    hiders = [next((first for first in sure if takes(first, *case)), None) for case in cases]
    return hiders[0] if all(hiders) else None
