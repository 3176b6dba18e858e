import pytest

from tests.replicas.fleet import Fleet
from tests.support.postgres import PASSWORD


@pytest.fixture
async def fleet(postgres_url, servers):
    """Real processes on one database. The password in a log fails the test, as does any traceback but an outage's."""
    servers.env["DATABASE_URL"] = postgres_url
    fleet = Fleet(servers)
    yield fleet
    await servers.stop()
    await fleet.kill()
    logs = "".join(replica.log for replica in fleet.replicas)
    print(logs)
    assert "Traceback" not in logs
    assert PASSWORD not in logs
