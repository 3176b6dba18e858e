"""Erasing history that is older than the operator wants to keep."""

from bot.store import chats
from bot.store.base import Transaction

BATCH = 200
_DAY = 86_400
_LONGEST_REQUEST = 3600

# A chat is passed over while it asks the model, which may be writing a summary of the very turns that would go.
_ERASABLE = """
    created_at < ? AND NOT open
    AND NOT EXISTS (SELECT 1 FROM calls WHERE calls.turn = turns.id AND state IN ('waiting', 'ready', 'running'))
    AND NOT EXISTS (
        SELECT 1 FROM turns AS busy
        WHERE busy.chat = turns.chat AND busy.open AND busy.attempts > 0 AND busy.created_at > ?
    )
"""


def erase_batch(tx: Transaction, days: int) -> bool:
    """True if the batch was full, so that there may be more."""
    cutoff = tx.now - days * _DAY
    return max(_erase_turns(tx, cutoff), _erase_usage(tx, cutoff)) == BATCH


def _erase_turns(tx: Transaction, cutoff: float) -> int:
    """Their replies, calls and votes go with them."""
    times = cutoff, tx.now - _LONGEST_REQUEST
    oldest = tx.rows(f"SELECT chat, id FROM turns WHERE {_ERASABLE} ORDER BY created_at LIMIT ?", *times, BATCH)
    for chat in sorted({chat for chat, _ in oldest}):
        chats.lock(tx, chat)
    for chat, turn in oldest:
        if position := tx.value(f"DELETE FROM turns WHERE id = ? AND {_ERASABLE} RETURNING position", turn, *times):
            tx.run(
                "UPDATE chats SET summary = '', summary_after = summary_through WHERE id = ? AND summary_after < ?",
                *(chat, position),
            )
    return len(oldest)


def _erase_usage(tx: Transaction, cutoff: float) -> int:
    old = "SELECT account, day FROM usage WHERE day < ? LIMIT ?"
    return len(tx.rows(f"DELETE FROM usage WHERE (account, day) IN ({old}) RETURNING 1", int(cutoff // _DAY), BATCH))
