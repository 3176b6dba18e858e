"""Approve, Deny and Cancel. A button proves nothing: authority and expiry are checked here, at the press."""

from bot.chat.approvals import Approvals, locked_call
from bot.chat.cards import Cards
from bot.chat.policy import Policy
from bot.core.records import Call, CallState, Person
from bot.core.texts import words
from bot.platforms.base import Message
from bot.store import audit, calls, cards, chats
from bot.store.base import Transaction

VERBS = ("approve", "deny", "cancel")


class Decisions:
    def __init__(self, policy: Policy, approvals: Approvals, cards: Cards) -> None:
        self._policy = policy
        self._approvals = approvals
        self._cards = cards

    def decide(self, tx: Transaction, verb: str, call_id: str, person: Person, reason: str = "") -> str:
        """Returns a few words for the person."""
        say = words(person.language)
        call = locked_call(tx, call_id)
        if call is None or not call.needed:
            return say.no_such_request
        chats.wake(tx, call.chat)
        if refusal := self._refusal(tx, verb, call, person):
            audit.record(tx, "press_refused", call, person.account, pressed=verb, reason=refusal)
            return str(getattr(say, refusal))
        if verb == "cancel":
            self._approvals.settle(tx, call, CallState.WITHDRAWN, by=person)
            return say.was_withdrawn
        audit.record(tx, "voted", call, person.account, vote=verb)
        if verb == "deny":
            self._approvals.settle(tx, call, CallState.DENIED, reason, by=person)
            return say.was_denied
        calls.add_vote(tx, call.id, person)
        votes = self._votes(tx, call)
        if len(votes) >= self._policy.needed(call):
            self._approvals.approve(tx, call, votes)
        else:
            self._cards.refresh(tx, call)
        return say.vote_counted

    def denied_by(self, tx: Transaction, message: Message) -> Call | None:
        """An admin's reply to a waiting card denies its call, with the reply as the reason."""
        if not message.quote or message.command or not message.text.strip():
            return None
        call = calls.get(tx, cards.call_at(tx, message.quote.ref))
        if call and call.state is CallState.WAITING and self._policy.may_deny(message.sender.account, call.requester):
            return call
        return None

    def _refusal(self, tx: Transaction, verb: str, call: Call, person: Person) -> str:
        """The name of the text that says why not, which is also the reason in the audit trail."""
        if verb == "cancel" and person.account != call.requester:
            return "not_yours"
        if verb != "cancel" and not self._policy.may_deny(person.account, call.requester):
            return "not_an_admin"
        if call.state is CallState.EXPIRED or (call.state is CallState.WAITING and tx.now >= call.expires_at):
            return "has_expired"
        if call.state is not CallState.WAITING:
            return "already_decided"
        if verb != "approve":
            return ""
        if not self._policy.may_approve(person.account, call.requester):
            return "own_request"
        votes = self._votes(tx, call)
        return "already_voted" if len(self._policy.valid_votes(call.requester, [*votes, person])) == len(votes) else ""

    def _votes(self, tx: Transaction, call: Call) -> list[Person]:
        return self._policy.valid_votes(call.requester, calls.voters(tx, call.id))
