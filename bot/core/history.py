"""A chat's past as the model reads it, in no provider's format."""

from dataclasses import dataclass, field
from pathlib import Path

from bot.core.call import CallState
from bot.core.records import Json

MOST_EXCHANGES = 200
"""The most that the loop reads, so older ones must be in the summary by then."""


@dataclass(frozen=True, slots=True)
class AnsweredCall:
    """A call with its result. They are one record, so that neither can be sent without the other."""

    id: str
    name: str
    arguments: str
    """Always a JSON object."""
    result: str
    state: CallState = CallState.UNKNOWN
    """Only when it is DONE is the result what the tool returned, and no error or word of the bot's."""
    invalid: bool = False
    """It failed as it was checked, so nothing of it ran."""


@dataclass(frozen=True, slots=True)
class UserMessage:
    text: str
    images: tuple[Path, ...] = ()


@dataclass(frozen=True, slots=True)
class AssistantMessage:
    text: str
    calls: tuple[AnsweredCall, ...] = ()
    extra: Json = field(default_factory=dict)
    """The `Completion.extra` of this message."""


@dataclass(frozen=True, slots=True)
class Exchange:
    """One turn. It is kept or dropped whole."""

    position: int
    question: UserMessage
    replies: tuple[AssistantMessage, ...] = ()
