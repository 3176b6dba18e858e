"""Behind PgBouncer in transaction mode, where the bot shares the server's sessions with other clients."""

import os
import shutil
import socket
import subprocess

import psycopg
import pytest

from bot.store.postgres_connection import shares_sessions
from tests.support.postgres import PASSWORD
from tests.support.stage import ADMIN, USER, pay

PGBOUNCER = shutil.which("pgbouncer", path=f"{os.environ['PATH']}:/usr/sbin")
SESSIONS = 4
LEFT_BEHIND = """
SELECT name FROM pg_settings WHERE source = 'session'
AND name NOT IN ('application_name', 'client_encoding', 'DateStyle', 'TimeZone', 'standard_conforming_strings')
UNION ALL SELECT name FROM pg_prepared_statements
UNION ALL SELECT pg_listening_channels()
UNION ALL SELECT locktype FROM pg_locks WHERE locktype = 'advisory'
"""
"""Less the settings that PgBouncer itself makes for each client."""

pytestmark = pytest.mark.skipif(not PGBOUNCER, reason="PgBouncer is not installed")


@pytest.fixture
async def pooled(postgres, postgres_url, servers):
    """The URLs of one database through a pooler, by its mode."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    server = (
        f"host=127.0.0.1 port={postgres.port} dbname={postgres_url.rpartition('/')[2]} user=bot password={PASSWORD}"
    )
    config = postgres.folder / f"pgbouncer{port}.ini"
    config.write_text(
        f"[databases]\nshared = {server} pool_mode=transaction\nown = {server} pool_mode=session\n"
        f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\nauth_type = any\n"
        f"default_pool_size = {SESSIONS}\n"
    )
    as_user = ["-u", "nobody"] if os.geteuid() == 0 else []
    with subprocess.Popen([PGBOUNCER, "-q", *as_user, config]) as pooler:
        try:
            await servers.until(lambda: _listens(port), "PgBouncer")
            yield {name: f"postgresql://bot@127.0.0.1:{port}/{name}" for name in ("shared", "own")}
            await servers.stop()
        finally:
            pooler.kill()


def _listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


async def test_the_bot_works_and_leaves_nothing_in_a_shared_session(servers, pooled, postgres_url):
    assert [shares_sessions(url) for url in (pooled["shared"], pooled["own"], postgres_url)] == [True, False, False]
    await servers.start(DATABASE_URL=pooled["shared"])
    question, card = await servers.request(pay("Acme"), "Acme")
    await servers.press(ADMIN, card, "approve")
    await servers.sees(USER, question.answer)
    assert servers.ledger("paid") == ["paid Acme 4200"]
    await servers.stop()
    status, printed = await servers.run("backup", "copy.tar.gz")
    assert status == 1
    assert "transaction mode" in printed

    others = [psycopg.connect(pooled["shared"]) for _ in range(SESSIONS)]
    left = [other.execute(LEFT_BEHIND).fetchall() for other in others]  # Each keeps its session until it closes.
    for other in others:
        other.close()
    assert left == [[]] * SESSIONS
