"""A result as a file in which a spreadsheet takes no text for a formula."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import date, datetime, time
from decimal import Decimal
from itertools import chain, islice
from math import isfinite
from pathlib import Path
from typing import Any

from ..sql.rows import as_csv

MAX_CHARACTERS = 25_000_000
MAX_XLSX_CELLS = 500_000
_MAX_XLSX_TEXT = 32_767
_ROWS_SHOWN = 5
_FORMULA = re.compile(r"\s*[-=+@＝＋－＠]|[\t\r]")
_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
Rows = Iterable[Sequence[Any]]


def export(columns: list[str], rows: Iterator[Sequence[Any]], output: Path, form: str) -> str:
    first = list(islice(rows, _ROWS_SHOWN))
    write = _write_csv if form == "csv" else _write_xlsx
    summary = write(_bounded(chain([columns], first, rows)), output)
    shown = "These are the first rows. " if len(first) == _ROWS_SHOWN else ""
    return f"{as_csv(columns, first)}\n[{shown}{summary}]"


def _bounded(rows: Rows) -> Rows:
    room = MAX_CHARACTERS
    for row in rows:
        room -= sum(len(str(value)) + 1 for value in row)
        if room < 0:
            raise ValueError(f"Not saved: the result has more than {MAX_CHARACTERS:,} characters. Select less.")
        yield row


def _write_csv(rows: Rows, output: Path) -> str:
    count, guarded = -1, 0
    with output.open("w", encoding="utf-8-sig", newline="") as file:  # Excel knows UTF-8 only by that mark.
        writer = csv.writer(file)
        for row in rows:
            cells = [f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value for value in row]
            guarded += cells != list(row)
            count += 1
            writer.writerow(cells)
    note = f" In {guarded}, text that looks like a formula starts with an added '. XLSX needs none." if guarded else ""
    return f"The file has {count} rows.{note}"


def _write_xlsx(rows: Rows, output: Path) -> str:
    from openpyxl import Workbook

    book = Workbook()
    sheet = book.worksheets[0]
    number = 0
    for number, row in enumerate(rows, 1):
        if number * len(row) > MAX_XLSX_CELLS:
            raise ValueError(f"Not saved: a workbook may have {MAX_XLSX_CELLS:,} cells. Save it as CSV.")
        for column, value in enumerate(map(_for_excel, row), 1):
            cell = sheet.cell(number, column, value)
            if isinstance(value, str):
                cell.data_type = "s"  # openpyxl takes =A1 for a formula, and #N/A for an error.
            if number <= 100:  # Excel shows ### for a date or a number that does not fit.
                size = sheet.column_dimensions[cell.column_letter]
                size.width = min(max(size.width, len(str(value)) + 2), 60)
    sheet.freeze_panes = "A2"
    book.save(output)
    return f"The file has {number - 1} rows."


def _for_excel(value: Any) -> Any:
    """As text, whatever Excel would round or has no type for."""
    match value:
        case datetime() | time() if value.tzinfo:
            return str(value)
        case None | date() | time():
            return value
        case float() if isfinite(value):
            return value
        case int() | Decimal() if Decimal(f"{value:.15g}") == value:
            return value
    text = _NOT_IN_XML.sub(lambda found: f"_x{ord(found[0]):04X}_", str(value))
    if len(text) > _MAX_XLSX_TEXT:
        raise ValueError(f"Not saved: a cell of a workbook holds {_MAX_XLSX_TEXT:,} characters. Save it as CSV.")
    return text
