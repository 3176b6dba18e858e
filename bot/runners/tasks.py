"""The runner for one process: a task for each job that has work, and none for the rest."""

import asyncio
import contextlib
import logging

from bot.runners.base import Lease, Work
from bot.store.base import Job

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
        for lease, _ in self._running.values():
            lease.draining = True
            lease.nudged.set()
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(grace):
                while self._running:
                    await asyncio.wait([task for _, task in self._running.values()])
        self._stopped = True
        left = [task for _, task in self._running.values()]
        for task in left:
            task.cancel()
        await asyncio.gather(*left, return_exceptions=True)

    async def _run(self, job: Job, lease: Lease) -> None:
        try:
            await self._work(job, lease)
            while lease.nudged.is_set():
                await self._work(job, lease)
        except Exception:
            log.exception("Work on the %s of %s failed, and will be tried again", job.kind, job.chat)
            await asyncio.sleep(_PAUSE_AFTER_ERROR)
        finally:
            del self._running[job]
