"""How every connection to PostgreSQL is made, and what the operator is told when the first one fails."""

import re

import psycopg
from psycopg.conninfo import conninfo_to_dict, make_conninfo

from tools._host import SettingError

SESSION = "SET idle_in_transaction_session_timeout = '3s'; SET tcp_user_timeout = '5s'"
"""The server ends the session of a replica that is paused or cut off in a transaction, which frees its locks."""

POOL_PATIENCE = 2
"""Seconds. A pool that went on reconnecting by itself would pause ever longer, and miss the database's return."""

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
    try:
        given = conninfo_to_dict(url)
    except (psycopg.Error, UnicodeError):  # The message quotes the URL.
        raise SettingError(f"{setting}: it cannot be read; {_ESCAPE}") from None
    # Part of the password would be taken for the host or the database, and then be quoted in errors.
    if "@" in re.sub(r"^\w+://([^@/]*@)?|[?&](user|password)=[^&]*", "", url):
        raise SettingError(f"{setting}: it has an @ out of place; {_ESCAPE}")
    return make_conninfo("", **_DEFAULTS | given | {"client_encoding": "UTF8"})


def first_connection(conninfo: str, setting: str = "DATABASE_URL") -> psycopg.Connection:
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


def reason(error: BaseException) -> str:
    """The first line only: the others are hints, or quote a row's values."""
    return " ".join(str(error).partition("\n")[0].split())
