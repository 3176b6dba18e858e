"""Finds the rows that are totals of others, which a sum would count twice.

A name is not enough, as a firm may be called Total. Nor is a sum, as 1 and 2 may be followed by 3. It takes both.
"""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from operator import add
from typing import NamedTuple

from .grid import Grid, Holds, literal
from .layout import Layout, filled, has_figures, indent

_ONLY_A_TOTAL = (
    r"grand[- ]?total|(?:sub|sous)[- ]?tota+le?|total g[eé]n[eé]ral|(?:gesamt|zwischen|end)summe|gesamtergebnis"
    r"|итого|[合总總小総][计計]"
)
_MAYBE_A_TOTAL = (
    r"totals?|totale|totaal|totalt|totaux|sum|summe|summa|suma|soma|somme|gesamt|insgesamt|ergebnis|razem|celkem|toplam"
    r"|yhteensä|összesen|всего|итог|합계|소계"
)
_NAMES_A_TOTAL = rf"(?i)(?:^|\PL)(?:{_ONLY_A_TOTAL}|{_MAYBE_A_TOTAL})(?:\PL|$)|[合总總小総][计計]|汇总|集計"
_IS_A_TOTAL = re.compile(rf"(?:{_ONLY_A_TOTAL})\W*$|.*=(?:SUM|SUBTOTAL)\((?:\d+,)?\$?([A-Z]+)\$?\d+:\$?\1\$?\d", re.I)
_CENT = 0.01


class _Row(NamedTuple):
    line: int
    label: str | None
    """The row's text, if that names a total."""
    figures: list[float]


class _Sums:
    """The sum of each column so far, and what it was wherever a group of rows may have started."""

    def __init__(self, columns: int) -> None:
        self.sums = [0.0] * columns
        self.count = 0
        self._starts: list[dict[float, int]] = [{0.0: 0} for _ in range(columns)]
        self._group = self.sums
        self._group_start = 0

    def add(self, figures: list[float]) -> None:
        self.sums = list(map(add, self.sums, figures))
        self.count += 1

    def start_group(self) -> None:
        self._group = self.sums
        self._group_start = self.count
        for starts, total in zip(self._starts, self.sums, strict=True):
            starts.setdefault(round(total, 4), self.count)

    def rows_summed_by(self, figures: list[float]) -> int:
        """How many rows above add up to one of these figures. Each of them may have been rounded to the cent."""
        counts = [0]
        for figure, total, group, starts in zip(figures, self.sums, self._group, self._starts, strict=True):
            if not figure:
                continue
            counts.append(self.count - starts.get(round(total - figure, 4), self.count))
            for before, count in ((0.0, self.count), (group, self.count - self._group_start)):
                if (figure % 1 or total % 1) and abs(total - before - figure) <= _CENT / 2 * min(count + 1, 20):
                    counts.append(count)
        return max(counts)


def without_totals(grid: Grid, layout: Layout, notes: list[str]) -> list[int]:
    """The table's rows but for its totals."""
    shapes = Counter(grid.shapes[line] for line in layout.rows)
    numbers = (Holds.NUMBER, Holds.YEAR)
    columns = [c for c in layout.columns if any(shape[c : c + 1] in numbers for shape in shapes)]
    if not columns:
        return layout.rows
    first = min(map(indent, shapes))
    sums = _Sums(len(columns))
    totals: list[int] = []
    doubtful: list[_Row] = []
    unlabelled: dict[int, bool] = {}
    last = layout.rows[-1]
    for row in _rows(grid, layout, columns):
        shape = grid.shapes[row.line]
        if not has_figures(grid.shapes[row.line - 1]):
            sums.start_group()
        if not has_figures(shape):
            continue
        if row.label and Holds.DATE not in shape.lstrip()[:1]:
            if sums.rows_summed_by(row.figures) or _IS_A_TOTAL.match(row.label):
                totals.append(row.line)
                if row.line == last and sums.count and any(row.figures) and not sums.rows_summed_by(row.figures):
                    notes.append(f"The total in row {last} is not the sum of the rows. Some may be subtotals.")
                sums.start_group()
                continue
            doubtful.append(row)
        elif shape[first] == Holds.NOTHING and Holds.WORDS not in shape:
            unlabelled[row.line] = sums.rows_summed_by(row.figures) > 1
            if unlabelled[row.line]:
                sums.start_group()
                continue
        elif row.line == last and sums.rows_summed_by(row.figures) > 1:
            doubtful.append(row)
        sums.add(row.figures)
    # A total may also stand above its rows.
    if doubtful and doubtful[0].line == layout.rows[0] and sums.count > 2:
        pairs = zip(doubtful[0].figures, sums.sums, strict=True)
        if any(figure and abs(total - 2 * figure) < _CENT / 2 for figure, total in pairs):
            totals.insert(0, doubtful.pop(0).line)
    # Where rows of data lack a label too, one that adds up may do so by chance.
    adding_up = [line for line, adds_up in unlabelled.items() if adds_up]
    if all(unlabelled.values()):
        totals = sorted(totals + adding_up)
    left_out = set(totals)
    rows = [line for line in layout.rows if line not in left_out]
    in_doubt = sorted({*(row.line for row in doubtful), *adding_up, *_odd_rows(grid, rows)} - left_out)
    if totals:
        notes.append(f"Left out, as totals of other rows: {grid.cite(totals)}.")
    if in_doubt:
        notes.append(f"Kept, but may be a total or a remark, which sums and counts must skip: {grid.cite(in_doubt)}.")
    return rows


def _odd_rows(grid: Grid, rows: list[int]) -> list[int]:
    """Rows with one cell where the others have more, and the last few if only they are set off by an empty row."""
    lone = [line for line in rows if filled(grid.shapes[line]) == 1]
    gaps = [index for index, (a, b) in enumerate(pairwise(rows), 1) if b > a + 1 and not grid.shapes[b - 1]]
    set_off = rows[gaps[0] :] if len(gaps) == 1 and len(rows) - gaps[0] <= min(gaps[0], 5) else []
    return (lone if 2 * len(lone) < len(rows) else []) + set_off


def _rows(grid: Grid, layout: Layout, columns: list[int]) -> Iterator[_Row]:
    text = f"concat_ws(' ', {', '.join(f'c{column}' for column in layout.columns)})"
    label = f"CASE WHEN regexp_matches({text}, {literal(_NAMES_A_TOTAL)}) THEN {text} END"
    figures = ", ".join(_figure(f"c{column}", column in grid.sheet.stored_fractions) for column in columns)
    wanted = bytearray(len(grid.shapes))
    for line in layout.rows:
        wanted[line] = True
    for line, name, *values in grid.stream(f"SELECT line, {label}, {figures} FROM grid"):
        if wanted[line]:
            yield _Row(line, name and re.sub(r"(?: [-+(\d$€£¥][^=]*)$", "", name), values)


def _figure(cell: str, has_points: bool) -> str:
    """SQL for a cell's number, or 0. It serves only to compare, so it can be read before its column's type is known."""
    digits = rf"regexp_replace({cell}, '[^\d.,]|[.,]$', '', 'g')"
    if not has_points:
        digits = rf"replace(regexp_replace({digits}, '[.,](\d{{3}})\b', '\1', 'g'), ',', '.')"
    sign = rf"CASE WHEN regexp_matches({cell}, '^\D*[-−(]|-$') THEN -1 ELSE 1 END"
    is_other = rf"regexp_matches({cell}, '\pL{{4}}|\d[-/:]\d')"  # Words, a date or a time.
    return f"coalesce(CASE WHEN NOT {is_other} THEN {sign} * try_cast({digits} AS DOUBLE) END, 0)"
