"""`countersign policy replay`: the audit trail's calls, judged again in their order by a draft."""

import heapq
import json
from collections import Counter, defaultdict
from collections.abc import AsyncIterator, Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from functools import reduce

from bot.cli.policy_words import needs, recorded_verdict
from bot.core.records import Call, CallState, Charge, Exposure, Grant, Origin, Person, Verdict, route_to
from bot.core.timezones import parse_zone
from bot.core.totals import EXACT, Total
from bot.core.visible import excerpt
from bot.policy import guard
from bot.policy.file import Limit, PolicyError, seconds
from bot.policy.policy import Policy
from bot.policy.verdict import Facts, judge
from bot.runtime.app import Rules
from bot.store import audit_reading
from bot.store.audit_reading import Entry
from tools._host import Tool, Toolbox

_UNKNOWNS = (
    "What a replay cannot know:",
    "  Calls that needed no approval and met no rule or limit are not in the trail, so totals may be too low.",
    "  People are taken to have had access, and to decide and give grants as they did.",
    "  A call that was refused, and now is not, is taken to have run.",
)


async def replay(rules: Rules) -> AsyncIterator[str]:
    past, changed = _Replay(rules.policy, rules.gate.toolbox), 0
    zone = parse_zone(rules.policy.settings.bot_timezone)
    async for entry in audit_reading.entries(rules.store, audit_reading.Filter()):
        if change := past.take(entry):
            changed, (old, new) = changed + 1, change
            time = datetime.fromtimestamp(entry.at, zone).isoformat(timespec="seconds")
            arguments = excerpt(json.dumps(entry.detail["arguments"], ensure_ascii=False), 200)
            yield f"{time}  {entry.call[:6]}  {entry.requester}  {entry.tool} {arguments}"
            yield f"  was: {_told(old)}"
            yield f"  now: {_told(new)}"
            yield ""
    yield f"Calls replayed: {past.replayed}. Verdicts that would change: {changed}."
    for line in past.unknowns():
        yield line


def _told(verdict: Verdict) -> str:
    grounds = [f'rule "{verdict.rule}"'] if verdict.rule else []
    grounds += [f'past limit "{name}"' for name in verdict.limits_passed]
    return needs(verdict) + (f" ({', '.join(grounds)})" if grounds and not verdict.refusal else "")


@dataclass
class _Held:
    charges: tuple[Charge, ...]
    is_action: bool
    started_at: float | None = None


class _Totals:
    """What store/limits.py would have held under the draft. Only the calls that still count are remembered."""

    def __init__(self, policy: Policy) -> None:
        self._windows = {limit.counter: seconds(limit.window) for limit in policy.file.limit}
        self._sums = defaultdict[tuple[str, str], Decimal](Decimal)
        self._lapsing: list[tuple[float, str, str, Decimal]] = []
        self.unsettled: dict[str, _Held] = {}

    def of(self, limit: Limit, pers: Collection[str]) -> Total:
        return Total(reduce(EXACT.add, (self._sums[limit.counter, per] for per in pers)))

    def advance(self, now: float) -> None:
        while self._lapsing and self._lapsing[0][0] <= now:
            _, counter, per, amount = heapq.heappop(self._lapsing)
            self._sums[counter, per] = EXACT.subtract(self._sums[counter, per], amount)

    def hold(self, call: str, held: _Held) -> None:
        self.unsettled[call] = held
        for charge in held.charges:
            self._sums[charge.counter, charge.per] = EXACT.add(self._sums[charge.counter, charge.per], charge.amount)

    def release(self, call: str, now: float, took_effect: bool) -> None:
        held = self.unsettled.pop(call)
        counts = took_effect or (held.is_action and held.started_at is not None)
        for charge in held.charges:
            until = (held.started_at or now) + self._windows[charge.counter] if counts else now
            heapq.heappush(self._lapsing, (until, charge.counter, charge.per, charge.amount))


class _Replay:
    def __init__(self, draft: Policy, toolbox: Toolbox) -> None:
        self._draft, self._toolbox, self._totals = draft, toolbox, _Totals(draft)
        self._in_force = Policy(draft.settings, draft.platforms)
        self._skipped, self._of_format_1, self.replayed = Counter[str](), 0, 0

    def take(self, entry: Entry) -> tuple[Verdict, Verdict] | None:
        """The old verdict and the draft's, if the entry is a request and they differ in what they ask."""
        self._totals.advance(entry.at)
        if held := self._totals.unsettled.get(entry.call):
            if entry.event == "started":
                held.started_at = entry.at
            elif entry.event in tuple(CallState):
                self._totals.release(entry.call, entry.at, entry.event in (CallState.DONE, CallState.UNKNOWN))
        elif entry.event == "reloaded":
            with suppress(PolicyError):  # A secret may have been taken out of the text.
                self._in_force = Policy(self._draft.settings, self._draft.platforms, entry.detail.get("text", ""))
        elif entry.event == "requested":
            return self._compare(entry)
        return None

    def unknowns(self) -> Iterator[str]:
        yield from _UNKNOWNS
        if self._of_format_1:
            yield f"  Calls from before the trail had verdicts are taken to follow outside text: {self._of_format_1}."
        for name, count in self._skipped.items():
            yield f"  Calls of {name} were left out, as the tool is off here or their entries are damaged: {count}."

    def _compare(self, entry: Entry) -> tuple[Verdict, Verdict] | None:
        detail, is_action = entry.detail, entry.detail.get("origin") == "action"
        tool = None if is_action else self._toolbox.find(entry.tool)
        if tool and self._toolbox.is_machinery(entry.tool):
            return None
        if not (tool or is_action) or "arguments" not in detail:
            self._skipped[entry.tool] += 1
            return None
        self.replayed += 1
        self._of_format_1 += "verdict" not in detail
        old = recorded_verdict(detail, self._draft.settings.bot_self_approval)
        call = Call(
            id=entry.call,
            origin=Origin(detail.get("origin", "turn"), "", route_to(entry.chat), Person(entry.requester, "")),
            tool=entry.tool,
            arguments=json.dumps(detail["arguments"]),
            state=CallState.READY,
            tool_approvals=detail["tool_approvals" if "verdict" in detail else "needed"],
            exposure=self._exposure(entry, tool, old),
        )
        facts = Facts(entry.at, tool, grants=lambda: self._grants(call, old), total=self._totals.of)
        new = judge(call, self._draft, facts)
        if not new.refusal:
            self._totals.hold(call.id, _Held(new.charges, is_action))
            if old.refusal:
                self._totals.release(call.id, entry.at, took_effect=True)
        return None if (old.refusal and new.refusal) or needs(old) == needs(new) else (old, new)

    def _exposure(self, entry: Entry, tool: Tool | None, old: Verdict) -> Exposure | None:
        """The trail has not the requester's words. Only what the guard found typed at the time is taken to be."""
        if tool is None or "exposed" not in entry.detail:
            return Exposure()
        names = self._in_force.destinations(entry.tool, tool)
        checked = guard.destinations(entry.detail["arguments"], names, tool.parameters)
        typed = [value for name, value in checked if (name, value) not in old.untyped]
        is_known = len(checked) <= guard.MOST_DESTINATIONS
        return Exposure(linked=tuple(typed) if is_known else ()) if entry.detail["exposed"] else None

    def _grants(self, call: Call, old: Verdict) -> list[Grant]:
        """The one that the call had, as if it had been given under the draft's rule of the same name."""
        rule = self._draft.rule_named(old.rule)
        if not old.grant or not rule or not rule.grant:
            return []
        grant = Grant(
            id=old.grant,
            holder=call.origin.sender,
            giver=Person(old.granted_by, ""),
            route=call.origin.route,
            tool=call.tool,
            rule=rule.name,
            rule_digest=rule.digest,
            expires_at=0,
        )
        return [grant]
