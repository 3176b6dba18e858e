"""All that is stored about one turn, for an operator who has its id or that of one of its calls."""

from typing import NamedTuple

from bot.core.call import Call
from bot.core.records import Person, Usage, Voter
from bot.store import calls, usage
from bot.store.base import Transaction
from bot.store.codec import PERSON

_MOST_MATCHES = 10


class TurnReport(NamedTuple):
    """A turn's own row. The fields are named as its columns are."""

    sender: Person
    chat: str
    prompt: str
    created_at: float
    ended_at: float | None
    open: bool
    outcome: str
    error: str


class CallReport(NamedTuple):
    call: Call
    voters: list[Voter]
    created_at: float
    changed_at: float | None


class Report(NamedTuple):
    """A turn or other origin, with its requests to the model, its replies and its calls."""

    turn: TurnReport | None
    """None for a call that came from no turn."""
    requests: list[tuple[float, Usage]]
    replies: dict[int, str]
    calls: list[CallReport]


def origins(tx: Transaction, prefix: str) -> list[str]:
    """The turns, or other origins, whose id or whose call's id starts with these hex digits."""
    sql = "SELECT id FROM turns WHERE id LIKE ? UNION SELECT origin FROM calls WHERE id LIKE ? ORDER BY 1 LIMIT ?"
    return [origin for (origin,) in tx.rows(sql, f"{prefix}%", f"{prefix}%", _MOST_MATCHES)]


def report(tx: Transaction, origin: str) -> Report:
    row = tx.row(f"SELECT {', '.join(TurnReport._fields)} FROM turns WHERE id = ?", origin)
    rows = tx.rows("SELECT id, created_at, changed_at FROM calls WHERE origin = ?", origin)
    times = {call: rest for call, *rest in rows}
    return Report(
        TurnReport(PERSON.load(row[0]), *row[1:]) if row else None,
        usage.of_turn(tx, origin),
        {int(number): text for number, text in tx.rows("SELECT number, text FROM replies WHERE turn = ?", origin)},
        [
            CallReport(call, calls.voters(tx, call.id), *times[call.id])
            for call in calls.of_origin(tx, origin)
            if call.id in times  # On PostgreSQL, a running turn can add one between the two statements.
        ],
    )
