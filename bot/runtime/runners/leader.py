"""Running a service on one replica at a time: on whichever holds an advisory lock."""

import asyncio
import logging
from collections.abc import Callable, Coroutine
from typing import Any

import psycopg

from bot.core.retry import retrying
from bot.runtime.runners.replicas import DEAD_AFTER, HEARTBEAT
from bot.runtime.runners.tasks import first_to_end
from bot.store.base import Store, StoreUnavailable
from bot.store.postgres_connection import UNPREPARED, DeadlineCursor, reason

log = logging.getLogger(__name__)


async def on_one_replica(
    conninfo: str, store: Store, duty: str, service: Callable[[], Coroutine[Any, Any, None]]
) -> None:
    """Wait for the lock of this duty, and run the service while holding it.

    The lock ends with its transaction, which the server ends when a paused or cut-off holder falls silent. A session's
    lock would stay behind in a pooler. The transaction writes nothing and keeps no snapshot, so vacuum goes on.

    A paused holder may run the service for a moment after it wakes, so two at once must be harmless.
    """

    async def lead() -> None:
        while not store.reachable:  # noqa: ASYNC110
            await asyncio.sleep(HEARTBEAT / 2)
        connection = await psycopg.AsyncConnection.connect(
            conninfo, autocommit=True, cursor_factory=DeadlineCursor, **UNPREPARED
        )
        try:
            # Waiting inside the server would keep a snapshot open for days, and stop vacuum.
            while not await _try_lock(connection, duty):  # noqa: ASYNC110
                await asyncio.sleep(HEARTBEAT / 2)
            log.info("This replica is now %s", duty)
            await first_to_end(service(), _keep_alive(connection, store))
        finally:
            await connection.close()  # A rollback would wait for a server that may be silent.

    def warn(error: Exception) -> None:
        log.warning("This replica is not %s until it reaches the database: %s", duty, reason(error))

    await retrying(lead, (psycopg.Error, StoreUnavailable), longest=HEARTBEAT, notify=warn)


async def _try_lock(connection: psycopg.AsyncConnection, duty: str) -> bool:
    """Take the lock, and leave its transaction open. False if another replica has it."""
    silence = f"SET LOCAL idle_in_transaction_session_timeout = {int(DEAD_AFTER * 1000)}"
    await connection.execute(f"BEGIN ISOLATION LEVEL READ COMMITTED; {silence}")
    answer = await connection.execute("SELECT pg_try_advisory_xact_lock(hashtextextended(%s, 0))", [duty])
    if await answer.fetchone() == (True,):
        return True
    await connection.execute("ROLLBACK")
    return False


async def _keep_alive(connection: psycopg.AsyncConnection, store: Store) -> None:
    while store.reachable:
        await connection.execute("SELECT 1")
        await asyncio.sleep(HEARTBEAT / 2)
    raise StoreUnavailable("the store does not answer")
