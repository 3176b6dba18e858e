"""What a stored call needs next, as a pure function of its record. Recovery after a crash is this same function."""

from collections.abc import Collection, Sequence
from enum import StrEnum, auto
from typing import NamedTuple

from bot.core.call import Call, CallState


class CallAction(StrEnum):
    """What a call needs next."""

    EXPIRE = auto()
    PREVIEW = auto()
    CHECK_EDIT = auto()
    ESCALATE = auto()
    REMIND = auto()
    RUN = auto()
    RECOVER = auto()
    """Its last try was cut short or went wrong, and nobody is running it."""
    GIVE_UP = auto()
    """Its program has not said how it ended."""


class CallStep(NamedTuple):
    action: CallAction
    call: Call


def call_steps(calls: Sequence[Call], busy: Collection[str], now: float) -> list[CallStep]:
    """The steps that are due among a chat's unsettled calls.

    Calls that have previews start one at a time, so that each is checked against what the one before it did.

    Args:
        busy: The ids of the calls that this worker is busy with.
    """
    preview_call_runs = any(
        call.has_preview and (call.state is CallState.RUNNING or (call.state is CallState.READY and call.id in busy))
        for call in calls
    )
    steps: list[CallStep] = []
    for call in calls:
        action = None if call.id in busy else _action_for(call, now)
        if action is CallAction.RUN and call.has_preview:
            if preview_call_runs:
                continue
            preview_call_runs = True
        if action:
            steps.append(CallStep(action, call))
    return steps


def deadlines_of(call: Call) -> tuple[float, ...]:
    """The times at which a call may need its next step."""
    if call.state is CallState.WAITING:
        return call.due_at, call.expires_at, call.escalates_at or 0
    return (call.due_at,)


def _action_for(call: Call, now: float) -> CallAction | None:
    match call.state:
        case CallState.WAITING if now >= call.expires_at:
            return CallAction.EXPIRE
        case CallState.WAITING if call.preview is None:
            return CallAction.PREVIEW
        case CallState.WAITING if call.pending_edit:
            return CallAction.CHECK_EDIT
        case CallState.WAITING if call.escalates_at and now >= call.escalates_at:
            return CallAction.ESCALATE
        case CallState.WAITING if now >= call.due_at > 0:
            return CallAction.REMIND
        case CallState.READY if now >= call.due_at:
            return CallAction.EXPIRE if call.is_action else CallAction.RUN
        case CallState.RUNNING if now >= call.due_at:
            return CallAction.GIVE_UP if call.is_action else CallAction.RECOVER
        case _:
            return None
