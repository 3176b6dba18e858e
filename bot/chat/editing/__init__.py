"""How an approver edits a call in a chat: with a reply to its card, or in the form that its button opens."""

import json

from bot.chat.approvals import explain
from bot.chat.editing.pairs import read_pairs, starts_with_pair
from bot.chat.editing.values import Arguments, Unreadable
from bot.core.call import Call
from bot.core.forms import MOST_FIELDS, Field, Form, Mistake
from bot.core.outgoing import Verb
from bot.core.records import Json, Person, route_to
from bot.core.texts import English, words
from bot.core.titles import title_of
from bot.core.visible import excerpt, literal, visible
from bot.gate import edits
from bot.gate.gate import Gate
from bot.platforms.base import Message, Submission
from bot.policy.votes import Objection
from bot.store import calls
from bot.store.base import Transaction

_LONGEST_EXAMPLE = 40


def open_form(tx: Transaction, gate: Gate, call_id: str, person: Person) -> str | Form:
    """Ask whoever pressed Edit for the new arguments. One that does not fit in a field can be changed by a reply."""
    say = words(person.language)
    call = calls.lock(tx, call_id)
    if call is None:
        return say.no_such_request
    if objection := edits.objection(tx, gate, call, person):
        return _explain(objection, call, say)
    arguments = _arguments_of(gate, call, say)
    fields = [
        Field(
            name, visible(name), arguments.as_field(name), excerpt(arguments.description_of(name), 150), optional=True
        )
        for name in arguments.names
        if arguments.fits_in_form(name)
    ][:MOST_FIELDS]
    prompt = _how_to_edit(call, arguments)
    if not fields:
        return prompt
    text = [title_of(call, person.language), say.edit_consequence]
    if len(fields) < len(arguments.names):
        text.append(say.edit_fields_left_out.format(request=call.short_id))
    return Form(
        data=Verb.EDIT.on(call.id),
        title=say.edit_title.format(request=call.short_id),
        text="\n".join(text),
        fields=tuple(fields),
        submit_label=say.edit_submit,
        close_label=say.edit_close,
        prompt=f"{title_of(call, person.language)}\n{prompt}\n{say.edit_consequence}",
        placeholder=_example(arguments),
    )


def take_submission(tx: Transaction, gate: Gate, call_id: str, submission: Submission) -> str | Mistake:
    """Begin the edit in a form. Nobody else saw that, so its author is told in private once it is checked."""
    say = words(submission.sender.language)
    call = calls.lock(tx, call_id)
    if call is None:
        return Mistake(say.no_such_request)
    if objection := edits.objection(tx, gate, call, submission.sender):
        return Mistake(_explain(objection, call, say))
    try:
        values = _arguments_of(gate, call, say).read_fields(submission.values.items())
    except Unreadable as error:
        return Mistake(str(error), error.name)
    if not values:
        return Mistake(say.edit_nothing_changed)
    route = submission.route if submission.route.private else route_to(submission.sender.account)
    edits.begin(tx, gate, call, submission.sender, route, values)
    return ""


def take_reply(tx: Transaction, gate: Gate, call_id: str, pairs: str, message: Message) -> str | Mistake:
    """Begin the edit in a reply. Returns why not, or "" if its author will be told once it is checked."""
    say = words(message.sender.language)
    call = calls.lock(tx, call_id)
    if call is None:
        return say.no_such_request
    if objection := edits.objection(tx, gate, call, message.sender):
        return _explain(objection, call, say)
    arguments = _arguments_of(gate, call, say)
    if not starts_with_pair(pairs):
        return Mistake(_how_to_edit(call, arguments))
    try:
        values = arguments.read(read_pairs(pairs))
    except Unreadable as error:
        return Mistake(f"{error}\n{say.edit_unchanged.format(request=call.short_id)}")
    edits.begin(tx, gate, call, message.sender, message.route, values)
    return ""


def _arguments_of(gate: Gate, call: Call, say: English) -> Arguments:
    tool = gate.toolbox.find(call.tool)
    return Arguments(json.loads(call.arguments), tool.parameters if tool else {}, say)


def _explain(objection: Objection, call: Call, say: English) -> str:
    if objection is Objection.ALREADY_DECIDED and call.replaced_by:
        return say.was_replaced.format(request=call.replaced_by[:6])
    return explain(objection, say)


def _how_to_edit(call: Call, arguments: Arguments) -> str:
    names = excerpt(", ".join(arguments.names), 500)
    return arguments.say.edit_how.format(request=call.short_id, example=_example(arguments), names=names)


def _example(arguments: Arguments) -> str:
    """A reply in the right form, with one of the call's own arguments. A number is the likeliest to need an edit."""
    unmasked = {name: value for name, value in arguments.present.items() if value == arguments.shown[name]}
    short: Json = {name: value for name, value in unmasked.items() if len(literal(value)) <= _LONGEST_EXAMPLE}
    numbers = [name for name, value in short.items() if type(value) in (int, float)]
    name = next(iter([*numbers, *short]), None)
    if name is None:
        return f"edit {excerpt(arguments.names[0], 64)}=…"
    return f"edit {excerpt(name, 64)}={literal(short[name])}"
