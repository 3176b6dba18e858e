"""Messages that are committed but not yet sent, in order for each person in each chat."""

from dataclasses import dataclass

from bot.core.abilities import abilities_of
from bot.core.outgoing import CardUpdate, File, Notice, Outgoing
from bot.core.records import Route
from bot.store import erasure
from bot.store.base import Job, JobKind, Transaction
from bot.store.codec import OUTGOING, ROUTE


@dataclass(frozen=True)
class Item:
    """One message that waits in the outbox."""

    id: int
    account: str
    """On whose behalf it is sent."""
    route: Route
    body: Outgoing
    parts_sent: int
    attempts: int
    live_ref: str
    """The reference of the live message that the chat shows now, if any."""


def add(tx: Transaction, route: Route, body: Outgoing, account: str = "") -> None:
    """Queue a message. One to a program is dropped, as programs read none."""
    if not abilities_of(route.platform).reads_messages:
        return
    values = route.chat, account or route.asker, ROUTE.dump(route), OUTGOING.dump(body)
    tx.run("INSERT INTO outbox (chat, account, route, body) VALUES (?, ?, ?, ?)", *values)
    tx.jobs.append(Job(JobKind.OUTBOX, route.chat))


def heads(tx: Transaction, chat: str) -> dict[str, int]:
    """The id of each account's first message. It is empty while the chat is postponed."""
    rows = tx.rows("SELECT account, MIN(id), MAX(due_at) FROM outbox WHERE chat = ? GROUP BY account", chat)
    return {} if any(due_at > tx.now for *_, due_at in rows) else {account: item for account, item, _ in rows}


def get(tx: Transaction, item: int) -> Item | None:
    """None if /forget has just erased it."""
    columns = "account, route, body, parts_sent, attempts, ref"
    row = tx.row(f"SELECT {columns} FROM outbox LEFT JOIN previews USING (chat) WHERE id = ?", item)
    if row is None:
        return None
    account, route, body, parts_sent, attempts, live_ref = row
    return Item(item, account, ROUTE.load(route), OUTGOING.load(body), parts_sent, attempts, live_ref or "")


def depth(tx: Transaction, chat: str, account: str = "") -> int:
    """How many messages wait: in the whole chat, or for one account in it."""
    return int(tx.value("SELECT COUNT(*) FROM outbox WHERE chat = ? AND ? IN ('', account)", chat, account))


def due(tx: Transaction) -> list[str]:
    """The chats that have a message to send now."""
    return [chat for (chat,) in tx.rows("SELECT chat FROM outbox GROUP BY chat HAVING MAX(due_at) <= ?", tx.now)]


def mark_part_sent(tx: Transaction, item: Item) -> None:
    tx.run("UPDATE outbox SET parts_sent = ?, attempts = 0 WHERE id = ?", item.parts_sent + 1, item.id)


def postpone(tx: Transaction, item: Item, seconds: float) -> None:
    tx.run("UPDATE outbox SET attempts = attempts + 1, due_at = ? WHERE id = ?", tx.now + seconds, item.id)


def held_copies(tx: Transaction) -> set[str]:
    """The keys of the copies that the waiting files will be sent from."""
    rows = tx.rows("SELECT body FROM outbox WHERE body LIKE ?", '%"kind":"file"%')
    return {body.copy for (stored,) in rows if isinstance(body := OUTGOING.load(stored), File)}


def cards_to_edit(tx: Transaction) -> set[str]:
    """The ids of the cards that have an edit waiting."""
    rows = tx.rows("SELECT body FROM outbox WHERE body LIKE ?", '%"kind":"card_edit"%')
    return {body.card for (stored,) in rows if isinstance(body := OUTGOING.load(stored), CardUpdate)}


def remove(tx: Transaction, item: Item) -> bool:
    if isinstance(item.body, Notice) and item.body.was_erased:
        erasure.leave_no_trace(tx)
    return bool(tx.row("DELETE FROM outbox WHERE id = ? RETURNING 1", item.id))


def set_live_message(tx: Transaction, chat: str, ref: str) -> None:
    """Store the reference of the live message that the chat shows, or "" for none."""
    tx.run("DELETE FROM previews WHERE chat = ?", chat)
    if ref:
        tx.run("INSERT INTO previews VALUES (?, ?)", chat, ref)
