"""What python-calamine does not tell of a sheet: above all its number formats, which hold currencies and zeros."""

import io
import posixpath
import re
import struct
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import IO, NamedTuple
from xml.etree.ElementTree import Element, fromstring, iterparse
from zipfile import ZipFile

from .cell_formats import BUILTIN_FORMATS
from .kinds import Kind
from .word_styles import attribute

_SUM = re.compile(r"(?:SUM\(|SUBTOTAL\(\d+,)\$?([A-Z]+)\$?\d+:\$?\1\$?\d+\)")


class Area(NamedTuple):
    """A block of cells. Rows and columns count from 0."""

    top: int
    left: int
    bottom: int
    right: int


@dataclass
class Formatting:
    codes: dict[int, tuple[str, ...]] = field(default_factory=dict)
    """By row, the format of each cell that holds a number."""
    formulas: dict[int, dict[int, str]] = field(default_factory=dict)
    """By row and column, the formulas that have no saved value."""
    summing_rows: set[int] = field(default_factory=set)
    """Those with a formula that sums the cells above or below it."""
    hidden_rows: set[int] = field(default_factory=set)
    merged: list[Area] = field(default_factory=list)

    def set_codes(self, row: int, codes: dict[int, str]) -> None:
        if codes:
            self.codes[row] = _shared_tuple(tuple(codes.items()))


@lru_cache(1000)
def _shared_tuple(codes: tuple[tuple[int, str], ...]) -> tuple[str, ...]:
    """Most rows are formatted alike, and then take the memory of one."""
    by_column = dict(codes)
    return tuple(by_column.get(column, "") for column in range(max(by_column) + 1))


def read_formatting(path: Path, kind: Kind) -> dict[str, Formatting]:
    """By the title of each sheet."""
    if kind is Kind.XLS:
        return dict(_xls(path))
    with ZipFile(path) as archive:
        return dict({Kind.XLSX: _xlsx, Kind.XLSB: _xlsb, Kind.ODS: _ods}[kind](archive))


def _xls(path: Path) -> Iterator[tuple[str, Formatting]]:
    import xlrd  # type: ignore[import-untyped]

    book = xlrd.open_workbook(path, formatting_info=True, on_demand=True, ragged_rows=True, logfile=io.StringIO())
    custom = {key: each.format_str for key, each in book.format_map.items() if each.format_str}
    styles = _styles(custom, (style.format_key for style in book.xf_list))
    for sheet in book:
        formatting = Formatting(hidden_rows={row for row, about in sheet.rowinfo_map.items() if about.hidden})
        for row, cells in enumerate(sheet.get_rows()):
            numbers = (each for each in enumerate(cells) if each[1].ctype in (xlrd.XL_CELL_NUMBER, xlrd.XL_CELL_DATE))
            formatting.set_codes(row, {column: styles.get(cell.xf_index, "") for column, cell in numbers})
        book.unload_sheet(sheet.name)
        yield sheet.name, formatting


def _xlsx(archive: ZipFile) -> Iterator[tuple[str, Formatting]]:
    workbook, parts = _workbook_parts(archive)
    styles: dict[int, str] = {}
    if "styles" in parts:
        root = fromstring(archive.read(parts["styles"]))
        custom = {int(each.attrib["numFmtId"]): each.get("formatCode", "") for each in root.iterfind("{*}numFmts/*")}
        styles = _styles(custom, (int(each.get("numFmtId", 0)) for each in root.iterfind("{*}cellXfs/*")))
    for sheet in fromstring(archive.read(workbook)).iterfind("{*}sheets/*"):
        if part := parts.get(attribute(sheet, "id")):
            yield sheet.attrib["name"], _xlsx_sheet(archive.open(part), styles)


def _xlsx_sheet(part: IO[bytes], styles: dict[int, str]) -> Formatting:
    formatting = Formatting()
    row = -1
    for element in _elements(part, "row"):
        row = int(element.get("r", row + 2)) - 1
        if element.get("hidden") in ("1", "true"):
            formatting.hidden_rows.add(row)
        namespace = element.tag.removesuffix("row")
        codes = {}
        column = -1
        for cell in element:
            column = column_index(cell.get("r", "").rstrip("0123456789")) if "r" in cell.attrib else column + 1
            if cell.get("t", "n") != "n":
                continue
            formula = cell.findtext(f"{namespace}f")
            if formula and (summed := _SUM.fullmatch(formula)) and column_index(summed[1]) == column:
                formatting.summing_rows.add(row)
            if cell.findtext(f"{namespace}v"):
                codes[column] = styles.get(int(cell.get("s") or 0), "")
            elif formula is not None:
                formatting.formulas.setdefault(row, {})[column] = formula
        formatting.set_codes(row, codes)
    return formatting


class _Record:
    """The numbers of the records of an XLSB file that are read here, from Microsoft's [MS-XLSB]."""

    ROW = 0
    NUMBERS = (2, 5, 9)
    FORMAT = 44
    STYLE = 47
    SHEET = 156
    CELL_STYLES_BEGIN = 617


def _xlsb(archive: ZipFile) -> Iterator[tuple[str, Formatting]]:
    workbook, parts = _workbook_parts(archive)
    custom: dict[int, str] = {}
    format_ids: list[int] = []
    for record, body in _records(archive.read(parts["styles"]) if "styles" in parts else b""):
        if record == _Record.FORMAT:
            custom[int.from_bytes(body[:2], "little")] = _wide_text(body, 2)
        elif record == _Record.CELL_STYLES_BEGIN:
            format_ids.clear()
        elif record == _Record.STYLE:
            format_ids.append(int.from_bytes(body[2:4], "little"))
    for record, body in _records(archive.read(workbook)):
        if record == _Record.SHEET:
            link = _wide_text(body, 8)
            title = _wide_text(body, 12 + 2 * len(link))
            yield title, _xlsb_sheet(archive.read(parts[link]), _styles(custom, format_ids))


def _xlsb_sheet(part: bytes, styles: dict[int, str]) -> Formatting:
    formatting = Formatting()
    row = 0
    codes: dict[int, str] = {}
    for record, body in _records(part):
        if record == _Record.ROW:
            formatting.set_codes(row, codes)
            row = int.from_bytes(body[:4], "little")
            codes = {}
            if body[11] & 0x10:
                formatting.hidden_rows.add(row)
        elif record in _Record.NUMBERS:
            column, style = struct.unpack_from("<IH", body)
            codes[column] = styles.get(style, "")
    formatting.set_codes(row, codes)
    return formatting


def _records(part: bytes) -> Iterator[tuple[int, bytes]]:
    """Each starts with its number and its length, written seven bits to a byte."""
    stream = io.BytesIO(part)

    def number() -> int:
        (byte,) = stream.read(1)
        return byte if byte < 128 else byte - 128 + 128 * number()

    while stream.tell() < len(part):
        yield number(), stream.read(number())


def _wide_text(body: bytes, start: int) -> str:
    (length,) = struct.unpack_from("<I", body, start)
    return body[start + 4 : start + 4 + 2 * length].decode("utf-16-le")


def _ods(archive: ZipFile) -> Iterator[tuple[str, Formatting]]:
    formatting = Formatting()
    row = 0
    for element in _elements(archive.open("content.xml"), "table-row", "table"):
        if element.tag.endswith("}table"):
            yield attribute(element, "name"), formatting
            formatting = Formatting()
            row = 0
            continue
        codes: dict[int, str] = {}
        column = 0
        for cell in element:
            facts = {name.rpartition("}")[2]: text for name, text in cell.items()}
            repeats = int(facts.get("number-columns-repeated", 1))
            if "value" in facts:
                codes |= dict.fromkeys(range(column, column + repeats), _ods_code(facts, cell))
            height, width = (int(facts.get(f"number-{side}-spanned", 1)) for side in ("rows", "columns"))
            if height * width > 1:
                formatting.merged.append(Area(row, column, row + height - 1, column + width - 1))
            column += repeats
        rows = range(row, row + int(attribute(element, "number-rows-repeated", "1")))
        for index in rows if codes else ():
            formatting.set_codes(index, codes)
            if attribute(element, "visibility", "visible") != "visible":
                formatting.hidden_rows.add(index)
        row = rows.stop


def _ods_code(facts: dict[str, str], cell: Element) -> str:
    """Excel's format for a cell. An ODS file holds each cell's currency, and the text that it shows."""
    shown = "".join(text for paragraph in cell.iterfind("{*}p") for text in paragraph.itertext())
    if facts.get("value-type") == "percentage":
        return "General%"
    if facts.get("value-type") == "currency":
        return f'General" {facts.get("currency") or re.sub(r"[-−()0-9.,]", "", shown).strip()}"'
    return re.sub(r"\d", "0", shown) if re.fullmatch(r"0\d[-\d ]*", shown) else ""


def _styles(custom: dict[int, str], format_ids: Iterable[int]) -> dict[int, str]:
    """The number format of each style. A cell names its style by its place in the list."""
    formats = BUILTIN_FORMATS | custom
    return {style: formats.get(format_id, "") for style, format_id in enumerate(format_ids)}


def _workbook_parts(archive: ZipFile) -> tuple[str, dict[str, str]]:
    """The name in the archive of the workbook's main part, and of those that it links to."""
    workbook = _links(archive, "")["officeDocument"]
    # Some programs do not link the styles, and readers find them by their name.
    named = [name for name in archive.namelist() if re.search(r"\bstyles\.(xml|bin)$", name, re.IGNORECASE)]
    return workbook, ({"styles": named[0]} if named else {}) | _links(archive, workbook)


def _links(archive: ZipFile, part: str) -> dict[str, str]:
    """The parts that one links to, each under the link's id and under its type."""
    names = {name.replace("\\", "/").lower(): name for name in archive.namelist()}
    folder, name = posixpath.split(part.replace("\\", "/"))
    links = {}
    for link in fromstring(archive.read(names[posixpath.join(folder, "_rels", f"{name}.rels").lower()])):
        target = posixpath.normpath(posixpath.join(folder, link.attrib["Target"])).lstrip("/").lower()
        if target in names:
            links[link.attrib["Id"]] = links[posixpath.basename(link.attrib["Type"])] = names[target]
    return links


def _elements(part: IO[bytes], *tags: str) -> Iterator[Element]:
    """Those with these tags, in any namespace. Each is emptied after its turn, so that a sheet is never held whole."""
    endings = tuple(f"}}{tag}" for tag in tags)
    for _, element in iterparse(part):
        if element.tag.endswith(endings):
            yield element
            element.clear()


@lru_cache(1000)
def column_index(letters: str) -> int:
    """0 for A, and 26 for AA."""
    return sum((ord(letter) - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters.upper()))) - 1
