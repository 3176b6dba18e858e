"""Where the copies of each approval card are."""

from bot.core.records import Card
from bot.store.base import Transaction
from bot.store.codec import ROUTE


def add(tx: Transaction, call: str, card: Card) -> None:
    tx.run(
        "INSERT INTO cards (id, call, route, language, can_decide, can_cancel) VALUES (?, ?, ?, ?, ?, ?)",
        *(card.id, call, ROUTE.dump(card.route), card.language, card.can_decide, card.can_cancel),
    )


def of_call(tx: Transaction, call: str) -> list[Card]:
    rows = tx.rows("SELECT id, route, language, can_decide, can_cancel, undelivered FROM cards WHERE call = ?", call)
    return [Card(card, ROUTE.load(route), language, *map(bool, flags)) for card, route, language, *flags in rows]


def mark_sent(tx: Transaction, card: str, ref: str) -> None:
    tx.run("UPDATE cards SET ref = ? WHERE id = ?", ref, card)


def mark_undelivered(tx: Transaction, card: str) -> None:
    tx.run("UPDATE cards SET undelivered = TRUE WHERE id = ?", card)


def call_of(tx: Transaction, card: str) -> str:
    return str(tx.value("SELECT call FROM cards WHERE id = ?", card) or "")


def ref_of(tx: Transaction, card: str) -> str:
    return str(tx.value("SELECT ref FROM cards WHERE id = ?", card) or "")


def call_at(tx: Transaction, ref: str) -> str:
    """The call whose card is this message."""
    return str(tx.value("SELECT call FROM cards WHERE ref = ? AND ref <> ''", ref) or "")


def drop_orphans(tx: Transaction) -> None:
    """A card outlives its call only until its last edit has left the outbox."""
    tx.run(
        "DELETE FROM cards WHERE NOT EXISTS (SELECT 1 FROM calls WHERE calls.id = cards.call)"
        " AND NOT EXISTS (SELECT 1 FROM outbox WHERE body LIKE ? || cards.id || ?)",
        "%",
        "%",
    )
