"""Whose vote counts, and whether there are enough. Pure, and always by the roles that people hold now."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace

from bot.core.records import API, Call, CallState, Person, Quorum, Seats, platform_of
from bot.policy.file import ADMIN, REQUESTER
from bot.policy.policy import TERMINAL, Policy


@dataclass(frozen=True)
class Tally:
    needed: int
    filled: int
    missing: Counter[str]
    """Empty seats, by role."""


def tally(policy: Policy, call: Call, accounts: Iterable[str]) -> Tally:
    """If these accounts approve. Each quorum of the call's verdicts must be met, and a vote may count in several."""
    needed, short, missing, voters = 0, 0, Counter[str](), list(accounts)
    for quorum in call.quorums:
        empty = empty_seats(policy, call.requester, quorum, voters)
        needed, short = max(needed, sum(seats.count for seats in quorum)), max(short, empty.total())
        missing |= empty
    return Tally(needed, needed - short, missing)


def counted(policy: Policy, call: Call, voters: Iterable[Person]) -> list[Person]:
    """One vote for each person who may still approve."""
    valid = (voter for voter in voters if may_approve(policy, call, voter.account))
    return list({policy.accounts_of(voter.account): voter for voter in valid}.values())


def approvers(policy: Policy, call: Call, seats: Seats) -> list[str]:
    """The accounts that could fill these seats, and that this process can reach."""
    accounts = sorted({*policy.holders(seats.role), *policy.accounts_of(call.requester)})
    return [
        account for account in accounts if policy.serves(account) and may_fill(policy, call.requester, seats, account)
    ]


def all_approvers(policy: Policy, call: Call) -> set[str]:
    return {account for seats in call.seats for account in approvers(policy, call, seats)}


def may_approve(policy: Policy, call: Call, account: str) -> bool:
    return any(may_fill(policy, call.requester, seats, account) for seats in call.seats)


def may_deny(policy: Policy, call: Call, account: str) -> bool:
    if platform_of(call.requester) == TERMINAL:
        return account == call.requester
    return policy.is_admin(account) or any(_holds(policy, call.requester, seats, account) for seats in call.seats)


def objection(policy: Policy, call: Call, verb: str, account: str, voters: Sequence[Person], now: float) -> str:
    """Why a press does not count: the name of a text, which is also the reason in the audit trail. Else ""."""
    if verb == "cancel" and account != call.requester:
        return "not_yours"
    if verb != "cancel" and not may_deny(policy, call, account):
        return "not_an_admin" if all(seats.role == ADMIN for seats in call.seats) else "not_an_approver"
    if call.state is CallState.EXPIRED or (call.state is CallState.WAITING and now >= call.expires_at):
        return "has_expired"
    if call.state is not CallState.WAITING:
        return "already_decided"
    if verb != "approve":
        return ""
    if not call.has_cards:
        return "no_such_request"
    if not any(_holds(policy, call.requester, seats, account) for seats in call.seats):
        return "not_an_approver"
    if not may_approve(policy, call, account):
        return "own_request"
    earlier = [voter.account for voter in voters if voter.account in policy.accounts_of(account)]
    theirs = (seats for seats in call.seats if may_fill(policy, call.requester, seats, account))
    repeated = all(any(may_fill(policy, call.requester, seats, voter) for voter in earlier) for seats in theirs)
    return "already_voted" if repeated else ""


def needs_a_name(call: Call) -> bool:
    """An anonymous post could be by an approver, who would then approve it."""
    return call.origin.anonymous and not all(seats.self_approval and seats.role != REQUESTER for seats in call.seats)


def as_they_fall(requester: str, quorum: Quorum) -> Quorum:
    """A key never votes, so where its call would need the requester, it needs an admin."""
    is_key = platform_of(requester) == API
    return tuple(replace(seats, role=ADMIN) if is_key and seats.role == REQUESTER else seats for seats in quorum)


def may_fill(policy: Policy, requester: str, seats: Seats, account: str) -> bool:
    own = account in policy.accounts_of(requester) and not _decides_alone(policy, requester)
    return _holds(policy, requester, seats, account) and (seats.self_approval or not own)


def empty_seats(policy: Policy, requester: str, quorum: Quorum, accounts: Collection[str]) -> Counter[str]:
    """By role, if these accounts approve."""
    if _decides_alone(policy, requester) and requester in accounts:
        return Counter()
    chairs = [seats for seats in quorum for _ in range(seats.count)]
    taken: dict[int, list[int]] = {}
    for person in dict.fromkeys(map(policy.accounts_of, accounts)):
        voted = person.intersection(accounts)
        fits = [any(may_fill(policy, requester, chair, account) for account in voted) for chair in chairs]
        _seat([place for place, fit in enumerate(fits) if fit], taken, set())
    return Counter(chair.role for place, chair in enumerate(chairs) if place not in taken)


def _decides_alone(policy: Policy, requester: str) -> bool:
    """Under a policy file, the terminal's user fills every seat. Without one they are a single admin."""
    return platform_of(requester) == TERMINAL and bool(policy.digest)


def _holds(policy: Policy, requester: str, seats: Seats, account: str) -> bool:
    """The terminal's user decides their own calls, and nobody else's."""
    if platform_of(requester) == TERMINAL:
        return account == requester
    holders = policy.accounts_of(requester) if seats.role == REQUESTER else policy.holders(seats.role)
    return account in holders and platform_of(account) not in (API, TERMINAL)


def _seat(choices: list[int], taken: dict[int, list[int]], tried: set[int]) -> bool:
    """One person fills one seat. Someone with two roles moves over if that makes room for another."""
    for place in sorted(choices, key=taken.__contains__):
        if place not in tried:
            tried.add(place)
            if place not in taken or _seat(taken[place], taken, tried):
                taken[place] = choices
                return True
    return False
