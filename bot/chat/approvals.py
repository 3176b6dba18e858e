"""The life of a call: every change of state passes through here, with its audit entry, card and notices."""

import json
from dataclasses import replace

from bot.chat.card_layout import short_id, who
from bot.chat.cards import Cards, delivered
from bot.chat.obstacles import obstacle
from bot.chat.policy import Policy
from bot.core.outgoing import notice
from bot.core.records import Call, CallState, Card, Person, Turn
from bot.core.texts import words
from bot.core.timezones import local_time
from bot.core.visible import excerpt
from bot.store import audit, calls, cards, chats, outbox, turns
from bot.store.base import CallEnded, Transaction

_REMIND_AFTER = 0.75
"""Of the time until expiry."""
_LATE_RESULT_LENGTH = 2000


class Approvals:
    def __init__(self, policy: Policy, cards: Cards) -> None:
        self._policy = policy
        self._cards = cards

    def request(self, tx: Transaction, call: Call, turn: Turn, reply: int) -> None:
        """Store a call that needs approval and ask the admins, or fail it if that would be pointless."""
        timeout = self._policy.settings.bot_approval_timeout
        call = replace(call, due_at=tx.now + timeout * _REMIND_AFTER, expires_at=tx.now + timeout)
        audit.record(tx, "requested", call, call.requester, arguments=json.loads(call.arguments), needed=call.needed)
        if reason := obstacle(tx, self._policy, call, turn):
            calls.add(tx, replace(call, state=CallState.FAILED, result=reason), reply)
            audit.record(tx, CallState.FAILED, call, result=reason)
            tx.facts.append(CallEnded(call.tool, CallState.FAILED))
        else:
            calls.add(tx, call, reply)
            self._cards.publish(tx, call, turn)

    def approve(self, tx: Transaction, call: Call, votes: list[Person]) -> None:
        approved = replace(call, state=CallState.READY, due_at=0, decided_by=_names(votes), decided_at=tx.now)
        if calls.update(tx, call, approved):
            audit.record(tx, "approved", call, by=[voter.account for voter in votes])
            self._cards.refresh(tx, approved)

    def start(self, tx: Transaction, call: Call) -> Call | None:
        """None if it may not start. The commit comes before the tool: after a crash it is the only sign of it."""
        needed = self._policy.needed(call)
        if needed and len(self._policy.valid_votes(call.requester, calls.voters(tx, call.id))) < needed:
            self.settle(tx, call, CallState.FAILED, "the admins or the rules for approval changed before it started")
            return None
        running = replace(call, state=CallState.RUNNING, attempts=call.attempts + 1)
        if not calls.update(tx, call, running):
            return None
        if call.needed:
            audit.record(tx, "started", call)
        return running

    def settle(self, tx: Transaction, call: Call, state: CallState, result: str = "", by: Person | None = None) -> None:
        """Give a call its final state, unless it has moved on since it was read."""
        settled = replace(call, state=state, result=result)
        if by:
            settled = replace(settled, decided_by=who(by), decided_at=tx.now)
        if not calls.update(tx, call, settled):
            return
        tx.facts.append(CallEnded(call.tool, state))
        if call.needed:
            audit.record(tx, state, call, by.account if by else "", **({"result": result} if result else {}))
            self._cards.refresh(tx, settled)
        if state is CallState.UNKNOWN:
            self._report_unknown(tx, settled)
        elif call.needed and call.state is CallState.RUNNING:
            self._report_if_turn_ended(tx, settled)

    def remind(self, tx: Transaction, call: Call) -> None:
        calls.update(tx, call, replace(call, due_at=0))
        turn = turns.get(tx, call.turn)
        time = local_time(call.expires_at, self._policy.settings.bot_timezone)
        for card in {card.route.chat: card for card in delivered(tx, call) if card.can_decide}.values():
            text = words(card.language).card_reminder
            text = text.format(request=short_id(call), tool=call.tool, person=who(turn.sender), time=time)
            outbox.add(tx, card.route, notice(text))

    def card_refused(self, tx: Transaction, card: str) -> None:
        """The platform would not deliver a copy. If that leaves too few admins who know, the requester is told."""
        call = locked_call(tx, cards.call_of(tx, card))
        cards.mark_undelivered(tx, card)
        if not call or call.state is not CallState.WAITING:
            return
        turn = turns.get(tx, call.turn)
        deciding = [copy for copy in delivered(tx, call) if copy.can_decide]
        say, reached = words(turn.sender.language), self._admins_reached(call, turn, deciding)
        if reached >= call.needed:
            return
        if reached:
            text = say.too_few_reached.format(tool=call.tool, needed=call.needed, count=reached)
        elif deciding:
            text = say.unreachable_in_group
        else:
            text = say.unreachable.format(tool=call.tool)
            self.settle(tx, call, CallState.FAILED, "no admin could be reached to approve it")
            chats.wake(tx, call.chat)
        outbox.add(tx, turn.route, notice(text))

    def _admins_reached(self, call: Call, turn: Turn, copies: list[Card]) -> int:
        """All are taken to read the approval chat, and none the group that asked."""
        electorate = self._policy.electorate(call.requester)
        if any(copy.route.chat == self._policy.settings.bot_approval_chat for copy in copies):
            return len(electorate)
        private = [copy.route.chat for copy in copies if copy.route.private]
        accounts = {call.requester if chat == turn.chat else chat for chat in private}
        return sum(not admin.isdisjoint(accounts) for admin in electorate)

    def _report_unknown(self, tx: Transaction, call: Call) -> None:
        """In the bot's own words, because a model may well claim that it worked."""
        turn = turns.get(tx, call.turn)
        readers = {card.route.chat: (card.route, card.language) for card in delivered(tx, call)}
        for route, language in (readers | {turn.chat: (turn.route, turn.sender.language)}).values():
            text = words(language).unknown_outcome
            text = text.format(tool=call.tool, request=short_id(call), result=excerpt(call.result, 300))
            outbox.add(tx, route, notice(text))

    def _report_if_turn_ended(self, tx: Transaction, call: Call) -> None:
        """The model that asked for the call will not pass its outcome on."""
        turn = turns.get(tx, call.turn)
        if turn.position and not turn.open:
            say = words(turn.sender.language)
            text = say.late_result if call.state is CallState.DONE else say.late_failure
            result = excerpt(call.result, _LATE_RESULT_LENGTH)
            outbox.add(tx, turn.route, notice(text.format(tool=call.tool, result=result)))


def locked_call(tx: Transaction, call_id: str) -> Call | None:
    """Read twice, as only the call can say which chat to lock."""
    call = calls.get(tx, call_id)
    if call is None:
        return None
    chats.lock(tx, call.chat)
    return calls.get(tx, call.id)


def _names(people: list[Person]) -> str:
    return ", ".join(map(who, people))
