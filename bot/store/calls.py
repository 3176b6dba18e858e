"""Tool calls and the votes on them."""

import json
from decimal import Decimal
from operator import attrgetter

from bot.core.call import Call, CallState, Origin
from bot.core.money import Money
from bot.core.records import Json, Person, Voter
from bot.store import chats
from bot.store.base import Row, Transaction
from bot.store.codec import EDITS, EXPOSURE, PENDING_EDIT, PERSON, ROUTE, TERMS, TITLE, VERDICT

_FIXED = ("id", "batch", "tool", "arguments", "fingerprint", "was_valid", "expires_at")
_CHANGING = (
    "result",
    "tool_approvals",
    "preview",
    "repeatable",
    "idempotent",
    "checks",
    "started_at",
    "due_at",
    "escalated_to",
    "decided_by",
    "decided_at",
    "resolved_by",
    "replaced_by",
)
"""With `latest` and `pending_edit`, all that an update writes: never the tool, the arguments or the first verdict."""
_PLAIN = (*_FIXED, *_CHANGING, "state", "attempts")
_FLAGS = ("was_valid", "repeatable", "idempotent")
_SET_CHANGING = ", ".join(f"{column} = ?" for column in (*_CHANGING, "latest", "pending_edit"))
_COLUMNS = ", ".join(
    (
        *("edits", "pending_edit"),
        *("created_at", "title", "amount", "currency"),
        *("origin_kind", "origin", "route", "sender", "message", "exposure", "verdict", "latest"),
        *_PLAIN,
        "terms",
    )
)
_UNSETTLED = "state IN ('waiting', 'ready', 'running')"


def add(tx: Transaction, call: Call) -> None:
    origin = call.origin
    values = (
        *(call.chat, call.requester, EDITS.dump(call.edits), PENDING_EDIT.dump(call.pending_edit)),
        *(tx.now, TITLE.dump(call.title)),
        *((str(call.money.amount), call.money.currency) if call.money else (None, None)),
        *(origin.kind, origin.id, ROUTE.dump(origin.route), PERSON.dump(origin.sender), origin.message),
        *(
            EXPOSURE.dump(call.exposure),
            VERDICT.dump(call.verdict),
            VERDICT.dump(call.latest),
            *attrgetter(*_PLAIN)(call),
        ),
        TERMS.dump(origin.terms),
    )
    marks = ", ".join("?" * len(values))
    tx.run(f"INSERT INTO calls (chat, requester, {_COLUMNS}) VALUES ({marks})", *values)


def update(tx: Transaction, call: Call) -> bool:
    """Store what has changed of a call within its state. False if it has moved on since it was read."""
    sql = f"UPDATE calls SET {_SET_CHANGING} WHERE id = ? AND state = ? AND attempts = ? RETURNING 1"
    return bool(tx.row(sql, *_changing(call), call.id, call.state, call.attempts))


def change_state(tx: Transaction, old: Call, new: Call) -> bool:
    """Store a call's move to another state.

    Only for `bot.gate.states`. False if the call has moved on since `old` was read: of two changes, one wins.
    """
    # A resolution keeps the time of the call's end, by which its limits find it.
    changed_at = None if old.state is CallState.UNKNOWN else tx.now
    return bool(
        tx.row(
            f"UPDATE calls SET {_SET_CHANGING}, state = ?, attempts = ?, unresolved = ?,"
            " changed_at = COALESCE(?, changed_at) WHERE id = ? AND state = ? AND attempts = ? RETURNING 1",
            *_changing(new),
            *(new.state, new.attempts, new.awaits_resolution, changed_at),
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
    """A chat's calls that are waiting, ready or running, oldest first."""
    return _select(tx, f"chat = ? AND {_UNSETTLED} ORDER BY arrival", chat)


def chats_with_unstarted_or_unresolved(tx: Transaction) -> list[str]:
    """The chats that have such a call. They are sorted, so that any two transactions lock them in one order."""
    with_unstarted = f"SELECT chat FROM calls WHERE {_UNSETTLED} AND state <> 'running'"
    rows = tx.rows(f"{with_unstarted} UNION SELECT chat FROM calls WHERE unresolved")
    return sorted(chat for (chat,) in rows)


def unresolved(tx: Transaction) -> list[Call]:
    """The audited calls whose outcome is unknown, oldest first."""
    return _select(tx, "unresolved ORDER BY arrival")


def arguments_of_unresolved(tx: Transaction, tool: str, is_action: bool) -> dict[str, Json]:
    """The arguments of each unresolved call of this tool or action, by the call's id."""
    rows = tx.rows("SELECT id, origin_kind, arguments FROM calls WHERE unresolved AND tool = ? ORDER BY arrival", tool)
    return {call: json.loads(arguments) for call, kind, arguments in rows if (kind == "action") == is_action}


def unstarted(tx: Transaction) -> list[Call]:
    return _select(tx, f"{_UNSETTLED} AND state <> 'running' ORDER BY arrival")


def of_origin(tx: Transaction, origin: str) -> list[Call]:
    """The calls that one turn or request made, in order."""
    return _select(tx, "origin = ? ORDER BY batch, arrival", origin)


def by_start_of_id(tx: Transaction, chat: str, start: str) -> Call | None:
    """The call of one of this chat's turns whose id starts with these hex digits."""
    return next(
        iter(_select(tx, "origin IN (SELECT id FROM turns WHERE chat = ?) AND id LIKE ?", chat, f"{start}%")), None
    )


def waiting_for(tx: Transaction, requester: str) -> list[Call]:
    """This requester's calls that wait for approval."""
    return _select(tx, "requester = ? AND state = 'waiting' ORDER BY arrival", requester)


def waiting_to_call(tx: Transaction, tool: str) -> list[Call]:
    """The calls of this tool that wait for approval."""
    return _select(tx, "state = 'waiting' AND tool = ? ORDER BY arrival", tool)


def count_waiting_for(tx: Transaction, requester: str) -> int:
    return int(tx.value("SELECT COUNT(*) FROM calls WHERE requester = ? AND state = 'waiting'", requester))


def count_waiting(tx: Transaction, origin_kind: str) -> int:
    return int(tx.value("SELECT COUNT(*) FROM calls WHERE state = 'waiting' AND origin_kind = ?", origin_kind))


def count_unsettled(tx: Transaction, chat: str) -> int:
    return int(tx.value(f"SELECT COUNT(*) FROM calls WHERE chat = ? AND {_UNSETTLED}", chat))


def unsettled_states(tx: Transaction, chat: str) -> dict[str, CallState]:
    rows = tx.rows(f"SELECT id, state FROM calls WHERE chat = ? AND {_UNSETTLED}", chat)
    return {call: CallState(state) for call, state in rows}


def abandon(tx: Transaction, call: str) -> None:
    """Note that the call's origin has ended, and will not pass the outcome on."""
    tx.run("UPDATE calls SET abandoned = TRUE WHERE id = ?", call)


def is_abandoned(tx: Transaction, call: str) -> bool:
    return bool(tx.value("SELECT abandoned FROM calls WHERE id = ?", call))


def add_vote(tx: Transaction, call: str, voter: Person, with_code: bool = False) -> None:
    """Store a vote. Someone who has voted with no code may vote again with one."""
    tx.run(
        "INSERT INTO votes (call, account, name, at, with_code) VALUES (?, ?, ?, ?, ?)"
        " ON CONFLICT (call, account) DO UPDATE SET with_code = excluded.with_code",
        *(call, voter.account, voter.name, tx.now, with_code),
    )


def remove_vote(tx: Transaction, call: str, account: str) -> None:
    tx.run("DELETE FROM votes WHERE call = ? AND account = ?", call, account)


def voters(tx: Transaction, call: str) -> list[Voter]:
    rows = tx.rows("SELECT account, name, with_code FROM votes WHERE call = ? ORDER BY at", call)
    return [Voter(account, name, with_code=bool(with_code)) for account, name, with_code in rows]


def _changing(call: Call) -> tuple[object, ...]:
    return (*attrgetter(*_CHANGING)(call), VERDICT.dump(call.latest), PENDING_EDIT.dump(call.pending_edit))


def _select(tx: Transaction, condition: str, *values: object) -> list[Call]:
    return [_call(row) for row in tx.rows(f"SELECT {_COLUMNS} FROM calls WHERE {condition}", *values)]


def _call(row: Row) -> Call:
    edits, pending_edit, created_at, title, amount, currency, *rest = row
    kind, origin, route, sender, message, exposure, verdict, latest, *plain, terms = rest
    values = dict(zip(_PLAIN, plain, strict=True))
    values |= {flag: bool(values[flag]) for flag in _FLAGS}
    values["state"] = CallState(values["state"])
    first_verdict = VERDICT.load(verdict)
    return Call(
        origin=Origin(kind, origin, ROUTE.load(route), PERSON.load(sender), message, TERMS.load(terms)),
        created_at=created_at,
        title=TITLE.load(title),
        money=Money(Decimal(amount), currency) if currency else None,
        exposure=EXPOSURE.load(exposure),
        verdict=first_verdict,
        latest=first_verdict if latest == verdict else VERDICT.load(latest),
        edits=EDITS.load(edits),
        pending_edit=PENDING_EDIT.load(pending_edit),
        **values,
    )
