import asyncio
import json
import os
import shutil
import subprocess
import tarfile
from argparse import Namespace

import pytest

from bot.cli import mark_restored
from bot.cli.backup import back_up
from bot.cli.serve import platforms
from bot.core.records import Person, Route
from bot.core.settings.process import ProcessSettings
from bot.platforms.base import Press
from bot.runtime.lifecycle import begin_serving, open_app
from bot.settings.config import Config
from bot.store.connect import open_store
from tests.support.fake_model import transcript
from tests.support.fake_telegram import Refusal
from tests.support.postgres import find_binaries
from tests.support.stage import ADMIN, OTHER_USER, STRANGER, USER, lookup, pay
from tools._host import SettingError

RESTORED = "I was restored from a backup"


@pytest.fixture
def archive(tmp_path):
    return tmp_path / "backup.tar.gz"


@pytest.fixture
def backup(servers, archive, monkeypatch):
    if folder := find_binaries():
        monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")
    return lambda target=archive: asyncio.to_thread(asyncio.run, back_up(ProcessSettings.load(servers.env), target))


@pytest.fixture
def restore(servers, archive, request):
    """Stops the bot, and takes the steps in docs/how-to/back-up-and-restore.md."""

    async def restore():
        await servers.stop()
        data = servers.folder / "data"
        subprocess.run(["tar", "-xf", archive, "-C", data], check=True)
        if "DATABASE_URL" in servers.env:
            url = servers.env["DATABASE_URL"] = request.getfixturevalue("postgres").create_database()
            subprocess.run(
                ["psql", "-qo", os.devnull, "-v", "ON_ERROR_STOP=1", "-f", data / "countersign.sql", url], check=True
            )

    return restore


async def test_the_command_backs_up_a_running_bot_and_the_restored_one_has_its_history_and_files(bot, archive, restore):
    bot.telegram.upload(USER, "笔记.txt", b"kept", "a file")
    before = await bot.ask()
    assert await bot.run("backup", archive.name) == (0, f"Wrote {archive.name}\n")
    assert archive.stat().st_mode & 0o777 == 0o600
    after = await bot.ask()
    assert RESTORED not in bot.shown(ADMIN)
    shutil.rmtree(bot.folder / "data/files")
    await restore()
    await bot.start()
    remembered = transcript(bot.model.about(await bot.ask())[-1])
    assert (before.answer in remembered, after.answer in remembered) == (True, False)
    assert await bot.call("read_file", path="笔记.txt") == "kept"


@pytest.mark.parametrize(("decision", "paid"), [("approve", ["paid Ann 4200"]), ("deny", [])])
async def test_a_card_that_was_decided_after_the_backup_approves_nothing(bot, backup, restore, sql, decision, paid):
    question, card = await bot.request(pay("Ann"), "Ann")
    approve = card.button("approve")
    await bot.ask(user=ADMIN)  # By then the bot has noted which message the card is.
    await backup()
    await bot.press(ADMIN, card, decision)
    await bot.sees(USER, question.answer)
    await restore()
    bot.telegram.press(ADMIN, card, approve)  # It is the first thing that the bot gets.
    await bot.start()
    for chat in (USER, ADMIN):
        await bot.sees(chat, RESTORED)
        await bot.sees(chat, "I don't know whether it took effect")
    assert "Do not act on it" in transcript(bot.model.about(await bot.ask())[-1])
    assert (bot.ledger(), bot.shown(USER).count(question.answer)) == (paid, 1)
    events = await sql("SELECT event FROM audit ORDER BY id")
    assert events == [("requested",), ("restored",), ("unknown",), ("press_refused",)]
    assert await bot.whole_chain() == 4


async def test_a_press_that_comes_before_the_first_sweep_approves_nothing(bot, backup, restore):
    _, card = await bot.request(pay("Ann"), "Ann")
    press = Press("1", Route("telegram", str(ADMIN)), Person(f"telegram:{ADMIN}", "Admin"), card.button("approve"))
    await backup()
    await restore()
    config = Config.load(bot.env)
    async with open_store(config.process) as store, open_app(config, store, platforms(config)) as app:
        await begin_serving(app)
        assert await app.intake.receive(press) == "This request is already decided."


@pytest.mark.parametrize("state", ["ready", "running"])
async def test_calls_that_had_begun_or_were_about_to_do_not_run_again(bot, backup, restore, sql, state):
    bot.telegram.say(OTHER_USER, bot.model.question([lookup("a", seconds=1)]).text)
    _, card = await bot.request(pay("Ann", seconds=600), "Ann")
    await bot.press(ADMIN, card, "approve")
    await bot.until(lambda: bot.ledger("paid") and bot.ledger("began"))
    await bot.stop()
    await sql("UPDATE calls SET state = ?", state)
    await backup()
    await restore()
    await bot.start()
    await bot.sees(USER, "I don't know whether it took effect")
    await bot.ask(user=OTHER_USER)
    assert (bot.ledger("paid"), bot.ledger("began")) == (["paid Ann 4200"], ["began a"])


async def test_unsent_messages_are_replaced_by_one_notice_and_a_second_start_says_no_more(bot, backup, restore):
    bot.telegram.refuse_next["sendMessage"] = [Refusal(429, "Too Many Requests", fault=False, retry_after=600)]
    bot.telegram.say(USER, "/help")
    await bot.until(lambda: not bot.telegram.refuse_next["sendMessage"])
    await backup()
    await restore()
    await bot.start()
    await bot.ask()
    question, card = await bot.request(pay("Bob"), "Bob")
    await bot.restart()
    await bot.press(ADMIN, card, "approve")
    await bot.sees(USER, question.answer)
    assert (bot.shown(USER).count(RESTORED), "Ask me anything" in bot.shown(USER)) == (1, False)
    assert bot.ledger() == ["paid Bob 4200"]


async def test_someone_whose_request_for_access_was_waiting_can_ask_again(bot, backup, restore):
    bot.telegram.say(STRANGER, "hello")
    await bot.sees(STRANGER, "can't use")
    offer = next(message for message in bot.telegram.messages.values() if message.chat == STRANGER)
    await bot.press(STRANGER, offer, "request")
    await backup()
    await restore()
    await bot.start()
    assert await bot.press(STRANGER, offer, "request") == "Your request was sent."


WAIVED = """
rule = [{ name = "free", tools = ["ledger_pay"], approve = 0, exposed = 0 }]
limit = [{ name = "a day", tools = ["ledger_pay"], when = "args.amount > 1", max = 5, window = "24h" }]
"""


def waive_payments(stage):
    (stage.folder / "policy.toml").write_text(WAIVED)
    stage.env["BOT_POLICY"] = str(stage.folder / "policy.toml")


async def test_for_one_window_after_a_restore_a_call_under_a_limit_needs_a_card(stage, backup, restore):
    waive_payments(stage)
    await stage.start()
    await backup()
    await restore()
    await stage.start()
    await stage.ask([pay("Unlimited", amount=1)])
    question, card = await stage.request(pay("Ann"), "Ann")
    assert "the total may be short, for the limit: a day" in card.text
    await stage.press(ADMIN, card, "approve")
    await stage.sees(USER, question.answer)
    stage.time_ahead += 86_400
    await stage.ask([pay("Bob")])
    assert len(stage.ledger()) == 3


async def test_granted_access_is_suspended_until_an_admin_confirms_it(bot, backup, restore, sql):
    await sql("INSERT INTO people (account, name, language, access) VALUES ('telegram:999', 'Sam', 'en', 'granted')")
    await backup()
    buttons = []
    for _ in range(2):
        await restore()
        await bot.start()
        await bot.sees(ADMIN, "Sam (telegram:999)", times=len(buttons) + 1)
        listed = [message for message in bot.telegram.seen(ADMIN) if message.button("confirm")][-1]
        buttons.append(listed.button("confirm"))
    bot.telegram.say(STRANGER, "Hello")
    await bot.sees(STRANGER, "your access is suspended")
    assert "Only an admin" in await bot.press(STRANGER, listed, "confirm")
    assert "out of date" in await bot.press(ADMIN, listed, data=buttons[0])
    assert await bot.press(ADMIN, listed, "confirm") == "People who have their access back: 1."
    await bot.ask(user=STRANGER)


@pytest.mark.parametrize(("minutes_away", "needs_card"), [(9, False), (11, True)])
async def test_a_turn_that_lay_open_with_no_bot_running_gets_cards_in_place_of_waivers(
    stage, sql, minutes_away, needs_card
):
    waive_payments(stage)
    await stage.start(BOT_APPROVALS="slow_lookup:1")
    question = stage.model.question([lookup("Archive")], [pay("Ann")])
    stage.telegram.say(USER, question.text)
    card = await stage.card("Archive")
    for _ in range(2):  # Time with a bot running does not count.
        heartbeat = await sql("SELECT at FROM heartbeats")
        stage.time_ahead += 500
        while await sql("SELECT at FROM heartbeats") == heartbeat:
            await asyncio.sleep(0.05)
    await stage.stop()
    stage.time_ahead += minutes_away * 60
    await stage.start()
    await stage.press(ADMIN, card, "approve")
    await stage.until(lambda: stage.ledger("paid") or "while I was not running" in stage.shown(ADMIN))
    assert bool(stage.telegram.card("Ann")) == needs_card


async def test_a_copy_made_by_other_means_can_be_marked_even_under_a_running_bot(bot, sql):
    _, card = await bot.request(pay("Ann"), "Ann")
    approve = card.button("approve")
    assert await mark_restored.run(Namespace()) == 0
    await bot.sees(ADMIN, f"{RESTORED} made at an unknown time")
    assert await bot.press(ADMIN, card, data=approve) == "This request is already decided."
    ((detail,),) = await sql("SELECT detail FROM audit WHERE event = 'restored'")
    assert (json.loads(detail)["copied_at"], bot.ledger()) == (None, [])


async def test_a_backup_unpacked_over_a_crashed_store_takes_nothing_from_its_log(servers, launch, backup, restore, sql):
    process = await launch()
    before = await servers.ask()
    await backup()
    await servers.ask()
    process.kill()
    await process.wait()
    assert (servers.folder / "data/countersign.db-wal").stat().st_size
    await restore()
    assert (await sql("SELECT text FROM turns"), await sql("PRAGMA integrity_check")) == ([(before.text,)], [("ok",)])
    assert len(await sql("SELECT at FROM copied")) == 1


async def test_a_link_is_kept_as_a_link(servers, backup, archive):
    await servers.start()
    (servers.folder / "data/files/chat").mkdir(parents=True)
    (servers.folder / "data/files/chat/link").symlink_to(servers.folder)
    await backup()
    with tarfile.open(archive) as packed:
        assert [member.issym() for member in packed if "link" in member.name] == [True]


@pytest.mark.parametrize(
    ("target", "why"),
    [
        ("data/countersign.db", "exists already"),
        ("data", "exists already"),
        ("data/files/backup.tar.gz", "a chat could read it"),
        ("nowhere/backup.tar.gz", "nowhere/backup.tar.gz: No such file"),
    ],
)
async def test_a_bad_target_is_refused(servers, sql, backup, target, why):
    await sql("SELECT 1")
    with pytest.raises(SettingError, match=why):
        await backup(servers.folder / target)


async def test_a_backup_that_fails_leaves_nothing(servers, sql, backup, monkeypatch):
    def disk_full(_):
        raise OSError(28, "No space left on device")

    with pytest.raises(SettingError, match="there is no store"):
        await backup()
    await sql("SELECT 1")
    monkeypatch.setattr(os, "fsync", disk_full)
    with pytest.raises(SettingError, match=r"no backup was written: .*No space left"):
        await backup()
    assert [path.name for path in servers.folder.iterdir()] == ["data"]


async def test_without_pg_dump_the_operator_is_told_what_to_install(servers, postgres_url, backup, monkeypatch):
    servers.env["DATABASE_URL"] = postgres_url
    monkeypatch.setenv("PATH", str(servers.folder))
    with pytest.raises(SettingError, match="install PostgreSQL's client"):
        await backup()


async def test_a_dump_by_a_newer_client_loads_into_an_older_server(servers, postgres_url, backup, restore, monkeypatch):
    client = servers.folder / "pg_dump"
    newer = "sed 's/^SET lock_timeout = 0;/&\\nSET transaction_timeout = 0;/'"
    client.write_text(f'#!/bin/sh\n{shutil.which("pg_dump")} "$@" | {newer}\n')
    client.chmod(0o700)
    monkeypatch.setenv("PATH", f"{servers.folder}{os.pathsep}{os.environ['PATH']}")
    await servers.start(DATABASE_URL=postgres_url)
    await backup()
    await restore()
    await servers.start()
    await servers.sees(ADMIN, RESTORED)
