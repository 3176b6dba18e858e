"""What people do with cards in a chat: press their buttons, and list their grants."""

from typing import Literal

from bot.chat.cards import place_of
from bot.core.outgoing import Button, Notice, Verb, notice
from bot.core.records import Person
from bot.core.texts import English, words
from bot.core.timezones import local_time
from bot.core.visible import who
from bot.gate import grants
from bot.gate.gate import Gate
from bot.gate.grants import Giving
from bot.platforms.base import Message
from bot.policy.policy import Policy
from bot.policy.votes import Objection
from bot.store import policy as stored_policy
from bot.store.base import Transaction

Decision = Literal[Verb.APPROVE, Verb.GIVE_GRANT, Verb.IT_HAPPENED, Verb.IT_DID_NOT]
"""The buttons that may need a code."""
Outcome = Decision | Giving | Objection


def decide(tx: Transaction, gate: Gate, verb: Decision, subject: str, person: Person, code: str = "") -> Outcome:
    """Approve a call, give a grant with it, or resolve its outcome. A grant's subject is `CALL_ID:DURATION`."""
    match verb:
        case Verb.APPROVE:
            return gate.vote(tx, verb, subject, person, code=code) or verb
        case Verb.GIVE_GRANT:
            call_id, _, duration = subject.partition(":")
            return grants.give(tx, gate, call_id, person, duration, code)
        case Verb.IT_HAPPENED | Verb.IT_DID_NOT:
            return gate.resolve(tx, verb, subject, person, code) or verb


def in_words(outcome: Outcome, say: English) -> str:
    match outcome:
        case Verb.APPROVE | Giving.ONLY_APPROVED:
            return say.vote_counted
        case Verb.GIVE_GRANT | Giving.GIVEN:
            return say.grant_given
        case Giving.NOT_OFFERED:
            return say.grant_not_offered
        case Verb.IT_HAPPENED | Verb.IT_DID_NOT:
            return say.was_resolved
        case objection:
            return explain(objection, say)


# Each of these takes a press, and returns a few words for whoever pressed.


def vote(
    tx: Transaction, gate: Gate, verb: Literal[Verb.DENY, Verb.CANCEL], call_id: str, person: Person, reason: str = ""
) -> str:
    """Deny or cancel a call."""
    say = words(person.language)
    if objection := gate.vote(tx, verb, call_id, person, reason):
        return explain(objection, say)
    match verb:
        case Verb.DENY:
            return say.was_denied
        case Verb.CANCEL:
            return say.was_withdrawn


def approve_all(tx: Transaction, gate: Gate, offer: str, person: Person) -> str:
    """Approve the calls that were offered together."""
    say = words(person.language)
    objection = gate.approve_all(tx, offer, person)
    return explain(objection, say) if objection else say.vote_counted


def revoke_grant(tx: Transaction, gate: Gate, grant_id: str, person: Person) -> str:
    say = words(person.language)
    return say.grant_ended if grants.revoke(tx, gate.policy(tx), grant_id, person) else say.grant_not_yours


def explain(objection: Objection, say: English) -> str:
    """Why a press does not count, in words for whoever pressed."""
    match objection:
        case Objection.NO_SUCH_REQUEST:
            return say.no_such_request
        case Objection.NOT_YOURS:
            return say.not_yours
        case Objection.NOT_AN_ADMIN:
            return say.not_an_admin
        case Objection.NOT_AN_APPROVER:
            return say.not_an_approver
        case Objection.OWN_REQUEST:
            return say.own_request
        case Objection.ALREADY_VOTED:
            return say.already_voted
        case Objection.HAS_EXPIRED:
            return say.has_expired
        case Objection.ALREADY_DECIDED:
            return say.already_decided
        case Objection.CODE_NEEDED:
            return say.code_needed
        case Objection.NOT_ENROLLED:
            return say.not_enrolled
        case Objection.WRONG_CODE:
            return say.wrong_code
        case Objection.USED_CODE:
            return say.used_code
        case Objection.LOCKED_OUT:
            return say.locked_out
        case Objection.NOT_EDITABLE:
            return say.not_editable
        case Objection.OWN_EDIT:
            return say.own_edit
        case Objection.BEING_EDITED:
            return say.being_edited


# Commands


def list_grants(tx: Transaction, policy: Policy, message: Message) -> list[Notice]:
    """The grants that a person may revoke. In a group, only that chat's."""
    say = words(message.sender.language)
    route = message.route
    listed = []
    for grant in stored_policy.grants(tx):
        belongs_here = route.private or grant.route.chat == route.chat
        if belongs_here and grants.may_revoke(policy, grant, message.sender.account):
            text = say.grant.format(
                holder=who(grant.holder),
                tool=grant.tool,
                place=place_of(grant.route, say),
                time=local_time(grant.expires_at, policy.settings.bot_timezone),
                giver=who(grant.giver),
                rule=grant.rule,
            )
            listed.append(notice(text, Button(say.revoke, Verb.REVOKE_GRANT.on(grant.id), "danger")))
    return listed or [notice(say.no_grants)]
