"""The calls that wait for votes, read in brief. A list counts them all, and needs the whole of only a few."""

from decimal import Decimal
from typing import NamedTuple

from bot.core.money import Money
from bot.core.verdicts import Quorum, quorums_of
from bot.store.base import Transaction
from bot.store.codec import VERDICT

BATCH = 500


class Waiting(NamedTuple):
    """As much of a call as says who sees it, and what it adds to a total."""

    arrival: int
    id: str
    chat: str
    requester: str
    quorums: tuple[Quorum, ...]
    money: Money | None


def waiting_after(tx: Transaction, after: int) -> list[Waiting]:
    """A batch of the calls that await votes and have not expired, oldest first, from after this arrival."""
    rows = tx.rows(
        "SELECT arrival, id, chat, requester, verdict, latest, escalated_to, amount, currency FROM calls"
        " WHERE state = 'waiting' AND preview IS NOT NULL AND expires_at > ? AND arrival > ? ORDER BY arrival LIMIT ?",
        *(tx.now, after, BATCH),
    )
    batch = []
    for arrival, call, chat, requester, verdict, latest, escalated_to, amount, currency in rows:
        first = VERDICT.load(verdict)
        quorums = quorums_of(first, first if latest == verdict else VERDICT.load(latest), escalated_to)
        money = Money(Decimal(amount), currency) if currency else None
        batch.append(Waiting(arrival, call, chat, requester, quorums, money))
    return batch
