"""What each request to a model took, and whose it was."""

from collections.abc import Iterable
from typing import NamedTuple

from bot.core.records import Person, Turn, Usage
from bot.store.base import Transaction

_DAY = 86_400
_SIZE_STEP = 8000
"""Some models cost more from a size of request on, which is nearly always a multiple of this."""


class RequestGroup(NamedTuple):
    """Requests of one person that had the same rates."""

    person: Person
    at: float
    number: int
    mean: Usage
    tokens: int


def add(tx: Transaction, turn: Turn, requests: Iterable[Usage]) -> None:
    for each in requests:
        tx.run(
            "INSERT INTO usage (turn, id, account, day, at, host, model, tokens, input, cached, seconds)"
            " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING",
            *(turn.id, each.id, turn.sender.account, int(tx.now // _DAY), tx.now),
            *(each.host, each.model, each.tokens, each.input, each.cached, each.seconds),
        )


def tokens_today(tx: Transaction, account: str) -> int:
    sql = "SELECT SUM(tokens) FROM usage WHERE day = ? AND account = ?"
    return int(tx.value(sql, int(tx.now // _DAY), account) or 0)


def today(tx: Transaction, account: str | None) -> list[RequestGroup]:
    """Today's requests of one account, or of everyone.

    They are grouped by model, size and hour, so that a busy day takes few prices.
    """
    rows = tx.rows(
        f"""
        SELECT usage.account, MAX(name), MAX(at), COUNT(*), host, model, SUM(tokens), SUM(input), SUM(cached)
        FROM usage LEFT JOIN people ON people.account = usage.account
        WHERE day = ? {"AND usage.account = ?" if account else ""}
        GROUP BY usage.account, host, model, (input - 1) / {_SIZE_STEP}, CAST(at AS BIGINT) / 3600
        """,
        *(int(tx.now // _DAY), *filter(None, [account])),
    )
    groups = []
    for whose, name, at, number, host, model, tokens, read, cached in rows:
        mean = Usage(host, model, round(tokens / number), round(read / number), round(cached / number), seconds=0)
        groups.append(RequestGroup(Person(whose, name or ""), at, number, mean, int(tokens)))
    return groups


def of_turn(tx: Transaction, turn: str) -> list[tuple[float, Usage]]:
    """A turn's requests in order, each with the time when it was stored."""
    sql = "SELECT at, host, model, tokens, input, cached, seconds, id FROM usage WHERE turn = ? ORDER BY at, id"
    return [(at, Usage(*rest)) for at, *rest in tx.rows(sql, turn)]
