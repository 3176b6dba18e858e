"""Cron expressions: when they next match, and what they mean in plain words."""

from collections.abc import Collection, Sequence
from datetime import UTC, datetime
from itertools import groupby
from typing import TYPE_CHECKING

from bot.core.timezones import parse_zone

if TYPE_CHECKING:
    from cronsim import CronSim

_LONGEST = 200
_WEEKDAYS = [f"周{name}" for name in "日一二三四五六日"]


def next_time(cron: str, zone: str, after: float) -> float:
    """When an expression next matches, in this time zone.

    A fixed time of day comes once, also where the clocks skip or repeat it. Raises ValueError.
    """
    # In the second pass of a repeated hour, cronsim starts with the times of the first.
    for moment in _parse(cron, datetime.fromtimestamp(after, parse_zone(zone))):
        if moment.timestamp() > after:
            return moment.timestamp()
    raise ValueError("no date ever matches it")


def in_words(cron: str, language: str) -> str:
    parsed = _parse(cron, datetime.now(UTC))
    return f"{_chinese_days(parsed)} {_chinese_times(parsed)}" if language == "zh" else parsed.explain()


def _parse(cron: str, start: datetime) -> "CronSim":
    from cronsim import CronSim, CronSimError

    if len(cron) > _LONGEST or len(cron.split()) != 5:  # cronsim would take a sixth, for seconds.
        raise ValueError(f"it must have five fields, in at most {_LONGEST} characters")
    try:
        return CronSim(cron, start)
    except CronSimError as error:
        raise ValueError(str(error).lower()) from None


def _chinese_days(cron: "CronSim") -> str:
    """cronsim explains only in English."""
    *_, day, month, weekday = cron.parts
    ends = {cron.LAST: "最后一天", cron.LAST_WEEKDAY: "最后一个工作日"}
    dates = _spans(cron.days - ends.keys(), [f"{number}日" for number in range(32)])
    dates += [name for end, name in ends.items() if end in cron.days]
    weekdays = _spans({each % 7 or 7 for each in cron.weekdays if isinstance(each, int)}, _WEEKDAYS)
    for number, nth in sorted(each for each in cron.weekdays if isinstance(each, tuple)):
        weekdays.append(f"月的{'最后一' if nth == cron.LAST else f'第{nth}'}个{_WEEKDAYS[number]}")
    conditions = [f"每月{'、'.join(dates)}"] * (day != "*") + [f"每{'、每'.join(weekdays)}"] * (weekday != "*")
    months = "、".join(_spans(cron.months, [f"{number}月" for number in range(13)]))
    days = ("，且须是" if cron.day_and else "，以及").join(conditions) or "每天"
    return days if month == "*" else f"{days}（仅限{months}）"


def _chinese_times(cron: "CronSim") -> str:
    if len(cron.hours) * len(cron.minutes) <= 6:
        return "、".join(f"{hour:02}:{minute:02}" for hour in sorted(cron.hours) for minute in sorted(cron.minutes))
    hours = "、".join(_spans(cron.hours, [f"{number}点" for number in range(24)]))
    minutes = "、".join(_spans(cron.minutes, [str(number) for number in range(60)]))
    return (
        f"{'每小时' if len(cron.hours) == 24 else hours}的{'每分钟' if len(cron.minutes) == 60 else f'第{minutes}分'}"
    )


def _spans(numbers: Collection[int], names: Sequence[str]) -> list[str]:
    """Their names, with three or more in a row as one span."""
    spans = []
    for _, pairs in groupby(enumerate(sorted(numbers)), lambda pair: pair[1] - pair[0]):
        run = [names[number] for _, number in pairs]
        spans += [f"{run[0]}至{run[-1]}"] if len(run) > 2 else run
    return spans
