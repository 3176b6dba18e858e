"""The sheets of an Excel workbook as CSV, with each cell as Excel shows it, or as rows of the values themselves."""

import io
import re
import zipfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import date
from itertools import zip_longest
from typing import Any, BinaryIO
from unicodedata import normalize

from openpyxl import load_workbook
from openpyxl.cell.rich_text import CellRichText
from openpyxl.styles.numbers import BUILTIN_FORMATS
from openpyxl.utils.escape import unescape

from .cell_formats import formatted
from .markup import MERGED_WITH_ABOVE, Unreadable, csv_row, marked, note, spanning

MAX_DETAILED_BYTES = 6_000_000  # Of XML. openpyxl gives comments and the like only if it holds every cell in memory.
MAX_DETAILED_CELLS = 200_000
_STYLES = "xl/styles.xml"
_LEFT_OUT = {"charts": r"charts/chart(Ex)?\d*\.xml$", "pictures": "media/.", "embedded files": "embeddings/."}
_LEFT_OUT |= {"diagrams": r"diagrams/data\d*\.xml$", "form controls": "ctrlProps/."}

# A file names these formats by number alone. openpyxl lacks the East Asian ones, and misspells the accounting one.
BUILTIN_FORMATS.update(dict.fromkeys([*range(27, 32), 36, *range(50, 59)], "yyyy-mm-dd"))
BUILTIN_FORMATS.update(dict.fromkeys(range(32, 36), "h:mm:ss"))
BUILTIN_FORMATS[44] = r'_("$"* #,##0.00_);_("$"* \(#,##0.00\);_("$"* "-"??_);_(@_)'


def read_excel(file: BinaryIO, notes: list[str]) -> Iterator[str]:
    for sheet, written in _sheets(file, notes):
        yield f"[Sheet {sheet.title}{'' if sheet.sheet_state == 'visible' else ', hidden'}]\n"
        yield from (
            map(csv_row, _rows(sheet, written, _cell)) if sheet.parent.read_only else _detailed_sheet(sheet, written)
        )


def read_values(file: BinaryIO, notes: list[str]) -> Iterator[tuple[str, Iterator[list[str]]]]:
    """Each sheet's title and rows, to calculate with: no number is rounded. Hidden sheets come last."""
    for sheet, written in sorted(_sheets(file, []), key=lambda pair: pair[0].sheet_state != "visible"):
        if not sheet.parent.read_only:
            _repeat_merged_labels(sheet)
            if hidden := sum(row.hidden for row in sheet.row_dimensions.values()):
                notes.append(f"Sheet {sheet.title} has hidden or filtered rows ({hidden}), which are included.")
        yield sheet.title, _rows(sheet, written, _value)


def _sheets(file: BinaryIO, notes: list[str]) -> Iterator[tuple[Any, Any]]:
    """Each sheet twice: with its values, and with its formulas."""
    file.seek(0)
    with zipfile.ZipFile(file := io.BytesIO(file.read()), "a") as archive:
        names = archive.namelist()
        if b"purl.oclc.org/ooxml" in archive.read("_rels/.rels"):
            raise Unreadable("This is a Strict Open XML workbook, which cannot be read. Save it as a plain XLSX.")
        if _STYLES not in names and (moved := [name for name in names if name.lower().endswith("styles.xml")]):
            archive.writestr(_STYLES, archive.read(moved[0]))  # openpyxl looks nowhere else.
        counts = {kind: sum(bool(re.search(part, name)) for name in names) for kind, part in _LEFT_OUT.items()}
        drawings = [archive.read(name) for name in names if re.search(r"drawings/[^/]*\.xml$", name)]
        counts["text boxes and shapes"] = sum(len(re.findall(rb"</(\w+:)?txBody>", part)) for part in drawings)
        small = sum(entry.file_size for entry in archive.infolist() if ".xml" in entry.filename) <= MAX_DETAILED_BYTES
    if left_out := ", ".join(f"{kind} ({count})" for kind, count in counts.items() if count):
        notes.append(f"Left out: {left_out}.")
    if not (book := small and _detailed(file)):
        notes.append("The workbook is large or unusual: comments, links, merged and hidden cells are not marked.")
        book = load_workbook(file, read_only=True, data_only=True, rich_text=True, keep_links=False)
    formulas = load_workbook(file, read_only=True, keep_links=False)
    return zip(book.worksheets, formulas.worksheets, strict=True)


def _detailed(file: BinaryIO) -> Any:
    with suppress(Exception):  # A part that openpyxl cannot make sense of, such as a chart, must not cost the cells.
        book = load_workbook(file, data_only=True, rich_text=True, keep_links=False)
        if sum(sheet.max_row * sheet.max_column for sheet in book.worksheets) <= MAX_DETAILED_CELLS:
            return book
    return None


def _repeat_merged_labels(sheet: Any) -> None:
    """A label belongs to each row that it spans. A number would then be counted twice."""
    for area in list(sheet.merged_cells.ranges):
        if isinstance(label := area.start_cell.value, str | CellRichText | date):
            sheet.unmerge_cells(area.coord)
            for row, column in area.left:
                sheet.cell(row, column, label)


def _detailed_sheet(sheet: Any, written: Any) -> Iterator[str]:
    columns = sheet.column_dimensions.values()
    hidden = {index for column in columns if column.hidden for index in range(column.min, column.max + 1)}
    merges: dict[tuple[int, int], str] = {}
    for area in sheet.merged_cells.ranges:
        merges |= dict.fromkeys(area.left[1:], MERGED_WITH_ABOVE) | {area.left[0]: spanning(area.size["columns"])}
    for cells, texts in zip(sheet.iter_rows(), _rows(sheet, written, _cell), strict=True):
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


def _rows(sheet: Any, written: Any, show: Callable[[Any, Any], str]) -> Iterator[list[str]]:
    """A formula has a stored value only if a spreadsheet program saved the file. Otherwise the formula is shown."""
    written.reset_dimensions()  # Some programs declare a wrong size.
    if sheet.parent.read_only:
        sheet.reset_dimensions()
    formula_rows = enumerate(written.iter_rows(values_only=True), 1)
    for number, cells in enumerate(sheet.iter_rows(), 1):
        formulas: Any = ()
        if any(cell.value is None for cell in cells):  # Otherwise the sheet is not parsed a second time.
            formulas = next((row for index, row in formula_rows if index == number), ())
        yield [show(cell, formula) for cell, formula in zip_longest(cells, formulas[: len(cells)])]


def _cell(cell: Any, written: Any) -> str:
    if cell.value is None:
        formula = str(getattr(written, "text", written))  # An array formula is an object.
        stored = cell.data_type in ("s", "str") or not formula.startswith("=")
        return "" if stored else f"{formula} [not calculated]"
    if isinstance(cell.value, CellRichText):
        return unescape(marked((str(run), _look(getattr(run, "font", cell.font))) for run in cell.value))
    value = unescape(cell.value).replace("\r\n", "\n") if isinstance(cell.value, str) else cell.value
    return marked([(formatted(value, cell.number_format), _look(cell.font))])


def _value(cell: Any, written: Any) -> str:
    if cell.value is None:
        return _cell(cell, written)
    if isinstance(cell.value, float):  # 1.500 would look like a text that some read as 1500.
        return re.sub(r"(\.\d{3})$", r"\g<1>0", f"{cell.value:.15g}")
    return normalize("NFC", unescape(str(cell.value)))


def _look(font: Any) -> str | None:
    return "struck" if font.strike else font.vertAlign or None
