"""Every change of a call's state. Each is made under its chat's lock, in one transaction with its audit entry."""

import json
from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Any

from bot.core.records import API, Call, CallState, Card, Person, Route, new_id, route_to
from bot.core.redaction import Redactor
from bot.core.texts import words
from bot.core.visible import who
from bot.gate import cards
from bot.gate.obstacles import obstacle_to
from bot.gate.policies import Policies
from bot.policy import votes
from bot.policy.file import seconds
from bot.policy.policy import Policy
from bot.policy.verdict import Facts, judge
from bot.store import audit, calls, chats, limits, people
from bot.store import cards as stored_cards
from bot.store import policy as stored_policy
from bot.store.base import CallEnded, Transaction
from bot.store.codec import VERDICT
from tools._host import Tool, Toolbox

_REMIND_AFTER = 0.75
"""Of the time until expiry."""


@dataclass(frozen=True)
class Gate:
    policies: Policies
    toolbox: Toolbox
    redact: Redactor

    def policy(self, tx: Transaction) -> Policy:
        return self.policies.current(tx)

    def admits(self, tx: Transaction, account: str, route: Route) -> bool:
        return self.policy(tx).admits(account, route) or people.access_of(tx, account) == "granted"

    def tools_for(self, tx: Transaction, account: str) -> list[Tool]:
        """Without those that this person can never call."""
        policy, toolbox = self.policy(tx), self.toolbox
        return [t for t in toolbox.offered() if toolbox.is_machinery(t.name) or policy.may_ever_call(account, t.name)]

    def facts(self, tx: Transaction, call: Call) -> Facts:
        is_tool = not call.is_action
        return Facts(
            now=tx.now,
            tool=self.toolbox.find(call.tool) if is_tool else None,
            has_access=self.admits(tx, call.requester, call.origin.route),
            machinery=is_tool and self.toolbox.is_machinery(call.tool),
            grants=lambda: stored_policy.grants_for(tx, call.chat, call.tool),
            total=lambda limit, pers: limits.total(tx, call.id, limit.counter, pers, seconds(limit.window)),
        )

    def submit(self, tx: Transaction, *batch: Call) -> None:
        """Store calls that have been through validation, with their first verdicts, and ask whoever must approve."""
        waiting = {call.tool: call for call in batch if self._submit(tx, call)}
        for call in waiting.values():
            cards.offer_all(tx, call)

    def show_preview(self, tx: Transaction, call_id: str, preview: str, failure: str = "") -> None:
        """A call's cards wait for this. If the preview could not be made, nobody is asked."""
        call = calls.get(tx, call_id)
        if call is None or call.state is not CallState.WAITING or call.has_cards:
            return
        if failure:
            self.settle(tx, call, CallState.FAILED, failure)
        elif calls.update(tx, call, shown := replace(call, preview=preview)):
            audit.record(tx, "previewed", shown, preview=preview)
            cards.invite(tx, self.policy(tx), shown)
        cards.offer_all(tx, call)

    def decide(self, tx: Transaction, verb: str, call_id: str, person: Person, reason: str = "") -> str:
        """Approve, deny or cancel. A button proves nothing, so all is checked here. Returns the name of a text."""
        call = calls.lock(tx, call_id)
        if call is None or not call.quorums:
            return "no_such_request"
        chats.wake(tx, call.chat)
        if objection := votes.objection(self.policy(tx), call, verb, person.account, calls.voters(tx, call.id), tx.now):
            audit.record(tx, "press_refused", call, person.account, pressed=verb, reason=objection)
            return objection
        if verb == "cancel":
            self.settle(tx, call, CallState.WITHDRAWN, by=person)
            return "was_withdrawn"
        audit.record(tx, "voted", call, person.account, vote=verb, name=person.name)
        if verb == "deny":
            self.settle(tx, call, CallState.DENIED, reason, by=person)
            return "was_denied"
        calls.add_vote(tx, call.id, person)
        if self._judge_again(tx, call) == call:
            cards.update(tx, call)
        return "vote_counted"

    def approve_all(self, tx: Transaction, offer: str, person: Person) -> str:
        """A vote on each call that the offer listed, unless it has since come to need a look of its own."""
        listed = filter(None, (calls.lock(tx, call) for call in stored_cards.calls_in_offer(tx, offer)))
        outcomes = [self.decide(tx, "approve", call.id, person) for call in listed if cards.is_routine(call)]
        return "vote_counted" if "vote_counted" in outcomes else next(iter(outcomes), "no_such_request")

    def start(self, tx: Transaction, call: Call, tool_approvals: int | None = None) -> Call | None:
        """None if it may not start. The commit comes before the tool: after a crash it is the only sign of it."""
        if call.is_action and tx.now >= call.due_at:
            self.settle(tx, call, CallState.EXPIRED)
            return None
        ready = self._judge_again(tx, call, tool_approvals)
        if ready is None or ready.state is not CallState.READY:
            return None
        running = replace(ready, state=CallState.RUNNING, attempts=ready.attempts + 1, due_at=self._due(tx, ready))
        if not calls.update(tx, ready, running):
            return None
        if running.audited:
            audit.record(tx, "started", running)
            limits.start(tx, running.id)
        if running.is_action:
            cards.update(tx, running)
        return running

    def settle(self, tx: Transaction, call: Call, state: CallState, result: str = "", by: Person | None = None) -> None:
        """Give a call its final state, unless it has moved on since it was read."""
        settled = replace(call, state=state, result=result)
        if by or state is CallState.WITHDRAWN:
            settled = replace(settled, decided_by=who(by) if by else "", decided_at=tx.now)
        if not calls.update(tx, call, settled):
            return
        tx.facts.append(CallEnded(settled))
        if call.origin.route.platform == API:
            chats.wake(tx, call.chat)
        if call.audited:
            audit.record(tx, state, call, by.account if by else "", **({"result": result} if result else {}))
            # A program that was let start may have acted, whatever it reports.
            acted = call.is_action and call.state is CallState.RUNNING
            limits.release(tx, call.id, took_effect=acted or state in (CallState.DONE, CallState.UNKNOWN))
            cards.update(tx, settled)
        if state is CallState.UNKNOWN:
            cards.report_unknown(tx, settled)
        elif call.audited and call.state is CallState.RUNNING and calls.is_abandoned(tx, call.id):
            cards.report_late_outcome(tx, settled)

    def withdraw(self, tx: Transaction, unsettled: Collection[Call], by: Person) -> list[Call]:
        """Their origin is gone. Returns those left to finish, because cutting them short could leave half an effect."""
        left = [call for call in unsettled if call.state is CallState.RUNNING and not call.repeatable]
        for call in unsettled:
            if call in left:
                calls.abandon(tx, call.id)
            else:
                self.settle(tx, call, CallState.WITHDRAWN, by=by)
        return left

    def review(self, tx: Transaction) -> None:
        """Judge all that has not started by the present rules and people, which may have changed."""
        locked, policy = set(self.lock_unstarted(tx)), self.policy(tx)
        for call in calls.unstarted(tx):  # In order of arrival, as a new limit must count the earlier ones first.
            if call.chat not in locked or (call.state is CallState.WAITING and tx.now >= call.expires_at):
                continue
            if self._judge_again(tx, call) != call:
                chats.wake(tx, call.chat)
            elif call.state is CallState.WAITING:
                cards.invite(tx, policy, call)
                if not all(votes.may_approve(policy, call, voter.account) for voter in calls.voters(tx, call.id)):
                    cards.update(tx, call)

    def lock_unstarted(self, tx: Transaction) -> list[str]:
        """The chats with calls that have not started. All are locked at once, as the audit trail's lock comes last."""
        return [chats.lock(tx, chat).id for chat in filter(self.policy(tx).serves, calls.chats_with_unstarted(tx))]

    def card_refused(self, tx: Transaction, card: Card, call_id: str) -> None:
        """A platform would not deliver a copy. If that leaves too few approvers who know, the requester is told."""
        call, policy = calls.lock(tx, call_id), self.policy(tx)
        stored_cards.mark_undelivered(tx, card.id)
        if not call or call.state is not CallState.WAITING:
            return
        if card.can_cancel and card.route.asker and not card.route.private:
            cards.post(tx, call, Card(new_id(), route_to(call.requester), card.language, False, can_cancel=True))
        say, reached = words(call.origin.sender.language), votes.tally(policy, call, cards.reached(tx, policy, call))
        if not reached.missing:
            return
        if reached.filled:
            text = say.too_few_reached.format(tool=call.tool, needed=reached.needed, count=reached.filled)
        elif any(copy.can_decide for copy in cards.delivered(tx, call)):
            text = say.unreachable_in_group
        else:
            text = say.unreachable.format(tool=call.tool)
            self.settle(tx, call, CallState.FAILED, "no admin could be reached to approve it")
            chats.wake(tx, call.chat)
        cards.tell_requester(tx, call, text)

    def _submit(self, tx: Transaction, call: Call) -> bool:
        """True if it waits for approval."""
        if call.state is CallState.FAILED:
            calls.add(tx, call)
            tx.facts.append(CallEnded(call))
            return False
        policy = self.policy(tx)
        verdict = judge(call, policy, self.facts(tx, call))
        call = replace(call, verdict=verdict, latest=verdict, expires_at=tx.now + policy.settings.bot_approval_timeout)
        obstacle = obstacle_to(tx, policy, call) if call.audited and not verdict.refusal else ""
        call = _waiting(call, tx.now) if call.quorums else replace(call, due_at=self._due(tx, call))
        calls.add(tx, call)
        if call.audited:
            _record_request(tx, policy, call)
        if verdict.refusal:
            cards.report_refusal(tx, call)
            self.settle(tx, call, CallState.DENIED, verdict.refusal)
        elif obstacle:
            self.settle(tx, replace(call, preview=""), CallState.FAILED, obstacle)
        else:
            limits.hold(tx, call)
            cards.invite(tx, policy, call)
            return bool(call.quorums)
        return False

    def _due(self, tx: Transaction, call: Call) -> float:
        """The bot takes a call's next step at once. A program has as long for each as the approvers had."""
        return tx.now + self.policy(tx).settings.bot_approval_timeout if call.is_action else 0

    def _judge_again(self, tx: Transaction, old: Call, tool_approvals: int | None = None) -> Call | None:
        """Put a call that has not started in the state that its verdicts and votes call for. None if it is over."""
        policy, facts = self.policy(tx), self.facts(tx, old)
        tool = facts.tool
        if tool_approvals is None:  # A function is asked only before the start, and outside any transaction.
            tool_approvals = tool.approvals if tool and not callable(tool.approvals) else old.tool_approvals
        call = replace(old, tool_approvals=tool_approvals)
        latest = judge(call, policy, facts)
        call = replace(call, latest=latest)
        if old.audited and not call.audited:
            call = replace(call, latest=replace(latest, loosened=True))
        if not latest.refusal and votes.needs_a_name(call):
            call = replace(call, latest=replace(latest, refusal="it now needs approval, and was asked for anonymously"))
        if call.latest.refusal:
            _record_verdict(tx, policy, old, call)
            self.settle(tx, call, CallState.WITHDRAWN, call.latest.refusal)
            return None
        voters = calls.voters(tx, call.id) if call.quorums else []
        if votes.tally(policy, call, (voter.account for voter in voters)).missing:
            call = call if call.state is CallState.WAITING else _waiting(call, tx.now)
        elif call.state is CallState.WAITING:
            voters = votes.counted(policy, call, voters)
            names = ", ".join(map(who, voters))
            call = replace(call, state=CallState.READY, due_at=self._due(tx, call), decided_by=names, decided_at=tx.now)
        if call == old:
            return call
        if not calls.update(tx, old, call):
            return None
        limits.hold(tx, call)
        if call.latest != old.latest or (old.state, call.state) == (CallState.READY, CallState.WAITING):
            _record_verdict(tx, policy, old, call)
        if (old.state, call.state) == (CallState.WAITING, CallState.READY) and call.quorums:
            audit.record(tx, "approved", call, by=[voter.account for voter in voters])
        cards.update(tx, call)
        if call.state is CallState.WAITING:
            cards.invite(tx, policy, call)
        return call


def _waiting(call: Call, now: float) -> Call:
    """What people approve runs once, whatever its tool says of itself."""
    remind_at = now + (call.expires_at - now) * _REMIND_AFTER
    return replace(call, state=CallState.WAITING, repeatable=False, due_at=remind_at, decided_by="", decided_at=0)


def _record_verdict(tx: Transaction, policy: Policy, old: Call, call: Call) -> None:
    if old.audited:
        audit.record(tx, "judged_again", call, **_verdict_detail(policy, call))
    elif call.audited:
        _record_request(tx, policy, call)


def _record_request(tx: Transaction, policy: Policy, call: Call) -> None:
    detail = {"arguments": json.loads(call.arguments), "name": call.origin.sender.name, "origin": call.origin.kind}
    detail |= {"reason": call.origin.message} if call.is_action else {}
    known = {"tool_approvals": call.tool_approvals, "exposed": bool(call.exposure)}
    audit.record(tx, "requested", call, call.requester, **detail, **known, **_verdict_detail(policy, call))


def _verdict_detail(policy: Policy, call: Call) -> dict[str, Any]:
    verdict = json.loads(VERDICT.dump(call.latest))
    said = {name: value for name, value in verdict.items() if value}
    return {"needed": votes.tally(policy, call, ()).needed, "verdict": said, "policy": policy.digest}
