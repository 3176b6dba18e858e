"""A call, and the records that belong to one: its origin, its edits, its cards and the grant that it may give."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Literal

from bot.core.abilities import Abilities, abilities_of
from bot.core.money import Money
from bot.core.records import Json, Person, Route
from bot.core.verdicts import Exposure, Quorum, Seats, Verdict, quorums_of

APPROVAL_FAILED = "the tool refused the call: "
"""Starts the stored result of a call whose approval function raised a ToolError, which may hold outside text."""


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
