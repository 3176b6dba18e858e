"""The runner for one process: a task for each job that has work, and none for the rest."""

import asyncio
import contextlib
import logging
from collections.abc import Collection, Coroutine, Iterable
from typing import Any

from bot.store.base import Job
from bot.store.lease import Lease, LeaseLost, Work

log = logging.getLogger(__name__)
_PAUSE_AFTER_ERROR = 5


class TaskRunner:
    def __init__(self, work: Work) -> None:
        self._work = work
        self._running: dict[Job, tuple[Lease, asyncio.Task[None]]] = {}
        self._draining = self._stopped = False

    def wake(self, job: Job) -> None:
        if job in self._running:
            self._running[job][0].nudged.set()
        self.ensure(job)

    def ensure(self, job: Job) -> None:
        if job not in self._running and not self._stopped:
            lease = Lease()
            lease.draining = self._draining
            self._running[job] = lease, asyncio.create_task(self._run(job, lease))

    async def stop(self, grace: float) -> None:
        self._draining = True
        await drain(self._running.values(), grace)
        self._stopped = True
        await cancel(task for _, task in self._running.values())

    async def _run(self, job: Job, lease: Lease) -> None:
        try:
            await work_on(self._work, job, lease)
        finally:
            del self._running[job]


async def work_on(work: Work, job: Job, lease: Lease) -> None:
    """Do a job, and again for as long as it was nudged meanwhile.

    What a failure leaves undone is still due in the store, where the sweep finds it.
    """
    try:
        await work(job, lease)
        while lease.nudged.is_set():
            await work(job, lease)
    except LeaseLost:
        log.warning("Another replica has taken over the %s of %s", job.kind, job.chat)
    except Exception:
        log.exception("Work on the %s of %s failed, and will be tried again", job.kind, job.chat)
        await asyncio.sleep(_PAUSE_AFTER_ERROR)


async def drain(running: Collection[tuple[Lease, asyncio.Task[None]]], grace: float) -> None:
    """Ask the jobs to finish, and wait until they have left `running` or the time is up."""
    for lease, _ in running:
        lease.draining = True
        lease.nudged.set()
    with contextlib.suppress(TimeoutError):
        async with asyncio.timeout(grace):
            while running:
                await asyncio.wait([task for _, task in running])


async def cancel(tasks: Iterable[asyncio.Task[Any]]) -> None:
    cancelled = [task for task in tasks if task.cancel()]
    await asyncio.gather(*cancelled, return_exceptions=True)


async def first_to_end(*services: Coroutine[Any, Any, object]) -> None:
    """Run the services until one ends, and then cancel the rest. Raises what that one raised."""
    tasks = [asyncio.create_task(service) for service in services]
    try:
        ended, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
    for task in ended:
        task.result()
