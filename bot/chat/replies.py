"""Messages that are about a request: replies to its card or to a prompt, and words in the thread that asked."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from bot.chat import approvals, editing
from bot.chat.editing.pairs import starts_with_pair
from bot.core.call import Call, CallState
from bot.core.forms import Mistake
from bot.core.outgoing import Outgoing, Part, Prompt, Verb, notice
from bot.core.texts import words
from bot.core.titles import title_of
from bot.gate.gate import Gate
from bot.platforms.base import Capabilities, Message
from bot.policy import votes
from bot.store import calls, cards, prompts
from bot.store.base import Transaction

_AFTER_WORD = r"[\s:：,，.。;；!！\-–—]*(.*)"
_WORDS = {
    Verb.DENY: re.compile(rf"\s*(?:deny\b|(?=deny)|拒[绝絕]){_AFTER_WORD}", re.IGNORECASE | re.DOTALL),
    Verb.EDIT: re.compile(rf"\s*(?:edit\b|修改|更改|编辑|編輯){_AFTER_WORD}", re.IGNORECASE | re.DOTALL),
}
_REQUEST_ID = re.compile(rf"(?:request\s+|请求\s*)?#?([0-9a-f]{{6,24}})(?![0-9a-z_=＝]){_AFTER_WORD}", re.I | re.DOTALL)
_MOST_LISTED = 10


@dataclass(frozen=True)
class Reply:
    """What a message wants done."""

    verb: Verb | None
    text: str
    """What follows the verb's word and the request's id."""
    call: Call | None
    """None if it does not say which of the `choices` it is about."""
    choices: Sequence[Call] = ()


def read(tx: Transaction, gate: Gate, message: Message, platform: Capabilities) -> Reply | None:
    """The message as a reply about a request, or None if it is an ordinary one."""
    if not message.quote or message.command:
        return None
    ref = message.quote.ref
    verb, text = _split(message.text)
    if prompted := calls.get(tx, prompts.call_at(tx, ref)):
        reply = Reply(verb or prompts.verb_at(tx, ref), _without_id(text, prompted), prompted)
        return reply if _may_speak(tx, gate, message, prompted) else None
    is_in_thread = platform.replies == "in_thread" and bool(message.route.thread)
    named = _named_here(tx, message, text) if is_in_thread and verb else None
    if call := named or calls.get(tx, cards.call_at(tx, ref)):
        reply = Reply(verb, _without_id(text, call), call)
        is_current = call.state is CallState.WAITING or bool(verb and (named or call.replaced_by))
        is_an_approvers = is_current and votes.may_deny(gate.policy(tx), call, message.sender.account)
        return (
            reply if is_an_approvers or (_is_edit(verb, reply.text) and _may_speak(tx, gate, message, call)) else None
        )
    return _read_in_thread(tx, gate, message, verb, text) if is_in_thread and verb else None


def take(tx: Transaction, gate: Gate, reply: Reply, message: Message) -> list[Outgoing]:
    """Act on a reply. One that says nothing that we know is told how to decide."""
    language = message.sender.language
    say = words(language)
    call = reply.call
    if call is None:
        listed = "\n".join(f"{each.short_id}: {title_of(each, language)}" for each in reply.choices[:_MOST_LISTED])
        return [notice(say.which_request.format(word=reply.verb, request=reply.choices[0].short_id, requests=listed))]
    answer: str | Mistake
    match reply.verb:
        case Verb.DENY if call.replaced_by:
            answer = say.was_replaced.format(request=call.replaced_by[:6])
        case Verb.DENY:
            answer = approvals.vote(tx, gate, Verb.DENY, call.id, message.sender, reason=reply.text.strip())
        case Verb.EDIT:
            answer = editing.take_reply(tx, gate, call.id, reply.text, message)
        case _:
            answer = say.how_to_decide
    if isinstance(answer, Mistake):  # People put it right in a reply to this.
        return [Prompt(Part(answer.text), Verb.EDIT.on(call.id))]
    return [notice(answer)] if answer else []


def has_verb(text: str) -> bool:
    """Whether a text starts as a denial or an edit does."""
    return _split(text)[0] is not None


def _split(text: str) -> tuple[Verb | None, str]:
    """The verb whose word starts a text, and the rest."""
    for verb, pattern in _WORDS.items():
        if found := pattern.fullmatch(text):
            return verb, found[1]
    return None, text


def _read_in_thread(tx: Transaction, gate: Gate, message: Message, verb: Verb, text: str) -> Reply | None:
    """A message in a thread that names no request of that thread.

    People also talk there: "edit the second line" and "denying it would be rude" are not for the gate.
    """
    waiting = [call for call in calls.unsettled(tx, message.route.chat) if call.awaits_votes]
    unknown_id = _REQUEST_ID.fullmatch(text)
    if _is_edit(verb, unknown_id[2] if unknown_id else text):
        is_meant = any(_may_speak(tx, gate, message, call) for call in waiting)
    else:
        is_denial = verb is Verb.DENY and text != message.text.lstrip()
        is_meant = is_denial and any(votes.may_deny(gate.policy(tx), call, message.sender.account) for call in waiting)
    if not is_meant:
        return None
    is_mistyped = unknown_id and not (unknown_id[1].isalpha() or unknown_id[1].isdigit())
    return Reply(verb, text, waiting[0] if len(waiting) == 1 and not is_mistyped else None, waiting)


def _named_here(tx: Transaction, message: Message, text: str) -> Call | None:
    """The request of this chat whose id starts the text."""
    named = _REQUEST_ID.fullmatch(text)
    return calls.by_start_of_id(tx, message.route.chat, named[1].lower()) if named else None


def _without_id(text: str, call: Call) -> str:
    named = _REQUEST_ID.fullmatch(text)
    return named[2] if named and call.id.startswith(named[1].lower()) else text


def _is_edit(verb: Verb | None, text: str) -> bool:
    return verb is Verb.EDIT and starts_with_pair(text)


def _may_speak(tx: Transaction, gate: Gate, message: Message, call: Call) -> bool:
    """Whether the sender is someone to answer, if only with a reason why not."""
    account = message.sender.account
    return votes.may_deny(gate.policy(tx), call, account) or gate.admits(tx, account, message.route)
