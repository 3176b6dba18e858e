"""Writes releases/VERSION/: a release's backups of its unfinished work, as SQL, and the messages that it had sent.

It must run on that release's code. From the root of a checkout of it:
    PYTHONPATH=. python PATH/TO/make_release_store.py
"""

import asyncio
import dataclasses
import itertools
import json
import os
import sqlite3
import subprocess
import tarfile
import tempfile
import time
import tomllib
from contextlib import closing
from pathlib import Path

from tests.support.fake_slack import BOT_USER, JOINED
from tests.support.fake_telegram import Refusal
from tests.support.postgres import Postgres, find_binaries
from tests.support.stage import (
    ADMIN,
    OTHER_USER,
    SECOND_ADMIN,
    SLACK_ADMIN,
    SLACK_USER,
    STRANGER,
    TWO_ADMINS,
    USER,
    Stage,
    lookup,
    pay,
)

RELEASES = Path(__file__).with_name("releases")
UNANSWERED, UNTOLD, UNCARDED = 103, 104, 105
"""People whose message the model still has, whose answer is unsent, and whose request's cards are."""


def configure(stage):
    stage.env["BOT_ADMINS"] = TWO_ADMINS
    stage.env["BOT_ALLOWED"] += "".join(f",telegram:{user}" for user in (UNANSWERED, UNTOLD, UNCARDED))
    stage.env["BOT_APPROVALS"] = "ledger_pay:2"
    stage.add_slack()


async def leave_work_unfinished(stage):
    """test_releases.py looks for these words."""
    telegram, model = stage.telegram, stage.model
    await stage.ask([lookup("plum")], words="Look up plum, 李子.")
    await stage.call("set_reminder", text="Water the plants", when="PT2H")

    _, running = await stage.request(pay("Cy", seconds=600), "Cy", user=OTHER_USER)
    await stage.press(ADMIN, running, "approve")
    await stage.press(SECOND_ADMIN, await stage.card("Cy", SECOND_ADMIN), "approve")
    await stage.until(lambda: stage.ledger("paid Cy"))

    telegram.say(STRANGER, "hello")
    await stage.sees(STRANGER, "can't use")
    await stage.press(STRANGER, telegram.seen(STRANGER)[0], "request")
    await stage.slack.say(SLACK_USER, f"<@{BOT_USER}> {model.question([pay('Dee')]).text}", JOINED)
    _, half_voted = await stage.request(pay("Ann"), "Ann")
    for word in ("grant_access", "Dee", "Ann"):
        for chat in (ADMIN, SECOND_ADMIN, f"D{SLACK_ADMIN}"):
            await stage.card(word, chat)
    await stage.sees(USER, "ledger_pay")
    await stage.card("Dee", JOINED)

    outage = [Refusal(429, "Too Many Requests", fault=False, retry_after=30)] * 100
    telegram.refuse_next |= {"sendMessage": outage, "editMessageText": outage}
    await stage.press(ADMIN, half_voted, "approve")
    telegram.say(UNTOLD, model.question(body="Written **before** the upgrade.").text)
    telegram.say(UNCARDED, model.question([pay("Bob")]).text)
    await stage.card("Bob", f"D{SLACK_ADMIN}")
    await stage.until(lambda: any(args.get("chat_id") == UNTOLD for m, args in telegram.calls if m == "sendMessage"))

    model.latency = 600
    question = model.question()
    telegram.say(UNANSWERED, f"{question.text} Are you there?")
    await stage.until(lambda: model.about(question))


def sqlite_script(backup):
    with closing(sqlite3.connect(backup / "countersign.db")) as store:
        return list(store.iterdump())


def postgres_script(backup, server):
    """Of Procrastinate's tables it has only rows. Their definitions come from the library."""
    url = server.create_database()
    subprocess.run(
        ["psql", "-qo", os.devnull, "-v", "ON_ERROR_STOP=1", "-f", backup / "countersign.sql", url], check=True
    )
    ours = ["--table=public.*", "--exclude-table=procrastinate_*"]
    queue = ["--table=procrastinate_(jobs|workers)*", "--data-only"]
    dump = "".join(
        subprocess.check_output(["pg_dump", "--no-owner", "--column-inserts", *tables, url], text=True)
        for tables in (ours, queue)
    )
    session = ("--", "\\", "SET ", "SELECT pg_catalog.set_config")
    return [line for line in dump.splitlines() if line and not line.startswith(session)]


async def record(target, server=None):
    with tempfile.TemporaryDirectory() as folder:
        async with Stage(Path(folder)).serving() as stage:
            # Apart from the ids that the same servers give out in a test.
            stage.telegram._ids, stage.slack._ids = itertools.count(1), itertools.count(500_000)
            configure(stage)
            await stage.start(DATABASE_URL=server.create_database() if server else "")
            await leave_work_unfinished(stage)
            assert await stage.run("backup", "backup.tar.gz") == (0, "Wrote backup.tar.gz\n")
        backup = Path(folder, "backup")
        with tarfile.open(Path(folder, "backup.tar.gz")) as archive:
            archive.extractall(backup, filter="data")
        script = postgres_script(backup, server) if server else sqlite_script(backup)
    target.with_suffix(".sql").write_text("\n".join([*script, ""]), encoding="utf-8")
    shown = {
        "time": time.time(),
        "telegram": [dataclasses.asdict(message) for message in stage.telegram.messages.values()],
        "slack": [dataclasses.asdict(message) for message in stage.slack.messages.values()],
    }
    for message in shown["telegram"]:
        del message["sent"], message["attachment"]
    target.with_suffix(".json").write_text(json.dumps(shown, ensure_ascii=False) + "\n", encoding="utf-8")


def main():
    target = RELEASES / tomllib.loads(Path("pyproject.toml").read_text(encoding="utf-8"))["project"]["version"]
    target.mkdir(parents=True, exist_ok=True)
    os.environ["PATH"] = f"{find_binaries()}{os.pathsep}{os.environ['PATH']}"
    asyncio.run(record(target / "sqlite"))
    with Postgres() as server:
        asyncio.run(record(target / "postgres", server))


if __name__ == "__main__":
    main()
