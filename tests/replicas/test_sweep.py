"""What is due in one chat does not wait for another chat's row."""

from contextlib import contextmanager

import psycopg
import pytest

from tests.support.stage import OTHER_USER, USER, pay


@contextmanager
def locked(url, user):
    with psycopg.connect(url) as holder:
        holder.execute("SELECT FROM chats WHERE id = %s FOR UPDATE", [f"telegram:{user}"])
        yield


@pytest.fixture
async def bot(postgres_url, servers):
    await servers.start(DATABASE_URL=postgres_url, BOT_ALLOWED="telegram:*")
    yield servers
    await servers.stop()


async def remind(bot, user):
    await bot.call("set_reminder", user=user, text="stand up", when="2090-05-01T00:00Z")


def make_due(url, user):
    with psycopg.connect(url) as connection:
        connection.execute("UPDATE reminders SET due_at = 1 WHERE chat = %s", [f"telegram:{user}"])


async def test_a_reminder_that_cannot_be_fired_holds_up_no_later_one(bot, postgres_url, caplog):
    await remind(bot, USER)
    await remind(bot, OTHER_USER)
    with locked(postgres_url, USER):
        make_due(postgres_url, USER)
        await bot.until(lambda: "holds a lock" in caplog.text, "the first reminder to meet the lock")
        make_due(postgres_url, OTHER_USER)
        await bot.sees(OTHER_USER, "⏰ stand up")
    await bot.sees(USER, "⏰ stand up")


async def test_the_review_at_a_start_holds_up_no_reminder(bot, postgres_url):
    await bot.request(pay("Ann"), "Ann")
    await remind(bot, OTHER_USER)
    await bot.stop()
    make_due(postgres_url, OTHER_USER)
    with locked(postgres_url, USER):
        await bot.start()
        await bot.sees(OTHER_USER, "⏰ stand up")
