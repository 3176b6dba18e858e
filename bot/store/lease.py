"""The interface between the work on a chat and whatever runs it."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from typing import Protocol

from bot.store.base import Job, Store, Transaction

_CHECK_LASTS = 1.0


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


class FencedLease(Lease):
    """A replica's lease. Each run of a job has a higher token than the last, and storing it shuts that one out."""

    def __init__(self, store: Store, job: Job, token: int) -> None:
        super().__init__()
        self.job = job
        self._store = store
        self.token = token
        self._checked_at = 0.0

    @property
    def unchecked_for(self) -> float:
        return abs(time.time() - self._checked_at)  # The monotonic clock stands still while a machine is suspended.

    def claim(self, tx: Transaction, outdated: int = 0) -> int:
        """Try to take the job. Returns the token that has it now: ours, unless a higher one is not `outdated`."""
        tx.run(
            "INSERT INTO leases VALUES (?, ?) ON CONFLICT (job) DO UPDATE SET token = excluded.token"
            " WHERE leases.token <= excluded.token OR leases.token = ?",
            *(self.job.name, self.token, outdated),
        )
        return int(tx.value("SELECT token FROM leases WHERE job = ?", self.job.name))

    def check(self, tx: Transaction) -> None:
        """Raise LeaseLost unless our token has the job.

        The row lock keeps the next claim waiting until this transaction has ended.
        """
        asked_at = time.time()
        if not tx.row("SELECT 1 FROM leases WHERE job = ? AND token = ? FOR SHARE", self.job.name, self.token):
            raise LeaseLost
        self._checked_at = asked_at

    async def confirm(self) -> None:
        while self.unchecked_for > _CHECK_LASTS:
            await self._store.transact_retrying(self.check)


def prune(tx: Transaction) -> None:
    """Delete the leases of outboxes that have neither a chat nor a message.

    A refusal to a stranger leaves a lease, but no chat. With the token named, one claimed meanwhile is kept.
    """
    tx.run(
        "DELETE FROM leases WHERE (job, token) IN (SELECT job, token FROM leases"
        " WHERE NOT EXISTS (SELECT 1 FROM chats WHERE id = substr(leases.job, length('outbox ') + 1))"
        " AND NOT EXISTS (SELECT 1 FROM outbox WHERE 'outbox ' || chat = leases.job) AND job LIKE 'outbox %')"
    )


Work = Callable[[Job, Lease], Awaitable[None]]


class Runner(Protocol):
    """Runs each job in one place at a time."""

    def wake(self, job: Job) -> None:
        """Something changed: start the job or, if it is running, nudge it."""

    def ensure(self, job: Job) -> None:
        """Start the job unless it is running."""

    async def stop(self, grace: float) -> None:
        """Drain the running jobs, and cancel those that are left after `grace` seconds."""
