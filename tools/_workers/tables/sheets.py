"""Finds the table in a CSV file or a sheet: its separator, its header, and the rows that are not data."""

import csv
import io
import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, dropwhile, islice, starmap
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple
from unicodedata import normalize

from ..documents.markup import Unreadable
from ..documents.pages import guess_encoding, is_package, package_kind

MAX_COLUMNS = 500
MAX_CELL = 1_000_000
_SAMPLE_ROWS = 100
_TITLE_ROWS = 10
_FOOTER_ROWS = 6
_SEPARATORS = "\t;|,"  # In a tie the comma loses, as it is the one most often found inside a cell.
_NUMBER = re.compile(r"[-+($€£¥ ]*\d[\d.,' \xa0\u202f]*[-)%$€£¥ ]*")
_YEAR = re.compile(r"(19|20)\d\d")
_TOTAL = re.compile(
    r"((grand |sub-?)?totals?|totale|totaal|sum|(gesamt|zwischen)?summe|gesamt(ergebnis)?|итого)(?![a-z])"
    r"|[合总總小][计計]",
    re.IGNORECASE,
)


class Sheet(NamedTuple):
    title: str
    """Empty for a CSV file."""
    separator: str
    """Empty for a workbook."""
    rows: Iterator[list[str]]


class Row(NamedTuple):
    number: int
    cells: list[str]

    @property
    def filled(self) -> list[str]:
        return [cell.strip() for cell in self.cells if cell.strip()]

    @property
    def reach(self) -> int:
        return max(index for index, cell in enumerate(self.cells, 1) if cell.strip())

    @property
    def has_figures(self) -> bool:
        """Years are common as the names of columns."""
        return any(_NUMBER.fullmatch(cell) and not _YEAR.fullmatch(cell) for cell in self.filled)

    def __str__(self) -> str:
        return f"row {self.number} ({' | '.join(self.filled)[:80]!r})"


def read_sheets(file: BinaryIO, notes: list[str]) -> Iterator[Sheet]:
    start = file.read(8)
    file.seek(0)
    if not start:
        return
    if is_package(start) and package_kind(file) == "xlsx":
        from ..documents.excel import read_values

        yield from (Sheet(title, "", rows) for title, rows in read_values(file, notes))
    elif is_package(start) or start.startswith(b"%PDF-"):
        raise Unreadable("This is a document, not a CSV or XLSX file. read_file reads it.")
    else:
        encoding = guess_encoding(file, [])
        if not encoding.startswith(("ascii", "utf")):
            notes.append(f"The encoding was guessed as {encoding}. If letters look wrong, ask for a file in UTF-8.")
        file.seek(0)
        lines = io.TextIOWrapper(file, encoding, errors="replace")
        yield _read_csv(normalize("NFC", line) for line in lines)  # Or é, spelt in two ways, would be two groups.


def _read_csv(text: Iterator[str]) -> Sheet:
    csv.field_size_limit(MAX_CELL)
    lines = [line.replace("\ufeff", "") for line in islice(text, _SAMPLE_ROWS)]
    if lines and (declared := re.match(r'"?sep=(.)"?\W*$', lines[0], re.IGNORECASE)):  # A hint that Excel obeys.
        separator, lines[0] = declared[1], "\n"
    else:
        separator = max(_SEPARATORS, key=lambda candidate: _fit(lines, candidate))
    return Sheet("", separator, _csv_rows(chain(lines, text), separator))


def _fit(lines: list[str], separator: str) -> int:
    """Rows of the usual width score, and score again if no cell but a number holds another separator."""
    rows: list[list[str]] = []
    with suppress(csv.Error):
        rows += filter(any, csv.reader(lines, delimiter=separator, skipinitialspace=True))
    width = _usual([len(row) for row in rows] or [1])
    alike = [row for row in rows if len(row) == width]
    clean = sum(all(_NUMBER.fullmatch(cell) or set(cell).isdisjoint(_SEPARATORS) for cell in row) for row in alike)
    return len(alike) + clean if width > 1 or clean == len(rows) else 0


def _csv_rows(lines: Iterator[str], separator: str) -> Iterator[list[str]]:
    reader, finished = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True), 0
    try:
        for row in reader:
            finished = reader.line_num
            yield row
    except csv.Error as error:
        raise Unreadable(f"Line {finished + 1} has a stray quotation mark, or too long a cell ({error}).") from None


def _usual(counts: list[int]) -> int:
    times = Counter(counts)
    return max(times, key=lambda count: (times[count], count))


def copy_table(sheet: Sheet, path: Path, notes: list[str]) -> list[str]:
    """Writes the data as plain CSV, each row led by its number, and notes what is left out. Returns the header."""
    rows = enumerate(sheet.rows, 1)
    if not (sample := list(islice((row for row in starmap(Row, rows) if row.filled), _SAMPLE_ROWS))):
        return []
    start = _header_index(sample)
    notes += _listed("Left out, as above the table", sample[:start])
    header = sample[start]
    if header.has_figures:
        notes.append(f"There seems to be no header, so {header} is read as data.")
        header = Row(0, [f"column{n + 1}" for n in range(max(row.reach for row in sample[start:]))])
    else:
        start += 1
    names = header.cells[: header.reach]
    with path.open("w", encoding="utf-8", errors="replace", newline="") as file:
        csv.writer(file).writerows(_data(chain(sample[start:], rows), header, names, sheet.separator, notes))
    if len(names) > MAX_COLUMNS:
        raise Unreadable(f"The table has more than {MAX_COLUMNS} columns. Ask for a smaller part.")
    return names


def _data(
    rows: Iterable[tuple[int, list[str]]], header: Row, names: list[str], separator: str, notes: list[str]
) -> Iterator[list[Any]]:
    """Adds to `names` if data runs past them. This loop is half of a call's time, so it makes few Rows."""
    last: deque[list[Any]] = deque(maxlen=_FOOTER_ROWS)
    repeats: deque[Row] = deque(maxlen=_SAMPLE_ROWS)
    totals: deque[Row] = deque(maxlen=_SAMPLE_ROWS)
    for number, cells in rows:
        if not (text := "".join(cells).lstrip()):
            continue
        if cells == header.cells:
            repeats.append(Row(number, cells))
            continue
        if len(cells) > len(names) and "".join(cells[len(names) :]).strip():
            if (row := Row(number, cells)).reach > len(header.cells) and separator:
                cause = f"A cell may hold {separator!r} without quotation marks around it."
                raise Unreadable(f"There are more cells in {row} than in the header, {header}. {cause}")
            names += [""] * (row.reach - len(names))
        if _TOTAL.match(text) and (row := Row(number, cells)).has_figures:
            totals.append(row)
        if len(last) == _FOOTER_ROWS:
            yield last[0]
        last.append([number, *cells[: len(names)]])
    end = [Row(number, cells) for number, *cells in last]
    kept = _footer_index(end) if len(names) > 1 else len(end)
    yield from islice(last, kept)
    footer = {row.number for row in end[kept:]}
    doubtful = [row for row in totals if row.number not in footer] or _odd_last(end[:kept])
    notes += _listed("Left out, as the header again", list(repeats))
    notes += _listed("Left out, as a total or a remark below the table", end[kept:])
    notes += _listed("Kept, though it may be a total or a remark, which sums and counts should skip", doubtful)


def _listed(what: str, rows: list[Row]) -> list[str]:
    return [f"{what}: {', '.join(map(str, rows[:3]))}{' and more' if rows[3:] else ''}."] if rows else []


def _odd_last(rows: list[Row]) -> list[Row]:
    """The last row, if it alone has no label, or nothing else."""
    shapes = [(bool(row.cells[0].strip()), len(row.filled) > 1) for row in rows[-3:]]
    return rows[-1:] if len(shapes) == 3 and [all(shape) for shape in shapes] == [True, True, False] else []


def _header_index(rows: list[Row]) -> int:
    """The first row that is as full as most, unless that is data under a header with gaps."""
    counts = [len(row.filled) for row in rows]
    # In a short table, the lines of a title can outnumber the rows.
    usual = _usual(list(dropwhile(lambda count: count == 1, counts[:_TITLE_ROWS])) + counts[_TITLE_ROWS:] or [1])
    full = (index for index, row in enumerate(rows) if counts[index] >= usual and not _is_label(row))
    index = next(full, 0)
    above, row = rows[max(index - 1, 0)], rows[index]
    if index and not above.has_figures and not _is_label(above):
        as_wide = above.reach >= row.reach and above.number == row.number - 1
        if (row.has_figures and above.reach > 1) or (as_wide and len(above.filled) >= usual - 1 > 1):
            return index - 1
    return index


def _is_label(row: Row) -> bool:
    """As in `Exported: | 2030-01-31`."""
    return len(row.filled) <= 2 and row.filled[0].endswith((":", "：")) and not row.filled[-1].endswith((":", "："))


def _footer_index(rows: list[Row]) -> int:
    """A footer is a row of totals, then remarks. Without the totals, an empty row must set the remarks apart."""
    end = len(rows)
    while end > 1 and len(rows[end - 1].filled) == 1 and not rows[end - 1].has_figures:
        end -= 1
    if end > 1 and _TOTAL.fullmatch(rows[end - 1].filled[0].rstrip(" :：")) and rows[end - 1].has_figures:
        return end - 1
    return next(
        (index for index in range(end, len(rows)) if rows[index].number > rows[index - 1].number + 1), len(rows)
    )
