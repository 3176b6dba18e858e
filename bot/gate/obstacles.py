"""Why a call that the policy allows is still not put to anyone."""

import json

from bot.core.records import Call, CallState
from bot.core.texts import English, words
from bot.gate import cards
from bot.policy import votes
from bot.policy.file import ADMIN
from bot.policy.policy import Policy
from bot.store import calls
from bot.store.base import Transaction

MOST_WAITING = 10
"""For each person."""
LONGEST_FOR_APPROVAL = 40_000
"""Characters of arguments. Nobody can be said to have checked more."""
_REPEATS = {
    CallState.WAITING: "is already waiting for approval",
    CallState.READY: "is already approved and about to run",
    CallState.RUNNING: "is already running",
    CallState.DENIED: "was just denied",
    CallState.UNKNOWN: "may already have taken effect",
}


def obstacle_to(tx: Transaction, policy: Policy, call: Call) -> str:
    """Why it would be pointless to ask anyone, or "". The requester is told too, where they can act on it."""
    if call.quorums and len(call.arguments) > LONGEST_FOR_APPROVAL:
        return f"the arguments are over {LONGEST_FOR_APPROVAL} characters, too long for an admin to check"
    if not call.quorums and call.repeatable:
        return ""
    wanted = json.loads(call.arguments)
    # Only a new origin, such as a person's next message, can ask again for what was denied or may have happened.
    # An action's twin does no harm: only the program that holds a request's id will start it.
    for other in () if call.is_action else (*calls.unsettled(tx, call.chat), *calls.of_origin(tx, call.origin.id)):
        bars = other.state in (_REPEATS if call.quorums else (CallState.DENIED, CallState.UNKNOWN))
        if bars and not other.is_action and other.tool == call.tool and json.loads(other.arguments) == wanted:
            return f"the same call {_REPEATS[other.state]}, so it was not requested again"
    if not call.quorums:
        return ""
    waiting = len(calls.waiting_for(tx, call.requester))
    if reason := _cannot_be_approved(policy, call, waiting, words("en")):
        cards.tell_requester(tx, call, _cannot_be_approved(policy, call, waiting, words(call.origin.sender.language)))
    return reason


def _cannot_be_approved(policy: Policy, call: Call, waiting: int, say: English) -> str:
    if votes.needs_a_name(call):
        return say.no_anonymous.format(tool=call.tool)
    possible = votes.tally(policy, call, votes.all_approvers(policy, call))
    if possible.missing:
        if any(seats.entry or seats.role != ADMIN for seats in call.seats):
            return say.too_few_approvers.format(tool=call.tool, roles=", ".join(possible.missing))
        text = say.too_few_admins if possible.filled else say.no_admin
        text = text.format(tool=call.tool, needed=possible.needed, count=possible.filled)
        barred = votes.may_deny(policy, call, call.requester) and not votes.may_approve(policy, call, call.requester)
        return f"{text} {say.no_other_admin}" if barred else text
    return say.too_many_requests.format(tool=call.tool, count=waiting) if waiting >= MOST_WAITING else ""
