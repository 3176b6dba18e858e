"""Finds the rows that are totals of others, which a sum would count twice.

A name is not enough, as a firm may be called Total. Nor is a sum, as 1 and 2 may be followed by 3. It takes both.
A formula that sums its own column counts as a name.
"""

import re
from bisect import bisect
from collections.abc import Iterator
from operator import add, sub
from typing import NamedTuple

from .grid import Grid, Holds, literal, matches
from .layout import Layout, filled, has_figures, indent

_ONLY_A_TOTAL = (
    r"grand[- ]?total|(?:sub|sous)[- ]?tota+le?|total g[eé]n[eé]ral|(?:gesamt|zwischen|end)summe|gesamtergebnis"
    "|итого|[合总總小総][ \u3000]*[计計]"
)
_MAYBE_A_TOTAL = (
    r"totals?|totale|totaal|totalt|totaux|sum|summe|summa|suma|soma|somme|gesamt|insgesamt|ergebnis|razem|celkem|toplam"
    r"|yhteensä|összesen|всего|итог|합계|소계"
)
_AVERAGE = "average|avg|mean|durchschnitt|mittelwert|moyenne|平均值?"
_A_PART = "of which|thereof|davon|darunter|其中"
_IN_A_WORD = r"(?:summe|[累共][计計])(?:\PL|$)|(?:^|\PL)gesamt|[合总總小総][计計]|汇总|集計"
_NAMES_A_TOTAL = rf"(?i)(?:^|\PL)(?:{_ONLY_A_TOTAL}|{_MAYBE_A_TOTAL}|{_AVERAGE}|{_A_PART})(?:\PL|$)|{_IN_A_WORD}"
_ENDS_AS_A_TOTAL = re.compile(rf"(?:{_ONLY_A_TOTAL}|累[计計])\W*$", re.IGNORECASE)
_IS_A_TOTAL = re.compile(rf"(?:{_ONLY_A_TOTAL})\W*", re.IGNORECASE)
_SAYS_ONLY_TOTAL = re.compile(rf"(?:{_ONLY_A_TOTAL}|{_MAYBE_A_TOTAL})\W*", re.IGNORECASE)
_CENT = 0.01
_MOST_COLUMNS = 30
_FEW_ROWS = 5
_CHECKED_ROWS = 1000  # For a sum under an ordinary label. Further down, that is mostly chance.


class _Row(NamedTuple):
    line: int
    shape: str
    label: str
    """The row's words, if they name a total."""
    figures: list[float]


class _Sums:
    """The sum of each column so far, and what it was wherever a group of rows may have started."""

    def __init__(self, columns: int) -> None:
        self.sums = [0.0] * columns
        self.count = 0
        self.group_start = 0
        self._before_group = self.sums
        self._starts: list[dict[float, int]] = [{0.0: 0} for _ in range(columns)]

    def add(self, figures: list[float]) -> None:
        self.sums = list(map(add, self.sums, figures))
        self.count += 1

    def start_group(self) -> None:
        self._before_group = self.sums
        self.group_start = self.count
        self.allow_start()

    def allow_start(self) -> None:
        for starts, total in zip(self._starts, self.sums, strict=True):
            starts.setdefault(round(total, 4), self.count)

    def add_up_to(self, figures: list[float]) -> bool:
        """A row of totals may also hold averages. But among many figures, one may agree by chance."""
        counts = self.rows_summed(figures)
        return all(counts) or 3 * sum(count > 1 for count in counts) >= len(counts)

    def rows_summed(self, figures: list[float]) -> list[int]:
        """For each figure but 0, how many of the rows above add up to it."""
        return [self._rows_summed(column, figure) for column, figure in enumerate(figures) if figure] or [0]

    def _rows_summed(self, column: int, figure: float) -> int:
        total = self.sums[column]
        for before, count in ((0.0, self.count), (self._before_group[column], self.count - self.group_start)):
            may_be_rounded = figure % 1 or total % 1
            if may_be_rounded and abs(total - before - figure) <= _CENT / 2 * min(count + 1, 20):
                return count
        return self.count - self._starts[column].get(round(total - figure, 4), self.count)


class _Search:
    """Goes down a table's rows, and sorts them."""

    def __init__(self, grid: Grid, rows: list[int], columns: int) -> None:
        self._grid = grid
        self._last = rows[-1]
        self._first_column = min(map(indent, {grid.shapes[line] for line in rows}))
        self._sums = _Sums(columns)
        self._top: list[_Row] = []
        self._unlabelled_totals: list[int] = []
        self._has_plain_total = False
        self._has_unlabelled_data = False
        self.totals: list[int] = []
        self.doubtful: list[int] = []
        self.wrong_total: int | None = None

    def take(self, row: _Row) -> None:
        if not has_figures(self._grid.shapes[row.line - 1]):
            self._sums.start_group()
        if not has_figures(row.shape):
            return
        if len(self._top) < _CHECKED_ROWS:
            self._top.append(row)
        if self._is_total(row):
            self._sums.start_group()
        else:
            self._sums.add(row.figures)
            if self.doubtful[-1:] == [row.line]:  # If it is a total, the next one sums the rows from here on.
                self._sums.allow_start()

    def _is_total(self, row: _Row) -> bool:
        if row.label or row.line - 1 in self._grid.sheet.summing_rows:
            return self._is_named_total(row)
        if row.shape[self._first_column] == Holds.NOTHING and Holds.WORDS not in row.shape:
            if self._sums.add_up_to(row.figures) and max(self._sums.rows_summed(row.figures)) > 1:
                self._unlabelled_totals.append(row.line)
                return True
            self._has_unlabelled_data = True
            return False
        is_named = row.shape[self._first_column] == Holds.WORDS
        is_checked = row.line == self._last or (is_named and self._sums.count < _CHECKED_ROWS)
        if is_checked and min(self._sums.rows_summed(row.figures)) > 1:
            self.doubtful.append(row.line)
        return False

    def _is_named_total(self, row: _Row) -> bool:
        adds_up = self._sums.add_up_to(row.figures)
        has_formula = row.line - 1 in self._grid.sheet.summing_rows
        says_only_total = bool(_SAYS_ONLY_TOTAL.fullmatch(row.label))
        is_plainly_named = has_formula or says_only_total or _ENDS_AS_A_TOTAL.search(row.label)
        if row.shape.lstrip()[0] in (Holds.DATE, Holds.NUMBER) and not is_plainly_named:
            self.doubtful += [row.line] if adds_up else []  # Such as a dated or numbered payment to Total Wine.
            return False
        is_empty_total = says_only_total and not any(row.figures)
        is_certain = _IS_A_TOTAL.fullmatch(row.label) or (has_formula and row.label) or is_empty_total
        if not (adds_up or is_certain):
            self.doubtful.append(row.line)
            return False
        if row.line == self._last and any(row.figures) and not adds_up:
            self.wrong_total = row.line
        sums_several = max(self._sums.rows_summed(row.figures)) > 1
        self._has_plain_total |= bool(is_certain or has_formula or (is_plainly_named and sums_several))
        self.totals.append(row.line)
        return True

    def finish(self) -> None:
        # Where rows of data lack a label too, one that adds up may do so by chance.
        (self.doubtful if self._has_unlabelled_data else self.totals).extend(self._unlabelled_totals)
        # One row in the midst of the data, such as Total Energies, may add up by chance too.
        if len(self.totals) == 1 and not self._has_plain_total and self._has_figures_below(self.totals[0]):
            self.doubtful.append(self.totals.pop())
        if self._top and self._top[0].line in self.doubtful and self._sums.count > 2:  # A total above its rows.
            pairs = zip(self._top[0].figures, self._sums.sums, strict=True)
            if any(figure and abs(total - 2 * figure) < _CENT / 2 for figure, total in pairs):
                self.totals.append(self._top[0].line)
        self.doubtful += _heads_of_groups([row for row in self._top if row.line not in self.totals])
        self.totals.sort()

    def _has_figures_below(self, line: int) -> bool:
        return line < self._last and has_figures(self._grid.shapes[line + 1])


def _heads_of_groups(rows: list[_Row]) -> list[int]:
    """From the top on, the rows that are each the sum of those below them, as in a pivot table."""
    heads: list[int] = []
    below = iter(rows)
    for head in below:
        rest = head.figures
        for count, row in enumerate(below, 1):
            rest = list(map(sub, rest, row.figures))
            if max(map(abs, rest)) < _CENT / 2 and any(head.figures) and (heads or count > 1):
                heads.append(head.line)
                break
    return heads


def without_totals(grid: Grid, layout: Layout, notes: list[str]) -> list[int]:
    """The table's rows but for its totals, and for remarks right below them."""
    shapes = {grid.shapes[line] for line in layout.rows}
    numbers = (Holds.NUMBER, Holds.YEAR)
    columns = [c for c in layout.columns if any(shape[c : c + 1] in numbers for shape in shapes)][-_MOST_COLUMNS:]
    if not columns:
        return layout.rows
    search = _Search(grid, layout.rows, len(columns))
    for row in _rows(grid, layout, columns):
        search.take(row)
    search.finish()
    below = layout.rows[bisect(layout.rows, search.totals[-1]) :] if search.totals else []
    below = below if len(below) <= _FEW_ROWS and search.totals[:1] != layout.rows[:1] else []
    remarks = [line for line in below if grid.shapes[line].strip() == Holds.WORDS]
    left_out = {*search.totals, *remarks}
    rows = [line for line in layout.rows if line not in left_out]
    doubtful = sorted({*search.doubtful, *below, *_odd_rows(grid, rows)} - left_out)
    if search.totals:
        notes.append(f"Left out, as totals of other rows: {grid.cite(search.totals)}.")
    if search.wrong_total:
        notes.append(f"The total in row {search.wrong_total} is not the sum of the rows. Some may be subtotals.")
    if remarks:
        notes.append(f"Left out, as remarks: {grid.cite(remarks)}.")
    if doubtful:
        notes.append(f"Kept, but may be a total or a remark, which sums and counts must skip: {grid.cite(doubtful)}.")
    return rows


def _odd_rows(grid: Grid, rows: list[int]) -> list[int]:
    """Rows with one cell where the others have more, and the last few if only they are set off by an empty row."""
    lone = [line for line in rows if filled(grid.shapes[line]) == 1]
    gaps = [index for index, line in enumerate(rows) if index and not grid.shapes[line - 1]]
    set_off = rows[gaps[0] :] if len(gaps) == 1 and len(rows) - gaps[0] <= min(gaps[0], _FEW_ROWS) else []
    return (lone if 2 * len(lone) < len(rows) else []) + set_off


def _rows(grid: Grid, layout: Layout, columns: list[int]) -> Iterator[_Row]:
    cells = ", ".join(f"c{column}" for column in layout.columns)
    labelled = f"CASE WHEN regexp_matches(concat_ws(' ', {cells}), {literal(_NAMES_A_TOTAL)}) THEN [{cells}] END"
    figures = ", ".join(_figure(f"c{column}", column in grid.sheet.stored_fractions) for column in columns)
    for line, texts, *values in grid.stream(
        f"SELECT line, {labelled}, {figures} FROM grid WHERE {grid.only(layout.rows)}"
    ):
        shape = grid.shapes[line]
        label = ""
        if texts:
            pairs = zip(texts, shape[layout.columns.start :], strict=False)
            label = " ".join(text for text, holds in pairs if holds in (Holds.WORDS, Holds.LABEL))
        yield _Row(line, shape, label, values)


def _figure(cell: str, has_points: bool) -> str:
    """SQL for a cell's number, or 0. It serves only to compare, so it can be read before its column's type is known."""
    digits = rf"regexp_replace({cell}, '[^\d.,]|[.,]$', '', 'g')"
    if not has_points:
        digits = rf"replace(regexp_replace({digits}, '[.,](\d{{3}})\b', '\1', 'g'), ',', '.')"
    sign = rf"CASE WHEN regexp_matches({cell}, '^\D*[-−(]|-$') THEN -1 ELSE 1 END"
    is_other = rf"regexp_matches({cell}, '[A-Za-z]{{4}}|\d[-/:]\d')"  # Words, a date or a time.
    is_plain = matches(r"-?\d+(\.\d\d?)?", cell)  # Spares most cells the slow way.
    cases = f"WHEN {is_plain} THEN {cell}::DOUBLE WHEN NOT {is_other} THEN {sign} * try_cast({digits} AS DOUBLE)"
    return f"coalesce(CASE {cases} END, 0)"
