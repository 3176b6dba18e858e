"""Gives each column the type that all its values have. Where they have two readings, it stays text as written.

DuckDB's own guess looks at a sample, takes one decimal mark for granted, and picks an order for 01/02/2030 in silence.
"""

from collections.abc import Iterator

from ..documents.markup import NOT_CALCULATED
from .choices import Choices
from .column import Column, Found
from .grid import CURRENCY, MISSING, matches
from .numbers import IS_WHOLE, MARKS, decimal_mark, is_number, number_reading
from .sheets import Sheet
from .times import date_reading, date_readings, duration_reading, is_date, utc_reading

_SAMPLE = 100


def typed(columns: list[Column], sheet: Sheet, choices: Choices) -> Iterator[tuple[str, str]]:
    """The name and the SQL of each column of the table."""
    whole = {column.index for column in columns if column.all(IS_WHOLE)}  # The commonest kind is told in one pass.
    marks = {c.index: [m for m in MARKS if c.index in whole or c.all(is_number(m))] for c in columns}
    shown = {
        fitting[0] for index, fitting in marks.items() if len(fitting) == 1 and index not in sheet.stored_fractions
    }
    for column in columns:
        fitting = marks[column.index]
        if choices.decimal in fitting and column.index not in sheet.stored_fractions:
            fitting = [choices.decimal]
        in_utc = None
        if not (first := column.find("true")):
            reading = None
        elif column.index in whole:
            reading = "try_cast(v AS BIGINT)"
        elif fitting:
            mark = decimal_mark(column, fitting, sheet, shown)
            reading = number_reading(column, mark) if mark else None
        elif reading := _other_reading(column, first, choices):
            in_utc = utc_reading(column)
        if reading:
            _note_losses(column, sheet)
        yield column.name, column.read_as(reading) if reading else column.source
        if in_utc:
            yield f"{column.name}_utc", column.read_as(in_utc)


def _other_reading(column: Column, first: Found, choices: Choices) -> str | None:
    if column.all("lower(v) IN ('true', 'false')"):
        return "try_cast(v AS BOOLEAN)"
    if column.is_named_as_code and not column.find(r"regexp_matches(v, '^\d{4}-\d\d-\d\d')"):
        return None
    readings = date_readings(first.value, choices.dates)
    if fitting := [reading for reading in readings if column.all(is_date(reading))]:
        return date_reading(column, fitting)
    if duration := duration_reading(column):
        return duration
    _explain_text(column, readings)
    return None


def _note_losses(column: Column, sheet: Sheet) -> None:
    """Says what the typed values no longer show."""
    if missing := column.one(f"SELECT line, {column.source} AS v FROM data WHERE v IN {MISSING} LIMIT 1"):
        column.note(f"values such as {Found(*missing)} are read as NULL")
    if column.unit:
        column.note("percentages are fractions, so 5% is 0.05" if column.unit == "%" else f"in {column.unit}")
    area = next((area for area in sheet.merged if area.left == column.index and area.bottom > area.top), None)
    if area and column.one(f"FROM data WHERE line = {area.bottom + 1} AND {column.source} IS NULL"):
        column.note(f"a number merged over several rows, as in row {area.top + 1}, stands only in the first")


def _explain_text(column: Column, dates: list[str]) -> None:
    """For a column that looks like numbers or dates, names the value that is in the way."""
    kinds = [("number", is_number(mark)) for mark in MARKS] + [("date", is_date(date)) for date in dates]
    shares = ", ".join(f"avg(({condition})::INT)" for _, condition in kinds)
    found = column.one(f"SELECT {shares} FROM (FROM {column.values} LIMIT {_SAMPLE})")
    if formula := column.find(f"ends_with(v, '{NOT_CALCULATED}')"):
        column.note(f"{formula} is a formula with no saved value. Ask for the file to be saved in Excel")
    elif max(found) >= 0.5:
        kind, condition = kinds[found.index(max(found))]
        column.note(f"stays text, as {column.find(f'NOT ({condition})')} is not a {kind} like the others")
    elif (column.is_named_as_currency or column.all(matches(CURRENCY))) and column.aggregate("min(v) != max(v)")[0]:
        column.note("holds several currencies. Sum each apart")
    elif column.all(matches(r"-?\d[\d.,]* \D{1,8}")):
        column.note(f"stays text, as {column.find('true')} has a currency or unit. Sum each unit apart")
