"""`countersign policy explain`: the verdict that one call would get now, and why. The call is not stored or run."""

import json
from argparse import Namespace
from collections.abc import Callable, Collection, Iterator
from dataclasses import replace
from functools import partial, reduce
from itertools import takewhile
from pathlib import Path
from typing import TypeVar

from bot.cli.policy_words import askers, needs
from bot.core.records import API, Call, CallState, Exposure, Origin, Person, new_id, platform_of, route_to
from bot.core.settings.chat import parse_chat
from bot.core.totals import EXACT, Total
from bot.gate.validation import parse_arguments, validate
from bot.policy import votes
from bot.policy.file import Limit, parse_any_account
from bot.policy.policy import Policy
from bot.policy.verdict import judge
from bot.runtime.app import Rules
from bot.store import people
from bot.store.base import Transaction
from tools._host import SettingError, ToolError

T = TypeVar("T")


async def explain(rules: Rules, arguments: Namespace, scratch: Path) -> list[str]:
    account, gate = _read("--as", parse_any_account, arguments.account), rules.gate
    route = route_to(_read("--chat", parse_chat, arguments.chat), False) if arguments.chat else route_to(account)
    is_program = platform_of(account) == API
    name, person = arguments.tool, Person(account, account)
    origin = Origin("action" if arguments.is_action else "mcp" if is_program else "turn", new_id(), route, person)
    if arguments.is_action:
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
    """With the store's totals and grants, but by the file, which need not be the policy in force."""
    policy, facts, totals = rules.policy, rules.gate.facts(tx, call), dict[str, Total]()

    def total(limit: Limit, pers: Collection[str]) -> Total:
        return totals.setdefault(limit.counter, facts.total(limit, pers))

    admitted = policy.admits(call.requester, call.origin.route) or people.access_of(tx, call.requester) == "granted"
    if not admitted and platform_of(call.requester) != API:
        why = "They have no role and are not in BOT_ALLOWED. If a group of theirs is, name it with --chat."
        return [f"Verdict: refused: {call.requester} may not use the bot", why]
    verdict = judge(call, policy, replace(facts, has_access=True, total=total))
    call = replace(call, verdict=verdict, latest=verdict)
    return [
        f"Verdict: {needs(verdict)}",
        f"Call: {call.tool} {call.arguments}",
        f"Roles of {call.requester}: {', '.join(policy.roles_of(call.requester)) or 'none'}",
        *(() if facts.machinery else _rules(policy, call)),
        *(f"The requester did not type its {name}: {value}" for name, value in verdict.untyped),
        *_limits(policy, call, totals),
        *_approvers(policy, call),
    ]


def _rules(policy: Policy, call: Call) -> Iterator[str]:
    verdict, action = call.verdict, call.is_action
    if call.origin.kind == "mcp" and not policy.gives(call.requester, call.tool):
        yield "A key can call only the tools that a rule with by gives to it. For an action, add --action"
        return
    for rule in takewhile(lambda rule: rule.name != verdict.rule, policy.rules_about(call.tool, action)):
        theirs = policy.applies_to(rule, call.requester)
        yield f"{rule.label} does not match: " + (f"{rule.when} is false" if theirs else f"it is for {askers(rule)}")
    if decider := policy.rule_named(verdict.rule):
        yield f"{decider.label} decides"
        if verdict.grant:
            yield f"{verdict.granted_by} has given them a grant"
        if (verdict.grant or decider.approve == {}) and any(seats.entry == decider.name for seats in call.seats):
            yield "The model has read outside text, so the card is not waived"
        elif decider.approve == {} and decider.exposed and not call.exposure:
            yield "After outside text it may need a card; try --exposed"
        if any(not seats.entry for seats in call.seats):
            yield "It matches only by a pattern, so the call's own approval is needed too"
    elif not policy.names_exactly(call.tool, action):
        overridden = not action and policy.override(call.tool) is not None
        yield f"No rule matches, so {'BOT_APPROVALS' if overridden else 'its own approval'} decides"


def _limits(policy: Policy, call: Call, totals: dict[str, Total]) -> Iterator[str]:
    limits = {limit.counter: limit for limit in policy.file.limit}
    for charge in call.verdict.charges:
        limit = limits[charge.counter]
        reached = reduce(EXACT.add, totals[charge.counter], charge.amount)
        side = "past" if limit.name in call.verdict.limits_passed else "within"
        whose = f"the total for {charge.per}" if limit.per else "the total"
        yield f"{limit.label}: {charge.amount:f} more makes {whose} {reached:f}, {side} {limit.max:f} in {limit.window}"


def _approvers(policy: Policy, call: Call) -> Iterator[str]:
    everyone = {*policy.accounts_of(call.requester), *(each for role in policy.roles.values() for each in role)}
    able = sorted(account for account in everyone if votes.may_approve(policy, call, account))
    if call.quorums:
        yield f"Who can approve: {', '.join(able) or 'nobody'}"
    if votes.tally(policy, call, able).missing:
        yield "That is too few, so the call would fail"
