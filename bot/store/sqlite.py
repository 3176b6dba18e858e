"""The store in one SQLite file."""

import asyncio
import sqlite3
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import aiosqlite

from bot.store.base import Job, Row, Store, StoreUnavailable, T, Transaction
from bot.store.migrate import migrate
from tools._host import SettingError

FILE_NAME = "countersign.db"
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
    try:
        # Not on aiosqlite's thread, which after a failure can outlive the event loop and print a traceback.
        opened = _connect(path)
    except (sqlite3.Error, OSError) as error:
        raise SettingError(f"BOT_DATA_DIR: cannot open {path} ({error}); choose a folder that is writable") from None
    connection = _Connection(lambda: opened, iter_chunk_size=1)
    await connection
    store = SqliteStore(connection)
    try:
        await store.transact(migrate)
        yield store
    finally:
        await store.close()


def _connect(path: Path) -> sqlite3.Connection:
    path.touch(mode=0o600)
    connection = sqlite3.connect(path, isolation_level=None, check_same_thread=False)
    for pragma in ("journal_mode=WAL", "synchronous=FULL", "foreign_keys=ON", "secure_delete=ON", "temp_store=MEMORY"):
        connection.execute(f"PRAGMA {pragma}")
    return connection


class _Connection(aiosqlite.Connection):
    async def call(self, work: Callable[[sqlite3.Connection], T]) -> T:
        """One hop to aiosqlite's thread for many statements, where its own methods take one for each."""
        result: T = await self._execute(work, self._conn)  # type: ignore[no-untyped-call]
        return result


@dataclass
class _Queued:
    work: Callable[[Transaction], Any]
    done: asyncio.Future[Any]
    result: Any = None
    error: Exception | None = None


class SqliteStore(Store):
    """Transactions that queue up during a commit share the next one, and its fsync, each in its own savepoint."""

    def __init__(self, connection: _Connection) -> None:
        super().__init__()
        self._connection = connection
        self._queue: list[_Queued] = []
        self._writer: asyncio.Task[None] | None = None

    async def transact(self, work: Callable[[Transaction], T]) -> T:
        done: asyncio.Future[T] = asyncio.get_running_loop().create_future()
        self._queue.append(_Queued(work, done))
        self._writer = self._writer or asyncio.create_task(self._write())
        return await done

    async def close(self) -> None:
        if self._writer:
            await self._writer
        await self._connection.close()

    async def _write(self) -> None:
        while self._queue:
            batch, self._queue = self._queue, []
            await self._commit(batch)
        self._writer = None

    async def _commit(self, batch: list[_Queued]) -> None:
        jobs: list[Job] = []
        try:
            jobs = await self._connection.call(lambda connection: self._run(connection, batch))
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
                except Exception as error:
                    if getattr(error, "sqlite_errorcode", 0) & 0xFF in _OUTAGES:
                        raise
                    queued.error = error
                    connection.execute("ROLLBACK TO work")
                connection.execute("RELEASE work")
            connection.execute("COMMIT")
        finally:
            connection.rollback()
        return jobs
