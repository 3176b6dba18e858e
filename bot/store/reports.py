"""The reports that were asked for, and are not made yet. A chat has at most one."""

from dataclasses import dataclass

from bot.core.records import Person, Route
from bot.store.base import JobKind, Transaction
from bot.store.codec import PERSON, ROUTE


@dataclass(frozen=True)
class Order:
    """Someone's wish for a report."""

    id: str
    route: Route
    reader: Person
    since: float | None
    until: float | None
    attempts: int = 0


def add(tx: Transaction, order: Order) -> bool:
    """False if the chat still waits for another."""
    chat = order.route.chat
    tx.add_job(JobKind.REPORT, chat)
    values = chat, order.id, ROUTE.dump(order.route), PERSON.dump(order.reader), order.since, order.until
    return bool(tx.row("INSERT INTO reports VALUES (?, ?, ?, ?, ?, ?, 0) ON CONFLICT DO NOTHING RETURNING 1", *values))


def chats(tx: Transaction) -> list[str]:
    return [chat for (chat,) in tx.rows("SELECT chat FROM reports")]


def claim(tx: Transaction, chat: str) -> Order | None:
    """Count a try at the chat's report."""
    columns = "id, route, reader, since, until, attempts"
    row = tx.row(f"UPDATE reports SET attempts = attempts + 1 WHERE chat = ? RETURNING {columns}", chat)
    return Order(row[0], ROUTE.load(row[1]), PERSON.load(row[2]), *row[3:]) if row else None


def remove(tx: Transaction, order: Order) -> bool:
    return bool(tx.row("DELETE FROM reports WHERE chat = ? AND id = ? RETURNING 1", order.route.chat, order.id))
