"""What other layers can ask of the gate. Each operation checks for itself whether it is allowed.

An operation that takes a `Call` is used under the lock of its chat. One that takes an id takes that lock itself.
"""

from collections.abc import Collection
from dataclasses import dataclass, replace
from enum import Enum, auto
from typing import Literal, assert_never

from bot.core.abilities import abilities_of
from bot.core.call import Call, CallState
from bot.core.credentials import masked_call
from bot.core.outgoing import Verb
from bot.core.records import Person, Route
from bot.core.redaction import Redactor
from bot.core.visible import who
from bot.gate import cards, endings, notices, second_factor, trail
from bot.gate.judging import Checked, Judge
from bot.gate.policies import Policies
from bot.gate.states import Change, change_state
from bot.policy import votes
from bot.policy.policy import Policy
from bot.policy.votes import Objection
from bot.store import audit, calls, chats, copies, erasure, requests
from bot.store import cards as stored_cards
from bot.store.base import Transaction
from tools._host import Tool, Toolbox

Vote = Literal[Verb.APPROVE, Verb.DENY, Verb.CANCEL]
Resolution = Literal[Verb.IT_HAPPENED, Verb.IT_DID_NOT]
PERMITTED = "permitted"
"""The result of an action that was let start, and whose program will not say how it ended."""


class Ending(Enum):
    """What is known of a try that has ended."""

    SUCCEEDED = auto()
    HAD_NO_EFFECT = auto()
    IN_DOUBT = auto()


@dataclass(frozen=True)
class Gate:
    """Decides whether calls may run, and makes every change to them. All its work is in the caller's transaction."""

    policies: Policies
    toolbox: Toolbox
    redact: Redactor

    def policy(self, tx: Transaction) -> Policy:
        return self.policies.current(tx)

    def judge(self, tx: Transaction) -> Judge:
        return Judge(tx, self.policy(tx), self.toolbox)

    def admits(self, tx: Transaction, account: str, route: Route) -> bool:
        """Whether this account may use the bot in that chat."""
        return self.judge(tx).admits(account, route)

    def tools_for(self, tx: Transaction, account: str) -> list[Tool]:
        """The tools to offer this person: all but those that the policy always refuses them."""
        policy = self.policy(tx)
        toolbox = self.toolbox
        return [
            tool
            for tool in toolbox.offered()
            if toolbox.is_exempt_from_policy(tool.name) or policy.may_ever_call(account, tool.name)
        ]

    # Asking

    def submit(self, tx: Transaction, *batch: Call) -> None:
        """Store calls that have been through validation, with their first verdicts, and ask whoever must approve."""
        one_of_each_tool: dict[str, Call] = {}
        judge = self.judge(tx)
        for call in batch:
            if not call.was_valid:
                self._change(tx, Change.REJECT, call)
            elif (stored := judge.judge_new(call)) and stored.state is CallState.WAITING:
                one_of_each_tool[call.tool] = stored
        endings.report_turned_away(tx, judge.policy, judge.turned_away)
        for call in one_of_each_tool.values():
            cards.offer_all(tx, call)

    def show_preview(self, tx: Transaction, call_id: str, preview: str, failure: str = "") -> None:
        """Send the cards that waited for a call's preview. If that could not be made, nobody is asked."""
        call = calls.get(tx, call_id)
        if call is None or call.state is not CallState.WAITING or call.awaits_votes:
            return
        shown = replace(call, preview=preview, checks=0)
        if failure:
            self.drop(tx, call, failure)
        elif calls.update(tx, shown):
            audit.record(tx, "previewed", shown, preview=masked_call(shown).preview)
            cards.invite(tx, self.policy(tx), shown)
        cards.offer_all(tx, call)

    def card_refused(self, tx: Transaction, card_id: str, call_id: str) -> None:
        """A platform would not deliver a copy of a card. If no approver has one, the call fails."""
        call = calls.lock(tx, call_id)
        policy = self.policy(tx)
        refused = stored_cards.mark_undelivered(tx, card_id)
        if call is None or refused is None or not call.has_cards:
            return
        cards.replace_refused(tx, policy, call, refused)
        if call.escalates_at:
            return  # Its cover may yet be reached.
        if call.awaits_votes and not notices.report_unreached_approvers(tx, policy, call):
            self.drop(tx, call, "no admin could be reached to approve it")
            chats.wake(tx, call.chat)

    # Deciding

    def vote(
        self, tx: Transaction, vote: Vote, call_id: str, person: Person, reason: str = "", code: str = ""
    ) -> Objection | None:
        """Approve, deny or cancel. A button proves nothing, so all is checked here. Returns why it does not count."""
        call = calls.lock(tx, call_id)
        if call is None or not call.quorums:
            return Objection.NO_SUCH_REQUEST
        if objection := self._objection(tx, vote, call, person.account):
            if objection is Objection.HAS_EXPIRED:
                chats.wake(tx, call.chat)  # The press may have come ahead of the sweep.
            return self.refuse_press(tx, call, person, vote, objection)
        with_code = vote is Verb.APPROVE and self._must_give_code(tx, call, person.account)
        if with_code and (objection := self._take_code(tx, call, person, vote, code)):
            return objection
        chats.wake(tx, call.chat)
        match vote:
            case Verb.APPROVE:
                audit.record(tx, "voted", call, person.account, vote=vote, name=person.name, with_code=with_code)
                calls.add_vote(tx, call.id, person, with_code)
                if self.judge(tx).judge_again(call) == call:
                    cards.update(tx, call)  # Only the count has changed.
            case Verb.DENY:
                audit.record(tx, "voted", call, person.account, vote=vote, name=person.name)
                self._change(tx, Change.DENY, _decided(tx, replace(call, result=reason), person), person)
            case Verb.CANCEL:
                self.withdraw(tx, call, person)
            case _:
                assert_never(vote)
        return None

    def approve_all(self, tx: Transaction, offer: str, person: Person) -> Objection | None:
        """Vote for each call that the offer listed, unless it has since come to need a look of its own."""
        objections: list[Objection | None] = []
        for call_id in stored_cards.calls_in_offer(tx, offer):
            if (call := calls.lock(tx, call_id)) and cards.is_routine(call):
                objections.append(self.vote(tx, Verb.APPROVE, call.id, person))
            elif call and call.awaits_votes and votes.takes_codes(call):
                objections.append(Objection.CODE_NEEDED)
        if None in objections:
            return None  # At least one vote counted.
        return next(iter(objections), Objection.NO_SUCH_REQUEST)

    def withdraw(self, tx: Transaction, call: Call, by: Person) -> bool:
        """Take a call back. False if it is over, or runs and could be left with half an effect."""
        change = Change.CUT_SHORT if call.state is CallState.RUNNING else Change.WITHDRAW
        return bool(self._change(tx, change, _decided(tx, call, by), by))

    def abandon(self, tx: Transaction, unsettled: Collection[Call], by: Person) -> list[Call]:
        """Withdraw the calls of an origin that is gone. Returns those that are left to finish."""
        left = [call for call in unsettled if not self.withdraw(tx, call, by)]
        for call in left:
            calls.abandon(tx, call.id)
        return left

    def expire(self, tx: Transaction, call: Call) -> None:
        self._change(tx, Change.EXPIRE, call)

    def escalate(self, tx: Transaction, call: Call) -> None:
        """Let a rule's cover fill its empty seats, and give them the card. The seats stay as many as they were."""
        escalated = call.with_cover
        if escalated == call or not call.awaits_votes or not calls.update(tx, escalated):
            return
        audit.record(tx, "escalated", escalated, to=escalated.cover, rule=escalated.latest.rule)
        judge = self.judge(tx)
        if judge.judge_again(escalated) == escalated:
            cards.update(tx, escalated)
            cards.invite(tx, judge.policy, escalated)

    def drop(self, tx: Transaction, call: Call, why: str) -> None:
        """Fail a call that has not started."""
        self._change(tx, Change.DROP, replace(call, result=why))

    def review(self, tx: Transaction) -> None:
        """Hold all that is still to be decided or started to the present rules and people, which may have changed."""
        locked = set(self.lock_unstarted(tx))
        judge = self.judge(tx)
        # In order of arrival, as a new limit must count the earlier ones first.
        for call in calls.unstarted(tx):
            if call.chat not in locked or (call.state is CallState.WAITING and tx.now >= call.expires_at):
                continue
            if judge.judge_again(call) != call:
                chats.wake(tx, call.chat)
            elif call.state is CallState.WAITING:
                cards.follow_approvers(tx, judge.policy, call)
        for call in calls.unresolved(tx):
            if call.chat in locked:
                cards.invite(tx, judge.policy, call)

    def lock_unstarted(self, tx: Transaction) -> list[str]:
        """Lock the chats that `review` works on, and return them. All at once, as the audit trail's lock comes last."""
        served = filter(self.policy(tx).serves, calls.chats_with_unstarted_or_unresolved(tx))
        return [chats.lock(tx, chat).id for chat in served]

    # Running

    def start(self, tx: Transaction, call: Call, checked: Checked | None = None) -> Call | None:
        """Judge a ready call once more, and record its start. None if it may not start.

        The commit must come before the tool: after a crash it is the only sign that the tool may have run.
        """
        if call.state is not CallState.READY:
            return None
        judge = self.judge(tx)
        ready = judge.judge_again(call, checked)
        if ready is None:
            return None
        tool = None if call.is_action else self.toolbox.find(call.tool)
        idempotent = bool(tool and tool.idempotent and not ready.is_harmless)
        ready = replace(ready, idempotent=idempotent, checks=0, started_at=tx.now, due_at=judge.report_due(ready))
        detail = {"arguments": checked.arguments} if checked and checked.has_more_than(call) else {}
        return change_state(tx, judge.policy, Change.START, ready, None, **detail)

    def start_action(self, tx: Transaction, call: Call, start_key: str) -> bool:
        """Whether a program may act now. Only the holder of one start key is ever told so, and only until its end."""
        if not call.is_action:
            return False
        if call.state is CallState.RUNNING:
            return requests.was_started_with(tx, call.id, start_key) and not copies.is_marked(tx)
        chats.wake(tx, call.chat)
        if call.state is CallState.READY and tx.now >= call.due_at:
            self.expire(tx, call)
        elif running := self.start(tx, call):
            requests.note_start(tx, call.id, start_key)
            if not call.origin.terms.reports:
                self.finish(tx, running, Ending.SUCCEEDED, PERMITTED)
            return True
        return False

    def try_later(self, tx: Transaction, call: Call, what_went_wrong: str, seconds: float) -> None:
        """Let a call rest after a bad try. A harmless one will be judged afresh. Any other may have run, and stays."""
        later = replace(call, due_at=tx.now + seconds)
        if not self._change(tx, Change.START_AFRESH, later):
            calls.update(tx, replace(later, result=what_went_wrong))

    def send_again(self, tx: Transaction, call: Call, what_went_wrong: str) -> Call | None:
        """Record another try of a call that may have run. None if there may be no other."""
        call = replace(call, result="", due_at=0)
        detail = {"attempt": call.attempts + 1, "after": what_went_wrong}
        return change_state(tx, self.policy(tx), Change.SEND_AGAIN, call, None, **detail)

    def finish(self, tx: Transaction, call: Call, ending: Ending, result: str) -> bool:
        """Record how a running call ended. False if it was not running."""
        call = replace(call, result=result)
        match ending:
            case Ending.SUCCEEDED:
                ended = self._change(tx, Change.SUCCEED, call)
            case Ending.HAD_NO_EFFECT:
                doubtful = replace(call, result=f"an earlier try may have taken effect, and the last said: {result}")
                ended = self._change(tx, Change.FAIL, call) or self._change(tx, Change.LOSE_TRACK, doubtful)
            case Ending.IN_DOUBT:
                ended = self._change(tx, Change.FAIL if call.is_harmless else Change.LOSE_TRACK, call)
        if ended and ended.state is CallState.UNKNOWN:
            notices.report_unknown(tx, ended)
            self._warn_of_repeats(tx, ended)
        elif ended and ended.audited and calls.is_abandoned(tx, call.id):
            notices.report_late_outcome(tx, ended)
        elif ended and not ended.audited and not ended.is_harmless:
            erasure.erase_leftover(tx, call.id)
        return bool(ended)

    # Unknown outcomes

    def close_restored(self, tx: Transaction, call: Call, why: str) -> None:
        """End a call that was unsettled in a restored copy of the store. It may have run since the copy was made."""
        call = replace(call, result=why)
        if call.state is CallState.RUNNING:
            change = Change.FAIL if call.is_harmless else Change.LOSE_TRACK
        elif call.is_harmless or call.origin.asks_for_access:  # Access is only in the store, so it was undone too.
            change = Change.DROP
        else:
            change = Change.RESTORE
        if (closed := self._change(tx, change, call)) and closed.state is CallState.UNKNOWN:
            notices.report_unknown(tx, closed)

    def resolve(
        self, tx: Transaction, resolution: Resolution, call_id: str, person: Person, code: str = ""
    ) -> Objection | None:
        """Take a person's word on whether a call with an unknown outcome took effect. Returns why it does not count."""
        call = calls.lock(tx, call_id)
        if call is None or not call.audited:
            return Objection.NO_SUCH_REQUEST
        if objection := votes.objection_to_resolution(self.policy(tx), call, person.account):
            return self.refuse_press(tx, call, person, resolution, objection)
        with_code = (
            votes.resolution_needs_code(self.policy(tx), call) and not abilities_of(person.account).decides_alone
        )
        if with_code and (objection := self._take_code(tx, call, person, resolution, code)):
            return objection
        match resolution:
            case Verb.IT_HAPPENED:
                change = Change.CONFIRM
                outcome = CallState.DONE
                finding = "it did take effect"
            case Verb.IT_DID_NOT:
                change = Change.RULE_OUT
                outcome = CallState.FAILED
                finding = "it had no effect"
        result = f"An approver has checked, and {finding}. Its outcome was unknown, because: {call.result}"
        call = replace(call, result=result, resolved_by=who(person))
        if resolved := change_state(tx, self.policy(tx), change, call, person, outcome=outcome, name=person.name):
            notices.report_resolution(tx, resolved)
        return None

    def _warn_of_repeats(self, tx: Transaction, unknown: Call) -> None:
        """Judge again each call that waits and would repeat this one, so that its cards say so."""
        judge = self.judge(tx)
        for other in calls.waiting_to_call(tx, unknown.tool) if unknown.audited else ():
            if judge.policy.serves(other.chat) and judge.would_repeat(other, unknown):
                current = calls.lock(tx, other.id)
                if current and current.state is CallState.WAITING and judge.judge_again(current) != current:
                    chats.wake(tx, current.chat)

    def _must_give_code(self, tx: Transaction, call: Call, account: str) -> bool:
        """Whether an approval needs a code. Someone who can give none may still fill a seat that asks for none."""
        policy = self.policy(tx)
        if not votes.takes_codes(call):
            return False
        asks = [seats.second_factor for seats in votes.seats_left_to(policy, call, account, calls.voters(tx, call.id))]
        return all(asks) or (any(asks) and second_factor.can_give_code(tx, policy, account))

    def _take_code(self, tx: Transaction, call: Call, person: Person, verb: Verb, code: str) -> Objection | None:
        objection = second_factor.take_code(tx, self.policy(tx), person.account, code)
        if objection is None or objection is Objection.CODE_NEEDED:  # Asking for a code refuses nothing.
            return objection
        return self.refuse_press(tx, call, person, verb, objection)

    def _objection(self, tx: Transaction, vote: Vote, call: Call, account: str) -> Objection | None:
        match vote:
            case Verb.APPROVE:
                return votes.objection_to_approval(self.policy(tx), call, account, calls.voters(tx, call.id), tx.now)
            case Verb.DENY:
                return votes.objection_to_denial(self.policy(tx), call, account, tx.now)
            case Verb.CANCEL:
                return votes.objection_to_cancelling(call, account, tx.now)

    def refuse_press(self, tx: Transaction, call: Call, person: Person, verb: Verb, objection: Objection) -> Objection:
        """Record a press that does not count, and return why."""
        is_known = person.account == call.requester or bool(self.policy(tx).roles_of(person.account))
        trail.record_refused_press(tx, call, person.account, verb, objection, is_stranger=not is_known)
        return objection

    def _change(self, tx: Transaction, change: Change, call: Call, actor: Person | None = None) -> Call | None:
        return change_state(tx, self.policy(tx), change, call, actor)


def _decided(tx: Transaction, call: Call, by: Person) -> Call:
    return replace(call, decided_by=who(by), decided_at=tx.now)
