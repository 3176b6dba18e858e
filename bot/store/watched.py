"""Hearing of calls as they end, without asking the database."""

from collections.abc import Callable

from bot.core.records import Call
from bot.store.base import CallEnded, Fact, Store, T, Transaction


class WatchedStore(Store):
    """Stands in front of a store, and reports each call that this process ends, once that is committed."""

    def __init__(self, store: Store, report: Callable[[Call], None]) -> None:
        super().__init__()
        self.clock = store.clock
        store.wake = lambda job: self.wake(job)
        self._store = store
        self._report = report

    async def transact(self, work: Callable[[Transaction], T]) -> T:
        def noting(tx: Transaction) -> tuple[T, list[Fact]]:
            return work(tx), tx.facts

        result, facts = await self._store.transact(noting)
        for fact in facts:
            if isinstance(fact, CallEnded):
                self._report(fact.call)
        return result
