"""Prometheus metrics. A transaction notes what it did, and that is counted once it has been committed."""

import math
from collections.abc import Callable
from typing import TYPE_CHECKING, get_args

from bot.store import vitals
from bot.store.base import CallEnded, Fact, Outcome, Store, T, TokensSpent, Transaction, TurnEnded

if TYPE_CHECKING:
    from tools._host import Toolbox

_SECONDS = (0.25, 0.5, 1, 2, 4, 8, 15, 30, 60, 120, 300)


class CountingStore(Store):
    """Stands in front of the store while metrics are on."""

    CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8"

    def __init__(self, store: Store, toolbox: "Toolbox") -> None:
        from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

        super().__init__()
        self.clock = lambda: store.clock()
        self._store = store
        self._toolbox = toolbox
        self._registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self._turns = Counter("countersign_turns", "Turns that ended.", ["outcome"], registry=registry)
        for outcome in get_args(Outcome):  # A series that begins at 1 hides its first increase from an alert.
            self._turns.labels(outcome)
        self._seconds = Histogram(
            "countersign_turn_seconds",
            "From a message to its stored answer, for turns that needed no approval.",
            buckets=_SECONDS,
            registry=registry,
        )
        self._tokens = Counter("countersign_tokens", "Tokens that the model read and wrote.", registry=registry)
        self._calls = Counter("countersign_tool_calls", "Calls that ended.", ["tool", "outcome"], registry=registry)
        self._backlog = [
            Gauge("countersign_open_turns", "Messages that are still to be answered.", registry=registry),
            Gauge("countersign_waiting_approvals", "Calls that wait for an admin.", registry=registry),
            Gauge("countersign_outbox_depth", "Messages that are still to be sent.", registry=registry),
        ]

    async def transact(self, work: Callable[[Transaction], T]) -> T:
        def noting(tx: Transaction) -> tuple[T, list[Fact], list[float | None]]:
            result = work(tx)
            answered = (fact.turn for fact in tx.facts if isinstance(fact, TurnEnded) and fact.outcome == "answered")
            return result, tx.facts, [vitals.own_time(tx, turn) for turn in answered]

        result, facts, durations = await self._store.transact(noting)
        for fact in facts:
            self._count(fact)
        for seconds in durations:
            if seconds is not None:
                self._seconds.observe(seconds)
        return result

    def report(self, backlog: vitals.Backlog | None) -> bytes:
        """Without a backlog, as the store is away, its gauges read NaN."""
        from prometheus_client import generate_latest

        for gauge, value in zip(self._backlog, backlog or [math.nan] * len(self._backlog), strict=True):
            gauge.set(value)
        return generate_latest(self._registry)

    def _count(self, fact: Fact) -> None:
        match fact:
            case TurnEnded(outcome=outcome):
                self._turns.labels(outcome).inc()
            case CallEnded(call):
                # A model or a program can invent names without end, and each would be a time series for ever.
                name = "(action)" if call.is_action else call.tool if self._toolbox.find(call.tool) else "(none)"
                self._calls.labels(name, call.state).inc()
            case TokensSpent(tokens):
                self._tokens.inc(max(0, tokens))
