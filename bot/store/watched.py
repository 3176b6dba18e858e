"""Hearing what this process's transactions did, without asking the database."""

from collections.abc import Callable

from bot.core.call import Call
from bot.store import vitals
from bot.store.base import CallEnded, Fact, Job, Store, T, Transaction, TurnEnded, TurnOutcome, TurnTimed

Report = Callable[[Fact], None]


class WatchedStore(Store):
    """Stands in front of a store, and reports the facts of each transaction once it is committed.

    With `time_turns` it also reports how long each answered turn took, which costs a read.
    """

    def __init__(self, store: Store, report: Report, time_turns: bool = False) -> None:
        self._store = store
        self._report = report
        self._time_turns = time_turns

    @property
    def clock(self) -> Callable[[], float]:
        return self._store.clock

    @clock.setter
    def clock(self, clock: Callable[[], float]) -> None:
        self._store.clock = clock

    @property
    def wake(self) -> Callable[[Job], None]:
        return self._store.wake

    @wake.setter
    def wake(self, wake: Callable[[Job], None]) -> None:
        self._store.wake = wake

    @property
    def reachable(self) -> bool:
        return self._store.reachable

    async def transact(self, work: Callable[[Transaction], T]) -> T:
        def with_facts(tx: Transaction) -> tuple[T, list[Fact]]:
            result = work(tx)
            times = _times_of_answered_turns(tx) if self._time_turns else []
            return result, [*tx.facts, *times]

        result, facts = await self._store.transact(with_facts)
        for fact in facts:
            self._report(fact)
        return result


def on_call_ended(note: Callable[[Call], None]) -> Report:
    """A report that passes on each call that ends, and nothing else."""

    def report(fact: Fact) -> None:
        if isinstance(fact, CallEnded):
            note(fact.call)

    return report


def _times_of_answered_turns(tx: Transaction) -> list[TurnTimed]:
    ended = [fact for fact in tx.facts if isinstance(fact, TurnEnded)]
    answered = [fact.turn for fact in ended if fact.outcome is TurnOutcome.ANSWERED]
    times = [vitals.own_time(tx, turn) for turn in answered]
    return [TurnTimed(seconds) for seconds in times if seconds is not None]
