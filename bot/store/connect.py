"""Opening the store that the settings name."""

from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from enum import IntEnum
from pathlib import Path

from bot.core.folders import prepare
from bot.core.settings.process import ProcessSettings
from bot.store import audit, erased_unknowns
from bot.store.base import Store
from bot.store.sqlite import FILE_NAME, open_sqlite
from tools._host import SettingError, require


class MoveState(IntEnum):
    """Whether `migrate-to` has taken a SQLite file's contents. It is kept in the file's header, so copies have it."""

    NOT_MOVED = 0
    MOVING = 1
    MOVED = 2


@asynccontextmanager
async def open_store(settings: ProcessSettings, create: bool = True) -> AsyncIterator[Store]:
    """Open the store and finish its migrations. Without `create`, a missing store is an error."""
    async with _open(settings, create) as store:
        while await store.transact(audit.hash_old_entries):
            pass
        await store.transact(erased_unknowns.rebuild)
        yield store


def _open(settings: ProcessSettings, create: bool) -> AbstractAsyncContextManager[Store]:
    if settings.database_url:
        require_postgres("DATABASE_URL")
        from bot.store.postgres import open_postgres

        if create:
            prepare(settings.bot_data_dir)
        return open_postgres(settings.database_url, create)
    path = settings.bot_data_dir / FILE_NAME if create else existing_file(settings.bot_data_dir)
    prepare(settings.bot_data_dir)
    return _open_unless_moved(path)


def require_postgres(setting: str) -> None:
    require("postgres", "procrastinate", "psycopg", "psycopg_pool", setting=setting)


def existing_file(data_dir: Path) -> Path:
    if not (data_dir / FILE_NAME).exists():
        raise SettingError(f"BOT_DATA_DIR: there is no store in {data_dir}; name the bot's data folder")
    return data_dir / FILE_NAME


def refuse_if_moved(path: Path, state: int) -> None:
    """Raise a SettingError if `migrate-to` has taken this file's contents, or begun to."""
    if state == MoveState.MOVING:
        raise SettingError(f"DATABASE_URL: the move of {path} was cut short; run `countersign migrate-to` again")
    if state == MoveState.MOVED:
        raise SettingError(
            f"DATABASE_URL: it must be set, because {path} was moved to PostgreSQL "
            "and its approvals could run a second time here"
        )


@asynccontextmanager
async def _open_unless_moved(path: Path) -> AsyncIterator[Store]:
    async with open_sqlite(path) as store:
        refuse_if_moved(path, await store.transact(lambda tx: tx.value("PRAGMA user_version")))
        yield store
