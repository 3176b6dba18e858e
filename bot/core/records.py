"""Who is speaking and where, and what the journal holds about it."""

import secrets
import time
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any, Literal

from bot.core.abilities import Abilities, abilities_of
from bot.core.money import Money
from bot.core.verdicts import Exposure, Quorum, Seats, Verdict, quorums_of

Json = dict[str, Any]
APPROVAL_FAILED = "the tool refused the call: "
"""Starts the stored result of a call whose approval function raised a ToolError, which may hold outside text."""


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


class CallState(StrEnum):
    """Where a call stands. `bot/gate/states.py` has the changes between states."""

    WAITING = "waiting"
    READY = "ready"
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"
    DENIED = "denied"
    EXPIRED = "expired"
    WITHDRAWN = "withdrawn"
    UNKNOWN = "unknown"


UNSETTLED = CallState.WAITING, CallState.READY, CallState.RUNNING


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


OriginKind = Literal["turn", "access", "action", "mcp"]
"""With `action`, a program asks to do something itself. With `mcp`, it calls one of the bot's tools."""


@dataclass(frozen=True)
class Terms:
    """What a program says of its request for an action. Stored as JSON."""

    on_behalf_of: str = ""
    """The account of the person behind the request. They fill none of its seats, and lend it nothing."""
    expires_in: float | None = None
    """Seconds for which the program waits."""
    reports: bool = True
    """False if nobody will say how the action ended, as with a coding agent's hook. It is then over once permitted."""

    def shortened(self, seconds: float) -> float:
        """These seconds, or fewer if the program does not wait so long."""
        return min(seconds, self.expires_in or seconds)


@dataclass(frozen=True)
class Origin:
    """Where a call comes from. The gate shows this on cards and wakes its chat, and never looks behind `id`."""

    kind: OriginKind
    id: str
    route: Route
    sender: Person
    message: str = ""
    """What the sender wrote."""
    terms: Terms = field(default_factory=Terms)

    @property
    def abilities(self) -> Abilities:
        return abilities_of(self.route.platform)

    @property
    def asks_for_access(self) -> bool:
        """Whether this is a request for access, the one thing that may be asked without access."""
        return self.kind == "access"

    @property
    def needs_tool_given(self) -> bool:
        """It may call only the tools that a rule gives to it."""
        return self.kind == "mcp"

    @property
    def takes_whole_results(self) -> bool:
        """It is given a result's structure and pictures, and its text uncut."""
        return self.kind == "mcp"

    @property
    def anonymous(self) -> bool:
        """Whether it was posted in a group's name. Such a message is taken as the group's own."""
        return not self.route.private and self.sender.account == f"{self.route.platform}:{self.route.room}"


@dataclass(frozen=True)
class Title:
    """What a call's name for people is made of. `bot.core.titles` words it. Stored as JSON."""

    template: str = ""
    """Such as `Refund {cents}`. Without one, the name is the tool and its first arguments."""
    values: Mapping[str, str] = field(default_factory=dict)
    """Arguments as they read in it, by name."""


@dataclass(frozen=True)
class Edit:
    """An approver's change to a call, which made a new call of it. Stored as JSON, in calls and in the audit trail."""

    replaces: str
    """The id of the call that was withdrawn."""
    editor: Person
    before: Json
    """Only the arguments that changed."""
    after: Json


@dataclass(frozen=True)
class PendingEdit:
    """An edit that the tool and the policy have still to check. Stored as JSON."""

    id: str
    editor: Person
    route: Route
    """Where its author is told how it went."""
    arguments: str
    """All of them, as they would be."""


@dataclass(frozen=True, kw_only=True)
class Call:
    """A request to run a tool, or to let a program do something itself."""

    id: str
    origin: Origin
    batch: int = 0
    """The same for the calls that an origin proposed together."""
    tool: str
    arguments: str
    """A JSON object: validated, with defaults filled in, unless the call failed at once."""
    title: Title = field(default_factory=Title)
    money: Money | None = None
    """Like the title, it is fixed when the call is first judged."""
    fingerprint: str = ""
    """A digest of what the arguments meant to the tool when they were validated."""
    was_valid: bool = True
    """False if it failed validation, so that it got no verdict and nothing of it ran."""
    state: CallState
    result: str = ""
    tool_approvals: int = 0
    """How many admins the tool itself asked for, when it was last asked."""
    exposure: Exposure | None = None
    preview: str | None = ""
    """What its tool shows to approvers. Empty if the tool has no preview.

    It is None while the preview is still to be made, which is only ever done for a card.
    """
    verdict: Verdict = field(default_factory=Verdict)
    """The first, from when the call was made. The call must meet both this and the latest."""
    latest: Verdict = field(default_factory=Verdict)
    repeatable: bool = False
    """Running it twice is harmless."""
    idempotent: bool = False
    """It was sent with a key that its service honours, so sending it again cannot make it happen twice."""
    attempts: int = 0
    """How often its tool was started."""
    checks: int = 0
    """How often its preview, or the check of an edit or before its start, was begun since that last came to an end."""
    started_at: float | None = None
    """When it last went from ready to running."""
    due_at: float = 0
    """While it waits, when to remind the approvers (0 once they were). Later, when to try it again.

    For an action that is ready or running, when its program's time to start it, or to report, is up.
    """
    created_at: float = 0
    expires_at: float = 0
    escalated_to: str = ""
    """The role that was given its card because it had waited too long."""
    decided_by: str = ""
    decided_at: float = 0
    resolved_by: str = ""
    """Who said whether it took effect, after its outcome was unknown."""
    edits: tuple[Edit, ...] = ()
    """Those that led from what the model proposed to this call, oldest first."""
    pending_edit: PendingEdit | None = None
    replaced_by: str = ""
    """The id of the call that an edit put in its place."""

    @property
    def short_id(self) -> str:
        return self.id[:6]

    @property
    def chat(self) -> str:
        return self.origin.route.chat

    @property
    def requester(self) -> str:
        return self.origin.sender.account

    @property
    def is_action(self) -> bool:
        """Its program does it, and the bot only permits it."""
        return self.origin.kind == "action"

    @property
    def quorums(self) -> tuple[Quorum, ...]:
        """The quorums that the call must meet: those of its first verdict and of its latest."""
        return quorums_of(self.verdict, self.latest, self.escalated_to)

    @property
    def cover(self) -> str:
        """The role that the call was escalated to, for as long as its rule still names that one."""
        return self.escalated_to if self.latest.escalates_to(self.escalated_to) else ""

    @property
    def escalates_at(self) -> float | None:
        """When it is to be escalated, if that is still to come."""
        escalation = self.latest.escalation
        if not escalation or self.cover or not any(map(self.latest.takes_cover, self.seats)):
            return None
        time = self.created_at + escalation.seconds
        return time if time < self.expires_at else None

    @property
    def with_cover(self) -> "Call":
        """The call as it will be once it is escalated, if it is to be."""
        escalation = self.latest.escalation
        return replace(self, escalated_to=escalation.to) if escalation and self.escalates_at else self

    @property
    def seats(self) -> list[Seats]:
        return [seats for quorum in self.quorums for seats in quorum]

    @property
    def audited(self) -> bool:
        """Whether the call is in the audit trail."""
        return self.verdict.audited or self.latest.audited

    @property
    def has_preview(self) -> bool:
        """Whether its tool has a preview, made or not."""
        return self.preview != ""

    @property
    def is_harmless(self) -> bool:
        """It may be cut short or started afresh, and no record has to say whether it took effect."""
        return self.repeatable and not self.audited

    @property
    def awaits_votes(self) -> bool:
        return self.state is CallState.WAITING and self.preview is not None

    @property
    def awaits_resolution(self) -> bool:
        """Its outcome is unknown, and stays open until someone says which it was."""
        return self.state is CallState.UNKNOWN and self.audited

    @property
    def has_cards(self) -> bool:
        """Whether people have something to decide about it."""
        return self.awaits_votes or self.awaits_resolution


@dataclass(frozen=True)
class Card:
    """One copy of the request to approve a call."""

    id: str
    route: Route
    language: str
    can_decide: bool
    can_cancel: bool
    undelivered: bool = False


@dataclass(frozen=True, kw_only=True)
class Grant:
    """Lets one person call one tool in one chat, under one rule, without a card."""

    id: str
    holder: Person
    giver: Person
    route: Route
    tool: str
    rule: str
    rule_digest: str
    expires_at: float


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
