"""Stores that have seen much use, written by the bot's own store code."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from benchmarks.turns.servers import answer_for
from benchmarks.turns.subject import FIRST_CHAT, SETTINGS
from bot.core.call import Call, CallState, Origin
from bot.core.folders import prepare
from bot.core.records import Person, Route, Turn, new_id, new_turn_id
from bot.core.redaction import Redactor
from bot.gate.gate import Gate
from bot.gate.policies import Policies
from bot.settings.chat import ChatSettings
from bot.store import calls, chats, people, seen, turns
from bot.store.base import Transaction, TurnOutcome
from bot.store.sqlite import FILE_NAME, open_sqlite
from tools._host import Catalogue, Toolbox

_FIRST_IDLE_CHAT = 10 * FIRST_CHAT


async def make_store(folder: Path, fill: Callable[[Transaction], None]) -> None:
    prepare(folder)
    async with open_sqlite(folder / FILE_NAME) as store:
        await store.transact(fill)


def long_chats(tx: Transaction, length: int, count: int = 1) -> None:
    for _ in range(length):
        for room in range(FIRST_CHAT, FIRST_CHAT + count):
            _answered(tx, room)


def crowd(tx: Transaction, idle: int, waiting: int) -> None:
    """Idle chats with one turn each, and further chats whose turn waits for an admin."""
    toolbox = Toolbox(Catalogue({}, {}))
    gate = Gate(Policies(ChatSettings.load(SETTINGS), ["telegram"], toolbox), toolbox, Redactor({}))
    for room in range(_FIRST_IDLE_CHAT, _FIRST_IDLE_CHAT + idle):
        _answered(tx, room)
    for room in range(_FIRST_IDLE_CHAT + idle, _FIRST_IDLE_CHAT + idle + waiting):
        turn, call = _asked(tx, room)
        call = replace(
            call, tool="delete_file", arguments='{"path": "old.txt"}', state=CallState.READY, tool_approvals=1
        )
        gate.submit(tx, call)
        (stored,) = calls.unsettled(tx, turn.chat)
        chats.sleep_until(tx, turn.chat, stored.due_at)
    tx.run("DELETE FROM outbox")  # The cards were sent long ago.


def _answered(tx: Transaction, room: int) -> None:
    turn, call = _asked(tx, room)
    calls.add(tx, replace(call, result="42"))
    turns.add_reply(tx, turn.id, 1, answer_for("42"), {})
    turns.close(tx, turn.id, TurnOutcome.ANSWERED)


def _asked(tx: Transaction, room: int) -> tuple[Turn, Call]:
    sender, text = Person(f"telegram:{room}", "User", "en"), "What is 6 * 7?"
    turn = Turn(id=new_turn_id(), route=Route("telegram", str(room)), sender=sender, text=text, prompt=text)
    seen.first_time(tx, turn.id)
    chats.lock(tx, turn.chat)
    people.meet(tx, sender)
    turns.add(tx, replace(turn, position=chats.position_for(tx, turn)))
    turns.add_reply(tx, turn.id, 0, "", {})
    return turn, Call(
        id=new_id(),
        origin=Origin("turn", turn.id, turn.route, sender, text),
        tool="calculator",
        arguments='{"expression": "6 * 7"}',
        state=CallState.DONE,
    )
