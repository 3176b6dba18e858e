"""Reading a chat's recent past for the model."""

import json
from collections.abc import Callable, Sequence
from itertools import groupby
from operator import itemgetter
from pathlib import Path

from bot.core.call import CallState, Edit
from bot.core.history import MOST_EXCHANGES, AnsweredCall, AssistantMessage, Exchange, UserMessage
from bot.core.records import Chat
from bot.store.base import Row, Transaction
from bot.store.codec import EDITS

ResultForModel = Callable[[str, CallState, str, Sequence[Edit]], str]
"""From a call's id, state, stored result and edits to what the model is told."""

MOST_CACHED = 16 << 20
"""Roughly in bytes."""
_ROW_BYTES = 300
_NO_EDITS = "[]"
_FINAL = frozenset({None, CallState.DONE, CallState.FAILED, CallState.DENIED, CallState.EXPIRED, CallState.WITHDRAWN})
"""The states that a row's call can never leave. None is a row without a call."""
_TURNS_FROM = """
    SELECT turns.id, turns.open, turns.position, turns.prompt, turns.images, replies.number, replies.text,
           replies.extra, calls.id, calls.replaced_by, calls.edits, calls.tool, calls.arguments, calls.was_valid,
           calls.state, calls.result
    FROM turns
    LEFT JOIN replies ON replies.turn = turns.id
    LEFT JOIN calls ON calls.origin = replies.turn AND calls.batch = replies.number
    WHERE turns.chat = ? AND turns.position >= ?
    ORDER BY turns.position, replies.number, calls.arrival
"""


class HistoryReader:
    """Reads chats' histories, with a cache.

    Reads a finished turn once, as it cannot change. Which turns there are is always asked of the store.
    """

    def __init__(self, result_for_model: ResultForModel) -> None:
        self._result_for_model = result_for_model
        self._finished: dict[str, Exchange] = {}
        self._size = 0

    def exchanges(self, tx: Transaction, chat: Chat, folder: Path) -> tuple[Exchange, ...]:
        """The chat's turns after its summary, oldest first. `folder` is where their images are."""
        sql = "SELECT id, position, open FROM turns WHERE chat = ? AND position > ? ORDER BY position DESC LIMIT ?"
        turns = tx.rows(sql, chat.id, chat.summary.through, MOST_EXCHANGES)[::-1]
        for turn in (turn for turn, _, is_open in turns if is_open):
            self._finished.pop(turn, None)  # It may have been closed by a transaction that then rolled back.
        known = {turn: self._finished.get(turn) for turn, _, _ in turns}
        first = next((position for turn, position, _ in turns if not known[turn]), None)
        for turn, of_turn in groupby(tx.rows(_TURNS_FROM, chat.id, first) if first else (), itemgetter(0)):
            if turn in known and not known[turn]:
                known[turn] = self._exchange(list(of_turn), folder)
        return tuple(filter(None, known.values()))

    def _exchange(self, rows: list[Row], folder: Path) -> Exchange:
        turn, is_open, position, prompt, images = rows[0][:5]
        replies = tuple(
            _reply(text, extra, [row[8:] for row in of_reply], self._result_for_model)
            for (number, text, extra), of_reply in groupby(rows, itemgetter(5, 6, 7))
            if number is not None
        )
        paths = () if images == "[]" else tuple(folder / name for name in json.loads(images))
        exchange = Exchange(position, UserMessage(prompt, paths), replies)
        if not is_open and all(row[-2] in _FINAL for row in rows):
            self._size += _ROW_BYTES * len(rows) + sum(len(cell) for row in rows for cell in row if type(cell) is str)
            if self._size > MOST_CACHED:
                self._finished = {}
                self._size = 0
            else:
                self._finished[turn] = exchange
        return exchange


def _reply(text: str, extra: str, rows: list[Row], result_for_model: ResultForModel) -> AssistantMessage:
    calls = tuple(_call(row, result_for_model) for row in _as_edited(rows))
    # Nearly all are empty, and parsing those took a third of the time for a long history.
    return AssistantMessage(text, calls, {} if extra == "{}" else json.loads(extra))


def _as_edited(rows: list[Row]) -> list[Row]:
    """One call for each that the model proposed, in its order: the call itself, or the last that took its place."""
    by_id = {row[0]: row for row in rows if row[0]}
    latest = [row for row in by_id.values() if row[2] == _NO_EDITS]
    for place in range(len(latest)):
        while replaced_by := latest[place][1]:
            latest[place] = by_id[replaced_by]
    return latest


def _call(row: Row, result_for_model: ResultForModel) -> AnsweredCall:
    call, _, edits, tool, arguments, was_valid, stored, result = row
    state = CallState(stored)
    told = result_for_model(call, state, result, () if edits == _NO_EDITS else EDITS.load(edits))
    return AnsweredCall(call, tool, arguments, told, state, invalid=not was_valid)
