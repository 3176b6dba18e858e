"""One read-only SQLite query, as CSV of bounded size."""

import re
import sqlite3
from contextlib import closing, suppress
from pathlib import Path

from .rows import MAX_CELL, as_csv

_MAX_HEAP = 256 * 2**20
_READING = {sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ, sqlite3.SQLITE_RECURSIVE}
_PRAGMAS = {"table_info", "table_xinfo", "table_list", "index_list", "index_info", "foreign_key_list", "data_version"}


def connect(database: str) -> sqlite3.Connection:
    """Opens the file read-only."""
    connection = sqlite3.connect(f"{Path(database).as_uri()}?mode=ro", uri=True, isolation_level=None)
    connection.text_factory = lambda data: data.decode(errors="replace")
    return connection


def columns_by_table(connection: sqlite3.Connection) -> dict[str, dict[str, str]]:
    """Each table and view, with the types of its columns."""
    names = "SELECT name FROM sqlite_master WHERE type IN ('table', 'view') AND name NOT GLOB 'sqlite_*'"
    columns = "SELECT name, type FROM pragma_table_xinfo(?) WHERE hidden != 1"
    found = {}
    for (name,) in connection.execute(names).fetchall():
        with suppress(sqlite3.Error):  # A broken view, or a table that needs an extension.
            found[name] = dict(connection.execute(columns, [name]))
    return found


def work(database: str, sql: str) -> str:
    with closing(connect(database)) as connection:
        # Sorting stays in memory, where it is capped, and cannot fill the disk.
        connection.executescript(f"PRAGMA query_only=1; PRAGMA temp_store=MEMORY; PRAGMA hard_heap_limit={_MAX_HEAP}")
        connection.set_authorizer(_authorize)
        try:
            cursor = connection.execute(sql)
            if not cursor.description:
                raise ValueError("Send one SELECT statement.")
            return as_csv([column[0] for column in cursor.description], cursor)
        except sqlite3.DatabaseError as error:
            if str(error) in ("not authorized", "authorization denied"):  # The error code varies by statement.
                raise ValueError("The database is read-only, and only SELECT is allowed.") from None
            if str(error).startswith("no such column"):
                raise ValueError(f"{error}. {_columns_of(connection, sql)}".strip()) from None
            raise


def _columns_of(connection: sqlite3.Connection, sql: str) -> str:
    """The columns of the tables that the query names, for a model that has just misread the schema."""
    found = (
        f"{table} has: {', '.join(columns)}."
        for table, columns in columns_by_table(connection).items()
        if re.search(rf"(?<!\w){re.escape(table)}(?!\w)", sql, re.IGNORECASE)
    )
    return " ".join(found)[:MAX_CELL]


def _authorize(action: int, first: str | None, second: str | None, *_: str | None) -> int:
    allowed = (
        action in _READING
        or (action == sqlite3.SQLITE_FUNCTION and second not in ("load_extension", "fts3_tokenizer"))
        or (action == sqlite3.SQLITE_PRAGMA and str(first).lower() in _PRAGMAS)
        # SQLite asks this when it first sets up json_each or a full-text table, and writes nothing.
        or (action == sqlite3.SQLITE_UPDATE and first == "sqlite_master")
    )
    return sqlite3.SQLITE_OK if allowed else sqlite3.SQLITE_DENY
