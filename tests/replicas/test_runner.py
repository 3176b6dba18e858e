"""Runners that share a queue, with work that a test steers."""

import asyncio
import contextlib
import math

import pytest
from procrastinate.exceptions import ConnectorException
from procrastinate.manager import JobManager

from bot.runtime.runners import replicas
from bot.runtime.runners.leader import on_one_replica
from bot.runtime.runners.tasks import cancel
from bot.store.base import Job
from bot.store.lease import FencedLease, LeaseLost
from bot.store.postgres import PostgresStore, open_postgres
from bot.store.postgres_connection import conninfo_for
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

    def workers(self):
        return dict(query(self.url, "SELECT id, last_heartbeat FROM procrastinate_workers"))

    async def until(self, found):
        async with asyncio.timeout(30):
            while not found():
                await asyncio.sleep(0.02)

    async def _work(self, job, lease):
        self.begun.put_nowait(lease)
        await self.finish.wait()
        lease.nudged.clear()


@pytest.fixture
async def bench(postgres_url, monkeypatch):
    monkeypatch.setattr(replicas, "_NUDGE_EVERY", math.inf)  # So that a nudge can only have come from a wake.
    async with open_postgres(postgres_url) as store, contextlib.AsyncExitStack() as stack:
        yield Bench(postgres_url, store, stack)


def fail_once(monkeypatch, method, after_it_worked):
    """Returns a list that the lost result is added to."""
    usual, lost = getattr(JobManager, method), []

    async def failing(*arguments, **options):
        if lost:
            return await usual(*arguments, **options)
        if result := not after_it_worked or await usual(*arguments, **options):
            lost.append(result)
            raise ConnectorException
        return None

    monkeypatch.setattr(JobManager, method, failing)
    return lost


def count_reviews(monkeypatch):
    look, looks = JobManager.get_stalled_jobs, []

    async def counted(*arguments, **options):
        looks.append(1)
        return await look(*arguments, **options)

    monkeypatch.setattr(JobManager, "get_stalled_jobs", counted)
    return looks


async def test_ensuring_a_running_job_adds_none_and_finished_jobs_are_deleted(bench, monkeypatch):
    first = await bench.runner()
    first.ensure(JOB)
    lease = await bench.begun.get()
    reviews = count_reviews(monkeypatch)
    second = await bench.runner()
    await bench.until(lambda: len(reviews) >= 4)
    for number, runner in enumerate([first, second]):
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
    await bench.until(lambda: runner.ensure(JOB) or not bench.begun.empty())
    new = await bench.begun.get()

    monkeypatch.setattr("bot.store.lease._CHECK_LASTS", 0.3)
    await asyncio.sleep(0.3)
    with pytest.raises(LeaseLost):
        await old.confirm()
    with pytest.raises(LeaseLost):
        await bench.store.transact(old.check)
    await new.confirm()


async def test_a_run_that_was_paused_before_its_claim_cannot_shut_out_a_later_one(bench):
    paused, later = FencedLease(bench.store, JOB, token=1), FencedLease(bench.store, JOB, token=2)
    await bench.store.transact(later.claim)
    with pytest.raises(LeaseLost):
        await bench.store.transact(paused.claim)
    await bench.store.transact(later.check)


async def test_a_job_that_was_fetched_in_a_reply_that_never_came_does_not_block_its_chat(bench, monkeypatch):
    runner = await bench.runner()
    runner.wake(OTHER_JOB)  # It keeps the heartbeat of the failed worker going.
    await bench.begun.get()
    lost = fail_once(monkeypatch, "fetch_job", after_it_worked=True)
    await asyncio.sleep(0.3)
    runner.wake(JOB)
    assert (await asyncio.wait_for(bench.begun.get(), 30)).job == JOB
    assert lost


async def test_a_job_whose_end_could_not_be_reported_does_not_block_its_chat(bench, monkeypatch):
    lost = fail_once(monkeypatch, "finish_job", after_it_worked=False)
    bench.finish.set()
    (await bench.runner()).wake(JOB)
    await bench.until(lambda: lost and not bench.jobs())


async def test_a_job_outlives_its_worker_with_a_heartbeat_while_a_new_worker_takes_others(bench, monkeypatch):
    runner = await bench.runner()
    runner.wake(JOB)
    lease = await bench.begun.get()
    [old] = bench.workers()
    fail_once(monkeypatch, "fetch_job", after_it_worked=False)
    await bench.until(lambda: len(bench.workers()) == 2)
    runner.wake(OTHER_JOB)
    await bench.begun.get()
    beat = bench.workers()[old]
    await bench.until(lambda: bench.workers()[old] > beat)
    await bench.store.transact(lease.check)
    bench.finish.set()
    await bench.until(lambda: old not in bench.workers())


async def test_a_draining_replica_takes_no_job_and_goes_on_with_its_heartbeat(bench):
    runner = await bench.runner()
    runner.wake(JOB)
    lease = await bench.begun.get()
    stopping = asyncio.create_task(runner.stop(grace=60))
    await lease.nudged.wait()
    for _ in range(2):
        before = bench.workers()
        await bench.until(lambda: bench.workers() != before)  # noqa: B023
        runner.wake(OTHER_JOB)
    await bench.until(lambda: len(bench.jobs()) == 2)
    assert lease.draining
    assert bench.jobs() == [("turns slack:C1", "doing"), ("outbox slack:C1", "todo")]
    bench.finish.set()
    await stopping


async def test_a_replica_that_closes_hands_back_its_jobs(bench):
    runner = await bench.runner()
    runner.wake(JOB)
    await bench.begun.get()
    await runner.close()
    assert (bench.jobs(), bench.workers()) == ([], {})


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
    reviews = count_reviews(monkeypatch)
    monkeypatch.setattr(replicas, "TIME_TO_RECONNECT", 3600)
    await bench.runner()
    await bench.until(lambda: len(reviews) >= 2)
    assert bench.begun.empty()
    monkeypatch.setattr(replicas, "TIME_TO_RECONNECT", 0)
    assert (await asyncio.wait_for(bench.begun.get(), 30)).job == JOB


async def test_a_replica_that_reaches_the_queue_but_not_its_store_gives_up_its_jobs_and_its_duty(bench, monkeypatch):
    monkeypatch.setattr(replicas, "TIME_TO_RECONNECT", 0)
    leading = asyncio.create_task(on_one_replica(conninfo_for(bench.url), bench.store, "busy", asyncio.Event().wait))
    (await bench.runner()).wake(JOB)
    await bench.begun.get()
    locks = "SELECT 1 FROM pg_locks JOIN pg_stat_activity USING (pid) WHERE locktype = 'advisory' AND datname = current_database()"  # noqa: E501
    await bench.until(lambda: query(bench.url, locks))

    monkeypatch.setattr(PostgresStore, "reachable", False)
    await bench.until(lambda: bench.jobs() == [("turns slack:C1", "todo")] and not query(bench.url, locks))
    monkeypatch.setattr(PostgresStore, "reachable", True)
    await asyncio.wait_for(bench.begun.get(), 30)
    await bench.until(lambda: query(bench.url, locks))
    await cancel([leading])
