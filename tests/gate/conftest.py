import logging

import pytest

from tests.gate.office import Office


@pytest.fixture
async def office(servers, caplog):
    """On SQLite. The test starts the bot."""
    yield Office(servers)
    await servers.stop()
    assert [r.getMessage() for r in caplog.get_records("call") if r.levelno >= logging.ERROR] == []


@pytest.fixture
def any_office(stage):
    """On each database."""
    return Office(stage)
