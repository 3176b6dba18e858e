"""Loads files as tables, shuts DuckDB off from everything else, and runs one query."""

import json
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from itertools import chain, count
from pathlib import Path
from typing import Any

import duckdb

from ..documents.markup import Unreadable
from ..sql.rows import as_csv
from .chart import specify
from .column_types import Column, quoted
from .export import export
from .sheets import MAX_CELL, Sheet, copy_table, read_sheets

MAX_SCHEMA = 1500
MAX_NOTES = 2000
_SETTINGS: dict[str, Any] = {
    "allow_community_extensions": False,
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "python_enable_replacements": False,
    "temp_directory": "",
    "memory_limit": "350MB",  # Only a request: the limit that holds is the process's own.
    "threads": 1,  # Rows then keep their order, and one query cannot take every core.
}
_QUERIES = (duckdb.StatementType.SELECT, duckdb.StatementType.MULTI)  # The second is a PIVOT.


def work(files: dict[str, str], sql: str, output: str, form: str = "", chart: dict[str, str] | None = None) -> str:
    """A failed query is reported with the tables too, since it is often a wrong guess at their columns."""
    database = duckdb.connect(config=_SETTINGS)
    database.execute("SET TimeZone = 'UTC'")
    tables: dict[str, str] = {}
    first_tables: dict[str, str] = {}
    notes: list[str] = []
    for name, path in files.items():
        known = len(tables)
        notes += (f"{name}: {note}" for note in _load_file(database, name, path, tables, Path(f"{output}.csv")))
        first_tables[name] = list(tables)[known]
    spellings = Counter(name.lower() for name in files)  # DuckDB would take Sales.csv and sales.csv for one.
    for name, table in first_tables.items():
        if name in sql and spellings[name.lower()] == 1:
            _alias(database, name, table)
    database.execute("SET enable_external_access = false; SET lock_configuration = true")
    try:
        result, failed = _run(database, sql, Path(output), form, chart), False
    except duckdb.OutOfMemoryException:
        raise MemoryError from None
    except duckdb.PermissionException:
        result, failed = "A query can read only the tables below. Name a file in paths to make it one.", True
    except (duckdb.Error, ValueError) as error:
        result, failed = str(error)[:1000], True
    schema = _cut("\n".join(tables.values()), MAX_SCHEMA, "For the rest, run DESCRIBE or SHOW TABLES.")
    about = [schema, _cut("\n".join(notes), MAX_NOTES, "There are more notes.")] if notes else [schema]
    return json.dumps({"failed": failed, "report": "\n\n".join([result, *about] if failed else [*about, result])})


def _run(database: duckdb.DuckDBPyConnection, sql: str, output: Path, form: str, chart: dict[str, str] | None) -> str:
    statements = database.extract_statements(sql)
    if len(statements) != 1 or statements[0].type not in _QUERIES:
        raise ValueError("Send one SELECT statement. The files cannot be changed.")
    columns = [column[0] for column in database.execute(sql).description]
    rows = (row for batch in iter(lambda: database.fetchmany(1000), []) for row in batch)
    if chart:
        return specify(columns, rows, output, **chart)
    return export(columns, rows, output, form) if form else as_csv(columns, rows)


def _load_file(
    database: duckdb.DuckDBPyConnection, name: str, path: str, tables: dict[str, str], scratch: Path
) -> list[str]:
    """Adds a line about each new table to `tables`, and returns the notes. The first sheet has the file's own name."""
    stem, notes, before = unicodedata.normalize("NFC", Path(name).stem), list[str](), len(tables)
    try:
        with Path(path).open("rb") as file:
            for sheet in read_sheets(file, notes):
                wanted = f"{stem}_{sheet.title}" if len(tables) > before else stem
                table = _unique(re.sub(r"\W+", "_", wanted).strip("_") or "data", tables)
                remarks: list[str] = []
                if columns := _load_sheet(database, table, sheet, scratch, remarks):
                    source = f"{name}, sheet {sheet.title}" if sheet.title else name
                    tables[table] = f"Table {quoted(table)} ({source}) has {columns}"
                notes += (f"Sheet {sheet.title}: {remark}" if sheet.title else remark for remark in remarks)
    except (duckdb.OutOfMemoryException, MemoryError):
        raise MemoryError from None
    except Unreadable as error:
        raise Unreadable(f"{name}: {error}") from None
    except Exception as error:
        raise Unreadable(f"{name} is damaged, or not what its name says ({type(error).__name__}).") from None
    if len(tables) == before:
        raise Unreadable(f"{name} is empty.")
    return notes


def _alias(database: duckdb.DuckDBPyConnection, name: str, table: str) -> None:
    """DuckDB's users write FROM 'sales.csv', or without the quotes, which is the table csv in the schema sales."""
    stem, _, suffix = name.rpartition(".")
    rows = f"FROM main.{quoted(table)}"
    with suppress(duckdb.Error):  # With a name such as temp.csv. The query then fails with the names of the tables.
        database.execute(f"CREATE VIEW {quoted(name)} AS {rows}")
        database.execute(f"CREATE SCHEMA IF NOT EXISTS {quoted(stem)}")
        database.execute(f"CREATE VIEW {quoted(stem)}.{quoted(suffix)} AS {rows}")


def _load_sheet(database: duckdb.DuckDBPyConnection, table: str, sheet: Sheet, scratch: Path, notes: list[str]) -> str:
    """Returns the size and the columns of the new table, or nothing for an empty sheet."""
    names: list[str] = []
    for number, cell in enumerate(copy_table(sheet, scratch, notes), 1):
        names.append(_unique(" ".join(cell.replace("\0", "").split()) or f"column{number}", names))
    if not names:
        return ""
    sources = [f"c{number}" for number in range(len(names))]
    trimmed = ", ".join(rf"nullif(regexp_replace({c}, '^[\s\pZ]+|[\s\pZ]+$', '', 'g'), '') AS {c}" for c in sources)
    database.execute(
        f"CREATE TEMP TABLE raw AS SELECT line, {trimmed} FROM read_csv(?, columns = ?, max_line_size = ?, "
        r"new_line = '\r\n', "
        """auto_detect = false, header = false, quote = '"', escape = '"', null_padding = true, parallel = false)""",
        [str(scratch), {"line": "INTEGER"} | dict.fromkeys(sources, "VARCHAR"), 4 * MAX_CELL],
    )
    columns = [Column(database, source, name, notes) for source, name in zip(sources, names, strict=True)]
    marks = {column.marks[0] for column in columns if len(column.marks) == 1}
    typed = ", ".join(f"{column.typed(marks, sheet.separator)} AS {quoted(column.name)}" for column in columns)
    ((rows,),) = database.execute(f"CREATE TABLE memory.{quoted(table)} AS SELECT {typed} FROM raw").fetchall()
    database.execute("DROP TABLE temp.raw")
    kinds = database.execute(f"DESCRIBE {quoted(table)}").fetchall()
    return f"{rows} rows: {', '.join(f'{quoted(name)} {kind}' for name, kind, *_ in kinds)}"


def _unique(name: str, taken: Iterable[str]) -> str:
    """DuckDB tells no capitals from small letters in a name."""
    lowered = {other.lower() for other in taken}
    return next(each for each in chain([name], (f"{name}_{n}" for n in count(2))) if each.lower() not in lowered)


def _cut(text: str, length: int, advice: str) -> str:
    return text if len(text) <= length else f"{text[:length]}… [{advice}]"
