"""Bringing a store up to this release's format. Files in `migrations/` are only ever added, never changed."""

import re
from collections.abc import Callable
from pathlib import Path

from bot.store.base import Transaction
from tools._host import SettingError

MIGRATIONS = sorted(Path(__file__).with_name("migrations").glob("*.sql"))


def readable_format(tx: Transaction) -> int:
    """The store's format. Raises SettingError if it is beyond this release."""
    applied: int = tx.value("SELECT COALESCE(MAX(number), 0) FROM migrations")
    if applied > len(MIGRATIONS):
        raise SettingError(
            f"The store (BOT_DATA_DIR or DATABASE_URL) was written by a newer release: it has format {applied}, "
            f"and this release reads up to {len(MIGRATIONS)}. Upgrade Countersign, or restore an older backup."
        )
    return applied


def migrate(tx: Transaction, translate: Callable[[str], str] = str) -> None:
    tx.run("CREATE TABLE IF NOT EXISTS migrations (number INTEGER PRIMARY KEY)")
    applied = readable_format(tx)
    for number, path in enumerate(MIGRATIONS[applied:], start=applied + 1):
        script = re.sub(r"--.*", "", path.read_text(encoding="utf-8"))
        for statement in filter(str.strip, script.split(";")):
            tx.run(translate(statement))
        tx.run("INSERT INTO migrations VALUES (?)", number)
