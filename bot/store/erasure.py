"""Erasing what was said in a chat, from the tables and then from SQLite's files.

A deleted row lives on in the log, and even with `secure_delete` in the slack of pages that it once lay in.
"""

import logging
import shutil
import sqlite3
import time
from contextlib import closing
from pathlib import Path

from bot.core.outgoing import REMOVE_LIVE_MESSAGE, Answer, File, LiveMessage, Notice, Prompt
from bot.store import turns
from bot.store.base import Transaction
from bot.store.codec import OUTGOING

log = logging.getLogger(__name__)
_NOTED = "erased"
_PAUSE_FACTOR = 10
"""After a rewrite, the store is left to its work for this many times as long."""
MOST_BYTES_REWRITTEN_IN_USE = 32_000_000
"""A rewrite stops every chat. In a larger file the rows are overwritten at once, and the slack at the next start."""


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
        if not _is_due(self._connection):
            return True
        if _size(self._connection) > MOST_BYTES_REWRITTEN_IN_USE:
            return _empty_log(self._connection)
        return _rewrite(self._connection)


def rewrite_if_due(path: Path) -> None:
    """Rewrite a file of any size after an erasure. It is for start-up, when no chat waits yet. It never raises."""
    try:
        with closing(sqlite3.connect(path, isolation_level=None)) as connection:
            if not _is_due(connection):
                return
            # One copy is made in a temporary file, and one in the log.
            if shutil.disk_usage(path).free < 3 * _size(connection):
                log.warning("The disk is too full to rewrite the store, so scraps of what was erased may be left in it")
                return
            log.info("Rewriting the store without what was erased")
            connection.executescript("PRAGMA fullfsync=ON; PRAGMA temp_store=FILE")
            _rewrite(connection)
    except (sqlite3.Error, OSError) as error:
        log.warning("The store cannot be rewritten, so scraps of what was erased may be left in it: %s", error)


def _is_due(connection: sqlite3.Connection) -> bool:
    return bool(connection.execute("SELECT 1 FROM erasures LIMIT 1").fetchall())


def _size(connection: sqlite3.Connection) -> int:
    [(size,)] = connection.execute("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size")
    return int(size)


def _rewrite(connection: sqlite3.Connection) -> bool:
    [(latest,)] = connection.execute("SELECT MAX(at) FROM erasures")
    if not _empty_log(connection):
        return False
    connection.execute("VACUUM")
    if not _empty_log(connection):
        return False
    connection.execute("DELETE FROM erasures WHERE at <= ?", [latest])
    return True


def _empty_log(connection: sqlite3.Connection) -> bool:
    [(patience,)] = connection.execute("PRAGMA busy_timeout")
    connection.execute("PRAGMA busy_timeout=100")
    try:
        [(is_busy, _, _)] = connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    finally:
        connection.execute(f"PRAGMA busy_timeout={patience}")
    return not is_busy
