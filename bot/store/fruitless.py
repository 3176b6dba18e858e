"""Counts of each account's requests that came to nothing. A count starts again an hour after its first."""

from typing import Literal

from bot.store import audit
from bot.store.base import Transaction

Kind = Literal["turned_away", "lapsed"]
_HOUR = 3600


def add(tx: Transaction, account: str, kind: Kind) -> int:
    """Count one more such request. Returns the count with this one in it."""
    audit.lock(tx)
    tx.run("DELETE FROM fruitless WHERE account = ? AND kind = ? AND since <= ?", account, kind, tx.now - _HOUR)
    sql = (
        "INSERT INTO fruitless VALUES (?, ?, ?, 1)"
        " ON CONFLICT (account, kind) DO UPDATE SET count = fruitless.count + 1 RETURNING count"
    )
    return int(tx.value(sql, account, kind, tx.now))


def count(tx: Transaction, account: str, kind: Kind) -> int:
    sql = "SELECT count FROM fruitless WHERE account = ? AND kind = ? AND since > ?"
    return int(tx.value(sql, account, kind, tx.now - _HOUR) or 0)
