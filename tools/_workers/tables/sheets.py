"""A CSV file, or each sheet of a workbook, as rows of text. Nothing is left out here, and nothing is rounded."""

import csv
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from itertools import chain, islice
from pathlib import Path
from unicodedata import normalize

from ..documents.cell_formats import formatted, is_code_format, unit_of
from ..documents.formatting import Area
from ..documents.kinds import Kind, guess_encoding, kind_of
from ..documents.markup import Unreadable
from ..documents.workbooks import Worksheet, worksheets
from ..sql.rows import hours
from .choices import SEPARATORS, Choices

MAX_CELL = 1_000_000
MAX_LINES = 3_000_000  # Three times what Excel opens. More would not fit in a query's memory.
_SAMPLE_LINES = 100
_NUMBER = re.compile(r"[-+−($€£¥ ]*(\d[\d.' \xa0\u202f]*(,\d+)?|\d{1,3}(,\d\d\d?)+(\.\d+)?)[-)%$€£¥ ]*")
_UNCLEAR_NUMBER = re.compile(r"\W*[1-9]\d?\d?[.,]\d{3}\W*")


@dataclass
class Sheet:
    rows: Iterator[list[str]]
    title: str = ""
    """Empty for a CSV file."""
    separator: str = ""
    """Empty for a workbook."""
    merged: list[Area] = field(default_factory=list)
    summing_rows: set[int] = field(default_factory=set)
    codes: dict[int, tuple[str, ...]] = field(default_factory=dict)
    """The number formats, by row from 0."""
    units: dict[int, str] = field(default_factory=dict)
    """For each column whose formats show just one currency or unit, that one. Its cells are written without it."""
    stored_fractions: set[int] = field(default_factory=set)
    """The columns in which the rows read so far had a stored number with a point, which is beyond doubt."""
    unclear_texts: dict[int, str] = field(default_factory=dict)
    """By column, a cell of a workbook that holds text such as 1.234, whose mark may set off thousands."""
    notes: list[str] = field(default_factory=list)

    def units_in(self, lines: list[int]) -> dict[int, str]:
        """Those of `units` that these rows show. A rate above the table says nothing of the column below it."""
        shown = _units({self.codes.get(line - 1, ()) for line in lines}) if self.units else {}
        return {column: unit for column, unit in self.units.items() if column in shown}


def read_sheets(path: Path, choices: Choices, notes: list[str]) -> Iterator[Sheet]:
    kind = kind_of(path)
    if kind in (Kind.PDF, Kind.DOCX):
        raise Unreadable("This is a document, not a CSV file or a workbook. read_file reads it.")
    if kind is not Kind.TEXT:
        yield from map(_from_worksheet, worksheets(path, kind, notes))
    elif path.read_bytes().count(b"\n") > MAX_LINES:
        raise Unreadable(f"The file has more than {MAX_LINES:,} lines. Ask for it in smaller parts.")
    elif path.stat().st_size:
        with path.open(encoding=choices.encoding or guess_encoding(path, notes), errors="replace") as file:
            # Without NFC, é spelt in two ways would be two groups.
            yield _from_csv((normalize("NFC", line).replace("\ufeff", "") for line in file), choices.separator)


def _from_csv(lines: Iterator[str], separator: str) -> Sheet:
    """DuckDB's reader is not used for this step. It drops empty lines, and splits `1,5;2,5` at the commas."""
    csv.field_size_limit(MAX_CELL)
    sample = list(islice(lines, _SAMPLE_LINES))
    if sample and re.match(r"\s*<(\?xml|!doctype|html|table)", sample[0], re.IGNORECASE):
        raise Unreadable("This is a web page or XML, whatever its name says. Ask for it to be saved as XLSX or CSV.")
    if sample and (declared := re.match(r'"?sep=(.)"?\W*$', sample[0], re.IGNORECASE)):  # A hint that Excel obeys.
        separator = separator or declared[1]
        sample[0] = "\n"
    separator = separator or max(SEPARATORS.values(), key=lambda candidate: _fit(sample, candidate))
    return Sheet(_csv_rows(chain(sample, lines), separator), separator=separator)


def _fit(lines: list[str], separator: str) -> tuple[int, bool]:
    """Rows of the usual width score, and score again if no cell but a number holds another separator.

    In a tie, a separator wins that splits the rows at all.
    """
    rows: list[list[str]] = []
    with suppress(csv.Error):
        rows += filter(any, csv.reader(lines, delimiter=separator, skipinitialspace=True))
    widths = Counter(map(len, rows))
    usual = max(widths, key=lambda width: (widths[width] * width, width), default=1)
    alike = [row for row in rows if len(row) == usual]
    clean = sum(all(_NUMBER.fullmatch(c) or set(c).isdisjoint(SEPARATORS.values()) for c in row) for row in alike)
    score = len(alike) + clean if usual > 1 or clean == len(rows) else 0
    return score, usual > 1


def _csv_rows(lines: Iterator[str], separator: str) -> Iterator[list[str]]:
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    finished = 0
    try:
        for row in reader:
            finished = reader.line_num
            yield row
    except csv.Error as error:
        raise Unreadable(f"Line {finished + 1} has a stray quotation mark, or too long a cell ({error}).") from None


def _units(rows_of_codes: set[tuple[str, ...]]) -> dict[int, set[str]]:
    units: defaultdict[int, set[str]] = defaultdict(set)
    for codes in rows_of_codes:
        for column, code in enumerate(codes):
            if unit := unit_of(code):
                units[column].add(unit)
    return units


def _from_worksheet(worksheet: Worksheet) -> Sheet:
    formatting = worksheet.formatting
    units = _units(set(formatting.codes.values()))
    sheet = Sheet(iter(()), worksheet.title, merged=formatting.merged, summing_rows=formatting.summing_rows)
    sheet.codes = formatting.codes
    sheet.units = {column: min(found) for column, found in units.items() if len(found) == 1}
    sheet.rows = _worksheet_rows(worksheet, sheet)
    if formatting.hidden_rows:
        sheet.notes.append(f"It has hidden or filtered rows ({len(formatting.hidden_rows)}), which are included.")
    return sheet


def _worksheet_rows(worksheet: Worksheet, sheet: Sheet) -> Iterator[list[str]]:
    """A merged label belongs to each row that it spans. A number stays in the first, or it would be counted twice."""
    areas: defaultdict[int, list[Area]] = defaultdict(list)
    for area in sheet.merged:
        areas[area.top].append(area)
    labels: list[tuple[Area, str]] = []
    for index, cells in enumerate(worksheet.rows):
        row = [_text(value, code, column, sheet) for column, (value, code) in enumerate(cells)]
        labels = [(area, label) for area, label in labels if index <= area.bottom]
        for area, label in labels:
            if area.left < len(row) and any(row):
                row[area.left] = label
        for area in areas.get(index, ()):
            if area.left < len(row) and isinstance(cells[area.left][0], str | datetime):
                labels.append((area, row[area.left]))
        yield row


def _text(value: object, code: str, column: int, sheet: Sheet) -> str:
    match value:
        case str():
            if _UNCLEAR_NUMBER.fullmatch(value):
                sheet.unclear_texts.setdefault(column, value)
            return normalize("NFC", value)
        case bool():
            return str(value).upper()
        case int() | float() if is_code_format(code) and value == int(value):
            return formatted(value, code)
        case int() | float():
            unit = "" if column in sheet.units else unit_of(code)
            number = value * 100 if unit == "%" else value
            if number % 1:
                sheet.stored_fractions.add(column)
            digits = f"{number:.15g}" if number % 1 or abs(number) > 2**53 else str(int(number))
            return f"{digits} {unit}".rstrip()
        case timedelta():
            return hours(value)
    return str(value).removesuffix(" 00:00:00")
