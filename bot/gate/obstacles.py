"""Why a call that the policy allows is still not put to anyone."""

import json
from typing import NamedTuple

from bot.core.call import Call, CallState
from bot.core.texts import English, words
from bot.gate import trail
from bot.policy import votes
from bot.policy.file import ADMIN
from bot.policy.policy import Policy
from bot.store import calls
from bot.store.base import Transaction

LONGEST_FOR_APPROVAL = 40_000
"""Characters of arguments. Nobody can be said to have checked more."""
_ENDED_TWINS = {CallState.DENIED: "was just denied", CallState.UNKNOWN: "may already have taken effect"}
_UNSETTLED_TWINS = {
    CallState.WAITING: "is already waiting for approval",
    CallState.READY: "is already approved and about to run",
    CallState.RUNNING: "is already running",
}


class Obstacle(NamedTuple):
    why: str
    """For the model and the audit trail."""
    told: str = ""
    """The same for the requester, in their language, if they can act on it."""


def obstacle_to(tx: Transaction, policy: Policy, call: Call) -> Obstacle | None:
    """Why the call should go no further, if there is a reason."""
    if call.quorums and len(call.arguments) > LONGEST_FOR_APPROVAL:
        return Obstacle(f"the arguments are over {LONGEST_FOR_APPROVAL} characters, too long for an admin to check")
    if twin := _twin(tx, call):
        return Obstacle(f"the same call {twin}, so it was not requested again")
    if call.quorums and (why := _why_nobody_is_asked(tx, policy, call, words("en"))):
        return Obstacle(why, _why_nobody_is_asked(tx, policy, call, words(call.origin.sender.language)))
    return None


def _twin(tx: Transaction, call: Call) -> str:
    """What has become of an identical call that bars this one, or "".

    Only a new origin, such as a person's next message, can ask again for what was denied or may have happened.
    """
    if call.is_action:
        return ""  # Only the program that holds a request's id will start it, so a twin does no harm.
    if call.repeatable and not call.quorums:
        return ""
    barring = _ENDED_TWINS | _UNSETTLED_TWINS if call.quorums else _ENDED_TWINS
    arguments = json.loads(call.arguments)
    for other in (*calls.unsettled(tx, call.chat), *calls.of_origin(tx, call.origin.id)):
        is_same_tool = other.id != call.id and other.tool == call.tool and not other.is_action
        if is_same_tool and other.state in barring and json.loads(other.arguments) == arguments:
            return barring[other.state]
    return ""


def _why_nobody_is_asked(tx: Transaction, policy: Policy, call: Call, say: English) -> str:
    if votes.anonymous_requester_could_self_approve(call):
        return say.no_anonymous
    possible = votes.tally(policy, call.with_cover, votes.all_approvers(policy, call.with_cover))
    if possible.missing:
        return _too_few_approvers(policy, call, possible, say)
    if (waiting := calls.count_waiting_for(tx, call.requester)) >= policy.settings.bot_max_waiting:
        return say.too_many_requests.format(count=waiting)
    if not trail.has_room_for_request(tx, call):
        return say.too_many_lapsed.format(count=trail.most_fruitless(call))
    return ""


def _too_few_approvers(policy: Policy, call: Call, possible: votes.Tally, say: English) -> str:
    if any(seats.entry or seats.role != ADMIN for seats in call.seats):
        return say.too_few_approvers.format(roles=", ".join(possible.missing))
    text = say.too_few_admins if possible.filled else say.no_admin
    text = text.format(needed=possible.needed, count=possible.filled)
    if votes.may_deny(policy, call, call.requester) and not votes.may_approve(policy, call, call.requester):
        return f"{text} {say.no_other_admin}"
    return text
