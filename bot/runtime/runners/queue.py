"""Procrastinate's queue: its schema, and the few statements on it that its job manager lacks."""

from collections.abc import AsyncIterator, Collection
from contextlib import asynccontextmanager
from pathlib import Path

import psycopg
from procrastinate import PsycopgConnector
from procrastinate.manager import JobManager
from procrastinate.schema import SchemaManager
from psycopg_pool import AsyncConnectionPool

from bot.core.records import platform_of
from bot.store.base import Job, Transaction
from bot.store.postgres import lock_schema
from bot.store.postgres_session import POOL_PATIENCE, SESSION

NUDGES = "countersign_nudges"
"""The channel on which a running job's name is announced when its records have changed."""

# Procrastinate's own `defer` takes one round trip and one logged error for each job that is queued already.
_DEFER = f"""
WITH asked (name, platform, changed) AS (
    SELECT * FROM unnest(%(names)s::text[], %(platforms)s::text[], %(changed)s::boolean[])
), deferred AS (
    INSERT INTO procrastinate_jobs (queue_name, task_name, lock, queueing_lock)
    SELECT platform, 'work', name, name FROM asked
    WHERE changed OR NOT EXISTS (SELECT FROM procrastinate_jobs WHERE lock = name AND status = 'doing')
    ORDER BY name
    ON CONFLICT DO NOTHING
)
SELECT pg_notify('{NUDGES}', name) FROM asked WHERE changed
"""


def name_of(job: Job) -> str:
    return f"{job.kind} {job.chat}"


def job_named(name: str) -> Job:
    kind, _, chat = name.partition(" ")
    return Job("turns" if kind == "turns" else "outbox", chat)


def install(tx: Transaction) -> None:
    """Procrastinate ships a schema and migrations, but leaves it to its user to know which have been applied."""
    lock_schema(tx)
    tx.run("CREATE TABLE IF NOT EXISTS procrastinate_migrations (name TEXT PRIMARY KEY)")
    applied = {name for (name,) in tx.rows("SELECT name FROM procrastinate_migrations")}
    if not applied:
        tx.run(SchemaManager.get_schema())
    for path in sorted(Path(SchemaManager.get_migrations_path()).glob("*.sql")):
        if path.name not in applied:
            if applied:
                tx.run(path.read_text(encoding="utf-8"))
            tx.run("INSERT INTO procrastinate_migrations VALUES (?)", path.name)


def hold(tx: Transaction, job: Job, job_id: int, worker_id: int) -> bool:
    """Whether the job is still this worker's. If so, it cannot be taken away before the transaction ends."""
    sql = "SELECT 1 FROM procrastinate_jobs WHERE id = ? AND worker_id = ? AND lock = ? FOR KEY SHARE"
    return bool(tx.row(sql, job_id, worker_id, name_of(job)))


class Queue(JobManager):
    """There is a queue for each platform. A job's name is both its locks: at most one runs, and one waits."""

    async def beat(self, worker_id: int) -> None:
        """Also registers the worker, which may have been pruned during a long pause, or lost in a restore."""
        await self.connector.execute_query_async(
            "INSERT INTO procrastinate_workers (id) OVERRIDING SYSTEM VALUE VALUES (%(worker)s)"
            " ON CONFLICT (id) DO UPDATE SET last_heartbeat = now()",
            worker=worker_id,
        )

    async def defer(self, jobs: dict[Job, bool]) -> None:
        """A job whose records have changed (True) is also nudged, and queued even behind a run that may be ending."""
        await self.connector.execute_query_async(
            _DEFER,
            names=[name_of(job) for job in jobs],
            platforms=[platform_of(job.chat) for job in jobs],
            changed=list(jobs.values()),
        )

    async def delete_finished(self, worker_id: int, running: Collection[int]) -> None:
        """Going by what still runs also covers a job that was fetched for us in a reply that never came."""
        await self.connector.execute_query_async(
            "DELETE FROM procrastinate_jobs WHERE worker_id = %(worker)s AND id <> ALL(%(running)s::bigint[])",
            worker=worker_id,
            running=list(running),
        )

    async def delete(self, job_ids: list[int]) -> int:
        """Returns how many there were, as another replica may be doing the same."""
        sql = "DELETE FROM procrastinate_jobs WHERE id = ANY(%(ids)s::bigint[]) RETURNING id"
        return len(await self.connector.execute_query_all_async(sql, ids=job_ids))


@asynccontextmanager
async def open_queue(conninfo: str) -> AsyncIterator[Queue]:
    """It has connections of its own, so that no heartbeat waits behind the store's transactions."""
    async with AsyncConnectionPool(
        conninfo,
        configure=_configure,
        min_size=1,
        max_size=4,
        timeout=POOL_PATIENCE,
        reconnect_timeout=POOL_PATIENCE,
        name="queue",
        open=False,
    ) as pool:
        connector = PsycopgConnector()
        await connector.open_async(pool)
        yield Queue(connector)


async def _configure(connection: psycopg.AsyncConnection) -> None:
    await connection.set_autocommit(True)
    await connection.execute(f"{SESSION}; SET default_transaction_isolation = 'read committed'")
