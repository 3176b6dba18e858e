"""Among replicas, the bot runs a key's call only while one of them still has that key.

A replica that lacks a key cannot tell whether it was revoked or is being rolled out. So those that have it say so.
"""

from bot.core.call import Call
from bot.policy.policy import Policy
from bot.store import requests
from bot.store.base import Transaction

LOOK_EVERY = 1
GIVE_UP_AFTER = 600
"""Seconds from a call's approval in which a replica that has its key may yet come up."""
_WORD_LASTS = 10
"""Seconds for which a replica's word that it has a key is believed."""


def vouch(tx: Transaction, policy: Policy) -> None:
    """Tell the other replicas that we have the keys of the calls that are about to run."""
    if tx.may_have_replicas and policy.settings.bot_api_keys:
        requests.note_keys_held(tx, policy.settings.bot_api_keys)


def is_missing(tx: Transaction, policy: Policy, call: Call) -> bool:
    """Whether a ready call came with a key that no replica is known to have had since it became ready."""
    if not (call.origin.abilities.needs_key and tx.may_have_replicas):
        return False
    if call.requester in policy.settings.bot_api_keys:
        return False
    return requests.key_held_at(tx, call.requester) <= max(_ready_at(call), tx.now - _WORD_LASTS)


def is_overdue(call: Call, now: float) -> bool:
    """Whether a call has waited long enough for its key."""
    return now > _ready_at(call) + GIVE_UP_AFTER


def _ready_at(call: Call) -> float:
    return max(call.created_at, call.decided_at)
