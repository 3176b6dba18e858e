"""What people have stored does not end, or change, without their knowing. What they erase is gone."""

import os
import re
import sqlite3
from contextlib import closing

from bot.core.folders import prepare
from bot.store import erasure
from bot.store.sqlite import open_sqlite
from tests.support.fake_model import transcript
from tests.support.fake_slack import BOT_USER, JOINED
from tests.support.fake_telegram import Refusal
from tests.support.sqlite_only import sqlite_only  # noqa: F401
from tests.support.stage import ADMIN, GROUP, OTHER_USER, SLACK_ADMIN, SLACK_USER, USER, pay
from tools._builtin.files import folder

WAITS = '''
import pathlib, time

@tool
def post(text: str) -> str:
    """Post."""
    (started := pathlib.Path(__file__ + ".started")).touch()
    while started.exists():
        time.sleep(0.02)
    return text
'''


def files_with(folder, words):
    return [path.name for path in folder.rglob("*") if path.is_file() and words.encode() in path.read_bytes()]


def write(content, path="book.csv"):
    return "write_file", {"path": path, "content": content}


def send(path="book.csv"):
    return "send_file", {"path": path}


def sent_files(bot):
    return [message.attachment for message in bot.telegram.seen(USER) if message.attachment]


async def in_group(bot, user, *rounds):
    question = bot.model.question(*rounds)
    bot.telegram.say(user, f"/ask {question.text}", GROUP)
    await bot.sees(GROUP, question.answer)
    return bot.results(question)


async def test_what_a_write_replaces_can_be_had_back_and_cannot_be_written_over(bot):
    question = bot.model.question([write("")])
    bot.telegram.upload(USER, "book.csv", b"Kestrel,120\n", question.text)
    await bot.sees(USER, question.answer)
    kept = re.search(r"kept as (\S+csv)", bot.results(question)[0])[1]

    question = await bot.ask([write("", kept)], [write("a")], [write("a, and more")], [("list_files", {}), send(kept)])
    refusal, *_, listed, _ = bot.results(question)
    assert "cannot be written to" in refusal
    assert listed == f"book.csv (11 bytes)\n{kept} (12 bytes)"
    assert sent_files(bot) == [b"Kestrel,120\n"]


def test_what_a_write_replaces_does_not_outlive_retention(tmp_path):
    os.utime(folder.save(tmp_path, "book.csv", b"Kestrel"), (1000, 1000))
    folder.save(tmp_path, "book.csv", b"Osprey")
    assert files_with(tmp_path, "Kestrel")
    folder.remove_older(tmp_path, 2000)
    assert list(folder.sizes(tmp_path)) == ["book.csv"]


async def test_a_file_is_sent_as_it_was_given_and_its_copy_is_then_deleted(bot):
    bot.telegram.refuse_next["sendDocument"] = [Refusal(429, "Too Many Requests", fault=False, retry_after=1)]
    await bot.ask([write("January")], [send()], [write("February")], [send()])
    assert sent_files(bot) == [b"January", b"February"]
    assert not list(bot.folder.rglob(".countersign-held-*"))


async def test_an_owner_hears_when_someone_else_ends_their_work(bot):
    reminders = [("set_reminder", {"text": text, "when": "PT5H"}) for text in ("file the return", "feed Kestrel")]
    first, _ = await in_group(bot, USER, reminders)
    await in_group(bot, OTHER_USER, [("cancel_reminder", {"reminder_id": first.split()[1]})])
    for chat in (GROUP, USER):
        await bot.sees(chat, f"(telegram:{OTHER_USER}): file the return")
    question = await bot.ask(words="set that again")
    assert "file the return" in transcript(bot.model.about(question)[0])

    bot.telegram.say(USER, f"/ask {bot.model.question([pay('Acme')]).text}", GROUP)
    await bot.card("Acme")
    bot.telegram.say(ADMIN, "/forget", GROUP)
    await bot.sees(USER, f"(telegram:{ADMIN}) has stopped what you asked for")
    await bot.sees(USER, f"(telegram:{ADMIN}): feed Kestrel")
    await bot.until(lambda: not files_with(bot.folder / "data", "feed Kestrel"), "the words to be gone")


async def test_forget_in_a_thread_erases_that_and_in_the_channel_all_its_threads(both):
    async def mention(user, text, answer, times=1, **more):
        await both.slack.say(user, f"<@{BOT_USER}> {text}", JOINED, **more)
        await both.sees(JOINED, answer, times)

    for word in ("Kestrel", "Osprey"):
        question = both.model.question([write(word), ("set_reminder", {"text": word, "when": "PT5H"})])
        root = both.slack.remember(JOINED, user=SLACK_USER, text="a thread")["ts"]
        await mention(SLACK_USER, f"{question.text} {word}", question.answer, thread_ts=root)
    await both.ask(words="Merlin")
    data = both.folder / "data"

    await mention(SLACK_ADMIN, "forget", "Erased this thread", thread_ts=root)
    await both.until(lambda: not files_with(data, "Osprey"), "the thread to be gone")
    assert "book.csv" in files_with(data, "Kestrel")

    await mention(SLACK_ADMIN, "forget", "Erased this chat")
    await both.until(lambda: not files_with(data, "Kestrel"), "the channel to be gone")
    assert files_with(data, "Merlin")


async def test_forget_erases_what_is_not_sent_yet(bot):
    bot.telegram.refuse_next["sendMessage"] = [Refusal(429, "Too Many Requests", fault=False, retry_after=30)]
    bot.telegram.say(USER, bot.model.question(body="Kestrel").text)
    await bot.until(lambda: not bot.telegram.refuse_next["sendMessage"], "the refusal")
    await bot.until(lambda: files_with(bot.folder / "data", "Kestrel"), "the answer to be stored")
    bot.telegram.say(USER, "/forget")
    await bot.until(lambda: not files_with(bot.folder / "data", "Kestrel"), "the answer to be gone")


async def test_an_erasure_that_a_reader_put_off_is_made_up_for_at_the_next_start(tmp_path):
    """The rows grow, so that pages split and keep stale copies, which `secure_delete` alone leaves."""

    def fill(tx):
        for number in range(1500):
            tx.run("INSERT INTO seen VALUES (?, ?)", f"{number * 7919 % 1500} {'Kestrel ' * (number % 3)}", number % 3)

    def erase(tx):
        tx.run("DELETE FROM seen WHERE at > 0")
        erasure.leave_no_trace(tx)

    path = tmp_path / "store.db"
    async with open_sqlite(path) as store:
        assert await store.transact(lambda tx: tx.value("PRAGMA fullfsync")) == 1
        await store.transact(fill)
        with closing(sqlite3.connect(path)) as reader:
            reader.execute("BEGIN").execute("SELECT COUNT(*) FROM seen").fetchall()
            await store.transact(erase)
            assert files_with(tmp_path, "Kestrel")
    async with open_sqlite(path) as store:
        assert await store.transact(lambda tx: tx.value("SELECT COUNT(*) FROM seen")) == 500
        assert not files_with(tmp_path, "Kestrel")


async def test_a_large_store_is_rewritten_only_when_the_bot_starts(stage, monkeypatch):
    def fill_and_erase(tx):
        tx.run("INSERT INTO seen VALUES (?, 0)", "Kestrel " * 50_000)
        tx.run("DELETE FROM seen")
        erasure.leave_no_trace(tx)

    def free_pages():
        with closing(sqlite3.connect(data / "countersign.db")) as reader:
            return reader.execute("PRAGMA freelist_count").fetchone()[0]

    monkeypatch.setattr(erasure, "MOST_BYTES_REWRITTEN_IN_USE", 1000)
    prepare(data := stage.folder / "data")
    async with open_sqlite(data / "countersign.db") as store:
        await store.transact(fill_and_erase)
        assert not files_with(data, "Kestrel")
    assert free_pages() > 50
    await stage.start()
    assert free_pages() < 5


async def test_what_is_stored_is_private_however_the_folder_came_to_be(stage):
    data = stage.folder / "data"
    (data / "files").mkdir(parents=True)
    (data / "countersign.db").touch()
    for path in (data, *data.iterdir()):
        path.chmod(0o777)
    await stage.start()
    await stage.ask([write("a", "notes/a.txt")], [write("b", "notes/a.txt")], [("read_file", {"path": "notes/a.txt"})])
    assert [path for path in (data, *data.rglob("*")) if path.stat().st_mode & 0o077] == []


def test_a_folder_that_is_for_everyone_stays_so(tmp_path):
    (tmp_path / "files").mkdir()
    tmp_path.chmod(0o1777)
    prepare(tmp_path)
    assert tmp_path.stat().st_mode & 0o777 == 0o777
    assert (tmp_path / "files").stat().st_mode & 0o777 == 0o700


async def test_a_call_that_ran_on_after_forget_is_erased_when_it_ends(stage):
    stage.add_tools(WAITS)
    await stage.start()
    stage.telegram.say(USER, stage.model.question([("post", {"text": "Kestrel"})]).text)
    started = await stage.until(lambda: next(stage.folder.rglob("*.started"), None), "the tool to start")
    stage.telegram.say(USER, "/forget")
    await stage.sees(USER, "Erased")
    assert files_with(stage.folder / "data", "Kestrel")
    started.unlink()
    await stage.until(lambda: not files_with(stage.folder / "data", "Kestrel"), "the call to be gone")
