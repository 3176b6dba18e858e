"""Which events have been taken in, since platforms deliver some more than once."""

from bot.store.base import Transaction

_KEPT = 7 * 86_400
"""Seconds. Telegram redelivers for a day, and Slack for minutes."""


def first_time(tx: Transaction, event: str) -> bool:
    """Note an event as seen. False if it had been seen before."""
    return bool(tx.row("INSERT INTO seen VALUES (?, ?) ON CONFLICT DO NOTHING RETURNING 1", event, tx.now))


def prune(tx: Transaction) -> None:
    tx.run("DELETE FROM seen WHERE at < ?", tx.now - _KEPT)
