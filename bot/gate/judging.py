"""Asking the policy what a call needs, and putting the call in the state that its verdicts and votes call for."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial

from bot.core.abilities import abilities_of
from bot.core.call import Call, CallState
from bot.core.durations import seconds
from bot.core.records import Json, Route
from bot.core.verdicts import Reason, Verdict
from bot.core.visible import who
from bot.gate import cards, endings, trail
from bot.gate.endings import TurnedAway
from bot.gate.obstacles import obstacle_to
from bot.gate.states import Change, change_state
from bot.policy import votes
from bot.policy.policy import Policy
from bot.policy.titles import titled
from bot.policy.verdict import Facts, judge, repeated_unknowns
from bot.store import audit, calls, copies, limits, people
from bot.store import policy as stored_policy
from bot.store.base import Transaction
from tools._host import Toolbox

_REMIND_AFTER = 0.75
"""The share of the time until expiry after which approvers are reminded."""


@dataclass(frozen=True)
class Checked:
    """What the tool says of a call just before its start. That may be slow, so it is asked outside any transaction."""

    arguments: Json
    approvals: int

    def has_more_than(self, call: Call) -> bool:
        """Whether the tool has gained optional arguments since the call was stored."""
        return bool(self.arguments != json.loads(call.arguments))


@dataclass(frozen=True)
class Judge:
    """Judges calls in one transaction, by one policy."""

    tx: Transaction
    policy: Policy
    toolbox: Toolbox
    turned_away: list[TurnedAway] = field(default_factory=list)
    """The new calls that it has ended at once. Whoever submits them tells people, of all together."""

    def admits(self, account: str, route: Route) -> bool:
        """Whether this account may use the bot in that chat, by the policy or by a request that was granted."""
        if abilities_of(account).needs_key and self.tx.may_have_replicas:
            return not self.policy.has_left(account)  # The replica that took its request had the key. Ours may not.
        return not self.strangers_among([(account, route)])

    def strangers_among(self, senders: Iterable[tuple[str, Route]]) -> set[str]:
        """The accounts that may not use the bot in the chat that each is paired with. It takes at most one read."""
        unlisted = {account for account, route in senders if not self.policy.admits(account, route)}
        still_here = [account for account in unlisted if not self.policy.has_left(account)]
        return unlisted - people.with_access(self.tx, still_here)

    def facts(self, call: Call) -> Facts:
        """What the policy needs to know from the store about a call."""
        tx = self.tx
        is_tool = not call.is_action
        return Facts(
            now=tx.now,
            tool=self.toolbox.find(call.tool) if is_tool else None,
            has_access=self.admits(call.requester, call.origin.route),
            exempt_from_policy=is_tool and self.toolbox.is_exempt_from_policy(call.tool),
            grants=partial(stored_policy.grants_for, tx, call.chat, call.tool),
            total=lambda limit, group_keys: limits.total(tx, call.id, limit.counter, group_keys, seconds(limit.window)),
            currencies=lambda limit: limits.currencies(tx, limit.counter),
            unknowns=partial(self._unknowns, call),
            restored_at=partial(audit.restored_at, tx),
            was_left_open=partial(copies.was_left_open, tx, call.origin.id),
            tools=self.toolbox.governed,
        )

    def judge_new(self, call: Call) -> Call | None:
        """Give a valid call its first verdict, and store it."""
        facts = self.facts(call)
        call = replace(titled(call, self.policy, facts.tool), created_at=self.tx.now)
        verdict = judge(call, self.policy, facts)
        expires_at = self.tx.now + self._time_to_wait(call, verdict)
        call = replace(call, verdict=verdict, latest=verdict, expires_at=expires_at)
        if verdict.refusal:
            return self._turn_away(Change.REFUSE, replace(call, result=verdict.refusal))
        if call.audited and (obstacle := obstacle_to(self.tx, self.policy, call)):
            return self._turn_away(Change.REJECT, replace(call, result=obstacle.why, preview=""), obstacle.told)
        if call.quorums:
            return self._change(Change.ASK, self._to_wait(call))
        return self._change(Change.WAIVE, replace(call, due_at=self._start_due(call)))

    def judge_again(self, old: Call, checked: Checked | None = None) -> Call | None:
        """Judge a call that has not started by the present policy and people. None if that ended it."""
        call = self._with_latest_verdict(old, checked)
        if old.quorums and self._refusal_hangs_on_unread_group(call):
            # It waits, with its votes, and is judged again when the group is read.
            return old if old.state is CallState.WAITING else self._ask_again(old, had_card=True)
        voters = calls.voters(self.tx, call.id) if call.quorums else []
        lacks_votes = bool(votes.tally_votes(self.policy, call, voters).missing)
        must_wait_again = lacks_votes and call.state is CallState.READY
        if call != old and not calls.update(self.tx, call):
            return None
        if call.latest != old.latest or must_wait_again:
            trail.record_verdict(self.tx, self.policy, old, call)
            limits.hold(self.tx, call)
        if call.latest.refusal:
            self._change(
                Change.WITHDRAW, replace(call, result=call.latest.refusal, decided_by="", decided_at=self.tx.now)
            )
            return None
        if must_wait_again:
            return self._ask_again(call, had_card=bool(old.quorums))
        if call.state is CallState.WAITING and not lacks_votes and not call.pending_edit:
            voters = votes.counted(self.policy, call, voters)
            names = ", ".join(map(who, voters))
            call = replace(call, due_at=self._start_due(call), decided_by=names, decided_at=self.tx.now)
            change = Change.APPROVE if call.quorums else Change.STOP_ASKING
            return change_state(self.tx, self.policy, change, call, None, by=[voter.account for voter in voters])
        if call != old:
            cards.update(self.tx, call)
            cards.invite(self.tx, self.policy, call)
        return call

    def would_repeat(self, call: Call, unknown: Call) -> bool:
        """Whether a call may do again what a call with an unknown outcome may have done."""
        facts = replace(self.facts(call), unknowns=lambda: {unknown.id: json.loads(unknown.arguments)})
        return call.is_action == unknown.is_action and bool(repeated_unknowns(call, self.policy, facts))

    def report_due(self, call: Call) -> float:
        """Until when a program that starts now may report the end. The bot's own calls have no such time."""
        return self.tx.now + self.policy.settings.bot_approval_timeout if call.is_action else 0

    def _start_due(self, call: Call) -> float:
        """When a ready call's start is due: at once for the bot, and after the approvers' time-out for a program."""
        return self.tx.now + self._time_to_wait(call, call.latest) if call.is_action else 0

    def _time_to_wait(self, call: Call, verdict: Verdict) -> float:
        """Its rule's time, or else the setting's. A program may ask for less."""
        longest = seconds(verdict.expires) if verdict.expires else self.policy.settings.bot_approval_timeout
        return call.origin.terms.shortened(longest)

    def _turn_away(self, change: Change, call: Call, obstacle: str = "") -> Call | None:
        self.turned_away.append(TurnedAway(call, obstacle))
        return self._change(change, call)

    def _with_latest_verdict(self, old: Call, checked: Checked | None) -> Call:
        facts = self.facts(old)
        call = old
        if checked:
            facts = replace(facts, arguments=checked.arguments)
            call = replace(call, tool_approvals=checked.approvals)
        elif facts.tool and not callable(facts.tool.approvals):
            call = replace(call, tool_approvals=facts.tool.approvals)
        call = replace(call, latest=judge(call, self.policy, facts))
        if old.audited and not call.audited:
            return replace(call, latest=replace(call.latest, loosened=True))
        if not call.latest.refusal and votes.anonymous_requester_could_self_approve(call):
            refusal = "it now needs approval, and was asked for anonymously"
            return replace(call, latest=replace(call.latest, refusal=refusal))
        return call

    def _refusal_hangs_on_unread_group(self, call: Call) -> bool:
        if Reason.NO_ACCESS in call.latest.reasons:
            return self.policy.may_be_in_unread_group(call.requester)
        return bool(call.latest.refusal) and self.policy.rules_hang_on_unread_group(
            call.requester, call.tool, call.is_action
        )

    def _ask_again(self, call: Call, had_card: bool) -> Call | None:
        """Put a ready call back to wait for votes.

        A call that now needs its first card is held to the bounds of a new one.
        """
        if not had_card and (obstacle := obstacle_to(self.tx, self.policy, call)):
            endings.tell_requester(self.tx, [TurnedAway(call, obstacle.told)])
            self._change(Change.DROP, replace(call, result=obstacle.why, preview=""))
            return None
        return self._change(Change.ASK_AGAIN, self._to_wait(call))

    def _to_wait(self, call: Call) -> Call:
        """The call as it is stored while it waits.

        What people approve is started once, even if its tool is repeatable.
        """
        remind_at = self.tx.now + (call.expires_at - self.tx.now) * _REMIND_AFTER
        return replace(call, repeatable=False, checks=0, due_at=remind_at, decided_by="", decided_at=0)

    def _unknowns(self, call: Call) -> Mapping[str, Json]:
        """The open unknowns, and those that the call was already found to repeat, which may since have happened."""
        still_open = calls.arguments_of_unresolved(self.tx, call.tool, call.is_action)
        return {other: json.loads(call.arguments) for other in call.latest.repeats_unknown} | still_open

    def _change(self, change: Change, call: Call) -> Call | None:
        return change_state(self.tx, self.policy, change, call)
