"""Who is speaking and where, and what the journal holds about it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, Literal

Json = dict[str, Any]


@dataclass(frozen=True)
class Person:
    account: str
    """Such as `telegram:1` or `slack:U2`."""
    name: str
    language: str = ""
    """A locale as the platform gives it, such as `zh-hans` or `en-US`."""


@dataclass(frozen=True)
class Route:
    """The way to a chat."""

    platform: str
    room: str
    """A Telegram chat or a Slack channel. A user's id stands for their private chat with the bot."""
    thread: str = ""
    """A Telegram topic or a Slack thread."""
    private: bool = True
    title: str = ""
    first_room: str = ""
    """The id that the room had when we met it, if the platform has since given it another."""
    hints: Mapping[str, str] = field(default_factory=dict)
    """Whatever else the platform needs to answer. Stored with the route, and read by nobody else."""

    @property
    def chat(self) -> str:
        room = f"{self.platform}:{self.first_room or self.room}"
        return f"{room}/{self.thread}" if self.thread else room


@dataclass(frozen=True)
class Attachment:
    kind: Literal["document", "photo", "voice", "unsupported"]
    name: str
    """As the sender gave it, so not yet safe as a path."""
    handle: str = ""
    """What the platform needs to download it."""
    size: int = 0


class CallState(StrEnum):
    WAITING = "waiting"
    READY = "ready"
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"
    DENIED = "denied"
    EXPIRED = "expired"
    WITHDRAWN = "withdrawn"
    UNKNOWN = "unknown"
