"""Whose vote counts, and whether there are enough. Always by the roles that people hold now."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import lru_cache

from bot.core.abilities import abilities_of
from bot.core.call import Call, CallState
from bot.core.records import Voter
from bot.core.verdicts import REQUESTER, Quorum, Seats
from bot.policy.file import ADMIN, Rule
from bot.policy.policy import Policy

SEAT_AFTER_EDIT = Seats(REQUESTER, 1)
"""The seat that an edit adds to a call."""


class Objection(StrEnum):
    """Why a press does not count. The value is the `reason` in the audit trail."""

    NO_SUCH_REQUEST = "no_such_request"
    NOT_YOURS = "not_yours"
    NOT_AN_ADMIN = "not_an_admin"
    NOT_AN_APPROVER = "not_an_approver"
    OWN_REQUEST = "own_request"
    ALREADY_VOTED = "already_voted"
    HAS_EXPIRED = "has_expired"
    ALREADY_DECIDED = "already_decided"
    CODE_NEEDED = "code_needed"
    NOT_ENROLLED = "not_enrolled"
    WRONG_CODE = "wrong_code"
    USED_CODE = "used_code"
    LOCKED_OUT = "locked_out"
    NOT_EDITABLE = "not_editable"
    OWN_EDIT = "own_edit"
    BEING_EDITED = "being_edited"


@dataclass(frozen=True)
class Tally:
    """How many votes a call needs, and how many it has."""

    needed: int
    filled: int
    missing: Counter[str]
    """Empty seats, by role."""


def tally_votes(policy: Policy, call: Call, voters: Collection[Voter]) -> Tally:
    """How the call stands with the votes that were cast."""
    without_code = {voter.account for voter in voters if not voter.with_code}
    return tally(policy, call, (voter.account for voter in voters), without_code)


def tally(policy: Policy, call: Call, accounts: Iterable[str], without_code: Collection[str] = ()) -> Tally:
    """How the call stands if these accounts approve. Each of its quorums must be met, and a vote counts in all."""
    voters = list(accounts)
    needed = 0
    short_by = 0
    missing = Counter[str]()
    for quorum in call.quorums:
        empty = empty_seats(policy, call.requester, quorum, voters, without_code)
        needed = max(needed, sum(seats.count for seats in quorum))
        short_by = max(short_by, empty.total())
        missing |= empty
    return Tally(needed, needed - short_by, missing)


def counted(policy: Policy, call: Call, voters: Iterable[Voter]) -> list[Voter]:
    """The votes that count: one for each person who may still approve."""
    valid = (voter for voter in voters if any(_can_take(policy, call, seats, voter) for seats in call.seats))
    return list({policy.accounts_of(voter.account): voter for voter in valid}.values())


# Who may do what


def may_approve(policy: Policy, call: Call, account: str) -> bool:
    return any(may_fill(policy, call.requester, seats, account) for seats in call.seats)


def may_deny(policy: Policy, call: Call, account: str) -> bool:
    """Any admin may, and whoever holds a role that the call needs, even if it is their own call."""
    if call.origin.abilities.decides_alone:
        return account == call.requester
    return policy.is_admin(account) or _holds_a_role(policy, call, account)


def may_resolve(policy: Policy, call: Call, account: str) -> bool:
    """Whether this account may say if a call with an unknown outcome took effect."""
    return policy.is_admin(account) or any(
        may_fill(policy, call.requester, seats, account) for seats in seats_of_approvers(policy, call)
    )


def may_fill(policy: Policy, requester: str, seats: Seats, account: str) -> bool:
    """Whether this account's vote can fill one of these seats, on a call of that requester."""
    if not holds(policy, requester, seats, account) or account in policy.accounts_of(seats.barred):
        return False
    is_own_call = account in policy.accounts_of(requester)
    return seats.self_approval or not is_own_call or _fills_every_seat(policy, requester)


def approvers(policy: Policy, call: Call, seats: Seats) -> Sequence[str]:
    """The accounts that could fill these seats, and that this process can reach."""
    return _approvers(policy, call.requester, seats)


@lru_cache(maxsize=32)  # Each copy of a card asks, and a user group may have thousands of members.
def _approvers(policy: Policy, requester: str, seats: Seats) -> tuple[str, ...]:
    accounts = sorted({*policy.holders(seats.role), *policy.holders(seats.cover), *policy.accounts_of(requester)})
    return tuple(each for each in accounts if policy.serves(each) and may_fill(policy, requester, seats, each))


def awaited(policy: Policy, call: Call, voters: Sequence[Voter]) -> list[str]:
    """One account of each person who has not approved, and who could fill a seat that is still empty."""
    missing = tally_votes(policy, call, voters).missing
    people = _one_account_each(policy, call.requester, tuple(seats for seats in call.seats if seats.role in missing))
    voted = {account for voter in counted(policy, call, voters) for account in policy.accounts_of(voter.account)}
    return [account for account in people if account not in voted]


@lru_cache(maxsize=32)  # As for `_approvers`.
def _one_account_each(policy: Policy, requester: str, needed: tuple[Seats, ...]) -> tuple[str, ...]:
    people: dict[frozenset[str], str] = {}
    for seats in needed:
        for account in _approvers(policy, requester, seats):
            people.setdefault(policy.accounts_of(account), account)
    return tuple(people.values())


def all_approvers(policy: Policy, call: Call) -> set[str]:
    return {account for seats in call.seats for account in approvers(policy, call, seats)}


def anonymous_requester_could_self_approve(call: Call) -> bool:
    """Whether the call needs to know who asked. An anonymous post could be by one of its own approvers."""
    return call.origin.anonymous and any(seats.role == REQUESTER or not seats.self_approval for seats in call.seats)


# Why a press does not count


def objection_to_approval(
    policy: Policy, call: Call, account: str, voters: Sequence[Voter], now: float
) -> Objection | None:
    if objection := objection_to_denial(policy, call, account, now):
        return objection
    if not call.awaits_votes:
        return Objection.NO_SUCH_REQUEST  # Its preview is still being made, so nobody has seen it.
    if not _holds_a_role(policy, call, account):
        return Objection.NOT_AN_APPROVER
    if not may_approve(policy, call, account):
        return Objection.OWN_REQUEST
    return None if seats_left_to(policy, call, account, voters) else Objection.ALREADY_VOTED


def objection_to_denial(policy: Policy, call: Call, account: str, now: float) -> Objection | None:
    if not may_deny(policy, call, account):
        return _outsider(call.seats)
    return too_late(call, now)


def objection_to_cancelling(call: Call, account: str, now: float) -> Objection | None:
    return too_late(call, now) if account == call.requester else Objection.NOT_YOURS


def objection_to_resolution(policy: Policy, call: Call, account: str) -> Objection | None:
    if not may_resolve(policy, call, account):
        return _outsider(seats_of_approvers(policy, call))
    return None if call.awaits_resolution else Objection.ALREADY_DECIDED


def _outsider(needed: Iterable[Seats]) -> Objection:
    return Objection.NOT_AN_ADMIN if all(seats.role == ADMIN for seats in needed) else Objection.NOT_AN_APPROVER


def too_late(call: Call, now: float) -> Objection | None:
    if call.state is CallState.WAITING:
        return Objection.HAS_EXPIRED if now >= call.expires_at else None
    return Objection.HAS_EXPIRED if call.state is CallState.EXPIRED else Objection.ALREADY_DECIDED


# The second factor


def takes_codes(call: Call) -> bool:
    """Whether any of the call's seats needs a code."""
    return any(seats.second_factor for seats in call.seats)


def resolution_needs_code(policy: Policy, call: Call) -> bool:
    """Whether its approvers had to give one, or its rule or a limit whose room it holds asks for one now.

    That then holds for the admins too.
    """
    names = {call.latest.rule, *(charge.limit for charge in call.latest.charges)}
    entries = (*policy.file.rule, *policy.file.limit)
    return takes_codes(call) or any(entry.second_factor for entry in entries if entry.name in names)


def _can_take(policy: Policy, call: Call, seats: Seats, voter: Voter) -> bool:
    return may_fill(policy, call.requester, seats, voter.account) and (voter.with_code or not seats.second_factor)


# Seats


def seats_left_to(policy: Policy, call: Call, account: str, voters: Iterable[Voter]) -> list[Seats]:
    """The seats that this account could fill, and its person's earlier votes cannot.

    A person's second account may hold a role that their first does not, and an earlier vote may have had no code.
    """
    earlier = [voter for voter in voters if voter.account in policy.accounts_of(account)]
    theirs = (seats for seats in call.seats if may_fill(policy, call.requester, seats, account))
    return [seats for seats in theirs if not any(_can_take(policy, call, seats, voter) for voter in earlier)]


def seats_of_approvers(policy: Policy, call: Call) -> Sequence[Seats]:
    """The seats whose holders are the call's approvers, whether or not it needed their votes."""
    if seats := call.seats if call.state is CallState.WAITING else seats_apart_from_edit(call):
        return seats
    rule = policy.rule_named(call.latest.rule)
    return fitted_to(call, seats_behind_waiver(policy, rule))


def seats_apart_from_edit(call: Call) -> list[Seats]:
    """The seats that the call would have had unedited. An edit lets its requester neither see nor settle more."""
    was_added = bool(call.edits) and not call.verdict.confirmation
    return [seats for seats in call.seats if not (was_added and seats == SEAT_AFTER_EDIT)]


def seats_behind_waiver(policy: Policy, rule: Rule | None) -> Quorum:
    """Who is asked when a waiver does not hold: those whom the rule asks after outside text, or else an admin."""
    if rule and rule.approvers_when_exposed:
        return rule.seats(rule.approvers_when_exposed, rule.chat)
    chat = rule.chat if rule else None
    second_factor = bool(rule and rule.second_factor)
    return (Seats(ADMIN, 1, policy.settings.bot_self_approval, chat=chat or "", second_factor=second_factor),)


def fitted_to(call: Call, quorum: Quorum) -> Quorum:
    """The quorum as it holds for this call, given who asked and on whose behalf."""
    quorum = with_admin_for_key_requester(call.requester, quorum)
    if call.origin.abilities.decides_alone:  # Whoever has the store could enrol themselves.
        quorum = tuple(replace(seats, second_factor=False) for seats in quorum)
    barred = call.origin.terms.on_behalf_of
    return tuple(replace(seats, barred=barred) for seats in quorum) if barred else quorum


def with_admin_for_key_requester(requester: str, quorum: Quorum) -> Quorum:
    """The quorum with an admin in the requester's seat, if the requester cannot vote, as a key cannot."""
    if abilities_of(requester).approves_own_calls:
        return quorum
    return tuple(replace(seats, role=ADMIN) if seats.role == REQUESTER else seats for seats in quorum)


def empty_seats(
    policy: Policy, requester: str, quorum: Quorum, accounts: Collection[str], without_code: Collection[str] = ()
) -> Counter[str]:
    """How many seats of each role stay empty if these accounts approve."""
    if _fills_every_seat(policy, requester) and requester in accounts:
        return Counter()
    approving = frozenset(accounts)
    chairs = [seats for seats in quorum for _ in range(seats.count)]
    taken: dict[int, list[int]] = {}
    for person in dict.fromkeys(map(policy.accounts_of, accounts)):
        if len(taken) == len(chairs):
            break
        voted = person & approving
        with_code = voted.difference(without_code)
        choices = [
            place
            for place, chair in enumerate(chairs)
            if any(may_fill(policy, requester, chair, each) for each in (with_code if chair.second_factor else voted))
        ]
        _take_a_seat(choices, taken, set())
    return Counter(chair.role for place, chair in enumerate(chairs) if place not in taken)


def _take_a_seat(choices: list[int], taken: dict[int, list[int]], tried: set[int]) -> bool:
    """Seat one person in one of their choices. Someone with two roles moves over if that makes room.

    `taken` has, for each place that is taken, the choices of whoever sits there.
    """
    for place in sorted(choices, key=taken.__contains__):
        if place not in tried:
            tried.add(place)
            if place not in taken or _take_a_seat(taken[place], taken, tried):
                taken[place] = choices
                return True
    return False


def _fills_every_seat(policy: Policy, requester: str) -> bool:
    """Someone who decides alone does under a policy file, so that they can try it out. Otherwise they are one admin."""
    return abilities_of(requester).decides_alone and bool(policy.digest)


def _holds_a_role(policy: Policy, call: Call, account: str) -> bool:
    return any(holds(policy, call.requester, seats, account) for seats in call.seats)


def holds(policy: Policy, requester: str, seats: Seats, account: str) -> bool:
    """Whether the account holds the role of these seats, or covers for it. Nobody covers on their own call."""
    if abilities_of(requester).decides_alone:
        return account == requester
    holders = policy.accounts_of(requester) if seats.role == REQUESTER else policy.holders(seats.role)
    covers = account in policy.holders(seats.cover) and account not in policy.accounts_of(requester)
    return (account in holders or covers) and abilities_of(account).approves_for_others and not policy.has_left(account)
