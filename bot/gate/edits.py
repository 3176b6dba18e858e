"""Putting an edited call in the place of one that waits.

An edit is first stored on the call. `execution.py` then runs the tool's checks on it, outside any transaction, and one
transaction withdraws the old call and stores the new. Votes on the old call decide nothing meanwhile.
"""

import json
from dataclasses import replace
from typing import NoReturn

from bot.core.call import Call, CallState, Edit, PendingEdit
from bot.core.credentials import masked_call, masked_echoes
from bot.core.outgoing import Verb
from bot.core.records import Json, Person, Route, new_id
from bot.core.verdicts import Exposure
from bot.core.visible import who
from bot.gate import cards, notices
from bot.gate.gate import Gate
from bot.gate.states import Change, change_state
from bot.policy import editing, guard
from bot.policy.votes import Objection
from bot.store import audit, calls, chats
from bot.store.base import Transaction


class EditRefused(Exception):
    """The edit changes nothing, for this reason. Raised in a transaction, it also takes back all that was written."""


class TrialPassed(Exception):
    """Takes back a transaction that was only to show whether the policy allows an edit."""


def objection(tx: Transaction, gate: Gate, call: Call, editor: Person) -> Objection | None:
    """Why this person may not edit the call now. The trail records that they tried."""
    found = editing.objection_to_edit(gate.policy(tx), call, editor.account, tx.now)
    return found and gate.refuse_press(tx, call, editor, Verb.EDIT, found)


def begin(tx: Transaction, gate: Gate, call: Call, editor: Person, route: Route, values: Json) -> Objection | None:
    """Store an edit to be checked, under the lock of the call's chat. `route` is where to tell its author."""
    if found := objection(tx, gate, call, editor):
        return found
    arguments = json.dumps(json.loads(call.arguments) | values, ensure_ascii=False)
    calls.update(tx, replace(call, pending_edit=PendingEdit(new_id(), editor, route, arguments), checks=0))
    chats.wake(tx, call.chat)
    return None


def successor(old: Call, edit: PendingEdit, validated: Call) -> Call:
    """The call that is to replace the old one, from what validation made of the edit's arguments."""
    if not validated.was_valid:
        raise EditRefused(validated.result)
    before = json.loads(old.arguments)
    after = {name: value for name, value in json.loads(validated.arguments).items() if before.get(name) != value}
    if not after:
        raise EditRefused("the request already has these arguments")
    made = Edit(old.id, edit.editor, {name: before.get(name) for name in after}, after)
    return replace(validated, batch=old.batch, exposure=_exposure(old, after), edits=(*old.edits, made))


def carry_out(gate: Gate, edit: PendingEdit, new: Call, tx: Transaction) -> None:
    """Withdraw the old call, and put the new one to its approvers. Raises EditRefused if they cannot be asked.

    The old one goes first, so that the new one is judged with its room under the limits, and is not taken for its twin.
    """
    made = new.edits[-1]
    old = _still_waiting(tx, made.replaces, edit)
    if old is None:
        return
    policy = gate.policy(tx)
    if editing.objection_to_editor(policy, old, edit.editor.account):
        raise EditRefused("its author is no longer one of the request's approvers")
    result = f"an approver edited it, and request {new.short_id} took its place"
    old = replace(old, pending_edit=None, replaced_by=new.id, result=result)
    old = replace(old, decided_by=who(edit.editor), decided_at=tx.now)
    change_state(tx, policy, Change.REPLACE, old, edit.editor, name=edit.editor.name, replaced_by=new.id)
    asked = gate.judge(tx).judge_new(new)
    if asked is None or asked.state is not CallState.WAITING:
        raise EditRefused(asked.result if asked else "it could not be put to its approvers")
    if asked.preview:
        audit.record(tx, "previewed", asked, preview=masked_call(asked).preview)
    if old.cover and asked.latest.rule == old.latest.rule:
        gate.escalate(tx, asked)  # Or a cover who edits would wait again for whoever is absent.
    if edit.editor.account not in policy.accounts_of(old.requester) and _has_words(made.after):
        chats.expose(tx, old.chat)  # The model will read them, and they are not its asker's.
    notices.report_edit(tx, old, asked, edit)


def try_out(gate: Gate, edit: PendingEdit, new: Call, tx: Transaction) -> NoReturn:
    """Raise EditRefused or TrialPassed, and change nothing. No preview is made of a call that the policy refuses."""
    carry_out(gate, edit, new, tx)
    raise TrialPassed


def refuse(gate: Gate, call_id: str, edit: PendingEdit, why: str, tx: Transaction) -> None:
    """Drop an edit, and tell its author why. Votes that came while it was checked take effect now."""
    if call := _still_waiting(tx, call_id, edit):
        call = replace(call, pending_edit=None, checks=0)
        calls.update(tx, call)
        why = masked_echoes(why, [call, replace(call, arguments=edit.arguments)])
        notices.report_refused_edit(tx, call, edit, why)
        if gate.judge(tx).judge_again(call) == call:
            cards.update(tx, call)


def _still_waiting(tx: Transaction, call_id: str, edit: PendingEdit) -> Call | None:
    """The call, unless it has ended or this edit has been dealt with."""
    call = calls.get(tx, call_id)
    return call if call and call.pending_edit and call.pending_edit.id == edit.id else None


def _exposure(old: Call, changed: Json) -> Exposure | None:
    """What the guard knew of the old call, with the edit as the source of its values."""
    if old.exposure is None:
        return None
    written = guard.destinations(changed, changed, {})[: guard.MOST_DESTINATIONS]
    return replace(old.exposure, sources={value: "(edit)" for _, value in written} | dict(old.exposure.sources))


def _has_words(values: Json) -> bool:
    return any(character.isalpha() for text in guard.values_in(list(values.values())) for character in text)
