import sqlite3
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path

from tools import Context, ToolError, tool
from tools._child import in_child
from tools._settings import SettingError, Settings
from tools._tool import Tool, built
from tools._workers.sql import connect

SECONDS = 10.0
MAX_SCHEMA = 4000


class DatabaseSettings(Settings):
    bot_sql_database: Path | None = None
    bot_data_dir: Path = Path("data")


def provide() -> Iterator[Tool]:
    settings = DatabaseSettings.load()
    try:
        schema = _schema(_database(settings))
    except (ToolError, sqlite3.Error) as error:
        raise SettingError(f"BOT_SQL_DATABASE: {error}; name a SQLite file of your own data") from None

    @tool(repeatable=True)
    async def query_database(sql: str, context: Context) -> str:
        """Run one SQLite SELECT on"""
        return await in_child("sql", chat=context.chat, seconds=SECONDS, database=_database(settings), sql=sql)

    found = built(query_database)
    subject = "the database" if settings.bot_sql_database else "a sample shop database"
    yield replace(found, description=f"{found.description} {subject}: {schema}")


def _database(settings: DatabaseSettings) -> str | None:
    """Checked at every call, since a link can be pointed elsewhere while the bot runs."""
    if not settings.bot_sql_database:
        return None
    database = settings.bot_sql_database.expanduser().resolve()
    for ending in ("", "-wal", "-shm"):
        store = (settings.bot_data_dir.expanduser() / f"countersign.db{ending}").resolve()
        if database == store or (database.exists() and store.exists() and database.samefile(store)):
            raise ToolError("the database is the bot's own store, which holds every chat")
    if not database.is_file():
        raise ToolError("the database file does not exist")
    return str(database)


def _schema(database: str | None) -> str:
    with closing(connect(database)) as connection:
        query = "SELECT name FROM sqlite_master WHERE type IN ('table', 'view') AND name NOT GLOB 'sqlite_*'"
        names = [name for (name,) in connection.execute(query)]
        tables = []
        for name in names:
            with suppress(sqlite3.OperationalError):  # A broken view, or a table that needs an extension.
                tables.append(_describe(connection, name))
    if len(schema := "; ".join(tables)) <= MAX_SCHEMA:
        return schema or "it has no tables yet"
    listed = ", ".join(map(_quoted, names))
    if len(listed) > MAX_SCHEMA:
        listed = f"{listed[:MAX_SCHEMA].rpartition(', ')[0]} and more, listed in sqlite_master"
    return f"{listed}. For a table's columns, run PRAGMA table_info(name)."


def _describe(connection: sqlite3.Connection, table: str) -> str:
    parents = dict(connection.execute('SELECT "from", "table" FROM pragma_foreign_key_list(?)', [table]))
    columns = [
        f"{_quoted(name)} {kind}".strip() + (f" REFERENCES {_quoted(parents[name])}" if name in parents else "")
        for name, kind in connection.execute("SELECT name, type FROM pragma_table_xinfo(?) WHERE hidden != 1", [table])
    ]
    return f"{_quoted(table)}({', '.join(columns)})"


def _quoted(name: str) -> str:
    return name if name.isidentifier() else '"' + name.replace('"', '""') + '"'
