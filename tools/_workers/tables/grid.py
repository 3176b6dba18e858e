"""A sheet's cells as text in DuckDB: the table `grid`, with a row's number and a column for each of the sheet's."""

import csv
import sys
from collections.abc import Iterable, Iterator
from enum import StrEnum
from pathlib import Path
from typing import Any

from duckdb import DuckDBPyConnection
from openpyxl.utils import get_column_letter

from ..documents.markup import NOT_CALCULATED, Unreadable
from .sheets import MAX_CELL, Sheet

MAX_COLUMNS = 500
MISSING = "('-', '–', '—', 'n/a', 'N/A', 'NA', '#N/A', 'NULL', 'null', 'NaN', 'nan', 'None')"
CURRENCY = (
    r"(?:[A-Z]{0,2}\p{Sc}|USD|EUR|GBP|CHF|CNY|RMB|JPY|CAD|AUD|NZD|HKD|SGD|INR|BRL|MXN|ZAR|KRW|SEK|NOK|DKK|PLN|CZK"
    r"|kr\.?|zł|Kč|元|円)"
)
_FIGURE = rf"[-+−( ]*(?:{CURRENCY}[-+−( ]*)?[.,]?\d[-\d.,:'’\pZ]*(?:[eE][-+]\d+)?(?:{CURRENCY}|%)?[-) ]*"
_DATE = r"(?:\d{1,4}[-/.年]\d\d?[-/.月]\d{1,4}日?|\d\d?[- ]\pL{3,9}[- ]\d{2,4}|\pL{3,9} \d\d?, \d{4})(?:[ T]\d.*)?"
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
        self.width = _write(sheet.rows, scratch)
        sources = [f"c{column}" for column in range(self.width)]
        trimmed = [rf"nullif(regexp_replace({c}, '^[\s\pZ]+|[\s\pZ]+$', '', 'g'), '') AS {c}" for c in sources]
        database.execute(
            f"CREATE OR REPLACE TEMP TABLE grid AS SELECT line, length, {', '.join(trimmed)} "
            r"FROM read_csv(?, columns = ?, max_line_size = ?, new_line = '\r\n', auto_detect = false, "
            """header = false, quote = '"', escape = '"', null_padding = true, parallel = false)""",
            [str(scratch), {"line": "INTEGER", "length": "INTEGER"} | dict.fromkeys(sources, "VARCHAR"), 4 * MAX_CELL],
        )
        self.shapes = [""]
        """By row number, so the first is of no row."""
        for line, shape in self.stream(f"SELECT line, rtrim(concat({', '.join(map(_holds, sources))})) FROM grid"):
            self.shapes += [""] * (line - len(self.shapes))
            self.shapes.append(sys.intern(shape))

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

    def keep_as(self, table: str) -> None:
        """Makes a table of the cells, with the sheet's own row numbers and column letters."""
        columns = ", ".join(f"c{column} AS {quoted(letter(column))}" for column in range(self.width))
        self.database.execute(f"CREATE TABLE memory.main.{quoted(table)} AS SELECT line AS row, {columns} FROM grid")


def among(lines: Iterable[int]) -> str:
    """The condition for these rows. They go as one text, since a long list is slow to parse."""
    return f"line IN (SELECT unnest('{list(lines)}'::INTEGER[]))"


def _write(rows: Iterator[list[str]], scratch: Path) -> int:
    """Writes the rows that are not empty as plain CSV, each led by its number and length. Returns the width."""
    width = 1
    with scratch.open("w", encoding="utf-8", errors="replace", newline="") as file:
        writer = csv.writer(file)
        for line, cells in enumerate(rows, 1):
            if not "".join(cells).strip():
                continue
            if len(cells) > width and "".join(cells[width:]).strip():
                width = max(column for column, cell in enumerate(cells, 1) if cell.strip())
                if width > MAX_COLUMNS:
                    raise Unreadable(f"The table has more than {MAX_COLUMNS} columns. Ask for a smaller part.")
            writer.writerow([line, len(cells), *cells[:width]])
    return width


def _holds(cell: str) -> str:
    conditions = {
        Holds.NOTHING: f"{cell} IS NULL",
        Holds.NO_VALUE: f"{cell} IN {MISSING}",
        Holds.YEAR: matches(r"(19|20)\d\d", cell),
        Holds.DATE: matches(_DATE, cell),
        Holds.NUMBER: f"{matches(_FIGURE, cell)} OR ends_with({cell}, '{NOT_CALCULATED}')",
        Holds.LABEL: f"ends_with({cell}, ':') OR ends_with({cell}, '：')",
    }
    cases = " ".join(f"WHEN {condition} THEN '{holds}'" for holds, condition in conditions.items())
    return f"CASE {cases} ELSE '{Holds.WORDS}' END"
