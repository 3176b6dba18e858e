"""A call as the audit trail tells it. The CSV and the report both read it here, so that their totals agree."""

import json
from collections.abc import Callable, Sequence
from dataclasses import replace

from bot.core.call import Call, Origin
from bot.core.credentials import masked
from bot.core.records import Person, route_to
from bot.core.titles import title_of
from bot.policy.policy import Policy
from bot.policy.titles import titled
from bot.store.audit_calls import AuditedCall, has_title, read_requested, sum_up
from bot.store.audit_reading import Entry
from tools._host import Tool


def audited_call(entries: Sequence[Entry], policy: Policy, tools: Callable[[], Sequence[Tool]]) -> AuditedCall:
    """A call's entries, summed up.

    Earlier releases recorded no title or money, and masked no credentials. Their calls get the title and the money
    that this policy or their tool would give them, and are masked now. Only for such a call is `tools` asked.
    """
    audited = sum_up(entries)
    first = audited.first
    if has_title(first):
        return audited
    requested = read_requested(first)
    origin = Origin(requested.origin_kind, "", route_to(first.chat), Person(first.requester, ""))
    arguments = json.dumps(requested.arguments or {})
    call = Call(id=first.call, origin=origin, tool=first.tool, arguments=arguments, state=audited.state)
    tool = None if call.is_action else next((each for each in tools() if each.name == call.tool), None)
    call = titled(call, policy, tool)
    masked_first = replace(first, detail=masked(first.detail))
    return replace(audited, first=masked_first, title=title_of(call), money=call.money)
