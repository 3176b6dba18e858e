"""When a reminder first fires, and when it fires again."""

import calendar
import itertools
import re
from datetime import datetime, timedelta, tzinfo

from pydantic import TypeAdapter

from bot.core.cron import next_time
from bot.core.records import Reminder
from bot.core.timezones import local_time, parse_zone
from tools._host import ToolError

_DAYS = {"daily": 1, "weekly": 7}


def next_firing(reminder: Reminder, after: float) -> float:
    """By the calendar, so 08:00 stays 08:00 when the clocks change. Missed repeats are skipped."""
    first = datetime.fromisoformat(reminder.first).replace(tzinfo=parse_zone(reminder.timezone))
    if step := _DAYS.get(reminder.repeat):
        firings = ((first + timedelta(days)).timestamp() for days in itertools.count(0, step))
        return next(moment for moment in firings if moment > after)
    if reminder.repeat == "weekdays":
        dates = ["* * MON-FRI"]
    else:  # A month that is too short for the day gets its last one.
        dates = ["L * *"] if first.day == 31 else [f"{first.day} * *", *(["L FEB *"] if first.day > 28 else [])]
    return min(next_time(f"{first.minute} {first.hour} {date}", reminder.timezone, after) for date in dates)


def parse_when(when: str, zone: tzinfo, now: float) -> datetime:
    when = when.strip().upper()
    try:
        if when.startswith("P"):
            moment = _after(when, datetime.fromtimestamp(now, zone))
        elif re.search(r"\d[T ]\d", when):
            moment = datetime.fromisoformat(when)
        else:
            raise ValueError("a date alone does not say when")
        moment = moment.astimezone(zone) if moment.tzinfo else moment.replace(tzinfo=zone)
        if not 2000 < moment.year < 3000:
            raise ValueError("no year that anyone means")
    except (ValueError, OverflowError):
        raise ToolError(
            "write `when` as a date and time (2030-01-31T19:26) or as a delay (PT10M). "
            f"It is now {local_time(now, str(zone))}."
        ) from None
    return moment


def _after(delay: str, now: datetime) -> datetime:
    """Years, months and days follow the calendar, and hours the stopwatch, whatever the clocks do."""
    found = re.fullmatch(r"P(?:(\d+)Y)?(?:(\d+)M)?(?:(\d+)W)?(?:(\d+)D)?(T.+)?", delay)
    if not found:
        raise ValueError("not a delay")
    years, months, weeks, days = (int(number or 0) for number in found.groups()[:4])
    year, month = divmod((now.year + years) * 12 + now.month - 1 + months, 12)
    day = now.replace(year, month + 1, min(now.day, calendar.monthrange(year, month + 1)[1])) + timedelta(
        days + 7 * weeks
    )
    rest = TypeAdapter(timedelta).validate_python(f"P{found[5] or 'T0S'}")
    return datetime.fromtimestamp(day.timestamp() + rest.total_seconds(), now.tzinfo)
