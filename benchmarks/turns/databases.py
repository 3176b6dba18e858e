"""The same turn on SQLite and on PostgreSQL."""

import contextlib
import itertools
import tempfile
from functools import partial
from pathlib import Path

import psutil
import psycopg
from psycopg import sql

from benchmarks.turns.subject import CHATS, FIRST_CHAT, TURNS, UNPACED, Figures, cpu_seconds, running
from benchmarks.turns.table import Case, compare
from bot.store.sqlite import FILE_NAME
from tests.support.postgres import Postgres

_LONE_TURNS = 30
_NEW_CHATS = itertools.count(FIRST_CHAT, CHATS)
_TABLES = "SELECT tablename FROM pg_tables WHERE schemaname = current_schema()"


async def databases(rounds: int, url: str | None) -> None:
    with contextlib.ExitStack() as stack:
        url = url or stack.enter_context(Postgres(durable=True)).create_database()  # type: ignore[no-untyped-call]
        database = stack.enter_context(psycopg.connect(url, autocommit=True))
        # The bot would answer the chats that it found there, to a Telegram that is not real.
        if database.execute(_TABLES).fetchone():
            raise SystemExit("--database-url: the database has tables; make an empty one for the benchmark")
        version, fsync = (_value(database, f"SHOW {name}").split()[0] for name in ("server_version", "fsync"))
        cases: dict[str, Case] = {
            "SQLite": _on_sqlite,
            f"PostgreSQL {version}, fsync {fsync}": partial(_on_postgres, url, database),
        }
        await compare("Databases, with rate limits lifted", cases, rounds)


async def _on_sqlite() -> Figures:
    with tempfile.TemporaryDirectory() as data:
        settings = {"BOT_DATA_DIR": data}
        async with running(UNPACED, settings=settings) as bot:
            await bot.warm_up()
            lone = await bot.lone_turn(_LONE_TURNS)
        size = _file_size(data)
        async with running(UNPACED, settings=settings) as bot:
            await bot.warm_up()
            figures = await bot.load(CHATS, TURNS)
        return figures | {"lone": lone, "stored": (_file_size(data) - size) / (CHATS * TURNS)}


async def _on_postgres(url: str, database: psycopg.Connection) -> Figures:
    async with running(UNPACED, settings={"DATABASE_URL": url}) as bot:
        await bot.warm_up()
        lone = await bot.lone_turn(_LONE_TURNS)
        size, before = _packed_size(database), _counters(database)
        figures = await bot.load(CHATS, TURNS, next(_NEW_CHATS))
        used = {key: value - before[key] for key, value in _counters(database).items()}
        used["stored"] = _packed_size(database) - size
    return figures | {"lone": lone} | {key: value / (CHATS * TURNS) for key, value in used.items()}


def _counters(database: psycopg.Connection) -> Figures:
    """They count for the whole server, so it should have no other work."""
    counters = {
        "commits": float(_value(database, "SELECT pg_current_xact_id()::text")),
        "wal": float(_value(database, "SELECT pg_current_wal_insert_lsn() - '0/0'")) / 1000,
    }
    with contextlib.suppress(psutil.Error):  # A server on another machine shows no CPU time.
        server = psutil.Process(database.info.backend_pid).parent()
        if server and server.name() == "postgres" and database.info.hostaddr in ("", "127.0.0.1", "::1"):
            counters["database_cpu"] = sum(map(cpu_seconds, [server, *server.children()])) * 1000
    return counters


def _file_size(data: str) -> float:
    """In KB. Only a stopped bot has moved all of its log into the file."""
    return Path(data, FILE_NAME).stat().st_size / 1000


def _packed_size(database: psycopg.Connection) -> float:
    """In KB, with indexes and without dead rows."""
    for (table,) in database.execute(_TABLES).fetchall():
        if not table.startswith("procrastinate"):
            database.execute(sql.SQL("VACUUM FULL {}").format(sql.Identifier(table)))
    sizes = f"SELECT SUM(pg_total_relation_size(tablename::regclass)) FROM ({_TABLES}) AS own"
    return float(_value(database, f"{sizes} WHERE tablename NOT LIKE 'procrastinate%'")) / 1000


def _value(database: psycopg.Connection, query: str) -> str:
    ((value,),) = database.execute(query).fetchall()
    return str(value)
