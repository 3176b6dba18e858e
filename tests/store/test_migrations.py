"""What the first release stored in a form that has changed since."""

import sqlite3
from contextlib import closing
from datetime import datetime

import pytest

from bot.chat.reminders.times import next_firing
from bot.store import migrate, reminders, usage
from bot.store.base import Transaction
from bot.store.sqlite import upgrade
from tools._host import SettingError

DAY = 86_400


def test_repeating_reminders_and_the_days_tokens_are_kept():
    first = datetime.fromisoformat("2030-01-01T08:00:30Z").timestamp()
    with closing(sqlite3.connect(":memory:")) as store:
        store.executescript(f"{migrate.CREATE_TABLE}; {migrate.MIGRATIONS[0].read_text(encoding='utf-8')}")
        for days in (1, 7):
            store.execute(
                "INSERT INTO reminders VALUES (?, 'telegram:1', 'telegram', ?, ?, 'x', ?, 'UTC', ?, ?)",
                (
                    *(days, '{"platform": "telegram", "room": "1"}', '{"account": "telegram:1", "name": "Ann"}'),
                    *("2030-01-01T08:00:30", days, first),
                ),
            )
        store.execute("INSERT INTO usage VALUES ('telegram:1', ?, 500)", [first // DAY])
        store.executescript(migrate.upgrade_script(1))
        tx = Transaction(lambda sql, values: store.execute(sql, values).fetchall(), now=first)

        gaps = {each.id: next_firing(each, first) - first for each in reminders.of_chat(tx, "telegram:1")}
        assert gaps == {"1": DAY, "7": 7 * DAY}
        assert usage.tokens_today(tx, "telegram:1") == 500


def test_the_migrations_are_numbered_without_a_gap_or_a_twin():
    assert [int(path.name[:4]) for path in migrate.MIGRATIONS] == list(range(1, len(migrate.MIGRATIONS) + 1))


async def test_too_old_a_sqlite_is_named_with_its_cure(tmp_path, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))
    with pytest.raises(SettingError, match=r"needs 3\.35 or later"):
        await upgrade(tmp_path / "store.db")
