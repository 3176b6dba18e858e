"""A sheet's cells as text in DuckDB: the table `grid`, with a row's number and a column for each of the sheet's."""

import csv
import re
import sys
from collections.abc import Iterable, Iterator
from enum import StrEnum
from functools import lru_cache
from itertools import pairwise
from pathlib import Path
from typing import Any

from duckdb import DuckDBPyConnection
from openpyxl.utils import get_column_letter

from ..documents.markup import NOT_CALCULATED, Unreadable
from .sheets import MAX_CELL, Sheet

MAX_COLUMNS = 500
_NO_VALUES = ("-", "–", "—", "n/a", "N/A", "NA", "#N/A", "NULL", "null", "NaN", "nan", "None")
MISSING = str(_NO_VALUES)
CURRENCY = (
    r"(?:[A-Z]{0,2}[$¢-¥₠-₿฿￡￥]|USD|EUR|GBP|CHF|CNY|RMB|JPY|CAD|AUD|NZD|HKD|SGD|INR|BRL|MXN|ZAR|KRW|SEK|NOK|DKK|PLN"
    r"|CZK|kr\.?|zł|Kč|元|円)"
)
_NUMBER = rf"[-+−(\s]*(?:{CURRENCY}[-+−(\s]*)?[.,]?\d[-\d.,:'’\s]*(?:[eE][-+]\d+)?(?:{CURRENCY}|%)?[-)]?"
_DATE = r"(?:\d{1,4}[-/.年]\d\d?[-/.月]\d{1,4}日?|\d\d?[- ][^\W\d]{3,9}[- ]\d{2,4}|\w{3,9} \d\d?, \d{4})(?:[ T]\d.*)?"
_FIGURE = re.compile(rf"(?P<YEAR>(?:19|20)\d\d)|(?P<DATE>{_DATE})|(?P<NUMBER>{_NUMBER})")
_LONGEST_FIGURE = 50
_CITED_ROWS = 5


class Holds(StrEnum):
    """What a cell holds. A row's shape is one of these letters for each cell, up to its last filled one."""

    NOTHING = " "
    WORDS = "w"
    LABEL = ":"
    """Words that end in a colon."""
    NUMBER = "n"
    YEAR = "y"
    DATE = "d"
    NO_VALUE = "-"


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def matches(pattern: str, value: str = "v") -> str:
    return f"regexp_full_match({value}, {literal(pattern)})"


def letter(column: int) -> str:
    return get_column_letter(column + 1)


class Grid:
    def __init__(self, database: DuckDBPyConnection, sheet: Sheet, scratch: Path) -> None:
        self.database = database
        self.sheet = sheet
        self.shapes = _write(sheet.rows, scratch)
        """By row number, so the first is of no row."""
        self.width = max(map(len, self.shapes)) or 1
        columns = {"line": "INTEGER", "length": "INTEGER"} | {f"c{column}": "VARCHAR" for column in range(self.width)}
        database.execute(
            r"CREATE TEMP TABLE grid AS FROM read_csv(?, columns = ?, max_line_size = ?, new_line = '\r\n', "
            """auto_detect = false, header = false, quote = '"', escape = '"', """
            "null_padding = true, parallel = false)",
            [str(scratch), columns, 4 * MAX_CELL],
        )

    def stream(self, query: str) -> Iterator[Any]:
        result = self.database.execute(query)
        while batch := result.fetchmany(10_000):
            yield from batch

    def rows(self, lines: Iterable[int]) -> dict[int, list[str]]:
        """The cells of those of these rows that are not empty."""
        found = self.stream(f"SELECT * EXCLUDE (length) FROM grid WHERE {among(lines)}")
        return {line: [cell or "" for cell in cells] for line, *cells in found}

    def cite(self, lines: list[int], most: int = _CITED_ROWS) -> str:
        """Rows by their numbers and what they hold, for a note."""
        rows = self.rows(lines[:most]).items()
        cited = ", ".join(f"row {line} ({' | '.join(filter(None, cells))[:80]!r})" for line, cells in rows)
        return f"{cited} and {len(lines) - most} more, up to row {lines[-1]}" if len(lines) > most else cited

    def only(self, lines: list[int]) -> str:
        """The condition for these rows, which may be a million. It lists those between them that are not wanted."""
        if not lines:
            return "false"
        between = (line for above, below in pairwise(lines) for line in range(above + 1, below))
        skipped = [line for line in between if self.shapes[line]]
        return f"line BETWEEN {lines[0]} AND {lines[-1]}" + (f" AND NOT {among(skipped)}" if skipped else "")

    def keep_as(self, table: str) -> None:
        """Makes a table of the cells, with the sheet's own row numbers and column letters."""
        columns = ", ".join(f"c{column} AS {quoted(letter(column))}" for column in range(self.width))
        self.database.execute(f"CREATE TABLE memory.main.{quoted(table)} AS SELECT line AS row, {columns} FROM grid")


def among(lines: Iterable[int]) -> str:
    """The condition for these rows. They go as one text, since a long list is slow to parse."""
    return f"line IN (SELECT unnest('{list(lines)}'::INTEGER[]))"


def _write(rows: Iterator[list[str]], scratch: Path) -> list[str]:
    """Writes the rows that are not empty as plain CSV, each led by its number and length. Returns the shapes."""
    shapes = [""]
    with scratch.open("w", encoding="utf-8", errors="replace", newline="") as file:
        writer = csv.writer(file)
        for line, row in enumerate(rows, 1):
            cells = list(map(str.strip, row))
            shape = "".join(map(_holds, cells)).rstrip()
            if len(shape) > MAX_COLUMNS:
                raise Unreadable(f"The table has more than {MAX_COLUMNS} columns. Ask for a smaller part.")
            if shape:
                writer.writerow([line, len(cells), *cells[: len(shape)]])
            shapes.append(sys.intern(shape))
    return shapes


@lru_cache(10_000)
def _holds(cell: str) -> Holds:
    if not cell:
        return Holds.NOTHING
    if len(cell) != 4 and cell.replace(".", "", 1).isdecimal():  # Spares most figures the slow way.
        return Holds.NUMBER
    if cell in _NO_VALUES:
        return Holds.NO_VALUE
    if len(cell) <= _LONGEST_FIGURE and (figure := _FIGURE.fullmatch(cell)):
        return Holds[str(figure.lastgroup)]
    if cell.endswith(NOT_CALCULATED):
        return Holds.NUMBER
    return Holds.LABEL if cell.endswith((":", "：")) else Holds.WORDS
