"""Moving a SQLite store into an empty PostgreSQL database."""

from functools import partial

import psycopg
from psycopg.sql import SQL, Identifier

from bot.store.base import Row, Store, Transaction
from bot.store.connect import Whereabouts, set_whereabouts, whereabouts
from bot.store.postgres import migrate_postgres, transaction_on
from bot.store.postgres_session import conninfo_for, first_connection, reason
from tools._host import SettingError

_PAGE = 1000


async def move(source: Store, url: str) -> int:
    """Returns the number of rows. Whenever this is cut short, at most one of the two stores can be served."""
    before = await source.transact(whereabouts)
    if before is Whereabouts.MOVED:
        raise SettingError("BOT_DATA_DIR: its store was moved already; set DATABASE_URL to the database that has it")
    tables = await source.transact(_tables)
    try:
        with first_connection(conninfo_for(url, "URL"), "URL") as connection, connection.transaction():
            target = transaction_on(connection, now=0)
            migrate_postgres(target)
            if not _is_empty(target, tables):
                resumed = "if the move that was cut short went there, it is complete: set DATABASE_URL. Otherwise "
                advice = resumed if before is Whereabouts.MOVING else ""
                raise SettingError(f"URL: the database has data already; {advice}name an empty one")
            rows = sum([await _copy(source, connection, table, columns) for table, columns in tables.items()])
            for table, last in await source.transact(lambda tx: tx.rows("SELECT name, seq FROM sqlite_sequence")):
                target.run("SELECT setval(pg_get_serial_sequence(?, ?), ?)", table, tables[table][0], max(last, 1))
            await source.transact(partial(set_whereabouts, state=Whereabouts.MOVING))
    except psycopg.Error as error:
        raise SettingError(f"URL: the move failed ({reason(error)}); mend that, and run it again") from None
    await source.transact(partial(set_whereabouts, state=Whereabouts.MOVED))
    return rows


def _tables(tx: Transaction) -> dict[str, list[str]]:
    """With their columns, a counter being the first. In order of creation, so each is after those it refers to."""
    names = tx.rows(
        "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT GLOB 'sqlite_*' AND name <> 'migrations'"
        " ORDER BY rowid"
    )
    return {
        table: [column for (column,) in tx.rows("SELECT name FROM pragma_table_info(?) ORDER BY cid", table)]
        for (table,) in names
    }


def _is_empty(tx: Transaction, tables: dict[str, list[str]]) -> bool:
    """It then stays so, even if a replica has been started on it too early."""
    tx.run(f"LOCK TABLE {', '.join(tables)} IN EXCLUSIVE MODE")
    return not any(tx.row(f"SELECT 1 FROM {table} LIMIT 1") for table in tables)


async def _copy(source: Store, target: psycopg.Connection, table: str, columns: list[str]) -> int:
    statement = SQL("COPY {} ({}) FROM STDIN").format(Identifier(table), SQL(", ").join(map(Identifier, columns)))
    count = after = 0
    with target.cursor().copy(statement) as copy:
        while page := await source.transact(partial(_page, table, after)):
            for _, *values in page:
                copy.write_row([v.replace("\0", "\ufffd") if isinstance(v, str) else v for v in values])
            count, after = count + len(page), page[-1][0]
    return count


def _page(table: str, after: int, tx: Transaction) -> list[Row]:
    return list(tx.rows(f"SELECT rowid, * FROM {table} WHERE rowid > ? ORDER BY rowid LIMIT {_PAGE}", after))
