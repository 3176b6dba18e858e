"""Turns, and the model's replies in them."""

import json
from collections.abc import Sequence
from operator import attrgetter

from bot.core.call import APPROVAL_FAILED
from bot.core.history import MOST_EXCHANGES
from bot.core.records import Json, Turn
from bot.store.base import Row, Transaction, TurnEnded, TurnOutcome
from bot.store.codec import ATTACHMENTS, PERSON, ROUTE

_PLAIN = ("id", "text", "own_words", "prompt", "forced_tool", "position", "attempts", "due_at")
_FLAGS = ("outside_text", "erases_files", "scheduled", "open")
_COLUMNS = ", ".join(("route", "sender", "attachments", *_PLAIN, *_FLAGS))


def add(tx: Transaction, turn: Turn) -> None:
    values = (
        *(turn.chat, turn.sender.account, tx.now),
        *(ROUTE.dump(turn.route), PERSON.dump(turn.sender), ATTACHMENTS.dump(turn.attachments)),
        *attrgetter(*_PLAIN, *_FLAGS)(turn),
    )
    tx.run(
        f"INSERT INTO turns (chat, account, created_at, {_COLUMNS}) VALUES ({', '.join('?' * len(values))})", *values
    )


def rewrite(tx: Transaction, turn: Turn, images: Sequence[str] = ()) -> None:
    """Store what has been added to a turn before it first asks the model."""
    tx.run(
        "UPDATE turns SET text = ?, prompt = ?, attachments = ?, images = ?, due_at = ?, own_words = ?,"
        " outside_text = ?, attempts = 0 WHERE id = ?",
        turn.text,
        turn.prompt,
        ATTACHMENTS.dump(turn.attachments),
        json.dumps(images),
        turn.due_at,
        turn.own_words,
        turn.outside_text,
        turn.id,
    )


def is_open(tx: Transaction, turn: str) -> bool:
    return bool(tx.value("SELECT open FROM turns WHERE id = ?", turn))


def open_in(tx: Transaction, chat: str) -> list[Turn]:
    return [
        _turn(row) for row in tx.rows(f"SELECT {_COLUMNS} FROM turns WHERE chat = ? AND open ORDER BY arrival", chat)
    ]


def gathering(tx: Transaction, chat: str, account: str) -> Turn | None:
    """This person's turn that still waits for the rest of its message."""
    # A turn with a position has begun, by a clock that was read later than ours or on another machine.
    row = tx.row(
        f"SELECT {_COLUMNS} FROM turns WHERE chat = ? AND account = ? AND open AND due_at > ? AND position = 0 "
        "ORDER BY arrival DESC",
        *(chat, account, tx.now),
    )
    return _turn(row) if row else None


def speakers_and_tools(tx: Transaction, chat: str) -> Sequence[Row]:
    """Of the turns that the model can read: who spoke, whether other words came too, and each tool that said anything.

    A tool speaks by running, or by a preview or an approval function that fails. A denial's reason is another
    person's words.
    """
    return tx.rows(
        """
        SELECT DISTINCT turn.account, turn.outside_text OR COALESCE(calls.state = 'denied', FALSE), calls.tool
        FROM (
            SELECT id, account, outside_text FROM turns
            WHERE chat = ? AND position > (SELECT summary_after FROM chats WHERE id = ?) ORDER BY position DESC LIMIT ?
        ) AS turn
        LEFT JOIN calls ON calls.origin = turn.id AND calls.result <> '' AND (
            calls.attempts > 0
            OR calls.state = 'failed' AND (calls.preview IS NULL OR calls.result LIKE ?)
            OR calls.state = 'denied' AND calls.decided_by <> ''
        )
        """,
        *(chat, chat, MOST_EXCHANGES, f"{APPROVAL_FAILED}%"),
    )


def chats_of_open(tx: Transaction, account: str) -> list[str]:
    """The chat of each open turn of one person."""
    return [chat for (chat,) in tx.rows("SELECT chat FROM turns WHERE account = ? AND open", account)]


def begin_attempt(tx: Transaction, turn: str, position: int) -> None:
    """Count a try at the turn's current step, and give the turn this position."""
    tx.run("UPDATE turns SET attempts = attempts + 1, position = ? WHERE id = ?", position, turn)


def clear_attempts(tx: Transaction, turn: str) -> None:
    tx.run("UPDATE turns SET attempts = 0 WHERE id = ?", turn)


def close(tx: Transaction, turn: str, outcome: TurnOutcome, note: str = "", error: str = "") -> bool:
    """End a turn. False if it was closed already. The note is added to what the model reads."""
    closed = tx.row(
        "UPDATE turns SET open = FALSE, outcome = ?, error = ?, ended_at = ?, prompt = prompt || ?"
        " WHERE id = ? AND open RETURNING 1",
        *(outcome, error, tx.now, note, turn),
    )
    if closed:
        tx.facts.append(TurnEnded(turn, outcome))
    return bool(closed)


def outcome_of(tx: Transaction, turn: str) -> TurnOutcome | None:
    """How a turn ended. None if it is open or gone, or if its release stored no outcome."""
    stored = tx.value("SELECT outcome FROM turns WHERE id = ?", turn)
    return TurnOutcome(stored) if stored else None


def add_reply(tx: Transaction, turn: str, number: int, text: str, extra: Json) -> bool:
    """Store a reply of the model. False if the turn was ended meanwhile, or has this reply already."""
    return bool(
        tx.row(
            "INSERT INTO replies SELECT id, ?, ?, ? FROM turns WHERE id = ? AND open"
            " ON CONFLICT DO NOTHING RETURNING 1",
            number,
            text,
            json.dumps(extra),
            turn,
        )
    )


def erase(tx: Transaction, chat: str) -> None:
    """Erase a chat's turns. A call that runs or is unresolved stays to take its outcome, in an emptied turn."""
    of_chat = "(SELECT id FROM turns WHERE chat = ?)"
    tx.run(f"DELETE FROM calls WHERE origin IN {of_chat} AND state <> 'running' AND NOT unresolved", chat)
    tx.run(f"UPDATE calls SET message = '', exposure = '{{}}' WHERE origin IN {of_chat}", chat)
    tx.run("DELETE FROM turns WHERE chat = ? AND NOT EXISTS (SELECT 1 FROM calls WHERE origin = turns.id)", chat)
    tx.run("UPDATE turns SET text = '', own_words = '', prompt = '', error = '', images = '[]' WHERE chat = ?", chat)
    tx.run(f"DELETE FROM replies WHERE turn IN {of_chat}", chat)


def remove(tx: Transaction, turn: str) -> bool:
    return bool(tx.row("DELETE FROM turns WHERE id = ? RETURNING 1", turn))


def _turn(row: Row) -> Turn:
    route, sender, attachments, *rest = row
    values = dict(zip((*_PLAIN, *_FLAGS), rest, strict=True))
    values |= {flag: bool(values[flag]) for flag in _FLAGS}
    return Turn(
        route=ROUTE.load(route), sender=PERSON.load(sender), attachments=ATTACHMENTS.load(attachments), **values
    )
