"""The counts and sums of a report. They take the same room however many calls go in, but for the times to decide."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date, datetime, tzinfo
from decimal import Decimal
from math import ceil
from typing import NamedTuple

from bot.chat.report.changes import Change
from bot.chat.report.lines import Line
from bot.chat.report.period import Period
from bot.chat.report.room import LimitRoom
from bot.core.call import CallState
from bot.core.money import Money
from bot.core.texts.report import ReportWords
from bot.core.totals import EXACT


@dataclass
class Sum:
    """A number of calls, and their money in each currency."""

    calls: int = 0
    amounts: dict[str, Decimal] = field(default_factory=dict)
    without_amount: int = 0

    def add(self, money: Money | None) -> None:
        self.calls += 1
        if money:
            self.amounts[money.currency] = EXACT.add(self.amounts.get(money.currency, 0), money.amount)
        else:
            self.without_amount += 1

    @property
    def money(self) -> list[Money]:
        return [Money(self.amounts[currency], currency) for currency in sorted(self.amounts)]

    def in_words(self, say: ReportWords) -> list[str]:
        """Its money, and how many calls that leaves out. Empty if none of them has money."""
        sums = [str(money) for money in self.money]
        return [*sums, say.no_amount.format(count=self.without_amount)] if sums and self.without_amount else sums


@dataclass
class Group:
    """The calls of one rule, requester or approver."""

    asked: Sum = field(default_factory=Sum)
    done: Sum = field(default_factory=Sum)

    def add(self, line: Line) -> None:
        self.asked.add(line.money)
        if line.outcome is CallState.DONE:
            self.done.add(line.money)


class Waits(NamedTuple):
    """Seconds from a request to its decision."""

    median: float
    nine_in_ten: float
    longest: float


class Figures:
    """Adds up the lines of a report. People are counted by account, as names change."""

    def __init__(self, zone: tzinfo) -> None:
        self._zone = zone
        self.whole = Group()
        self.by_outcome: dict[CallState, Sum] = defaultdict(Sum)
        self.by_day: dict[date, Group] = defaultdict(Group)
        self.by_rule: dict[str, Group] = defaultdict(Group)
        self.by_requester: dict[str, Group] = defaultdict(Group)
        self.by_approver: dict[str, Group] = defaultdict(Group)
        self.denials = Counter[str]()
        self.people: dict[str, str] = {}
        """By account, the latest name with its account."""
        self.waits: list[float] = []

    def add(self, line: Line) -> None:
        self.whole.add(line)
        self.by_outcome[line.outcome].add(line.money)
        self.by_day[datetime.fromtimestamp(line.at, self._zone).date()].add(line)
        self.by_rule[line.rule].add(line)
        self.by_requester[line.requester].add(line)
        for account in line.approvers:
            self.by_approver[account].add(line)
        if line.denier:
            self.denials[line.denier] += 1
            self.by_approver.setdefault(line.denier, Group())
        if line.seconds_to_decide is not None:
            self.waits.append(line.seconds_to_decide)
        self.people |= line.people

    def outcomes(self) -> list[tuple[CallState, Sum]]:
        """Those that occur, with `done` first."""
        states = sorted(self.by_outcome, key=lambda state: (state is not CallState.DONE, -self.by_outcome[state].calls))
        return [(state, self.by_outcome[state]) for state in states]

    def typical_waits(self) -> Waits | None:
        """By nearest rank, so each is a wait that occurred. None if nobody decided anything."""
        waits = sorted(self.waits)
        return Waits(*(waits[ceil(share * len(waits)) - 1] for share in (0.5, 0.9, 1))) if waits else None


def busiest_first(groups: dict[str, Group]) -> list[tuple[str, Group]]:
    return sorted(groups.items(), key=lambda item: (-item[1].asked.calls, item[0]))


@dataclass(frozen=True)
class Report:
    """All that a report says, but for its list of every call."""

    period: Period
    zone: tzinfo
    made_at: float
    figures: Figures
    unknowns: Sequence[Line]
    limits: Sequence[LimitRoom]
    changes: Sequence[Change]
    last_entry: int
    last_hash: str

    @property
    def unknown_sum(self) -> Sum:
        total = Sum()
        for line in self.unknowns:
            total.add(line.money)
        return total
