"""What people have asked the bot to remember."""

from collections.abc import Collection

from bot.core.records import Note
from bot.store.base import Transaction


def add(tx: Transaction, account: str, note: Note) -> None:
    sql = "INSERT INTO notes (id, account, text, exposed) VALUES (?, ?, ?, ?)"
    tx.run(sql, note.id, account, note.text, note.exposed)


def of(tx: Transaction, accounts: Collection[str]) -> list[Note]:
    """The notes about any of these accounts, oldest first."""
    marks = ", ".join("?" * len(accounts))
    rows = tx.rows(f"SELECT id, text, exposed FROM notes WHERE account IN ({marks}) ORDER BY arrival", *accounts)
    return [Note(note, text, bool(exposed)) for note, text, exposed in rows]


def remove(tx: Transaction, note: str) -> None:
    tx.run("DELETE FROM notes WHERE id = ?", note)
