"""`/pending`: fresh copies of the cards that a person may see."""

from bot.chat.approvals import locked_call
from bot.chat.cards import Cards
from bot.chat.policy import Policy
from bot.core.outgoing import Notice, notice
from bot.core.records import Call, CallState, Card, Route, new_id
from bot.core.texts import words
from bot.platforms.base import Message
from bot.store import calls
from bot.store.base import Transaction

_MOST_SHOWN = 10


def show_pending(tx: Transaction, policy: Policy, cards: Cards, message: Message) -> list[Notice]:
    person, say = message.sender, words(message.sender.language)
    waiting = _visible_to(tx, policy, person.account, message.route)
    for listed in waiting[:_MOST_SHOWN]:
        # Under its chat's lock, or a decision made just now would miss this copy.
        if call := locked_call(tx, listed.id):
            can_decide, can_cancel = policy.may_deny(person.account, call.requester), call.requester == person.account
            cards.post(tx, call, Card(new_id(), message.route, person.language, can_decide, can_cancel))
    if not waiting:
        return [notice(say.nothing_pending)]
    return [notice(say.more_pending)] if len(waiting) > _MOST_SHOWN else []


def _visible_to(tx: Transaction, policy: Policy, account: str, route: Route) -> list[Call]:
    """Everyone in a group reads the answer, so it keeps to that chat, unless that is where all cards go."""
    if not policy.is_admin(account):
        return [call for call in calls.waiting_for(tx, account) if route.private or call.chat == route.chat]
    if route.private or route.chat == policy.settings.bot_approval_chat:
        return calls.oldest_waiting(tx, _MOST_SHOWN + 1)
    return [call for call in calls.unsettled(tx, route.chat) if call.state is CallState.WAITING]
