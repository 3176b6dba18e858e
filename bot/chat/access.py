"""Letting people in: by the settings, or by a request that an admin approves like any other call."""

import json

from bot.agent.validation import fingerprint
from bot.chat.approvals import Approvals
from bot.chat.card_layout import who
from bot.chat.policy import Policy
from bot.chat.withdrawal import end_turns
from bot.core.outgoing import Button, Notice, notice
from bot.core.records import Call, CallState, Person, Route, Turn, new_id, new_turn_id
from bot.core.texts import words
from bot.platforms.base import Message, Press
from bot.store import audit, calls, chats, outbox, people, turns
from bot.store.base import Store, Transaction
from tools._host import Context, built, tool

_MOST_WAITING = 20
"""Anyone can make accounts, and each request is a message to every admin."""


class Access:
    def __init__(self, store: Store, policy: Policy, approvals: Approvals) -> None:
        self._policy = policy
        self._approvals = approvals

        @tool(approval=True)
        async def grant_access(account: str, context: Context) -> str:
            """Let someone use the bot."""
            await store.persist(lambda tx: _grant(tx, account, context.call_id))
            return "Access granted."

        self.grant_tool = built(grant_access)
        """Never offered to a model."""

    def allows(self, tx: Transaction, account: str, route: Route) -> bool:
        return self._policy.admits(account, route) or people.access_of(tx, account) == "granted"

    def refusal(self, tx: Transaction, message: Message) -> Notice:
        account, route, say = message.sender.account, message.route, words(message.sender.language)
        lines = [say.stranger.format(account=account)]
        if not route.private and not message.anonymous:
            lines.append(say.group_id.format(room=f"{route.platform}:{route.room}"))
        can_ask = not message.anonymous and people.may_request_access(tx, account)
        buttons = [Button(say.request_access, "access:")] if can_ask and self._policy.possible_votes(account) else []
        return notice("\n".join(lines), *buttons)

    def request(self, tx: Transaction, press: Press) -> str:
        person, say = press.sender, words(press.sender.language)
        if self.allows(tx, person.account, press.route):
            return say.access_granted.format(name=person.account)
        chats.lock(tx, press.route.chat)
        people.meet(tx, person)
        if not people.may_request_access(tx, person.account):
            return say.access_asked_before
        if calls.count_waiting(tx, self.grant_tool.name) >= _MOST_WAITING:
            return say.access_queue_full
        # Closed from the start, so it never reaches the model.
        turn = Turn(id=new_turn_id(), route=press.route, sender=person, text="", prompt="", open=False)
        call = Call(
            id=new_id(),
            turn=turn.id,
            chat=turn.chat,
            requester=person.account,
            tool=self.grant_tool.name,
            arguments=json.dumps({"account": person.account}),
            state=CallState.WAITING,
            needed=1,
            fingerprint=fingerprint(self.grant_tool),
        )
        people.note_access_request(tx, person.account, call.id)
        turns.add(tx, turn)
        self._approvals.request(tx, call, turn, reply=0)
        chats.wake(tx, turn.chat)
        return say.access_requested

    def list_granted(self, tx: Transaction, message: Message) -> list[Notice]:
        say = words(message.sender.language)
        if not self._policy.is_admin(message.sender.account):
            return [notice(say.admins_only)]
        if not message.route.private:
            return [notice(say.private_only)]
        listed = [notice(who(p), Button(say.revoke, f"revoke:{p.account}", "danger")) for p in people.granted(tx)]
        return listed or [notice(say.nobody_granted)]

    def revoke(self, tx: Transaction, press: Press, account: str) -> str:
        say = words(press.sender.language)
        if not self._policy.is_admin(press.sender.account):
            return say.admins_only
        if people.access_of(tx, account) == "granted":
            people.set_access(tx, account, "revoked")
            audit.record_revocation(tx, press.sender.account, account, press.route.chat)
            self._end_work_of(tx, account, press.sender)
        return say.revoked.format(account=account)

    def _end_work_of(self, tx: Transaction, account: str, admin: Person) -> None:
        for chat in sorted(set(turns.chats_of_open(tx, account))):
            chats.lock(tx, chat)
            theirs = [turn for turn in turns.open_in(tx, chat) if turn.sender.account == account]
            end_turns(tx, self._approvals, chat, theirs, admin)


def _grant(tx: Transaction, account: str, call: str) -> None:
    people.set_access(tx, account, "granted")
    if turn := turns.of_call(tx, call):
        text = words(turn.sender.language).access_granted.format(name=who(turn.sender))
        outbox.add(tx, turn.route, notice(text))
