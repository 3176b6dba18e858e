"""What the loop hands to the model's side, and what it gets back."""

from dataclasses import dataclass
from typing import Protocol

from bot.core.history import Exchange
from bot.core.records import Summary
from bot.llm.base import Completion, Force, Meter, Show
from tools._host import ToolSpec

WITHDRAW_TOOL = "withdraw_request"
"""The tool that takes back a waiting call.

It is offered only while a call waits, and then among the first, as no keyword stands for "never mind".
"""


@dataclass(frozen=True)
class Background:
    """What the model reads ahead of a chat's history. It should seldom change, so that providers can cache the rest."""

    text: str = ""
    outside_text: bool = False


@dataclass(frozen=True)
class Conversation:
    """All that the model could be given for one request, before it is fitted into the model's window."""

    system: str
    summary: Summary
    exchanges: tuple[Exchange, ...]
    """Those after the summary, oldest first. The last is the one to answer."""
    tools: tuple[ToolSpec, ...]
    may_call: bool | Force = True
    chat: str = ""
    """The chat's id. What is left out after a provider's refusal is left out for this chat alone."""
    background: str = ""
    may_stay_silent: bool = False
    """The turn's work is done, so an empty reply is no error."""
    model: str = ""
    """What the chat chose. One that is no longer listed stands for the default."""


@dataclass(frozen=True)
class Response:
    """The model's reply to a conversation."""

    completion: Completion
    summary: Summary | None = None
    """A new summary to store, if exchanges were folded to make room."""


class Responder(Protocol):
    """Whatever answers a conversation: a model, behind the fitting of the request."""

    async def respond(self, conversation: Conversation, meter: Meter, show: Show) -> Response:
        """Ask for the next reply. The completion has text or calls, unless the model may stay silent.

        Raises only ModelError.
        """
