"""Opening the store that the settings name."""

from contextlib import AbstractAsyncContextManager

from bot.config.process import ProcessSettings
from bot.folders import prepare
from bot.store.base import Store
from bot.store.sqlite import FILE_NAME, open_sqlite
from tools._settings import SettingError


def open_store(settings: ProcessSettings, create: bool = True) -> AbstractAsyncContextManager[Store]:
    path = settings.bot_data_dir / FILE_NAME
    if not create and not path.exists():
        raise SettingError(f"BOT_DATA_DIR: there is no store in {settings.bot_data_dir}; name the bot's data folder")
    prepare(settings.bot_data_dir)
    return open_sqlite(path)
