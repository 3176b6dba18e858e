"""`countersign policy explain`: the verdict that one call would get now, and why. The call is not stored or run."""

import json
from argparse import Namespace
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TypeVar

from bot.cli.policy_words import askers, needs, times
from bot.core.abilities import abilities_of
from bot.core.call import Call, CallState, Origin
from bot.core.records import Person, new_id, route_to
from bot.core.titles import title_of
from bot.core.totals import split_key
from bot.core.verdicts import Exposure, Reason, Verdict
from bot.gate.judging import Judge
from bot.gate.validation import parse_arguments, validate
from bot.policy import votes
from bot.policy.file import parse_any_account
from bot.policy.policy import Policy
from bot.policy.titles import titled
from bot.policy.verdict import judge
from bot.runtime.app import Rules
from bot.settings.chat import parse_chat
from bot.store.base import Transaction
from tools._host import SettingError, ToolError

T = TypeVar("T")


async def explain(rules: Rules, arguments: Namespace, scratch: Path) -> list[str]:
    """The lines of the explanation. `scratch` stands in for the data folder."""
    account = _read("--as", parse_any_account, arguments.account)
    gate = rules.gate
    route = route_to(_read("--chat", parse_chat, arguments.chat), False) if arguments.chat else route_to(account)
    is_program = abilities_of(account).needs_key
    name = arguments.tool
    person = Person(account, account)
    origin = Origin("mcp" if is_program else "turn", new_id(), route, person)
    if arguments.is_action:
        origin = replace(origin, kind="action")
        given = json.dumps(_read("JSON", parse_arguments, arguments.arguments))
        call = Call(id=new_id(), origin=origin, tool=name, arguments=given, state=CallState.READY, tool_approvals=1)
    elif name in gate.toolbox.off:
        raise SettingError(f"{name} is off, so its arguments cannot be checked; see {gate.toolbox.off[name]}")
    else:
        offered = {tool.name: tool for tool in gate.toolbox.offered()}
        call = await validate(origin, name, arguments.arguments, offered, rules.policy, gate.redact, scratch)
    if call.state is CallState.FAILED:
        raise SettingError(f"the call would fail before the policy is asked: {call.result}")
    if is_program or arguments.exposed or arguments.typed:
        call = replace(call, exposure=Exposure("" if is_program else arguments.typed))
    return await rules.store.transact(partial(_judged, rules, call))


def _read(flag: str, parse: Callable[[str], T], text: str) -> T:
    try:
        return parse(text)
    except (ValueError, ToolError) as error:
        raise SettingError(f"{flag}: {error}") from None


def _judged(rules: Rules, call: Call, tx: Transaction) -> list[str]:
    """Judge the call by the file, which need not be in force, with the store's totals and grants."""
    policy = rules.policy
    facts = Judge(tx, policy, rules.gate.toolbox).facts(call)
    if call.origin.abilities.needs_key:
        facts = replace(facts, has_access=True)  # Its key need not be in the settings here.
    verdict = judge(call, policy, facts)
    if Reason.NO_ACCESS in verdict.reasons:
        return [f"Verdict: refused: {call.requester} may not use the bot", _reason(Reason.NO_ACCESS)]
    call = replace(call, verdict=verdict, latest=verdict)
    return [
        f"Verdict: {needs(verdict)}",
        f"Call: {call.tool} {call.arguments}",
        f"Title: {title_of(titled(call, policy, facts.tool))}",
        f"Roles of {call.requester}: {', '.join(policy.roles_of(call.requester)) or 'none'}",
        *_rules(policy, verdict),
        *map(_reason, verdict.reasons),
        *(f"The requester did not type its {name}: {value}" for name, value in verdict.unwritten_destinations),
        *(f"It may repeat request {other[:6]}, whose outcome is unknown" for other in verdict.repeats_unknown),
        *_limits(policy, verdict),
        *_approvers(policy, call),
        *(f"It {term}" for term in times(verdict)),
    ]


def _rules(policy: Policy, verdict: Verdict) -> Iterator[str]:
    for skipped in verdict.skipped_rules:
        if rule := policy.rule_named(skipped.name):
            why = f"{rule.when} is false" if skipped.is_for_requester else f"it is for {askers(rule)}"
            yield f"{rule.label} does not match: {why}"
    if rule := policy.rule_named(verdict.rule):
        yield f"{rule.label} decides"
    if verdict.grant:
        yield f"{verdict.granted_by} has given them a grant"


def _reason(reason: Reason) -> str:
    match reason:
        case Reason.NO_ACCESS:
            return "They have no role and are not in BOT_ALLOWED. If a group of theirs is, name it with --chat."
        case Reason.TOOL_NOT_GIVEN:
            return "A key can call only the tools that a rule with by gives to it. For an action, add --action"
        case Reason.OWN_APPROVAL:
            return "No rule matches, so its own approval decides"
        case Reason.OVERRIDDEN:
            return "No rule matches, so BOT_APPROVALS decides"
        case Reason.PATTERN_ONLY:
            return "It matches only by a pattern, so the call's own approval is needed too"
        case Reason.OUTSIDE_TEXT:
            return "The model has read outside text, so the card is not waived"
        case Reason.NO_OUTSIDE_TEXT:
            return "After outside text it may need a card; try --exposed"
        case Reason.PRIVATE_TEXT:
            return "It would carry something of the chat's to an outside service"
        case Reason.MASKED:
            return "A secret is masked in its arguments, so the card is not waived"
        case Reason.LEFT_OPEN:
            return "Its turn lay open with no bot running, so the card is not waived"


def _limits(policy: Policy, verdict: Verdict) -> Iterator[str]:
    limits = {limit.name: limit for limit in policy.file.limit}
    for charge in verdict.charges:
        limit = limits[charge.limit]
        side = "past" if limit.name in verdict.limits_exceeded else "within"
        group, _ = split_key(charge.per)
        whose = f"the total for {group}" if limit.per else "the total"
        reading = f"{charge.in_words(charge.amount)} more makes {whose} {charge.in_words(charge.total)}"
        yield f"{limit.label}: {reading}, {side} {charge.in_words(limit.max)} in {limit.window}"
        if limit.name in verdict.limits_in_doubt:
            yield f"{limit.label}: the store was restored within its window, so the total may be short"


def _approvers(policy: Policy, call: Call) -> Iterator[str]:
    everyone = {*policy.accounts_of(call.requester), *(each for role in policy.roles.values() for each in role)}
    able = sorted(account for account in everyone if votes.may_approve(policy, call, account))
    if call.quorums:
        yield f"Who can approve: {', '.join(able) or 'nobody'}"
    if not votes.tally(policy, call, able).missing:
        return
    escalation = call.latest.escalation
    covered = replace(call, escalated_to=escalation.to if escalation else "")
    outcome = "fail" if votes.tally(policy, covered, everyone).missing else "wait for its cover"
    yield f"That is too few, so the call would {outcome}"
