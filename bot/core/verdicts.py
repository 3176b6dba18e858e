"""What the policy decides about a call. These records are stored as JSON, in calls and in the audit trail."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from decimal import Decimal
from enum import StrEnum

from bot.core.money import Money

REQUESTER = "requester"
"""The role that only a call's own requester holds."""


@dataclass(frozen=True)
class Seats:
    """So many people who hold a role must approve."""

    role: str
    count: int
    self_approval: bool = True
    """Whether the requester may be one of them."""
    entry: str = ""
    """The name of the rule or limit that asks for them."""
    chat: str = ""
    """Where that rule sends its cards."""
    second_factor: bool = False
    """A vote fills one only if it came with a code."""
    barred: str = ""
    """An account whose person may fill none of them, as the call was asked for on their behalf."""
    cover: str = field(default="", metadata={"exclude": True})
    """A role whose holders may fill them too, as the call was escalated. No verdict has it: see `quorums_of`."""


Quorum = tuple[Seats, ...]
"""Seats that must all be filled, each by another person."""

Destination = tuple[str, str]
"""An argument's name, and a value in it that says where something goes."""


@dataclass(frozen=True)
class Charge:
    """What a call adds to one of a limit's totals."""

    counter: str
    """Names the limit's totals in the store."""
    per: str
    amount: Decimal
    limit: str = field(default="", compare=False)
    """The limit's name."""
    total: Decimal = field(default=Decimal(0), compare=False)
    """The total with this call in it, as it stood when the call was judged."""
    maximum: Decimal = field(default=Decimal(0), compare=False)
    window: str = field(default="", compare=False)
    unit: Money | None = field(default=None, compare=False)
    """What 1 is worth in these figures, if they are money."""
    waiting: Decimal = field(default=Decimal(0), compare=False)
    """How much of the total only waits for approval."""

    def in_words(self, figure: Decimal) -> str:
        """One of the limit's figures, as people read it."""
        return str(self.unit.times(figure)) if self.unit else f"{figure:f}"


@dataclass(frozen=True)
class Escalation:
    """Who covers for a rule's approvers, and when."""

    to: str
    """A role."""
    after: str
    """Such as `1h`, counted from the request."""
    seconds: int
    """The same time, as a number."""


class Reason(StrEnum):
    """A step on the way to a verdict."""

    NO_ACCESS = "no_access"
    """The requester may not use the bot."""
    TOOL_NOT_GIVEN = "tool_not_given"
    """No rule gives the tool to the key that called it."""
    OWN_APPROVAL = "own_approval"
    """No rule matches, so the tool's own approval decides."""
    OVERRIDDEN = "overridden"
    """No rule matches, so BOT_APPROVALS decides."""
    PATTERN_ONLY = "pattern_only"
    """The rule matches only by a pattern, so the tool's own approval is needed too."""
    OUTSIDE_TEXT = "outside_text"
    """The waiver does not hold, because the model has read outside text."""
    NO_OUTSIDE_TEXT = "no_outside_text"
    """The waiver holds, and after outside text it might not."""
    PRIVATE_TEXT = "private_text"
    """The call would carry something of the chat's to an outside service, so its requester is asked."""
    MASKED = "masked"
    """A program masked a secret in its arguments, so neither rules nor approvers see all of what it will do."""
    LEFT_OPEN = "left_open"
    """The waiver does not hold, because the turn lay open with no bot running, as it does in a copy of the store."""


@dataclass(frozen=True)
class SkippedRule:
    """A rule about the call's tool that did not match."""

    name: str
    is_for_requester: bool
    """If it is, then its condition was false."""


@dataclass(frozen=True)
class Verdict:
    """What a call needs, and why. Two verdicts are equal if they ask the same and warn of the same.

    A field with an alias is stored under that name.
    """

    quorums: tuple[Quorum, ...] = ()
    refusal: str = ""
    rule: str = ""
    charges: tuple[Charge, ...] = ()
    limits_exceeded: tuple[str, ...] = field(default=(), metadata={"alias": "limits_passed"})
    refused_charge: Charge | None = field(default=None, compare=False)
    """The charge that a limit had no room for, if that is the refusal."""
    limits_in_doubt: tuple[str, ...] = ()
    """The limits whose totals may be short, because the store was restored within their window."""
    repeats_unknown: tuple[str, ...] = ()
    """The ids of the calls that this one may repeat, and whose outcome was unknown when it was judged."""
    grant: str = ""
    """The id of the grant that spares it the rule's approval."""
    granted_by: str = ""
    """The account that gave the grant."""
    offers_grant: str = ""
    """The duration of the grant that its card offers."""
    expires: str = ""
    """How long its rule lets a request wait, if the rule says."""
    escalation: Escalation | None = None
    notify: tuple[str, ...] = ()
    """The roles, or else the one chat, that its rule tells of its end."""
    confirmation: bool = False
    """Its tool has the requester confirm it, so the preview is meant for them, wherever they asked."""
    unwritten_destinations: tuple[Destination, ...] = field(default=(), metadata={"alias": "untyped"})
    """After outside text, the destinations that its requester did not write."""
    short_numbers: tuple[str, ...] = field(default=(), compare=False)
    """The unwritten destinations that do stand in the message, but are too short to count."""
    loosened: bool = False
    """It asks nothing, but an earlier verdict put the call in the audit trail, which must still say how it ends."""
    reasons: tuple[Reason, ...] = field(default=(), compare=False)
    skipped_rules: tuple[SkippedRule, ...] = field(default=(), compare=False, metadata={"exclude": True})
    """Not stored, as there may be hundreds."""

    @property
    def audited(self) -> bool:
        return bool(self.quorums or self.refusal or self.rule or self.charges or self.loosened)

    def escalates_to(self, role: str) -> bool:
        return self.escalation is not None and self.escalation.to == role

    def takes_cover(self, seats: Seats) -> bool:
        """Only the rule's own seats do, and not a limit's. Nobody covers for the requester."""
        return seats.entry == self.rule and seats.role != REQUESTER


def quorums_of(first: Verdict, latest: Verdict, escalated_to: str) -> tuple[Quorum, ...]:
    """The quorums of both of a call's verdicts, with its cover on the seats that take one."""
    quorums = tuple(dict.fromkeys(first.quorums + latest.quorums))
    if not latest.escalates_to(escalated_to):
        return quorums
    return tuple(
        tuple(replace(seats, cover=escalated_to) if latest.takes_cover(seats) else seats for seats in quorum)
        for quorum in quorums
    )


@dataclass(frozen=True)
class Exposure:
    """What the guard needs to know of a call that was proposed after outside text."""

    own_words: str = ""
    linked: tuple[str, ...] = ()
    """Addresses that a search or a page gave, and that the model cannot have put there."""
    sources: Mapping[str, str] = field(default_factory=dict)
    """Where each destination first appears: a tool's name, `(message)`, `(notes)`, `(summary)` or `(model)`."""
    private: tuple[str, ...] = ()
    """What the call would carry from the chat to an outside service, and its requester did not type."""

    @property
    def has_message(self) -> bool:
        """Whether there was a message to look for destinations in. A program writes none."""
        return bool(self.own_words or self.sources)
