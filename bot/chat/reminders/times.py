"""When a reminder first fires, and when it fires again."""

import calendar
import itertools
import re
import time
from datetime import UTC, datetime, timedelta, tzinfo
from typing import Annotated

from pydantic import AfterValidator, TypeAdapter

from bot.core.cron import next_time
from bot.core.records import Reminder
from bot.core.timezones import parse_zone

_DAYS = {"daily": 1, "weekly": 7}
_WEEKDAYS = ("MONDAY", "TUESDAY", "WEDNESDAY", "THURSDAY", "FRIDAY", "SATURDAY", "SUNDAY")
_UNITS = ("MONTHS?", "W|WEEKS?", "D|DAYS?", "H|HOURS?", "M|MINS?|MINUTES?", "S|SECS?|SECONDS?")
_DELAY = re.compile("IN " + "".join(rf"(?:(\d+) ?(?:{unit}),? ?(?:AND )?)?" for unit in _UNITS))
_ISO_DELAY = re.compile(r"P(?:(\d+)Y)?(?:(\d+)M)?(?:(\d+)W)?(?:(\d+)D)?(T.+)?")
_TIME = r"(?:AT )?(\d\d?)(?:[:.：H](\d\d))? ?(?:([AP])\.?M\.?)?"
_CLOCK = re.compile(rf"(?:(TODAY|TOMORROW|{'|'.join(_WEEKDAYS)}),? )?{_TIME}")
_DATE_AND_CLOCK = re.compile(rf"(\d{{4}}-\d\d-\d\d)(?:T|,? ){_TIME}")
_ISO_MOMENT = re.compile(r"\d[T ]\d\d(:?\d\d(:?\d\d([.,]\d+)?)?)? ?(Z|[+-]\d\d(:?\d\d)?)?$")
"""Only seconds may have a fraction: `fromisoformat` reads 14.30 as two o'clock and 0.3 s."""


def next_firing(reminder: Reminder, after: float) -> float:
    """When a repeating reminder next fires.

    By the calendar, so 08:00 stays 08:00 when the clocks change. Missed repeats are skipped.
    """
    first = datetime.fromisoformat(reminder.first).replace(tzinfo=parse_zone(reminder.timezone))
    if step := _DAYS.get(reminder.repeat):
        firings = ((first + timedelta(days)).timestamp() for days in itertools.count(0, step))
        return next(moment for moment in firings if moment > after)
    if reminder.repeat == "weekdays":
        dates = ["* * MON-FRI"]
    elif first.day == 31:  # A month that is too short for the day gets its last one.
        dates = ["L * *"]
    elif first.day > 28:
        dates = [f"{first.day} * *", "L FEB *"]
    else:
        dates = [f"{first.day} * *"]
    return min(next_time(f"{first.minute} {first.hour} {date}", reminder.timezone, after) for date in dates)


def parse_when(when: str, zone: tzinfo, now: float) -> datetime:
    """The moment that a reminder's `when` names.

    ISO 8601, or a few plain forms. Left to put those into ISO, a small model writes 7:15 as a delay of PT7H15M.
    """
    when = " ".join(when.upper().split())
    when = re.sub(r"(?<=\d[T ]\d\d)\.(\d\d)(?:\.(?=\d\d))?", lambda dots: dots[0].replace(".", ":"), when)
    present = datetime.fromtimestamp(now, zone)
    try:
        if period := _ISO_DELAY.fullmatch(when):
            years, months, weeks, days = map(int, period.groups("0")[:4])
            rest = TypeAdapter(timedelta).validate_python(f"P{period[5] or 'T0S'}")
            moment = _after(present, 12 * years + months, 7 * weeks + days, rest)
        elif delay := _DELAY.fullmatch(when):
            months, weeks, days, hours, minutes, seconds = map(int, delay.groups("0"))
            moment = _after(present, months, 7 * weeks + days, timedelta(hours=hours, minutes=minutes, seconds=seconds))
        elif clock := _CLOCK.fullmatch(when):
            moment = _next(*clock.groups(""), now=present)
        elif (dated := _DATE_AND_CLOCK.fullmatch(when)) and (dated[3] or dated[4]):
            date, *clock_parts = dated.groups("")
            moment = _at(datetime.fromisoformat(date), *clock_parts)
        elif _ISO_MOMENT.search(when):
            moment = datetime.fromisoformat(when)
        else:
            raise ValueError("a date alone does not say when")
        moment = moment.astimezone(zone) if moment.tzinfo else moment.replace(tzinfo=zone)
        if not 2000 < moment.year < 3000:
            raise ValueError("no year that anyone means")
    except (ValueError, OverflowError):
        raise ValueError(
            "write a date and time (YYYY-MM-DDTHH:MM), a time (HH:MM) or a delay (in 10 minutes)"
        ) from None
    return moment


def _readable(when: str) -> str:
    parse_when(when, UTC, time.time())
    return when


When = Annotated[str, AfterValidator(_readable)]
"""Checked with the arguments, so that a wrong form is known to have set nothing, and may be corrected."""


def _at(day: datetime, hour: str, minute: str, half: str) -> datetime:
    """That day at this time. `half` is A, P or, on a clock of 24 hours, empty."""
    if not (minute or half) or (half and not 1 <= int(hour) <= 12):
        raise ValueError("morning or evening is not clear")
    hours = int(hour) % 12 + (12 if half == "P" else 0) if half else int(hour)
    return day.replace(hour=hours, minute=int(minute or 0), second=0, microsecond=0)


def _next(day: str, hour: str, minute: str, half: str, *, now: datetime) -> datetime:
    """The next time that the clock shows this, on that day if one is named."""
    today = _at(now, hour, minute, half)
    if day in ("TODAY", "TOMORROW"):
        return today + timedelta(1) if day == "TOMORROW" else today
    coming = (today, *(today + timedelta(days) for days in range(1, 8)))  # Adding 0 would lose `fold`.
    fitting = (moment for moment in coming if day in ("", _WEEKDAYS[moment.weekday()]))
    return next(moment for moment in fitting if moment.timestamp() > now.timestamp())


def _after(now: datetime, months: int, days: int, rest: timedelta) -> datetime:
    """Months and days follow the calendar, and the rest the stopwatch, whatever the clocks do."""
    year, month = divmod(now.year * 12 + now.month - 1 + months, 12)
    day = now.replace(year, month + 1, min(now.day, calendar.monthrange(year, month + 1)[1])) + timedelta(days)
    start = now if day == now else day  # A sum of dates forgets which pass of the autumn's repeated hour it is.
    return datetime.fromtimestamp(start.timestamp() + rest.total_seconds(), now.tzinfo)
