"""Telling a copy of the store from the live one, and clearing what a copy cannot be trusted with."""

from bot.core.outgoing import LiveMessage
from bot.core.records import Route
from bot.store.base import Transaction
from bot.store.codec import OUTGOING, ROUTE

LEFT_OPEN_AFTER = 600
"""Seconds with no bot running, after which a turn may be in a copy that has no mark."""
_HEARTBEAT_EVERY = 60


def mark(tx: Transaction) -> None:
    """Mark the store as a copy that was made at an unknown time."""
    tx.run("INSERT INTO copied VALUES (NULL)")


def is_marked(tx: Transaction) -> bool:
    if "copied" not in tx.memo:
        tx.memo["copied"] = tx.row("SELECT 1 FROM copied")
    return bool(tx.memo["copied"])


def take_marks(tx: Transaction) -> list[float | None]:
    """Remove the marks of a copy, and return the time in each. Of replicas that start together, one gets them."""
    if not is_marked(tx):
        return []
    tx.memo["copied"] = None
    return [at for (at,) in tx.rows("DELETE FROM copied RETURNING at")]


def note_bot_runs(tx: Transaction, platform: str) -> None:
    """Record that a bot is running on a platform, after flagging the turns that lay open there while none was.

    It writes once a minute, and only while a turn is open.
    """
    theirs = f"{platform}:%"
    ((last_ran, has_open_turn),) = tx.rows(
        "SELECT COALESCE((SELECT at FROM heartbeats WHERE served = ?), 0),"
        " EXISTS (SELECT 1 FROM turns WHERE open AND chat LIKE ? AND created_at < ?)",
        *(platform, theirs, tx.now - _HEARTBEAT_EVERY),
    )
    if not has_open_turn or tx.now - last_ran < _HEARTBEAT_EVERY:
        return
    long_ago = tx.now - LEFT_OPEN_AFTER
    if last_ran < long_ago:
        tx.run("UPDATE turns SET left_open = TRUE WHERE open AND chat LIKE ? AND created_at < ?", theirs, long_ago)
    tx.run("INSERT INTO heartbeats VALUES (?, ?) ON CONFLICT (served) DO UPDATE SET at = excluded.at", platform, tx.now)


def was_left_open(tx: Transaction, turn: str) -> bool:
    return bool(tx.value("SELECT left_open FROM turns WHERE id = ?", turn))


def unfinished_chats(tx: Transaction) -> list[str]:
    rows = tx.rows(
        "SELECT chat FROM turns WHERE open UNION SELECT chat FROM calls WHERE state IN ('waiting', 'ready', 'running')"
    )
    return sorted(chat for (chat,) in rows)


def empty_outbox(tx: Transaction) -> list[Route]:
    """Drop all unsent messages, and return where they were going.

    Live messages are forgotten too, as each may since have become an answer.
    """
    tx.run("DELETE FROM previews")
    tx.run("UPDATE chats SET preview_route = '' WHERE preview_route <> ''")
    tx.run("DELETE FROM cards WHERE ref = '' AND NOT undelivered")  # They were among the messages.
    dropped = tx.rows("DELETE FROM outbox RETURNING route, body")
    return [ROUTE.load(route) for route, body in dropped if not isinstance(OUTGOING.load(body), LiveMessage)]
