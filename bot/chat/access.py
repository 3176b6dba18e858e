"""Letting people in by a request, which an admin approves like any other call, and taking that back."""

import json

from bot.chat.withdrawal import end_turns
from bot.core.call import Call, CallState, Origin
from bot.core.outgoing import Button, Notice, Verb, notice
from bot.core.records import Person, new_id
from bot.core.texts import English, words
from bot.core.visible import who
from bot.gate.gate import Gate
from bot.platforms.base import Message, Press
from bot.policy.file import ADMIN
from bot.store import audit, calls, chats, outbox, people, turns
from bot.store.base import Store, Transaction
from bot.store.people import Access
from tools._host import Context, Tool, built, tool

_TOOL = "grant_access"
_MOST_WAITING = 20
"""Anyone can make accounts, and each request is a message to every admin."""


def grant_tool(store: Store) -> Tool:
    """The tool that a request for access calls. It is never offered to a model."""

    @tool(approval=True, idempotent=True, title="Let {account} use this bot")
    async def grant_access(account: str, context: Context) -> str:
        """Let someone use the bot."""

        def grant(tx: Transaction) -> None:
            if people.access_of(tx, account) is not Access.NONE:
                return  # An earlier try did it, and it may have been revoked since.
            people.set_access(tx, account, Access.GRANTED)
            if call := calls.get(tx, context.call_id):
                person = call.origin.sender
                outbox.add(
                    tx, call.origin.route, notice(words(person.language).access_granted.format(name=who(person)))
                )

        await store.transact_retrying(grant)
        return "Access granted."

    return built(grant_access)


def refusal(tx: Transaction, gate: Gate, message: Message) -> Notice:
    """The answer to someone who may not use the bot."""
    account = message.sender.account
    route = message.route
    say = words(message.sender.language)
    if people.is_suspended(tx, account):
        return notice(say.access_suspended)
    lines = [say.stranger.format(account=account)]
    if not route.private and not message.anonymous:
        lines.append(say.group_id.format(room=f"{route.platform}:{route.room}"))
    policy = gate.policy(tx)
    can_ask = not message.anonymous and not policy.has_left(account) and people.may_request_access(tx, account)
    has_admin = any(map(policy.serves, policy.holders(ADMIN)))
    text = "\n".join(lines)
    if can_ask and has_admin:
        return notice(text, Button(say.request_access, Verb.REQUEST_ACCESS.on()))
    return notice(text)


def request(tx: Transaction, gate: Gate, press: Press) -> str:
    """Ask the admins to let in whoever pressed. Returns a few words for that person."""
    person = press.sender
    say = words(press.sender.language)
    if gate.admits(tx, person.account, press.route):
        return say.access_granted.format(name=person.account)
    chats.lock(tx, press.route.chat)
    people.meet(tx, person)
    if not people.may_request_access(tx, person.account):
        return say.access_asked_before
    if calls.count_waiting(tx, "access") >= _MOST_WAITING:
        return say.access_queue_full
    call = Call(
        id=new_id(),
        origin=Origin("access", new_id(), press.route, person),
        tool=_TOOL,
        arguments=json.dumps({"account": person.account}),
        state=CallState.READY,
        tool_approvals=1,
    )
    people.note_access_request(tx, person.account, call.id)
    gate.submit(tx, call)
    chats.wake(tx, call.chat)
    return say.access_requested


def list_granted(tx: Transaction, gate: Gate, message: Message) -> list[Notice]:
    """The answer to /revoke: everyone who was let in by a request, each with a button that takes it back."""
    say = words(message.sender.language)
    if not gate.policy(tx).is_admin(message.sender.account):
        return [notice(say.admins_only)]
    if not message.route.private:
        return [notice(say.private_only)]
    listed = [
        notice(who(person), Button(say.revoke, Verb.REVOKE_ACCESS.on(person.account), "danger"))
        for person in people.granted(tx)
    ]
    if people.suspended(tx):
        listed.insert(0, list_to_confirm(tx, say))
    return listed or [notice(say.nobody_granted)]


def revoke(tx: Transaction, gate: Gate, press: Press, account: str) -> str:
    """Take an account's access back and end its open turns. Returns a few words for whoever pressed."""
    say = words(press.sender.language)
    if not gate.policy(tx).is_admin(press.sender.account):
        return say.admins_only
    if people.access_of(tx, account) is Access.GRANTED:
        people.set_access(tx, account, Access.REVOKED)
        for chat in sorted(set(turns.chats_of_open(tx, account))):
            chats.lock(tx, chat)
            theirs = [turn for turn in turns.open_in(tx, chat) if turn.sender.account == account]
            end_turns(tx, gate, chat, theirs, press.sender)
        audit.record_other(tx, "access_revoked", press.sender.account, account, press.route.chat)
    return say.revoked.format(account=account)


def list_to_confirm(tx: Transaction, say: English) -> Notice:
    """For an admin: those whose access a restore has suspended, with the button that gives it back."""
    text = say.confirm_access_list.format(people="\n".join(map(who, people.suspended(tx))))
    return notice(text, Button(say.confirm_access, Verb.CONFIRM_ACCESS.on(_latest_restore(tx)), "primary"))


def confirm(tx: Transaction, gate: Gate, admin: Person, restore: str) -> str:
    """Give back the access that a restore suspended. A list from an earlier restore confirms nobody."""
    say = words(admin.language)
    if not gate.policy(tx).is_admin(admin.account):
        return say.admins_only
    audit.lock(tx)  # Of two admins who press together, one confirms.
    accounts = [person.account for person in people.suspended(tx)]
    if not accounts or restore != _latest_restore(tx):
        return say.nobody_to_confirm
    for account in accounts:
        people.set_access(tx, account, Access.GRANTED)
    audit.record_other(tx, "access_confirmed", admin.account, accounts=accounts)
    return say.access_confirmed.format(count=len(accounts))


def _latest_restore(tx: Transaction) -> str:
    return f"{audit.restored_at(tx) or 0:.3f}"
