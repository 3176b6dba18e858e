"""What is particular to the store on PostgreSQL."""

import asyncio
import subprocess
import sys
import threading
from functools import partial

import psycopg
import pytest

from bot.core.settings.process import ProcessSettings
from bot.store import audit, chats, seen
from bot.store.base import Job, StoreUnavailable
from bot.store.connect import open_store
from bot.store.postgres import open_postgres
from tests.support.postgres import PASSWORD, query
from tests.support.proxy import Proxy
from tools._host import SettingError


@pytest.fixture
async def store(postgres_url):
    async with open_postgres(postgres_url) as store:
        yield store


async def refusal(url, folder, create=True):
    with pytest.raises(SettingError) as raised:
        async with open_store(ProcessSettings.load({"DATABASE_URL": url, "BOT_DATA_DIR": str(folder)}), create):
            pass
    message = str(raised.value)
    assert message.startswith("DATABASE_URL: ")
    assert "\n" not in message
    return message


async def test_question_marks_and_percent_signs_in_a_literal_stay_text(store):
    assert await store.transact(lambda tx: tx.row("SELECT 'it''s 5%?', ? || '?'", "%s $1?")) == ("it's 5%?", "%s $1??")


async def test_two_transactions_that_deadlock_both_commit(store):
    await store.transact(lambda tx: [chats.lock(tx, chat) for chat in ("slack:A", "slack:B")])
    both_hold_one, tries = threading.Barrier(2), []

    def lock(first, second):
        def work(tx):
            tries.append(first)
            chats.lock(tx, first)
            if tries.count(first) == 1:
                both_hold_one.wait(30)
            chats.lock(tx, second)
            return seen.first_time(tx, first)

        return store.transact(work)

    assert await asyncio.gather(lock("slack:A", "slack:B"), lock("slack:B", "slack:A")) == [True, True]
    assert len(tries) > 2


async def test_a_commit_wakes_its_jobs_even_if_the_caller_was_cancelled(store):
    began, cancelled, woken = threading.Event(), threading.Event(), asyncio.Queue()
    store.wake = woken.put_nowait

    def work(tx):
        began.set()
        cancelled.wait(30)
        chats.wake(tx, "slack:A")

    caller = asyncio.create_task(store.transact(work))
    await asyncio.to_thread(began.wait, 30)
    caller.cancel()
    await asyncio.wait([caller])
    cancelled.set()
    assert await woken.get() == Job("turns", "slack:A")


async def test_a_transaction_that_stands_still_loses_its_lock_and_its_writes(store):
    await store.transact(lambda tx: chats.lock(tx, "slack:A"))
    locked, overtaken = threading.Event(), threading.Event()

    def paused(tx):
        chats.lock(tx, "slack:A")
        first = seen.first_time(tx, "event")
        locked.set()
        overtaken.wait(30)
        tx.run("SELECT 1")
        return first

    sleeper = asyncio.create_task(store.transact(paused))
    await asyncio.to_thread(locked.wait, 30)
    assert await store.transact_retrying(lambda tx: chats.lock(tx, "slack:A") and seen.first_time(tx, "event"))
    overtaken.set()
    assert await sleeper is False


async def test_a_restart_of_the_database_between_transactions_goes_unnoticed(store, postgres):
    await asyncio.gather(*(store.transact(lambda tx: tx.run("SELECT pg_sleep(0.1)")) for _ in range(16)))
    await asyncio.to_thread(postgres.restart)
    assert await store.transact(lambda tx: seen.first_time(tx, "event"))


async def test_a_commit_whose_outcome_is_unknown_is_an_outage_and_is_not_run_again(store, postgres_url):
    tries = []

    def work(tx):
        tries.append(1)
        query(postgres_url, "SELECT pg_terminate_backend(%s, 30000)", tx.value("SELECT pg_backend_pid()"))

    with pytest.raises(StoreUnavailable):
        await store.transact(work)
    assert tries == [1]


async def test_a_locked_row_is_waited_for_on_few_connections_and_not_for_ever(store, postgres_url):
    await store.transact(lambda tx: chats.lock(tx, "slack:A"))
    tried, waiting, most_waiting = set(), set(), []

    def lock(number, tx):
        if number in tried:
            waiting.add(number)
            most_waiting.append(len(waiting))
        tried.add(number)
        try:
            chats.lock(tx, "slack:A")
        finally:
            waiting.discard(number)

    with psycopg.connect(postgres_url) as holder:
        holder.execute("SELECT FROM chats FOR UPDATE")
        blocked = asyncio.gather(*(store.transact(partial(lock, n)) for n in range(20)), return_exceptions=True)
        await store.transact(lambda tx: chats.lock(tx, "slack:B"))
        assert not blocked.done()
        assert {type(error) for error in await blocked} == {StoreUnavailable}
    assert max(most_waiting) == 2
    assert store.reachable


async def test_whoever_holds_the_audit_trail_does_not_wait_for_a_chat(postgres_url, monkeypatch):
    monkeypatch.setattr("bot.store.postgres._TIMEOUTS", "SET LOCAL lock_timeout = 0")  # Any other wait is for ever.
    monkeypatch.setattr("bot.store.postgres_connection.DEADLINE", 60)
    tries = []

    def burst(tx):
        audit.record_other(tx, "first")
        tries.append(tx)
        chats.lock(tx, "slack:A")

    async with open_postgres(postgres_url) as store:
        await store.transact(lambda tx: chats.lock(tx, "slack:A"))
        with psycopg.connect(postgres_url) as holder:
            holder.execute("SELECT FROM chats FOR UPDATE")
            blocked = asyncio.create_task(store.transact_retrying(burst))
            async with asyncio.timeout(30):
                while len(tries) < 2:
                    await asyncio.sleep(0.02)
            await store.transact(lambda tx: audit.record_other(tx, "second"))
        await blocked
        events = await store.transact(lambda tx: tx.rows("SELECT event FROM audit ORDER BY id"))
    assert events == [("second",), ("first",)]


async def test_a_statement_that_is_merely_slow_gets_more_time(postgres_url, monkeypatch):
    monkeypatch.setattr("bot.store.postgres._TIMEOUTS", "SET LOCAL statement_timeout = '200ms'")
    monkeypatch.setattr("bot.store.postgres_connection.DEADLINE", 0.6)
    async with open_postgres(postgres_url) as store:
        assert await store.transact(lambda tx: tx.value("SELECT 7 FROM pg_sleep(1)")) == 7


@pytest.fixture
async def proxied(postgres_url, monkeypatch):
    monkeypatch.setattr("bot.store.postgres_connection.DEADLINE", 1)
    async with Proxy(postgres_url) as proxy, open_postgres(proxy.url) as store:
        await asyncio.gather(*(store.transact(lambda tx: tx.run("SELECT pg_sleep(0.1)")) for _ in range(8)))
        yield proxy, store


async def test_connections_that_fall_silent_are_replaced(proxied, caplog):
    proxy, store = proxied
    proxy.silence()
    proxy.heal()
    assert await store.transact(lambda tx: seen.first_time(tx, "event"))
    assert caplog.text.count("fallen silent") == 1


async def test_a_commit_that_meets_silence_is_not_reported_as_done(proxied):
    proxy, store = proxied
    with pytest.raises(StoreUnavailable):
        await store.transact(lambda tx: seen.first_time(tx, "event") and proxy.silence())
    proxy.heal()
    assert await store.transact_retrying(lambda tx: seen.first_time(tx, "event"))


async def test_a_silent_store_is_unreachable_until_it_answers_again(proxied, monkeypatch):
    monkeypatch.setattr("bot.store.postgres._UNREACHABLE_AFTER", 1)
    proxy, store = proxied
    proxy.silence()
    with pytest.raises(StoreUnavailable):
        await store.transact(lambda tx: None)
    assert not store.reachable
    proxy.cut()
    proxy.heal()
    await store.transact_retrying(lambda tx: None)
    assert store.reachable


async def test_a_database_that_has_become_read_only_is_an_outage(store):
    def work(tx):
        tx.run("SET TRANSACTION READ ONLY")
        seen.first_time(tx, "event")

    with pytest.raises(StoreUnavailable, match="read-only"):
        await store.transact(work)


async def test_stores_that_are_opened_together_migrate_once(postgres):
    url = postgres.create_database()

    async def count():
        async with open_postgres(url) as store:
            return await store.transact(lambda tx: tx.value("SELECT COUNT(*) FROM migrations WHERE number = 1"))

    assert await asyncio.gather(*(count() for _ in range(5))) == [1] * 5


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        ("postgresql://bot:hunter2@{server}/postgres", "password authentication failed"),
        ("postgres://bot:{password}@{server}/absent", '"absent" does not exist'),
        ("postgresql://bot:hunter2%zz@{server}/postgres", "%-encoded"),
        ("postgresql://bot:my@hunter2@{server}/postgres", "%-encoded"),
        ("postgresql://bot:hunter2/x@{server}/postgres", "%-encoded"),
        ("postgresql://bot:hunter2@{server}/postgres?colour=red", "cannot be read"),
        ("mysql://bot:hunter2@{server}/postgres", "postgresql://"),
    ],
)
async def test_a_wrong_url_is_named_in_one_line_without_its_password(postgres, tmp_path, url, cause):
    message = await refusal(url.format(server=f"127.0.0.1:{postgres.port}", password=PASSWORD), tmp_path)
    assert cause in message
    assert "hunter2" not in message
    assert PASSWORD not in message


async def test_a_database_in_a_narrow_encoding_is_refused(postgres, tmp_path):
    query(postgres.url(), "CREATE DATABASE latin TEMPLATE template0 ENCODING 'LATIN1'")
    assert "UTF8" in await refusal(postgres.url("latin"), tmp_path)


async def test_a_database_with_another_programs_tables_is_refused(postgres, tmp_path):
    url = postgres.create_database()
    query(url, "CREATE TABLE people (name TEXT)")
    assert "database of its own" in await refusal(url, tmp_path)
    assert "no store in this database" in await refusal(url, tmp_path, create=False)


async def test_a_missing_extra_is_named(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "procrastinate", None)
    assert ".[postgres]" in await refusal("postgresql://127.0.0.1:1/bot", tmp_path)


async def test_on_sqlite_the_postgres_libraries_are_not_imported(servers):
    servers.env["PYTHONPROFILEIMPORTTIME"] = "1"
    with (servers.folder / "imports").open("w") as output:
        process = await servers.spawn(stdout=subprocess.DEVNULL, stderr=output)
    try:
        await servers.ask()
    finally:
        process.kill()
        await process.wait()
    imports = (servers.folder / "imports").read_text()
    assert [name for name in ("aiosqlite", "psycopg", "procrastinate") if name in imports] == ["aiosqlite"]
