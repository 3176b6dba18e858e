import io
import sys
import zipfile
from datetime import date, datetime

import docx
import openpyxl
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from pypdf import PdfWriter
from pypdf.generic import DictionaryObject, NameObject, StreamObject

from tools import ToolError
from tools._workers import documents
from tools.files import read_file


def pdf(*pages, password=None):
    writer = PdfWriter()
    font = DictionaryObject(
        {NameObject("/Subtype"): NameObject("/Type1"), NameObject("/BaseFont"): NameObject("/Courier")}
    )
    for text in pages:
        page = writer.add_blank_page(200, 200)
        page[NameObject("/Resources")] = DictionaryObject(
            {NameObject("/Font"): DictionaryObject({NameObject("/F"): font})}
        )
        content = StreamObject()
        content.set_data(f"BT /F 12 Tf ({text}) Tj ET".encode())
        page.replace_contents(content)
    if password is not None:
        writer.encrypt(password, "owner", algorithm="AES-128")
    writer.write(file := io.BytesIO())
    return file.getvalue()


def saved(document):
    document.save(file := io.BytesIO())
    return file.getvalue()


def zipped(entries):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in entries.items():
            archive.writestr(name, content)
    return file.getvalue()


@pytest.fixture
def read(use, context):
    async def read(content, page=1):
        (context.folder / "upload").write_bytes(content)
        return await use(read_file, path="upload", page=page)

    return read


@pytest.mark.parametrize("password", [None, ""], ids=["plain", "protected from editing"])
async def test_a_pdf_is_read_and_a_page_without_text_is_pointed_out(read, password):
    text = await read(pdf("Total 731", "", password=password))
    assert text.startswith("[PDF page 1]\nTotal 731\n[PDF page 2]\n[No text here. It may be a scan")


async def test_a_word_file_is_read_in_order_with_its_changes_accepted(read):
    document = docx.Document()
    paragraph = document.add_paragraph("价格 ")._p
    paragraph.append(parse_xml(f"<w:del {nsdecls('w')}><w:r><w:delText>10</w:delText></w:r></w:del>"))
    paragraph.append(parse_xml(f"<w:ins {nsdecls('w')}><w:r><w:t>20</w:t></w:r></w:ins>"))
    table = document.add_table(2, 3)
    table.cell(0, 0).merge(table.cell(0, 1)).text = "Item"
    table.cell(0, 2).text, table.cell(1, 0).text, table.cell(1, 2).text = "Price", "Tea, green", "3"
    document.add_paragraph("End")
    document.sections[0].footer.paragraphs[0].text = "Draft"
    assert await read(saved(document)) == '价格 20\nItem,,Price\n"Tea, green",,3\nEnd\n[Footer]\nDraft\n'


async def test_a_workbook_is_read_sheet_by_sheet(read):
    book = openpyxl.Workbook()
    book.active.append(["上海", None, 0.1 + 0.2, date(2026, 1, 2), datetime.fromisoformat("2026-01-02 03:04"), True])
    book.active["A5"], book.active["B5"], book.active["C5"] = 0.15, 501, "=C1*2"
    book.active["A5"].number_format, book.active["B5"].number_format = "0%", "00000"
    book.create_sheet("Old").sheet_state = "hidden"
    assert (await read(saved(book))).splitlines() == [
        "[Sheet Sheet]",
        "上海,,0.3,2026-01-02,2026-01-02 03:04:00,True",
        "15%,00501,=C1*2",
        "[Sheet Old, hidden]",
    ]


async def test_a_formula_gives_its_stored_value_and_a_wrong_declared_size_loses_nothing(read):
    book = openpyxl.Workbook()
    book.active.append([2, "=A1*3"])
    with zipfile.ZipFile(io.BytesIO(saved(book))) as archive:
        entries = {name: archive.read(name).decode() for name in archive.namelist()}
    sheet = "xl/worksheets/sheet1.xml"
    entries[sheet] = entries[sheet].replace('ref="A1:B1"', 'ref="A1"').replace("</f><v>", "</f><v>6")
    assert await read(zipped(entries)) == "[Sheet Sheet]\n2,6\n"


async def test_the_pages_of_a_long_document_add_up_to_it(read):
    lines = [f"{number:099}" for number in range(150)]
    document = docx.Document()
    for line in lines:
        document.add_paragraph(line)
    first, second = await read(saved(document)), await read(saved(document), page=2)
    assert first.endswith("[Page 1. For more, use page=2.]")
    assert second.endswith("[Page 2 of 2.]")
    assert first.rpartition("[")[0].split() + second.rpartition("[")[0].split() == lines


@pytest.mark.parametrize(
    ("make", "reason"),
    [
        (lambda: pdf("x", password="secret"), "has a password"),
        (lambda: pdf("x")[:100], "damaged"),
        (lambda: saved(docx.Document())[:500], "damaged"),
        (lambda: zipped({"ppt/presentation.xml": ""}), "cannot be read"),
        (lambda: b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "old format"),
    ],
)
async def test_what_cannot_be_read_says_why(read, make, reason):
    with pytest.raises(ToolError, match=reason):
        await read(make())


def test_a_file_that_unpacks_to_too_much_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(documents, "MAX_UNPACKED", 1_000_000)
    (tmp_path / "a").write_bytes(zipped({"word/document.xml": " " * 1_000_001}))
    with pytest.raises(documents.Unreadable, match="more than 1 MB"):
        documents.work(tmp_path / "a", pdf=False, enough=100)


async def test_a_missing_library_names_the_extra(read, monkeypatch):
    content = pdf("x")
    monkeypatch.setattr(sys, "path", [entry for entry in sys.path if not entry.endswith("-packages")])
    with pytest.raises(ToolError, match="`documents` extra"):
        await read(content)
