"""Prometheus metrics. A transaction notes what it did, and that is counted once it has been committed."""

import math
from typing import TYPE_CHECKING

from bot.core.call import Call, CallState
from bot.store import vitals
from bot.store.base import CallEnded, Fact, TokensSpent, TurnEnded, TurnOutcome, TurnTimed

if TYPE_CHECKING:
    from tools._host import Toolbox

_ACTION = "(action)"
_SECONDS = (0.25, 0.5, 1, 2, 4, 8, 15, 30, 60, 120, 300)


class Metrics:
    """The counters and gauges that /metrics serves."""

    CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8"

    def __init__(self, toolbox: "Toolbox") -> None:
        from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

        self._toolbox = toolbox
        self._registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self._turns = Counter("countersign_turns", "Turns that ended.", ["outcome"], registry=registry)
        for outcome in TurnOutcome:  # A series that begins at 1 hides its first increase from an alert.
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
            Gauge("countersign_open_unknowns", "Unknown outcomes that nobody has resolved.", registry=registry),
        ]

    def report(self, backlog: vitals.Backlog | None) -> bytes:
        """The body of /metrics. Without a backlog, as the store is away, its gauges read NaN."""
        from prometheus_client import generate_latest

        # At each report, as an MCP server's tools may come late.
        for label in (_ACTION, *(tool.name for tool in self._toolbox.offered())):
            self._calls.labels(label, CallState.UNKNOWN)
        for gauge, value in zip(self._backlog, backlog or [math.nan] * len(self._backlog), strict=True):
            gauge.set(value)
        return generate_latest(self._registry)

    def count(self, fact: Fact) -> None:
        match fact:
            case TurnEnded(outcome=outcome):
                self._turns.labels(outcome).inc()
            case CallEnded(call):
                self._calls.labels(self._tool_label(call), call.state).inc()
            case TurnTimed(seconds):
                self._seconds.observe(seconds)
            case TokensSpent(tokens):
                self._tokens.inc(max(0, tokens))

    def _tool_label(self, call: Call) -> str:
        """The label for a call's tool.

        A model or a program can invent names without end, and each would be a time series for ever.
        """
        if call.is_action:
            return _ACTION
        return call.tool if self._toolbox.find(call.tool) else "(none)"
