"""Messages that are committed but not yet sent, in order for each chat."""

from dataclasses import dataclass

from bot.core.outgoing import Outgoing
from bot.core.records import Route
from bot.store.base import Job, Transaction
from bot.store.codec import OUTGOING, ROUTE


@dataclass(frozen=True)
class Item:
    id: int
    route: Route
    body: Outgoing
    parts_sent: int
    attempts: int
    due_at: float
    preview: str
    """The reference of the preview that the chat shows now, if any."""


def add(tx: Transaction, route: Route, body: Outgoing) -> None:
    tx.run(
        "INSERT INTO outbox (chat, route, body) VALUES (?, ?, ?)", route.chat, ROUTE.dump(route), OUTGOING.dump(body)
    )
    tx.jobs.append(Job("outbox", route.chat))


def first(tx: Transaction, chat: str) -> Item | None:
    row = tx.row(
        "SELECT id, route, body, parts_sent, attempts, due_at, ref FROM outbox LEFT JOIN previews USING (chat)"
        " WHERE chat = ? ORDER BY id LIMIT 1",
        chat,
    )
    if row is None:
        return None
    item, route, body, parts_sent, attempts, due_at, preview = row
    return Item(item, ROUTE.load(route), OUTGOING.load(body), parts_sent, attempts, due_at, preview or "")


def depth(tx: Transaction, chat: str) -> int:
    return int(tx.value("SELECT COUNT(*) FROM outbox WHERE chat = ?", chat))


def due(tx: Transaction) -> list[str]:
    return [chat for (chat,) in tx.rows("SELECT chat FROM outbox GROUP BY chat HAVING MAX(due_at) <= ?", tx.now)]


def mark_part_sent(tx: Transaction, item: Item) -> None:
    tx.run("UPDATE outbox SET parts_sent = ?, attempts = 0 WHERE id = ?", item.parts_sent + 1, item.id)


def postpone(tx: Transaction, item: Item, seconds: float) -> None:
    tx.run("UPDATE outbox SET attempts = attempts + 1, due_at = ? WHERE id = ?", tx.now + seconds, item.id)


def remove(tx: Transaction, item: Item) -> None:
    tx.run("DELETE FROM outbox WHERE id = ?", item.id)


def set_preview(tx: Transaction, chat: str, ref: str) -> None:
    tx.run("DELETE FROM previews WHERE chat = ?", chat)
    if ref:
        tx.run("INSERT INTO previews VALUES (?, ?)", chat, ref)
