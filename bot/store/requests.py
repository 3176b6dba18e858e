"""What tells a program's retry from a new request."""

from bot.core.records import Call
from bot.store import calls
from bot.store.base import Transaction


def add(tx: Transaction, call: str, retry_key: str) -> None:
    """It takes the key over from any earlier call."""
    tx.run("UPDATE requests SET retry_key = NULL WHERE retry_key = ?", retry_key)
    tx.run("INSERT INTO requests (call, retry_key) VALUES (?, ?)", call, retry_key)


def retried(tx: Transaction, retry_key: str) -> Call | None:
    call = tx.value("SELECT call FROM requests WHERE retry_key = ?", retry_key)
    return calls.get(tx, call) if call else None


def note_start(tx: Transaction, call: str, start_key: str) -> None:
    tx.run("UPDATE requests SET start_key = ? WHERE call = ?", start_key, call)


def was_started_with(tx: Transaction, call: str, start_key: str) -> bool:
    return bool(tx.row("SELECT 1 FROM requests WHERE call = ? AND start_key = ?", call, start_key))


def listen(tx: Transaction, call: str, listener: str) -> None:
    tx.run("UPDATE requests SET listener = ? WHERE call = ?", listener, call)


def stop_listening(tx: Transaction, listener: str) -> None:
    tx.run("UPDATE requests SET listener = NULL WHERE listener = ?", listener)


def hand_over(tx: Transaction, call: str, listener: str) -> None:
    """If this listener still waited for the outcome, the same call is from now on a new one."""
    tx.run("UPDATE requests SET retry_key = NULL, listener = NULL WHERE call = ? AND listener = ?", call, listener)
