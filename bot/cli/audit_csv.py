"""`countersign audit --csv`: a row for each call, made from its entries."""

import csv
import re
import sys
from datetime import datetime, tzinfo
from functools import partial

from bot.cli.policy_words import needs, recorded_verdict
from bot.core.records import CallState
from bot.core.visible import literal, visible
from bot.store import audit_reading, people
from bot.store.audit_reading import Entry, Filter
from bot.store.base import Store

_COLUMNS = (
    *("requested_at", "call", "tool", "arguments", "requester", "requester_name", "chat"),
    *("verdict", "rule", "limits_passed", "policy", "approvers", "denied_by"),
    *("outcome", "result", "ended_at", "hash"),
)
_STATE_AFTER = {"approved": CallState.READY, "started": CallState.RUNNING}
_FORMULA = r"""(?=[ "]*[-=+@－＝＋＠])"""


async def write(store: Store, only: Filter, zone: tzinfo) -> None:
    writer = csv.DictWriter(sys.stdout, _COLUMNS, quoting=csv.QUOTE_ALL)
    writer.writeheader()
    present_names: dict[str, str] = {}
    async for entries in audit_reading.calls(store, only):
        # Entries from format 1 have no names, nor has the giver of a grant.
        for account in {*(entry.actor for entry in entries), _giver(entries)} - {*present_names}:
            present_names[account] = await store.transact(partial(people.name_of, account=account))
        writer.writerow({name: _as_text(cell) for name, cell in _row(entries, present_names, zone).items()})


def _row(entries: list[Entry], present_names: dict[str, str], zone: tzinfo) -> dict[str, str]:
    names = {entry.actor: entry.detail["name"] for entry in entries if "name" in entry.detail}

    def named(account: str) -> str:
        return f"{names.get(account) or present_names.get(account, '')} ({account})".lstrip()

    def time(entry: Entry) -> str:
        return datetime.fromtimestamp(entry.at, zone).isoformat(timespec="seconds")

    first, state, end, voters = entries[0], "", None, list[str]()
    judged = [entry for entry in entries if entry.event in ("requested", "judged_again")] or [first]
    original, *later = (recorded_verdict(entry.detail) for entry in judged)
    verdicts = [original, *(each for each in later if each.quorums)]  # A later one can only ask for more.
    for entry in entries:
        if entry.event == "voted" and entry.detail.get("vote") == "approve":
            voters.append(entry.actor)
        elif entry.event == "approved":
            voters = list(entry.detail.get("by", ()))  # Without the votes that no longer counted.
        elif entry.event in tuple(CallState):
            end = entry
        if entry in judged:
            state = CallState.WAITING if entry.detail.get("needed") else state or CallState.READY
        state = _STATE_AFTER.get(entry.event, state)
    approvers = [*map(named, voters), *([f"grant from {named(giver)}"] if (giver := _giver(entries)) else [])]
    return {
        "requested_at": time(first),
        "call": first.call,
        "tool": first.tool,
        "arguments": literal(first.detail.get("arguments", first.detail)),
        "requester": first.requester,
        "requester_name": names.get(first.requester) or present_names.get(first.requester, ""),
        "chat": first.chat,
        "verdict": ", then ".join(dict.fromkeys(map(needs, verdicts))),
        "rule": ", ".join(dict.fromkeys(verdict.rule for verdict in verdicts if verdict.rule)),
        "limits_passed": ", ".join(dict.fromkeys(name for verdict in verdicts for name in verdict.limits_passed)),
        "policy": ", ".join(dict.fromkeys(filter(None, (entry.detail.get("policy") for entry in judged)))),
        "approvers": ", ".join(approvers),
        "denied_by": named(end.actor) if end and end.actor and end.event == CallState.DENIED else "",
        "outcome": end.event if end else state,
        "result": end.detail.get("result", "") if end else "",
        "ended_at": time(end) if end else "",
        "hash": (end or entries[-1]).hash,
    }


def _giver(entries: list[Entry]) -> str:
    return recorded_verdict(entries[0].detail).granted_by


def _as_text(cell: str) -> str:
    """Where the decimal sign is a comma, a spreadsheet starts a new cell at each semicolon, whatever the quotes."""
    whole = re.sub(f";{_FORMULA}", r"\\u003b", visible(cell))
    return re.sub(f"^{_FORMULA}", "'", whole)
