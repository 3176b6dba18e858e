"""Reads a column as dates, times or durations, if its values can be read in only one way."""

import re
from datetime import UTC, datetime
from time import strptime

from .column import Column
from .grid import matches

_TIMES = ("", " %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p")
_SHORT_DATE = r"(?:\d\d?[-/]\d\d?[-/]\d\d|\d\d\.\d\d\.\d\d|\d\d?[-/.]\d\d?[-/.]\d{4})(?: .*)?"
_OFFSET = r"(:\d\d(?:\.\d+)?) ?(Z|UTC|[-+]\d\d(?::?\d\d)?)$"
_LONG_DATE = r"\d{4}[-/.年]\d\d?[-/.月]\d\d?日?(?:[ T]\d\d?:[\d:.]+ ?(?:Z|UTC|[-+]\d\d(?::?\d\d)?)?)?"
_NAMED_MONTHS = ["%d-%b-%y", "%d-%b-%Y", "%d %b %y", "%d %b %Y", "%d %B %Y", "%b %d, %Y", "%B %d, %Y"]
_AS_ISO = r"regexp_replace(v, '^(\d+)\D(\d+)\D(\d+)日?', '\1-\2-\3')"
_LOCAL_TIME = rf"""coalesce(
    CASE WHEN length(v) <= 19 AND NOT regexp_matches(v, ':.*[-+]') THEN try_cast(v AS TIMESTAMP) END,
    try_cast(regexp_replace({_AS_ISO}, '{_OFFSET}', '\1') AS TIMESTAMP)
)"""
_YEARS_AHEAD = 10


def is_date(reading: str) -> str:
    """Where years of two digits and of four are mixed, %Y takes 30 for the year 30."""
    return f"coalesce(year({reading}) > 999, false)"


def date_readings(example: str, order: str) -> list[str]:
    """The readings with the year first, with the day or the month first, and with the month's name."""
    slashed = "replace(replace(v, '.', '/'), '-', '/')"
    orders = [order] if order else ["%d/%m", "%m/%d"]
    short = [_parsed(slashed, [f"{each}/%y", f"{each}/%Y"], re.sub("[-.]", "/", example)) for each in orders]
    return [
        f"CASE WHEN {matches(_LONG_DATE)} THEN {_LOCAL_TIME} END",
        *(f"CASE WHEN {matches(_SHORT_DATE)} THEN {reading} END" for reading in short),
        _parsed("v", _NAMED_MONTHS, example),
    ]


def date_reading(column: Column, fitting: list[str]) -> str | None:
    """`fitting` are the readings under which every value is a date."""
    reading = fitting[0]
    # With points between them, the day always comes first.
    if len(fitting) > 1 and (found := column.find(f"v NOT LIKE '%.%' AND {reading} != {fitting[1]}")):
        column.note(f"stays text, as {found} may have the day or the month first. Ask, then give dates=dmy or mdy")
        return None
    if short := column.find(r"NOT regexp_matches(v, '\d{4}')"):
        latest = datetime.now(UTC).year + _YEARS_AHEAD
        if found := column.find(rf"NOT regexp_matches(v, '\d{{4}}') AND year({reading}) NOT BETWEEN 2000 AND {latest}"):
            column.note(f"stays text, as {found} does not show its century. Ask, then add it and use strptime()")
            return None
        (day,) = column.one(f"SELECT ({reading})::DATE FROM {column.values} WHERE line = {short.line}")
        column.note(f"{short} does not show its century, and is read as {day}")
    has_times = column.find(f"contains(v, ':') AND ({reading})::TIME != '00:00'")
    return f"({reading})::{'TIMESTAMP' if has_times else 'DATE'}"


def utc_reading(column: Column) -> str | None:
    """For times with differing offsets, the reading that makes them comparable. The column itself stays local."""
    if not column.find(f"regexp_matches(v, '{_OFFSET}')"):
        return None
    (offsets,) = column.aggregate(f"list(DISTINCT regexp_extract(v, '{_OFFSET}', 2))")
    if len(offsets) == 1:
        column.note(f"times are as written, with the offset {offsets[0]}")
        return None
    column.note("times are as written, with differing offsets. To sort or subtract, use the column that ends in _utc")
    with_seconds = rf"regexp_replace({_AS_ISO}, '([ T]\d\d?:\d\d) ?([-+ZU])', '\1:00\2')"
    tight = rf"regexp_replace({with_seconds}, '{_OFFSET}', '\1\2')"
    moment = f"try_cast(replace({tight}, 'UTC', 'Z') AS TIMESTAMPTZ)::TIMESTAMP"
    return f"CASE WHEN regexp_matches(v, '{_OFFSET}') THEN {moment} END"


def duration_reading(column: Column) -> str | None:
    """A time of day is read so too, as the time since midnight."""
    if column.all(matches(r"-?\d{1,6}:[0-5]\d:[0-5]\d(?:\.\d{1,6})?")):
        column.note("to add these up, use to_seconds(sum(epoch(column)))")
        return "try_cast(v AS INTERVAL)"
    if column.all(matches(r"-?\d+(?::[0-5]\d){1,2}")):
        column.note(
            f"stays text, as {column.find(matches('[^:]*:[^:]*'))} may be hours and minutes, or minutes and seconds. "
            "A cast to INTERVAL reads hours and minutes"
        )
    return None


def _parsed(value: str, dates: list[str], example: str) -> str:
    """A format that fails is slow, so the example's is tried first."""
    formats = [date + time for date in dates for time in _TIMES]
    return f"try_strptime({value}, {sorted(formats, key=lambda form: not _fits(example, form))})"


def _fits(text: str, form: str) -> bool:
    try:
        return bool(strptime(text, form))
    except ValueError:
        return False
