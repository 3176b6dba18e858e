"""What the health check and the metrics ask of the store."""

from typing import NamedTuple

from bot.store.base import Transaction


class Backlog(NamedTuple):
    """How much work is waiting."""

    open_turns: int
    waiting_approvals: int
    outbox_depth: int
    open_unknowns: int


def write_something(tx: Transaction, process: str) -> None:
    """Write a row, to learn that the store works.

    A full or read-only store still answers reads. Each process has its own row, so none waits for another.
    """
    tx.run(
        "INSERT INTO seen VALUES (?, ?) ON CONFLICT (id) DO UPDATE SET at = excluded.at", f"health:{process}", tx.now
    )


def backlog(tx: Transaction) -> Backlog:
    return Backlog(
        tx.value("SELECT COUNT(*) FROM turns WHERE open"),
        tx.value("SELECT COUNT(*) FROM calls WHERE state = 'waiting'"),
        tx.value("SELECT COUNT(*) FROM outbox"),
        tx.value("SELECT COUNT(*) FROM calls WHERE unresolved"),
    )


def own_time(tx: Transaction, turn: str) -> float | None:
    """Seconds since the turn's message arrived, or None if some of them were spent waiting for an admin."""
    arrived = tx.value(
        "SELECT created_at FROM turns WHERE id = ?"
        " AND NOT EXISTS (SELECT 1 FROM calls WHERE calls.origin = turns.id AND (decided_at > 0 OR state = 'expired'))",
        turn,
    )
    return None if arrived is None else max(0.0, tx.now - arrived)
