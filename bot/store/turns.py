"""Turns, and the model's replies in them."""

import json
from collections.abc import Sequence

from bot.core.records import Json, Turn
from bot.store.base import Row, Transaction
from bot.store.codec import ATTACHMENTS, PERSON, ROUTE

_COLUMNS = "id, route, sender, text, prompt, attachments, forced_tool, open, position, attempts, due_at"
_COLUMNS += ", own_words, outside_text"


def add(tx: Transaction, turn: Turn) -> None:
    tx.run(
        f"INSERT INTO turns ({_COLUMNS}, chat, account, created_at) VALUES (?{', ?' * 15})",
        turn.id,
        ROUTE.dump(turn.route),
        PERSON.dump(turn.sender),
        turn.text,
        turn.prompt,
        ATTACHMENTS.dump(turn.attachments),
        turn.forced_tool,
        turn.open,
        turn.position,
        turn.attempts,
        turn.due_at,
        turn.own_words,
        turn.outside_text,
        turn.chat,
        turn.sender.account,
        tx.now,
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


def get(tx: Transaction, turn: str) -> Turn:
    (row,) = tx.rows(f"SELECT {_COLUMNS} FROM turns WHERE id = ?", turn)
    return _turn(row)


def of_call(tx: Transaction, call: str) -> Turn | None:
    row = tx.row(f"SELECT {_COLUMNS} FROM turns WHERE id = (SELECT turn FROM calls WHERE id = ?)", call)
    return _turn(row) if row else None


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


def chats_of_open(tx: Transaction, account: str) -> list[str]:
    """The chat of each open turn of one person."""
    return [chat for (chat,) in tx.rows("SELECT chat FROM turns WHERE account = ? AND open", account)]


def begin_attempt(tx: Transaction, turn: str, position: int) -> None:
    tx.run("UPDATE turns SET attempts = attempts + 1, position = ? WHERE id = ?", position, turn)


def clear_attempts(tx: Transaction, turn: str) -> None:
    tx.run("UPDATE turns SET attempts = 0 WHERE id = ?", turn)


def close(tx: Transaction, turn: str, note: str = "") -> bool:
    """False if it was closed already. The note is added to what the model reads."""
    return bool(
        tx.row("UPDATE turns SET open = FALSE, prompt = prompt || ? WHERE id = ? AND open RETURNING 1", note, turn)
    )


def add_reply(tx: Transaction, turn: str, number: int, text: str, extra: Json) -> bool:
    """False if the turn was ended meanwhile, or has this reply already."""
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
    """A running call still needs its turn to report to, so that turn is emptied instead."""
    tx.run(
        "DELETE FROM turns WHERE chat = ? AND id NOT IN (SELECT turn FROM calls WHERE chat = ? AND state = 'running')",
        chat,
        chat,
    )
    tx.run("UPDATE turns SET text = '', own_words = '', prompt = '', images = '[]' WHERE chat = ?", chat)
    tx.run("DELETE FROM replies WHERE turn IN (SELECT id FROM turns WHERE chat = ?)", chat)
    tx.run("DELETE FROM calls WHERE turn IN (SELECT id FROM turns WHERE chat = ?) AND state <> 'running'", chat)


def _turn(row: Row) -> Turn:
    turn, route, sender, text, prompt, attachments, forced_tool, still_open, position, attempts, due_at, *more = row
    return Turn(
        id=turn,
        route=ROUTE.load(route),
        sender=PERSON.load(sender),
        text=text,
        prompt=prompt,
        attachments=ATTACHMENTS.load(attachments),
        forced_tool=forced_tool,
        open=bool(still_open),
        position=position,
        attempts=attempts,
        due_at=due_at,
        own_words=more[0],
        outside_text=bool(more[1]),
    )
