"""What people do with cards in a chat: press their buttons, reply to them, and ask for them again."""

import re

from bot.core.outgoing import Notice, notice
from bot.core.records import Call, CallState, Card, Person, Route, new_id
from bot.core.texts import words
from bot.gate import cards, votes
from bot.gate.gate import Gate
from bot.gate.policy import Policy
from bot.platforms.base import Message
from bot.store import calls
from bot.store import cards as stored_cards
from bot.store.base import Transaction

VERBS = ("approve", "deny", "cancel")
_DENIAL = re.compile(r"\s*(?:deny\b|(?=deny)|拒[绝絕])[\s:：,，.。;；!！\-–—]*(.*)", re.IGNORECASE | re.DOTALL)
_MOST_SHOWN = 10
_MOST_SEARCHED = 1000


def decide(tx: Transaction, gate: Gate, verb: str, call_id: str, person: Person, reason: str = "") -> str:
    """Returns a few words for the person."""
    return str(getattr(words(person.language), gate.decide(tx, verb, call_id, person, reason)))


def replied_to(tx: Transaction, gate: Gate, message: Message) -> Call | None:
    """The waiting call whose card this message answers, if its sender could deny it."""
    if not message.quote or message.command:
        return None
    call = calls.get(tx, stored_cards.call_at(tx, message.quote.ref))
    waits = call and call.state is CallState.WAITING
    return call if call and waits and votes.may_deny(gate.policy(tx), call, message.sender.account) else None


def take_reply(tx: Transaction, gate: Gate, call: Call, message: Message) -> Notice:
    if denial := _DENIAL.fullmatch(message.text):
        return notice(decide(tx, gate, "deny", call.id, message.sender, denial[1].strip()))
    return notice(words(message.sender.language).how_to_decide)


def show_pending(tx: Transaction, gate: Gate, message: Message) -> list[Notice]:
    """Fresh copies of the cards that a person may see."""
    person, say, policy = message.sender, words(message.sender.language), gate.policy(tx)
    waiting = _visible_to(tx, policy, person.account, message.route)
    for listed in waiting[:_MOST_SHOWN]:
        # Under its chat's lock, or a decision made just now would miss this copy.
        if call := calls.lock(tx, listed.id):
            can_decide, can_cancel = votes.may_deny(policy, call, person.account), call.requester == person.account
            cards.post(tx, call, Card(new_id(), message.route, person.language, can_decide, can_cancel))
    if not waiting:
        return [notice(say.nothing_pending)]
    return [notice(say.more_pending)] if len(waiting) > _MOST_SHOWN else []


def _visible_to(tx: Transaction, policy: Policy, account: str, route: Route) -> list[Call]:
    """Everyone in a group reads the answer, so it keeps to that chat, unless that is where all cards go."""
    own = [call for call in calls.waiting_for(tx, account) if route.private or call.chat == route.chat]
    if not policy.is_admin(account):
        return own
    if route.private or route.chat == policy.settings.bot_approval_chat:
        waiting = calls.oldest_waiting(tx, _MOST_SEARCHED)
    else:
        waiting = [call for call in calls.unsettled(tx, route.chat) if call.state is CallState.WAITING]
    return [call for call in waiting if votes.may_deny(policy, call, account)]
