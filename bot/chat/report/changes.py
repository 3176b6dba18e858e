"""What changed in a report's period: the policy, who holds its roles, and the store itself if it was restored."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass

from bot.chat.report.period import Period
from bot.core.texts.report import ReportWords
from bot.core.visible import visible
from bot.policy.changes import changed_lines
from bot.store import audit_reading
from bot.store.audit_reading import Entry, Filter
from bot.store.base import Store

_EVENTS = ("reloaded", "group_changed", "person_left", "person_returned", "restored")


@dataclass(frozen=True)
class Change:
    at: float
    by: str
    what: str
    lines: Sequence[str] = ()


async def read_changes(store: Store, period: Period, last_entry: int, say: ReportWords) -> list[Change]:
    """Read from the start of the trail, as the first change in the period is compared with the file before it."""
    changes = []
    old_text = ""
    only = Filter(until=period.until, without_calls=True, through=last_entry)
    async for entry in audit_reading.entries(store, only):
        text = entry.detail.get("text", "") if entry.event == "reloaded" else old_text
        if entry.event in _EVENTS and (period.since is None or entry.at >= period.since):
            shown, left_out = await asyncio.to_thread(changed_lines, old_text, text)
            more = [say.more_lines.format(count=left_out)] if left_out else []
            changes.append(Change(entry.at, visible(entry.actor), visible(_in_words(entry, say)), [*shown, *more]))
        old_text = text
    return changes


def _in_words(entry: Entry, say: ReportWords) -> str:
    detail = entry.detail
    match entry.event:
        case "reloaded":
            return say.policy_changed.format(digest=detail.get("policy") or "–")
        case "group_changed":
            roles, joined, left = (", ".join(detail.get(key, ())) or "–" for key in ("roles", "joined", "left"))
            return say.group_changed.format(group=detail.get("group"), roles=roles, joined=joined, left=left)
        case "person_left":
            return say.person_left.format(account=entry.requester)
        case "person_returned":
            return say.person_returned.format(account=entry.requester)
        case _:
            return say.restored
