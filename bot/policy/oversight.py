"""Who may see a request. Seeing is all that it gives: votes.py says who may decide."""

from collections.abc import Iterable, Sequence

from bot.core.abilities import abilities_of
from bot.core.call import Call
from bot.core.verdicts import REQUESTER, Seats
from bot.policy import votes
from bot.policy.policy import Policy


def oversees(policy: Policy, account: str) -> bool:
    """Whether the account is an admin's or a viewer's."""
    return policy.is_admin(account) or any(account in policy.holders(role) for role in policy.file.oversight.viewers)


def may_see_waiting(policy: Policy, requester: str, needed: Sequence[Seats], account: str) -> bool:
    """People see what they asked for or may decide. Admins and viewers also see whatever is not private."""
    if account in policy.accounts_of(requester):
        return True
    if abilities_of(requester).decides_alone or needs_only_requester(needed):
        return False
    return oversees(policy, account) or any(votes.holds(policy, requester, seats, account) for seats in needed)


def may_see_unknown(policy: Policy, call: Call, account: str) -> bool:
    """The same for an open unknown outcome. One that was asked for in a terminal is not private."""
    if account in policy.accounts_of(call.requester):
        return True
    if needs_only_requester(votes.seats_apart_from_edit(call)):
        return False
    return oversees(policy, account) or votes.may_resolve(policy, call, account)


def may_decide(policy: Policy, call: Call, account: str) -> bool:
    """Whether a button on the call's card would work for this account, other than Cancel."""
    if call.awaits_resolution:
        return votes.may_resolve(policy, call, account)
    return votes.may_deny(policy, call, account)


def needs_only_requester(needed: Iterable[Seats]) -> bool:
    return {seats.role for seats in needed} == {REQUESTER}
