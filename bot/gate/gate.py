"""Every change of a call's state. Each is made under its chat's lock, in one transaction with its audit entry."""

import json
from collections.abc import Collection
from dataclasses import dataclass, replace

from bot.core.records import Call, CallState, Card, Person, Route, new_id, route_to
from bot.core.texts import English, words
from bot.core.visible import who
from bot.gate import cards, votes
from bot.gate.policy import Policy
from bot.gate.toolbox import Toolbox
from bot.gate.verdict import Facts, judge
from bot.store import audit, calls, chats, people
from bot.store import cards as stored_cards
from bot.store.base import CallEnded, Transaction

MOST_WAITING = 10
"""For each person."""
LONGEST_FOR_APPROVAL = 40_000
"""Characters of arguments. Nobody can be said to have checked more."""
_REMIND_AFTER = 0.75
"""Of the time until expiry."""
_REPEATS = {
    CallState.WAITING: "is already waiting for approval",
    CallState.READY: "is already approved and about to run",
    CallState.RUNNING: "is already running",
    CallState.DENIED: "was just denied",
    CallState.UNKNOWN: "may already have taken effect",
}


@dataclass(frozen=True)
class Gate:
    _policy: Policy
    toolbox: Toolbox

    def policy(self, tx: Transaction) -> Policy:
        return self._policy

    def admits(self, tx: Transaction, account: str, route: Route) -> bool:
        return self.policy(tx).admits(account, route) or people.access_of(tx, account) == "granted"

    def submit(self, tx: Transaction, call: Call) -> None:
        """Store a call that has been through validation, with its first verdict, and ask whoever must approve it."""
        if call.state is CallState.FAILED:
            calls.add(tx, call)
            tx.facts.append(CallEnded(call.tool, call.state))
            return
        policy = self.policy(tx)
        verdict = judge(call, policy, self._facts(tx, call))
        call = replace(call, verdict=verdict, latest=verdict, expires_at=tx.now + policy.settings.bot_approval_timeout)
        obstacle = _obstacle(tx, policy, call) if call.quorums else ""
        if call.quorums:
            call = _waiting(call, tx.now)
        calls.add(tx, call)
        if call.audited:
            _record_request(tx, policy, call)
        if verdict.refusal or obstacle:
            self.settle(
                tx, call, CallState.DENIED if verdict.refusal else CallState.FAILED, verdict.refusal or obstacle
            )
        elif call.quorums:
            cards.invite(tx, policy, call)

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
        audit.record(tx, "voted", call, person.account, vote=verb)
        if verb == "deny":
            self.settle(tx, call, CallState.DENIED, reason, by=person)
            return "was_denied"
        calls.add_vote(tx, call.id, person)
        if self._judge_again(tx, call) == call:
            cards.update(tx, call)
        return "vote_counted"

    def start(self, tx: Transaction, call: Call, tool_approvals: int | None = None) -> Call | None:
        """None if it may not start. The commit comes before the tool: after a crash it is the only sign of it."""
        ready = self._judge_again(tx, call, tool_approvals)
        if ready is None or ready.state is not CallState.READY:
            return None
        running = replace(ready, state=CallState.RUNNING, attempts=ready.attempts + 1)
        if not calls.update(tx, ready, running):
            return None
        if running.audited:
            audit.record(tx, "started", running)
        return running

    def settle(self, tx: Transaction, call: Call, state: CallState, result: str = "", by: Person | None = None) -> None:
        """Give a call its final state, unless it has moved on since it was read."""
        settled = replace(call, state=state, result=result)
        if by or state is CallState.WITHDRAWN:
            settled = replace(settled, decided_by=who(by) if by else "", decided_at=tx.now)
        if not calls.update(tx, call, settled):
            return
        tx.facts.append(CallEnded(call.tool, state))
        if call.audited:
            audit.record(tx, state, call, by.account if by else "", **({"result": result} if result else {}))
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
        policy = self.policy(tx)
        for chat in filter(policy.serves, calls.chats_with_unstarted(tx)):
            chats.lock(tx, chat)
            for call in calls.unsettled(tx, chat):
                if call.state is CallState.RUNNING or (call.state is CallState.WAITING and tx.now >= call.expires_at):
                    continue
                if self._judge_again(tx, call) != call:
                    chats.wake(tx, chat)
                elif call.state is CallState.WAITING:
                    cards.invite(tx, policy, call)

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

    def _facts(self, tx: Transaction, call: Call) -> Facts:
        return Facts(self.admits(tx, call.requester, call.origin.route))

    def _judge_again(self, tx: Transaction, old: Call, tool_approvals: int | None = None) -> Call | None:
        """Put a call that has not started in the state that its verdicts and votes call for. None if it is over."""
        policy, tool = self.policy(tx), self.toolbox.find(old.tool)
        if tool_approvals is None:  # A function is asked only before the start, and outside any transaction.
            tool_approvals = tool.approvals if tool and not callable(tool.approvals) else old.tool_approvals
        call = replace(old, tool_approvals=tool_approvals)
        latest = judge(call, policy, self._facts(tx, call))
        if latest.refusal:
            self.settle(tx, old, CallState.WITHDRAWN, latest.refusal)
            return None
        call = replace(call, latest=latest)
        voters = calls.voters(tx, call.id) if call.quorums else []
        if votes.tally(policy, call, (voter.account for voter in voters)).missing:
            call = call if call.state is CallState.WAITING else _waiting(call, tx.now)
        elif call.state is CallState.WAITING:
            voters = votes.counted(policy, call, voters)
            names = ", ".join(map(who, voters))
            call = replace(call, state=CallState.READY, due_at=0, decided_by=names, decided_at=tx.now)
        if call == old:
            return call
        if not calls.update(tx, old, call):
            return None
        if call.audited and not old.audited:
            _record_request(tx, policy, call)
        elif call.audited and (latest != old.latest or (old.state, call.state) == (CallState.READY, CallState.WAITING)):
            audit.record(tx, "judged_again", call, needed=votes.tally(policy, call, ()).needed)
        if (old.state, call.state) == (CallState.WAITING, CallState.READY):
            audit.record(tx, "approved", call, by=[voter.account for voter in voters])
        cards.update(tx, call)
        if call.state is CallState.WAITING:
            cards.invite(tx, policy, call)
        return call


def _waiting(call: Call, now: float) -> Call:
    """What people approve runs once, whatever its tool says of itself."""
    remind_at = now + (call.expires_at - now) * _REMIND_AFTER
    return replace(call, state=CallState.WAITING, repeatable=False, due_at=remind_at, decided_by="", decided_at=0)


def _record_request(tx: Transaction, policy: Policy, call: Call) -> None:
    needed = votes.tally(policy, call, ()).needed
    audit.record(tx, "requested", call, call.requester, arguments=json.loads(call.arguments), needed=needed)


def _obstacle(tx: Transaction, policy: Policy, call: Call) -> str:
    """Why it would be pointless to ask anyone, or "". The requester is told too, where they can act on it."""
    if len(call.arguments) > LONGEST_FOR_APPROVAL:
        return f"the arguments are over {LONGEST_FOR_APPROVAL} characters, too long for an admin to check"
    wanted = json.loads(call.arguments)
    # Only a new origin, such as a person's next message, can ask again for what was denied or may have happened.
    for other in (*calls.unsettled(tx, call.chat), *calls.of_origin(tx, call.origin.id)):
        if other.state in _REPEATS and other.tool == call.tool and json.loads(other.arguments) == wanted:
            return f"the same call {_REPEATS[other.state]}, so it was not requested again"
    waiting = len(calls.waiting_for(tx, call.requester))
    if reason := _cannot_be_approved(policy, call, waiting, words("en")):
        cards.tell_requester(tx, call, _cannot_be_approved(policy, call, waiting, words(call.origin.sender.language)))
    return reason


def _cannot_be_approved(policy: Policy, call: Call, waiting: int, say: English) -> str:
    if call.origin.anonymous and not all(seats.self_approval for seats in call.seats):
        return say.no_anonymous.format(tool=call.tool)  # It could be an approver, who would then approve it.
    possible = votes.tally(policy, call, votes.all_approvers(policy, call))
    if possible.missing:
        text = say.too_few_admins if possible.filled else say.no_admin
        text = text.format(tool=call.tool, needed=possible.needed, count=possible.filled)
        barred = votes.may_deny(policy, call, call.requester) and not votes.may_approve(policy, call, call.requester)
        return f"{text} {say.no_other_admin}" if barred else text
    return say.too_many_requests.format(tool=call.tool, count=waiting) if waiting >= MOST_WAITING else ""
