"""What to do next in a chat, as a pure function of its records. Recovery after a crash is this same function."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from bot.core.records import Call, CallState, Turn


@dataclass(frozen=True)
class Expire:
    call: Call


@dataclass(frozen=True)
class Remind:
    call: Call


@dataclass(frozen=True)
class Recover:
    """The call is stored as running, but nobody is running it."""

    call: Call


@dataclass(frozen=True)
class Run:
    call: Call


@dataclass(frozen=True)
class Fetch:
    turn: Turn


@dataclass(frozen=True)
class Ask:
    turn: Turn


Step = Expire | Remind | Recover | Run | Fetch | Ask


def next_steps(turns: Sequence[Turn], calls: Sequence[Call], in_hand: Collection[str], now: float) -> list[Step]:
    """
    Args:
        turns: The chat's open turns, in order of arrival.
        calls: Its calls that are waiting, ready or running.
        in_hand: The ids of the turns and calls that this worker is busy with.
    """
    steps = [step for call in calls if call.id not in in_hand and (step := _step_of(call, now))]
    turn = active_turn(turns, calls)
    if turn and turn.id not in in_hand and turn.due_at <= now and all(call.turn != turn.id for call in calls):
        steps.append(Fetch(turn) if turn.attachments else Ask(turn))
    return steps


def active_turn(turns: Sequence[Turn], calls: Sequence[Call]) -> Turn | None:
    """The turn that asked the model last goes on, then any that resume, then the queue. Parked ones are passed over."""
    waiting = {call.turn for call in calls if call.state is CallState.WAITING}
    moving = {call.turn for call in calls if call.state is not CallState.WAITING}
    awake = (turn for turn in turns if turn.id in moving or turn.id not in waiting)
    return max(awake, key=lambda turn: turn.position, default=None)


def next_deadline(turns: Sequence[Turn], calls: Sequence[Call], now: float) -> float | None:
    deadlines = [turn.due_at for turn in turns] + [call.due_at for call in calls]
    deadlines += [call.expires_at for call in calls if call.state is CallState.WAITING]
    return min((deadline for deadline in deadlines if deadline > now), default=None)


def _step_of(call: Call, now: float) -> Step | None:
    match call.state:
        case CallState.WAITING if now >= call.expires_at:
            return Expire(call)
        case CallState.WAITING if now >= call.due_at > 0:
            return Remind(call)
        case CallState.READY if now >= call.due_at:
            return Run(call)
        case CallState.RUNNING:
            return Recover(call)
        case _:
            return None
