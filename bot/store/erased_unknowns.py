"""The rest of the migration to format 9, which SQL alone cannot do.

Earlier releases let /forget and retention erase a call whose outcome was unknown. It is rebuilt from the audit trail,
so that it can be resolved.
"""

import json

from bot.core.call import Call, CallState, Origin
from bot.core.records import Person, route_to
from bot.store import audit_reading, calls, chats
from bot.store.audit_calls import read_requested, sum_up
from bot.store.base import Transaction


def rebuild(tx: Transaction) -> None:
    """Make a call again for each erased one that the migration listed."""
    if not tx.row("SELECT 1 FROM erased_unknowns"):
        return
    for (call_id,) in tx.rows("DELETE FROM erased_unknowns RETURNING call"):
        entries = audit_reading.of_call(tx, call_id)
        recorded = sum_up(entries)
        first = recorded.first
        end = recorded.end or entries[-1]
        requested = read_requested(first)
        route = route_to(first.chat, private=first.chat == first.requester)
        sender = Person(first.requester, recorded.names.get(first.requester, ""))
        call = Call(
            id=call_id,
            origin=Origin(requested.origin_kind, call_id, route, sender),
            tool=first.tool,
            arguments=json.dumps(requested.arguments or {}, ensure_ascii=False),
            state=CallState.UNKNOWN,
            result=end.detail.get("result", ""),
            verdict=recorded.verdicts[0],
            latest=recorded.verdicts[-1],
            started_at=next((entry.at for entry in reversed(entries) if entry.event == "started"), None),
        )
        chats.lock(tx, call.chat)
        calls.add(tx, call)
        tx.run("UPDATE calls SET unresolved = TRUE, changed_at = ? WHERE id = ?", end.at, call_id)
