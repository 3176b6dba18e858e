"""What the audit trail says of a call. The trail is kept for ever, so what comes to nothing gets bounded room in it."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import replace

from bot.core.call import UNSETTLED, Call, CallState
from bot.core.credentials import masked, masked_call
from bot.core.outgoing import Verb
from bot.core.records import Json, Person
from bot.core.titles import title_of
from bot.policy import votes
from bot.policy.policy import Policy
from bot.policy.votes import Objection
from bot.store import audit, fruitless
from bot.store.base import Transaction
from bot.store.codec import EDITS, VERDICT

MOST_FRUITLESS = 100
"""The most calls of one account in an hour that may come to nothing.

Those that are turned away at once, and those that it lets lapse, are counted apart.
"""
MOST_FRUITLESS_OF_HOOKS = 2000
"""The same for the requests that will get no report, which are counted apart. A hook asks before every command."""
MOST_STRANGERS_PRESSES = 10
"""Once a call has this many refused presses in the trail, those of strangers are no longer recorded."""
LONGEST_UNRUN_TEXT = 2000
"""Characters that are recorded of the arguments of a call that is turned away, and of why a call did not run."""


def record_request(tx: Transaction, policy: Policy, call: Call) -> None:
    """A call's first entry. One that is turned away at once gets its last entry too."""
    call = masked_call(call)
    if call.state in UNSETTLED:
        _record_requested(tx, policy, call, {"arguments": json.loads(call.arguments)})
        return
    turned_away = fruitless.add(tx, _payer(call), "turned_away")
    most = most_fruitless(call)
    if turned_away <= most:
        _record_turned_away(tx, policy, call)
    elif turned_away == most + 1:
        audit.record_other(tx, "refusals_unrecorded", "", call.requester, call.chat, after=most)


def record_verdict(tx: Transaction, policy: Policy, before: Call, after: Call) -> None:
    """A later verdict. It may be the first that puts the call in the trail."""
    if before.audited:
        audit.record(tx, "judged_again", after, **_verdict_detail(policy, masked_call(after)))
    elif after.audited:
        record_request(tx, policy, after)


def record_change(tx: Transaction, event: str, call: Call, by: Person | None, detail: Mapping[str, object]) -> None:
    """Record a change of state. `call` is as the change left it."""
    actor = by.account if by else ""
    is_over = call.state not in UNSETTLED
    detail = {name: masked(value) if name in ("arguments", "after") else value for name, value in detail.items()}
    if is_over and call.result:
        result = masked_call(call).result
        detail = {**detail, "result": result if call.attempts else result[:LONGEST_UNRUN_TEXT]}
    audit.record(tx, event, call, actor, **detail)
    if is_over and not call.attempts and call.state is not CallState.UNKNOWN and actor in ("", call.requester):
        fruitless.add(tx, _payer(call), "lapsed")


def records_turned_away(tx: Transaction, call: Call) -> bool:
    """Whether the requester's calls that are turned away are still few enough to be recorded."""
    return fruitless.count(tx, _payer(call), "turned_away") <= most_fruitless(call)


def has_room_for_request(tx: Transaction, call: Call) -> bool:
    """Whether the requester may ask again. Without a bound, asking and withdrawing would fill the trail."""
    return fruitless.count(tx, _payer(call), "lapsed") < most_fruitless(call)


def most_fruitless(call: Call) -> int:
    """The size of the allowance that the call counts against."""
    return MOST_FRUITLESS if call.origin.terms.reports else MOST_FRUITLESS_OF_HOOKS


def record_refused_press(
    tx: Transaction, call: Call, account: str, verb: Verb, objection: Objection, is_stranger: bool
) -> None:
    """Record a press that did not count.

    The same press is recorded once. Anyone can make accounts, so strangers share a few entries.
    """
    detail = {"pressed": verb, "reason": objection}
    earlier = audit.refused_presses(tx, call.id)
    if (account, detail) not in earlier and not (is_stranger and len(earlier) >= MOST_STRANGERS_PRESSES):
        audit.record(tx, "press_refused", call, account, **detail)


def _payer(call: Call) -> str:
    """Whose allowance the call counts against. All who ask for access share one."""
    if call.origin.asks_for_access:
        return ""
    return call.requester if call.origin.terms.reports else f"{call.requester}/hook"


def _record_turned_away(tx: Transaction, policy: Policy, call: Call) -> None:
    if len(call.arguments) <= LONGEST_UNRUN_TEXT:
        arguments: Json = {"arguments": json.loads(call.arguments)}
    else:
        digest = hashlib.sha256(call.arguments.encode()).hexdigest()
        arguments = {"arguments_start": call.arguments[:LONGEST_UNRUN_TEXT], "arguments_sha256": digest}
        call = replace(call, latest=replace(call.latest, unwritten_destinations=(), short_numbers=()))
    _record_requested(tx, policy, call, arguments)
    audit.record(tx, call.state, call, result=call.result[:LONGEST_UNRUN_TEXT])


def _record_requested(tx: Transaction, policy: Policy, call: Call, arguments: Json) -> None:
    detail = arguments | {"name": call.origin.sender.name, "origin": call.origin.kind, "title": title_of(call)}
    if call.money:
        detail |= {"amount": f"{call.money.amount:f}", "currency": call.money.currency}
    if call.edits:
        detail["edits"] = json.loads(EDITS.dump(call.edits))
    if call.is_action:
        detail["reason"] = call.origin.message
    if call.origin.terms.on_behalf_of:
        detail["on_behalf_of"] = call.origin.terms.on_behalf_of
    detail |= {"tool_approvals": call.tool_approvals, "exposed": bool(call.exposure)}
    audit.record(tx, "requested", call, call.requester, **detail, **_verdict_detail(policy, call))


def _verdict_detail(policy: Policy, call: Call) -> Json:
    verdict = json.loads(VERDICT.dump(call.latest))
    return {
        "needed": votes.tally(policy, call, ()).needed,
        "verdict": {name: value for name, value in verdict.items() if value},
        "policy": policy.digest,
    }
