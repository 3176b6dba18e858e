"""The bars of a report's charts. The template draws them."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal
from functools import partial, reduce
from itertools import pairwise

from bot.chat.report.figures import Figures, Group, Sum
from bot.core.money import Money
from bot.core.texts.report import ReportWords
from bot.core.totals import EXACT

_MOST_DAYS = 92
"""A longer span gets a bar for each month."""
_MOST_CURRENCIES = 3
_WAIT_BOUNDS = (60, 600, 3600, 4 * 3600, 86_400)


@dataclass(frozen=True)
class Bar:
    label: str
    asked: float
    """As a share of the chart's height."""
    done: float


@dataclass(frozen=True)
class Chart:
    title: str
    top: str
    """What the chart's full height stands for."""
    bars: Sequence[Bar]


def over_time(figures: Figures, first: date, last: date, say: ReportWords) -> list[Chart]:
    """A chart of the calls from the first day to the last, and one for each of the currencies that most days have."""
    by_month = (last - first).days >= _MOST_DAYS
    spans: dict[str, list[Group]] = {}
    for day in (first + timedelta(days) for days in range((last - first).days + 1)):
        groups = spans.setdefault(f"{day:%Y-%m}" if by_month else day.isoformat(), [])
        if day in figures.by_day:
            groups.append(figures.by_day[day])
    unit = say.month if by_month else say.day
    charts = [_chart(say.calls_chart.format(unit=unit), spans, _calls, "{:,}".format)]
    days_with = Counter(currency for group in figures.by_day.values() for currency in group.asked.amounts)
    for currency, _ in days_with.most_common(_MOST_CURRENCIES):
        title = say.money_chart.format(currency=currency, unit=unit)
        charts.append(_chart(title, spans, partial(_amount, currency), partial(Money, currency=currency)))
    return charts


def wait_bands(waits: Sequence[float], say: ReportWords) -> list[tuple[str, int]]:
    """How many decisions took how long."""
    counts = Counter(bisect_right(_WAIT_BOUNDS, seconds) for seconds in waits)
    bounds = [duration(bound, say) for bound in _WAIT_BOUNDS]
    between = (say.between.format(least=least, most=most) for least, most in pairwise(bounds))
    labels = [say.under.format(time=bounds[0]), *between, say.longer]
    return [(label, counts[band]) for band, label in enumerate(labels)]


def duration(seconds: float, say: ReportWords) -> str:
    """A length of time in its largest unit, to one decimal place."""
    units = ((86_400, say.days), (3600, say.hours), (60, say.minutes))
    size, unit = next(((size, unit) for size, unit in units if seconds >= size), (1, say.seconds))
    return unit.format(count=f"{round(seconds / size, 1):g}")


def _chart(
    title: str, spans: Mapping[str, list[Group]], measure: Callable[[Sum], Decimal], worded: Callable[[Decimal], object]
) -> Chart:
    def total(sums: list[Sum]) -> Decimal:
        return reduce(EXACT.add, map(measure, sums), Decimal(0))

    asked = {label: total([group.asked for group in groups]) for label, groups in spans.items()}
    done = {label: total([group.done for group in groups]) for label, groups in spans.items()}
    top = max(*asked.values(), *done.values())

    def share(value: Decimal) -> float:
        return float(value / top) if value > 0 else 0

    return Chart(title, str(worded(top)), [Bar(label, share(asked[label]), share(done[label])) for label in spans])


def _calls(total: Sum) -> Decimal:
    return Decimal(total.calls)


def _amount(currency: str, total: Sum) -> Decimal:
    return total.amounts.get(currency, Decimal(0))
