"""Why a call that needs approval is not even put to the admins."""

import json

from bot.chat.policy import Policy
from bot.core.outgoing import notice
from bot.core.records import Call, CallState, Turn
from bot.core.texts import English, words
from bot.store import calls, outbox
from bot.store.base import Transaction

MOST_WAITING = 10
"""For each person."""
_REPEATS = {
    CallState.WAITING: "is already waiting for approval",
    CallState.READY: "is already approved and about to run",
    CallState.RUNNING: "is already running",
    CallState.DENIED: "was just denied",
    CallState.UNKNOWN: "may already have taken effect",
}


def obstacle(tx: Transaction, policy: Policy, call: Call, turn: Turn) -> str:
    """The reason for the model, or "" if there is none. The requester is told too, where they can act on it."""
    wanted = call.tool, json.loads(call.arguments)
    # Only a person's new message can ask again for what was denied, or may have happened.
    for other in (*calls.unsettled(tx, call.chat), *calls.of_turn(tx, turn.id)):
        if other.state in _REPEATS and (other.tool, json.loads(other.arguments)) == wanted:
            return f"the same call {_REPEATS[other.state]}, so it was not requested again"
    waiting = len(calls.waiting_for(tx, call.requester))
    if reason := _refusal(policy, call, turn, waiting, words("en")):
        outbox.add(tx, turn.route, notice(_refusal(policy, call, turn, waiting, words(turn.sender.language))))
    return reason


def _refusal(policy: Policy, call: Call, turn: Turn, waiting: int, say: English) -> str:
    if turn.anonymous and not policy.settings.bot_self_approval:
        return say.no_anonymous.format(tool=call.tool)  # It could be an admin, who would then approve it.
    possible = policy.possible_votes(call.requester)
    if possible < call.needed:
        text = say.too_few_admins if possible else say.no_admin
        text = text.format(tool=call.tool, needed=call.needed, count=possible)
        barred = len(policy.electorate(call.requester)) < len(policy.deciders(call.requester))
        return f"{text} {say.no_other_admin}" if barred else text
    if waiting >= MOST_WAITING:
        return say.too_many_requests.format(tool=call.tool, count=waiting)
    return ""
