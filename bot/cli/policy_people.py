"""For `countersign policy check`: what the store knows of a policy's people."""

from collections.abc import Iterator

from bot.gate import second_factor
from bot.policy import checks, votes
from bot.policy.file import Entry, Rule
from bot.policy.policy import Policy
from bot.store.base import Transaction


def needs_store(policy: Policy) -> bool:
    return bool(policy.groups) or any(entry.second_factor for entry in (*policy.file.rule, *policy.file.limit))


def missing_enrolments(tx: Transaction, policy: Policy) -> list[str]:
    """A warning for each rule or limit with a second factor that some of its approvers cannot give."""
    entries = (entry for entry in (*policy.file.rule, *policy.file.limit) if entry.second_factor)
    return [warning for entry in entries for warning in _missing_for(tx, policy, entry)]


def _missing_for(tx: Transaction, policy: Policy, entry: Entry) -> Iterator[str]:
    cover = entry.escalate.to if isinstance(entry, Rule) and entry.escalate else ""
    for quorum in map(entry.seats, checks.approvals(entry)):
        holders = {account for role in (cover, *(seats.role for seats in quorum)) for account in policy.holders(role)}
        able = {account for account in holders if second_factor.can_give_code(tx, policy, account)}
        if not (unable := sorted({"+".join(sorted(policy.accounts_of(account))) for account in holders - able})):
            continue
        advice = f"these are not enrolled, or are locked out: {', '.join(unable)}; run countersign totp ACCOUNT"
        empty = votes.empty_seats(policy, checks.OUTSIDER, quorum, able)
        if unfilled := " and ".join(f"{count} of {role}" for role, count in empty.items() if policy.holders(role)):
            yield f"{entry.label}: the seats for {unfilled} cannot be filled, as {advice}"
        else:
            yield f"{entry.label}: its seats can be filled, but {advice}"
