"""What a call needs before it may run: one pure function of the call, the policy and a few facts."""

import json
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import reduce

from bot.core.records import Call, Charge, Exposure, Grant, Quorum, Seats, Verdict, platform_of
from bot.core.totals import EXACT, Total
from bot.policy import guard, votes
from bot.policy.expressions import ExpressionError, Scope
from bot.policy.file import ADMIN, REQUESTER, Limit, Rule
from bot.policy.policy import TERMINAL, Policy
from tools._host import Tool


@dataclass(frozen=True)
class Facts:
    """What is so in the transaction that asks for the verdict. The store is read only for what the policy uses."""

    now: float
    tool: Tool | None
    has_access: bool = True
    machinery: bool = False
    """The call is the bot's own business, which the policy has no say in."""
    grants: Callable[[], Sequence[Grant]] = tuple
    """Those for the call's tool in its chat."""
    total: Callable[[Limit, Collection[str]], Total] = lambda limit, pers: Total()


def judge(call: Call, policy: Policy, facts: Facts) -> Verdict:
    if call.origin.kind != "access" and not facts.has_access:
        return Verdict(refusal="the person who asked may no longer use the bot")
    if call.origin.kind == "mcp" and not policy.gives(call.requester, call.tool):
        return Verdict(refusal=f"no rule of the policy gives {call.tool} to {call.requester}")
    arguments, action = json.loads(call.arguments), call.is_action
    exposure, names = call.exposure or Exposure(), () if action else policy.destinations(call.tool, facts.tool)
    schema = facts.tool.parameters if facts.tool else {}
    destinations = guard.destinations(arguments, names, schema, exposure.linked)
    untyped = guard.untyped(destinations, exposure) if call.exposure else ()
    own = _own_quorum(call, policy, confirm=bool(untyped))
    if facts.machinery:
        return Verdict((own,) if own else ())
    scope = Scope(
        arguments,
        schema,
        tool=call.tool,
        user=call.requester,
        roles=policy.roles_of(call.requester),
        chat=call.chat,
        now=datetime.fromtimestamp(facts.now, UTC),
        exposed=bool(call.exposure),
    )
    in_doubt = bool(call.exposure and (untyped or not destinations))
    verdict = _by_rules(call, policy, facts, scope, own, in_doubt)
    for limit in policy.file.limit:
        if not verdict.refusal and limit.covers(call.tool, action) and policy.applies_to(limit, call.requester):
            verdict = _with_limit(verdict, limit, call, policy, facts, scope)
    if facts.tool and facts.tool.requester_confirms and policy.override(call.tool) != 0 and not verdict.refusal:
        # A quorum of its own: a rule can ask for more, but nobody confirms in the requester's place.
        verdict = replace(verdict, quorums=(*verdict.quorums, (Seats(REQUESTER, 1),)), confirmation=True)
    quorums = tuple(votes.as_they_fall(call.requester, quorum) for quorum in verdict.quorums if quorum)
    return replace(verdict, quorums=quorums, untyped=untyped)


def is_valid(grant: Grant, policy: Policy) -> bool:
    """Its rule is as it was, and its giver could still give it."""
    rule = policy.rule_named(grant.rule)
    if rule is None or rule.digest != grant.rule_digest:
        return False
    (seats,) = votes.as_they_fall(grant.holder.account, rule.seats(rule.approve))
    return votes.may_fill(policy, grant.holder.account, seats, grant.giver.account)


def _own_quorum(call: Call, policy: Policy, confirm: bool) -> Quorum:
    """What the call needs where there is no policy file."""
    override = None if call.is_action else policy.override(call.tool)
    if admins := call.tool_approvals if override is None else override:
        return (Seats(ADMIN, admins, policy.settings.bot_self_approval),)
    return (Seats(REQUESTER, 1),) if confirm and override is None else ()


def _by_rules(call: Call, policy: Policy, facts: Facts, scope: Scope, own: Quorum, in_doubt: bool) -> Verdict:
    """The first quorum, which may be empty, is the one that limits add their seats to."""
    action = call.is_action
    for rule in policy.rules_about(call.tool, action):
        try:
            if not policy.applies_to(rule, call.requester) or not scope.holds(rule.when):
                continue
        except ExpressionError as error:
            return Verdict(refusal=f"{rule.label} could not be applied ({error})", rule=rule.name)
        if rule.deny:
            return Verdict(refusal=f"{rule.deny} ({rule.label})", rule=rule.name)
        verdict = _under(rule, call, policy, facts, in_doubt)
        # A rule that matches only by a pattern lowers nothing.
        return verdict if call.tool in rule.names(action) else replace(verdict, quorums=(*verdict.quorums, own))
    if policy.names_exactly(call.tool, action):
        return Verdict(refusal=f"no rule of the policy allows this call of {call.tool}")
    return Verdict((own,))


def _under(rule: Rule, call: Call, policy: Policy, facts: Facts, in_doubt: bool) -> Verdict:
    theirs = (each for each in (facts.grants() if rule.grant else ()) if each.rule == rule.name)
    accounts = policy.accounts_of(call.requester)
    grant = next((each for each in theirs if each.holder.account in accounts and is_valid(each, policy)), None)
    approvers = rule.approve
    if grant or not approvers:
        approvers = None if not in_doubt else rule.approve if rule.exposed is None else rule.exposed
    offered = rule.grant if not grant and platform_of(call.requester) != TERMINAL else None
    verdict = Verdict((rule.seats(approvers, rule.chat),), rule=rule.name, offers_grant=offered or "")
    return replace(verdict, grant=grant.id, granted_by=grant.giver.account) if grant else verdict


def _with_limit(verdict: Verdict, limit: Limit, call: Call, policy: Policy, facts: Facts, scope: Scope) -> Verdict:
    try:
        if not scope.holds(limit.when):
            return verdict
        charge = Charge(limit.counter, scope.key(limit.per), scope.amount(limit.sum))
        # A person's total follows their accounts.
        others = policy.accounts_of(call.requester) - {call.requester}
        total = facts.total(limit, {charge.per, *(scope.as_user(account).key(limit.per) for account in others)})
    except ExpressionError as error:
        return Verdict(refusal=f"{limit.label} could not be applied ({error})", rule=verdict.rule)
    verdict = replace(verdict, charges=(*verdict.charges, charge))
    if (reached := reduce(EXACT.add, total, charge.amount)) <= limit.max:
        return verdict
    passed = (*verdict.limits_passed, limit.name)
    if not limit.approve:
        waiting = f", of which {total.waiting:f} only waits for approval" if total.waiting else ""
        why = f"{limit.label} allows {limit.max:f} in {limit.window}, and this would make it {reached:f}{waiting}"
        return Verdict(refusal=why, rule=verdict.rule, limits_passed=passed)
    rule, (first, *rest) = policy.rule_named(verdict.rule), verdict.quorums
    seats = limit.seats(limit.approve, rule.chat if rule else None)
    return replace(verdict, quorums=(first + seats, *rest), limits_passed=passed)
