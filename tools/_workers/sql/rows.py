"""The result of a query, as CSV of bounded size."""

import csv
import io
from collections.abc import Iterable
from datetime import timedelta

MAX_ROWS = 200
MAX_CHARACTERS = 12_000
MAX_CELL = 2000


def as_csv(columns: list[str], rows: Iterable[Iterable[object]]) -> str:
    text = _line(columns)
    if len(text) > MAX_CHARACTERS:
        raise ValueError("The result has too many columns. Select fewer.")
    count = 0
    for row in rows:
        line = _line(row)
        if count == MAX_ROWS or len(text) + len(line) > MAX_CHARACTERS:
            return f"{text}[Cut after {count} rows; there are more. Aggregate, select fewer columns or use OFFSET.]"
        text += line
        count += 1
    return text.removesuffix("\n") if count else f"{text}[No rows.]"


def hours(length: timedelta) -> str:
    """As in 37:30:00, which Python would write as a day and a rest."""
    whole, rest = divmod(abs(length), timedelta(hours=1))
    return f"{'-' if length < timedelta() else ''}{whole}:{str(rest).removeprefix('0:')}"


def _line(values: Iterable[object]) -> str:
    line = io.StringIO()
    csv.writer(line, lineterminator="\n").writerow(map(_cell, values))
    return line.getvalue()


def _cell(value: object) -> str:
    if isinstance(value, bytes):
        return f"x'{value.hex()}'" if len(value) <= 32 else f"[{len(value):,} bytes]"
    if isinstance(value, timedelta):
        return hours(value)
    if isinstance(value, str) and len(value) > MAX_CELL:
        return f"{value[:MAX_CELL]}[cut from {len(value):,} characters; use substr]"
    return "NULL" if value is None else str(value)
