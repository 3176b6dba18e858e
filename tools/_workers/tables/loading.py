"""Makes a DuckDB table of each sheet, and says how it was read."""

import re
import unicodedata
from collections.abc import Iterable
from itertools import chain, count
from pathlib import Path

import duckdb

from ..documents.markup import Unreadable, damaged
from .choices import Choices
from .column import Column
from .column_types import typed
from .grid import Grid, among, letter, quoted
from .layout import Layout, find_layout
from .sheets import read_sheets
from .totals import without_totals

_COLUMNS_AT_ONCE = 25


class Loader:
    def __init__(self, database: duckdb.DuckDBPyConnection, sql: str, layout: dict[str, Choices], scratch: Path):
        self._database = database
        self._sql = sql.lower()
        self._scratch = scratch
        self.unused_layout = dict(layout)
        self.tables: dict[str, str] = {}
        """A line about each table, by its name."""
        self.notes: list[str] = []
        self.has_doubts = False
        """Whether a note tells of something that `layout` can change."""

    def load(self, name: str, path: Path) -> str:
        """Returns the name of the file's first table, which is the file's own."""
        before = len(self.tables)
        try:
            self._load_sheets(name, path)
        except (duckdb.OutOfMemoryException, MemoryError):
            raise MemoryError from None
        except Unreadable as error:
            raise Unreadable(f"{name}: {error}") from None
        except Exception as error:
            raise Unreadable(f"{name}: {damaged(error)}") from None
        if len(self.tables) == before:
            raise Unreadable(f"{name} is empty.")
        return list(self.tables)[before]

    def _load_sheets(self, name: str, path: Path) -> None:
        stem = unicodedata.normalize("NFC", Path(name).stem)
        first = self._table_name(stem)
        file_choices = self._choices(first, name, "")
        notes: list[str] = []
        for sheet in read_sheets(path, file_choices, notes):
            grid = Grid(self._database, sheet, self._scratch)
            if any(grid.shapes):
                table = self._table_name(f"{stem}_{sheet.title}") if first in self.tables else first
                choices = file_choices if table == first else self._choices(table)
                columns = self._load_table(grid, table, choices)
                source = f"{name}, sheet {sheet.title}" if sheet.title else name
                self.tables[table] = f"Table {quoted(table)} ({source}) has {columns}"
                self.notes += (f"{table}: {note}" for note in sheet.notes)
            self._database.execute("DROP TABLE IF EXISTS temp.main.grid")
        self.notes += (f"{name}: {note}" for note in notes)
        self.has_doubts |= any("`encoding`" in note for note in notes)

    def _table_name(self, wanted: str) -> str:
        return _unique(re.sub(r"\W+", "_", wanted).strip("_") or "data", self.tables)

    def _choices(self, *names: str) -> Choices:
        key = next((name.lower() for name in names if name.lower() in self.unused_layout), None)
        return Choices() if key is None else self.unused_layout.pop(key)

    def _load_table(self, grid: Grid, table: str, choices: Choices) -> str:
        """Returns the size and the columns of the new table."""
        notes = grid.sheet.notes
        known = len(notes)
        if f"{table}_cells".lower() in self._sql:
            grid.keep_as(f"{table}_cells")
            if not re.search(rf"\b{table.lower()}\b", self._sql):
                return f"its cells in {quoted(f'{table}_cells')}"
        layout = find_layout(grid, choices, notes)
        if not choices.rows:
            layout.rows = without_totals(grid, layout, notes)
        if grid.sheet.separator and not choices.columns:
            _refuse_overlong_rows(grid, layout, table)
        _note_empty_column(grid, layout)
        self.has_doubts |= len(notes) > known
        self._create(table, grid, layout, choices)
        self.has_doubts |= any(re.search("stays text|decimal=", note) for note in notes)
        kinds = self._database.execute(f"DESCRIBE memory.main.{quoted(table)}").fetchall()
        return f"{len(layout.rows)} rows: {', '.join(f'{quoted(name)} {kind}' for name, kind, *_ in kinds)}"

    def _create(self, table: str, grid: Grid, layout: Layout, choices: Choices) -> None:
        """Types a few columns at a time, as DuckDB's time and memory for each query grow with a table's width."""
        run = self._database.execute
        names: list[str] = []
        for index, name in zip(layout.columns, layout.names, strict=True):
            names.append(_unique(name or f"column{index + 1}", names))
        units = grid.sheet.units_in(layout.rows)
        columns = [
            Column(self._database, index, name, units.get(index, ""), grid.sheet.notes)
            for index, name in zip(layout.columns, names, strict=True)
        ]
        holder = "TABLE" if len(columns) > _COLUMNS_AT_ONCE else "VIEW"
        condition = grid.only(layout.rows)
        parts = []
        for start in range(0, len(columns), _COLUMNS_AT_ONCE):
            some = columns[start : start + _COLUMNS_AT_ONCE]
            sources = ", ".join(column.source for column in some)
            run(f"CREATE TEMP {holder} data AS SELECT line, {sources} FROM temp.main.grid WHERE {condition}")
            selected = ", ".join(f"{sql} AS {quoted(name)}" for name, sql in typed(some, grid.sheet, choices))
            parts.append(f"temp.main.part{start}")
            run(f"CREATE TEMP TABLE part{start} AS SELECT {selected} FROM data; DROP {holder} temp.main.data")
        run("DROP TABLE temp.main.grid")
        run(f"CREATE TABLE memory.main.{quoted(table)} AS FROM {' POSITIONAL JOIN '.join(parts)}")
        run("; ".join(f"DROP TABLE {part}" for part in parts))


def _refuse_overlong_rows(grid: Grid, layout: Layout, table: str) -> None:
    """In such a row of a CSV file, values have slipped into the wrong columns."""
    if layout.header:
        ((length,),) = grid.stream(f"SELECT max(length) FROM grid WHERE {among(layout.header)}")
    else:
        ((length,),) = grid.stream(f"SELECT quantile_disc(length, 0.5) FROM grid WHERE {grid.only(layout.rows)}")
    if overlong := [line for line in layout.rows if len(grid.shapes[line]) > (length or grid.width)]:
        others = f"the header, {grid.cite(list(layout.header))}" if layout.header else "most rows"
        raise Unreadable(
            f"There are more cells in {grid.cite(overlong, 2)} than in {others}. "
            f"A cell may hold {grid.sheet.separator!r} without quotation marks around it. {advice(table)}"
        )


def _note_empty_column(grid: Grid, layout: Layout) -> None:
    shapes = {grid.shapes[line] for line in layout.rows}
    named = zip(layout.columns, layout.names, strict=True)
    used = [column for column, name in named if name or any(shape[column : column + 1].strip() for shape in shapes)]
    for place in range(2, len(used) - 1):
        if used[place] > used[place - 1] + 1:
            grid.sheet.notes.append(f"After an empty column, another table may start in column {letter(used[place])}.")
            return


def advice(table: str) -> str:
    return (
        f"To see a sheet as it is, query {table}_cells. To read it otherwise, set layout, as in "
        f"'{table}: header=3 rows=4-20,22- columns=A-D', with only the parts that you need."
    )


def _unique(name: str, taken: Iterable[str]) -> str:
    """DuckDB tells no capitals from small letters in a name."""
    lowered = {other.lower() for other in taken}
    return next(each for each in chain([name], (f"{name}_{n}" for n in count(2))) if each.lower() not in lowered)
