"""The store in a PostgreSQL database, which several replicas can share."""

import asyncio
import itertools
import re
import time
from collections.abc import AsyncIterator, Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, suppress
from functools import lru_cache

import psycopg
from psycopg.errors import (
    DeadlockDetected,
    IdleInTransactionSessionTimeout,
    LockNotAvailable,
    QueryCanceled,
    ReadOnlySqlTransaction,
)
from psycopg_pool import ConnectionPool

from bot.store import migrate
from bot.store.base import Job, Row, Store, StoreUnavailable, T, Transaction
from bot.store.postgres_connection import (
    DEADLINE,
    LONG_DEADLINE,
    POOL_OPTIONS,
    SILENCE_LIMITS,
    UNPREPARED,
    conninfo_for,
    deadline,
    first_connection,
    reason,
    shares_sessions,
)
from tools._host import SettingError

_CONNECTIONS = 8
_CONNECTIONS_FOR_LOCK_WAITS = 2
_LOCK_PATIENCE = 2.0
"""Seconds. Slack wants its acknowledgement within three."""
_LOCK_PAUSE = 0.02
_TIMEOUTS = "SET LOCAL lock_timeout = '100ms'; SET LOCAL statement_timeout = '3s'"
"""The server gives up before `DEADLINE`, so that a slow statement can be told from a silent connection."""
_DURABLE = "SELECT set_config('synchronous_commit', 'on', TRUE) WHERE current_setting('synchronous_commit') = 'off'"
"""Whatever the server's default is, or another client of a pooler has left behind."""
_SLOW_DEADLINE = 60
"""Seconds for each statement, when a transaction that was too slow is tried again."""
_UNREACHABLE_AFTER = 6.0
_OUTAGES = psycopg.OperationalError, IdleInTransactionSessionTimeout, ReadOnlySqlTransaction
_MIGRATION_LOCK = int.from_bytes(b"csign-db")


@asynccontextmanager
async def open_postgres(url: str, create: bool = True) -> AsyncIterator["PostgresStore"]:
    conninfo = conninfo_for(url)
    await asyncio.to_thread(_prepare, conninfo, create)
    store = PostgresStore(conninfo, await asyncio.to_thread(shares_sessions, conninfo))
    try:
        yield store
    finally:
        await asyncio.to_thread(store.close)


def _prepare(conninfo: str, create: bool) -> None:
    try:
        with first_connection(conninfo) as connection, deadline(connection, LONG_DEADLINE), connection.transaction():
            connection.prepare_threshold = None
            connection.execute(SILENCE_LIMITS)
            tx = transaction_on(connection, now=0)
            if not create and not tx.value("SELECT to_regclass('migrations')"):
                raise SettingError("DATABASE_URL: there is no store in this database; name the bot's database")
            migrate_postgres(tx)
    except psycopg.Error as error:
        raise SettingError(
            f"DATABASE_URL: cannot set up the store ({reason(error)}); give the bot a writable database of its own"
        ) from None


def migrate_postgres(tx: Transaction) -> None:
    """Apply the migrations that the database lacks.

    Replicas that start together take turns, and all but the first find nothing to do.
    """
    tx.run("SELECT pg_advisory_xact_lock(?)", _MIGRATION_LOCK)
    tx.run(migrate.CREATE_TABLE)
    if script := migrate.upgrade_script(tx.value(migrate.FORMAT)):
        tx.run(script.replace("INTEGER PRIMARY KEY AUTOINCREMENT", "BIGSERIAL PRIMARY KEY"))


def transaction_on(connection: psycopg.Connection, now: float, patience: float | None = LONG_DEADLINE) -> Transaction:
    """A Transaction that runs its statements on this connection, waiting `patience` seconds for each."""
    cursor = psycopg.RawCursor(connection)

    def execute(sql: str, values: Sequence[object]) -> list[Row]:
        with deadline(connection, patience):
            cursor.execute(_numbered(sql) if values else sql, values or None)
        return [] if cursor.rownumber is None else list(cursor.fetchall())

    return Transaction(execute, now, row_lock="FOR UPDATE")


@lru_cache(maxsize=512)
def _numbered(sql: str) -> str:
    """Each ? outside a string becomes $1, $2 and so on."""
    numbers = itertools.count(1)
    return re.sub(r"'[^']*'|\?", lambda found: f"${next(numbers)}" if found[0] == "?" else found[0], sql)


class _Locked(StoreUnavailable):
    """Another connection holds a lock. Nothing was committed."""


class _TooSlow(StoreUnavailable):
    """The server gave up on a statement. Nothing was committed."""


class _Disconnected(StoreUnavailable):
    """The connection broke before the commit was sent."""


class PostgresStore(Store):
    """Runs each transaction on a thread, with a connection from a pool."""

    def __init__(self, conninfo: str, shares_sessions: bool = False) -> None:
        super().__init__()
        self._threads = ThreadPoolExecutor(_CONNECTIONS, "store")
        self._lock_waits = asyncio.Semaphore(_CONNECTIONS_FOR_LOCK_WAITS)
        self._failing_since: float | None = None
        self._pool = ConnectionPool(
            conninfo,
            kwargs={"autocommit": True} | (UNPREPARED if shares_sessions else {}),
            max_size=_CONNECTIONS,
            open=True,
            **POOL_OPTIONS,
        )

    @property
    def reachable(self) -> bool:
        since = self._failing_since
        return since is None or time.monotonic() - since < _UNREACHABLE_AFTER

    async def transact(self, work: Callable[[Transaction], T]) -> T:
        """Run `work`. Transactions that meet a lock take turns on a few connections, and leave the rest free."""
        with suppress(_Locked):
            return await self._on_thread(work)
        give_up_at = time.monotonic() + _LOCK_PATIENCE
        while True:
            async with self._lock_waits:
                if time.monotonic() > give_up_at:
                    raise StoreUnavailable("another connection holds a lock that is needed")
                with suppress(_Locked):
                    return await self._on_thread(work)
            await asyncio.sleep(_LOCK_PAUSE)

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        self._pool.close(timeout=0.5)  # Its threads may be waiting for a server that does not answer.
        self._threads.shutdown()

    async def _on_thread(self, work: Callable[[Transaction], T]) -> T:
        done = asyncio.get_running_loop().run_in_executor(self._threads, self._run, work, time.monotonic())
        # A thread cannot be cancelled, so the commit and its jobs do not depend on the caller.
        done.add_done_callback(self._wake_after)
        result, _ = await asyncio.shield(done)
        return result

    def _wake_after(self, done: asyncio.Future[tuple[T, list[Job]]]) -> None:
        if not done.cancelled() and not done.exception():
            for job in done.result()[1]:
                self.wake(job)

    def _run(self, work: Callable[[Transaction], T], asked_at: float) -> tuple[T, list[Job]]:
        if not self.reachable and time.monotonic() - asked_at > DEADLINE:
            raise StoreUnavailable("the database does not answer")
        try:
            return self._attempt(work)
        except _Disconnected:
            return self._attempt(work)
        except _TooSlow:
            return self._attempt(work, patience=_SLOW_DEADLINE)

    def _attempt(self, work: Callable[[Transaction], T], patience: float | None = None) -> tuple[T, list[Job]]:
        began = time.monotonic()
        committing = False
        try:
            with self._pool.connection() as connection:
                tx = transaction_on(connection, self.clock(), patience)
                # At this level, what is read after a row lock includes all that its last holder wrote.
                tx.run(f"BEGIN ISOLATION LEVEL READ COMMITTED; {SILENCE_LIMITS}; {_TIMEOUTS}; {_DURABLE}")
                try:
                    if patience:
                        tx.run(f"SET LOCAL statement_timeout = '{patience - 1}s'")
                    result = work(tx)
                except Exception:
                    if not connection.closed:
                        tx.run("ROLLBACK")
                    raise
                committing = True
                tx.run("COMMIT")
        except psycopg.Error as error:
            raise self._as_store_error(error, began, committing) from None
        self._failing_since = None
        return result, list(tx.jobs)

    def _as_store_error(self, error: psycopg.Error, began: float, committing: bool) -> Exception:
        """The error to raise in place of the driver's. Its type says whether to try again."""
        if isinstance(error, LockNotAvailable | DeadlockDetected):
            return _Locked(reason(error))
        if isinstance(error, QueryCanceled):
            return _TooSlow(reason(error))
        if not isinstance(error, _OUTAGES):
            return error
        self._failing_since = self._failing_since or max(began, time.monotonic() - DEADLINE)  # We may have been paused.
        self._pool.drain()  # Its other connections lead to the same server, which may be gone or a standby by now.
        return (StoreUnavailable if committing else _Disconnected)(reason(error))
