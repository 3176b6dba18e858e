"""`countersign migrate-to`."""

import sqlite3
from argparse import Namespace
from contextlib import closing

import pytest

from bot.cli import migrate_to
from bot.cli.backup import back_up
from bot.core.settings.process import ProcessSettings
from bot.store import postgres_import
from bot.store.connect import MoveState
from bot.store.migrate import CREATE_TABLE, MIGRATIONS
from tests.operations.make_release_store import RELEASES
from tests.support.fake_model import transcript
from tests.support.postgres import PASSWORD, query
from tests.support.stage import ADMIN, USER, lookup, pay
from tools._host import SettingError


@pytest.fixture
async def used(servers):
    """A stopped SQLite deployment with a history and a waiting approval."""
    await servers.start()
    await servers.ask([lookup("Key")], words="记住 50% \\N\ttab")
    servers.waiting = await servers.request(pay("Ann"), "Ann")
    await servers.stop()
    return servers


def in_sqlite(stage, sql):
    with closing(sqlite3.connect(stage.folder / "data" / "countersign.db")) as connection, connection:
        return connection.execute(sql).fetchall()


async def move(url):
    return await migrate_to.run(Namespace(url=url))


async def test_everything_is_moved_and_a_waiting_approval_still_works(used, postgres):
    url = postgres.create_database()
    in_sqlite(used, "INSERT INTO enrolments VALUES ('telegram:1', 'ABCDEFGH', 1.5, 60000000, 5)")
    in_sqlite(used, """INSERT INTO directory VALUES ('1', '{"deactivated": ["slack:U1"], "version": "1"}')""")
    status, output = await used.run("migrate-to", url)
    assert (status, PASSWORD in output) == (0, False)
    for (table,) in in_sqlite(used, "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT GLOB 'sqlite*'"):
        assert set(query(url, f"SELECT * FROM {table}")) == set(in_sqlite(used, f"SELECT * FROM {table}"))

    await used.start(DATABASE_URL=url)
    question, card = used.waiting
    await used.press(ADMIN, card, "approve")
    await used.sees(USER, question.answer)
    assert used.ledger("paid") == ["paid Ann 4200"]
    assert await used.whole_chain() == 5
    assert "记住 50% \\N\ttab" in transcript(used.model.about(await used.ask())[-1])


async def test_a_release_s_store_that_was_never_opened_gets_its_hashes_after_the_move(servers, postgres_url):
    (servers.folder / "data").mkdir()
    with closing(sqlite3.connect(servers.folder / "data/countersign.db")) as store:
        dump = (RELEASES / "0.1.0/sqlite.sql").read_text(encoding="utf-8")
        entries = "\n".join(line for line in dump.splitlines() if line.startswith('INSERT INTO "audit"'))
        store.executescript(f"{CREATE_TABLE}; INSERT INTO migrations VALUES (1); {MIGRATIONS[0].read_text()} {entries}")
    assert (await servers.run("migrate-to", postgres_url))[0] == 0
    servers.env["DATABASE_URL"] = postgres_url
    assert [(await servers.whole_chain(),)] == in_sqlite(servers, "SELECT COUNT(*) FROM audit") != [(0,)]


async def test_a_table_of_many_pages_is_moved_whole(used, postgres_url):
    numbers = "WITH RECURSIVE n(i) AS (SELECT 1 UNION SELECT i + 1 FROM n WHERE i < 2500)"
    in_sqlite(used, f"{numbers} INSERT INTO seen SELECT 'many' || i, i FROM n")
    await move(postgres_url)
    assert query(postgres_url, "SELECT count(*) FROM seen WHERE id LIKE 'many%'") == [(2500,)]


async def test_the_old_file_can_be_neither_served_nor_backed_up_nor_moved_again(used, postgres_url, postgres):
    await move(postgres_url)
    with pytest.raises(SettingError, match="could run a second time"):
        await used.start()
    with pytest.raises(SettingError, match="was moved to PostgreSQL"):
        await back_up(ProcessSettings.load(used.env), used.folder / "backup.tar.gz")
    with pytest.raises(SettingError, match="moved already"):
        await move(postgres.url())


async def test_it_is_refused_while_the_bot_runs(used, postgres_url):
    await used.start()
    with pytest.raises(SettingError, match="another Countersign server"):
        await move(postgres_url)


async def test_a_database_with_data_is_refused_and_both_stores_stay_as_they_were(used, postgres_url):
    query(postgres_url, "INSERT INTO seen VALUES ('event', 0)")
    with pytest.raises(SettingError, match="has data already"):
        await move(postgres_url)
    assert query(postgres_url, "SELECT count(*) FROM turns") == [(0,)]
    await used.start()


async def test_a_failure_halfway_leaves_the_database_empty_and_the_file_in_use(used, postgres_url):
    query(postgres_url, "ALTER TABLE usage ADD CHECK (tokens < 0)")
    with pytest.raises(SettingError, match="the move failed"):
        await move(postgres_url)
    assert query(postgres_url, "SELECT count(*) FROM turns") == [(0,)]
    await used.start()


async def test_a_move_that_dies_after_its_commit_leaves_only_the_database_to_serve(used, postgres_url, monkeypatch):
    mark = postgres_import._mark

    async def die_at_the_end(source, state):
        if state is MoveState.MOVED:
            raise InterruptedError
        await mark(source, state)

    monkeypatch.setattr(postgres_import, "_mark", die_at_the_end)
    with pytest.raises(InterruptedError):
        await move(postgres_url)
    with pytest.raises(SettingError, match="cut short"):
        await used.start()
    with pytest.raises(SettingError, match="it is complete: set DATABASE_URL"):
        await move(postgres_url)
