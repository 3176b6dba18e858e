"""Who hears of a call: where the copies of its card go, and the notices about it. `chat` lays the cards out."""

from bot.core.outgoing import CardUpdate, NewCard, notice
from bot.core.records import Call, CallState, Card, Route, new_id, route_to
from bot.core.texts import choose_language, words
from bot.core.timezones import local_time
from bot.core.visible import excerpt, who
from bot.gate import votes
from bot.gate.policy import TERMINAL, Policy
from bot.store import cards, outbox, people
from bot.store.base import Transaction

_LATE_RESULT_LENGTH = 2000


def invite(tx: Transaction, policy: Policy, call: Call) -> None:
    """Send a card to the chat that asked and to the approvers, unless they have one."""
    here = call.origin.route
    decides_here = not here.private or votes.may_approve(policy, call, call.requester)
    copies = [Card(new_id(), here, call.origin.sender.language, can_decide=decides_here, can_cancel=True)]
    for route, reader in _approvers_routes(policy, call):
        language = choose_language(policy.settings.bot_language, people.language_of(tx, reader))
        copies.append(Card(new_id(), route, language, can_decide=True, can_cancel=False))
    sent = cards.of_call(tx, call.id)
    for card in copies:
        if not any(old.route.chat == card.route.chat and old.can_decide >= card.can_decide for old in sent):
            post(tx, call, card)
            sent.append(card)


def post(tx: Transaction, call: Call, card: Card) -> None:
    cards.add(tx, call.id, card)
    outbox.add(tx, card.route, NewCard(card.id), call.requester)


def update(tx: Transaction, call: Call) -> None:
    for card in delivered(tx, call):
        outbox.add(tx, card.route, CardUpdate(card.id), call.requester)


def delivered(tx: Transaction, call: Call) -> list[Card]:
    """The copies that arrived, or still may."""
    return [card for card in cards.of_call(tx, call.id) if not card.undelivered]


def reached(tx: Transaction, policy: Policy, call: Call) -> set[str]:
    """The accounts that have a card. All are taken to read the approval chat, and none the group that asked."""
    routes = [card.route for card in delivered(tx, call) if card.can_decide]
    if any(route.chat == policy.settings.bot_approval_chat for route in routes):
        return votes.all_approvers(policy, call)
    return {call.requester if route.chat == call.chat else route.chat for route in routes if route.private}


def remind(tx: Transaction, policy: Policy, call: Call) -> None:
    time = local_time(call.expires_at, policy.settings.bot_timezone)
    for card in {card.route.chat: card for card in delivered(tx, call) if card.can_decide}.values():
        text = words(card.language).card_reminder
        text = text.format(request=call.short_id, tool=call.tool, person=who(call.origin.sender), time=time)
        outbox.add(tx, card.route, notice(text), call.requester)


def tell_requester(tx: Transaction, call: Call, text: str) -> None:
    outbox.add(tx, call.origin.route, notice(text), call.requester)


def report_unknown(tx: Transaction, call: Call) -> None:
    """In the bot's own words, because a model may well claim that it worked."""
    readers = {card.route.chat: (card.route, card.language) for card in delivered(tx, call)}
    readers[call.chat] = call.origin.route, call.origin.sender.language
    for route, language in readers.values():
        text = words(language).unknown_outcome
        text = text.format(tool=call.tool, request=call.short_id, result=excerpt(call.result, 300))
        outbox.add(tx, route, notice(text), call.requester)


def report_late_outcome(tx: Transaction, call: Call) -> None:
    say = words(call.origin.sender.language)
    text = say.late_result if call.state is CallState.DONE else say.late_failure
    tell_requester(tx, call, text.format(tool=call.tool, result=excerpt(call.result, _LATE_RESULT_LENGTH)))


def _approvers_routes(policy: Policy, call: Call) -> list[tuple[Route, str]]:
    """Each with the account in whose language the card is written."""
    here, accounts = call.origin.route, sorted(votes.all_approvers(policy, call))
    if here.platform == TERMINAL or not accounts:
        return []
    if shared := policy.settings.bot_approval_chat:
        is_here = not here.thread and shared == f"{here.platform}:{here.room}"
        return [] if is_here else [(route_to(shared, private=False), accounts[0])]
    return [(route_to(account), account) for account in accounts if not (here.private and account == call.requester)]
