"""Tool calls and the votes on them."""

from operator import attrgetter

from bot.core.records import Call, CallState, Origin, Person
from bot.store import chats
from bot.store.base import Row, Transaction
from bot.store.codec import EXPOSURE, PERSON, ROUTE, VERDICT

_FIXED = ("id", "batch", "tool", "arguments", "fingerprint", "expires_at")
_CHANGING = (
    "state",
    "result",
    "tool_approvals",
    "preview",
    "repeatable",
    "attempts",
    "due_at",
    "decided_by",
    "decided_at",
)
"""With `latest`, all that an update writes. The tool, the arguments and the first verdict are not among them."""
_PLAIN = (*_FIXED, *_CHANGING)
_COLUMNS = ", ".join(("origin_kind", "origin", "route", "sender", "message", "exposure", "verdict", "latest", *_PLAIN))
_UNSETTLED = "state IN ('waiting', 'ready', 'running')"


def add(tx: Transaction, call: Call) -> None:
    origin = call.origin
    values = (
        *(call.chat, call.requester, tx.now),
        *(origin.kind, origin.id, ROUTE.dump(origin.route), PERSON.dump(origin.sender), origin.message),
        *(
            EXPOSURE.dump(call.exposure),
            VERDICT.dump(call.verdict),
            VERDICT.dump(call.latest),
            *attrgetter(*_PLAIN)(call),
        ),
    )
    marks = ", ".join("?" * len(values))
    tx.run(f"INSERT INTO calls (chat, requester, created_at, {_COLUMNS}) VALUES ({marks})", *values)


def update(tx: Transaction, old: Call, new: Call) -> bool:
    """False if the call has moved on since `old` was read: of two changes, only one can win."""
    stamp = "started_at" if new.state is CallState.RUNNING else "changed_at"
    return bool(
        tx.row(
            f"UPDATE calls SET {' = ?, '.join(_CHANGING)} = ?, latest = ?, {stamp} = ?"
            " WHERE id = ? AND state = ? AND attempts = ? RETURNING 1",
            *(*attrgetter(*_CHANGING)(new), VERDICT.dump(new.latest), tx.now),
            *(old.id, old.state, old.attempts),
        )
    )


def get(tx: Transaction, call: str) -> Call | None:
    return next(iter(_select(tx, "id = ?", call)), None)


def lock(tx: Transaction, call: str) -> Call | None:
    """The call, read under its chat's lock."""
    if chat := tx.value("SELECT chat FROM calls WHERE id = ?", call):
        chats.lock(tx, chat)
    return get(tx, call)


def unsettled(tx: Transaction, chat: str) -> list[Call]:
    return _select(tx, f"chat = ? AND {_UNSETTLED} ORDER BY arrival", chat)


def chats_with_unstarted(tx: Transaction) -> list[str]:
    """In order, so that two transactions lock them in the same one."""
    rows = tx.rows(f"SELECT DISTINCT chat FROM calls WHERE {_UNSETTLED} AND state <> 'running'")
    return sorted(chat for (chat,) in rows)


def unstarted(tx: Transaction) -> list[Call]:
    return _select(tx, f"{_UNSETTLED} AND state <> 'running' ORDER BY arrival")


def of_origin(tx: Transaction, origin: str) -> list[Call]:
    return _select(tx, "origin = ? ORDER BY batch, arrival", origin)


def waiting_for(tx: Transaction, requester: str) -> list[Call]:
    return _select(tx, "requester = ? AND state = 'waiting' ORDER BY arrival", requester)


def oldest_waiting(tx: Transaction, most: int) -> list[Call]:
    return _select(tx, "state = 'waiting' ORDER BY arrival LIMIT ?", most)


def count_waiting(tx: Transaction, origin_kind: str) -> int:
    return int(tx.value("SELECT COUNT(*) FROM calls WHERE state = 'waiting' AND origin_kind = ?", origin_kind))


def count_unsettled(tx: Transaction, chat: str) -> int:
    return int(tx.value(f"SELECT COUNT(*) FROM calls WHERE chat = ? AND {_UNSETTLED}", chat))


def unsettled_states(tx: Transaction, chat: str) -> dict[str, CallState]:
    rows = tx.rows(f"SELECT id, state FROM calls WHERE chat = ? AND {_UNSETTLED}", chat)
    return {call: CallState(state) for call, state in rows}


def abandon(tx: Transaction, call: str) -> None:
    """Its origin will not pass the outcome on."""
    tx.run("UPDATE calls SET abandoned = TRUE WHERE id = ?", call)


def is_abandoned(tx: Transaction, call: str) -> bool:
    return bool(tx.value("SELECT abandoned FROM calls WHERE id = ?", call))


def add_vote(tx: Transaction, call: str, voter: Person) -> None:
    tx.run("INSERT INTO votes VALUES (?, ?, ?, ?)", call, voter.account, voter.name, tx.now)


def voters(tx: Transaction, call: str) -> list[Person]:
    return [Person(*row) for row in tx.rows("SELECT account, name FROM votes WHERE call = ? ORDER BY at", call)]


def _select(tx: Transaction, condition: str, *values: object) -> list[Call]:
    return [_call(row) for row in tx.rows(f"SELECT {_COLUMNS} FROM calls WHERE {condition}", *values)]


def _call(row: Row) -> Call:
    kind, origin, route, sender, message, exposure, verdict, latest, *plain = row
    values = dict(zip(_PLAIN, plain, strict=True))
    values.update(state=CallState(values["state"]), repeatable=bool(values["repeatable"]))
    return Call(
        origin=Origin(kind, origin, ROUTE.load(route), PERSON.load(sender), message),
        exposure=EXPOSURE.load(exposure),
        verdict=VERDICT.load(verdict),
        latest=VERDICT.load(latest),
        **values,
    )
