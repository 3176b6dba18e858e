"""Moving a SQLite store into an empty PostgreSQL database."""

import aiosqlite
import psycopg
from psycopg.sql import SQL, Identifier

from bot.store.base import Transaction
from bot.store.connect import MoveState
from bot.store.postgres import migrate_postgres, transaction_on
from bot.store.postgres_connection import LONG_DEADLINE, conninfo_for, deadline, first_connection, reason
from tools._host import SettingError

# In order of creation, so each is after those it refers to. A counter is its table's first column.
_COLUMNS = """
SELECT tables.name, columns.name FROM sqlite_master AS tables, pragma_table_info(tables.name) AS columns
WHERE tables.type = 'table' AND tables.name NOT GLOB 'sqlite_*' AND tables.name <> 'migrations'
ORDER BY tables.rowid, columns.cid
"""


async def move(source: aiosqlite.Connection, url: str) -> int:
    """Copy every table, and mark the file as moved. Returns the number of rows.

    Whenever this is cut short, at most one of the two stores can be served.
    """
    [(before,)] = await source.execute_fetchall("PRAGMA user_version")
    if before == MoveState.MOVED:
        raise SettingError("BOT_DATA_DIR: its store was moved already; set DATABASE_URL to the database that has it")
    tables: dict[str, list[str]] = {}
    for table, column in await source.execute_fetchall(_COLUMNS):
        tables.setdefault(table, []).append(column)
    try:
        with first_connection(conninfo_for(url, "URL"), "URL") as connection:
            target = transaction_on(connection, now=0)
            target.run("BEGIN")
            migrate_postgres(target)
            if not _is_empty(target, tables):
                resumed = "if the move that was cut short went there, it is complete: set DATABASE_URL. Otherwise "
                advice = resumed if before == MoveState.MOVING else ""
                raise SettingError(f"URL: the database has data already; {advice}name an empty one")
            rows = sum([await _copy(source, connection, table, columns) for table, columns in tables.items()])
            for table, last in await source.execute_fetchall("SELECT name, seq FROM sqlite_sequence"):
                target.run("SELECT setval(pg_get_serial_sequence(?, ?), ?)", table, tables[table][0], max(last, 1))
            await _mark(source, MoveState.MOVING)
            target.run("COMMIT")
    except psycopg.Error as error:
        raise SettingError(f"URL: the move failed ({reason(error)}); mend that, and run it again") from None
    await _mark(source, MoveState.MOVED)
    return rows


async def _mark(source: aiosqlite.Connection, state: MoveState) -> None:
    await source.execute(f"PRAGMA user_version = {state.value}")


def _is_empty(tx: Transaction, tables: dict[str, list[str]]) -> bool:
    """Whether the tables are empty. They are locked, so they stay so even if a replica was started too early."""
    tx.run(f"LOCK TABLE {', '.join(tables)} IN EXCLUSIVE MODE")
    return not any(tx.row(f"SELECT 1 FROM {table} LIMIT 1") for table in tables)


async def _copy(source: aiosqlite.Connection, target: psycopg.Connection, table: str, columns: list[str]) -> int:
    statement = SQL("COPY {} ({}) FROM STDIN").format(Identifier(table), SQL(", ").join(map(Identifier, columns)))
    cursor = target.cursor()
    with deadline(target, LONG_DEADLINE), cursor.copy(statement) as copy:
        async for row in await source.execute(f"SELECT * FROM {table} ORDER BY rowid"):
            copy.write_row([value.replace("\0", "\ufffd") if isinstance(value, str) else value for value in row])
    return cursor.rowcount
