"""Who may edit a call, and what an edited call needs, so that nobody both writes and approves one alone."""

from dataclasses import replace

from bot.core.call import Call
from bot.core.verdicts import REQUESTER, Quorum, Seats
from bot.policy import votes
from bot.policy.file import ADMIN
from bot.policy.policy import Policy
from bot.policy.votes import Objection

MOST_EDITS = 10
"""Edits that may follow one another, as each card and each audit entry lists them all."""


def is_editable(call: Call) -> bool:
    """Whether the model proposed the call, with arguments, for a named person who is not its only approver."""
    origin = call.origin
    is_a_persons = origin.kind == "turn" and not origin.anonymous and not origin.abilities.decides_alone
    asks_others = any(seats.role != REQUESTER for seats in call.seats)
    return is_a_persons and asks_others and call.arguments != "{}" and len(call.edits) < MOST_EDITS


def objection_to_editor(policy: Policy, call: Call, account: str) -> Objection | None:
    """Why this account may not edit the call, whatever its state."""
    if not is_editable(call):
        return Objection.NOT_EDITABLE
    requester = policy.accounts_of(call.requester)
    if not any(
        seats.role != REQUESTER and votes.may_fill(policy, call.requester, seats, account) for seats in call.seats
    ):
        return Objection.OWN_EDIT if account in requester else Objection.NOT_AN_APPROVER
    if account in requester and votes.all_approvers(policy, call) <= requester:
        return Objection.OWN_EDIT
    return None


def objection_to_edit(policy: Policy, call: Call, account: str, now: float) -> Objection | None:
    """Why this account may not begin an edit of the call now."""
    if objection := objection_to_editor(policy, call, account) or votes.too_late(call, now):
        return objection
    if not call.awaits_votes:
        return Objection.NO_SUCH_REQUEST
    return Objection.BEING_EDITED if call.pending_edit else None


def quorums_after_edit(policy: Policy, call: Call, quorums: tuple[Quorum, ...]) -> tuple[Quorum, ...]:
    """An edited call's quorums: its verdict's, with a seat for the requester, who did not ask for these arguments."""
    requester = policy.accounts_of(call.requester)
    quorums = tuple(filter(None, quorums))
    wrote_it = any(edit.editor.account in requester for edit in call.edits)
    is_enough = not any(votes.empty_seats(policy, call.requester, quorum, requester) for quorum in quorums)
    if wrote_it and is_enough:
        quorums = _with_someone_else(quorums)
    if any(seats.role == REQUESTER for quorum in quorums for seats in quorum):
        return quorums
    first, *rest = quorums or ((),)
    if any(votes.may_fill(policy, call.requester, seats, account) for seats in first for account in requester):
        return (*quorums, (votes.SEAT_AFTER_EDIT,))  # Apart, so that their one vote counts in both.
    return ((*first, votes.SEAT_AFTER_EDIT), *rest)


def _with_someone_else(quorums: tuple[Quorum, ...]) -> tuple[Quorum, ...]:
    """Quorums that the requester cannot meet alone. Where they ask nobody else, they ask an admin."""
    if all(seats.role == REQUESTER for quorum in quorums for seats in quorum):
        return ((Seats(ADMIN, 1, self_approval=False),), *quorums)
    return tuple(tuple(replace(seats, self_approval=seats.role == REQUESTER) for seats in quorum) for quorum in quorums)
