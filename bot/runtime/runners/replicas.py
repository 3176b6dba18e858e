"""The runner for several replicas. The queue, its locks and the heartbeats are Procrastinate's.

Its `Worker` is not used: that stops when the database restarts, and sends no heartbeat while it drains, so that a
payment which it was waiting for would be taken for a crashed one.
"""

import asyncio
import logging
import secrets
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Collection
from contextlib import asynccontextmanager, suppress

from procrastinate.exceptions import ConnectorException
from procrastinate.manager import get_channel_for_queues

from bot.runtime.runners.queue import NUDGES, Queue, hold, install, job_named, open_queue
from bot.runtime.runners.tasks import attempt, cancel, drain
from bot.store.base import Job, Store, Transaction
from bot.store.lease import Lease, LeaseLost, Work
from bot.store.postgres_session import POOL_PATIENCE, reason

log = logging.getLogger(__name__)

HEARTBEAT = 1.0
DEAD_AFTER = 8.0
"""Seconds without a heartbeat."""
TIME_TO_RECONNECT = 5.0
"""After an outage every heartbeat is old. The others get this long to send a new one."""
_OUTAGE = 3.0
"""A gap in our own heartbeats, from which we cannot tell that the others were able to send theirs."""
_CHECK_LASTS = 1.0
_NUDGE_EVERY = 3.0
_RETRY_PAUSE = 0.25
_FORGET_WORKERS_AFTER = 86_400


class JobLease(Lease):
    """A stalled job is deleted and queued anew, never reused. So its id stands for this one attempt."""

    def __init__(self, store: Store, job: Job, job_id: int, worker_id: int) -> None:
        super().__init__()
        self.job, self.job_id = job, job_id
        self._store, self._worker_id = store, worker_id
        self._checked_at = 0.0

    def check(self, tx: Transaction) -> None:
        asked_at = time.time()  # The monotonic clock stands still while a machine is suspended.
        if not hold(tx, self.job, self.job_id, self._worker_id):
            raise LeaseLost
        self._checked_at = asked_at

    async def confirm(self) -> None:
        while abs(time.time() - self._checked_at) > _CHECK_LASTS:
            await self._store.persist(self.check)


@asynccontextmanager
async def open_runner(
    conninfo: str, store: Store, platforms: Collection[str], work: Work
) -> AsyncIterator["ReplicaRunner"]:
    await store.persist(install)
    async with open_queue(conninfo) as queue:
        runner = ReplicaRunner(queue, store, list(platforms), work)
        try:
            yield runner
        finally:
            await runner.close()


class ReplicaRunner:
    def __init__(self, queue: Queue, store: Store, platforms: list[str], work: Work) -> None:
        self._queue, self._store, self._platforms, self._work = queue, store, platforms, work
        # Not from a counter: a restore would wind that back, and two replicas could then get the same id.
        self._worker_id = secrets.randbits(63)
        self._running: dict[JobLease, tuple[JobLease, asyncio.Task[None]]] = {}
        self._to_defer: dict[Job, bool] = {}
        self._news = asyncio.Event()
        self._registered = asyncio.Event()
        self._untidy = self._draining = self._closed = False
        self._beating_since = self._last_beat = -float("inf")
        steps = (self._exchange, self._listen, self._beat, self._free_stalled, self._nudge_all)
        self._services = [asyncio.create_task(self._repeat(step)) for step in steps]

    def wake(self, job: Job) -> None:
        self._nudge(job)
        self._to_defer[job] = True
        self._news.set()

    def ensure(self, job: Job) -> None:
        self._to_defer.setdefault(job, False)
        self._news.set()

    async def stop(self, grace: float) -> None:
        self._draining = True
        await drain(self._running, grace)
        await cancel(task for _, task in self._running.values())

    async def close(self) -> None:
        """Hand back our jobs, so that no other replica has to wait for our heartbeat to grow old."""
        self._closed = True
        # On Python 3.11, `wait_for` in the libraries loses a cancellation that comes together with a notification.
        while services := [service for service in self._services if service.cancel()]:
            await asyncio.wait(services, timeout=_RETRY_PAUSE)
        await cancel(task for _, task in self._running.values())
        with suppress(ConnectorException, TimeoutError):
            async with asyncio.timeout(POOL_PATIENCE):
                await self._queue.delete_finished(self._worker_id, running=())
                await self._queue.unregister_worker(self._worker_id)

    async def _repeat(self, step: Callable[[], Awaitable[None]]) -> None:
        failing = False
        while not self._closed:
            try:
                await step()
                failing = False
            except Exception as error:
                if not failing:
                    log.warning("The job queue is unavailable, trying again: %s", reason(error.__cause__ or error))
                failing = True
                await asyncio.sleep(_RETRY_PAUSE)

    async def _exchange(self) -> None:
        """Give back, queue and take jobs in turn, so that none is on its way to us while we say which we run."""
        await self._registered.wait()
        self._news.clear()
        untidy, self._untidy = self._untidy, False
        jobs, self._to_defer = self._to_defer, {}
        try:
            if untidy:
                await self._queue.delete_finished(self._worker_id, [lease.job_id for lease in self._running])
            if jobs:
                await self._queue.defer(jobs)
            if not self._draining and await self._take():
                return
        except ConnectorException:
            self._untidy = True
            self._to_defer |= {job: True for job, changed in jobs.items() if changed}
            raise
        try:
            async with asyncio.timeout(HEARTBEAT):
                await self._news.wait()
        except TimeoutError:
            self._untidy = True

    async def _take(self) -> bool:
        fetched = await self._queue.fetch_job(self._platforms, self._worker_id)
        if fetched is None or fetched.id is None or fetched.lock is None:
            return False
        lease = JobLease(self._store, job_named(fetched.lock), fetched.id, self._worker_id)
        lease.draining = self._draining
        self._running[lease] = lease, asyncio.create_task(self._run(lease))
        return True

    async def _run(self, lease: JobLease) -> None:
        try:
            await attempt(self._work, lease.job, lease)
        finally:
            del self._running[lease]
            self._untidy = True
            self._news.set()

    async def _listen(self) -> None:
        async def hear(*, channel: str, payload: str) -> None:
            if channel == NUDGES:
                self._nudge(job_named(payload))
            else:
                self._news.set()

        await self._queue.connector.listen_notify(hear, [NUDGES, *get_channel_for_queues(self._platforms)])

    def _nudge(self, job: Job) -> None:
        for lease in self._running:
            if lease.job == job:
                lease.nudged.set()

    async def _nudge_all(self) -> None:
        """A nudge is lost if its sender dies or the listener is reconnecting. This also ends jobs that were taken."""
        await asyncio.sleep(_NUDGE_EVERY)
        for lease in self._running:
            lease.nudged.set()

    async def _beat(self) -> None:
        await self._queue.beat(self._worker_id)
        self._registered.set()
        now = time.monotonic()
        if now - self._last_beat > _OUTAGE:
            self._beating_since = now
        self._last_beat = now
        await asyncio.sleep(HEARTBEAT)

    async def _free_stalled(self) -> None:
        """The journal still has their work as due, so the sweep queues it again."""
        await asyncio.sleep(HEARTBEAT / 2)
        stalled = [job.id for job in await self._queue.get_stalled_jobs(seconds_since_heartbeat=DEAD_AFTER) if job.id]
        now = time.monotonic()
        steady = now - self._last_beat <= _OUTAGE and now - self._beating_since >= TIME_TO_RECONNECT
        if stalled and steady and (count := await self._queue.delete(stalled)):
            log.warning("A replica has sent no heartbeat for %g s. Jobs taken from it: %d", DEAD_AFTER, count)
            await self._queue.prune_stalled_workers(_FORGET_WORKERS_AFTER)
            self._news.set()
