"""Runners that share a queue, with work that a test steers."""

import asyncio
import contextlib
import shutil

import pytest
from procrastinate.schema import SchemaManager

from bot.runtime.runners import replicas
from bot.runtime.runners.queue import Queue, install
from bot.store.base import Job
from bot.store.lease import LeaseLost
from bot.store.postgres import open_postgres
from bot.store.postgres_session import conninfo_for
from tests.support.postgres import query

JOB, OTHER_JOB = Job("turns", "slack:C1"), Job("outbox", "slack:C1")


class Bench:
    def __init__(self, url, store, stack):
        self.url, self.store, self._stack = url, store, stack
        self.begun = asyncio.Queue()
        self.finish = asyncio.Event()

    async def runner(self, platform="slack"):
        opening = replicas.open_runner(conninfo_for(self.url), self.store, [platform], self._work)
        return await self._stack.enter_async_context(opening)

    def jobs(self):
        return query(self.url, "SELECT lock, status::text FROM procrastinate_jobs ORDER BY id")

    async def until(self, found):
        async with asyncio.timeout(30):
            while not found():
                await asyncio.sleep(0.02)

    async def _work(self, job, lease):
        self.begun.put_nowait(lease)
        await self.finish.wait()


@pytest.fixture
async def bench(postgres_url, monkeypatch):
    monkeypatch.setattr(replicas, "_NUDGE_EVERY", 3600)  # So that a nudge can only have come from a wake.
    async with open_postgres(postgres_url) as store, contextlib.AsyncExitStack() as stack:
        yield Bench(postgres_url, store, stack)


async def test_ensuring_a_running_job_adds_none_and_finished_jobs_are_deleted(bench):
    runners = [await bench.runner(), await bench.runner()]
    runners[0].ensure(JOB)
    lease = await bench.begun.get()
    for number, runner in enumerate(runners):
        runner.ensure(JOB)
        runner.ensure(Job("outbox", f"slack:D{number}"))
        await bench.begun.get()
    assert [status for _, status in bench.jobs()] == ["doing"] * 3
    assert not lease.nudged.is_set()
    bench.finish.set()
    await bench.until(lambda: not bench.jobs())


async def test_waking_nudges_the_job_on_another_replica_and_queues_one_more_run(bench):
    await bench.runner()
    elsewhere = await bench.runner("telegram")
    listeners = "SELECT 1 FROM pg_stat_activity WHERE query LIKE 'LISTEN%' AND datname = current_database()"
    await bench.until(lambda: len(query(bench.url, listeners)) == 2)
    elsewhere.ensure(JOB)
    lease = await bench.begun.get()
    for _ in range(3):
        lease.nudged.clear()
        elsewhere.wake(JOB)
        await asyncio.wait_for(lease.nudged.wait(), 30)
    assert bench.jobs() == [("turns slack:C1", "doing"), ("turns slack:C1", "todo")]
    bench.finish.set()
    assert (await bench.begun.get()).job == JOB


async def test_a_lease_that_was_taken_away_fails_even_if_the_same_replica_has_the_job_again(bench, monkeypatch):
    runner = await bench.runner()
    runner.wake(JOB)
    old = await bench.begun.get()
    await bench.store.transact(old.check)
    query(bench.url, "DELETE FROM procrastinate_jobs")
    runner.wake(JOB)
    new = await bench.begun.get()

    monkeypatch.setattr(replicas, "_CHECK_LASTS", 0.3)
    await asyncio.sleep(0.3)
    with pytest.raises(LeaseLost):
        await old.confirm()
    with pytest.raises(LeaseLost):
        await bench.store.transact(old.check)
    await new.confirm()


async def test_a_job_that_was_fetched_in_a_reply_that_never_came_does_not_block_its_chat(bench, monkeypatch):
    fetch, lost = Queue.fetch_job, []

    async def lose_the_first(*arguments):
        if (job := await fetch(*arguments)) and not lost:
            lost.append(job.id)
            raise replicas.ConnectorException
        return job

    monkeypatch.setattr(Queue, "fetch_job", lose_the_first)
    (await bench.runner()).wake(JOB)
    assert (await asyncio.wait_for(bench.begun.get(), 30)).job_id > lost[0]


async def test_a_draining_replica_takes_no_job_and_goes_on_with_its_heartbeat(bench):
    runner = await bench.runner()
    runner.wake(JOB)
    lease = await bench.begun.get()
    stopping = asyncio.create_task(runner.stop(grace=60))
    await lease.nudged.wait()
    runner.wake(OTHER_JOB)
    beat = query(bench.url, "SELECT last_heartbeat FROM procrastinate_workers")
    await bench.until(lambda: query(bench.url, "SELECT last_heartbeat FROM procrastinate_workers") > beat)
    await bench.until(lambda: len(bench.jobs()) == 2)
    assert lease.draining
    assert bench.jobs() == [("turns slack:C1", "doing"), ("outbox slack:C1", "todo")]
    bench.finish.set()
    await stopping


async def test_a_replica_that_was_forgotten_registers_again(bench):
    runner = await bench.runner()
    await bench.until(lambda: query(bench.url, "DELETE FROM procrastinate_workers RETURNING 1"))
    runner.wake(JOB)
    await bench.store.transact((await asyncio.wait_for(bench.begun.get(), 30)).check)


async def test_after_an_outage_the_others_get_time_to_reconnect_before_their_jobs_are_taken(bench, monkeypatch):
    query(bench.url, "INSERT INTO procrastinate_workers (last_heartbeat) VALUES (now() - interval '1 hour')")
    columns = "queue_name, task_name, lock, status, worker_id"
    query(
        bench.url, f"INSERT INTO procrastinate_jobs ({columns}) VALUES ('slack', 'work', 'turns slack:C1', 'doing', 1)"
    )
    look, looks = Queue.get_stalled_jobs, []

    async def counted(*arguments, **options):
        looks.append(1)
        return await look(*arguments, **options)

    monkeypatch.setattr(Queue, "get_stalled_jobs", counted)
    monkeypatch.setattr(replicas, "TIME_TO_RECONNECT", 3600)
    await bench.runner()
    await bench.until(lambda: len(looks) >= 2)
    assert bench.jobs() == [("turns slack:C1", "doing")]
    monkeypatch.setattr(replicas, "TIME_TO_RECONNECT", 0)
    await bench.until(lambda: not bench.jobs())


async def test_a_newer_procrastinates_migrations_are_applied_once(bench, tmp_path, monkeypatch):
    folder = shutil.copytree(SchemaManager.get_migrations_path(), tmp_path / "migrations")
    (folder / "99.00.00_01_pre_new.sql").write_text("CREATE TABLE new (n INTEGER); INSERT INTO new VALUES (7);")
    monkeypatch.setattr(SchemaManager, "get_migrations_path", lambda: folder)
    await asyncio.gather(bench.store.transact(install), bench.store.transact(install))
    assert query(bench.url, "SELECT n FROM new") == [(7,)]


async def test_a_runner_closes_even_if_a_library_swallows_a_cancellation(bench, monkeypatch):
    listening = asyncio.Event()

    async def listen(*_):
        listening.set()
        with contextlib.suppress(asyncio.CancelledError):
            await asyncio.Event().wait()
        await asyncio.Event().wait()

    monkeypatch.setattr("procrastinate.PsycopgConnector.listen_notify", listen)
    runner = await bench.runner()
    await listening.wait()
    await asyncio.wait_for(runner.close(), 30)
    assert query(bench.url, "SELECT 1 FROM procrastinate_workers") == []
