"""Verdicts in plain words, for the commands that report on the policy and the audit trail."""

from collections import Counter

from bot.core.verdicts import REQUESTER, Quorum, Verdict
from bot.policy.file import Entry


def needs(verdict: Verdict) -> str:
    """What a verdict asks for, such as "needs 2 of finance"."""
    if verdict.refusal:
        return f"refused: {verdict.refusal}"
    if not verdict.quorums:
        return "runs under a grant" if verdict.grant else "runs with no approval"
    return "needs " + ", and also ".join(sorted({approvers(quorum) for quorum in verdict.quorums}))


def times(verdict: Verdict) -> list[str]:
    """What a verdict's rule says of its expiry, its cover and who hears of the end."""
    terms = []
    if verdict.quorums and verdict.expires:
        terms.append(f"expires after {verdict.expires}")
    if verdict.quorums and verdict.escalation:
        terms.append(f"also goes to {verdict.escalation.to} after {verdict.escalation.after}")
    if verdict.notify:
        terms.append(f"notifies {' and '.join(verdict.notify)}")
    return terms


def askers(entry: Entry) -> str:
    """Whom a rule or a limit is for."""
    return " or ".join(entry.by or ["anyone"])


def approvers(quorum: Quorum) -> str:
    """Who must approve. Two quorums that the same votes would meet read the same."""
    counts = Counter((seats.role, seats.self_approval) for seats in quorum for _ in range(seats.count))
    with_code = {seats.role: " with a code" for seats in quorum if seats.second_factor}
    return " and ".join(
        ("the requester" if role == REQUESTER else f"{count} of {role}{' (the requester counts)' if own else ''}")
        + with_code.get(role, "")
        for (role, own), count in sorted(counts.items())
    )
