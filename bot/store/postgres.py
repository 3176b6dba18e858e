"""The store in a PostgreSQL database, which several replicas can share."""

import asyncio
import itertools
import re
from collections.abc import AsyncIterator, Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, suppress
from functools import lru_cache

import psycopg
from psycopg.errors import DeadlockDetected, ReadOnlySqlTransaction, SerializationFailure
from psycopg_pool import ConnectionPool

from bot.store import migrate
from bot.store.base import Job, Row, Store, StoreUnavailable, T, Transaction
from bot.store.postgres_session import POOL_PATIENCE, SESSION, conninfo_for, first_connection, reason
from tools._host import SettingError

_CONNECTIONS = 8
_MIGRATION_LOCK = int.from_bytes(b"csign-db")


@asynccontextmanager
async def open_postgres(url: str, create: bool = True) -> AsyncIterator["PostgresStore"]:
    conninfo = conninfo_for(url)
    await asyncio.to_thread(_prepare, conninfo, create)
    store = PostgresStore(conninfo)
    try:
        yield store
    finally:
        await asyncio.to_thread(store.close)


def _prepare(conninfo: str, create: bool) -> None:
    try:
        with first_connection(conninfo) as connection, connection.transaction():
            connection.execute(SESSION)
            tx = transaction_on(connection, now=0)
            if not create and not tx.value("SELECT to_regclass('migrations')"):
                raise SettingError("DATABASE_URL: there is no store in this database; name the bot's database")
            migrate_postgres(tx)
    except psycopg.Error as error:
        raise SettingError(
            f"DATABASE_URL: cannot set up the store ({reason(error)}); give the bot a writable database of its own"
        ) from None


def migrate_postgres(tx: Transaction) -> None:
    """Replicas that start together take turns, and all but the first find nothing to do."""
    lock_schema(tx)
    tx.run(migrate.CREATE_TABLE)
    if script := migrate.upgrade_script(tx.value(migrate.FORMAT)):
        tx.run(script.replace("INTEGER PRIMARY KEY AUTOINCREMENT", "BIGSERIAL PRIMARY KEY"))


def lock_schema(tx: Transaction) -> None:
    tx.run("SELECT pg_advisory_xact_lock(?)", _MIGRATION_LOCK)


def transaction_on(connection: psycopg.Connection, now: float) -> Transaction:
    cursor = psycopg.RawCursor(connection)

    def execute(sql: str, values: Sequence[object]) -> list[Row]:
        cursor.execute(_numbered(sql) if values else sql, values or None)
        return [] if cursor.rownumber is None else list(cursor.fetchall())

    return Transaction(execute, now, row_lock="FOR UPDATE")


@lru_cache(maxsize=512)
def _numbered(sql: str) -> str:
    """Each ? outside a string becomes $1, $2 and so on."""
    numbers = itertools.count(1)
    return re.sub(r"'[^']*'|\?", lambda found: f"${next(numbers)}" if found[0] == "?" else found[0], sql)


class _RolledBack(StoreUnavailable):
    """Nothing was committed, and a second try is likely to work."""


class PostgresStore(Store):
    def __init__(self, conninfo: str) -> None:
        super().__init__()
        self._threads = ThreadPoolExecutor(_CONNECTIONS, "store")
        self._pool = ConnectionPool(
            conninfo,
            kwargs={"autocommit": True},
            configure=_configure,
            min_size=1,
            max_size=_CONNECTIONS,
            timeout=POOL_PATIENCE,
            reconnect_timeout=POOL_PATIENCE,
            name="store",
            open=True,
        )

    async def transact(self, work: Callable[[Transaction], T]) -> T:
        done = asyncio.get_running_loop().run_in_executor(self._threads, self._run, work)
        # A thread cannot be cancelled, so the commit and its jobs do not depend on the caller.
        done.add_done_callback(self._wake_after)
        result, _ = await asyncio.shield(done)
        return result

    def close(self) -> None:
        self._threads.shutdown(cancel_futures=True)
        self._pool.close()

    def _wake_after(self, done: asyncio.Future[tuple[T, list[Job]]]) -> None:
        if not done.cancelled() and not done.exception():
            for job in dict.fromkeys(done.result()[1]):
                self.wake(job)

    def _run(self, work: Callable[[Transaction], T]) -> tuple[T, list[Job]]:
        # After a restart of the database, every connection in the pool fails once.
        for _ in range(_CONNECTIONS):
            with suppress(_RolledBack):
                return self._attempt(work)
        return self._attempt(work)

    def _attempt(self, work: Callable[[Transaction], T]) -> tuple[T, list[Job]]:
        try:
            with self._pool.connection() as connection:
                outcome = self._until_commit(connection, work)
                try:
                    connection.commit()
                except psycopg.Error as error:
                    raise StoreUnavailable(reason(error)) from None
                return outcome
        except psycopg.OperationalError as error:
            raise StoreUnavailable(reason(error)) from None

    def _until_commit(self, connection: psycopg.Connection, work: Callable[[Transaction], T]) -> tuple[T, list[Job]]:
        tx = transaction_on(connection, self.clock())
        try:
            # At this level, what is read after a row lock includes all that its last holder wrote.
            tx.run("BEGIN ISOLATION LEVEL READ COMMITTED")
            return work(tx), tx.jobs
        except ReadOnlySqlTransaction as error:
            connection.close()  # It leads to a former primary. A new one may find the present one.
            raise StoreUnavailable(reason(error)) from None
        except psycopg.Error as error:
            if connection.broken or isinstance(error, DeadlockDetected | SerializationFailure):
                raise _RolledBack(reason(error)) from None
            raise


def _configure(connection: psycopg.Connection) -> None:
    connection.execute(SESSION)
