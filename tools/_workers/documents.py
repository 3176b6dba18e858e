"""The text of a PDF, Word or Excel file."""

import csv
import io
import zipfile
from collections.abc import Iterable, Iterator
from datetime import datetime, time
from pathlib import Path
from typing import Any, BinaryIO

MAX_UNPACKED = 300_000_000
_WORD_MARKS = {"tab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-", "numPr": "- "}
_WORD_SKIPPED = {"del", "moveFrom", "Fallback", "tabs", "pPrChange"}  # Struck out, a second copy, or layout.
_WORD_PARTS = ("header", "footer", "footnotes", "endnotes", "comments")


class Unreadable(Exception):
    """Says why, in words for the chat."""


def work(path: str, pdf: bool, enough: int) -> str:
    """Stops after `enough` characters, so the first page of a long document is quick."""
    text = io.StringIO()
    try:
        with Path(path).open("rb") as file:
            for piece in _pdf(file) if pdf else _office(file):
                text.write(piece)
                if text.tell() >= enough:
                    break
    except ImportError:
        raise Unreadable("Reading PDF, DOCX and XLSX needs the `documents` extra. Ask the bot's operator.") from None
    except (Unreadable, MemoryError):
        raise
    except Exception as error:
        raise Unreadable(f"The file is damaged, or not what its name says ({type(error).__name__}).") from None
    # A PDF's font can map a glyph to half a surrogate pair, which could not be stored or sent.
    return text.getvalue()[:enough].encode(errors="replace").decode()


def _pdf(file: BinaryIO) -> Iterator[str]:
    from pypdf import PdfReader
    from pypdf.errors import DependencyError, FileNotDecryptedError, LimitReachedError

    try:
        for number, page in enumerate(PdfReader(file).pages, 1):
            text = page.extract_text().strip() or "[No text here. It may be a scan, which cannot be read.]"
            yield f"[PDF page {number}]\n{text}\n"
    except FileNotDecryptedError:
        raise Unreadable("The PDF has a password. Send a copy without one.") from None
    except LimitReachedError:
        raise Unreadable("The PDF unpacks to too much data. Send a smaller part.") from None
    except DependencyError as error:
        raise ImportError from error


def _office(file: BinaryIO) -> Iterator[str]:
    with zipfile.ZipFile(file) as archive:
        # zipfile never unpacks more than the size that an entry declares.
        if sum(entry.file_size for entry in archive.infolist()) > MAX_UNPACKED:
            raise Unreadable(f"The file unpacks to more than {MAX_UNPACKED / 1e6:g} MB. Send a smaller part.")
        kinds = {name.partition("/")[0] for name in archive.namelist() if name.endswith(".xml")}
    if "word" in kinds:
        return _word(file)
    if "xl" in kinds:
        return _excel(file)
    raise Unreadable("This is an archive or a kind of document that cannot be read. Send text, CSV, PDF, DOCX or XLSX.")


def _word(file: BinaryIO) -> Iterator[str]:
    from docx import Document
    from docx.oxml import parse_xml

    document = Document(file)
    yield from map(_word_text, document.element.body)
    for relation in document.part.rels.values():
        kind = relation.reltype.rpartition("/")[2]
        if kind in _WORD_PARTS and (text := _word_text(parse_xml(relation.target_part.blob)).strip()):
            yield f"[{kind.capitalize()}]\n{text}\n"


def _word_text(element: Any) -> str:
    """python-docx's own `text` leaves out tracked insertions, form fields and text boxes."""
    tag = str(element.tag).rpartition("}")[2]
    if tag in _WORD_SKIPPED:
        return ""
    if tag == "t":
        return element.text or ""
    if tag in _WORD_MARKS:
        return _WORD_MARKS[tag]
    if tag == "tr":
        return _row(_word_cells(element))
    return "".join(map(_word_text, element)) + ("\n" if tag == "p" else "")


def _word_cells(row: Any) -> Iterator[str]:
    for cell in row.iter("{*}tc"):
        if next(cell.iterancestors("{*}tr")) is row:
            yield _word_text(cell).strip()
            yield from [""] * (cell.grid_span - 1)  # Keeps the columns after a merged cell in place.


def _excel(file: BinaryIO) -> Iterator[str]:
    from openpyxl import load_workbook

    # A formula has a stored value only if a spreadsheet program saved the file. Otherwise the formula is shown.
    books: list[Any] = [load_workbook(file, read_only=True, data_only=only, keep_links=False) for only in (True, False)]
    for values, formulas in zip(*(book.worksheets for book in books), strict=True):
        yield f"[Sheet {values.title}{'' if values.sheet_state == 'visible' else ', hidden'}]\n"
        values.reset_dimensions()  # Some programs declare a wrong size.
        formulas.reset_dimensions()
        for cells, written in zip(values.iter_rows(), formulas.iter_rows(values_only=True), strict=True):
            yield _row(map(_excel_cell, cells, written))


def _excel_cell(cell: Any, written: object) -> str:
    value = cell.value
    if value is None:
        return written if isinstance(written, str) and cell.data_type != "str" else ""
    if isinstance(value, datetime) and value.time() == time():
        return str(value.date())
    if type(value) not in (int, float):
        return str(value)
    if cell.number_format.endswith("0%"):
        return f"{value * 100:.15g}%"
    digits = len(cell.number_format) if set(cell.number_format) == {"0"} else 0  # Postcodes keep their zeros.
    return (f"{value:.15g}" if isinstance(value, float) else str(value)).zfill(digits)


def _row(cells: Iterable[str]) -> str:
    csv.writer(line := io.StringIO(), lineterminator="\n").writerow(cells)
    text = line.getvalue().removesuffix("\n").rstrip(",")
    return "" if text in ("", '""') else f"{text}\n"
