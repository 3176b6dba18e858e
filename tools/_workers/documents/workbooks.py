"""The sheets of an XLSX, XLSB, XLS or ODS workbook. python-calamine reads their values."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, datetime, time
from itertools import chain, repeat
from pathlib import Path

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from .cell_formats import formatted, is_time_format
from .formatting import Area, Formatting, read_formatting
from .kinds import HAS_PASSWORD, Kind
from .markup import MERGED_WITH_ABOVE, NOT_CALCULATED, Unreadable, csv_row, spanning

_DAY_ZERO = date(1899, 12, 31)
Cell = tuple[object, str]
"""A value and its number format."""


@dataclass
class Worksheet:
    title: str
    hidden: bool
    formatting: Formatting
    rows: Iterator[list[Cell]]
    """From A1 on, so that a place in these lists is a place on the sheet."""


def worksheets(path: Path, kind: Kind, notes: list[str]) -> Iterator[Worksheet]:
    """Hidden sheets come last."""
    try:
        with path.open("rb") as file:  # Given a path, calamine would go by its ending.
            book = CalamineWorkbook.from_filelike(file)
    except PasswordError:
        raise Unreadable(HAS_PASSWORD) from None
    try:
        formattings = read_formatting(path, kind)
    except (MemoryError, ImportError):
        raise
    except Exception:
        formattings = {}
        notes.append("The cells' formats could not be read, so currencies and leading zeros may be missing.")
    for about in sorted(book.sheets_metadata, key=lambda about: about.visible != SheetVisibleEnum.Visible):
        if about.typ != SheetTypeEnum.WorkSheet:
            continue
        try:
            sheet = book.get_sheet_by_name(about.name, load_merged_cells=kind is not Kind.ODS)
        except CalamineError as error:
            raise Unreadable(f"Sheet {about.name} is damaged, or its cells lie too far apart ({error}).") from None
        formatting = formattings.pop(about.name, Formatting())
        if kind is not Kind.ODS:
            formatting.merged = [Area(*first, *last) for first, last in sheet.merged_cell_ranges]
        yield Worksheet(about.name, about.visible != SheetVisibleEnum.Visible, formatting, _rows(sheet, formatting))


def _rows(sheet: CalamineSheet, formatting: Formatting) -> Iterator[list[Cell]]:
    margin = [""] * sheet.start[1] if sheet.start else []  # calamine starts at the first row, but not the first column.
    rows = sheet.iter_rows(preserve_errors=True) if sheet.start else iter(())
    last_formula = max(formatting.formulas, default=-1)
    for index, row in enumerate(chain(rows, repeat(None))):
        if row is None and index > last_formula:
            return
        values: list[object] = [*margin, *(row or ())]
        for column, formula in formatting.formulas.get(index, {}).items():
            values += [""] * (column + 1 - len(values))
            values[column] = f"={formula} {NOT_CALCULATED}"
        codes = chain(formatting.codes.get(index, ()), repeat(""))
        yield [(_plain(value, code), code) for value, code in zip(values, codes, strict=False)]


def _plain(value: object, code: str) -> object:
    if isinstance(value, CellError):
        return value.value
    if isinstance(value, date):
        moment = value if isinstance(value, datetime) else datetime.combine(value, time())
        if moment.year == 1900 and is_time_format(code):  # Over 24 hours, under a format that shows no days.
            return moment - datetime.combine(_DAY_ZERO, time())
        return moment
    return value


def read_workbook(path: Path, kind: Kind, notes: list[str]) -> Iterator[str]:
    """Each sheet as CSV, with its cells as they are shown."""
    notes.append("Comments, links, pictures, hidden columns and struck-out text are not marked in this workbook.")
    for sheet in worksheets(path, kind, notes):
        yield f"[Sheet {sheet.title}{', hidden' if sheet.hidden else ''}]\n"
        marks: dict[tuple[int, int], str] = {}
        for area in sheet.formatting.merged:
            marks |= {(row, area.left): MERGED_WITH_ABOVE for row in range(area.top + 1, area.bottom + 1)}
            marks[area.top, area.left] = spanning(area.right - area.left + 1)
        for index, cells in enumerate(sheet.rows):
            texts = [_shown(value, code) for value, code in cells]
            if any(texts):
                row = csv_row(text + marks.get((index, column), "") for column, text in enumerate(texts))
                yield f"[hidden row] {row}" if index in sheet.formatting.hidden_rows else row


def _shown(value: object, code: str) -> str:
    if value == "":
        return ""
    return formatted(value, code or ("General" if isinstance(value, int | float | str) else "yyyy-mm-dd h:mm:ss"))
