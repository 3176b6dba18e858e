"""`countersign policy check`: who can do what under a file that has passed start-up's checks."""

from collections.abc import Iterable, Iterator, Mapping
from fnmatch import fnmatchcase

from bot.cli.policy_words import approvers, askers
from bot.core.verdicts import Seats
from bot.policy.currencies import money_under, only_currency, unit_of_total
from bot.policy.file import ADMIN, Entry, Limit, Rule
from bot.policy.policy import Policy
from tools._host import Tool, Toolbox


def describe(policy: Policy, toolbox: Toolbox, warnings: list[str]) -> Iterator[str]:
    """The lines of the report: the roles, what each tool and action needs, and the warnings."""
    yield "Roles"
    for role, accounts in policy.roles.items():
        people = {"+".join(sorted(policy.accounts_of(account) & accounts)) for account in accounts}
        yield f"  {role}: {', '.join(sorted(people)) or 'nobody'}"
        for group in sorted(group for group in policy.groups if role in policy.roles_holding(group)):
            reading = "which the bot has not read yet" if group in policy.unread_groups else "as it was last read"
            yield f"    It holds the user group {group}, {reading}."
    if viewers := policy.file.oversight.viewers:
        yield f"  Viewers, who see what waits and get reports: {', '.join(viewers)}"
    alike: dict[tuple[str, ...], list[str]] = {}
    for name, action in _subjects(policy, toolbox):
        tool = None if action else toolbox.find(name)
        title = _title(name, action, tool)
        alike.setdefault(tuple(_terms(policy, toolbox, name, action)), []).append(title)
    for terms, titles in alike.items():
        yield from ("", ", ".join(titles), *(f"  {term}" for term in terms))
    if not policy.holders(ADMIN):
        warnings = [*warnings, "BOT_ADMINS is not set, so it was not checked that there are enough admins"]
    yield ""
    yield from (f"Warning: {warning.removeprefix('BOT_POLICY: ')}" for warning in warnings)
    counts = f"Rules: {len(policy.file.rule)}. Limits: {len(policy.file.limit)}. Warnings: {len(warnings)}."
    yield f"The policy is valid. {counts} Digest: {policy.digest or 'none'}"


def _title(name: str, action: bool, tool: Tool | None) -> str:
    if action:
        return f"action {name}"
    return name if tool else f"{name} (not available now)"


def _subjects(policy: Policy, toolbox: Toolbox) -> Iterable[tuple[str, bool]]:
    """The tools and actions to describe, each with whether it is an action. What the file names comes first.

    A pattern stands for itself if it matches no tool that is on.
    """
    names = [tool.name for tool in toolbox.governed()]
    subjects: list[tuple[str, bool]] = []
    for entry in (*policy.file.rule, *policy.file.limit):
        for pattern in entry.tools:
            matching = [name for name in names if fnmatchcase(name, pattern)]
            subjects += [(name, False) for name in matching or [pattern]]
        subjects += [(name, True) for name in entry.actions]
    return dict.fromkeys([*subjects, *((name, False) for name in names)])


def _terms(policy: Policy, toolbox: Toolbox, name: str, action: bool) -> Iterator[str]:
    """The lines that say what a call of this tool or action needs."""
    tool = None if action else toolbox.find(name)
    wording = policy.wording(name, action)
    if wording.title:
        yield f"Title: {wording.title}"
    if money := wording.money:
        yield f"Money: {money.amount}, in {'the smallest unit of ' if money.minor else ''}{money.currency}."
    rules = policy.rules_about(name, action)
    own = _own_approval(policy, name, action, tool)
    destinations = () if action else policy.destinations(name, tool)
    for rule in rules:
        yield f"{rule.label}: {_who_and_when(rule)}: {_decision(rule)}"
        yield from (f"    {detail}" for detail in _details(rule, destinations))
        if own and not rule.deny and name not in rule.names(action):
            yield f"    A pattern lowers nothing, so it also needs {own}."
        if rule.by is None and rule.when is None:
            break
    else:
        rest = "Any other call" if rules else "A call by anyone who may chat"
        if policy.names_exactly(name, action):
            yield f"{rest} is refused."
        else:
            yield f"{rest} needs {own or 'no approval'}."
            if destinations and not own and policy.override(name) is None:
                yield f"    {_after_outside_text(destinations)} it needs the requester."
    for limit in policy.file.limit:
        if limit.covers(name, action):
            yield f"{limit.label}: {_who_and_when(limit)}: {_limit_in_words(limit, policy, toolbox.governed())}"


def _own_approval(policy: Policy, name: str, action: bool, tool: Tool | None) -> str:
    """The approval that a tool or action needs without the file, or "" for nothing."""
    count = 1 if action else policy.override(name)
    if count is None:
        if tool is None or callable(tool.approvals):
            return "as many admins as the tool asks for"
        count = tool.approvals
    return approvers((Seats(ADMIN, count, policy.settings.bot_self_approval),))


def _who_and_when(entry: Entry) -> str:
    return f"for {askers(entry)}" + (f", when {' '.join(entry.when.split())}" if entry.when else "")


def _decision(rule: Rule) -> str:
    return f"refused: {rule.deny}" if rule.deny else f"needs {_approvers_in_words(rule, rule.approve)}."


def _details(rule: Rule, destinations: tuple[str, ...]) -> Iterator[str]:
    if rule.expires:
        yield f"A request expires after {rule.expires}."
    if rule.escalate:
        yield f"After {rule.escalate.after}, {rule.escalate.to} gets the card too, and may fill the rule's empty seats."
    if rule.notify:
        yield f"The end of each call is told to {rule.chat or ' and '.join(rule.notify)}."
    if rule.chat:
        yield f"Cards go to {rule.chat}."
    if rule.grant:
        yield f"The approver can allow all such calls by that person in that chat for {rule.grant}."
    if rule.grant or rule.approve == {}:
        exposed = rule.approve if rule.exposed is None else rule.exposed
        if exposed:
            yield f"{_after_outside_text(destinations)} it needs {_approvers_in_words(rule, exposed)}."
        else:
            yield "The guard is off: outside text can make such a call with no card."


def _after_outside_text(destinations: tuple[str, ...]) -> str:
    unless = f" unless the requester typed its {' and '.join(destinations)}," if destinations else ""
    return f"After outside text,{unless}"


def _limit_in_words(limit: Limit, policy: Policy, tools: list[Tool]) -> str:
    most = f"{limit.max:f}"
    options = money_under(limit, policy, tools)
    currency = only_currency(options)
    if unit := unit_of_total(limit, options, currency):
        most = str(unit.times(limit.max))
    elif options and not currency and not any(option.shares_limits for option in options):
        most += " of each currency"
    amount = f"{limit.sum} may add up to {most}" if limit.sum else f"at most {limit.max:f} calls"
    past = f"also needs {_approvers_in_words(limit, limit.approve)}" if limit.approve else "is refused"
    return f"{amount} in {limit.window}, {f'for each {limit.per}' if limit.per else 'in all'}. Past that a call {past}."


def _approvers_in_words(entry: Entry, by_role: Mapping[str, int] | None) -> str:
    return approvers(entry.seats(by_role)) or "no approval"
