"""Where the copies of each approval card are."""

from functools import lru_cache

from bot.core.call import Card
from bot.store import outbox
from bot.store.base import Row, Transaction
from bot.store.codec import ROUTE

_COLUMNS = "id, route, language, can_decide, can_cancel, undelivered"
_load_route = lru_cache(maxsize=5000)(ROUTE.load)
"""Each waiting request may have a card for each member of a large group, and all are read when that changes."""


def add(tx: Transaction, call: str, card: Card) -> None:
    tx.run(
        "INSERT INTO cards (id, call, route, language, can_decide, can_cancel) VALUES (?, ?, ?, ?, ?, ?)",
        *(card.id, call, ROUTE.dump(card.route), card.language, card.can_decide, card.can_cancel),
    )


def of_call(tx: Transaction, call: str) -> list[Card]:
    return [_card(row) for row in tx.rows(f"SELECT {_COLUMNS} FROM cards WHERE call = ?", call)]


def sent(tx: Transaction, call: str) -> list[Card]:
    """The copies of a call's card that have left the outbox, and can be edited."""
    return [_card(row) for row in tx.rows(f"SELECT {_COLUMNS} FROM cards WHERE call = ? AND ref <> ''", call)]


def get(tx: Transaction, card: str) -> tuple[Card, str, str] | None:
    """A card, with the id of its call and, once it has been sent, the reference of its message."""
    row = tx.row(f"SELECT call, ref, {_COLUMNS} FROM cards WHERE id = ?", card)
    return (_card(row[2:]), row[0], row[1]) if row else None


def remove(tx: Transaction, card: str) -> None:
    tx.run("DELETE FROM cards WHERE id = ?", card)


def detach(tx: Transaction, card: str) -> None:
    """Part a card from its call, so that it shows nothing more of it."""
    tx.run("UPDATE cards SET call = '', offer = NULL WHERE id = ?", card)


def mark_sent(tx: Transaction, card: str, ref: str) -> None:
    tx.run("UPDATE cards SET ref = ? WHERE id = ?", ref, card)


def mark_undelivered(tx: Transaction, card: str) -> Card | None:
    row = tx.row(f"UPDATE cards SET undelivered = TRUE WHERE id = ? RETURNING {_COLUMNS}", card)
    return _card(row) if row else None


def call_at(tx: Transaction, ref: str) -> str:
    """The call whose card is this message."""
    return str(tx.value("SELECT call FROM cards WHERE ref = ? AND ref <> ''", ref) or "")


def put_in_offer(tx: Transaction, card: str, offer: str) -> None:
    """Make a card one of those that a single press approves together."""
    tx.run("UPDATE cards SET offer = ? WHERE id = ?", offer, card)


def calls_in_offer(tx: Transaction, offer: str) -> list[str]:
    """The calls that one press would approve together, less those whose card never arrived."""
    return [call for (call,) in tx.rows("SELECT call FROM cards WHERE offer = ? AND NOT undelivered", offer)]


def drop_orphans(tx: Transaction) -> None:
    """Delete the cards whose call was erased, once their last edit has left the outbox."""
    orphans = tx.rows("SELECT id FROM cards WHERE NOT EXISTS (SELECT 1 FROM calls WHERE calls.id = cards.call)")
    waiting = outbox.cards_to_edit(tx) if orphans else set()
    for (card,) in orphans:
        if card not in waiting:
            remove(tx, card)


def _card(row: Row) -> Card:
    card, route, language, *flags = row
    return Card(card, _load_route(route), language, *map(bool, flags))
