"""Small workbooks of each kind. The binary ones follow Microsoft's [MS-XLS] and [MS-XLSB]."""

import io
import struct
import zipfile

from openpyxl import Workbook

_RELATIONS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"


def workbook(change=lambda book: None, **sheets):
    book = Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    change(book)
    book.save(file := io.BytesIO())
    return file.getvalue()


def zipped(entries):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in entries.items():
            archive.writestr(name, content)
    return file.getvalue()


def xlsx(rows):
    """Here and below, a cell is a text, or a number with its format."""

    def dress(book):
        for row, column, _, code in _cells(rows):
            book["S"].cell(row + 1, column + 1).number_format = code or "General"

    return workbook(dress, S=[[cell if isinstance(cell, str) else cell[0] for cell in row] for row in rows])


def xls(rows):
    def record(kind, body=b""):
        return struct.pack("<HH", kind, len(body)) + body

    def text(words):
        return struct.pack("<HB", len(words), 1) + words.encode("utf-16-le")

    def opening(kind):
        return record(0x809, struct.pack("<HHHHII", 0x600, kind, 0, 1997, 0, 6))

    def entry(name, kind, child, first, size):
        name = f"{name}\0".encode("utf-16-le")
        return struct.pack("<64sHBBiii36xiQ", name, len(name), kind, 1, -1, -1, child, first, size)

    formats = styles = cells = b""
    for style, (row, column, value, code) in enumerate(_cells(rows)):
        formats += record(0x41E, struct.pack("<H", 164 + style) + text(code or "General"))
        styles += record(0xE0, struct.pack("<HH16x", 0, 164 + style))
        place = struct.pack("<HHH", row, column, style)
        cells += record(0x203, place + struct.pack("<d", value)) if code else record(0x204, place + text(value))
    start = opening(5) + record(0x42, struct.pack("<H", 1200)) + formats + styles
    sheet = record(0x85, struct.pack("<IHBB", len(start) + 17, 0, 1, 0) + b"S")
    stream = start + sheet + record(10) + opening(16) + cells + record(10)
    head = bytes.fromhex("d0cf11e0a1b11ae1") + struct.pack(
        "<16x5H10x9i", 62, 3, 0xFFFE, 9, 6, 1, 1, 0, 4096, -2, 0, -2, 0, 0
    )
    sectors = struct.pack("<10i", -3, -2, *range(3, 10), -2)
    names = entry("Root Entry", 5, 1, -2, 0) + entry("Workbook", 2, -1, 2, 4096)
    return head.ljust(512, b"\xff") + sectors.ljust(512, b"\xff") + names.ljust(512, b"\0") + stream.ljust(4096, b"\0")


def xlsb(rows):
    def record(kind, body=b""):
        number = bytes([kind]) if kind < 128 else bytes([kind % 128 + 128, kind // 128])
        return number + bytes([len(body)]) + body

    def text(words):
        return struct.pack("<I", len(words)) + words.encode("utf-16-le")

    def links(**targets):
        listed = (f'<Relationship Id="{k}" Type="{_RELATIONS}/{k}" Target="{v}"/>' for k, v in targets.items())
        return f"<Relationships>{''.join(listed)}</Relationships>"

    formats = styles = cells = b""
    for style, (row, column, value, code) in enumerate(_cells(rows)):
        formats += record(44, struct.pack("<H", 164 + style) + text(code or "General"))
        styles += record(47, struct.pack("<HH12x", 0, 164 + style))
        cells += b"" if column else record(0, struct.pack("<I13x", row))
        place = struct.pack("<II", column, style)
        cells += record(5, place + struct.pack("<d", value)) if code else record(6, place + text(value))
    count = struct.pack("<I", len(_cells(rows)))
    size = record(148, struct.pack("<4I", 0, len(rows) - 1, 0, len(rows[0]) - 1))
    return zipped(
        {
            "[Content_Types].xml": "application/vnd.ms-excel.sheet.binary.macroEnabled.main",
            "_rels/.rels": links(officeDocument="xl/workbook.bin"),
            "xl/_rels/workbook.bin.rels": links(worksheet="worksheets/1.bin", styles="styles.bin"),
            "xl/workbook.bin": record(156, bytes(8) + text("worksheet") + text("S")) + record(144) + record(132),
            "xl/styles.bin": record(615, count) + formats + record(617, count) + styles,
            "xl/worksheets/1.bin": size + record(145) + cells + record(146) + record(130),
        }
    )


def ods(rows):
    """Here a number comes with its currency, or else with the text that it shows."""

    def cell(content):
        if isinstance(content, str):
            facts, shown = 'office:value-type="string"', content
        else:
            kind = f'currency" office:currency="{content[1]}' if content[1].isalpha() else "float"
            facts, shown = f'office:value-type="{kind}" office:value="{content[0]}"', content[1]
        return f"<table:table-cell {facts}><text:p>{shown}</text:p></table:table-cell>"

    body = "".join(f"<table:table-row>{''.join(map(cell, row))}</table:table-row>" for row in rows)
    spaces = (f'xmlns:{n}="urn:oasis:names:tc:opendocument:xmlns:{n}:1.0"' for n in ("office", "table", "text"))
    content = f'<office:body {" ".join(spaces)}><table:table table:name="S">{body}</table:table></office:body>'
    kind = "application/vnd.oasis.opendocument.spreadsheet"
    return zipped({"mimetype": kind, "META-INF/manifest.xml": "<manifest/>", "content.xml": content})


def _cells(rows):
    return [
        (row, column, *((cell, "") if isinstance(cell, str) else cell))
        for row, cells in enumerate(rows)
        for column, cell in enumerate(cells)
    ]
