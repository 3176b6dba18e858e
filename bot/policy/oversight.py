"""Who may see a request. Seeing is all that it gives: votes.py says who may decide."""

from collections.abc import Iterable

from bot.core.records import Call, CallState
from bot.core.verdicts import REQUESTER, Seats
from bot.policy import votes
from bot.policy.policy import Policy


def oversees(policy: Policy, account: str) -> bool:
    """Whether the account is an admin's or a viewer's."""
    return policy.is_admin(account) or any(account in policy.holders(role) for role in policy.file.oversight.viewers)


def may_see(policy: Policy, call: Call, account: str) -> bool:
    """People see what they asked for or may decide. Admins and viewers also see whatever is not private."""
    if account in policy.accounts_of(call.requester):
        return True
    if _is_private(call):
        return votes.may_approve(policy, call, account)
    return oversees(policy, account) or may_decide(policy, call, account)


def may_decide(policy: Policy, call: Call, account: str) -> bool:
    """Whether a button on the call's card would work for this account, other than Cancel."""
    if call.awaits_resolution:
        return votes.may_resolve(policy, call, account)
    return votes.may_deny(policy, call, account)


def needs_only_requester(needed: Iterable[Seats]) -> bool:
    return {seats.role for seats in needed} == {REQUESTER}


def _is_private(call: Call) -> bool:
    is_decided_alone = call.state is CallState.WAITING and call.origin.abilities.decides_alone
    return is_decided_alone or needs_only_requester(call.seats)
