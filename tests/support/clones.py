"""Filling a store quickly, with copies of a call that the real bot made."""

from bot.core.records import new_id
from bot.store import audit
from bot.store.calls import _COLUMNS


def clone_waiting(tx, word, count):
    """Copy the waiting call that has this word in its arguments. Each copy is in a chat of its own."""
    (row,) = tx.rows(f"SELECT requester, id, {_COLUMNS} FROM calls WHERE arguments LIKE ?", f"%{word}%")
    requester, original, *values = row
    insert = f"INSERT INTO calls (chat, requester, {_COLUMNS}) VALUES (?, ?{', ?' * len(values)})"
    for number in range(count):
        tx.run(insert, f"telegram:clone{number}", requester, *_copied(values, original, word, number))


def entries_of(tx, word):
    """The audit entries of the call that has this word in its arguments."""
    call = tx.value("SELECT call FROM audit WHERE event = 'requested' AND detail LIKE ?", f"%{word}%")
    return tx.rows(f"SELECT {audit.CONTENT} FROM audit WHERE call = ? ORDER BY id", call)


def clone_entries(tx, entries, word, numbers, seconds_apart=0):
    """Add a call with these entries to the trail for each number, and so many seconds further back. The chain holds."""
    _, last_hash = audit.last_entry(tx)
    for number in numbers:
        copy = new_id()
        for at, *texts, _call, detail in entries:
            content = at - number * seconds_apart, *texts, copy, detail.replace(word, f"{word}{number}")
            last_hash = audit.hash_of(last_hash, content)
            tx.run(f"INSERT INTO audit ({audit.CONTENT}, hash) VALUES (?{', ?' * 8})", *content, last_hash)


def _copied(values, original, word, number):
    for value in values:
        if value == original:
            yield new_id()
        else:
            yield value.replace(word, f"{word}{number}") if isinstance(value, str) else value
