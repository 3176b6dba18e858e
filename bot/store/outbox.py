"""Messages that are committed but not yet sent, in order for each person in each chat."""

from collections.abc import Collection
from dataclasses import dataclass
from itertools import islice

from bot.core.abilities import abilities_of
from bot.core.outgoing import CardUpdate, File, Notice, Outgoing
from bot.core.records import Route, platform_of
from bot.store import erasure
from bot.store.base import JobKind, Transaction
from bot.store.codec import OUTGOING, ROUTE

MOST_UNASKED_AT_ONCE = 10
"""How many chats a commit, or a sweep of one platform, starts on for messages that their readers did not ask for.

One request can send a card to each of a thousand people, and answers must not queue behind a thousand jobs.
"""
_ASKED = "COUNT(*) FILTER (WHERE NOT is_unasked)"


@dataclass(frozen=True)
class Item:
    """One message that waits in the outbox."""

    id: int
    account: str
    """On whose behalf it is sent."""
    route: Route
    body: Outgoing
    is_unasked: bool
    """Its reader did not ask for it, as with a card."""
    parts_sent: int
    attempts: int
    live_ref: str
    """The reference of the live message that the chat shows now, if any."""


def add(tx: Transaction, route: Route, body: Outgoing, account: str = "") -> None:
    """Queue a message. One to a program is dropped, as programs read none."""
    if not abilities_of(route.platform).reads_messages:
        return
    # An anonymous sender's account is the room.
    is_unasked = account not in ("", route.asker, f"{route.platform}:{route.room}")
    values = route.chat, account or route.asker, ROUTE.dump(route), OUTGOING.dump(body), is_unasked
    tx.run("INSERT INTO outbox (chat, account, route, body, is_unasked) VALUES (?, ?, ?, ?, ?)", *values)
    if not is_unasked or len(tx.jobs) < MOST_UNASKED_AT_ONCE:  # The sweep finds the rest.
        tx.add_job(JobKind.OUTBOX, route.chat)


def heads(tx: Transaction, chat: str) -> dict[str, int]:
    """The id of each account's first message. It is empty while the chat is postponed.

    While some accounts wait for a message that they asked for, it has only theirs.
    """
    rows = tx.rows(f"SELECT account, MIN(id), {_ASKED}, MAX(due_at) FROM outbox WHERE chat = ? GROUP BY account", chat)
    if any(due_at > tx.now for *_, due_at in rows):
        return {}
    askers = {account: item for account, item, asked, _ in rows if asked}
    return askers or {account: item for account, item, *_ in rows}


def get(tx: Transaction, item: int) -> Item | None:
    """None if /forget has just erased it."""
    columns = "account, route, body, is_unasked, parts_sent, attempts, ref"
    row = tx.row(f"SELECT {columns} FROM outbox LEFT JOIN previews USING (chat) WHERE id = ?", item)
    if row is None:
        return None
    account, route, body, is_unasked, parts_sent, attempts, live_ref = row
    records = ROUTE.load(route), OUTGOING.load(body)
    return Item(item, account, *records, bool(is_unasked), parts_sent, attempts, live_ref or "")


def depth(tx: Transaction, chat: str, account: str = "") -> int:
    """How many messages wait: in the whole chat, or for one account in it."""
    return int(tx.value("SELECT COUNT(*) FROM outbox WHERE chat = ? AND ? IN ('', account)", chat, account))


def due(tx: Transaction, platforms: Collection[str]) -> list[str]:
    """The chats to send to now: all that wait for something that they asked for, and the oldest of the others."""
    rows = tx.rows(f"SELECT chat, {_ASKED} FROM outbox GROUP BY chat HAVING MAX(due_at) <= ? ORDER BY MIN(id)", tx.now)
    chats = [chat for chat, asked in rows if asked and platform_of(chat) in platforms]
    for platform in platforms:
        unasked = (chat for chat, asked in rows if not asked and platform_of(chat) == platform)
        chats += islice(unasked, MOST_UNASKED_AT_ONCE)
    return chats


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
