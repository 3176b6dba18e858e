"""How every connection to PostgreSQL is made, and how long it is waited for."""

import asyncio
import logging
import re
import socket
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from typing import Any, Self

import psycopg
from psycopg.conninfo import conninfo_to_dict, make_conninfo

from tools._host import SettingError

log = logging.getLogger(__name__)

DEADLINE = 4.0
"""Seconds for the reply to a statement."""
LONG_DEADLINE = 600.0
"""For work on whole tables."""
POOL_OPTIONS: dict[str, Any] = {"min_size": 1, "timeout": 2, "reconnect_timeout": 2}
"""A pool that went on reconnecting by itself would pause ever longer, and miss the database's return."""
UNPREPARED: dict[str, Any] = {"prepare_threshold": None}
"""A prepared statement belongs to a session, so none is made where sessions are shared."""
SILENCE_LIMITS = (
    "SET LOCAL idle_in_transaction_session_timeout = '3s'; SET LOCAL tcp_user_timeout = '5s';"
    " SET LOCAL tcp_keepalives_idle = '10s'"
)
"""The server ends the transaction of a replica that is cut off or paused, which frees its locks.

Settings last for one transaction, because a pooler such as PgBouncer lends the same session to its other clients.
"""

_DEFAULTS = {
    "application_name": "countersign",
    "connect_timeout": "5",
    # Without these, a server that vanished without closing its connections is waited for for hours.
    "keepalives_idle": "5",
    "keepalives_interval": "1",
    "tcp_user_timeout": "5000",
}
_OLDEST_VERSION = 14
_ESCAPE = "write it as postgresql://user:password@host:5432/database, with any @ / % or space in the password %-encoded"


def conninfo_for(url: str, setting: str = "DATABASE_URL") -> str:
    """The connection string for a URL, with our defaults. Raises SettingError if the URL is malformed."""
    try:
        given = conninfo_to_dict(url)
    except (psycopg.Error, UnicodeError):  # The message quotes the URL.
        raise SettingError(f"{setting}: it cannot be read; {_ESCAPE}") from None
    # Part of the password would be taken for the host or the database, and then be quoted in errors.
    if "@" in re.sub(r"^\w+://([^@/]*@)?|[?&](user|password)=[^&]*", "", url):
        raise SettingError(f"{setting}: it has an @ out of place; {_ESCAPE}")
    return make_conninfo("", **_DEFAULTS | given | {"client_encoding": "UTF8"})


def first_connection(conninfo: str, setting: str = "DATABASE_URL") -> psycopg.Connection:
    """Connect, and check the server's version and encoding. Raises SettingError."""
    try:
        connection = psycopg.connect(conninfo, autocommit=True)
    except psycopg.Error as error:
        raise SettingError(
            f"{setting}: cannot connect ({reason(error)}); check the URL, and that PostgreSQL is running"
        ) from None
    if connection.info.server_version < _OLDEST_VERSION * 10_000:
        problem = f"this PostgreSQL is too old; use version {_OLDEST_VERSION} or later"
    elif connection.info.parameter_status("server_encoding") not in ("UTF8", "SQL_ASCII"):
        problem = "the database cannot hold every language; create it with ENCODING 'UTF8'"
    else:
        return connection
    connection.close()
    raise SettingError(f"{setting}: {problem}")


def shares_sessions(conninfo: str) -> bool:
    """Whether a pooler lends the server's sessions out a transaction at a time. Raises SettingError.

    Such a pooler either gives two connections the same session, or one connection two.
    """
    try:
        with first_connection(conninfo) as first, deadline(first):
            session = _session_of(first)
            if session == first.info.backend_pid:  # A pooler makes up the number that it greets with.
                return False
            with first_connection(conninfo) as second, deadline(second), second.transaction():
                return _session_of(second) == session or _session_of(first) != session
    except psycopg.Error as error:
        raise SettingError(f"DATABASE_URL: the connection broke ({reason(error)}); try again") from None


def _session_of(connection: psycopg.Connection) -> int:
    [(process,)] = connection.execute("SELECT pg_backend_pid()")
    return int(process)


def reason(error: BaseException) -> str:
    """The first line of a database error. The others are hints, or quote a row's values."""
    return " ".join(str(error.__cause__ or error).partition("\n")[0].split())


@contextmanager
def deadline(connection: psycopg.BaseConnection[Any], seconds: float | None = None) -> Iterator[None]:
    """Break the connection if the block is still waiting for it after so long.

    libpq has no such time-out, and TCP's do not notice a proxy that hangs. Cancelling would wait for the server too.
    """
    _start_watchdog()
    # A duplicate, because libpq may close its own, whose number could then be given to another socket.
    with socket.fromfd(connection.fileno(), socket.AF_INET, socket.SOCK_STREAM) as link:
        with _watching:
            _deadlines[link] = time.monotonic() + (seconds or DEADLINE)
        try:
            yield
        finally:
            with _watching:
                del _deadlines[link]


class DeadlineCursor(psycopg.AsyncCursor[Any]):
    """A cursor whose statements each run under `deadline`."""

    async def execute(self, *arguments: Any, **options: Any) -> Self:
        try:
            with deadline(self.connection):
                return await super().execute(*arguments, **options)
        finally:
            # A cancellation is lost when it comes together with a reply or with a connection from the pool.
            if (task := asyncio.current_task()) and task.cancelling():
                raise asyncio.CancelledError


_deadlines: dict[socket.socket, float] = {}
_watching = threading.Lock()


@cache
def _start_watchdog() -> None:
    threading.Thread(target=_watch, name="database watchdog", daemon=True).start()


def _watch() -> None:
    while True:
        time.sleep(0.2)
        with _watching, suppress(OSError):
            for link, due in _deadlines.items():
                if time.monotonic() > due:
                    _break_if_silent(link)


def _break_if_silent(link: socket.socket) -> None:
    """If a reply is there to be read, it was this process that stood still."""
    try:
        link.recv(1, socket.MSG_PEEK | socket.MSG_DONTWAIT)
    except BlockingIOError:
        log.warning("A connection to the database has fallen silent, and is given up")
        link.shutdown(socket.SHUT_RDWR)
