"""A consistent copy of a store that is in use, marked as a copy. The store itself is only read, and not migrated."""

import os
import sqlite3
import subprocess
import time
from pathlib import Path

from bot.store.connect import existing_file, refuse_if_moved, require_postgres
from bot.store.sqlite import FILE_NAME, open_file
from tools._host import SettingError

DUMP_NAME = "countersign.sql"
_HEAD_BYTES = 1024
_DUMP_SECONDS = 3600
_SCHEMA = "SELECT relnamespace::regnamespace::text FROM pg_class WHERE oid = to_regclass('copied')"


async def of_sqlite(data_dir: Path, folder: Path) -> list[Path]:
    """Copy the SQLite store into a folder. Returns the files to pack."""
    source = existing_file(data_dir)
    copy = folder / FILE_NAME
    began = time.time()
    try:
        async with open_file(source) as live:
            [(state,)] = await live.execute_fetchall("PRAGMA user_version")
            refuse_if_moved(source, state)
            await live.execute("VACUUM INTO ?", [str(copy)])
        async with open_file(copy) as copied:
            await copied.execute("INSERT INTO copied VALUES (?)", [began])
    except sqlite3.Error as error:
        raise SettingError(f"BOT_DATA_DIR: cannot copy {source} to {folder.parent} ({error})") from None
    # Unpacked over a crashed store, this replaces its log, which SQLite would otherwise play into the copy.
    log = folder / f"{FILE_NAME}-wal"
    log.touch()
    return [log, copy]


def of_postgres(url: str, folder: Path) -> list[Path]:
    """Dump the PostgreSQL store into a folder. Returns the files to pack.

    The dump is plain SQL in one transaction, so that it is loaded with its mark or not at all.
    """
    require_postgres("DATABASE_URL")
    from psycopg.conninfo import conninfo_to_dict, make_conninfo

    from bot.store.postgres_connection import conninfo_for, deadline, first_connection, shares_sessions

    conninfo = conninfo_for(url)
    if shares_sessions(conninfo):
        raise SettingError(
            "DATABASE_URL: it leads to a pooler in transaction mode, whose other clients would get pg_dump's settings;"
            " give this command the server's own address"
        )
    dump = folder / DUMP_NAME
    began = time.time()
    with first_connection(conninfo) as connection, deadline(connection):
        schema = connection.execute(_SCHEMA).fetchone()
    if schema is None:
        raise SettingError("DATABASE_URL: there is no store in this database; name the bot's database")
    parts = conninfo_to_dict(conninfo)
    # Any user of the machine can read a command's arguments.
    secret = {"PGPASSWORD": str(parts.pop("password"))} if "password" in parts else {}
    with dump.open("w", encoding="utf-8") as file:
        print("BEGIN;", file=file, flush=True)
        _pg_dump(make_conninfo("", **parts), secret, file.fileno())
        print(f"INSERT INTO {schema[0]}.copied VALUES ({began});\nCOMMIT;", file=file)
    _suit_older_servers(dump)
    return [dump]


def _suit_older_servers(dump: Path) -> None:
    """pg_dump 17 opens every dump with a setting that earlier servers refuse. It is made a comment, in place."""
    with dump.open("r+b") as file:
        head = file.read(_HEAD_BYTES)
        file.seek(0)
        file.write(head.replace(b"\nSET transaction_timeout", b"\n--  transaction_timeout"))


def _pg_dump(conninfo: str, environment: dict[str, str], output: int) -> None:
    command = ["pg_dump", "--no-owner", "--no-privileges", "--no-password", conninfo]
    try:
        subprocess.run(
            command,
            stdout=output,
            stderr=subprocess.PIPE,
            env=os.environ | environment,
            check=True,
            timeout=_DUMP_SECONDS,
        )
    except FileNotFoundError:
        raise SettingError("pg_dump is missing: install PostgreSQL's client, no older than the server") from None
    except subprocess.TimeoutExpired:
        raise SettingError("DATABASE_URL: pg_dump took over an hour; check the connection, and for locks") from None
    except subprocess.CalledProcessError as error:
        raise SettingError(" ".join(error.stderr.decode(errors="replace").split()) or "pg_dump was killed") from None
