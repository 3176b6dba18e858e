"""Whose vote counts, and whether there are enough. Pure, and always by the roles that people hold now."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from bot.core.records import Call, CallState, Person, Quorum, Seats, platform_of
from bot.gate.policy import TERMINAL, Policy


@dataclass(frozen=True)
class Tally:
    needed: int
    filled: int
    missing: Counter[str]
    """Empty seats, by role."""


def tally(policy: Policy, call: Call, accounts: Iterable[str]) -> Tally:
    """If these accounts approve. Each quorum of the call's verdicts must be met, and a vote may count in several."""
    people: dict[frozenset[str], list[str]] = {}
    for account in accounts:
        people.setdefault(policy.accounts_of(account), []).append(account)
    needed, short, missing = 0, 0, Counter[str]()
    for quorum in call.quorums:
        empty = _empty_seats(policy, call, quorum, list(people.values()))
        needed, short = max(needed, sum(seats.count for seats in quorum)), max(short, empty.total())
        missing |= empty
    return Tally(needed, needed - short, missing)


def counted(policy: Policy, call: Call, voters: Iterable[Person]) -> list[Person]:
    """One vote for each person who may still approve."""
    valid = (voter for voter in voters if may_approve(policy, call, voter.account))
    return list({policy.accounts_of(voter.account): voter for voter in valid}.values())


def approvers(policy: Policy, call: Call, seats: Seats) -> list[str]:
    """The accounts that could fill these seats, and that this process can reach."""
    accounts = sorted({*policy.holders(seats.role), call.requester})
    return [account for account in accounts if policy.serves(account) and _may_fill(policy, call, seats, account)]


def all_approvers(policy: Policy, call: Call) -> set[str]:
    return {account for seats in call.seats for account in approvers(policy, call, seats)}


def may_approve(policy: Policy, call: Call, account: str) -> bool:
    return any(_may_fill(policy, call, seats, account) for seats in call.seats)


def may_deny(policy: Policy, call: Call, account: str) -> bool:
    if platform_of(call.requester) == TERMINAL:
        return account == call.requester
    return policy.is_admin(account) or any(_holds(policy, call, seats, account) for seats in call.seats)


def objection(policy: Policy, call: Call, verb: str, account: str, voters: Sequence[Person], now: float) -> str:
    """Why a press does not count: the name of a text, which is also the reason in the audit trail. Else ""."""
    if verb == "cancel" and account != call.requester:
        return "not_yours"
    if verb != "cancel" and not may_deny(policy, call, account):
        return "not_an_admin"
    if call.state is CallState.EXPIRED or (call.state is CallState.WAITING and now >= call.expires_at):
        return "has_expired"
    if call.state is not CallState.WAITING:
        return "already_decided"
    if verb != "approve":
        return ""
    if not may_approve(policy, call, account):
        return "own_request"
    earlier = [voter.account for voter in voters if voter.account in policy.accounts_of(account)]
    theirs = (seats for seats in call.seats if _may_fill(policy, call, seats, account))
    repeated = all(any(_may_fill(policy, call, seats, voter) for voter in earlier) for seats in theirs)
    return "already_voted" if repeated else ""


def _holds(policy: Policy, call: Call, seats: Seats, account: str) -> bool:
    """The terminal's user decides their own calls, and nobody else's."""
    if platform_of(call.requester) == TERMINAL:
        return account == call.requester
    return account in policy.holders(seats.role)


def _may_fill(policy: Policy, call: Call, seats: Seats, account: str) -> bool:
    own = account in policy.accounts_of(call.requester)
    return _holds(policy, call, seats, account) and (seats.self_approval or not own)


def _empty_seats(policy: Policy, call: Call, quorum: Quorum, people: list[list[str]]) -> Counter[str]:
    chairs = [seats for seats in quorum for _ in range(seats.count)]
    taken: dict[int, list[int]] = {}
    for person in people:
        fits = [any(_may_fill(policy, call, chair, account) for account in person) for chair in chairs]
        _seat([place for place, fit in enumerate(fits) if fit], taken, set())
    return Counter(chair.role for place, chair in enumerate(chairs) if place not in taken)


def _seat(choices: list[int], taken: dict[int, list[int]], tried: set[int]) -> bool:
    """One person fills one seat. Someone with two roles moves over if that makes room for another."""
    for place in sorted(choices, key=taken.__contains__):
        if place not in tried:
            tried.add(place)
            if place not in taken or _seat(taken[place], taken, tried):
                taken[place] = choices
                return True
    return False
