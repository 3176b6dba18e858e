"""Who hears of a call: where the copies of its card go, and the notices about it. `chat` lays the cards out."""

from collections.abc import Callable

from bot.core.outgoing import Button, CardUpdate, NewCard, notice
from bot.core.records import API, Call, CallState, Card, Route, Seats, new_id, route_to
from bot.core.texts import English, choose_language, words
from bot.core.timezones import local_time
from bot.core.visible import excerpt, who
from bot.policy import votes
from bot.policy.file import ADMIN, REQUESTER
from bot.policy.policy import TERMINAL, Policy
from bot.store import calls, cards, outbox, people
from bot.store.base import Transaction

_LATE_RESULT_LENGTH = 2000


def invite(tx: Transaction, policy: Policy, call: Call) -> None:
    """Send a card to the chat that asked and to the approvers, unless they have one."""
    if not call.has_cards:
        return
    here = call.origin.route
    decides_here = not here.private or votes.may_approve(policy, call, call.requester)
    own = Card(new_id(), here, call.origin.sender.language, can_decide=decides_here, can_cancel=True)
    copies = [] if here.platform == API else [own]
    for route, reader in (each for seats in call.seats for each in _approvers_routes(policy, call, seats)):
        language = choose_language(policy.settings.bot_language, people.language_of(tx, reader))
        copies.append(Card(new_id(), route, language, can_decide=True, can_cancel=False))
    sent = cards.of_call(tx, call.id)
    for card in copies:
        if not any(old.route.chat == card.route.chat and old.can_decide >= card.can_decide for old in sent):
            post(tx, call, card)
            sent.append(card)


def offer_all(tx: Transaction, call: Call) -> None:
    """Once the cards of a batch are out, offer to approve at once those of this call's tool that a chat was sent."""
    alike = (
        other for other in calls.of_origin(tx, call.origin.id) if (other.batch, other.tool) == (call.batch, call.tool)
    )
    waiting = [other for other in alike if other.state is CallState.WAITING]
    if call.origin.route.platform == TERMINAL or len(waiting) < 2 or not all(other.has_cards for other in waiting):
        return
    by_chat: dict[str, dict[str, Card]] = {}
    for other in filter(is_routine, waiting):
        for card in delivered(tx, other):
            if card.can_decide:
                by_chat.setdefault(card.route.chat, {})[other.short_id] = card
    for shown in (shown for shown in by_chat.values() if len(shown) > 1):
        offer, last = new_id(), list(shown.values())[-1]
        for card in shown.values():
            cards.put_in_offer(tx, card.id, offer)
        say = words(last.language)
        button = Button(say.approve_all.format(count=len(shown)), f"all:{offer}", "primary")
        outbox.add(tx, last.route, notice(say.offer_all.format(requests=", ".join(shown)), button), call.requester)


def is_routine(call: Call) -> bool:
    """Any other deserves a look of its own."""
    return not any(verdict.limits_passed or verdict.untyped for verdict in (call.verdict, call.latest))


def is_for_approvers(policy: Policy, call: Call, card: Card) -> bool:
    """Only such a copy shows the preview, which may hold what the requester cannot read."""
    if card.route.private:
        return card.can_decide and votes.may_approve(policy, call, card.route.asker or card.route.chat)
    return card.can_decide and any(card.route.chat == shared_chat(policy, seats) for seats in call.seats)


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
    """The accounts that have a card. Approvers are taken to read their approval chat, and not the group that asked."""
    routes = [card.route for card in delivered(tx, call) if card.can_decide]
    chats = {route.chat for route in routes}
    own = [call.requester] if call.chat in chats and any(seats.role == REQUESTER for seats in call.seats) else []
    readers = (votes.approvers(policy, call, seats) for seats in call.seats if shared_chat(policy, seats) in chats)
    return {call.requester if route.chat == call.chat else route.chat for route in routes if route.private}.union(
        *readers, own
    )


def remind(tx: Transaction, policy: Policy, call: Call) -> None:
    time = local_time(call.expires_at, policy.settings.bot_timezone)
    for card in {card.route.chat: card for card in delivered(tx, call) if card.can_decide}.values():
        text = words(card.language).card_reminder
        text = text.format(request=call.short_id, tool=call.tool, person=who(call.origin.sender), time=time)
        outbox.add(tx, card.route, notice(text), call.requester)


def tell_requester(tx: Transaction, call: Call, text: str) -> None:
    outbox.add(tx, call.origin.route, notice(text), call.requester)


def report_refusal(tx: Transaction, call: Call) -> None:
    """In the bot's own words, and once for all that an origin is refused for the same reason."""
    if all(other.result != call.verdict.refusal for other in calls.of_origin(tx, call.origin.id)):
        say = words(call.origin.sender.language)
        tell_requester(tx, call, say.refused.format(tool=call.tool, reason=call.verdict.refusal))


def report_unknown(tx: Transaction, call: Call) -> None:
    """In the bot's own words, because a model may well claim that it worked."""
    readers = {card.route.chat: (card.route, card.language) for card in delivered(tx, call)}
    readers[call.chat] = call.origin.route, call.origin.sender.language
    for route, language in readers.values():
        text = words(language).unknown_action if call.is_action else words(language).unknown_outcome
        text = text.format(tool=call.tool, request=call.short_id, key=call.requester, result=excerpt(call.result, 300))
        outbox.add(tx, route, notice(text), call.requester)


def report_late_outcome(tx: Transaction, call: Call) -> None:
    say = words(call.origin.sender.language)
    text = say.late_result if call.state is CallState.DONE else say.late_failure
    tell_requester(tx, call, text.format(tool=call.tool, result=excerpt(call.result, _LATE_RESULT_LENGTH)))


def tell_admins(tx: Transaction, policy: Policy, text: Callable[[English], str]) -> None:
    for account in filter(policy.serves, sorted(policy.holders(ADMIN))):
        say = words(choose_language(policy.settings.bot_language, people.language_of(tx, account)))
        outbox.add(tx, route_to(account), notice(text(say)))


def _approvers_routes(policy: Policy, call: Call, seats: Seats) -> list[tuple[Route, str]]:
    """Each with the account in whose language the card is written."""
    here, accounts = call.origin.route, votes.approvers(policy, call, seats)
    if here.platform == TERMINAL or seats.role == REQUESTER or not accounts:
        return []
    if shared := shared_chat(policy, seats):
        is_here = not here.thread and shared == f"{here.platform}:{here.room}"
        return [] if is_here else [(route_to(shared, private=False), accounts[0])]
    return [(route_to(account), account) for account in accounts if not (here.private and account == call.requester)]


def shared_chat(policy: Policy, seats: Seats) -> str | None:
    return seats.chat or policy.settings.bot_approval_chat
