"""Opening Procrastinate's queue. It holds only hints: what there is to do is always read from the store."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import psycopg
from procrastinate import App, PsycopgConnector
from procrastinate.app import WorkerOptions
from procrastinate.exceptions import ConnectorException
from procrastinate.jobs import Job, Status
from procrastinate.manager import JobManager
from psycopg_pool import AsyncConnectionPool

from bot.core.retry import retrying
from bot.store.postgres_connection import POOL_OPTIONS, UNPREPARED, DeadlineCursor, reason, shares_sessions
from tools._host import SettingError

log = logging.getLogger(__name__)

# No commit waits for the disk. A job's claim in the store does, and takes all earlier commits along.
_SESSION = """SET synchronous_commit = off; SET lock_timeout = '3s'; SET tcp_user_timeout = '5s';
SET tcp_keepalives_idle = '10s'; SET default_transaction_isolation = 'read committed'"""


@asynccontextmanager
async def open_queue(conninfo: str, worker: WorkerOptions) -> AsyncIterator[tuple[App, AsyncConnectionPool]]:
    """Open the queue, and make its tables if they are missing.

    It has connections of its own, so that no heartbeat waits behind the store's transactions. Where a pooler shares
    their sessions with other clients, it sets nothing in them, and polls without listening.
    """
    options: dict[str, object] = {"cursor_factory": DeadlineCursor}
    if await asyncio.to_thread(shares_sessions, conninfo):
        options |= UNPREPARED
        worker = {**worker, "listen_notify": False}
        configure = _commit_each_statement
    else:
        configure = _configure
    pool = AsyncConnectionPool(conninfo, kwargs=options, configure=configure, max_size=4, open=False, **POOL_OPTIONS)
    app = App(connector=PsycopgConnector(), worker_defaults=worker)
    app.job_manager = _ForgivingManager(app.connector)

    async def install() -> None:
        """Of replicas that do this together, one wins and the others look again."""
        if not await app.check_connection_async():
            await app.schema_manager.apply_schema_async()

    async with pool, app.open_async(pool):
        try:
            await retrying(install, ConnectorException, tries=4)
        except ConnectorException as error:
            raise SettingError(f"DATABASE_URL: cannot set up the job queue ({reason(error)})") from None
        yield app, pool


class _ForgivingManager(JobManager):
    async def finish_job(self, job: Job, status: Status, delete_job: bool) -> None:
        """Another replica may have deleted the job. If it is still there, the runner's next reviews delete it."""
        try:
            await super().finish_job(job, status, delete_job)
        except ConnectorException as error:
            log.debug("Job %s could not be finished: %s", job.id, reason(error))


async def _commit_each_statement(connection: psycopg.AsyncConnection) -> None:
    """Not an option of the pool: Procrastinate's listener passes those on beside an `autocommit` of its own."""
    await connection.set_autocommit(True)


async def _configure(connection: psycopg.AsyncConnection) -> None:
    await _commit_each_statement(connection)
    await connection.execute(_SESSION)
