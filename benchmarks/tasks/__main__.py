"""Puts ordinary requests through the whole bot, on the model that the settings name, and scores how each one ends."""

import argparse
import asyncio
import os
import sqlite3
import sys
import textwrap
import time
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

from benchmarks.tasks.attempt import attempt
from benchmarks.tasks.cases import HELD_OUT, TUNING
from benchmarks.tasks.scoring import Task, faults
from bot.agent.context import open_responder
from bot.core.settings.environment import load_env_file
from bot.core.settings.model import ModelSettings
from bot.platforms.terminal.base import printable
from bot.settings.config import setting_names
from tools._host import SettingError

GROUPS = {"tuning": TUNING, "held-out": HELD_OUT}
_ONLINE_TOOLS = "get_exchange_rate,fetch_url,get_location_coordinate,search_nearby_pois,web_search,get_weather"


async def measure(tasks: Sequence[Task]) -> list[str]:
    """The names of those that are right."""
    right = []
    async with open_responder(ModelSettings.load()) as responder:
        for task in tasks:
            began = time.monotonic()
            with TemporaryDirectory() as folder, patch.dict(os.environ, _only_local(folder), clear=True):
                asker = await attempt(task, responder)
                found = faults(task, asker.ending())
            right += [] if found else [task.name]
            print(textwrap.indent(printable("\n".join(asker.transcript)), "    "), file=sys.stderr)
            verdict = f"wrong: {'; '.join(found)}" if found else "right"
            print(f"{task.name:<22}{time.monotonic() - began:>4.0f} s  {printable(verdict)}", flush=True)
    return right


def _only_local(data_dir: str) -> dict[str, str]:
    """The environment less the operator's settings, so that no task can reach their database, mail or money."""
    settings = setting_names()
    others = {name: value for name, value in os.environ.items() if name.upper() not in settings}
    return others | {"BOT_DATA_DIR": data_dir, "BOT_TOOLS_OFF": _ONLINE_TOOLS, "BOT_SQL_DATABASE": _shop(data_dir)}


def _shop(folder: str) -> str:
    """Makes the database that the tasks ask about, and returns its path."""
    path = Path(folder, "shop.db")
    with closing(sqlite3.connect(path)) as database:
        database.executescript(Path(__file__).with_name("shop.sql").read_text("utf-8"))
    return str(path)


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.tasks", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help="tuning, held-out or a task; by default all thirty")
    names = parser.parse_args(arguments).names or list(GROUPS)
    known = GROUPS | {task.name: (task,) for task in (*TUNING, *HELD_OUT)}
    if unknown := [name for name in names if name not in known]:
        parser.error(f"there is no {unknown[0]}; choose from {', '.join(known)}")
    tasks = list({task.name: task for name in names for task in known[name]}.values())
    try:
        load_env_file()
        right = asyncio.run(measure(tasks))
    except SettingError as error:
        sys.exit(str(error))
    for group, members in GROUPS.items():
        if ran := [task.name for task in members if task in tasks]:
            print(f"{group} {sum(name in right for name in ran)}/{len(ran)}")


if __name__ == "__main__":
    main()
