"""Erasing history that is older than the operator wants to keep."""

from bot.store import chats
from bot.store.base import Transaction

BATCH = 200
_DAY = 86_400
_LONGEST_REQUEST = 3600
_UNFINISHED = "(state IN ('waiting', 'ready', 'running') OR unresolved)"

# A chat is passed over while it asks the model, which may be writing a summary of the very turns that would go.
_ERASABLE = f"""
    created_at < ? AND NOT open
    AND NOT EXISTS (SELECT 1 FROM calls WHERE calls.origin = turns.id AND {_UNFINISHED})
    AND NOT EXISTS (
        SELECT 1 FROM turns AS busy
        WHERE busy.chat = turns.chat AND busy.open AND busy.attempts > 0 AND busy.created_at > ?
    )
"""


def erase_batch(tx: Transaction, days: int) -> bool:
    """Erase a batch of the turns, calls and usage that are older than `days`. True if there may be more."""
    cutoff = tx.now - days * _DAY
    tx.run("DELETE FROM told WHERE at < ?", cutoff)
    return max(_erase_turns(tx, cutoff), _erase_other_calls(tx, cutoff), _erase_usage(tx, cutoff)) == BATCH


def _erase_turns(tx: Transaction, cutoff: float) -> int:
    """Erase a batch of old turns, with their replies, calls and votes. Returns how many were found."""
    times = cutoff, tx.now - _LONGEST_REQUEST
    oldest = tx.rows(f"SELECT chat, id FROM turns WHERE {_ERASABLE} ORDER BY created_at LIMIT ?", *times, BATCH)
    for chat in sorted({chat for chat, _ in oldest}):
        chats.lock(tx, chat)
    for chat, turn in oldest:
        for (position,) in tx.rows(f"DELETE FROM turns WHERE id = ? AND {_ERASABLE} RETURNING position", turn, *times):
            tx.run("DELETE FROM calls WHERE origin = ?", turn)
            _drop_summary_of(tx, chat, position)
    return len(oldest)


def _drop_summary_of(tx: Transaction, chat: str, position: int) -> None:
    sql = "UPDATE chats SET summary = '', summary_after = summary_through WHERE id = ? AND summary_after < ?"
    tx.run(sql, chat, position)


def _erase_other_calls(tx: Transaction, cutoff: float) -> int:
    old = f"origin_kind <> 'turn' AND created_at < ? AND NOT {_UNFINISHED} LIMIT ?"
    erased = tx.rows(
        f"DELETE FROM calls WHERE id IN (SELECT id FROM calls WHERE {old}) RETURNING requester, id", cutoff, BATCH
    )
    for account, call in erased:  # Or else someone whose request for access had expired could never ask again.
        tx.run("UPDATE people SET access_request = '' WHERE account = ? AND access_request = ?", account, call)
    return len(erased)


def _erase_usage(tx: Transaction, cutoff: float) -> int:
    old = "SELECT turn, id FROM usage WHERE day < ? LIMIT ?"
    return len(tx.rows(f"DELETE FROM usage WHERE (turn, id) IN ({old}) RETURNING 1", int(cutoff // _DAY), BATCH))
