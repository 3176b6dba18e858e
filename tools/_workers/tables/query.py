"""Loads files as tables, shuts DuckDB off from everything else, and runs one query."""

import json
from collections import Counter
from contextlib import suppress
from pathlib import Path
from typing import Any

import duckdb

from ..sql.rows import as_csv
from .chart import specify
from .choices import parse_layout
from .export import export
from .grid import quoted
from .loading import Loader, advice

MAX_SCHEMA = 1500
MAX_NOTES = 3000
_SETTINGS: dict[str, Any] = {
    "allow_community_extensions": False,
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "python_enable_replacements": False,
    "temp_directory": "",
    "default_block_size": 16384,  # Each column takes a few blocks, however short it is.
    "memory_limit": "350MB",  # Only a request: the limit that holds is the process's own.
    "threads": 1,  # Rows then keep their order, and one query cannot take every core.
    "async_threads": 0,  # Or four start for each core, and their stacks take the memory.
}
_QUERIES = (duckdb.StatementType.SELECT, duckdb.StatementType.MULTI)  # The second is a PIVOT.


def work(
    files: dict[str, str], sql: str, output: str, layout: str = "", form: str = "", chart: dict[str, str] | None = None
) -> str:
    """A failed query is reported with the tables too, since it is often a wrong guess at their columns."""
    database = duckdb.connect(config=_SETTINGS)
    database.execute("SET TimeZone = 'UTC'")
    loader = Loader(database, sql, parse_layout(layout), Path(f"{output}.csv"))
    first_tables = {name: loader.load(name, Path(path)) for name, path in files.items()}
    if unknown := ", ".join(loader.unused_layout):
        raise ValueError(f"layout names {unknown}, but the tables are: {', '.join(loader.tables)}")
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
    about = [_cut("\n".join(loader.tables.values()), MAX_SCHEMA, "For the rest, run DESCRIBE or SHOW TABLES.")]
    # The notes about the tables that the query names come first, so that they are the last to be cut.
    notes = sorted(loader.notes, key=lambda note: note.partition(":")[0].lower() not in sql.lower())
    if notes:
        about.append(_cut("\n".join(notes), MAX_NOTES, "There are more notes."))
    if loader.has_doubts:
        about[-1] += f"\n{advice(next(iter(loader.tables)))}"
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


def _alias(database: duckdb.DuckDBPyConnection, name: str, table: str) -> None:
    """DuckDB's users write FROM 'sales.csv', or without the quotes, which is the table csv in the schema sales."""
    stem, _, suffix = name.rpartition(".")
    rows = f"FROM main.{quoted(table)}"
    with suppress(duckdb.Error):  # With a name such as temp.csv. The query then fails with the names of the tables.
        database.execute(f"CREATE VIEW {quoted(name)} AS {rows}")
        database.execute(f"CREATE SCHEMA IF NOT EXISTS {quoted(stem)}")
        database.execute(f"CREATE VIEW {quoted(stem)}.{quoted(suffix)} AS {rows}")


def _cut(text: str, length: int, advice: str) -> str:
    return text if len(text) <= length else f"{text[:length]}… [{advice}]"
