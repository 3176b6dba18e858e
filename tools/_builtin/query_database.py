"""Read-only SQL on the operator's SQLite or PostgreSQL database."""

import logging
import os
import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from pydantic import Field

from tools import Context, ToolError, tool
from tools._api.settings import Off, SettingError, Settings, require
from tools._api.tool import Tool, built
from tools._builtin._child import in_child
from tools._workers.sql.sqlite import columns_by_table, connect

log = logging.getLogger(__name__)
SECONDS = 10.0
MAX_SCHEMA = 4000


class DatabaseSettings(Settings):
    bot_sql_database: str = Field("", repr=False)
    bot_data_dir: Path = Path("data")


def provide() -> Iterator[Tool | Off]:
    settings = DatabaseSettings.load()
    if not settings.bot_sql_database:
        yield Off("query_database", "BOT_SQL_DATABASE")
        return
    try:
        is_url = settings.bot_sql_database.startswith(("postgresql://", "postgres://"))
        yield _postgres(settings.bot_sql_database) if is_url else _sqlite(settings)
    except (ToolError, sqlite3.Error) as error:
        raise SettingError(
            f"BOT_SQL_DATABASE: {error}; name a SQLite file of your own data, or a postgresql:// URL"
        ) from None
    except ValueError as error:
        raise SettingError(f"BOT_SQL_DATABASE: {error}") from None


def _postgres(url: str) -> Tool:
    require("postgres", "psycopg", setting="BOT_SQL_DATABASE")
    from tools._workers.sql.postgres import survey

    if not re.fullmatch(r"\w+://([^@/]*@)?[^@]*", url):  # Part of the password would be quoted as a host.
        raise ValueError("in the user name and password, write @ as %40 and / as %2F")
    tables, is_superuser = survey(url, SECONDS)
    if is_superuser:
        log.warning("BOT_SQL_DATABASE: a superuser's SELECT can reach the server's files; use a role that only reads")
    environment = {name: value for name, value in os.environ.items() if name.startswith("PG")}

    @tool(repeatable=True)
    async def query_database(sql: str, context: Context) -> str:
        """Run one PostgreSQL SELECT on"""
        # The server stops the query. The child's own deadline is for a server that has gone silent.
        return await in_child(
            "sql.postgres",
            chat=context.chat,
            seconds=SECONDS + 10,
            url=url,
            environment=environment,
            sql=sql,
            timeout=SECONDS,
        )

    schema = _schema(tables, "information_schema.tables", "query information_schema.columns")
    return _described(built(query_database), f"the database: {schema}")


def _sqlite(settings: DatabaseSettings) -> Tool:
    @tool(repeatable=True)
    async def query_database(sql: str, context: Context) -> str:
        """Run one SQLite SELECT on"""
        return await in_child("sql.sqlite", chat=context.chat, seconds=SECONDS, database=_database(settings), sql=sql)

    schema = _schema(_tables(_database(settings)), "sqlite_master", "run PRAGMA table_info(name)")
    return _described(built(query_database), f"the database: {schema}")


def _described(found: Tool, subject: str) -> Tool:
    return replace(found, description=f"{found.description} {subject}")


def _schema(tables: dict[str, str], catalogue: str, for_columns: str) -> str:
    if len(schema := "; ".join(f"{name}({columns})" for name, columns in tables.items())) <= MAX_SCHEMA:
        return schema or "it has no tables yet"
    if len(listed := ", ".join(tables)) > MAX_SCHEMA:
        listed = f"{listed[:MAX_SCHEMA].rpartition(', ')[0]} and more, listed in {catalogue}"
    return f"{listed}. For a table's columns, {for_columns}."


def _database(settings: DatabaseSettings) -> str:
    """Checked at every call, since a link can be pointed elsewhere while the bot runs."""
    database = Path(settings.bot_sql_database).expanduser().resolve()
    for ending in ("", "-wal", "-shm"):
        store = (settings.bot_data_dir.expanduser() / f"countersign.db{ending}").resolve()
        if database == store or (database.exists() and store.exists() and database.samefile(store)):
            raise ToolError("the database is the bot's own store, which holds every chat")
    if not database.is_file():
        raise ToolError("the database file does not exist")
    return str(database)


def _tables(database: str) -> dict[str, str]:
    with closing(connect(database)) as connection:
        return {
            _quoted(name): _columns(connection, name, types) for name, types in columns_by_table(connection).items()
        }


def _columns(connection: sqlite3.Connection, table: str, types: dict[str, str]) -> str:
    parents = dict(connection.execute('SELECT "from", "table" FROM pragma_foreign_key_list(?)', [table]))
    return ", ".join(
        f"{_quoted(name)} {kind}".strip() + (f" REFERENCES {_quoted(parents[name])}" if name in parents else "")
        for name, kind in types.items()
    )


def _quoted(name: str) -> str:
    return name if name.isidentifier() else '"' + name.replace('"', '""') + '"'
