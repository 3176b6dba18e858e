"""What a report says of one call."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

from bot.core.call import CallState
from bot.core.credentials import masked
from bot.core.money import Money
from bot.core.records import Person
from bot.core.texts.report import ReportWords
from bot.core.visible import excerpt, literal, visible, who
from bot.policy.oversight import needs_only_requester
from bot.store.audit_calls import AuditedCall

_ARGUMENTS_ROOM = 300


@dataclass(frozen=True)
class Line:
    """One call. Its texts are safe to show, and its people are accounts."""

    call: str
    at: float
    title: str
    arguments: str | None
    """None if they are private to the requester."""
    money: Money | None
    rule: str
    limits_exceeded: str
    requester: str
    approvers: Sequence[str]
    """With the giver of its grant."""
    denier: str
    people: Mapping[str, str]
    """How each of its accounts reads."""
    decisions: Sequence[str]
    """Who decided what, in words."""
    seconds_to_decide: float | None
    outcome: CallState
    hash: str


def accounts_in(call: AuditedCall) -> set[str]:
    """Everyone whom the call's line names."""
    resolver = call.resolution.actor if call.resolution else ""
    return {call.first.requester, *call.approvers, call.verdicts[0].granted_by, call.denier, resolver} - {""}


def line_of(call: AuditedCall, present_names: Mapping[str, str], say: ReportWords) -> Line:
    """`present_names` is for those whom the entries do not name."""
    first = call.first
    people = {
        account: _named(account, call.names.get(account) or present_names.get(account, ""))
        for account in accounts_in(call)
    }
    giver = call.verdicts[0].granted_by
    # An edit asks the requester where the policy would ask nobody, which makes nothing private.
    is_private = not call.edits and needs_only_requester(
        seats for verdict in call.verdicts for quorum in verdict.quorums for seats in quorum
    )
    return Line(
        call=first.call,
        at=first.at,
        title=visible(first.tool if is_private else call.title),
        arguments=None if is_private else excerpt(literal(masked(call.arguments)), _ARGUMENTS_ROOM),
        money=call.money,
        rule=visible(", ".join(call.rules)),
        limits_exceeded=visible(", ".join(call.limits_exceeded)),
        requester=first.requester,
        approvers=list(dict.fromkeys([*call.approvers, giver] if giver else call.approvers)),
        denier=call.denier,
        people=people,
        decisions=_decisions(call, people, say),
        seconds_to_decide=None if call.decided_at is None else max(0, call.decided_at - first.at),
        outcome=call.state,
        hash=call.last_hash,
    )


def _decisions(call: AuditedCall, people: Mapping[str, str], say: ReportWords) -> list[str]:
    decisions = [people[account] for account in call.approvers]
    for edit in call.edits[-1:]:
        decisions.append(say.edited_by.format(person=who(edit.editor), request=edit.replaces[:6]))
    if giver := call.verdicts[0].granted_by:
        decisions.append(say.granted_by.format(person=people[giver]))
    elif call.verdicts[0].refusal:
        decisions.append(say.refused)
    elif not any(verdict.quorums for verdict in call.verdicts):
        decisions.append(say.no_card)
    if call.denier:
        decisions.append(say.denied_by.format(person=people[call.denier]))
    if call.resolution:
        decisions.append(say.resolved_by.format(person=people[call.resolution.actor]))
    return decisions


@lru_cache(maxsize=1000)
def _named(account: str, name: str) -> str:
    return who(Person(account, name)) if name else visible(account)
