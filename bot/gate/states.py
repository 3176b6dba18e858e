"""The legal changes of a call's state, and the one function that makes them."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, replace
from enum import Enum, auto

from bot.core.call import UNSETTLED, Call, CallState
from bot.core.records import Person
from bot.gate import cards, endings, notices, trail
from bot.policy import votes
from bot.policy.policy import Policy
from bot.store import calls, chats, copies, limits
from bot.store.base import CallEnded, StoreUnavailable, Transaction

MOST_TRIES = 5
"""The most tries of a call that may be sent again, the first included."""
RESEND_WITHIN = 3600
"""Seconds from a call's start in which it may be sent again. A service remembers an idempotency key only for a time."""


class Change(Enum):
    """The name of a change of state. `TRANSITIONS` says where each one leads."""

    ASK = auto()
    WAIVE = auto()
    REFUSE = auto()
    REJECT = auto()
    APPROVE = auto()
    STOP_ASKING = auto()
    ASK_AGAIN = auto()
    DENY = auto()
    EXPIRE = auto()
    WITHDRAW = auto()
    REPLACE = auto()
    DROP = auto()
    START = auto()
    SEND_AGAIN = auto()
    START_AFRESH = auto()
    CUT_SHORT = auto()
    SUCCEED = auto()
    FAIL = auto()
    LOSE_TRACK = auto()
    RESTORE = auto()
    CONFIRM = auto()
    RULE_OUT = auto()


Condition = Callable[[Transaction, Policy, Call], bool]


def _always(tx: Transaction, policy: Policy, call: Call) -> bool:
    return True


def _has_its_votes(tx: Transaction, policy: Policy, call: Call) -> bool:
    """No verdict refuses it, and every seat is filled by someone who holds its role now, with a code if need be."""
    voters = calls.voters(tx, call.id) if call.quorums else []
    return not call.latest.refusal and not votes.tally_votes(policy, call, voters).missing


def _needs_no_votes(tx: Transaction, policy: Policy, call: Call) -> bool:
    return not call.quorums and not call.latest.refusal


def may_be_sent_again(tx: Transaction, policy: Policy, call: Call) -> bool:
    """Another try cannot make it happen twice, and it has tries and time left."""
    is_recent = tx.now < (call.started_at or 0) + RESEND_WITHIN
    return (call.idempotent or call.repeatable) and call.attempts < MOST_TRIES and is_recent


def _is_harmless(tx: Transaction, policy: Policy, call: Call) -> bool:
    return call.is_harmless


def _had_no_earlier_try(tx: Transaction, policy: Policy, call: Call) -> bool:
    """What the last try says is then true of the whole call."""
    return call.attempts == 1 or call.is_harmless


def _awaits_resolution(tx: Transaction, policy: Policy, call: Call) -> bool:
    return call.awaits_resolution


@dataclass(frozen=True)
class Transition:
    """One row of the table: the states that a change leaves, the one that it reaches, and its condition."""

    sources: Collection[CallState]
    """Empty for a call that is not stored yet."""
    target: CallState
    event: str | None
    """Its entry in the audit trail. Where there is none, the verdict that called for the change has one."""
    only_if: Condition = _always


_NEW = ()
_WAITING, _READY, _RUNNING = (CallState.WAITING,), (CallState.READY,), (CallState.RUNNING,)
_UNSTARTED, _UNKNOWN = (*_WAITING, *_READY), (CallState.UNKNOWN,)

# Never unapproved: a tool runs only after START or SEND_AGAIN, and START needs the votes.
# Never twice: only START_AFRESH leads back from `running`, and only SEND_AGAIN stays in it.
# `failed` means that nothing happened: it is reached before the start, by the word of the only try, or by a person's.
TRANSITIONS: Mapping[Change, Transition] = {
    Change.ASK: Transition(_NEW, CallState.WAITING, None),
    Change.WAIVE: Transition(_NEW, CallState.READY, None, only_if=_needs_no_votes),
    Change.REFUSE: Transition(_NEW, CallState.DENIED, None),
    Change.REJECT: Transition(_NEW, CallState.FAILED, None),
    Change.APPROVE: Transition(_WAITING, CallState.READY, "approved", only_if=_has_its_votes),
    Change.STOP_ASKING: Transition(_WAITING, CallState.READY, None, only_if=_needs_no_votes),
    Change.ASK_AGAIN: Transition(_READY, CallState.WAITING, None),
    Change.DENY: Transition(_WAITING, CallState.DENIED, "denied"),
    Change.EXPIRE: Transition(_UNSTARTED, CallState.EXPIRED, "expired"),
    Change.WITHDRAW: Transition(_UNSTARTED, CallState.WITHDRAWN, "withdrawn"),
    Change.REPLACE: Transition(_WAITING, CallState.WITHDRAWN, "withdrawn"),
    Change.DROP: Transition(_UNSTARTED, CallState.FAILED, "failed"),
    Change.START: Transition(_READY, CallState.RUNNING, "started", only_if=_has_its_votes),
    Change.SEND_AGAIN: Transition(_RUNNING, CallState.RUNNING, "started", only_if=may_be_sent_again),
    Change.START_AFRESH: Transition(_RUNNING, CallState.READY, None, only_if=_is_harmless),
    Change.CUT_SHORT: Transition(_RUNNING, CallState.WITHDRAWN, None, only_if=_is_harmless),
    Change.SUCCEED: Transition(_RUNNING, CallState.DONE, "done"),
    Change.FAIL: Transition(_RUNNING, CallState.FAILED, "failed", only_if=_had_no_earlier_try),
    Change.LOSE_TRACK: Transition(_RUNNING, CallState.UNKNOWN, "unknown"),
    Change.RESTORE: Transition(_UNSTARTED, CallState.UNKNOWN, "unknown"),
    Change.CONFIRM: Transition(_UNKNOWN, CallState.DONE, "resolved", only_if=_awaits_resolution),
    Change.RULE_OUT: Transition(_UNKNOWN, CallState.FAILED, "resolved", only_if=_awaits_resolution),
}


def change_state(
    tx: Transaction, policy: Policy, change: Change, call: Call, actor: Person | None = None, **detail: object
) -> Call | None:
    """Make a change, with its audit entry, limits, cards and notices. The caller holds the lock of the call's chat.

    Args:
        call: In the state that it is to leave. Whatever else should change with the state is already set on it.
        actor: The person who made the change.
        detail: More for the audit entry.

    Returns:
        The call as it is now, or None if the table forbids the change or another change came first.
    """
    transition = TRANSITIONS[change]
    if call.audited and copies.is_marked(tx):
        raise StoreUnavailable("it was restored from a copy, in which no call can be trusted until it is reviewed")
    is_new = not transition.sources
    if not (is_new or call.state in transition.sources) or not transition.only_if(tx, policy, call):
        return None
    changed = replace(call, state=transition.target, pending_edit=None)
    if changed.state is CallState.RUNNING:
        changed = replace(changed, attempts=call.attempts + 1)
    if is_new:
        calls.add(tx, changed)
    elif not calls.change_state(tx, call, changed):  # noqa: TID251
        return None
    if changed.audited:
        if is_new:
            trail.record_request(tx, policy, changed)
        elif transition.event:
            trail.record_change(tx, transition.event, changed, actor, detail)
        _update_limits(tx, change, call, changed)
        _update_cards(tx, policy, changed)
        if not is_new and changed.state not in UNSETTLED and not changed.replaced_by:
            endings.notify_of_end(tx, policy, changed)
    if call.pending_edit:
        notices.report_refused_edit(tx, changed, call.pending_edit, "the request ended before its edit was checked")
    if (is_new or call.state in UNSETTLED) and changed.state not in UNSETTLED:
        tx.facts.append(CallEnded(changed))
        if not call.origin.abilities.reads_messages:
            chats.wake(tx, call.chat)  # Its program may be waiting for this.
    return changed


def _update_limits(tx: Transaction, change: Change, before: Call, after: Call) -> None:
    """A call holds its room from when it is made. It keeps it unless it certainly did nothing."""
    if change in (Change.ASK, Change.WAIVE):
        limits.hold(tx, after)
    elif change is Change.START:
        limits.start(tx, after.id)
    elif change is Change.RULE_OUT:
        limits.give_back(tx, after)
    elif before.state in UNSETTLED and after.state not in UNSETTLED:
        # A program that was let start may have acted, whatever it reports.
        program_ran = before.is_action and before.state is CallState.RUNNING
        limits.release(tx, after.id, took_effect=program_ran or after.state in (CallState.DONE, CallState.UNKNOWN))


def _update_cards(tx: Transaction, policy: Policy, call: Call) -> None:
    if call.state is CallState.RUNNING and not call.is_action:
        return  # Its cards have read "Running" since it was approved.
    cards.update(tx, call)
    cards.invite(tx, policy, call)
