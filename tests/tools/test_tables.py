import csv
import json
import struct
import sys
from datetime import date, datetime

import pytest
from openpyxl import load_workbook

from tests.support.workbooks import workbook
from tools import ToolError
from tools._builtin import tables
from tools._host.registry import load
from tools._workers.documents.markup import Unreadable
from tools._workers.tables import chart, export
from tools._workers.tables.query import work

CLEAN = "Region,Amount\nNorth,1200.50\nSüd,-800.25\nNorth,6119\n"
TOTALS = "SELECT Region, sum(Amount) AS total FROM sales GROUP BY 1 ORDER BY 1"
BY_REGION = "Region,total\nNorth,7319.50\nSüd,-800.25"


@pytest.fixture
def query(tmp_path):
    """The child's work on one file, in this process, which is quicker."""

    def query(content, sql="FROM sales", name="sales.csv", **output):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return json.loads(work({name: str(tmp_path / name)}, sql, str(tmp_path / "output"), **output))["report"]

    return query


@pytest.fixture
def query_files(context):
    (context.folder / "sales.csv").write_text(CLEAN, "utf-8")
    return next(tables.provide())


def column(*values):
    return "id;v\n" + "".join(f"r{number};{value}\n" for number, value in enumerate(values))


def result(report):
    return report.rpartition("\n\n")[2]


SAVED = {
    "clean": CLEAN,
    "utf-16 with tabs": CLEAN.replace(",", "\t").encode("utf-16"),
    "old mac": CLEAN.replace("\n", "\r"),
    "german": "Region;Amount\r\nNorth;1.200,50 €\r\nSüd;-800,25 €\r\nNorth;6.119,00 €\r\n".encode("cp1252"),
    "french": "\ufeffsep=;\nRegion;Amount\nNorth;1\u202f200,50\nSüd;−800,25\nNorth;6\xa0119\n",
    "accounting": 'Region,Amount\nNorth," $1,200.50 "\nSüd,($800.25)\nNorth,"$6,119.00"\n',
    "trailing minus": "Region|Amount\nNorth|1'200.50\nSüd|800.25-\nNorth|6'119\n",
    "titles": "Sales, net;\nQ1, final;\nAs of:;2030-01-31\n;\nRegion;Amount\nNorth;1200,50\nSüd;-800,25\nNorth;6119",
    "empty rows and columns": ",,,\n,Region,Amount,\n,North,1200.50,\n\n,,,\n,Süd ,-800.25,\n,North,6119,\n,,,\n",
    "total and remark": CLEAN + "Total,6519.25\n\nSource: the till\n",
    "header on each page": CLEAN.replace("Süd", "Region,Amount\nSüd"),
    "decomposed accent": CLEAN.replace("ü", "u\u0308"),
    "unnamed index": ",Region,Amount\n0,North,1200.50\n1,Süd,-800.25\n2,North,6119\n",
    "line break in a cell": 'Note,Region,Amount\r\n"a\nb",North,1200.50\r\n,Süd,-800.25\r\nc,North,6119\r\n',
}


@pytest.mark.parametrize("content", SAVED.values(), ids=SAVED)
def test_a_file_as_people_save_it_gives_the_sums_of_a_clean_one(query, content):
    assert result(query(content, TOTALS)) == BY_REGION


@pytest.mark.parametrize(
    ("values", "kind", "read"),
    [
        (["1", "-2", ""], "BIGINT", "1 -2 NULL"),
        (["1.234", "5,5"], "DECIMAL(38,1)", "1234.0 5.5"),
        (["12,34,567", "n/a"], "BIGINT", "1234567 NULL"),
        (["EUR 5", "-7 EUR"], "BIGINT", "5 -7"),
        (["5%", "12,5 %"], "DECIMAL(38,3)", "0.050 0.125"),
        (["1,5E+03", "2"], "DOUBLE", "1500.0 2.0"),
        (["00123", "45678"], "VARCHAR", "00123 45678"),
        (["+4930123456", "12345678901234567890"], "VARCHAR", "+4930123456 12345678901234567890"),
        (["TRUE", "false"], "BOOLEAN", "True False"),
        (["01.02.2030", "03.04.30"], "VARCHAR", "01.02.2030 03.04.30"),
        (["01.02.2030", "03.04.2030"], "DATE", "2030-02-01 2030-04-03"),
        (["1/2/30", "1/13/30"], "DATE", "2030-01-02 2030-01-13"),
        (["2030年1月2日", "2030/3/4"], "DATE", "2030-01-02 2030-03-04"),
        (["2-Jan-30", "4 March 2030"], "DATE", "2030-01-02 2030-03-04"),
        (["13/1/2030 3:05 PM"], "TIMESTAMP", "2030-01-13 15:05:00"),
        (["2030-01-02T10:00:00+02:00"], "TIMESTAMP", "2030-01-02 10:00:00"),
        (
            ["2030-02-01 00:30 +0100", "2030-02-01T00:30:00.5Z"],
            "TIMESTAMP",
            "2030-02-01 00:30:00 2030-02-01 00:30:00.500000",
        ),
        (["31/12/55", "20/01/85"], "VARCHAR", "31/12/55 20/01/85"),
        (["37:30:00", "-0:00:05"], "INTERVAL", "37:30:00 -0:00:05"),
        (["1:30", "12:05"], "VARCHAR", "1:30 12:05"),
        (["1.9", "1.10"], "VARCHAR", "1.9 1.10"),
        (["1200.5", "3000.10"], "DECIMAL(38,2)", "1200.50 3000.10"),
        (["1.1", "2.100"], "VARCHAR", "1.1 2.100"),
        (["192.168.100.200", "10.100.100.100"], "VARCHAR", "192.168.100.200 10.100.100.100"),
        (["+33 612 345 678"], "VARCHAR", "+33 612 345 678"),
        (["612 345 678", "712 345 678"], "VARCHAR", "612 345 678 712 345 678"),
        (["12e3", "4E5"], "VARCHAR", "12e3 4E5"),
        (["01.50", "02.25"], "VARCHAR", "01.50 02.25"),
        (["12345678901234567.89"], "DECIMAL(38,2)", "12345678901234567.89"),
    ],
)
def test_a_column_gets_the_type_of_all_its_values(query, values, kind, read):
    report = query(column(*values), "SELECT v FROM sales")
    assert f'"v" {kind}' in report
    assert " ".join(result(report).splitlines()[1:]) == read


@pytest.mark.parametrize(
    ("content", "doubt"),
    [
        (column("12", "1.234"), "stays text, as the mark in '1.234' in row 3"),
        (column("01/02/2030"), "stays text, as '01/02/2030' in row 2 may have the day or the month first"),
        (column("$5", "€5"), "stays text, as it mixes currencies or units: $, €"),
        (column(*range(5000), "about 7"), "stays text, as 'about 7' in row 5002 is not a number"),
        ('a,v\nx,"1,234"\n', "'1,234' in row 2 is read with a point as the decimal mark"),
        ("Units;Price\n1.500;2,50\n", "stays text, as the mark in '1.500' in row 2"),
        (column("31/12/55"), "stays text, as '31/12/55' in row 2 does not show its century"),
        (column("31/12/25"), "does not show its century, and is read as 2025-12-31"),
        ("a,v\nUSD,1\nEUR,2\n", 'Column "a": holds several currencies'),
        ("Ann,Rome\nBo,Oslo\n", "The header is taken to be row 1 ('Ann | Rome')"),
        ("x,1\ny,2\n", "no header, so row 1 ('x | 1') is read as data"),
    ],
    ids=range(11),
)
def test_a_doubt_is_named_with_its_row(query, content, doubt):
    assert doubt in query(content, "SELECT count(*) FROM sales")


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("Kilos;Price\n1,500;2,50\n", "Kilos,Price\n1.500,2.50"),
        ("Price\n2.5\n2.50\n", "Price\n2.50\n2.50"),
        ("Amount\n1,5\n2,25\n", "Amount\n1.50\n2.25"),
        ("Name,Tags\nAnn,a;b\nBo,a;c\n", "Name,Tags\nAnn,a;b\nBo,a;c"),
        ("Region,2029,2030\nNorth,1,2\n", "Region,2029,2030\nNorth,1,2"),
        ('a,A,"say ""b""",\nw,x,y,1\n', 'a,A_2,"say ""b""",column4\nw,x,y,1'),
        ("Firm,Amount\nTotal Oil,1\nSumitomo,2\n", "Firm,Amount\nTotal Oil,1\nSumitomo,2"),
        ("a,b,c\nx,1\ny,2,3\n", "a,b,c\nx,1,NULL\ny,2,3"),
    ],
)
def test_the_separator_the_header_and_the_decimal_mark_are_found(query, content, expected):
    assert result(query(content)) == expected


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "sales.csv is empty"),
        (CLEAN + "East,1,200.00\n", "more cells in row 5"),
        (CLEAN + '"East,1\nWest,2\n', "Line 5 has a stray quotation mark"),
        (b"%PDF-1.7", "not a CSV file or a workbook"),
        (b"PK\x03\x04cut", "damaged"),
        (b"\xd0\xcf\x11\xe0", "old format"),
        ("a," * 501 + "a", "more than 500 columns"),
    ],
    ids=range(7),
)
def test_what_is_no_table_is_refused_with_the_cause(query, content, cause):
    with pytest.raises(Unreadable, match=cause):
        query(content)


def test_a_workbook_gives_each_sheet_with_its_values_unrounded(query):
    def dress(book):
        sheet = book["Q1"]
        sheet.merge_cells("A4:A5")
        sheet["C4"].number_format = "0"
        sheet.row_dimensions[5].hidden = True

    rows = [["Sales"], [], ["Region", "Day", "Amount"], ["North", date(2030, 1, 2), 1.234], [None, None, 2]]
    content = workbook(dress, Q1=rows, Empty=[], Rates=[["Rate"], ["=1+1"]])
    report = query(content, "FROM sales, sales_Rates", "sales.xlsx")
    assert result(report).splitlines()[1:] == [
        "North,2030-01-02,1.234,=1+1 [not calculated]",
        "North,NULL,2.000,=1+1 [not calculated]",
    ]
    assert "hidden or filtered rows (1)" in report
    assert "a formula with no saved value" in report


@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("sales.csv", "sales.csv"),
        ("sales.csv", "'sales.csv'"),
        ("main.csv", "main.csv"),
        ("memory.csv", "'memory.csv'"),
        ("temp.csv", "'temp.csv'"),
        ('Q1 "net"; 2030.csv', """'Q1 "net"; 2030.csv'"""),
    ],
)
def test_a_file_s_name_stands_for_its_table(query, name, source):
    assert result(query(CLEAN, TOTALS.replace("sales", source), name)) == BY_REGION


def test_names_that_differ_only_in_case_stand_for_no_table(tmp_path):
    (file := tmp_path / "one").write_text(CLEAN, "utf-8")
    files = dict.fromkeys(["Sales.csv", "sales.csv"], str(file))
    assert json.loads(work(files, "FROM 'Sales.csv' UNION ALL FROM 'sales.csv'", str(tmp_path / "output")))["failed"]


@pytest.mark.parametrize(
    "sql",
    [
        "FROM read_csv('{}/other.csv')",
        "FROM '{}/other.csv'",
        "FROM glob('{}/*')",
        "FROM read_text('{}/output.csv')",
        "COPY sales TO '{}/new.csv'",
        "ATTACH '{}/new.db'",
        "SET enable_external_access = true; FROM '{}/other.csv'",
    ],
)
def test_a_query_reads_and_writes_no_other_file(query, tmp_path, sql):
    (tmp_path / "other.csv").write_text("word\nwalnuts\n")
    assert query(CLEAN, sql.format(tmp_path)).startswith(("A query can read only the tables", "Send one SELECT"))
    assert not list(tmp_path.glob("new.*"))


def test_pivot_works_and_a_long_result_is_cut(query):
    assert result(query(CLEAN, "PIVOT sales ON Region USING sum(Amount)")) == "North,Süd\n7319.50,-800.25"
    assert "[Cut after 200 rows" in query(CLEAN, "FROM range(1000000000)")


async def test_files_are_joined_by_their_names_and_a_wrong_query_is_shown_the_columns(query_files, use, context):
    (context.folder / "区域 2030.xlsx").write_bytes(workbook(Sheet=[["Region", "经理"], ["Süd", "李"]]))
    paths = ["sales.csv", "区域 2030.xlsx"]
    report = await use(query_files, paths=paths, sql="SELECT 经理, Amount FROM sales JOIN 区域_2030 USING (Region)")
    assert result(report) == "经理,Amount\n李,-800.25"
    with pytest.raises(ToolError, match=r'(?s)Price.*3 rows: "Region" VARCHAR, "Amount" DECIMAL'):
        await use(query_files, paths=paths, sql="SELECT Price FROM sales")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"paths": ["../other.csv"]}, "outside this chat's folder"),
        ({"paths": ["missing.csv"]}, "no file 'missing.csv'"),
        ({"paths": []}, "1 to 10 files"),
        ({"save_as": "a.pdf"}, "must end in"),
        ({"save_as": "sales.csv"}, "already a file"),
        pytest.param(
            {"sql": "SELECT len(repeat('x', 600000000))"},
            "memory limit",
            marks=pytest.mark.skipif(sys.platform != "linux", reason="Only Linux enforces the limit"),
        ),
    ],
)
async def test_a_call_out_of_bounds_is_refused(query_files, use, context, arguments, cause):
    with pytest.raises(ToolError, match=cause):
        await use(query_files, **{"paths": ["sales.csv"], "sql": "SELECT 1"} | arguments)
    assert (context.folder / "sales.csv").read_text("utf-8") == CLEAN


def test_a_query_starts_no_threads_however_many_cores_there_are(query):
    sql = "SELECT current_setting('threads') AS threads, current_setting('async_threads') AS others"
    assert result(query(CLEAN, sql)) == "threads,others\n1,0"


async def test_an_endless_query_is_stopped(query_files, use, monkeypatch):
    monkeypatch.setattr(tables, "SECONDS", 1)
    with pytest.raises(ToolError, match="time limit"):
        await use(query_files, paths=["sales.csv"], sql="SELECT sum(range) FROM range(1000000000000)")


async def test_a_saved_result_is_whole_and_its_text_stays_text(query_files, use, context):
    sql = """SELECT '=1+1' AS "=a", '007', '#N/A', chr(7), -2.5, 12345678901234567, DATE '2030-01-02' FROM range(300)"""
    for name in ("out.xlsx", "out.csv"):
        assert "has 300 rows" in await use(query_files, paths=["sales.csv"], sql=sql, save_as=name)
    sheet = load_workbook(context.folder / "out.xlsx").active
    day = datetime.fromisoformat("2030-01-02")
    assert [cell.value for cell in sheet[301]] == ["=1+1", "007", "#N/A", "_x0007_", -2.5, "12345678901234567", day]
    assert [cell.data_type for cell in (sheet["A1"], *sheet[2][:3])] == ["s"] * 4
    rows = list(csv.reader((context.folder / "out.csv").read_text("utf-8-sig").splitlines()))
    assert (rows[0][0], rows[300]) == ("'=a", ["'=1+1", "007", "#N/A", "\a", "-2.5", "12345678901234567", "2030-01-02"])


def test_too_large_a_result_is_not_saved(query, monkeypatch):
    monkeypatch.setattr(export, "MAX_CHARACTERS", 1000)
    monkeypatch.setattr(export, "MAX_XLSX_CELLS", 10)
    for form in ("csv", "xlsx"):
        assert query(CLEAN, "FROM range(1000000000)", form=form).startswith("Not saved")


def drawing(**changes):
    return {"kind": "bar", "x": "Region", "y": "Amount", "series": "", "title": ""} | changes


@pytest.mark.parametrize(
    ("sql", "changes", "cause"),
    [
        ("FROM sales", {}, "Several rows have the same Region"),
        ("FROM sales", {"y": "Region"}, "y must be a column of numbers"),
        ("FROM sales", {"x": "City"}, "no column City. It has: Region, Amount"),
        ("FROM sales WHERE false", {}, "nothing to draw"),
        (f"SELECT range Region, 1 Amount FROM range({chart.MAX_BARS + 1})", {}, "takes 60 rows"),
    ],
)
def test_a_chart_that_would_mislead_is_refused(query, sql, changes, cause):
    assert cause in query(CLEAN, sql, chart=drawing(**changes))


def test_long_labels_are_wrapped_and_those_that_would_look_alike_are_refused(query, tmp_path):
    sql = "SELECT {} Region, 1 Amount FROM (VALUES ('North'), ('South')) t(side)"
    query(CLEAN, sql.format("repeat('Sales ', 50) || side"), chart=drawing())
    labels = [point["x"] for point in json.loads((tmp_path / "output").read_text("utf-8"))["data"]["values"]]
    assert [(label.count("\n"), label[-5:]) for label in labels] == [(2, "North"), (2, "South")]
    in_the_middle = sql.format("repeat('Sales ', 20) || side || repeat(' Sales', 20)")
    assert "would look alike" in query(CLEAN, in_the_middle, chart=drawing())


async def test_a_script_with_no_font_is_named_and_not_drawn_as_boxes(query_files, use):
    rare = "\U00011700"  # A letter of the Ahom script.
    with pytest.raises(ToolError, match=f"no font for {rare},"):
        await use(
            next(tables.chart_tools(None)), paths=["sales.csv"], sql=f"SELECT 'é€Ж{rare}' Region, 1 Amount", **drawing()
        )


def test_a_chart_keeps_the_order_of_the_query_and_takes_any_column_name(query, tmp_path):
    sql = """SELECT * FROM (VALUES ('z', 2), ('a' || chr(0), 1), ('m', NULL)) t("a.b[0]", amount)"""
    assert "Left out for lack of a value: 1" in query(CLEAN, sql, chart=drawing(x="a.b[0]"))
    specification = json.loads((tmp_path / "output").read_text("utf-8"))
    assert [(point["x"], point["y"]) for point in specification["data"]["values"]] == [("z", 2), ("a", 1)]
    assert {"field": "x", "title": "a.b[0]", "sort": None}.items() <= specification["encoding"]["x"].items()


@pytest.mark.parametrize(("kind", "x"), [("bar", "'x'"), ("line", "DATE '2030-01-02'"), ("scatter", "1.5")])
async def test_chinese_labels_are_drawn_as_letters(query_files, use, context, kind, x):
    pictures = []

    async def send(context, path):
        pictures.append((context.folder / path).read_bytes())

    for title in ("销售", "退款"):
        sql = f"SELECT {x} Region, 1 Amount"
        await use(next(tables.chart_tools(send)), paths=["sales.csv"], sql=sql, **drawing(kind=kind, title=title))
    assert pictures[0] != pictures[1]  # Without a font, both titles are two empty boxes.
    assert sum(struct.unpack(">II", pictures[0][16:24])) < 10_000  # Telegram's limit for a photo.


def test_without_the_extra_both_tools_are_listed_as_off(monkeypatch):
    monkeypatch.setitem(sys.modules, "duckdb", None)
    catalogue = load(None)
    assert catalogue.off["query_files"] == catalogue.off["make_chart"] == "countersign-bot[data]"
    assert "query_files" not in catalogue.tools
    assert not list(tables.chart_tools(None))
