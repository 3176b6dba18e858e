"""`countersign migrate-to URL`: move the SQLite store to PostgreSQL."""

import sqlite3
from argparse import Namespace

from bot.core.folders import exclusive_use
from bot.core.settings.process import ProcessSettings, postgres_url
from bot.store.connect import existing_file, require_postgres
from bot.store.sqlite import open_file, upgrade
from tools._host import SettingError


async def run(arguments: Namespace) -> int:
    try:
        url = postgres_url(arguments.url.strip())
    except ValueError as error:
        raise SettingError(f"URL: {error}") from None
    require_postgres("migrate-to")
    from bot.store.postgres_import import move

    data_dir = ProcessSettings.load().bot_data_dir
    path = existing_file(data_dir)
    try:
        with exclusive_use(data_dir, "server"), exclusive_use(data_dir, "terminal"):
            await upgrade(path)
            async with open_file(path) as source:
                rows = await move(source, url)
    except sqlite3.Error as error:
        raise SettingError(f"BOT_DATA_DIR: cannot use {path} ({error}); mend that, and run it again") from None
    print(f"Moved {rows} rows. Set DATABASE_URL to that URL and start the bot. The chats' files stay in {data_dir}.")
    return 0
