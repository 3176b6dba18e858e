"""Erasing what was said in a chat, from the tables and then from SQLite's files.

A deleted row lives on in the log, and even with `secure_delete` in the slack of pages that it once lay in.
"""

import logging
import sqlite3
import time

from bot.core.outgoing import REMOVE_LIVE_MESSAGE, Answer, File, LiveMessage, Notice, Prompt
from bot.store import turns
from bot.store.base import Transaction
from bot.store.codec import OUTGOING

log = logging.getLogger(__name__)
_NOTED = "erased"
_PAUSE_FACTOR = 10
"""After a rewrite, the store is left to its work for this many times as long."""
_MOST_PAGES_IN_MEMORY = 16_000


def threads_of(tx: Transaction, room: str) -> list[str]:
    """The chats that are threads of this room."""
    return sorted(chat for (chat,) in tx.rows("SELECT id FROM chats WHERE id LIKE ?", f"{room}/%"))


def erase_words(tx: Transaction, chat: str) -> None:
    """Erase a chat's history and its unsent messages. Cards and lists stay, as they are worded only when sent."""
    turns.erase(tx, chat)
    for item, stored in tx.rows("SELECT id, body FROM outbox WHERE chat = ?", chat):
        body = OUTGOING.load(stored)
        if isinstance(body, Answer | Notice | Prompt | LiveMessage | File) and body != REMOVE_LIVE_MESSAGE:
            tx.run("DELETE FROM outbox WHERE id = ?", item)


def erase_leftover(tx: Transaction, call: str) -> None:
    """Erase a call that has just ended, if its chat was erased while it ran."""
    emptied = "SELECT 1 FROM turns WHERE id = calls.origin AND prompt = ''"
    if tx.row(f"DELETE FROM calls WHERE id = ? AND abandoned AND EXISTS ({emptied}) RETURNING 1", call):
        leave_no_trace(tx)


def leave_no_trace(tx: Transaction) -> None:
    """Have SQLite's files rewritten after this commit, without all that has been deleted. PostgreSQL's are its own."""
    if not tx.row_lock:
        tx.run("INSERT INTO erasures VALUES (?)", tx.now)
        tx.memo[_NOTED] = True


class Scrubber:
    """Rewrites a SQLite file after an erasure. One that a crash or a long reader puts off is made up for."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection
        self._may_be_due = True
        self._not_before = 0.0

    def note(self, tx: Transaction) -> None:
        self._may_be_due |= _NOTED in tx.memo

    def scrub_if_due(self) -> None:
        """Call it between transactions. It never raises."""
        began = time.monotonic()
        if not self._may_be_due or began < self._not_before:
            return
        try:
            self._may_be_due = not self._scrub()
            pause = (time.monotonic() - began) * _PAUSE_FACTOR
        except sqlite3.Error as error:
            log.warning("What was erased is still in the store's files, trying again in a minute: %s", error)
            pause = 60
        self._not_before = time.monotonic() + pause

    def _scrub(self) -> bool:
        """False if a reader, such as a backup, still needs the old pages."""
        execute = self._connection.execute
        [(latest,)] = execute("SELECT MAX(at) FROM erasures")
        if latest is None:
            return True
        if not self._empty_log():
            return False
        [(pages,)] = execute("PRAGMA page_count")
        execute(f"PRAGMA temp_store={'FILE' if pages > _MOST_PAGES_IN_MEMORY else 'MEMORY'}")
        try:
            execute("VACUUM")
        finally:
            execute("PRAGMA temp_store=MEMORY")
        if not self._empty_log():
            return False
        execute("DELETE FROM erasures WHERE at <= ?", [latest])
        return True

    def _empty_log(self) -> bool:
        execute = self._connection.execute
        [(patience,)] = execute("PRAGMA busy_timeout")
        execute("PRAGMA busy_timeout=100")
        try:
            [(is_busy, _, _)] = execute("PRAGMA wal_checkpoint(TRUNCATE)")
        finally:
            execute(f"PRAGMA busy_timeout={patience}")
        return not is_busy
