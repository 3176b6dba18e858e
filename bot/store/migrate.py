"""Bringing a store up to this release's format. Files in `migrations/` are only ever added, never changed."""

from pathlib import Path

from bot.store.base import Transaction
from tools._host import SettingError

MIGRATIONS = sorted(Path(__file__).with_name("migrations").glob("*.sql"))
CREATE_TABLE = "CREATE TABLE IF NOT EXISTS migrations (number INTEGER PRIMARY KEY)"
FORMAT = "SELECT COALESCE(MAX(number), 0) FROM migrations"


def readable_format(tx: Transaction) -> int:
    """The store's format. Raises SettingError if it is beyond this release."""
    return _readable(tx.value(FORMAT))


def upgrade_script(applied: int) -> str:
    """The SQL that brings a store of this format up to date.

    Each migration's number is stored first, so a second run fails before it changes anything.
    """
    return "".join(
        f"INSERT INTO migrations VALUES ({number});\n{path.read_text(encoding='utf-8')}\n"
        for number, path in enumerate(MIGRATIONS[_readable(applied) :], start=applied + 1)
    )


def _readable(applied: int) -> int:
    if applied > len(MIGRATIONS):
        raise SettingError(
            f"The store (BOT_DATA_DIR or DATABASE_URL) was written by a newer release: it has format {applied}, "
            f"and this release reads up to {len(MIGRATIONS)}. Upgrade Countersign, or restore an older backup."
        )
    return applied
