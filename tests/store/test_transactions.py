"""What a transaction guarantees, on each database."""

import asyncio
import threading
from functools import partial

import pytest

from bot.core.call import Card
from bot.core.outgoing import CardUpdate
from bot.core.records import Person, Route, Turn, Usage, route_to
from bot.core.settings.process import ProcessSettings
from bot.store import cards, chats, migrate, outbox, seen, turns, usage
from bot.store.base import Job
from bot.store.connect import open_store
from bot.store.sqlite import open_sqlite
from tools._host import SettingError


@pytest.fixture
def settings(database, tmp_path):
    return ProcessSettings.load({"BOT_DATA_DIR": str(tmp_path)} | database)


@pytest.fixture
async def store(settings):
    async with open_store(settings) as store:
        yield store


async def test_a_failed_transaction_leaves_nothing_and_spares_those_beside_it(store):
    woken = []
    store.wake = woken.append

    def work(chat, tx):
        chats.lock(tx, chat)
        chats.wake(tx, chat)
        if chat == "telegram:2":
            raise ValueError(chat)

    names = ["telegram:1", "telegram:2", "telegram:3"]
    results = await asyncio.gather(*(store.transact(partial(work, name)) for name in names), return_exceptions=True)
    assert [type(result) for result in results] == [type(None), ValueError, type(None)]
    assert sorted(await store.transact(lambda tx: chats.due(tx, "telegram"))) == ["telegram:1", "telegram:3"]
    assert sorted(woken) == [Job("turns", "telegram:1"), Job("turns", "telegram:3")]


async def test_concurrent_writes_are_all_kept_and_outlive_the_connection(settings):
    turn = Turn(id="1", route=route_to("telegram:1"), sender=Person("telegram:1", "Ann"), text="", prompt="")
    async with open_store(settings) as store:
        adding = [partial(usage.add, turn=turn, requests=[Usage("", "", 1, 0, 0, 0)]) for _ in range(300)]
        await asyncio.gather(*map(store.transact, adding * 2))  # A commit whose reply was lost is made again.
    async with open_store(settings) as store:
        assert await store.transact(lambda tx: usage.tokens_today(tx, "telegram:1")) == 300


async def test_an_event_is_new_once_and_forgotten_after_a_week(store):
    first_time = partial(seen.first_time, event="slack:C1/1")
    assert sorted(await asyncio.gather(*(store.transact(first_time) for _ in range(5)))) == [False] * 4 + [True]
    start = store.clock()
    for days, is_new in ((6, False), (8, True)):
        store.clock = lambda days=days: start + days * 86_400
        await store.transact(seen.prune)
        assert await store.transact(first_time) is is_new


async def test_the_card_of_an_erased_call_is_kept_until_its_last_edit_has_gone(store):
    route = Route("telegram", "1")

    def work(tx):
        for card in ("edited", "idle"):
            cards.add(tx, "gone", Card(card, route, "en", can_decide=True, can_cancel=False))
        outbox.add(tx, route, CardUpdate("edited"))
        cards.drop_orphans(tx)
        return [card.id for card in cards.of_call(tx, "gone")]

    assert await store.transact(work) == ["edited"]


async def test_sqlite_commits_durably_to_a_file_that_only_its_owner_reads(tmp_path):
    async with open_sqlite(tmp_path / "a.db") as store:
        pragmas = await store.transact(
            lambda tx: [tx.value(f"PRAGMA {name}") for name in ("journal_mode", "synchronous")]
        )
    assert pragmas == ["wal", 2]
    assert (tmp_path / "a.db").stat().st_mode & 0o777 == 0o600


async def test_a_file_that_is_no_database_is_named_and_left_alone(tmp_path):
    (path := tmp_path / "a.db").write_text("not a database, but precious" * 10)
    with pytest.raises(SettingError, match="BOT_DATA_DIR: cannot open"):
        async with open_sqlite(path):
            pass
    assert path.read_text().startswith("not a database")


async def test_a_turn_that_began_by_a_faster_clock_takes_no_more_of_its_message(store):
    route, ann = Route("telegram", "1"), Person("telegram:1", "Ann")
    turn = Turn(id="a", route=route, sender=ann, text="", prompt="", due_at=store.clock() + 60)

    def before_and_after(tx):
        chats.lock(tx, turn.chat)
        turns.add(tx, turn)
        before = turns.gathering(tx, turn.chat, "telegram:1")
        turns.begin_attempt(tx, turn.id, chats.position_for(tx, turn))
        return before.id, turns.gathering(tx, turn.chat, "telegram:1")

    assert await store.transact(before_and_after) == ("a", None)


async def test_a_named_lock_keeps_a_total_exact(store):
    def add_one(tx):
        tx.lock("total")
        total = tx.value("SELECT COUNT(*) FROM seen")
        threading.Event().wait(0.002)
        tx.run("INSERT INTO seen VALUES (?, 0)", str(total))

    await asyncio.gather(*(store.transact_retrying(add_one) for _ in range(24)))
    assert await store.transact(lambda tx: tx.value("SELECT COUNT(*) FROM seen")) == 24


@pytest.fixture
def add_migration(tmp_path, monkeypatch):
    path = tmp_path / "next.sql"
    monkeypatch.setattr(migrate, "MIGRATIONS", [*migrate.MIGRATIONS, path])
    return path.write_text


async def test_stores_that_open_together_apply_a_migration_once_and_as_written(settings, add_migration):
    add_migration("-- One; two.\nINSERT INTO moved_rooms VALUES ('a;b', '-- 5% ?');")

    async def rooms():
        async with open_store(settings) as store:
            return await store.transact(lambda tx: tx.rows("SELECT * FROM moved_rooms"))

    assert await asyncio.gather(*(rooms() for _ in range(4))) == [[("a;b", "-- 5% ?")]] * 4


async def test_a_migration_that_fails_halfway_leaves_nothing(settings, add_migration, monkeypatch):
    monkeypatch.setattr("bot.core.retry.FIRST_PAUSE", 0)
    add_migration("CREATE TABLE half (n INTEGER); INSERT INTO absent VALUES (1);")
    with pytest.raises(SettingError, match="absent"):
        async with open_store(settings):
            pass
    add_migration("CREATE TABLE half (n INTEGER);")
    async with open_store(settings) as store:
        assert await store.transact(migrate.readable_format) == len(migrate.MIGRATIONS)
