"""Who is speaking and where, and what the journal holds about it."""

import secrets
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

Json = dict[str, Any]


ANY_TOOL = ""
"""In place of a tool's name: the model must call a tool, and may choose which."""


def new_id() -> str:
    """An id for a call, a card or any other record.

    Random, because a row number would let an old card approve a new call once the store was wiped or restored.
    """
    return secrets.token_hex(12)


def new_turn_id() -> str:
    """An id for a turn.

    Starts with the time, so that new turns share pages in the three indexes that a commit has to write.
    """
    return f"{time.time_ns() // 1_000_000:012x}{new_id()}"


def platform_of(name: str) -> str:
    """The platform of an account or a chat."""
    return name.partition(":")[0]


@dataclass(frozen=True)
class Person:
    """Whoever sends a message or asks for a call."""

    account: str
    """Such as `telegram:1` or `slack:U2`."""
    name: str
    language: str = ""
    """A locale as the platform gives it, such as `zh-hans` or `en-US`."""


@dataclass(frozen=True)
class Voter(Person):
    """Someone who has approved a call."""

    with_code: bool = False
    """Whether they gave their second factor."""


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
    asker: str = ""
    """The account that is being answered. What the chat will not take goes to them in private."""

    @property
    def chat(self) -> str:
        room = f"{self.platform}:{self.first_room or self.room}"
        return f"{room}/{self.thread}" if self.thread else room


def route_to(chat: str, private: bool = True) -> Route:
    """The route to a chat that a setting names, or to the private chat of an account."""
    platform, _, rest = chat.partition(":")
    room, _, thread = rest.partition("/")
    return Route(platform, room, thread, private)


@dataclass(frozen=True)
class Attachment:
    """A file that came with a message, and is not downloaded yet."""

    kind: Literal["document", "photo", "voice", "unsupported"]
    name: str
    """As the sender gave it, so not yet safe as a path."""
    handle: str = ""
    """What the platform needs to download it."""
    size: int = 0
    quoted: bool = False
    """It belongs to a message that was forwarded or replied to."""


@dataclass(frozen=True)
class Summary:
    """The model's notes on the turns that no longer fit in a request."""

    text: str = ""
    through: int = 0
    """The position of the last turn that it stands for. Turns up to there are no longer sent to the model."""


@dataclass(frozen=True)
class Chat:
    """One conversation: a private chat, a group, or a thread in one."""

    id: str
    summary: Summary
    timezone: str
    live_route: Route | None
    """Set while the chat may be showing a live message."""
    exposed: bool = False
    """The model has read outside text here since the last reset."""
    model: str = ""
    """What /model chose."""


@dataclass(frozen=True, kw_only=True)
class Turn:
    """A message from a person. It is open until they have been answered."""

    id: str
    route: Route
    sender: Person
    text: str
    """What they wrote."""
    own_words: str = ""
    """What they can be seen to have typed or said: nothing forwarded, quoted or attached."""
    outside_text: bool = False
    """Whether anything else came with it."""
    prompt: str
    """What the model reads: the text, with its speaker, what it replies to and what came with it."""
    attachments: tuple[Attachment, ...] = ()
    """Those still to be fetched."""
    forced_tool: str | None = None
    """The tool that the model must call first, or `ANY_TOOL`. None if it need call none."""
    erases_files: bool = False
    """It stands for /forget, and asks no model."""
    scheduled: bool = False
    """It is a run of a scheduled task, so nobody waits for its answer."""
    open: bool = True
    position: int = 0
    """Orders a chat's turns by when they last asked the model; 0 while this one is queued."""
    attempts: int = 0
    """Tries at its current step. More than one means that the process died in it."""
    due_at: float = 0
    """Until then, the rest of a split message may still arrive."""

    @property
    def chat(self) -> str:
        return self.route.chat


@dataclass(frozen=True)
class Usage:
    """What a request to a model took."""

    host: str
    model: str
    tokens: int
    input: int
    """Those of the tokens that the model read. It wrote the rest."""
    cached: int
    """Those of the input that the provider had cached."""
    seconds: float
    id: str = field(default_factory=new_turn_id)


@dataclass(frozen=True)
class Note:
    """A fact that the model kept about a person."""

    id: str
    text: str
    exposed: bool
    """The model had read outside text when it wrote this."""

    @property
    def short_id(self) -> str:
        return self.id[:6]


@dataclass(frozen=True)
class Task:
    """What the guard is told of each run of a scheduled task. Stored as JSON."""

    own_words: str
    outside_text: bool


@dataclass(frozen=True, kw_only=True)
class Reminder:
    """Something kept for later: a text to show or, with `task`, a scheduled task."""

    id: str
    route: Route
    owner: Person
    text: str
    first: str = ""
    """The local date and time of its first firing. Repeats count from it, so that a clock change shifts none."""
    timezone: str
    repeat: str
    """`none`, `daily`, `weekly`, `weekdays` or `monthly`. For a task, a cron expression."""
    due_at: float
    outside_text: bool = False
    """The model had read outside text when it worded this."""
    task: Task | None = None
    """With this, the text is not shown but asked of the model, as a turn of the owner's."""
    run: str | None = None
    """The latest such turn, until its end has been counted."""
    failures: int = 0
    """How many runs in a row have failed."""
    paused: bool = False

    @property
    def short_id(self) -> str:
        return self.id[:8]
