"""Writes releases/VERSION.sql: a small store as this release leaves it, which every later release must open.

From the project's root: .venv/bin/python -m tests.operations.make_release_store
"""

import asyncio
import sqlite3
import tempfile
import tomllib
from contextlib import closing
from pathlib import Path

from tests.support.stage import Stage, lookup, pay

RELEASES = Path(__file__).with_name("releases")


async def use_the_bot(stage):
    """test_releases.py looks for these words."""
    await stage.start(BOT_SHUTDOWN_GRACE="10")
    await stage.ask([lookup("plum")], words="Look up plum, 李子.")
    await stage.call("set_reminder", text="Water the plants", when="PT2H")
    await stage.request(pay("Ann"), "Ann")
    await stage.stop()


async def main():
    version = tomllib.loads(Path("pyproject.toml").read_text(encoding="utf-8"))["project"]["version"]
    with tempfile.TemporaryDirectory() as folder:
        async with Stage(Path(folder)).serving() as stage:
            await use_the_bot(stage)
        with closing(sqlite3.connect(Path(folder, "data/countersign.db"))) as store:
            script = "\n".join(store.iterdump())
    RELEASES.mkdir(exist_ok=True)
    (RELEASES / f"{version}.sql").write_text(f"{script}\n", encoding="utf-8")


if __name__ == "__main__":
    asyncio.run(main())
