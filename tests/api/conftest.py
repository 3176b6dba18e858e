import pytest

from tests.support.program import Program


@pytest.fixture
def program(stage):
    """On each database. The test starts the bot."""
    return Program(stage)


@pytest.fixture
async def client(servers):
    """The bot is running, on SQLite."""
    program = Program(servers)
    await servers.start()
    return program
