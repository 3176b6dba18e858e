"""`countersign audit --csv`: a row for each call, made from its entries."""

import csv
import re
import sys
from collections.abc import Callable, Sequence
from datetime import datetime, tzinfo
from functools import partial

from bot.cli.policy_words import needs
from bot.core.credentials import masked
from bot.core.visible import literal, visible
from bot.gate.trail_reading import audited_call
from bot.policy.policy import Policy
from bot.store import audit_reading, people
from bot.store.audit_calls import AuditedCall
from bot.store.audit_reading import Entry, Filter
from bot.store.base import Store
from tools._host import Tool

_COLUMNS = (
    *("requested_at", "call", "tool", "arguments", "requester", "requester_name", "chat"),
    *("verdict", "rule", "limits_passed", "policy", "approvers", "denied_by"),
    *("outcome", "result", "ended_at", "hash"),
    *("title", "amount", "currency", "resolved_by"),
)
_FORMULA = r"""(?=[ "]*[-=+@－＝＋＠])"""


async def write(store: Store, policy: Policy, tools: Callable[[], Sequence[Tool]], only: Filter, zone: tzinfo) -> None:
    """Print the CSV of the calls that pass the filter."""
    writer = csv.DictWriter(sys.stdout, _COLUMNS, quoting=csv.QUOTE_ALL)
    writer.writeheader()
    present_names: dict[str, str] = {}  # For those whom the entries do not name, such as the giver of a grant.
    async for entries in audit_reading.calls(store, only):
        call = audited_call(entries, policy, tools)
        for account in {*(entry.actor for entry in entries), call.verdicts[0].granted_by} - present_names.keys():
            present_names[account] = await store.transact(partial(people.name_of, account=account))
        row = _row(call, present_names, zone)
        # The amount is a number, and must stay one if it is negative.
        writer.writerow({name: cell if name == "amount" else _as_text(cell) for name, cell in row.items()})


def _row(call: AuditedCall, present_names: dict[str, str], zone: tzinfo) -> dict[str, str]:
    def name(account: str) -> str:
        return call.names.get(account) or present_names.get(account, "")

    def named(account: str) -> str:
        return f"{name(account)} ({account})".lstrip()

    def time(entry: Entry) -> str:
        return datetime.fromtimestamp(entry.at, zone).isoformat(timespec="seconds")

    first = call.first
    end = call.end
    verdicts = call.verdicts
    approvers = [named(account) for account in call.approvers]
    if giver := verdicts[0].granted_by:
        approvers.append(f"grant from {named(giver)}")
    last_word = call.resolution or end
    return {
        "requested_at": time(first),
        "call": first.call,
        "tool": first.tool,
        "arguments": literal(call.arguments),
        "requester": first.requester,
        "requester_name": name(first.requester),
        "chat": first.chat,
        "verdict": ", then ".join(dict.fromkeys(map(needs, verdicts))),
        "rule": ", ".join(call.rules),
        "limits_passed": ", ".join(call.limits_exceeded),
        "policy": ", ".join(call.policies),
        "approvers": ", ".join(approvers),
        "denied_by": named(call.denier) if call.denier else "",
        "outcome": call.state,
        "result": masked(last_word.detail.get("result", "")) if last_word else "",
        "ended_at": time(end) if end else "",
        "hash": call.last_hash,
        "title": call.title,
        "amount": f"{call.money.amount:f}" if call.money else "",
        "currency": call.money.currency if call.money else "",
        "resolved_by": named(call.resolution.actor) if call.resolution else "",
    }


def _as_text(cell: str) -> str:
    """A cell in which a spreadsheet finds no formula. Some start a new cell at each semicolon, whatever the quotes."""
    whole = re.sub(f";{_FORMULA}", r"\\u003b", visible(cell))
    return re.sub(f"^{_FORMULA}", "'", whole)
