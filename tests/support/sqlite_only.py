"""A test file that imports this fixture runs on SQLite alone, as other files run its statements on PostgreSQL."""

import pytest


@pytest.fixture(name="database")
def sqlite_only():
    return {}
