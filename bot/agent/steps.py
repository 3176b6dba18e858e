"""What to do next in a chat, as a pure function of its records. Recovery after a crash is this same function."""

from collections.abc import Collection, Sequence
from enum import StrEnum
from typing import NamedTuple

from bot.core.call import Call, CallState
from bot.core.records import Turn
from bot.gate.steps import CallStep, call_steps, deadlines_of


class TurnAction(StrEnum):
    """What a turn needs next."""

    ERASE_FILES = "erase"
    FETCH_ATTACHMENTS = "fetch"
    ASK_MODEL = "ask"


class TurnStep(NamedTuple):
    action: TurnAction
    turn: Turn


Step = CallStep | TurnStep


def next_steps(turns: Sequence[Turn], calls: Sequence[Call], busy: Collection[str], now: float) -> list[Step]:
    """The steps that can start now: those of the calls, and one for the active turn if it has no unsettled call.

    Args:
        turns: The chat's open turns, in order of arrival.
        calls: Its calls that are waiting, ready or running.
        busy: The ids of the turns and calls that this worker is busy with.
    """
    steps: list[Step] = [*call_steps(calls, busy, now)]
    turn = active_turn(turns, calls)
    if turn and turn.id not in busy and turn.due_at <= now and all(call.origin.id != turn.id for call in calls):
        steps.append(TurnStep(_action_for(turn), turn))
    return steps


def _action_for(turn: Turn) -> TurnAction:
    if turn.erases_files:
        return TurnAction.ERASE_FILES
    if turn.attachments:
        return TurnAction.FETCH_ATTACHMENTS
    return TurnAction.ASK_MODEL


def active_turn(turns: Sequence[Turn], calls: Sequence[Call]) -> Turn | None:
    """The one turn that may ask the model.

    The turn that asked the model last goes on, then any that resume, then the queue. Parked ones are passed over.
    """
    waiting = {call.origin.id for call in calls if call.state is CallState.WAITING}
    moving = {call.origin.id for call in calls if call.state is not CallState.WAITING}
    awake = (turn for turn in turns if turn.id in moving or turn.id not in waiting)
    return max(awake, key=lambda turn: turn.position, default=None)


def next_deadline(turns: Sequence[Turn], calls: Sequence[Call], now: float) -> float | None:
    """The next time at which the chat has something to do, even if nobody writes."""
    deadlines = [turn.due_at for turn in turns] + [deadline for call in calls for deadline in deadlines_of(call)]
    return min((deadline for deadline in deadlines if deadline > now), default=None)
