"""Where a table lies on its sheet, which rows are totals, and what a workbook's formats mean."""

import io
import json
import zipfile
from datetime import timedelta

import pytest

from tests.support.workbooks import ods, workbook, xls, xlsb, xlsx, zipped
from tools._workers.documents.markup import Unreadable
from tools._workers.tables.query import work


@pytest.fixture
def query(tmp_path):
    """The result's lines, and the whole report. In a text, `/` with spaces around it ends a line."""

    def query(content, sql="FROM t", layout=""):
        (tmp_path / "t").write_bytes(content.replace(" / ", "\n").encode() if isinstance(content, str) else content)
        report = json.loads(work({"t": str(tmp_path / "t")}, sql, str(tmp_path / "output"), layout))["report"]
        return " / ".join(report.rpartition("\n\n")[2].splitlines()), report

    return query


TOTALS = {
    "subtotals": ("N,10 / N,20 / N Total,30 / S,5 / S Total,5 / Grand Total,35", 35, "Left out, as totals"),
    "nested": ("a,1 / b,3 / Total Q1,4 / c,5 / d,2 / Total Q2,7 / Total H1,11 / e,9 / Total,20", 20, "Left out"),
    "sections": ("Income, / a,5 / b,6 / Total income,11 /  / Costs, / c,-3 / Total costs,-3", 8, "Left out"),
    "an invoice": ("a,10 / b,20 / Subtotal,30 / Tax,3 / Total:,33", 33, "Left out"),
    "chinese": ("甲,1 / 乙,3 / 华北小计,4 / 丙,5 / 合计,9", 9, "Left out"),
    "above its rows": ("Total,30 / a,10 / b,20", 30, "Left out"),
    "rounded": ("a,0.33 / b,0.33 / c,0.33 / Total,1.00 / d,0.01", 1, "Left out"),
    "unlabelled": ("a,1 / b,3 / ,4 / c,5 / d,2 / ,7 / ,11", 11, "Left out"),
    "a remark below": ("a,10 / b,25 / Total,35 / Prices are net", 35, "Left out, as remarks"),
    "an unknown word": ("a,10 / b,25 / North,35 / c,1", 71, "must skip: row 4"),
    "a firm": ("Shell,10 / BP,20 / Total,55", 85, "Kept, but may be a total"),
    "by chance": ("a,1 / b,2 / c,3", 6, "Kept, but may be a total"),
    "labelled once": ("N,10 / ,20 / ,30 / S,5", 65, "Kept, but may be a total"),
    "spaced out": ("甲,1 / 乙,3 / 合\u3000计,4", 4, "Left out"),
    "german compounds": ("a,10 / b,25 / Nettosumme,35 / MwSt,7 / Gesamtbetrag,42", 42, "Left out"),
    "a firm that adds up": ("Shell,50 / Aral,30 / Total Energies,80 / BP,70", 230, "must skip: row 4"),
    "a firm that repeats a figure": ("Shell,50 / Total,50 / BP,70", 170, "must skip: row 3"),
    "a row without a name": ("a,10 / b,20 / ,30 / c,5", 65, "must skip: row 4"),
    "two unknown words": ("a,10 / b,25 / North,35 / c,1 / d,7 / South,8", 86, "row 7 ('South | 8')"),
    "an average": ("a,10 / b,40 / Durchschnitt,25", 75, "must skip: row 4"),
    "above each group": ("N,30 / a,10 / b,20 / S,5 / c,5", 70, "must skip: row 2 ('N | 30'), row 5 ('S | 5')."),
    "a part": ("Personal,300 / davon Löhne,200 / Miete,50", 550, "must skip: row 3"),
    "dated": ("2030-01-05,10 / 2030-01-06,25 / 2030-01-31,35", 70, "must skip: row 4"),
    "a wrong total": ("N,30 / a,10 / b,20 / Grand Total,30", 60, "is not the sum of the rows"),
}


@pytest.mark.parametrize(("rows", "total", "said"), TOTALS.values(), ids=TOTALS)
def test_a_row_is_left_out_as_a_total_only_if_its_name_and_its_sum_agree(query, rows, total, said):
    result, report = query(f"Item,Amount / {rows}", "SELECT sum(Amount)::DOUBLE AS s FROM t")
    assert result == f"s / {total}.0"
    assert said in report


def test_one_figure_of_many_that_agrees_makes_no_total(query):
    rows = "Group,Kind,Men,Women,Children / White,1,5,6,7 / Total,1,50,60,70"
    assert query(rows)[0] == rows


def test_a_ledgers_dated_totals_are_left_out(query):
    january = "2030-01-05,甲,100 / 2030-01-06,乙,250 / 2030-01-31,本月合计,350 / 2030-01-31,本年累计,350"
    february = "2030-02-05,丙,40 / 2030-02-28,本月合计,40 / 2030-02-28,本年累计,390"
    assert query(f"日期,摘要,借方 / {january} / {february}", "SELECT sum(借方) AS s FROM t")[0] == "s / 390"


TABLE = "Day,Item,Amount / 2030-01-05,Tea,5 / 2030-01-06,Cake,7"
AROUND = {
    "summary": f"Summary,,Sum / Opening,,100 / In,,50 / Out,,20 / Closing,,130 /  / {TABLE}",
    "wide summary": f"Account,From,Opening,Closing / 123,2030-01-01,5,9 /  / {TABLE} / 2030-01-07,,",
    "summary of the same form": f"From,Account,Amount / 2030-01-01,Cash,100 /  / {TABLE}",
    "labels": f"Account,12345 / Currency,EUR / Balance,100 / {TABLE}",
    "labels in pairs": f"Account:,12345,Owner:,Ann / {TABLE}",
    "remarks": f"{TABLE} /  / Closing balance,,12.50 / Prepared by:,Ann / Amounts are net",
    "remark right below": f"{TABLE} / Source: the till",
    "several right below": f"{TABLE} / ----- / Spent:,12 / Exported by Ann",
    "table below": f"{TABLE} /  / Kind,Count / Drinks,1",
    "units": TABLE.replace("Amount", "Amount / ,,EUR"),
}


@pytest.mark.parametrize("content", AROUND.values(), ids=AROUND)
def test_what_stands_around_a_table_is_left_out_and_listed(query, content):
    result, report = query(content, "SELECT Day, Item, Amount FROM t WHERE Item NOT NULL")
    assert result == TABLE
    assert "Left out" in report


@pytest.mark.parametrize(
    "rows",
    [
        "Rent,2000 / Food,350",
        "2030-01-05,Tea / 2030-01-06,Cake",
        "Ann,1985 / Bo,1990",
        "7 / 9",
        "1,2,3 / 4,5,6",
        "Tea,NULL,1 / Ale,4,2",
    ],
)
def test_a_list_without_a_header_keeps_its_first_row(query, rows):
    result, report = query(rows)
    assert result.partition(" / ")[2] == rows
    assert "no header" in report


@pytest.mark.parametrize("rows", ["Bo,pending / Al,5", "Al,5 / Bo,pending / Cy,6", "Al,5 / Cy,6 / Bo,NULL"])
def test_a_row_without_its_figure_is_neither_a_header_nor_a_remark(query, rows):
    assert query(f"Name,Paid / {rows}")[0] == f"Name,Paid / {rows}"


@pytest.mark.parametrize("rest", ["Food,300", "Food,300 / Gas,400 / Tax,2000"])
def test_a_row_of_words_after_an_empty_one_starts_no_table(query, rest):
    result, report = query(f"Item,Amount / Rent,100 / Car,200 /  / Insurance,pending / {rest}")
    assert result == f"Item,Amount / Rent,100 / Car,200 / Insurance,pending / {rest}"
    assert "'pending' in row 5 is not a number" in report


def test_a_header_of_two_rows_names_each_column(query):
    def merge(book):
        for area in ("A2:A3", "B2:C2", "D2:E2"):
            book["S"].merge_cells(area)

    rows = [["Sales"], ["Area", "Plan", "", "Actual"], ["", "Units", "Net", "Units", "Net"], ["N", 1, 2, 3, 4]]
    expected = "Area,Plan Units,Plan Net,Actual Units,Actual Net / N,1,2,3,4"
    assert query(workbook(merge, S=rows))[0] == expected
    assert query(" / ".join(",".join(map(str, row)) for row in rows))[0] == expected


def test_a_merged_label_is_in_each_row_and_a_merged_number_only_in_the_first(query):
    def merge(book):
        book["S"].merge_cells("B3:B4")
        book["S"].merge_cells("D3:D4")

    rows = [[], [None, "Order", "Item", "Postage"], [None, "A", "Tea", 5], [None, None, "Ale"]]
    result, report = query(workbook(merge, S=rows), 'SELECT "Order", Item, Postage FROM t')
    assert result == "Order,Item,Postage / A,Tea,5 / A,Ale,NULL"
    assert "stands only in the first" in report


def test_the_model_sees_the_cells_and_names_the_header_and_the_rows(query):
    content = "Plan;;;Stock; / Day;Units;;Item;Left / 01/02/2030;1.500;;Tea;3 / 03/02/2030;2.000;;; / Total;3.500;;;"
    assert "query t_cells" in query(content)[1]
    assert query(content, "FROM t_cells LIMIT 1")[0] == "row,A,B,C,D,E / 1,Plan,NULL,NULL,Stock,NULL"
    layout = "t: header=2 rows=3-4 columns=A-B decimal=comma dates=dmy"
    assert query(content, layout=layout)[0] == "Day,Units / 2030-02-01,1500 / 2030-02-03,2000"
    assert query(content, layout="header=1-2, rows=3, columns=D-E")[0] == "Stock Item,Stock Left / Tea,3"
    assert query("a,b / c,d", layout="header=0")[0] == "column1,column2 / a,b / c,d"
    assert query("a,b / c,1 / d,1 / Total,2", "SELECT sum(b) s FROM t", "rows=2-")[0] == "s / 4"


@pytest.mark.parametrize(
    ("layout", "cause"),
    [("header=top", "cannot be read"), ("skip=1", "cannot be read"), ("u: header=1", "the tables are: t")],
)
def test_a_wrong_layout_is_refused(query, layout, cause):
    with pytest.raises(ValueError, match=cause):
        query(TABLE, layout=layout)


@pytest.mark.parametrize("make", [xlsx, xls, xlsb, ods])
def test_each_kind_of_workbook_keeps_its_currencies_and_zeros(query, make):
    dollars, euros, postcode = ("USD", "EUR", "02134") if make is ods else ('"$"#,##0', "0.00\\ [$€-407]", "00000")
    rows = [["zip", "cost", "net"], [(2134, postcode), (1.5, dollars), (1.005, euros)]]
    result, report = query(make([*rows, [(2135, postcode), (100, euros), (2, euros)]]))
    shown = ("USD", "EUR") if make is ods else ("$", "€")
    assert result == "zip,cost,net / 02134,1.5 {},1.005 / 02135,100 {},2.000".format(*shown)
    assert "mixes currencies" in report
    assert f'Column "net": in {shown[1]}' in report


@pytest.mark.parametrize(
    ("one", "other", "units"),
    [
        ("[$$-409]0", "[$$-2C0A]0", "$, AR$"),
        ("[$$-en-CA]0", "[$$-en-AU]0", "AU$, CA$"),
        ("[$¥-ja-JP]0", "[$¥-804]0", "CN¥, ¥"),
        ("0 [$kr-41D]", "0 [$kr.-da-DK]", "DKK, SEK"),
        ('#,##0,"k EUR"', '#,##0,"k USD"', "EUR, USD"),
    ],
)
def test_currencies_that_look_alike_are_told_apart(query, one, other, units):
    assert f"mixes currencies or units: {units}." in query(xlsx([["cost"], [(10, one)], [(20, other)]]))[1]


def test_a_telephone_number_keeps_the_zero_of_its_format(query):
    assert query(xlsx([["a"], [(612345678, '0#" "##" "##" "##" "##')]]))[0] == "a / 06 12 34 56 78"


@pytest.mark.parametrize("codes", ["2030.1 / 2030.10", "2030.9 / 2030.10", '"1,1" / "1,10"'])
def test_months_and_numberings_stay_as_written(query, codes):
    assert query(f"a / {codes}")[0] == f"a / {codes}"


def test_a_cell_typed_as_text_is_not_given_the_unit_or_the_mark_of_its_neighbours(query):
    rows = [["cost", "share", "rate"], [(10, '"$"0'), (0.1, "0%"), (1.5, "0.0")], ["€20", "5%", "1.234"]]
    result, report = query(xlsx(rows))
    assert result == "cost,share,rate / 10,0.100,1.500 / €20,0.050,1.234"
    assert "mixes currencies or units: $, €" in report
    assert "'1.234' in row 3 is text among numbers" in report


def test_a_rate_above_the_table_makes_no_percentages_of_its_column(query):
    assert "percentages" not in query(xlsx([["VAT", (0.19, "0%")], [], ["Item", "n"], ["a", (10, "0")]]))[1]


def test_a_mark_that_is_taken_from_another_column_is_said(query):
    assert "If it has thousands, give decimal=point" in query("a;b / 1,5;1,234")[1]


def test_a_column_of_currencies_in_words_is_pointed_out(query):
    assert "several currencies" in query("币种,金额 / 人民币,10 / 美元,20")[1]


def test_formats_are_found_in_a_workbook_that_does_not_link_them(query):
    with zipfile.ZipFile(io.BytesIO(xlsx([["zip"], [(2134, "00000")]]))) as book:
        saved = {name: book.read(name).replace(b"relationships/styles", b"other") for name in book.namelist()}
    assert query(zipped(saved))[0] == "zip / 02134"


def test_hours_beyond_a_day_are_added_up(query):
    content = xlsx([["worked"], [(timedelta(hours=37.5), "[h]:mm")], [(0.25, "h:mm")], [(1.5, "h:mm")]])
    assert query(content, "SELECT to_seconds(sum(epoch(worked))) AS s FROM t")[0] == "s / 79:30:00"


def test_a_total_that_was_never_calculated_is_left_out(query):
    content = workbook(S=[["Item", "Amount"], ["a", 1], ["b", 5], ["Total", "=SUM(B2:B3)"]])
    assert query(content)[0] == "Item,Amount / a,1 / b,5"


def test_a_formula_marks_a_subtotal_whatever_its_label(query):
    with zipfile.ZipFile(io.BytesIO(workbook(S=[["Item", "n"], ["a", 1], ["b", 5], ["North", "=SUM(B2:B3)"]]))) as book:
        saved = {name: book.read(name).replace(b"</f><v>", b"</f><v>6") for name in book.namelist()}
    assert query(zipped(saved))[0] == "Item,n / a,1 / b,5"


def test_too_many_lines_are_refused_before_they_are_read(query):
    with pytest.raises(Unreadable, match="more than 3,000,000 lines"):
        query(b"n\n" + b"1\n" * 3_000_000)


def test_a_sheet_of_many_columns_keeps_each_row_together(query):
    rows = [",".join(f"{row}{column}" for column in range(60)) for row in ("h", 1, 2)]
    assert query(" / ".join(rows))[0] == " / ".join(rows)


def test_times_with_differing_offsets_stay_local_and_can_be_compared(query):
    result, _ = query("at / 2030-02-01T00:30+01:00 / 2030-07-01 00:30:00 +0200")
    assert result == "at,at_utc / 2030-02-01 00:30:00,2030-01-31 23:30:00 / 2030-07-01 00:30:00,2030-06-30 22:30:00"
