"""What people do with cards in a chat: press their buttons, reply to them, and ask for them or for their grants."""

import re

from bot.chat.cards import place_of
from bot.core.outgoing import Button, Notice, notice
from bot.core.records import Call, CallState, Card, Person, Route, new_id
from bot.core.texts import words
from bot.core.timezones import local_time
from bot.core.visible import who
from bot.gate import cards, grants
from bot.gate.gate import Gate
from bot.platforms.base import Message
from bot.policy import votes
from bot.policy.policy import Policy
from bot.store import calls
from bot.store import cards as stored_cards
from bot.store import policy as stored_policy
from bot.store.base import Transaction

VERBS = ("approve", "deny", "cancel", "all", "allow", "disallow")
_DENIAL = re.compile(r"\s*(?:deny\b|(?=deny)|拒[绝絕])[\s:：,，.。;；!！\-–—]*(.*)", re.IGNORECASE | re.DOTALL)
_MOST_SHOWN = 10
_MOST_SEARCHED = 1000


def take_press(tx: Transaction, gate: Gate, verb: str, subject: str, person: Person) -> str:
    """Returns a few words for the person."""
    match verb:
        case "all":
            outcome = gate.approve_all(tx, subject, person)
        case "allow":
            call_id, _, duration = subject.partition(":")
            outcome = grants.give(tx, gate, call_id, person, duration)
        case "disallow":
            outcome = grants.revoke(tx, gate.policy(tx), subject, person)
        case _:
            outcome = gate.decide(tx, verb, subject, person)
    return str(getattr(words(person.language), outcome))


def replied_to(tx: Transaction, gate: Gate, message: Message) -> Call | None:
    """The waiting call whose card this message answers, if its sender could deny it."""
    if not message.quote or message.command:
        return None
    call = calls.get(tx, stored_cards.call_at(tx, message.quote.ref))
    waits = call and call.state is CallState.WAITING
    return call if call and waits and votes.may_deny(gate.policy(tx), call, message.sender.account) else None


def take_reply(tx: Transaction, gate: Gate, call: Call, message: Message) -> Notice:
    say = words(message.sender.language)
    if denial := _DENIAL.fullmatch(message.text):
        return notice(getattr(say, gate.decide(tx, "deny", call.id, message.sender, denial[1].strip())))
    return notice(say.how_to_decide)


def show_pending(tx: Transaction, gate: Gate, message: Message) -> list[Notice]:
    """Fresh copies of the cards that a person may see."""
    person, say, policy = message.sender, words(message.sender.language), gate.policy(tx)
    waiting = _visible_to(tx, policy, person.account, message.route)
    for listed in waiting[:_MOST_SHOWN]:
        # Under its chat's lock, or a decision made just now would miss this copy.
        if call := calls.lock(tx, listed.id):
            can_decide, can_cancel = votes.may_deny(policy, call, person.account), call.requester == person.account
            cards.post(tx, call, Card(new_id(), message.route, person.language, can_decide, can_cancel))
    if not waiting:
        return [notice(say.nothing_pending)]
    return [notice(say.more_pending)] if len(waiting) > _MOST_SHOWN else []


def list_grants(tx: Transaction, policy: Policy, message: Message) -> list[Notice]:
    """In a group, only that chat's."""
    say, route, listed = words(message.sender.language), message.route, []
    for grant in stored_policy.grants(tx):
        if grants.may_revoke(policy, grant, message.sender.account) and (
            route.private or grant.route.chat == route.chat
        ):
            people = {"holder": who(grant.holder), "giver": who(grant.giver), "place": place_of(grant.route, say)}
            time = local_time(grant.expires_at, policy.settings.bot_timezone)
            text = say.grant.format(tool=grant.tool, rule=grant.rule, time=time, **people)
            listed.append(notice(text, Button(say.revoke, f"disallow:{grant.id}", "danger")))
    return listed or [notice(say.no_grants)]


def _visible_to(tx: Transaction, policy: Policy, account: str, route: Route) -> list[Call]:
    """Everyone in a group reads the answer, so it keeps to that chat and the cards that go there."""

    def belongs_here(call: Call) -> bool:
        places = (cards.shared_chat(policy, seats) for seats in call.seats)
        return route.private or route.chat in (call.chat, *places)

    own = [call for call in calls.waiting_for(tx, account) if route.private or call.chat == route.chat]
    others = calls.oldest_waiting(tx, _MOST_SEARCHED) if policy.roles_of(account) else []
    theirs = [call for call in others if votes.may_deny(policy, call, account) and belongs_here(call)]
    return [call for call in {call.id: call for call in (*theirs, *own)}.values() if call.has_cards]
