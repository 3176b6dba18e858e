"""The databases that the store and the loop are tested on."""

import os

import psycopg
import pytest
from procrastinate.schema import SchemaManager

from bot.store.postgres import migrate_postgres, transaction_on
from tests.support.postgres import NOT_INSTALLED, Postgres, find_binaries


@pytest.fixture(scope="session")
def postgres():
    """One server for the whole run, or for each xdist worker."""
    if not find_binaries():
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(NOT_INSTALLED)
    with Postgres() as server:
        yield server


@pytest.fixture(scope="session")
def postgres_template(postgres):
    with psycopg.connect(postgres.create_database()) as connection:
        tx = transaction_on(connection, now=0)
        migrate_postgres(tx)
        tx.run(SchemaManager.get_schema())
        return connection.info.dbname


@pytest.fixture
def postgres_url(postgres, postgres_template):
    """A database that has the tables, and nothing in them."""
    url = postgres.create_database(postgres_template)
    yield url
    postgres.drop_database(url)


@pytest.fixture(params=["sqlite", "postgres"])
def database(request):
    """The settings that choose an empty database."""
    return {"DATABASE_URL": request.getfixturevalue("postgres_url")} if request.param == "postgres" else {}
