"""Running a service on one replica at a time: on whichever holds an advisory lock."""

import asyncio
import logging
from collections.abc import Callable, Coroutine
from typing import Any

import psycopg

from bot.runtime.lifecycle import first_to_end
from bot.runtime.runners.replicas import DEAD_AFTER, HEARTBEAT
from bot.store.postgres_session import reason

log = logging.getLogger(__name__)


async def on_one_replica(conninfo: str, duty: str, service: Callable[[], Coroutine[Any, Any, None]]) -> None:
    """The lock ends with its session, which the server ends when a paused or cut-off holder falls silent.

    Such a holder may run the service for a moment after it wakes, so two at once must be harmless.
    """
    while True:
        try:
            async with await psycopg.AsyncConnection.connect(conninfo, autocommit=True) as connection:
                await connection.execute(f"SET idle_session_timeout = {int(DEAD_AFTER * 1000)}")
                # Waiting inside the server would keep a snapshot open for days, and stop vacuum.
                while not await _try_lock(connection, duty):
                    await _pause(HEARTBEAT / 2)
                await _pause(0)
                log.info("This replica is now %s", duty)
                return await first_to_end(service(), _keep_alive(connection))
        except psycopg.Error as error:
            log.warning("This replica is not %s until it reaches the database: %s", duty, reason(error))
            await _pause(HEARTBEAT)


async def _try_lock(connection: psycopg.AsyncConnection, duty: str) -> bool:
    answer = await connection.execute("SELECT pg_try_advisory_lock(hashtextextended(%s, 0))", [duty])
    return await answer.fetchone() == (True,)


async def _keep_alive(connection: psycopg.AsyncConnection) -> None:
    while True:
        await _pause(HEARTBEAT)
        await connection.execute("SELECT 1")


async def _pause(seconds: float) -> None:
    """A statement that is cancelled may end in a database error or a result, and so lose the cancellation."""
    if (task := asyncio.current_task()) and task.cancelling():
        raise asyncio.CancelledError
    await asyncio.sleep(seconds)
