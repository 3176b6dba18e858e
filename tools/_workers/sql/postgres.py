"""One read-only PostgreSQL query, as CSV of bounded size."""

import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from typing import Any

import psycopg
from psycopg.types.string import TextLoader

from .rows import MAX_ROWS, as_csv

_CONNECT_SECONDS = 5
# By its tables, since a pooler, a replica or another spelling of the host leads to the same data.
_IS_OUR_STORE = """
    SELECT FROM pg_catalog.pg_class WHERE relname IN ('migrations', 'turns', 'calls', 'votes', 'outbox')
    GROUP BY relnamespace HAVING count(*) = 5
"""
_TABLES = """
    SELECT c.oid::regclass::text,
        string_agg(quote_ident(attname) || ' ' || format_type(atttypid, atttypmod) || coalesce((
            SELECT ' REFERENCES ' || min(confrelid::regclass::text) FROM pg_constraint
            WHERE conrelid = c.oid AND contype = 'f' AND attnum = ANY(conkey)
        ), ''), ', ' ORDER BY attnum)
    FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace JOIN pg_attribute ON attrelid = c.oid
    WHERE relkind IN ('r', 'p', 'v', 'm', 'f') AND NOT relispartition AND attnum > 0 AND NOT attisdropped
        AND nspname !~ '^pg_' AND nspname != 'information_schema'
        AND has_schema_privilege(n.oid, 'USAGE') AND has_column_privilege(c.oid, attnum, 'SELECT')
    GROUP BY c.oid ORDER BY 1
"""


def work(url: str, environment: Mapping[str, str], sql: str, timeout: float) -> str:
    os.environ.update(environment)
    sys.modules.pop("numpy", None)  # psycopg would take the None that keeps it from openpyxl for the module.
    # A cursor is declared for exactly one query, so no COMMIT can end the transaction, and no COPY can run.
    with _reading(url, timeout) as connection, connection.cursor("result") as cursor:
        for kind in psycopg.adapters.types:  # As PostgreSQL writes them, not as Python would.
            cursor.adapters.register_loader(kind.oid, TextLoader)
            cursor.adapters.register_loader(kind.array_oid, TextLoader)
        try:
            rows = cursor.execute(sql).fetchmany(MAX_ROWS + 1)
        except psycopg.errors.QueryCanceled:
            raise ValueError(f"Stopped at the time limit of {timeout:g} seconds.") from None
        except (psycopg.errors.SyntaxError, psycopg.errors.FeatureNotSupported) as error:
            raise ValueError(f"{error.diag.message_primary}. The database is read-only: send one SELECT.") from None
        except psycopg.Error as error:  # Its full text would quote the DECLARE around the query.
            raise ValueError(
                f"{error.diag.message_primary or error}. {error.diag.message_hint or ''}".strip()
            ) from None
        return as_csv([column.name for column in cursor.description or ()], rows)


def survey(url: str, timeout: float) -> tuple[dict[str, str], bool]:
    """The columns of each table that the role can read, and whether it is a superuser."""
    with _reading(url, timeout) as connection:
        return dict(connection.execute(_TABLES)), connection.info.parameter_status("is_superuser") == "on"


@contextmanager
def _reading(url: str, timeout: float) -> Iterator[psycopg.Connection[Any]]:
    """A transaction that is never committed. Raises ValueError."""
    try:
        with closing(psycopg.connect(url, connect_timeout=_CONNECT_SECONDS, client_encoding="utf8")) as connection:
            connection.read_only = True
            connection.execute("SELECT set_config('statement_timeout', %s, true)", [f"{timeout * 1000:.0f}"])
            if connection.execute(_IS_OUR_STORE).rowcount:
                raise ValueError("the database is the bot's own store, which holds every chat")
            yield connection
    except psycopg.ProgrammingError:  # Its text can quote the password.
        raise ValueError("the URL cannot be read; check its options, and percent-encode the password") from None
    except psycopg.Error as error:
        raise ValueError(f"the database cannot be used: {str(error).splitlines()[0]}") from None
