"""Where the copies of a call's card go. `bot.chat` words them."""

from collections.abc import Callable, Collection, Iterable, Iterator
from functools import cache

from bot.core.call import Call, CallState, Card
from bot.core.money import totals
from bot.core.outgoing import Button, CardUpdate, NewCard, Verb, notice
from bot.core.records import Route, new_id, route_to
from bot.core.texts import choose_language, words
from bot.core.titles import title_with_id
from bot.core.verdicts import REQUESTER, Reason, Seats
from bot.policy import votes
from bot.policy.file import ADMIN
from bot.policy.policy import Policy
from bot.store import calls, cards, outbox, people
from bot.store.base import Transaction

_FEW_APPROVERS = 20


def invite(tx: Transaction, policy: Policy, call: Call) -> bool:
    """Send a card to each chat that should have one, and has none. Returns whether any was sent."""
    if not call.has_cards:
        return False
    sent = cards.of_call(tx, call.id)
    sent_before = len(sent)
    _post_missing(tx, call, _requesters_copy(policy, call), sent)
    _post_missing(tx, call, _approvers_copies(tx, policy, call, votes.seats_of_approvers(policy, call), sent), sent)
    if call.awaits_resolution and not any(card.can_decide and not card.undelivered for card in sent):
        _post_missing(tx, call, _approvers_copies(tx, policy, call, [Seats(ADMIN, 1)], sent), sent)
    return len(sent) > sent_before


def follow_approvers(tx: Transaction, policy: Policy, call: Call) -> None:
    """After roles have changed: new approvers get cards, and the cards name them and drop the votes that lapsed."""
    has_new_names = invite(tx, policy, call) and has_few_approvers(policy, call)
    if has_new_names or not all(votes.may_approve(policy, call, voter.account) for voter in calls.voters(tx, call.id)):
        update(tx, call)


def has_few_approvers(policy: Policy, call: Call) -> bool:
    """Whether a change among them is worth an edit of every copy. Edits count against a platform's rate limit."""
    return len(votes.all_approvers(policy, call)) <= _FEW_APPROVERS


def take_back(tx: Transaction, policy: Policy, call: Call, accounts: Collection[str]) -> None:
    """Blank the private copies of those among these accounts who can no longer decide the call."""
    may_decide = votes.may_resolve if call.awaits_resolution else votes.may_deny
    for card in cards.of_call(tx, call.id):
        reader = card.route.asker or card.route.chat
        is_theirs = card.route.private and reader in accounts and reader != call.requester
        if is_theirs and not may_decide(policy, call, reader):
            cards.detach(tx, card.id)
            outbox.add(tx, card.route, CardUpdate(card.id), call.requester)


def replace_refused(tx: Transaction, policy: Policy, call: Call, refused: Card) -> None:
    """Find another way for a copy that its platform would not deliver."""
    if call.awaits_resolution:
        invite(tx, policy, call)
    elif refused.can_cancel and refused.route.asker and not refused.route.private:
        private = route_to(call.requester)
        post(tx, call, Card(new_id(), private, refused.language, can_decide=bool(call.edits), can_cancel=True))


def post(tx: Transaction, call: Call, card: Card) -> None:
    """Store a copy of a call's card, and queue it to be sent."""
    cards.add(tx, call.id, card)
    outbox.add(tx, card.route, NewCard(card.id), call.requester)


def update(tx: Transaction, call: Call) -> None:
    """Have every copy edited to show the call as it stands."""
    for card in delivered(tx, call):
        outbox.add(tx, card.route, CardUpdate(card.id), call.requester)


def delivered(tx: Transaction, call: Call) -> list[Card]:
    """The copies that arrived, or still may."""
    return [card for card in cards.of_call(tx, call.id) if not card.undelivered]


def offer_all(tx: Transaction, call: Call) -> None:
    """Offer "Approve all" for the calls of this one's tool and batch, once all their cards are out."""
    if call.origin.abilities.decides_alone:
        return
    waiting = [
        other
        for other in calls.of_origin(tx, call.origin.id)
        if other.batch == call.batch and other.tool == call.tool and other.state is CallState.WAITING
    ]
    if len(waiting) < 2 or not all(other.awaits_votes for other in waiting):
        return
    cards_by_chat: dict[str, dict[str, tuple[Call, Card]]] = {}
    for other in filter(is_routine, waiting):
        for card in delivered(tx, other):
            if card.can_decide:
                cards_by_chat.setdefault(card.route.chat, {})[other.id] = other, card
    by_id = {other.id: other for other in waiting}

    @cache  # A thousand approvers may get the same offer.
    def title(call_id: str, language: str) -> str:
        return title_with_id(by_id[call_id], language)

    for cards_by_request in cards_by_chat.values():
        if len(cards_by_request) > 1:
            _offer(tx, list(cards_by_request.values()), title)


def is_routine(call: Call) -> bool:
    """Whether "Approve all" may cover the call. With an edit, a code or a warning, it deserves a look of its own."""
    if call.edits or votes.takes_codes(call) or {Reason.PRIVATE_TEXT, Reason.MASKED} & set(call.verdict.reasons):
        return False
    return not any(
        verdict.limits_exceeded or verdict.unwritten_destinations or verdict.repeats_unknown
        for verdict in (call.verdict, call.latest)
    )


def is_for_approvers(policy: Policy, call: Call, card: Card) -> bool:
    """Whether only approvers read this copy. No other shows the preview, which may hold what others cannot read."""
    if card.route.private:
        reader = card.route.asker or card.route.chat
        needed = votes.seats_apart_from_edit(call)
        return card.can_decide and any(votes.may_fill(policy, call.requester, seats, reader) for seats in needed)
    return card.can_decide and any(card.route.chat == shared_chat(policy, seats) for seats in call.seats)


def reached(tx: Transaction, policy: Policy, call: Call) -> set[str]:
    """The accounts that have a card. Approvers are taken to read their approval chat, and not the group that asked."""
    routes = [card.route for card in delivered(tx, call) if card.can_decide]
    accounts = {call.requester if route.chat == call.chat else route.chat for route in routes if route.private}
    chats = {route.chat for route in routes}
    for seats in call.seats:
        if shared_chat(policy, seats) in chats:
            accounts.update(votes.approvers(policy, call, seats))
        if seats.role == REQUESTER and call.chat in chats:
            accounts.add(call.requester)
    return accounts


def only_reader(call: Call, card: Card) -> str | None:
    """The account that reads a private copy. Anyone may be reading one in a group."""
    if not card.route.private:
        return None
    return call.requester if card.route.chat == call.chat else card.route.asker or card.route.chat


def shared_chat(policy: Policy, seats: Seats) -> str | None:
    """The chat that gets one card in place of the private ones of these seats' holders."""
    return seats.chat or policy.settings.bot_approval_chat


def language_of(tx: Transaction, policy: Policy, account: str) -> str:
    return choose_language(policy.settings.bot_language, people.language_of(tx, account))


def _post_missing(tx: Transaction, call: Call, wanted: Iterable[Card], sent: list[Card]) -> None:
    """Post each wanted copy that its chat lacks.

    A chat has its copy if it has one with at least the same buttons. Adds the new ones to `sent`.
    """
    chats = {card.route.chat for card in sent}
    deciding_chats = {card.route.chat for card in sent if card.can_decide}
    for card in wanted:
        if card.route.chat not in (deciding_chats if card.can_decide else chats):
            post(tx, call, card)
            sent.append(card)
            chats.add(card.route.chat)
            if card.can_decide:
                deciding_chats.add(card.route.chat)


def _requesters_copy(policy: Policy, call: Call) -> Iterator[Card]:
    """The copy for the chat that asked, if it gets one. In a group it can be decided on, as approvers may be there."""
    here = call.origin.route
    language = call.origin.sender.language
    if not call.origin.abilities.reads_messages:
        return
    if call.awaits_votes:
        can_decide = not here.private or votes.may_approve(policy, call, call.requester)
        yield Card(new_id(), here, language, can_decide=can_decide, can_cancel=True)
    elif not here.private or votes.may_resolve(policy, call, call.requester):
        yield Card(new_id(), here, language, can_decide=True, can_cancel=False)


def _approvers_copies(
    tx: Transaction, policy: Policy, call: Call, needed: Iterable[Seats], sent: list[Card]
) -> Iterator[Card]:
    """The copies for these seats' holders. Those that are sent are skipped at once, as a role may have thousands."""
    deciding_chats = {card.route.chat for card in sent if card.can_decide}
    for seats in needed:
        for route, reader in _approvers_routes(policy, call, seats):
            if route.chat not in deciding_chats:
                yield Card(new_id(), route, language_of(tx, policy, reader), can_decide=True, can_cancel=False)


def _approvers_routes(policy: Policy, call: Call, seats: Seats) -> list[tuple[Route, str]]:
    """The chats of these seats' holders, besides the one that asked. Each with the account whose language it gets."""
    here = call.origin.route
    accounts = votes.approvers(policy, call, seats)
    if call.origin.abilities.decides_alone or seats.role == REQUESTER or not accounts:
        return []
    routes = []
    if shared := shared_chat(policy, seats):
        is_here = not here.thread and shared == f"{here.platform}:{here.room}"
        routes = [] if is_here else [(route_to(shared, private=False), accounts[0])]
        # The card in that chat has gone unanswered, so a cover gets their own.
        accounts = [account for account in accounts if account in policy.holders(seats.cover)]
    others = (account for account in accounts if not (here.private and account == call.requester))
    return routes + [(route_to(account), account) for account in others]


def _offer(tx: Transaction, offered: list[tuple[Call, Card]], title: Callable[[str, str], str]) -> None:
    """Send one chat the button that approves all these calls, with their names and their total."""
    offer = new_id()
    for _, card in offered:
        cards.put_in_offer(tx, card.id, offer)
    last_call, last_card = offered[-1]
    say = words(last_card.language)
    lines = [say.offer_all, *(f"• {title(call.id, last_card.language)}" for call, _ in offered)]
    if all(call.money for call, _ in offered):
        lines.append(say.offer_total.format(total=" + ".join(map(str, totals(call.money for call, _ in offered)))))
    button = Button(say.approve_all.format(count=len(offered)), Verb.APPROVE_ALL.on(offer), "primary")
    outbox.add(tx, last_card.route, notice("\n".join(lines), button), last_call.requester)
