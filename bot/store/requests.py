"""What tells a program's retry from a new request.

A retry is found by a digest: `retry_key`, of the Idempotency-Key or of the validated call, or `asked_key`, of an MCP
call as it was sent. A listener is the MCP request that waits for the call's outcome.
"""

from collections.abc import Collection

from bot.core.call import Call
from bot.store import calls
from bot.store.base import Transaction

WHOLE_RESULTS_KEPT = 86_400
"""Seconds from the call's end."""


def add(tx: Transaction, call: str, retry_key: str, asked_key: str | None = None) -> None:
    """Store a new request's keys. Either key finds the call from now on, and no longer finds an earlier one."""
    tx.run("UPDATE requests SET retry_key = NULL, asked_key = NULL WHERE retry_key = ?", retry_key)
    if asked_key:
        tx.run("UPDATE requests SET asked_key = NULL WHERE asked_key = ?", asked_key)
    tx.run("INSERT INTO requests (call, retry_key, asked_key) VALUES (?, ?, ?)", call, retry_key, asked_key)


def retried(tx: Transaction, key: str) -> Call | None:
    """The call that a request with this key is a retry of."""
    call = tx.value("SELECT call FROM requests WHERE retry_key = ? OR asked_key = ?", key, key)
    return calls.get(tx, call) if call else None


def note_start(tx: Transaction, call: str, start_key: str) -> None:
    """Store the key of the start that was permitted, so that its retry is permitted too."""
    tx.run("UPDATE requests SET start_key = ? WHERE call = ?", start_key, call)


def was_started_with(tx: Transaction, call: str, start_key: str) -> bool:
    return bool(tx.row("SELECT 1 FROM requests WHERE call = ? AND start_key = ?", call, start_key))


def listen(tx: Transaction, call: str, listener: str) -> None:
    """Make this the listener that waits for the call's outcome."""
    tx.run("UPDATE requests SET listener = ? WHERE call = ?", listener, call)


def stop_listening(tx: Transaction, listener: str) -> None:
    tx.run("UPDATE requests SET listener = NULL WHERE listener = ?", listener)


def begin_hand_over(tx: Transaction, call: str, seconds: float) -> None:
    """Note that the outcome is about to be sent. Until that has worked or failed, a retry looks like a repeat."""
    tx.run("UPDATE requests SET handing_until = ? WHERE call = ?", tx.now + seconds, call)


def is_being_handed_over(tx: Transaction, call: str) -> bool:
    return bool(tx.row("SELECT 1 FROM requests WHERE call = ? AND handing_until > ?", call, tx.now))


def end_hand_over(tx: Transaction, call: str, listener: str, was_sent: bool) -> None:
    """Note that the sending is over.

    If the outcome was sent to a listener that still waited for it, the same call is from now on a new one.
    """
    tx.run("UPDATE requests SET handing_until = 0 WHERE call = ?", call)
    if was_sent:
        forget = "retry_key = NULL, asked_key = NULL, listener = NULL"
        tx.run(f"UPDATE requests SET {forget} WHERE call = ? AND listener = ?", call, listener)


def note_keys_held(tx: Transaction, accounts: Collection[str]) -> None:
    """Record that this replica has these keys. It writes only for those that have a ready MCP call."""
    tx.run(
        "INSERT INTO heartbeats SELECT chat, ? FROM calls"
        f" WHERE chat IN ({', '.join('?' * len(accounts))}) AND state = 'ready' AND origin_kind = 'mcp'"
        " GROUP BY chat ORDER BY chat ON CONFLICT (served) DO UPDATE SET at = excluded.at",
        *(tx.now, *accounts),
    )


def key_held_at(tx: Transaction, account: str) -> float:
    """When a replica last recorded that it has this key, or 0."""
    return float(tx.value("SELECT at FROM heartbeats WHERE served = ?", account) or 0)


def keep_whole_result(tx: Transaction, call: str, whole: str) -> None:
    tx.run("UPDATE requests SET whole_result = ? WHERE call = ?", whole, call)


def whole_result(tx: Transaction, call: str) -> str | None:
    """The JSON of a result that is more than the call's own text, while it is kept."""
    whole: str | None = tx.value("SELECT whole_result FROM requests WHERE call = ?", call)
    return whole


def drop_old_whole_results(tx: Transaction) -> None:
    is_old = "EXISTS (SELECT 1 FROM calls WHERE calls.id = requests.call AND changed_at < ?)"
    sql = f"UPDATE requests SET whole_result = NULL WHERE whole_result IS NOT NULL AND {is_old}"
    tx.run(sql, tx.now - WHOLE_RESULTS_KEPT)
