"""Who is enrolled for a second factor, with the last code that they used and the count of their wrong ones."""

from collections.abc import Collection
from dataclasses import dataclass, field

from bot.store.base import Transaction

MOST_WRONG_CODES = 5
_COLUMNS = "account, secret, at, last_step, wrong_codes"


@dataclass(frozen=True)
class Enrolment:
    """One person's authenticator. It serves all their accounts."""

    account: str
    secret: str = field(repr=False)
    at: float
    last_step: int = 0
    """The 30-second step of the last code that was used. Only a later one counts."""
    wrong_codes: int = 0
    """In a row."""

    @property
    def is_locked(self) -> bool:
        return self.wrong_codes >= MOST_WRONG_CODES


def of_person(tx: Transaction, accounts: Collection[str]) -> Enrolment | None:
    """The enrolment of the person with these accounts. If two were joined later, a lock-out wins, or else the newer."""
    marks = ", ".join("?" * len(accounts))
    found = (
        Enrolment(*row) for row in tx.rows(f"SELECT {_COLUMNS} FROM enrolments WHERE account IN ({marks})", *accounts)
    )
    return max(found, key=lambda enrolment: (enrolment.is_locked, enrolment.at), default=None)


def save(tx: Transaction, enrolment: Enrolment) -> None:
    tx.run(
        f"INSERT INTO enrolments ({_COLUMNS}) VALUES (?, ?, ?, ?, ?)"
        " ON CONFLICT (account) DO UPDATE SET last_step = excluded.last_step, wrong_codes = excluded.wrong_codes",
        *(enrolment.account, enrolment.secret, enrolment.at, enrolment.last_step, enrolment.wrong_codes),
    )


def remove(tx: Transaction, account: str) -> bool:
    return bool(tx.row("DELETE FROM enrolments WHERE account = ? RETURNING 1", account))


def remove_all(tx: Transaction) -> list[str]:
    """Returns the accounts that were enrolled."""
    return sorted(account for (account,) in tx.rows("DELETE FROM enrolments RETURNING account"))
