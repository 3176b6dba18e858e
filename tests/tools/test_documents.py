import io
import sys
import zipfile
from datetime import date, datetime, time, timedelta

import docx
import openpyxl
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from openpyxl.comments import Comment
from openpyxl.styles import Font
from pypdf import PdfWriter
from pypdf.generic import DictionaryObject, NameObject, StreamObject

from tests.support.workbooks import ods, xls, xlsb, zipped
from tools import ToolError
from tools._builtin.files import read_file
from tools._workers.documents import excel, kinds, pages
from tools._workers.documents.cell_formats import formatted
from tools._workers.documents.markup import Unreadable


def pdf(*texts, password=None, drawing="", annotations=()):
    writer = PdfWriter()
    font = DictionaryObject(
        {NameObject("/Subtype"): NameObject("/Type1"), NameObject("/BaseFont"): NameObject("/Courier")}
    )
    for text in texts:
        page = writer.add_blank_page(200, 200)
        page[NameObject("/Resources")] = DictionaryObject(
            {NameObject("/Font"): DictionaryObject({NameObject("/F"): font})}
        )
        content = StreamObject()
        content.set_data(f"BT /F 12 Tf 20 100 Td ({text}) Tj ET {drawing}".encode())
        page.replace_contents(content)
    for source in annotations:
        writer.add_annotation(0, DictionaryObject.read_from_stream(io.BytesIO(f"<< {source} >>".encode()), None))
    if password is not None:
        writer.encrypt(password, "owner", algorithm="AES-128")
    writer.write(file := io.BytesIO())
    return file.getvalue()


def saved(document):
    document.save(file := io.BytesIO())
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
    assert await read(saved(document)) == (
        "[The document has tracked changes. It is shown with all accepted, so deleted text is left out.]\n"
        '价格 20\nItem [spans 2 columns],,Price\n"Tea, green",,3\nEnd\n[footer: Draft]\n'
    )


async def test_a_workbook_is_read_sheet_by_sheet(read):
    book = openpyxl.Workbook()
    book.active.append(["上海", None, 0.1 + 0.2, date(2026, 1, 2), datetime.fromisoformat("2026-01-02 03:04"), True])
    book.active["A5"], book.active["B5"], book.active["C5"] = 0.15, 501, "=C1*2"
    book.active["A5"].number_format, book.active["B5"].number_format = "0%", "00000"
    book.create_sheet("Old").sheet_state = "hidden"
    assert (await read(saved(book))).splitlines() == [
        "[Sheet Sheet]",
        "上海,,0.3,2026-01-02,2026-01-02 03:04:00,True",
        "15%,00501,=C1*2 [not calculated]",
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


@pytest.fixture
def convert(tmp_path):
    """The first page, without the start of a process."""

    def convert(content):
        (tmp_path / "file").write_bytes(content)
        pages.work(tmp_path / "file", "", tmp_path / "cache")
        return pages.stored_page(tmp_path / "cache", 1)[0]

    return convert


@pytest.mark.parametrize(("make", "code"), [(xls, "00000"), (xlsb, "00000"), (ods, "02134")])
def test_other_workbooks_are_read_as_they_are_shown(convert, make, code):
    assert convert(make([["Alder", (2134, code)]])).endswith("[Sheet S]\nAlder,02134\n")


BOX = "/Rect [19 95 57 112]"


@pytest.mark.parametrize(
    ("more", "shown"),
    [
        ({"drawing": "BT /F 7 Tf 56 105 Td (1) Tj ET"}, "1,200^(1)"),
        ({"drawing": "20 103.5 m 56 103.5 l S"}, "[struck out: 1,200]"),
        ({"drawing": "20 98 m 56 98 l S 0 103.5 m 200 103.5 l S"}, "1,200"),
        ({"annotations": [f"/Subtype /Text {BOX} /T (Ann) /Contents (Net?)"]}, "1,200\n[comment by Ann: Net?]"),
        ({"annotations": [f"/Subtype /StrikeOut {BOX}"]}, "1,200\n[struck out: 1,200]"),
        ({"annotations": [f"/Subtype /Widget {BOX} /FT /Tx /T (to) /V (Ann)"]}, "1,200\n[form field to: Ann]"),
        ({"annotations": [f"/Subtype /Ink {BOX}"]}, "1,200\n[Ink annotation left out]"),
    ],
    ids=["superscript", "line through", "underline and grid", "comment", "strike-out", "field", "ink"],
)
def test_a_pdf_shows_what_is_drawn_or_noted_on_its_text(convert, more, shown):
    assert convert(pdf("1,200", **more)) == f"[PDF page 1]\n{shown}\n"


def placed(*texts):
    return " ".join(f"BT /F 6 Tf {x} {y} Td ({text}) Tj ET" for x, y, text in texts)


@pytest.mark.parametrize("turn", ["1 0 0 1 0 0", "0 1 -1 0 200 0", "0 -1 1 0 0 200"], ids=["upright", "left", "right"])
def test_a_pdf_statement_keeps_each_amount_under_its_heading_however_it_was_drawn(convert, turn):
    by_column = placed((10, 80, "Item"), (10, 70, "Rent"), (10, 60, "Pay"), (90, 80, "Debit"), (90, 70, "500"))
    drawing = f"{turn} cm {by_column} {placed((150, 80, 'Credit'), (150, 60, '900'))}"
    _, header, rent, pay = convert(pdf("", drawing=drawing)).splitlines()
    assert (rent.split(), pay.split()) == (["Rent", "500"], ["Pay", "900"])
    assert (rent.index("500"), pay.index("900")) == (header.index("Debit"), header.index("Credit"))


def test_a_wordy_statement_is_not_taken_for_prose_in_columns(convert):
    address = [(x, y, "a b c d e") for x in (10, 110) for y in (90, 80)]
    texts = [(10, 60, "paid to a b c"), (10, 50, "paid to d e f")]
    page = pdf("", drawing=placed(*address, *texts, (150, 60, "5.00"), (150, 50, "7.00")))
    assert [line.split()[-2:] for line in convert(page).splitlines()[-2:]] == [["c", "5.00"], ["f", "7.00"]]


def test_prose_in_two_columns_is_read_one_column_after_the_other(convert):
    lines = [(x, y, f"a b c d {x} {y}") for x in (10, 110) for y in (80, 70)]
    assert convert(pdf("", drawing=placed(*lines))).splitlines()[1:] == [text for _, _, text in lines]


@pytest.mark.parametrize(
    "code", ["\x1b[1;31m", "\x1b[2K", "\x1b]8;;https://example.com\x1b\\", "\x1b(B\x1b[m", "\x1b7\x1b[m\x0f\a"]
)
def test_a_log_is_read_without_its_terminal_codes(convert, code):
    assert convert(f"{code}3 failed{code}\n".encode()) == "3 failed\n"


def run(text, look=""):
    return f"<w:r><w:rPr>{look}</w:rPr><w:t>{text}</w:t></w:r>"


def control(settings):
    begin = f'<w:r><w:fldChar w:fldCharType="begin"><w:ffData>{settings}</w:ffData></w:fldChar></w:r>'
    return f'{begin}<w:r><w:fldChar w:fldCharType="end"/></w:r>'


@pytest.mark.parametrize(
    ("inside", "shown"),
    [
        (run("10") + run("6", '<w:vertAlign w:val="superscript"/>'), "10^(6)"),
        (run("9", "<w:strike/>") + run("0", "<w:dstrike/>") + run("5", '<w:strike w:val="0"/>'), "[struck out: 90]5"),
        (run("Pay") + run("Eve", "<w:vanish/>"), "Pay[hidden text left out]"),
        (control("<w:checkBox><w:checked/></w:checkBox>") + control("<w:checkBox/>"), "☒☐"),
        (control('<w:ddList><w:result w:val="1"/><w:listEntry w:val="A"/><w:listEntry w:val="B"/></w:ddList>'), "B"),
        (f"<w:sdt><w:sdtPr><w:showingPlcHdr/></w:sdtPr>{run('Name')}</w:sdt>", "[not filled in: Name]"),
        (f"<m:oMath><m:f><m:num>{run(1)}</m:num><m:den>{run(2)}</m:den></m:f></m:oMath>", "[equation: (1)/(2)]"),
        ("<w:r><w:drawing><a:blip/></w:drawing></w:r>", "[picture left out]"),
    ],
    ids=["superscript", "struck", "hidden", "boxes", "choice", "placeholder", "equation", "picture"],
)
def test_a_word_paragraph_reads_as_it_looks(convert, inside, shown):
    document = docx.Document()
    document.element.body.insert(0, parse_xml(f"<w:p {nsdecls('w', 'm', 'a')}>{inside}</w:p>"))
    assert convert(saved(document)).strip() == shown


def test_a_word_file_has_its_list_numbers_and_comments_in_place(convert):
    document = docx.Document()
    first, _ = (document.add_paragraph(text, "List Number") for text in ("Pay", "Ship"))
    document.add_comment(first.runs, "When?", author="Ann")
    assert convert(saved(document)) == "1. Pay [comment by Ann: When?]\n2. Ship\n"


ACCOUNTING = r'_("$"* #,##0.00_);_("$"* \(#,##0.00\);_("$"* "-"??_);_(@_)'


@pytest.mark.parametrize(
    ("value", "code", "shown"),
    [
        (1200.505, r"#,##0.00\ [$€-407]", "1,200.51 €"),
        (-5, '"$"0', "-$5"),
        (-5, "0.00;[Red]0.00", "-5.00"),
        (-1200, ACCOUNTING, "$(1,200.00)"),
        (0, ACCOUNTING, "$-"),
        ("n/a", ACCOUNTING, "n/a"),
        (0.19, r"0\ %", "19 %"),
        (19, '0"%"', "19%"),
        (0.004, "0.00", "0.00 [value: 0.004]"),
        (1_250_000, '0.0,,"M"', "1.3M [value: 1250000]"),
        (4155550100, r"[<=9999999]###\-####;\(###\)\ ###\-####", "(415) 555-0100"),
        (1200, 'General" kg"', "1200 kg"),
        (1.5, "# ?/8", "1.5"),
        (1200, "0.0E+00", "1200"),
        (1, '"Yes";;"No"', "Yes [value: 1]"),
        (7, ";;;", "[hidden by its format: 7]"),
        (datetime.fromisoformat("2026-03-01"), "mm-dd-yy", "2026-03-01"),
        (datetime.fromisoformat("2026-03-01"), "[$-409]mmm-yy;@", "Mar-26 [value: 2026-03-01]"),
        (timedelta(days=1.5625), "[h]:mm", "37:30"),
        (time(0, 1, 10, 500_000), "mm:ss.0", "0:01:10.5"),
        (time(14, 5), "h:mm:ss AM/PM", "14:05:00"),
    ],
)
def test_a_cell_keeps_what_its_format_means(value, code, shown):
    assert formatted(value, code) == shown


def test_a_workbook_marks_what_is_hidden_or_noted_or_says_that_it_does_not(convert, monkeypatch):
    book = openpyxl.Workbook()
    sheet = book.active
    for row in (["Tea", 3, "cost"], ["Cake", 4], ["Milk", 5]):
        sheet.append(row)
    sheet["B1"].comment, sheet["A3"].font = Comment("Net", "Ann"), Font(strike=True)
    sheet.row_dimensions[2].hidden = sheet.column_dimensions["C"].hidden = True
    assert convert(saved(book)).splitlines()[1:] == [
        "Tea,3 [comment by Ann: Net],[hidden column: cost]",
        "[hidden row] Cake,4",
        "[struck out: Milk],5",
    ]
    monkeypatch.setattr(excel, "MAX_DETAILED_BYTES", 0)
    warning, *rest = convert(saved(book)).splitlines()
    assert "hidden cells are not marked" in warning
    assert rest[1:] == ["Tea,3,cost", "Cake,4", "[struck out: Milk],5"]


async def test_the_pages_of_a_long_document_add_up_to_it(read):
    lines = [f"{number:099}" for number in range(150)]
    document = docx.Document()
    for line in lines:
        document.add_paragraph(line)
    first, second = await read(saved(document)), await read(saved(document), page=2)
    assert first.endswith("[Page 1 of 2. For more, use page=2.]")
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
    monkeypatch.setattr(kinds, "MAX_UNPACKED", 1_000_000)
    (tmp_path / "a").write_bytes(zipped({"word/document.xml": " " * 1_000_001}))
    with pytest.raises(Unreadable, match="more than 1 MB"):
        pages.work(tmp_path / "a", "", tmp_path / "cache")


async def test_a_missing_library_names_the_extra(read, monkeypatch):
    content = pdf("x")
    monkeypatch.setattr(sys, "path", [entry for entry in sys.path if not entry.endswith("-packages")])
    with pytest.raises(ToolError, match="`documents` extra"):
        await read(content)
