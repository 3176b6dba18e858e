"""Where the table lies on a sheet. What the model has not named is proposed from the shapes of the rows.

A proposal is never silent: a note lists each row that it leaves out, and each that it keeps in doubt.
"""

from bisect import bisect_left
from collections import Counter
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

from ..documents.markup import Unreadable
from .choices import Choices
from .grid import Grid, Holds

_FIGURES = (Holds.NUMBER, Holds.YEAR, Holds.DATE)
_LOOK_AHEAD = 8


@dataclass
class Layout:
    header: range
    """Empty if the table has none."""
    rows: list[int]
    columns: range
    names: list[str]


def find_layout(grid: Grid, choices: Choices, notes: list[str]) -> Layout:
    lines = [line for line, shape in enumerate(grid.shapes) if shape]
    header = choices.header
    part = lines
    if choices.rows:
        part = [line for line in lines if any(line in span for span in choices.rows)]
    if header is None:
        proposed = _largest_part(grid, lines)
        header = _header(grid, proposed, notes)
        if not choices.rows:
            part = proposed if header else proposed[proposed.index(_first_full_row(grid, proposed)) :]
    rows = [line for line in part if line not in header]
    if not choices.rows:
        rows = [line for line in rows if line >= header.stop]
        if header and rows and _is_row_of_units(grid, rows[0]):
            notes.append(f"Left out, as the columns' units: {grid.cite([rows.pop(0)])}.")
        rows = rows[: _end_of_data(grid, rows)]
        if above := [line for line in lines if line < (header or rows or lines)[0]]:
            notes.append(f"Left out, as above the table: {grid.cite(above, 8)}.")
        if below := [line for line in lines if line > (rows or header or lines)[-1]]:
            notes.append(f"Left out, as remarks or another table below it: {grid.cite(below)}.")
        rows = _without_repeated_header(grid, header, rows, notes)
    if choices.columns:
        columns = range(choices.columns.start, min(choices.columns.stop, grid.width))
    else:
        columns = range(max((len(grid.shapes[line]) for line in [*grid.rows(header), *rows]), default=0))
    if not columns:
        raise Unreadable(f"There are no cells where layout says. The sheet ends in row {lines[-1]}.")
    names = _names(grid, header)
    return Layout(header, rows, columns, [names[column] for column in columns])


@lru_cache(1000)
def filled(shape: str) -> int:
    return len(shape) - shape.count(Holds.NOTHING)


@lru_cache(1000)
def has_figures(shape: str) -> bool:
    return any(holds in shape for holds in _FIGURES)


def indent(shape: str) -> int:
    return len(shape) - len(shape.lstrip())


def _is_labelled_value(shape: str) -> bool:
    """As in `Exported: | 2030-01-31`."""
    cells = shape.replace(Holds.NOTHING, "")
    return cells[::2].strip(Holds.LABEL) == "" and Holds.LABEL not in cells[1::2]


def _words_for_figures(shape: str, other: str) -> int:
    """In how many columns one row has words, and the other a figure."""
    pairs = zip(shape, other, strict=False)
    return sum(holds in (Holds.WORDS, Holds.LABEL) and others in _FIGURES for holds, others in pairs)


def _next_figures(grid: Grid, line: int) -> str:
    """The shape of the next row that has figures, if one is near."""
    return next(filter(has_figures, grid.shapes[line + 1 : line + _LOOK_AHEAD]), "")


@lru_cache(1000)
def _figures(shape: str) -> set[tuple[int, bool]]:
    """The columns in which a row has figures, and whether each is a date."""
    return {(column, holds == Holds.DATE) for column, holds in enumerate(shape) if holds in _FIGURES}


def _names_figures(grid: Grid, line: int) -> bool:
    """Whether a row has words where the next row with figures has those. Several years or dates can be names too."""
    shape = grid.shapes[line]
    if _is_labelled_value(shape) and grid.width > 1:
        return False
    below = _next_figures(grid, line)
    pairs = list(zip(shape, below, strict=False))
    periods = sum(upper in (Holds.YEAR, Holds.DATE) and lower == Holds.NUMBER for upper, lower in pairs)
    like_data = shape.count(Holds.NUMBER) + sum(upper == lower == Holds.DATE for upper, lower in pairs)
    return _words_for_figures(shape, below) > like_data or (periods > 1 and not like_data)


def _possible_headers(grid: Grid, lines: list[int], narrowest: int) -> dict[int, list[str]]:
    """By row, the cells of those that name figures and are set off from what is above them."""
    found = []
    fullest = 0
    for line in lines:
        cells = filled(grid.shapes[line])
        above = grid.shapes[line - 1]
        is_set_off = cells > filled(above) and (not has_figures(above) or cells > fullest)
        if is_set_off and cells >= narrowest and _names_figures(grid, line):
            found.append(line)
            fullest = 0
        fullest = max(fullest, cells)
    return grid.rows(found)


def _table_starts(grid: Grid, headers: dict[int, list[str]]) -> list[int]:
    """The headers that start a table. One that was seen before does not.

    Nor does a row such as `Insurance | pending`: it shares no name with the header above, and that table goes on.
    """
    starts = list(headers)[:1]
    seen = {tuple(headers[line]) for line in starts}
    table: set[str] = set()
    for previous, line in pairwise(headers):
        table.update(grid.shapes[previous:line])
        cells = tuple(headers[line])
        shares_a_name = any(set(cells).intersection(headers[starts[-1]]))
        fits = len(grid.shapes[line]) <= len(grid.shapes[starts[-1]])
        goes_on = fits and _figures(_next_figures(grid, line)) in map(_figures, table)
        if cells not in seen and (shares_a_name or not goes_on):
            starts.append(line)
            seen.add(cells)
            table.clear()
    return starts


def _largest_part(grid: Grid, lines: list[int]) -> list[int]:
    """The rows of the sheet's largest table."""
    shapes = grid.shapes
    narrowest = min(2, max(map(filled, set(shapes))))
    headers = _possible_headers(grid, lines, narrowest)
    bounds = [0, *(bisect_left(lines, line) for line in _table_starts(grid, headers))]
    parts = [lines[start:end] for start, end in pairwise([*bounds, len(lines)]) if start < end]
    # A row's first cell is not counted, so that a long list of labels does not win over a short table.
    sizes = {shape: 0 if _is_labelled_value(shape) else filled(shape) - narrowest + 1 for shape in set(shapes)}

    def weight(part: list[int]) -> float:
        has_header = part[0] in headers or not headers
        return sum(sizes[shapes[line]] for line in part) / (1 if has_header else 4)

    return max(reversed(parts), key=weight)


def _usual_shape(grid: Grid, rows: list[int]) -> str:
    """The shape that holds most of the data. In a short table, the lines of a title can outnumber the rows."""
    shapes = Counter(grid.shapes[line] for line in rows)
    return max(shapes, key=lambda shape: shapes[shape] * filled(shape) ** 2, default="")


def _first_full_row(grid: Grid, part: list[int]) -> int:
    """The first row that is no title and no label."""
    usual = _usual_shape(grid, part)
    for line in part:
        shape = grid.shapes[line]
        is_as_wide = 2 * filled(shape) > filled(usual) and len(shape) >= len(usual)
        is_full = is_as_wide or filled(shape) >= max(3, filled(usual) - 1)
        if (is_full and not _is_labelled_value(shape)) or (filled(shape) > 1 and _names_figures(grid, line)):
            return line
    return part[0]


def _header(grid: Grid, part: list[int], notes: list[str]) -> range:
    line = _first_full_row(grid, part)
    shape = grid.shapes[line]
    if has_figures(shape) and not _names_figures(grid, line):
        notes.append(f"There seems to be no header, so {grid.cite([line])} is read as data.")
        return range(0)
    if has_figures(shape) or not _names_figures(grid, line):
        notes.append(f"The header is taken to be {grid.cite([line])}. If that is data, give header=0.")
    header = range(line, line + 1)
    while len(header) < 4 and _groups_columns(grid, header):
        header = range(header.start - 1, header.stop)
    while len(header) < 4 and _continues_header(grid, header):
        header = range(header.start, header.stop + 1)
    if len(header) > 1:
        notes.append(f"The header is taken to be rows {header[0]}-{header[-1]}.")
    return header


def _groups_columns(grid: Grid, header: range) -> bool:
    """Whether the row above a header belongs to it, as `Plan` does over `Units` and `Sales`."""
    line = header.start - 1
    shape = grid.shapes[line]
    if not shape or Holds.NUMBER in shape or _is_labelled_value(shape):
        return False
    is_merged = any(area.top == line - 1 and area.right > area.left for area in grid.sheet.merged)
    is_indented = indent(shape) > indent(grid.shapes[line + 1])
    return (filled(shape) > 1 and (is_merged or is_indented)) or _names_more(grid, range(line, header.stop), header)


def _continues_header(grid: Grid, header: range) -> bool:
    line = header.stop
    if line >= len(grid.shapes) or not grid.shapes[line] or not _names_figures(grid, line):
        return False
    return _names_more(grid, range(header.start, line + 1), header)


def _is_row_of_units(grid: Grid, line: int) -> bool:
    """As in ` | kg | EUR`: only words over figures, and nothing where the next row has its name."""
    shape, below, *_ = [*grid.shapes[line : line + 2], "", ""]
    words = filled(shape) - shape.count(Holds.NO_VALUE)
    return indent(shape) > indent(below) and 0 < _words_for_figures(shape, below) == words


def _names_more(grid: Grid, longer: range, header: range) -> bool:
    return len(set(_names(grid, longer)) - {""}) > len(set(_names(grid, header)) - {""})


def _names(grid: Grid, header: range) -> list[str]:
    """Each column's words, from the top down. A cell of an upper row also names the columns that it stands over."""
    rows = grid.rows(header)
    for (line, upper), (_, lower) in pairwise(rows.items()):
        merged = [area for area in grid.sheet.merged if area.top < line <= area.bottom + 1]
        for column in range(1, grid.width):
            if merged:
                continues = any(area.left < column <= area.right for area in merged)
            else:
                continues = bool(lower[column - 1] and lower[column])
            if continues and not upper[column]:
                upper[column] = upper[column - 1]
    columns = ([cells[column] for cells in rows.values()] for column in range(grid.width))
    return [" ".join(" ".join(dict.fromkeys(words)).replace("\0", "").split()) for words in columns]


def _end_of_data(grid: Grid, rows: list[int]) -> int:
    """How many of the rows are left without the remarks at their end."""
    usual = _usual_shape(grid, rows)
    end = len(rows)
    for index in range(len(rows) - 1, 0, -1):
        shape = grid.shapes[rows[index]]
        words_for_figure = _words_for_figures(shape, usual) > 0
        is_short = filled(shape) < filled(usual)
        is_sentence = is_short and shape.strip() == Holds.WORDS
        if shape == usual or not (is_sentence or _is_labelled_value(shape) or (is_short and words_for_figure)):
            break
        if not grid.shapes[rows[index] - 1] or (is_sentence and words_for_figure):
            end = index
    return end


def _without_repeated_header(grid: Grid, header: range, rows: list[int], notes: list[str]) -> list[int]:
    """A printed report has its header on each page. In a plain list, a value may happen to equal its column's name."""
    if not header or max(map(filled, grid.shapes[header.start : header.stop]), default=0) < 2:
        return rows
    cells = f"[{', '.join(f'c{column}' for column in range(grid.width))}]"
    heading = f"SELECT hash({cells}) FROM grid WHERE line BETWEEN {header[0]} AND {header[-1]}"
    alike = {line for (line,) in grid.stream(f"SELECT line FROM grid WHERE hash({cells}) IN ({heading})")}
    if repeats := [line for line in rows if line in alike]:
        notes.append(f"Left out, as the header again: {grid.cite(repeats, 1)}.")
    return [line for line in rows if line not in alike]
