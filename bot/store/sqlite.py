"""The store in one SQLite file."""

import asyncio
import sqlite3
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import aiosqlite

from bot.core.retry import retrying
from bot.store import migrate
from bot.store.base import Job, Row, Store, StoreUnavailable, T, Transaction
from bot.store.erasure import Scrubber
from tools._host import SettingError

FILE_NAME = "countersign.db"
_OLDEST_SQLITE = (3, 35)
"""The first with RETURNING and DROP COLUMN."""
_PRAGMAS = """
    PRAGMA synchronous=FULL; PRAGMA fullfsync=ON; PRAGMA foreign_keys=ON; PRAGMA secure_delete=ON;
    PRAGMA temp_store=MEMORY;
"""
"""On macOS only `fullfsync` gets a commit past the drive's own cache."""
_OUTAGES = {
    sqlite3.SQLITE_BUSY,
    sqlite3.SQLITE_CANTOPEN,
    sqlite3.SQLITE_FULL,
    sqlite3.SQLITE_IOERR,
    sqlite3.SQLITE_LOCKED,
    sqlite3.SQLITE_NOMEM,
    sqlite3.SQLITE_PROTOCOL,
    sqlite3.SQLITE_READONLY,
}


@asynccontextmanager
async def open_sqlite(path: Path) -> AsyncIterator["SqliteStore"]:
    await upgrade(path)
    # Not through aiosqlite: its hop to a thread for each statement would add half to the CPU time of a turn.
    connection = sqlite3.connect(path, isolation_level=None, check_same_thread=False)
    with closing(connection), ThreadPoolExecutor(1, "store") as thread:
        connection.executescript(_PRAGMAS)
        store = SqliteStore(connection, partial(asyncio.get_running_loop().run_in_executor, thread))
        try:
            yield store
        finally:
            await store.flush()


async def upgrade(path: Path) -> None:
    """Create the store, or migrate it. Of processes that do so together, one wins and the others look again."""

    if sqlite3.sqlite_version_info < _OLDEST_SQLITE:
        raise SettingError(
            f"This Python has SQLite {sqlite3.sqlite_version}, and the store needs 3.35 or later. "
            "Use a Python that has a newer one, such as python.org's or conda-forge's, or set DATABASE_URL."
        )

    async def attempt() -> None:
        async with open_file(path) as database:
            await database.executescript(f"PRAGMA journal_mode=WAL; {_PRAGMAS} {migrate.CREATE_TABLE}")
            [(applied,)] = await database.execute_fetchall(migrate.FORMAT)
            if script := migrate.upgrade_script(applied):
                await database.executescript(f"BEGIN IMMEDIATE;\n{script}COMMIT;")

    try:
        await asyncio.to_thread(path.touch, mode=0o600)
        await retrying(attempt, (sqlite3.IntegrityError, sqlite3.OperationalError), tries=3)
    except (sqlite3.Error, OSError) as error:
        raise SettingError(f"BOT_DATA_DIR: cannot open {path} ({error}); choose a folder that is writable") from None


def open_file(path: Path) -> aiosqlite.Connection:
    """An aiosqlite connection, for work that goes a statement at a time."""
    # When `aiosqlite.connect` fails, its thread can outlive the event loop and print a traceback.
    opened = sqlite3.connect(path, isolation_level=None, check_same_thread=False)
    return aiosqlite.Connection(lambda: opened, iter_chunk_size=1000)


@dataclass
class _Queued:
    work: Callable[[Transaction], Any]
    done: asyncio.Future[Any]
    result: Any = None
    error: Exception | None = None


class SqliteStore(Store):
    """Runs all transactions on one thread.

    Transactions that queue up during a commit share the next one, and its fsync, each in its own savepoint.
    """

    def __init__(self, connection: sqlite3.Connection, on_thread: Callable[..., Awaitable[list[Job]]]) -> None:
        super().__init__()
        self._connection = connection
        self._on_thread = on_thread
        self._scrubber = Scrubber(connection)
        self._queue: list[_Queued] = []
        self._writer: asyncio.Task[None] | None = None

    async def transact(self, work: Callable[[Transaction], T]) -> T:
        done: asyncio.Future[T] = asyncio.get_running_loop().create_future()
        self._queue.append(_Queued(work, done))
        self._writer = self._writer or asyncio.create_task(self._write())
        return await done

    async def flush(self) -> None:
        """Wait until the queued transactions are committed."""
        if self._writer:
            await self._writer

    async def _write(self) -> None:
        while self._queue:
            batch = self._queue
            self._queue = []
            await self._commit(batch)
        self._writer = None

    async def _commit(self, batch: list[_Queued]) -> None:
        jobs: list[Job] = []
        try:
            jobs = await self._on_thread(self._run, self._connection, batch)
        except Exception as error:
            for queued in batch:
                queued.error = StoreUnavailable(str(error))
        for queued in batch:
            if queued.done.cancelled():
                continue
            if queued.error:
                queued.done.set_exception(queued.error)
            else:
                queued.done.set_result(queued.result)
        for job in dict.fromkeys(jobs):
            self.wake(job)

    def _run(self, connection: sqlite3.Connection, batch: list[_Queued]) -> list[Job]:
        def execute(sql: str, values: Sequence[object]) -> list[Row]:
            return connection.execute(sql, values).fetchall()

        jobs: list[Job] = []
        connection.execute("BEGIN IMMEDIATE")
        try:
            for queued in batch:
                transaction = Transaction(execute, self.clock())
                connection.execute("SAVEPOINT work")
                try:
                    queued.result = queued.work(transaction)
                    jobs += transaction.jobs
                    self._scrubber.note(transaction)
                except Exception as error:
                    if getattr(error, "sqlite_errorcode", 0) & 0xFF in _OUTAGES:
                        raise
                    queued.error = error
                    connection.execute("ROLLBACK TO work")
                connection.execute("RELEASE work")
            connection.execute("COMMIT")
        finally:
            connection.rollback()
        self._scrubber.scrub_if_due()  # Before the jobs are woken, so that "Erased" is true when it is sent.
        return jobs
