"""What a call needs before it may run, and why: one pure function of the call, the policy and a few facts."""

import json
import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from decimal import Decimal
from functools import cached_property, reduce

from bot.core.call import Call, Grant
from bot.core.durations import seconds
from bot.core.records import Json
from bot.core.texts import words
from bot.core.totals import EXACT, Total, key_in
from bot.core.verdicts import (
    REQUESTER,
    Charge,
    Destination,
    Escalation,
    Exposure,
    Quorum,
    Reason,
    Seats,
    SkippedRule,
    Verdict,
)
from bot.policy import currencies, editing, guard, titles, votes
from bot.policy.expressions import ExpressionError, Scope
from bot.policy.file import ADMIN, Entry, Limit, Rule
from bot.policy.policy import Policy
from tools._host import Tool

_MOST_UNKNOWNS_NAMED = 5
_PROGRAMS_MASK = re.compile(r"\[secret[],]")
"""How `countersign run` and `hook` begin what they send in place of a secret."""
_DECIMAL = re.compile(r"-?(0|[1-9][0-9]*)(\.[0-9]+)?(E[-+][0-9]{1,4})?")


@dataclass(frozen=True)
class Facts:
    """What is so when the verdict is asked for. The functions read the store, so each is called only if it matters."""

    now: float
    tool: Tool | None
    has_access: bool = True
    exempt_from_policy: bool = False
    """The call is the bot's own business, such as letting someone in."""
    arguments: Json | None = None
    """As they will run, if the tool has just validated them again."""
    grants: Callable[[], Sequence[Grant]] = tuple
    """Those for the call's tool in its chat."""
    total: Callable[[Limit, Collection[str]], Total] = lambda limit, group_keys: Total()
    """What counts against a limit, in these of its totals together."""
    currencies: Callable[[Limit], Collection[str]] = lambda limit: ()
    """Those in which a limit has counted."""
    unknowns: Callable[[], Mapping[str, Json]] = dict
    """The arguments of each call of this tool whose outcome is unknown and still open, by its id."""
    restored_at: Callable[[], float | None] = lambda: None
    """When the store was last restored from a copy."""
    was_left_open: Callable[[], bool] = bool
    """Whether the call's turn lay open for long with no bot running."""
    tools: Callable[[], Iterable[Tool]] = tuple
    """All that are on."""


def judge(call: Call, policy: Policy, facts: Facts) -> Verdict:
    """The verdict on a call: who must approve it, or why it is refused."""
    may_ask_for_access = call.origin.asks_for_access and not policy.has_left(call.requester)
    if not facts.has_access and not may_ask_for_access:
        return Verdict(refusal="the person who asked may no longer use the bot", reasons=(Reason.NO_ACCESS,))
    if policy.has_left(call.origin.terms.on_behalf_of):
        return Verdict(refusal="the person for whom it was asked has left", reasons=(Reason.NO_ACCESS,))
    if call.origin.needs_tool_given and not policy.allows_key_to_call(call.requester, call.tool):
        refusal = f"no rule of the policy gives {call.tool} to {call.requester}"
        return Verdict(refusal=refusal, reasons=(Reason.TOOL_NOT_GIVEN,))
    return _Case(call, policy, facts).verdict()


def repeated_unknowns(call: Call, policy: Policy, facts: Facts) -> tuple[str, ...]:
    """The ids of the open unknowns that have this call's arguments, or one of its destinations."""
    return _Case(call, policy, facts).repeated_unknowns()


def limit_refusal(charge: Charge, language: str) -> str:
    """Why a limit refuses a call, with its figures."""
    say = words(language)
    maximum, total, waiting = map(charge.in_words, (charge.maximum, charge.total, charge.waiting))
    refusal = say.limit_refusal.format(name=charge.limit, maximum=maximum, window=charge.window, total=total)
    return refusal + (say.limit_refusal_waiting.format(waiting=waiting) if charge.waiting else "")


def is_valid(grant: Grant, policy: Policy) -> bool:
    """Whether a grant's rule is as it was, its holder is still here, and its giver could still give it."""
    rule = policy.rule_named(grant.rule)
    if rule is None or rule.digest != grant.rule_digest or policy.has_left(grant.holder.account):
        return False
    return may_give_grant(policy, rule, grant.holder.account, grant.giver.account)


def may_give_grant(policy: Policy, rule: Rule, holder: str, giver: str) -> bool:
    """Whether the giver holds the rule's own role. A cover approves one call, and gives no grant."""
    quorum = votes.with_admin_for_key_requester(holder, rule.seats(rule.approve))
    return any(votes.may_fill(policy, holder, seats, giver) for seats in quorum)


@dataclass(frozen=True)
class _Case:
    """One call before the policy. While a verdict is built, limits add their seats to its first quorum."""

    call: Call
    policy: Policy
    facts: Facts

    def verdict(self) -> Verdict:
        if self.facts.exempt_from_policy:
            return self._finished(Verdict((self._own_quorum,)))
        verdict = self._by_rules()
        for limit in self.policy.file.limit:
            if not verdict.refusal and limit.covers(self.call.tool, self.call.is_action):
                verdict = self._with_limit(verdict, limit)
        if not verdict.refusal:
            verdict = self._with_confirmation(verdict)
            verdict = self._with_doubts(verdict)
            verdict = self._with_edits(verdict)
            verdict = self._with_offer_of_grant(verdict)
        return self._finished(verdict)

    def _finished(self, verdict: Verdict) -> Verdict:
        quorums = (votes.fitted_to(self.call, quorum) for quorum in verdict.quorums)
        if rule := self.policy.rule_named(verdict.rule):
            verdict = _with_times(verdict, rule)
        return replace(
            verdict,
            quorums=tuple(quorum for quorum in quorums if quorum),
            unwritten_destinations=self._unwritten,
            short_numbers=guard.short_numbers(self._unwritten, self._exposure),
            reasons=(*verdict.reasons, Reason.PRIVATE_TEXT) if self._exposure.private else verdict.reasons,
        )

    # Rules

    def _by_rules(self) -> Verdict:
        """The first rule that matches decides."""
        skipped: list[SkippedRule] = []
        for rule in self.policy.rules_about(self.call.tool, self.call.is_action):
            is_for_requester = self.policy.applies_to(rule, self.call.requester)
            try:
                self._check_roles_are_known(rule)
                matches = is_for_requester and self._scope.holds(rule.when)
            except ExpressionError as error:
                refusal = f"{rule.label} could not be applied ({error})"
                return Verdict(refusal=refusal, rule=rule.name, skipped_rules=tuple(skipped))
            if matches:
                return replace(self._under(rule), rule=rule.name, skipped_rules=tuple(skipped))
            skipped.append(SkippedRule(rule.name, is_for_requester))
        return replace(self._without_rule(), skipped_rules=tuple(skipped))

    def _check_roles_are_known(self, entry: Entry) -> None:
        """A group that has not been read must not pass for an empty one, or its members would escape their rules."""
        if group := self.policy.unread_group_behind(entry, self.call.requester):
            raise ExpressionError(f"the members of {group} could not be read")

    def _without_rule(self) -> Verdict:
        if self.policy.names_exactly(self.call.tool, self.call.is_action):
            return Verdict(refusal=f"no rule of the policy allows this call of {self.call.tool}")
        reason = Reason.OWN_APPROVAL if self._override is None else Reason.OVERRIDDEN
        return Verdict((self._own_quorum,), reasons=(reason,))

    def _under(self, rule: Rule) -> Verdict:
        if rule.deny:
            return Verdict(refusal=f"{rule.deny} ({rule.label})")
        if grant := self._grant_under(rule):
            verdict = replace(self._waived(rule), grant=grant.id, granted_by=grant.giver.account)
        elif rule.approve:
            verdict = Verdict((rule.seats(rule.approve, rule.chat),))
        else:
            verdict = self._waived(rule)
        if self.call.tool in rule.names(self.call.is_action) or not self._own_quorum:
            return verdict
        # A rule that matches only by a pattern lowers nothing.
        quorums = (*verdict.quorums, self._own_quorum)
        return replace(verdict, quorums=quorums, reasons=(*verdict.reasons, Reason.PATTERN_ONLY))

    def _waived(self, rule: Rule) -> Verdict:
        """The guard against prompt injection: what a waiver is worth, given what the model has read."""
        if not rule.approvers_when_exposed:
            return Verdict(((),))  # The rule waives the card whatever the model has read.
        if not self.call.exposure:
            return Verdict(((),), reasons=(Reason.NO_OUTSIDE_TEXT,))
        if self._destinations and not self._unwritten:
            return Verdict(((),))  # The requester said where it goes.
        return Verdict((rule.seats(rule.approvers_when_exposed, rule.chat),), reasons=(Reason.OUTSIDE_TEXT,))

    def _grant_under(self, rule: Rule) -> Grant | None:
        accounts = self.policy.accounts_of(self.call.requester)
        barred = self.policy.accounts_of(self.call.origin.terms.on_behalf_of)
        for grant in self.facts.grants() if rule.grant else ():
            if grant.giver.account in barred:
                continue  # It would be their approval of their own request.
            if grant.rule == rule.name and grant.holder.account in accounts and is_valid(grant, self.policy):
                return grant
        return None

    @cached_property
    def _own_quorum(self) -> Quorum:
        """What the call needs where there is no policy file."""
        admins = self.call.tool_approvals if self._override is None else self._override
        if admins:
            return (Seats(ADMIN, admins, self.policy.settings.bot_self_approval),)
        if (self._unwritten or self._exposure.private) and self._override is None:
            return (Seats(REQUESTER, 1),)
        return ()

    @property
    def _override(self) -> int | None:
        return None if self.call.is_action else self.policy.override(self.call.tool)

    # Limits

    def _with_limit(self, verdict: Verdict, limit: Limit) -> Verdict:
        try:
            self._check_roles_are_known(limit)
            if not (self.policy.applies_to(limit, self.call.requester) and self._scope.holds(limit.when)):
                return verdict
            group = self._scope.key(limit.per)
            amount = self._scope.amount(limit.sum)
            # A person's total follows their accounts.
            others = self.policy.accounts_of(self.call.requester) - {self.call.requester}
            groups = {group, *(self._scope.as_user(account).key(limit.per) for account in others)}
        except ExpressionError as error:
            refusal = f"{limit.label} could not be applied ({error})"
            return Verdict(refusal=refusal, rule=verdict.rule, skipped_rules=verdict.skipped_rules)
        charge = self._charge(limit, amount, group, groups)
        verdict = replace(verdict, charges=(*verdict.charges, charge))
        restored_at = self.facts.restored_at()
        if restored_at and self.facts.now < restored_at + seconds(limit.window):
            verdict = replace(verdict, limits_in_doubt=(*verdict.limits_in_doubt, limit.name))
        if charge.total <= limit.max:
            return verdict
        exceeded = (*verdict.limits_exceeded, limit.name)
        if limit.approve:
            rule = self.policy.rule_named(verdict.rule)
            first, *rest = verdict.quorums
            first += limit.seats(limit.approve, rule.chat if rule else None)
            return replace(verdict, quorums=(first, *rest), limits_exceeded=exceeded)
        return Verdict(
            refusal=limit_refusal(charge, "en"),
            rule=verdict.rule,
            limits_exceeded=exceeded,
            refused_charge=charge,
            skipped_rules=verdict.skipped_rules,
        )

    def _charge(self, limit: Limit, amount: Decimal, group: str, groups: Collection[str]) -> Charge:
        """What the call adds to the total of its group, and what that makes together with these groups."""
        option = titles.money_option(self.call, self.policy, self.facts.tool)
        currency = currencies.currency_under(limit, option, self._arguments)
        counted = currencies.counted_against(
            currency,
            is_shared=bool(currency and option and option.shares_limits),
            currencies=lambda: self.facts.currencies(limit) if limit.sum else (),
            total=lambda among: self.facts.total(limit, {key_in(each, group) for each in among for group in groups}),
        )
        unit = None
        if counted.currency:
            options = currencies.money_under(limit, self.policy, self.facts.tools())
            unit = currencies.unit_of_total(limit, options, counted.currency)
        total = reduce(EXACT.add, counted.total, amount)
        key = key_in(currency, group)
        waiting = counted.total.waiting
        return Charge(limit.counter, key, amount, limit.name, total, limit.max, limit.window, unit, waiting)

    # What comes on top of the rules and limits

    def _with_confirmation(self, verdict: Verdict) -> Verdict:
        """In a quorum of its own: a rule can ask for more, but nobody confirms in the requester's place."""
        if self.facts.tool and self.facts.tool.requester_confirms and self._override != 0:
            return replace(verdict, quorums=(*verdict.quorums, (Seats(REQUESTER, 1),)), confirmation=True)
        return verdict

    def _with_doubts(self, verdict: Verdict) -> Verdict:
        """No waiver holds while the record may lack something that has happened, or a mask may have misled a rule."""
        has_card = any(verdict.quorums)
        is_governed = bool(verdict.rule or verdict.charges)
        is_repeatable = bool(self.facts.tool and self.facts.tool.repeatable)
        if has_card or is_governed or not is_repeatable:
            verdict = replace(verdict, repeats_unknown=self.repeated_unknowns())
        if self._is_masked and (has_card or self._rests_on_arguments(verdict)):
            verdict = replace(verdict, reasons=(*verdict.reasons, Reason.MASKED))
        if has_card:
            return verdict
        if is_governed and not is_repeatable and self.facts.was_left_open():
            verdict = replace(verdict, reasons=(*verdict.reasons, Reason.LEFT_OPEN))
        if not _has_doubts(verdict):
            return verdict
        return replace(verdict, quorums=(votes.seats_behind_waiver(self.policy, self.policy.rule_named(verdict.rule)),))

    @property
    def _is_masked(self) -> bool:
        return self.call.is_action and bool(_PROGRAMS_MASK.search(self.call.arguments))

    def _rests_on_arguments(self, verdict: Verdict) -> bool:
        """Whether a rule that was tried, or a limit, reads the call's arguments."""
        tried = {verdict.rule, *(rule.name for rule in verdict.skipped_rules if rule.is_for_requester)}
        sources = [rule.when for rule in self.policy.file.rule if rule.name in tried]
        for limit in self.policy.file.limit:
            if limit.covers(self.call.tool, self.call.is_action):
                sources += [limit.when, limit.per, limit.sum]
        return any("args" in source for source in sources if source)

    def _with_edits(self, verdict: Verdict) -> Verdict:
        """No waiver or grant spares an edited call its requester's approval."""
        if not self.call.edits:
            return verdict
        return replace(verdict, quorums=editing.quorums_after_edit(self.policy, self.call, verdict.quorums))

    def repeated_unknowns(self) -> tuple[str, ...]:
        ours = {guard.fold(value) for _, value in self._destinations}
        repeated = [
            call_id
            for call_id, arguments in self.facts.unknowns().items()
            if _by_value(self._with_defaults(arguments)) == _by_value(self._arguments)
            or any(guard.fold(value) in ours for _, value in self._destinations_in(arguments))
        ]
        return tuple(repeated[:_MOST_UNKNOWNS_NAMED])

    def _with_offer_of_grant(self, verdict: Verdict) -> Verdict:
        """A grant is offered only if it would have spared this very call its card, and can spare the next."""
        rule = self.policy.rule_named(verdict.rule)
        if not rule or not rule.grant or verdict.grant or self.call.origin.abilities.decides_alone:
            return verdict
        only_the_rule_asks = all(seats.entry == rule.name for quorum in verdict.quorums for seats in quorum)
        would_be_spared = only_the_rule_asks and not _has_doubts(verdict) and not any(self._waived(rule).quorums)
        if would_be_spared and not self._result_ends_waivers(rule):
            return replace(verdict, offers_grant=rule.grant)
        return verdict

    def _result_ends_waivers(self, rule: Rule) -> bool:
        """Whether the call's own result is outside text, after which a requester has no destination to write."""
        is_outside_text = not self.policy.trusts_result(self.call.tool, self.facts.tool)
        has_destinations = bool(self.policy.destinations(self.call.tool, self.facts.tool))
        return bool(rule.approvers_when_exposed) and is_outside_text and not has_destinations

    # The call as the policy sees it

    @property
    def _schema(self) -> Json:
        return self.facts.tool.parameters if self.facts.tool else {}

    @cached_property
    def _arguments(self) -> Json:
        return self._with_defaults(self.facts.arguments or json.loads(self.call.arguments))

    def _with_defaults(self, arguments: Json) -> Json:
        """The arguments as they would run now. The tool may have gained optional ones since they were stored."""
        properties = self._schema.get("properties", {}).items()
        defaults = {name: each["default"] for name, each in properties if isinstance(each, dict) and "default" in each}
        return defaults | arguments

    @property
    def _exposure(self) -> Exposure:
        return self.call.exposure or Exposure()

    def _destinations_in(self, arguments: Json) -> list[Destination]:
        names = () if self.call.is_action else self.policy.destinations(self.call.tool, self.facts.tool)
        return guard.destinations(arguments, names, self._schema, self._exposure.linked)

    @cached_property
    def _destinations(self) -> list[Destination]:
        return self._destinations_in(self._arguments)

    @cached_property
    def _unwritten(self) -> tuple[Destination, ...]:
        return guard.unwritten(self._destinations, self._exposure) if self.call.exposure else ()

    @cached_property
    def _scope(self) -> Scope:
        return Scope(
            self._arguments,
            self._schema,
            tool=self.call.tool,
            user=self.call.requester,
            roles=self.policy.roles_of(self.call.requester),
            chat=self.call.chat,
            now=datetime.fromtimestamp(self.facts.now, UTC),
            exposed=bool(self.call.exposure),
        )


def _with_times(verdict: Verdict, rule: Rule) -> Verdict:
    """The verdict with how long its rule waits, who covers, and who hears of the end."""
    escalate = rule.escalate
    return replace(
        verdict,
        expires=rule.expires or "",
        escalation=Escalation(escalate.to, escalate.after, seconds(escalate.after)) if escalate else None,
        notify=(rule.chat,) if rule.notify and rule.chat else rule.notify,
    )


def _by_value(value: object) -> object:
    """An argument with its decimals as numbers. They are stored as text, in which 12.5 is not 12.50."""
    match value:
        case dict():
            return {name: _by_value(inner) for name, inner in value.items()}
        case list():
            return [_by_value(item) for item in value]
        case str() if _DECIMAL.fullmatch(value):
            return Decimal(value)
        case _:
            return value


def _has_doubts(verdict: Verdict) -> bool:
    has_doubtful_reason = Reason.LEFT_OPEN in verdict.reasons or Reason.MASKED in verdict.reasons
    return bool(verdict.repeats_unknown or verdict.limits_in_doubt or has_doubtful_reason)
