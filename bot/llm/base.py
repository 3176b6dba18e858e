"""What is asked of a model and what comes back, in no provider's format."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field
from enum import Flag, StrEnum
from typing import Protocol

from bot.core.history import AnsweredCall, AssistantMessage, UserMessage
from bot.core.records import Json, Usage
from tools._host import ToolSpec

NO_VERSION = "the base URL probably lacks /v1 at its end"


@dataclass(frozen=True)
class Force:
    """The model must call this tool or, without a name, any tool."""

    name: str = ""


@dataclass(frozen=True)
class ModelRequest:
    """Everything that a model is sent for one reply."""

    system: str
    messages: tuple[UserMessage | AssistantMessage, ...]
    tools: tuple[ToolSpec, ...] = ()
    may_call: bool | Force = True
    """False at the step limit: the model must answer from what it has."""
    patient: bool = True
    """Whether an outage or a rate limit is waited out."""


@dataclass(frozen=True)
class ProposedCall:
    """A call that the model wants to make. Nothing has checked it yet."""

    name: str
    arguments: str
    """As the model wrote them, so perhaps not JSON at all."""

    def repeats(self, old: AnsweredCall) -> bool:
        """Whether this is `old` again. That has its defaults filled in, so it may have more arguments."""
        try:
            return self.name == old.name and json.loads(self.arguments).items() <= json.loads(old.arguments).items()
        except (ValueError, AttributeError):
            return False


@dataclass(frozen=True)
class Completion:
    """A model's reply."""

    text: str
    """For people to read: it holds no reasoning and no call markup."""
    calls: tuple[ProposedCall, ...] = ()
    extra: Json = field(default_factory=dict)
    """What the provider, or a wrapper around it, wants back with this message. Stored, and never shown."""
    cut_off: bool = False
    """The text ends because the model ran out of room."""


class Failure(StrEnum):
    """Why a model gave no reply."""

    UNAVAILABLE = "unavailable"
    """Down, rate-limited or too slow, even after retries."""
    REJECTED = "rejected"
    """A wrong key or model name, or another refusal that only the operator can mend."""
    NO_QUOTA = "no_quota"
    TOO_LONG = "too_long"
    TOOLS_REFUSED = "tools_refused"
    UNUSABLE = "unusable"
    """An empty reply, or a call that stayed broken."""
    OVER_BUDGET = "over_budget"


class Suspect(Flag):
    """The parts of a request that may have made it fail, and so are worth leaving out of the next try."""

    NOTHING = 0
    SIZE = 1
    FAILED_TURNS = 2
    THE_REST = 4
    ANYTHING = SIZE | FAILED_TURNS | THE_REST


class ModelError(Exception):
    """A model gave no usable reply. The text may quote the provider, so it goes to the log and never to a chat."""

    def __init__(
        self,
        failure: Failure,
        detail: str = "",
        *,
        suspects: Suspect = Suspect.NOTHING,
        tools: frozenset[str] = frozenset(),
        correction: str = "",
    ) -> None:
        """`tools` are those that the provider named. `correction` tells the model what was wrong with its call."""
        super().__init__(f"{failure}: {detail}" if detail else failure)
        self.failure = failure
        self.suspects = suspects
        self.tools = tools
        self.correction = correction


@dataclass
class Meter:
    """Counts the tokens of every request that one step makes."""

    allowance: int | None = None
    requests: list[Usage] = field(default_factory=list)

    @property
    def spent(self) -> int:
        return sum(request.tokens for request in self.requests)

    def check(self) -> None:
        """Raises ModelError once the allowance is spent."""
        if self.allowance is not None and self.spent >= self.allowance:
            raise ModelError(Failure.OVER_BUDGET)


Show = Callable[[Callable[[], str]], None]
"""A callback for when the visible text has grown. It gets the text as a function, as most drafts are never read."""


def show_nothing(draft: object) -> None:
    """The Show for text that is not meant for people."""


class Model(Protocol):
    async def complete(self, request: ModelRequest, meter: Meter, show: Show) -> Completion:
        """The model's reply to this request. Raises only ModelError."""
