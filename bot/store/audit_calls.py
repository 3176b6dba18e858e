"""What the audit trail's entries say of a call. The only code that knows the forms that earlier releases wrote."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal

from bot.core.call import CallState, Edit, OriginKind
from bot.core.money import Money
from bot.core.records import Json
from bot.core.titles import plain_title
from bot.core.verdicts import Seats, Verdict
from bot.store.audit_reading import Entry
from bot.store.codec import EDITS, VERDICT

_STATE_AFTER = {"approved": CallState.READY, "started": CallState.RUNNING}
_JUDGED = ("requested", "judged_again")
_ENDS = ("done", "failed", "denied", "expired", "withdrawn", "unknown")


@dataclass(frozen=True)
class Requested:
    """A `requested` entry."""

    arguments: Json | None
    """None if only their start was kept, or the entry is damaged."""
    origin_kind: OriginKind
    tool_approvals: int
    exposed: bool | None
    """Whether it followed outside text. None if the entry does not say."""
    verdict: Verdict
    edits: tuple[Edit, ...]


@dataclass(frozen=True)
class AuditedCall:
    """All the entries of one call, summed up."""

    first: Entry
    title: str
    money: Money | None
    verdicts: Sequence[Verdict]
    """The first, and each later one that asked for votes."""
    policies: Sequence[str]
    """The digests of the files that it was judged by."""
    approvers: Sequence[str]
    names: Mapping[str, str]
    """By account, the names that the entries have."""
    state: CallState
    end: Entry | None
    resolution: Entry | None
    """Says what became of an end that was unknown."""
    decided_at: float | None
    """When people approved or denied it."""
    last_hash: str

    @property
    def arguments(self) -> object:
        """As far as they were kept."""
        detail = self.first.detail
        return detail.get("arguments", detail.get("arguments_start", detail))

    @property
    def edits(self) -> tuple[Edit, ...]:
        return _read_edits(self.first)

    @property
    def rules(self) -> list[str]:
        return list(dict.fromkeys(verdict.rule for verdict in self.verdicts if verdict.rule))

    @property
    def limits_exceeded(self) -> list[str]:
        return list(dict.fromkeys(limit for verdict in self.verdicts for limit in verdict.limits_exceeded))

    @property
    def denier(self) -> str:
        """The account that denied it. Empty if none did, as when the policy refused it."""
        return self.end.actor if self.end and self.state is CallState.DENIED else ""


def read_requested(entry: Entry, self_approval: bool = True) -> Requested:
    """What a `requested` entry says of its call."""
    detail = entry.detail
    return Requested(
        arguments=detail.get("arguments"),
        origin_kind=detail.get("origin", "turn"),
        tool_approvals=int(detail.get("tool_approvals", detail.get("needed")) or 0),
        exposed=detail.get("exposed"),
        verdict=read_verdict(entry, self_approval),
        edits=_read_edits(entry),
    )


def has_title(entry: Entry) -> bool:
    """Whether a `requested` entry is of a release that records a call's title and money."""
    return "title" in entry.detail


def read_title(entry: Entry) -> str:
    """The title in a `requested` entry. Formats 1 to 8 recorded none."""
    return entry.detail.get("title") or plain_title(entry.tool, entry.detail.get("arguments") or {})


def read_money(entry: Entry) -> Money | None:
    """The money in a `requested` entry, if its call has any."""
    detail = entry.detail
    return Money(Decimal(detail["amount"]), detail["currency"]) if "currency" in detail else None


def read_verdict(entry: Entry, self_approval: bool = True) -> Verdict:
    """The verdict in a `requested` or `judged_again` entry. Format 1 recorded only a number of admins."""
    if "verdict" in entry.detail:
        return VERDICT.load(json.dumps(entry.detail["verdict"]))
    admins = entry.detail.get("needed")
    return Verdict(((Seats("admin", admins, self_approval),),)) if admins else Verdict()


def state_after(entry: Entry) -> CallState | None:
    """The final state that this entry gives its call, if it gives one."""
    if entry.event == "resolved":
        return CallState(entry.detail["outcome"])
    return CallState(entry.event) if entry.event in _ENDS else None


def sum_up(entries: Sequence[Entry]) -> AuditedCall:
    """The story of a call, from all its entries in order."""
    judged = [entry for entry in entries if entry.event in _JUDGED] or [entries[0]]
    first_verdict, *later_verdicts = map(read_verdict, judged)
    state = CallState.READY
    approvers: list[str] = []
    for entry in entries:
        if entry.event == "voted" and entry.detail.get("vote") == "approve":
            approvers.append(entry.actor)
        elif entry.event == "approved":
            approvers = list(entry.detail.get("by", ()))  # Without the votes that no longer counted.
        elif entry.event in _JUDGED and entry.detail.get("needed"):
            state = CallState.WAITING
        state = state_after(entry) or _STATE_AFTER.get(entry.event, state)
    end = next((entry for entry in reversed(entries) if entry.event in _ENDS), None)
    resolution = next((entry for entry in entries if entry.event == "resolved"), None)
    decision = next((entry for entry in reversed(entries) if _is_decision(entry)), None)
    return AuditedCall(
        first=entries[0],
        title=read_title(entries[0]),
        money=read_money(entries[0]),
        verdicts=[first_verdict, *(verdict for verdict in later_verdicts if verdict.quorums)],
        policies=list(dict.fromkeys(entry.detail["policy"] for entry in judged if entry.detail.get("policy"))),
        approvers=approvers,
        names={entry.actor: entry.detail["name"] for entry in entries if "name" in entry.detail},
        state=state,
        end=end,
        resolution=resolution,
        decided_at=decision.at if decision else None,
        last_hash=(resolution or end or entries[-1]).hash,
    )


def _read_edits(entry: Entry) -> tuple[Edit, ...]:
    return EDITS.load(json.dumps(entry.detail["edits"])) if "edits" in entry.detail else ()


def _is_decision(entry: Entry) -> bool:
    return bool(entry.detail.get("by") if entry.event == "approved" else entry.event == "denied" and entry.actor)
