"""The mark on a copy of the store, and clearing what a copy cannot be trusted with."""

from bot.core.outgoing import LiveMessage
from bot.core.records import Route
from bot.store.base import Transaction
from bot.store.codec import OUTGOING, ROUTE


def mark(tx: Transaction) -> None:
    """For a copy that was made at an unknown time."""
    tx.run("INSERT INTO copied VALUES (NULL)")


def is_marked(tx: Transaction) -> bool:
    return bool(tx.row("SELECT 1 FROM copied"))


def take_marks(tx: Transaction) -> list[float | None]:
    """When each says that the copy was made. Of replicas that start together, only one gets them."""
    if not is_marked(tx):
        return []
    return [at for (at,) in tx.rows("DELETE FROM copied RETURNING at")]


def unfinished_chats(tx: Transaction) -> list[str]:
    rows = tx.rows(
        "SELECT chat FROM turns WHERE open UNION SELECT chat FROM calls WHERE state IN ('waiting', 'ready', 'running')"
    )
    return sorted(chat for (chat,) in rows)


def empty_outbox(tx: Transaction) -> list[Route]:
    """Returns where the messages were going. Previews are forgotten too: each may since have become an answer."""
    tx.run("DELETE FROM previews")
    tx.run("UPDATE chats SET preview_route = '' WHERE preview_route <> ''")
    dropped = tx.rows("DELETE FROM outbox RETURNING route, body")
    return [ROUTE.load(route) for route, body in dropped if not isinstance(OUTGOING.load(body), LiveMessage)]
