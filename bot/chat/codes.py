"""Asking an approver for their code, and taking it from a form or a message. No code goes on to the history."""

import re
import unicodedata
from dataclasses import dataclass
from typing import Literal

from bot.chat import approvals, replies
from bot.core.call import Call, Card
from bot.core.forms import Field, Form, Mistake
from bot.core.outgoing import Deletion, Outgoing, Verb, notice
from bot.core.records import Person, new_id, route_to
from bot.core.texts import words
from bot.core.titles import title_of
from bot.gate import cards, second_factor
from bot.gate.gate import Gate
from bot.platforms.base import Message, Press, Submission
from bot.policy import votes
from bot.policy.policy import Policy
from bot.policy.votes import Objection
from bot.store import calls, outbox, prompts
from bot.store import cards as stored_cards
from bot.store.base import Transaction

_FIELD = "code"
_SIX_DIGITS = r"(?<![0-9])(?P<digits>[0-9](?:[\s-]?[0-9]){5})(?![0-9])"
_APPROVE = r"(?:approve|批准|同意)"
_PLAIN = re.compile(rf"(?P<word>{_APPROVE}[\s:,]*)?{_SIX_DIGITS}[.。!]?", re.IGNORECASE)
_DENIAL = re.compile(rf"(?:deny|拒[绝絕])[\s:,]*{_SIX_DIGITS}[.。!]?", re.IGNORECASE)


@dataclass(frozen=True)
class TypedCode:
    """A message that is a code, and the button that it is for."""

    digits: str
    button: tuple[approvals.Decision | Literal[Verb.DENY], str] | None
    """Its verb and subject. None if the message answers no card or prompt that takes a code."""


def decide(
    tx: Transaction, gate: Gate, press: Press, verb: approvals.Decision, subject: str, has_forms: bool
) -> str | Form:
    """Act on a press that may need a code. If it does, the answer is a form that asks for one."""
    say = words(press.sender.language)
    outcome = approvals.decide(tx, gate, verb, subject, press.sender)
    call = calls.get(tx, subject.partition(":")[0])
    if outcome is Objection.CODE_NEEDED and call:
        if not press.route.private and not has_forms:
            _ensure_private_card(tx, call, press.sender)
        return _form(call, verb, subject, press.sender.language)
    return approvals.in_words(outcome, say)


def take_submission(
    tx: Transaction, gate: Gate, submission: Submission, verb: approvals.Decision, subject: str
) -> str | Mistake:
    say = words(submission.sender.language)
    digits = _digits(_normal(submission.values.get(_FIELD, "")))
    if not re.fullmatch("[0-9]{6}", digits):
        return Mistake(say.code_hint, _FIELD)
    outcome = approvals.decide(tx, gate, verb, subject, submission.sender, digits)
    answer = approvals.in_words(outcome, say)
    return Mistake(answer, _FIELD) if outcome in (Objection.WRONG_CODE, Objection.USED_CODE) else answer


def read(tx: Transaction, gate: Gate, message: Message) -> TypedCode | None:
    """The code in a message, wherever it was typed, or None if the message is an ordinary one.

    That never depends on whether the code is right, or a thief could guess without being counted.
    """
    text = _normal(f"approve {message.text}" if message.command == "approve" else message.text)
    found = re.search(_SIX_DIGITS, text)
    if not found:
        return None
    policy = gate.policy(tx)
    account = message.sender.account
    digits = _digits(found["digits"])
    plain = _PLAIN.fullmatch(text)
    ref = message.quote.ref if message.quote else ""
    call = calls.get(tx, stored_cards.call_at(tx, ref) or prompts.call_at(tx, ref))
    button = _button(tx, call, ref) if call and gate.admits(tx, account, message.route) else None
    if plain and button:
        return TypedCode(digits, button)
    if not second_factor.enrolment_of(tx, policy, account):
        return None
    if call and button and _DENIAL.fullmatch(text):  # A denial needs no code, which must not be kept as its reason.
        return TypedCode(digits, (Verb.DENY, call.id))
    answers_open_card = call and button and call.has_cards and message.route.private and not message.command
    if answers_open_card and not replies.has_verb(text):  # A reason or an edit may hold six digits.
        return TypedCode(digits, None)
    if not plain and not re.match(_APPROVE, text, re.IGNORECASE):
        return None
    # Six digits alone may be an order's number, and "approve 104420 for Ann" a question.
    is_certain = call or (plain and plain["word"])
    if is_certain or (message.addressed and _awaits_code_from(tx, policy, account)):
        return TypedCode(digits, None)
    return None


def take(tx: Transaction, gate: Gate, code: TypedCode, message: Message) -> list[Outgoing]:
    """Delete a typed code, act on it if it was typed in the right place, and use it up whatever came of it.

    A thief who has the account reads its private chat too.
    """
    if message.deletable_ref:
        outbox.add(tx, message.route, Deletion(message.deletable_ref))
    answer = _act_on(tx, gate, code, message)
    second_factor.spoil_code(tx, gate.policy(tx), message.sender.account, code.digits)
    return [notice(answer)]


def _act_on(tx: Transaction, gate: Gate, code: TypedCode, message: Message) -> str:
    sender = message.sender
    say = words(sender.language)
    if code.button is None:
        return say.code_misplaced if message.route.private else say.code_in_public
    verb, subject = code.button
    if verb is Verb.DENY:
        return approvals.vote(tx, gate, verb, subject, sender)
    if not message.route.private:
        return say.code_in_public
    return approvals.in_words(approvals.decide(tx, gate, verb, subject, sender, code.digits), say)


def _button(tx: Transaction, call: Call, ref: str) -> tuple[approvals.Decision, str] | None:
    """What a code does as a reply to this message: what its prompt asked for, or else it approves its card."""
    match verb := prompts.verb_at(tx, ref):
        case Verb.APPROVE | Verb.GIVE_GRANT | Verb.IT_HAPPENED | Verb.IT_DID_NOT:
            return verb, prompts.subject_at(tx, ref)
        case None if votes.takes_codes(call) and not call.awaits_resolution:
            return Verb.APPROVE, call.id
        case _:
            return None


def _awaits_code_from(tx: Transaction, policy: Policy, account: str) -> bool:
    waiting = (call for call in calls.unstarted(tx) if call.awaits_votes and votes.takes_codes(call))
    unresolved = (call for call in calls.unresolved(tx) if votes.resolution_needs_code(policy, call))
    return any(votes.may_approve(policy, call, account) for call in waiting) or any(
        votes.may_resolve(policy, call, account) for call in unresolved
    )


def _ensure_private_card(tx: Transaction, call: Call, person: Person) -> None:
    """A code is typed only in private, so whoever pressed in a group needs a card there."""
    readers = (card.route.asker or card.route.chat for card in cards.delivered(tx, call) if card.route.private)
    if person.account not in readers:
        card = Card(new_id(), route_to(person.account), person.language, can_decide=True, can_cancel=False)
        cards.post(tx, call, card)


def _form(call: Call, verb: approvals.Decision, subject: str, language: str) -> Form:
    say = words(language)
    match verb:
        case Verb.APPROVE:
            label = say.approve
        case Verb.GIVE_GRANT:
            label = say.allow_for.format(duration=subject.partition(":")[2])
        case Verb.IT_HAPPENED:
            label = say.it_happened
        case Verb.IT_DID_NOT:
            label = say.it_did_not
    about = say.code_for.format(button=label, request=call.short_id, title=title_of(call, language))
    return Form(
        data=verb.on(subject),
        title=say.code_title,
        text=about,
        fields=(Field(_FIELD, say.code_label, hint=say.code_hint),),
        submit_label=label,
        close_label=say.cancel,
        prompt=f"{about}\n{say.code_prompt}",
        placeholder="123456",
        is_private=True,
    )


def _normal(text: str) -> str:
    """A text with its full-width characters in ASCII, and without the invisible ones that come with a paste."""
    normal = unicodedata.normalize("NFKC", text[:200])
    return "".join(character for character in normal if unicodedata.category(character) != "Cf").strip()


def _digits(typed: str) -> str:
    return re.sub(r"[\s-]", "", typed)
