"""Tool calls and the votes on them."""

from dataclasses import fields
from operator import attrgetter

from bot.core.records import Call, CallState, Person
from bot.store.base import Row, Transaction

_NAMES = [field.name for field in fields(Call)]
_COLUMNS = ", ".join(_NAMES)
_values = attrgetter(*_NAMES)


def add(tx: Transaction, call: Call, reply: int) -> None:
    tx.run(f"INSERT INTO calls (reply, {_COLUMNS}) VALUES (?{', ?' * len(_NAMES)})", reply, *_values(call))


def update(tx: Transaction, old: Call, new: Call) -> bool:
    """False if the call has moved on since `old` was read: of two decisions, only one can win."""
    return bool(
        tx.row(
            "UPDATE calls SET state = ?, result = ?, needed = ?, attempts = ?, due_at = ?, decided_by = ?,"
            " decided_at = ? WHERE id = ? AND state = ? AND attempts = ? RETURNING 1",
            *(new.state, new.result, new.needed, new.attempts, new.due_at, new.decided_by, new.decided_at),
            *(old.id, old.state, old.attempts),
        )
    )


def get(tx: Transaction, call: str) -> Call | None:
    return next(iter(_select(tx, "id = ?", call)), None)


def unsettled(tx: Transaction, chat: str) -> list[Call]:
    return _select(tx, "chat = ? AND state IN ('waiting', 'ready', 'running') ORDER BY arrival", chat)


def of_turn(tx: Transaction, turn: str) -> list[Call]:
    return _select(tx, "turn = ? ORDER BY reply, arrival", turn)


def waiting_for(tx: Transaction, requester: str) -> list[Call]:
    return _select(tx, "requester = ? AND state = 'waiting' ORDER BY arrival", requester)


def oldest_waiting(tx: Transaction, most: int) -> list[Call]:
    """Leaves out the terminal's, which only its own user sees."""
    return _select(tx, "state = 'waiting' AND chat NOT LIKE ? ORDER BY arrival LIMIT ?", "terminal:%", most)


def count_waiting(tx: Transaction, tool: str) -> int:
    return int(tx.value("SELECT COUNT(*) FROM calls WHERE state = 'waiting' AND tool = ?", tool))


def add_vote(tx: Transaction, call: str, voter: Person) -> None:
    tx.run("INSERT INTO votes VALUES (?, ?, ?, ?)", call, voter.account, voter.name, tx.now)


def voters(tx: Transaction, call: str) -> list[Person]:
    return [Person(*row) for row in tx.rows("SELECT account, name FROM votes WHERE call = ? ORDER BY at", call)]


def _select(tx: Transaction, condition: str, *values: object) -> list[Call]:
    return [_call(row) for row in tx.rows(f"SELECT {_COLUMNS} FROM calls WHERE {condition}", *values)]


def _call(row: Row) -> Call:
    values = dict(zip(_NAMES, row, strict=True))
    values.update(state=CallState(values["state"]), repeatable=bool(values["repeatable"]))
    return Call(**values)
