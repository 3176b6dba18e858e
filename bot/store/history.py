"""Reading a chat's recent past for the model."""

import json
from collections.abc import Callable
from itertools import groupby
from operator import itemgetter
from pathlib import Path

from bot.core.history import MOST_EXCHANGES, AnsweredCall, AssistantMessage, Exchange, UserMessage
from bot.core.records import CallState, Chat
from bot.store.base import Row, Transaction

Tell = Callable[[str, CallState, str], str]
"""From a call's id, state and stored result to what the model is told."""


def exchanges(tx: Transaction, chat: Chat, folder: Path, tell: Tell) -> tuple[Exchange, ...]:
    rows = tx.rows(
        """
        SELECT turn.position, turn.prompt, turn.images, replies.number, replies.text, replies.extra,
               calls.id, calls.tool, calls.arguments, calls.state, calls.result
        FROM (
            SELECT id, position, prompt, images FROM turns
            WHERE chat = ? AND position > ? ORDER BY position DESC LIMIT ?
        ) AS turn
        LEFT JOIN replies ON replies.turn = turn.id
        LEFT JOIN calls ON calls.origin = replies.turn AND calls.batch = replies.number
        ORDER BY turn.position, replies.number, calls.arrival
        """,
        chat.id,
        chat.summary.through,
        MOST_EXCHANGES,
    )
    return tuple(
        Exchange(
            position,
            UserMessage(prompt, () if images == "[]" else tuple(folder / name for name in json.loads(images))),
            tuple(
                _reply(text, extra, [row[6:] for row in of_reply], tell)
                for (number, text, extra), of_reply in groupby(of_turn, itemgetter(3, 4, 5))
                if number is not None
            ),
        )
        for (position, prompt, images), of_turn in groupby(rows, itemgetter(0, 1, 2))
    )


def _reply(text: str, extra: str, rows: list[Row], tell: Tell) -> AssistantMessage:
    calls = tuple(
        AnsweredCall(call, tool, arguments, tell(call, CallState(state), result))
        for call, tool, arguments, state, result in rows
        if call
    )
    # Nearly all are empty, and parsing those took a third of the time for a long history.
    return AssistantMessage(text, calls, {} if extra == "{}" else json.loads(extra))
