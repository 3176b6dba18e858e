"""The Home tabs that people have opened, and how current each is."""

from dataclasses import dataclass

from bot.core.records import Person, platform_of
from bot.store.base import Row, Transaction
from bot.store.codec import PERSON


@dataclass(frozen=True)
class HomeTab:
    """A tab that is claimed to be brought up to date."""

    reader: Person
    page: int
    digest: str
    """Of what it shows."""
    used_at: float
    """When its reader last opened it or turned its page."""
    last_entry: int
    """The id of the audit trail's last entry. Whatever changes a list is in the trail."""


def show_page(tx: Transaction, reader: Person, page: int) -> None:
    """Have a person's tab brought up to date at once, on this page."""
    tx.run(
        "INSERT INTO home_tabs (account, platform, reader, page, used_at) VALUES (?, ?, ?, ?, ?)"
        " ON CONFLICT (account) DO UPDATE SET reader = excluded.reader, page = excluded.page,"
        " used_at = excluded.used_at, digest = '', last_entry = -1, due_at = 0",
        *(reader.account, platform_of(reader.account), PERSON.dump(reader), page, tx.now),
    )


def outdate_all(tx: Transaction) -> None:
    tx.run("UPDATE home_tabs SET last_entry = -1")


def claim(tx: Transaction, platform: str, most: int, seconds: float) -> list[HomeTab]:
    """The tabs that are due and may be out of date. No other replica gets them for so many seconds."""
    last_entry = "(SELECT COALESCE(MAX(id), 0) FROM audit)"
    due = f"platform = ? AND due_at <= ? AND last_entry <> {last_entry}"
    claimed: list[Row] = []
    for (account,) in tx.rows(
        f"SELECT account FROM home_tabs WHERE {due} ORDER BY due_at LIMIT ?", platform, tx.now, most
    ):
        claimed += tx.rows(
            "UPDATE home_tabs SET due_at = ? WHERE account = ? AND due_at <= ?"
            f" RETURNING reader, page, digest, used_at, {last_entry}",
            *(tx.now + seconds, account, tx.now),
        )
    return [HomeTab(PERSON.load(reader), *rest) for reader, *rest in claimed]


def note_shown(tx: Transaction, tab: HomeTab, digest: str, pause: float) -> None:
    """Record what a tab shows now. If its reader has used it since the claim, it is due again."""
    account = tab.reader.account
    tx.run("UPDATE home_tabs SET digest = ?, last_entry = -1 WHERE account = ?", digest, account)
    sql = "UPDATE home_tabs SET last_entry = ?, due_at = ? WHERE account = ? AND used_at = ?"
    tx.run(sql, tab.last_entry, tx.now + pause, account, tab.used_at)


def forget(tx: Transaction, tab: HomeTab) -> None:
    tx.run("DELETE FROM home_tabs WHERE account = ?", tab.reader.account)
