"""Where the copies of an approval card go, and keeping them all up to date."""

from bot.chat.card_layout import Request, lay_out
from bot.chat.policy import TERMINAL, Policy
from bot.core.outgoing import CardEdit, Notice
from bot.core.records import Call, Card, Route, Turn, new_id
from bot.core.texts import choose_language
from bot.store import calls, cards, outbox, people, turns
from bot.store.base import Transaction


class Cards:
    def __init__(self, policy: Policy) -> None:
        self._policy = policy

    def publish(self, tx: Transaction, call: Call, turn: Turn) -> None:
        decides_here = not turn.route.private or self._policy.may_approve(call.requester, call.requester)
        copies = [Card(new_id(), turn.route, turn.sender.language, can_decide=decides_here, can_cancel=True)]
        copies += [
            Card(new_id(), route, self._language(tx, reader), can_decide=True, can_cancel=False)
            for route, reader in self._admin_routes(turn)
        ]
        self.post(tx, call, *copies)

    def post(self, tx: Transaction, call: Call, *copies: Card) -> None:
        request = self._request(tx, call)
        for card in copies:
            cards.add(tx, call.id, card)
            outbox.add(tx, card.route, Notice(lay_out(request, card), card=card.id))

    def refresh(self, tx: Transaction, call: Call) -> None:
        request = self._request(tx, call)
        for card in delivered(tx, call):
            outbox.add(tx, card.route, CardEdit(card.id, lay_out(request, card)[-1]))

    def _request(self, tx: Transaction, call: Call) -> Request:
        votes = self._policy.valid_votes(call.requester, calls.voters(tx, call.id))
        timezone = self._policy.settings.bot_timezone
        return Request(call, turns.get(tx, call.turn), votes, self._policy.needed(call), timezone)

    def _admin_routes(self, turn: Turn) -> list[tuple[Route, str]]:
        """Each with the account in whose language the card is written."""
        if turn.route.platform == TERMINAL:
            return []
        electorate = self._policy.electorate(turn.sender.account)
        accounts = [account for admin in electorate for account in sorted(admin)]
        if shared := self._policy.settings.bot_approval_chat:
            here = (turn.chat, f"{turn.route.platform}:{turn.route.room}" if not turn.route.thread else "")
            return [] if shared in here else [(_route(shared, private=False), accounts[0])]
        here_already = turn.sender.account if turn.route.private else None
        return [
            (_route(account, private=True), account)
            for account in accounts
            if self._policy.serves(account) and account != here_already
        ]

    def _language(self, tx: Transaction, account: str) -> str:
        return choose_language(self._policy.settings.bot_language, people.language_of(tx, account))


def delivered(tx: Transaction, call: Call) -> list[Card]:
    """The copies that arrived, or still may."""
    return [card for card in cards.of_call(tx, call.id) if not card.undelivered]


def _route(chat: str, private: bool) -> Route:
    platform, _, rest = chat.partition(":")
    room, _, thread = rest.partition("/")
    return Route(platform, room, thread, private)
