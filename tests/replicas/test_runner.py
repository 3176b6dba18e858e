"""Runners that share a queue, with work that a test steers."""

import asyncio
import contextlib
import math
from collections import Counter
from functools import partial

import pytest
from procrastinate.exceptions import ConnectorException
from procrastinate.jobs import Status
from procrastinate.manager import JobManager

from bot.core.outgoing import notice
from bot.core.records import route_to
from bot.runtime.runners import replicas
from bot.runtime.runners.leader import on_one_replica
from bot.runtime.runners.queue import open_queue
from bot.runtime.runners.tasks import cancel
from bot.store import chats, outbox
from bot.store.base import Job
from bot.store.lease import FencedLease, LeaseLost, prune
from bot.store.postgres import PostgresStore, open_postgres
from bot.store.postgres_connection import conninfo_for
from tests.replicas.fleet import jobs_in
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

    async def queue(self):
        app, _ = await self._stack.enter_async_context(open_queue(conninfo_for(self.url), {}))
        return app

    def jobs(self):
        return jobs_in(self.url)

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


def count_calls(monkeypatch, method):
    """Counts those that worked, by their first argument, which may be a worker's id."""
    usual, calls = getattr(JobManager, method), Counter()

    async def counted(manager, *arguments, **options):
        result = await usual(manager, *arguments, **options)
        calls[arguments[0] if arguments else None] += 1
        return result

    monkeypatch.setattr(JobManager, method, counted)
    return calls


async def test_ensuring_a_running_job_adds_none_and_finished_jobs_are_deleted(bench, monkeypatch):
    first = await bench.runner()
    first.ensure(JOB)
    lease = await bench.begun.get()
    reviews = count_calls(monkeypatch, "get_stalled_jobs")
    second = await bench.runner()
    await bench.until(lambda: reviews.total() >= 4)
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
    manager = (await bench.queue()).job_manager
    [job] = await manager.list_jobs_async()
    await manager.finish_job(job, Status.ABORTED, delete_job=True)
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
    assert await bench.store.transact(paused.claim) == 2
    assert await bench.store.transact(partial(paused.claim, outdated=3)) == 2
    await bench.store.transact(later.check)


async def test_a_run_that_left_the_queue_before_its_claim_does_no_work(bench):
    later = FencedLease(bench.store, JOB, token=2)
    await bench.store.transact(later.claim)
    bench.finish.set()
    await (await bench.runner())._claim_and_work(FencedLease(bench.store, JOB, token=1))
    assert bench.begun.empty()
    await bench.store.transact(later.check)


async def test_a_chat_is_served_after_the_ids_of_the_queue_have_started_again(bench):
    before = FencedLease(bench.store, JOB, token=5000)
    await bench.store.transact(before.claim)
    (await bench.runner()).wake(JOB)
    lease = await asyncio.wait_for(bench.begun.get(), 30)
    await bench.store.transact(lease.check)
    with pytest.raises(LeaseLost):
        await bench.store.transact(before.check)


async def test_only_the_leases_of_strangers_who_are_owed_nothing_are_pruned(bench):
    kept = [JOB, OTHER_JOB, Job("outbox", "slack:D1")]
    await bench.store.transact(partial(chats.lock, chat=JOB.chat))
    await bench.store.transact(partial(outbox.add, route=route_to("slack:D1"), body=notice("No")))
    for job in [*kept, Job("outbox", "slack:D2")]:
        await bench.store.transact(FencedLease(bench.store, job, token=1).claim)
    await bench.store.transact(prune)
    left = await bench.store.transact(lambda tx: tx.rows("SELECT job FROM leases"))
    assert {Job.named(name) for (name,) in left} == set(kept)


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
    beats, left = count_calls(monkeypatch, "update_heartbeat"), count_calls(monkeypatch, "unregister_worker")
    runner = await bench.runner()
    runner.wake(JOB)
    lease = await bench.begun.get()
    await bench.until(lambda: beats)
    [old] = beats
    fail_once(monkeypatch, "fetch_job", after_it_worked=False)
    await bench.until(lambda: len(beats) == 2)
    runner.wake(OTHER_JOB)
    await bench.begun.get()
    before = beats[old]
    await bench.until(lambda: beats[old] > before)
    await bench.store.transact(lease.check)
    bench.finish.set()
    await bench.until(lambda: old in left)


async def test_a_draining_replica_takes_no_job_and_goes_on_with_its_heartbeat(bench, monkeypatch):
    runner = await bench.runner()
    runner.wake(JOB)
    lease = await bench.begun.get()
    stopping = asyncio.create_task(runner.stop(grace=60))
    await lease.nudged.wait()
    beats = count_calls(monkeypatch, "update_heartbeat")
    await bench.until(lambda: beats)
    runner.wake(OTHER_JOB)
    await bench.until(lambda: beats.total() >= 3 and len(bench.jobs()) == 2)
    assert lease.draining
    assert bench.jobs() == [("turns slack:C1", "doing"), ("outbox slack:C1", "todo")]
    bench.finish.set()
    await stopping


async def test_a_replica_that_closes_hands_back_its_jobs(bench):
    runner = await bench.runner()
    runner.wake(JOB)
    await bench.begun.get()
    await runner.close()
    assert bench.jobs() == []


async def test_a_replica_that_was_forgotten_registers_again(bench):
    runner = await bench.runner()
    manager = (await bench.queue()).job_manager
    while not await manager.prune_stalled_workers(seconds_since_heartbeat=0):
        await asyncio.sleep(0.02)
    runner.wake(JOB)
    await bench.store.transact((await asyncio.wait_for(bench.begun.get(), 30)).check)


async def test_after_an_outage_the_others_get_time_to_reconnect_before_their_jobs_are_taken(bench, monkeypatch):
    app = await bench.queue()
    await app.configure_task("work", queue="slack", lock=JOB.name).defer_async()
    assert await app.job_manager.fetch_job(["slack"], await app.job_manager.register_worker())
    monkeypatch.setattr(replicas, "DEAD_AFTER", 0)
    reviews = count_calls(monkeypatch, "get_stalled_jobs")
    monkeypatch.setattr(replicas, "TIME_TO_RECONNECT", 3600)
    await bench.runner()
    await bench.until(lambda: reviews.total() >= 2)
    assert bench.begun.empty()
    monkeypatch.setattr(replicas, "TIME_TO_RECONNECT", 0)
    assert (await asyncio.wait_for(bench.begun.get(), 30)).job == JOB


async def test_a_replica_that_reaches_the_queue_but_not_its_store_gives_up_its_jobs_and_its_duty(bench, monkeypatch):
    monkeypatch.setattr(replicas, "TIME_TO_RECONNECT", 0)
    leading = asyncio.create_task(on_one_replica(conninfo_for(bench.url), bench.store, "busy", asyncio.Event().wait))
    (await bench.runner()).wake(JOB)
    await bench.begun.get()
    locks = "SELECT 1 FROM pg_locks JOIN pg_stat_activity USING (pid) WHERE locktype = 'advisory' AND datname = current_database()"  # noqa: E501
    await bench.until(lambda: query(bench.url, f"{locks} AND backend_xmin IS NULL"))  # It does not hold up vacuum.

    monkeypatch.setattr(PostgresStore, "reachable", False)
    await bench.until(lambda: bench.jobs() == [("turns slack:C1", "todo")] and not query(bench.url, locks))
    monkeypatch.setattr(PostgresStore, "reachable", True)
    await asyncio.wait_for(bench.begun.get(), 30)
    await bench.until(lambda: query(bench.url, locks))
    await cancel([leading])
