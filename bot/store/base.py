"""Transactions, and the work that they call for once they are committed."""

import logging
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from functools import partial
from typing import Any, NamedTuple, TypeVar

from bot.core.call import Call
from bot.core.retry import Outage, retrying

log = logging.getLogger(__name__)
T = TypeVar("T")
Row = Sequence[Any]


class JobKind(StrEnum):
    """What a job works on. The values stand in the names of queued jobs and of leases."""

    TURNS = "turns"
    OUTBOX = "outbox"
    REPORT = "report"


class Job(NamedTuple):
    """Work on a chat's turns, its outbox or its report."""

    kind: JobKind
    chat: str

    @property
    def name(self) -> str:
        return f"{self.kind} {self.chat}"

    @classmethod
    def named(cls, name: str) -> "Job":
        kind, chat = name.split(" ", 1)
        return cls(JobKind(kind), chat)


class TurnOutcome(StrEnum):
    """How a turn ended."""

    ANSWERED = "answered"
    CUT_SHORT = "cut_short"
    FAILED = "failed"
    STOPPED = "stopped"


class TurnEnded(NamedTuple):
    turn: str
    outcome: TurnOutcome


class CallEnded(NamedTuple):
    call: Call


class TokensSpent(NamedTuple):
    tokens: int


class TurnTimed(NamedTuple):
    """How long an answered turn took."""

    seconds: float


class ReloadAsked(NamedTuple):
    """An admin sent /reload."""

    admin: str


class DirectoryStale(NamedTuple):
    """What is stored about a user group or an account may be out of date. Without a subject, all of it may be."""

    subject: str = ""


Fact = DirectoryStale | TurnEnded | CallEnded | TokensSpent | TurnTimed | ReloadAsked
"""Something that a transaction did. A `WatchedStore` reports it after the commit."""


class StoreUnavailable(Outage):
    """The disk is full, the file is locked or the server is away. Trying again later may work."""


@dataclass
class Transaction:
    """One open transaction, on either database. Its `jobs` are woken and its `facts` reported after the commit."""

    execute: Callable[[str, Sequence[object]], Sequence[Row]]
    now: float
    row_lock: str = ""
    """What a SELECT ends in to lock its rows. SQLite needs nothing, as it has one writer."""
    jobs: dict[Job, None] = field(default_factory=dict)
    """Each once, in the order in which they were added."""
    facts: list[Fact] = field(default_factory=list)
    memo: dict[str, Any] = field(default_factory=dict)
    """What was read once, and holds for the rest of the transaction."""

    @property
    def may_have_replicas(self) -> bool:
        """Whether other servers, whose settings may differ from ours, can be using the store."""
        return bool(self.row_lock)

    def rows(self, sql: str, *values: object) -> Sequence[Row]:
        return self.execute(sql, values)

    def row(self, sql: str, *values: object) -> Row | None:
        return next(iter(self.execute(sql, values)), None)

    def value(self, sql: str, *values: object) -> Any:
        """The first column of the first row, or None if there is no row."""
        row = self.row(sql, *values)
        return row[0] if row else None

    def run(self, sql: str, *values: object) -> None:
        self.execute(sql, values)

    def add_job(self, kind: JobKind, chat: str) -> None:
        self.jobs[Job(kind, chat)] = None

    def lock(self, name: str) -> None:
        """Keep out every other transaction that locks this name, until this one ends."""
        if self.row_lock:
            self.run("SELECT pg_advisory_xact_lock(hashtextextended(?, 1))", name)

    def stop_waiting(self) -> None:
        """From here on, a lock that is taken makes this transaction start again, which frees those that it holds."""
        if self.row_lock:
            self.run("SET LOCAL lock_timeout = '5ms'")


Commit = Callable[[Transaction], None]
"""Records an outcome. It may be applied twice, when the reply to a commit is lost, and must then change nothing."""


class Store(ABC):
    """The database. All that is read or written goes through `transact`."""

    def __init__(self) -> None:
        self.clock: Callable[[], float] = time.time
        self.wake: Callable[[Job], None] = lambda job: None
        """Called after a commit. It only saves time: the sweep finds whatever it misses."""

    @property
    def reachable(self) -> bool:
        """False once nothing has got through for so long that other replicas should take over."""
        return True

    @abstractmethod
    async def transact(self, work: Callable[[Transaction], T]) -> T:
        """Run `work` as one transaction, and return once that is durable.

        `work` is synchronous and runs on the database's thread, so no transaction can wait for a model or a platform.
        """

    async def transact_retrying(self, work: Callable[[Transaction], T]) -> T:
        """Like `transact`, but waits out an outage. `work` may run again after a commit whose reply was lost."""
        warn = partial(log.warning, "The store is unavailable, trying again: %s")
        return await retrying(partial(self.transact, work), StoreUnavailable, longest=2, notify=warn)
