"""The interface between the work on a chat and whatever runs it."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Protocol

from bot.store.base import Job, Transaction


class LeaseLost(Exception):
    """The job was given to another replica."""


class Lease:
    """The right to do one job. In a single process it cannot be lost, so the checks here are empty."""

    def __init__(self) -> None:
        self.nudged = asyncio.Event()
        """Set when the job's records have changed. The holder clears it before reading them."""
        self.draining = False
        """The process is stopping: finish what must not be cut short, and begin nothing."""

    def check(self, tx: Transaction) -> None:
        """Raise LeaseLost, and so roll the transaction back, if the job is no longer ours."""

    async def confirm(self) -> None:
        """Raise LeaseLost if the job may have been given away since the last check, as after a pause."""


Work = Callable[[Job, Lease], Awaitable[None]]


class Runner(Protocol):
    """Runs each job in one place at a time."""

    def wake(self, job: Job) -> None:
        """Something changed: start the job or, if it is running, nudge it."""

    def ensure(self, job: Job) -> None:
        """Start the job unless it is running."""

    async def stop(self, grace: float) -> None:
        """Drain the running jobs, and cancel those that are left after `grace` seconds."""
