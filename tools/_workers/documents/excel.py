"""The sheets of an XLSX workbook as CSV, with each cell as Excel shows it, and what is noted or hidden."""

import io
import re
import zipfile
from collections.abc import Iterator
from itertools import zip_longest
from pathlib import Path
from typing import Any, BinaryIO

from openpyxl import load_workbook
from openpyxl.cell.rich_text import CellRichText
from openpyxl.utils.escape import unescape

from .cell_formats import formatted
from .kinds import Kind
from .markup import MERGED_WITH_ABOVE, NOT_CALCULATED, csv_row, marked, note, spanning
from .workbooks import read_workbook

MAX_DETAILED_BYTES = 6_000_000  # Of XML. openpyxl gives comments and the like only if it holds every cell in memory.
MAX_DETAILED_CELLS = 200_000
_STYLES = "xl/styles.xml"
_LEFT_OUT = {"charts": r"charts/chart(Ex)?\d*\.xml$", "pictures": "media/.", "embedded files": "embeddings/."}
_LEFT_OUT |= {"diagrams": r"diagrams/data\d*\.xml$", "form controls": "ctrlProps/."}


def read_excel(path: Path, notes: list[str]) -> Iterator[str]:
    try:
        sheets = _sheets(path, notes)
    except MemoryError:
        raise
    except Exception:  # openpyxl is strict about parts that hold no cells, and python-calamine is not.
        sheets = []
    if not sheets:
        yield from read_workbook(path, Kind.XLSX, notes)
    for sheet, written in sheets:
        yield f"[Sheet {sheet.title}{'' if sheet.sheet_state == 'visible' else ', hidden'}]\n"
        yield from map(csv_row, _rows(sheet, written)) if sheet.parent.read_only else _detailed_sheet(sheet, written)


def _sheets(path: Path, notes: list[str]) -> list[tuple[Any, Any]]:
    """Each sheet twice: with its values, and with its formulas."""
    with zipfile.ZipFile(file := io.BytesIO(path.read_bytes()), "a") as archive:
        names = archive.namelist()
        if _STYLES not in names and (moved := [name for name in names if name.lower().endswith("styles.xml")]):
            archive.writestr(_STYLES, archive.read(moved[0]))  # openpyxl looks nowhere else.
        counts = {kind: sum(bool(re.search(part, name)) for name in names) for kind, part in _LEFT_OUT.items()}
        drawings = [archive.read(name) for name in names if re.search(r"drawings/[^/]*\.xml$", name)]
        counts["text boxes and shapes"] = sum(len(re.findall(rb"</(\w+:)?txBody>", part)) for part in drawings)
        small = sum(entry.file_size for entry in archive.infolist() if ".xml" in entry.filename) <= MAX_DETAILED_BYTES
    if left_out := ", ".join(f"{kind} ({count})" for kind, count in counts.items() if count):
        notes.append(f"Left out: {left_out}.")
    book = _detailed(file) if small else None
    if not book:
        book = load_workbook(file, read_only=True, data_only=True, rich_text=True, keep_links=False)
        notes.append("The workbook is large: comments, links, merged and hidden cells are not marked.")
    formulas = load_workbook(file, read_only=True, keep_links=False)
    return list(zip(book.worksheets, formulas.worksheets, strict=True))


def _detailed(file: BinaryIO) -> Any:
    """The whole workbook in memory, or None if it has too many cells."""
    book = load_workbook(file, data_only=True, rich_text=True, keep_links=False)
    return book if sum(sheet.max_row * sheet.max_column for sheet in book.worksheets) <= MAX_DETAILED_CELLS else None


def _detailed_sheet(sheet: Any, written: Any) -> Iterator[str]:
    columns = sheet.column_dimensions.values()
    hidden = {index for column in columns if column.hidden for index in range(column.min, column.max + 1)}
    merges: dict[tuple[int, int], str] = {}
    for area in sheet.merged_cells.ranges:
        merges |= dict.fromkeys(area.left[1:], MERGED_WITH_ABOVE) | {area.left[0]: spanning(area.size["columns"])}
    for cells, texts in zip(sheet.iter_rows(), _rows(sheet, written), strict=True):
        for index, cell in enumerate(cells):
            if cell.hyperlink and cell.hyperlink.target != texts[index]:
                texts[index] += note("link", cell.hyperlink.target)
            if cell.comment:
                texts[index] += note("comment", unescape(cell.comment.text), cell.comment.author)
            if cell.column in hidden:
                texts[index] = note("hidden column", texts[index])
        if any(texts):
            row = csv_row(text + merges.get((c.row, c.column), "") for c, text in zip(cells, texts, strict=True))
            yield f"[hidden row] {row}" if row and sheet.row_dimensions[cells[0].row].hidden else row
    for kind, margin in (("header", sheet.oddHeader), ("footer", sheet.oddFooter)):
        if text := " ".join(filter(None, (margin.left.text, margin.center.text, margin.right.text))):
            yield f"[printed {kind}: {text}]\n"
    looks = [rule.dxf for area in sheet.conditional_formatting for rule in area.rules if rule.dxf]
    if any(look.numFmt or (look.font and look.font.strike) for look in looks):
        yield "[Left out: conditional formats, which strike out some cells or change how their numbers look.]\n"


def _rows(sheet: Any, written: Any) -> Iterator[list[str]]:
    """A formula has a stored value only if a spreadsheet program saved the file. Otherwise the formula is shown."""
    written.reset_dimensions()  # Some programs declare a wrong size.
    if sheet.parent.read_only:
        sheet.reset_dimensions()
    formula_rows = enumerate(written.iter_rows(values_only=True), 1)
    for number, cells in enumerate(sheet.iter_rows(), 1):
        formulas: Any = ()
        if any(cell.value is None for cell in cells):  # Otherwise the sheet is not parsed a second time.
            formulas = next((row for index, row in formula_rows if index == number), ())
        yield [_cell(cell, formula) for cell, formula in zip_longest(cells, formulas[: len(cells)])]


def _cell(cell: Any, written: Any) -> str:
    if cell.value is None:
        formula = str(getattr(written, "text", written))  # An array formula is an object.
        stored = cell.data_type in ("s", "str") or not formula.startswith("=")
        return "" if stored else f"{formula} {NOT_CALCULATED}"
    if isinstance(cell.value, CellRichText):
        return unescape(marked((str(run), _look(getattr(run, "font", cell.font))) for run in cell.value))
    value = unescape(cell.value).replace("\r\n", "\n") if isinstance(cell.value, str) else cell.value
    return marked([(formatted(value, cell.number_format), _look(cell.font))])


def _look(font: Any) -> str | None:
    return "struck" if font.strike else font.vertAlign or None
