"""The people whom the bot has met, and whether they were let in."""

from collections.abc import Collection, Mapping
from enum import StrEnum

from bot.core.call import CallState
from bot.core.records import Person
from bot.store.base import Transaction


class Access(StrEnum):
    """What came of a person's request for access. Those whom the settings let in need none."""

    NONE = "none"
    GRANTED = "granted"
    REVOKED = "revoked"


def meet(tx: Transaction, person: Person) -> None:
    """Store a person's name and language, or bring them up to date."""
    tx.run(
        "INSERT INTO people (account, name, language) VALUES (?, ?, ?)"
        " ON CONFLICT (account) DO UPDATE SET name = excluded.name, language = excluded.language"
        " WHERE people.name <> excluded.name OR people.language <> excluded.language",
        *(person.account, person.name, person.language),
    )


def learn_names(tx: Transaction, names: Mapping[str, str]) -> None:
    """Store the names of those who have never written, so that a card can say whom it waits for."""
    for account, name in sorted(names.items()):
        tx.run("INSERT INTO people (account, name, language) VALUES (?, ?, '') ON CONFLICT DO NOTHING", account, name)


def access_of(tx: Transaction, account: str) -> Access:
    return Access(tx.value("SELECT access FROM people WHERE account = ?", account) or Access.NONE)


def set_access(tx: Transaction, account: str, access: Access) -> None:
    tx.run("UPDATE people SET access = ?, suspended = FALSE WHERE account = ?", access, account)


def with_access(tx: Transaction, accounts: Collection[str]) -> set[str]:
    """Those of these accounts whose access was granted on request, and is not suspended."""
    if not accounts:
        return set()
    places = ", ".join("?" * len(accounts))
    sql = f"SELECT account FROM people WHERE account IN ({places}) AND access = 'granted' AND NOT suspended"
    return {account for (account,) in tx.rows(sql, *accounts)}


def is_suspended(tx: Transaction, account: str) -> bool:
    return bool(tx.value("SELECT suspended FROM people WHERE account = ?", account))


def suspend_granted(tx: Transaction) -> None:
    """Suspend everyone who was let in by a request, as after a restore."""
    tx.run("UPDATE people SET suspended = TRUE WHERE access = 'granted'")


def suspended(tx: Transaction) -> list[Person]:
    return [Person(*row) for row in tx.rows("SELECT account, name FROM people WHERE suspended ORDER BY name")]


def may_request_access(tx: Transaction, account: str) -> bool:
    """Whether this account may ask for access. It may once, and again if no admin ever answered."""
    row = tx.row(
        "SELECT access, access_request, calls.state FROM people LEFT JOIN calls ON calls.id = access_request"
        " WHERE account = ?",
        account,
    )
    if row is None:
        return True
    access, request, state = row
    return access == Access.NONE and (not request or state in (CallState.EXPIRED, CallState.FAILED))


def note_access_request(tx: Transaction, account: str, call: str) -> None:
    tx.run("UPDATE people SET access_request = ? WHERE account = ?", call, account)


def granted(tx: Transaction) -> list[Person]:
    return [Person(*row) for row in tx.rows("SELECT account, name FROM people WHERE access = 'granted' ORDER BY name")]


def name_of(tx: Transaction, account: str) -> str:
    """An account's name. An approver who has never written has the name on their last vote."""
    name = tx.value("SELECT name FROM people WHERE account = ?", account)
    return str(name or tx.value("SELECT name FROM votes WHERE account = ? ORDER BY at DESC LIMIT 1", account) or "")


def language_of(tx: Transaction, account: str) -> str:
    return str(tx.value("SELECT language FROM people WHERE account = ?", account) or "")
