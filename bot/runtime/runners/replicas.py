"""The runner for several replicas: Procrastinate's worker, and a supervisor around it.

A worker stops at the first database error, and sends no heartbeat while it waits for its last jobs. A payment among
them would then be taken for a crashed one. So those jobs run on, we send their heartbeat, and a new worker starts.
"""

import asyncio
import logging
import math
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Collection
from contextlib import asynccontextmanager, suppress
from functools import partial

from procrastinate import App, JobContext
from procrastinate.app import WorkerOptions
from procrastinate.exceptions import AlreadyEnqueued, ConnectorException
from procrastinate.jobs import Job as QueuedJob
from procrastinate.jobs import Status
from psycopg_pool import AsyncConnectionPool

from bot.core.records import platform_of
from bot.core.retry import backoff
from bot.runtime.runners.queue import open_queue
from bot.runtime.runners.tasks import cancel, drain, work_on
from bot.store.base import Job, Store, StoreUnavailable
from bot.store.lease import FencedLease, Work
from bot.store.postgres_connection import DEADLINE, reason

log = logging.getLogger(__name__)

HEARTBEAT = 1.0
DEAD_AFTER = 8.0
"""Seconds without a heartbeat."""
TIME_TO_RECONNECT = 7.0
"""After an outage every heartbeat is old. The others get this long to send a new one."""
_OUTAGE = 3.0
"""A gap between our own reviews, after which we cannot tell that the others were able to send heartbeats."""
_NUDGE_EVERY = 3.0
"""In case a replica died between storing a change and announcing it."""
_WORKER_OPTIONS: WorkerOptions = {
    "concurrency": 10_000,
    "delete_jobs": "always",
    "fetch_job_polling_interval": 0.1,  # Nothing announces that the job ahead of a waiting one has ended.
    "install_signal_handlers": False,
    "shutdown_graceful_timeout": 0,  # It then cancels `_run` at once, which is how we hear that it stops.
    "stalled_worker_timeout": 86_400,  # Forgetting a worker frees its jobs, with no time to reconnect.
    "update_heartbeat_interval": HEARTBEAT,
}


@asynccontextmanager
async def open_runner(
    conninfo: str, store: Store, platforms: Collection[str], work: Work
) -> AsyncIterator["ReplicaRunner"]:
    async with open_queue(conninfo, _WORKER_OPTIONS) as (app, pool):
        runner = ReplicaRunner(app, pool, store, list(platforms), work)
        try:
            yield runner
        finally:
            await runner.close()


class ReplicaRunner:
    """Runs jobs through a queue that all replicas share.

    There is a queue for each platform. A job's name is both its locks: at most one runs, and one waits.
    """

    def __init__(self, app: App, pool: AsyncConnectionPool, store: Store, platforms: list[str], work: Work) -> None:
        self._app = app
        self._pool = pool
        self._store = store
        self._platforms = platforms
        self._work = work
        self._task = app.task(name="work", pass_context=True)(self._run)
        self._running: dict[int | None, tuple[FencedLease, asyncio.Task[None]]] = {}
        self._workers: set[asyncio.Task[None]] = set()
        self._worker_id: int | None = None
        self._to_defer: dict[Job, None] = {}
        self._woken = asyncio.Event()
        self._queued: set[str | None] = set()
        self._strays: set[int | None] = set()
        self._connected_since = self._last_review = -math.inf
        self._draining = False
        self._supervisor = asyncio.create_task(self._repeat(self._supervise))
        self._services = [asyncio.create_task(self._repeat(step)) for step in (self._defer, self._review)]

    def wake(self, job: Job) -> None:
        leases = [lease for lease, task in self._running.values() if lease.job == job and not task.done()]
        for lease in leases:
            lease.nudged.set()
        if not leases:
            self._enqueue(job)

    def ensure(self, job: Job) -> None:
        if job.name not in self._queued:
            self._enqueue(job)

    async def stop(self, grace: float) -> None:
        self._draining = True
        await cancel([self._supervisor])
        await drain(self._running.values(), grace)
        await cancel(task for _, task in self._running.values())

    async def close(self) -> None:
        """A worker that ends hands back its jobs, so that nobody has to wait for its heartbeat to grow old."""
        await self.stop(grace=0)
        for service in self._services:
            service.cancel()
        await asyncio.wait([*self._services, *self._workers], timeout=DEADLINE)

    async def _repeat(self, step: Callable[[], Awaitable[None]]) -> None:
        failures = 0
        while True:
            try:
                await step()
                failures = 0
            except Exception as error:
                failures += 1
                if failures == 1:
                    log.warning("The job queue is unavailable, trying again: %s", reason(error))
                await self._pool.drain()  # What broke one connection has probably broken the others.
                await asyncio.sleep(backoff(failures, longest=HEARTBEAT))

    async def _supervise(self) -> None:
        """Run one worker, until it stops or the store is out of reach."""
        if not self._store.reachable:
            log.warning("This replica cannot reach its store, and leaves its jobs to the others")
        while not self._store.reachable:  # noqa: ASYNC110
            await asyncio.sleep(HEARTBEAT / 4)
        stopping = asyncio.Event()
        self._worker_id = None
        worker = asyncio.create_task(self._work_until_error(stopping))
        self._workers.add(worker)
        worker.add_done_callback(self._workers.remove)
        try:
            while self._store.reachable and not stopping.is_set():  # noqa: ASYNC110
                await asyncio.sleep(HEARTBEAT / 4)
        finally:
            worker.cancel()
        if self._store.reachable:
            raise ConnectionError("the worker has stopped")

    async def _work_until_error(self, stopping: asyncio.Event) -> None:
        try:
            await self._app.run_worker_async(queues=self._platforms, additional_context={"stopping": stopping})
        except Exception as error:
            log.info("The worker failed: %s", reason(error))
        stopping.set()

    async def _run(self, context: JobContext) -> None:
        """Work on a job that the worker has fetched.

        A job is never retried, but deleted and queued anew. So its id can be the token of this one run.
        """
        queued = context.job
        lease = FencedLease(self._store, Job.named(queued.lock or ""), token=queued.id or 0)
        lease.draining = self._draining
        self._worker_id = queued.worker_id
        task = asyncio.create_task(self._claim_and_work(lease))
        self._running[queued.id] = lease, task
        try:
            await asyncio.wait([task])
        except asyncio.CancelledError:
            context.additional_context["stopping"].set()
            await asyncio.wait([task])
        finally:
            del self._running[queued.id]

    async def _claim_and_work(self, lease: FencedLease) -> None:
        # One try only: after an outage the database may be a restored one, in which tokens have been wound back.
        with suppress(StoreUnavailable, ConnectorException):
            holder = await self._store.transact(lease.claim)
            # No later run begins while ours is in the queue. So the queue's ids have started again, and that is old.
            if holder != lease.token and await self._is_queued(lease):
                holder = await self._store.transact(partial(lease.claim, outdated=holder))
            if holder == lease.token:
                await work_on(self._work, lease.job, lease)

    async def _is_queued(self, lease: FencedLease) -> bool:
        return any(await self._app.job_manager.list_jobs_async(id=lease.token, lock=lease.job.name))

    def _enqueue(self, job: Job) -> None:
        self._queued.add(job.name)
        self._to_defer[job] = None
        self._woken.set()

    async def _defer(self) -> None:
        """Put the woken jobs in the queue.

        A job that gets lost here is still due in the store, where the sweep finds it.
        """
        await self._woken.wait()
        while self._to_defer:
            del self._to_defer[job := next(iter(self._to_defer))]
            deferrer = self._task.configure(queue=platform_of(job.chat), lock=job.name, queueing_lock=job.name)
            # Procrastinate asserts that the server words this refusal in English.
            with suppress(AlreadyEnqueued, AssertionError):
                await deferrer.defer_async()
        self._woken.clear()

    async def _review(self) -> None:
        """Keep our jobs alive and up to date, and queue anew those that nobody is working on."""
        manager = self._app.job_manager
        jobs = list(await manager.list_jobs_async())
        self._queued = {job.lock for job in jobs}
        # A job that waits behind one of ours is how another replica tells us of a change.
        waiting = {job.lock for job in jobs if job.status == Status.TODO.value}
        for lease, _ in self._running.values():
            if lease.job.name in waiting or lease.unchecked_for > _NUDGE_EVERY:
                lease.nudged.set()
        workers = {job.worker_id for job in jobs if job.id in self._running}
        for worker_id in filter(None, workers):
            await manager.update_heartbeat(worker_id)
        ours = [job for job in jobs if job.worker_id and job.worker_id in workers | {self._worker_id}]
        for job in self._abandoned(ours) + await self._stalled(ours):
            await manager.finish_job(job, Status.ABORTED, delete_job=True)
            self._enqueue(Job.named(job.lock or ""))
        await asyncio.sleep(HEARTBEAT / 2)

    def _abandoned(self, ours: list[QueuedJob]) -> list[QueuedJob]:
        """Our jobs that nothing here ran at this review or the last.

        Fetched in a reply that never came, or finished in a request that never arrived. One look cannot tell.
        """
        before = self._strays
        self._strays = {job.id for job in ours if job.id not in self._running}
        return [job for job in ours if job.id in before and job.id in self._strays]

    async def _stalled(self, ours: list[QueuedJob]) -> list[QueuedJob]:
        """The jobs of replicas whose heartbeat has stopped, and our own if we cannot reach the store."""
        stalled = list(await self._app.job_manager.get_stalled_jobs(seconds_since_heartbeat=DEAD_AFTER))
        now = time.monotonic()
        if now - self._last_review > _OUTAGE:
            self._connected_since = now
        self._last_review = now
        if now - self._connected_since < TIME_TO_RECONNECT:
            return []
        if stalled:
            log.warning("A replica has sent no heartbeat for %g s. Jobs taken from it: %d", DEAD_AFTER, len(stalled))
        return stalled if self._store.reachable else stalled + ours
