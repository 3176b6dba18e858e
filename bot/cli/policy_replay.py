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

from bot.cli.policy_words import needs, times
from bot.core.call import Call, CallState, Grant, Origin
from bot.core.durations import seconds
from bot.core.records import Person, route_to
from bot.core.timezones import parse_zone
from bot.core.totals import EXACT, Total, split_key
from bot.core.verdicts import Charge, Exposure, Reason, Verdict
from bot.core.visible import excerpt
from bot.policy import guard
from bot.policy.file import Limit, PolicyError
from bot.policy.policy import Policy
from bot.policy.verdict import Facts, judge
from bot.runtime.app import Rules
from bot.store import audit_reading
from bot.store.audit_calls import Requested, read_requested, state_after
from bot.store.audit_reading import Entry
from tools._host import Tool, Toolbox

_CAVEATS = (
    "What a replay cannot know:",
    "  Calls that needed no approval and met no rule or limit are not in the trail, so totals may be too low.",
    "  People are taken to have had access, and to decide and give grants as they did.",
    "  A call that was refused, and now is not, is taken to have run.",
)


async def replay(rules: Rules) -> AsyncIterator[str]:
    """The lines of the report: each call whose verdict would change, and then what a replay cannot know."""
    past = _Replay(rules.policy, rules.gate.toolbox)
    changed = 0
    zone = parse_zone(rules.policy.settings.bot_timezone)
    async for entry in audit_reading.entries(rules.store, audit_reading.Filter()):
        if change := past.take(entry):
            old, new = change
            changed += 1
            time = datetime.fromtimestamp(entry.at, zone).isoformat(timespec="seconds")
            arguments = excerpt(json.dumps(entry.detail["arguments"], ensure_ascii=False), 200)
            yield f"{time}  {entry.call[:6]}  {entry.requester}  {entry.tool} {arguments}"
            yield f"  was: {_verdict_in_words(old)}"
            yield f"  now: {_verdict_in_words(new)}"
            yield ""
    yield f"Calls replayed: {past.replayed}. Verdicts that would change: {changed}."
    for line in past.caveats():
        yield line


def _verdict_in_words(verdict: Verdict) -> str:
    grounds = [f'rule "{verdict.rule}"'] if verdict.rule else []
    grounds += [f'past limit "{name}"' for name in verdict.limits_exceeded]
    asked = needs(verdict) + (f" ({', '.join(grounds)})" if grounds and not verdict.refusal else "")
    return "; ".join([asked, *times(verdict)])


@dataclass
class _Held:
    """What an unsettled call has reserved of the limits."""

    charges: tuple[Charge, ...]
    is_action: bool
    started_at: float | None = None


class _Totals:
    """What store/limits.py would have held under the draft. Only the calls that still count are remembered."""

    def __init__(self, policy: Policy) -> None:
        self._windows = {limit.counter: seconds(limit.window) for limit in policy.file.limit}
        self._sums = defaultdict[tuple[str, str], Decimal](Decimal)
        self._currencies = defaultdict[str, set[str]](set)
        self._counting: dict[tuple[str, str], Charge] = {}
        """By call and counter."""
        self._lapsing: list[tuple[float, str, str]] = []
        """A heap of when each of those stops counting."""
        self.unsettled: dict[str, _Held] = {}

    def of(self, limit: Limit, group_keys: Collection[str]) -> Total:
        return Total(reduce(EXACT.add, (self._sums[limit.counter, per] for per in group_keys)))

    def currencies(self, limit: Limit) -> Collection[str]:
        return self._currencies[limit.counter]

    def advance(self, now: float) -> None:
        while self._lapsing and self._lapsing[0][0] <= now:
            _, call, counter = heapq.heappop(self._lapsing)
            self._stop_counting(call, counter)

    def hold(self, call: str, held: _Held) -> None:
        self.unsettled[call] = held
        for charge in held.charges:
            self._counting[call, charge.counter] = charge
            _, currency = split_key(charge.per)
            if currency:
                self._currencies[charge.counter].add(currency)
            self._sums[charge.counter, charge.per] = EXACT.add(self._sums[charge.counter, charge.per], charge.amount)

    def release(self, call: str, now: float, state: CallState) -> None:
        held = self.unsettled.pop(call)
        if state in (CallState.DONE, CallState.UNKNOWN) or (held.is_action and held.started_at):
            for charge in held.charges:
                until = (held.started_at or now) + self._windows[charge.counter]
                heapq.heappush(self._lapsing, (until, call, charge.counter))
        else:
            self.give_back(call)

    def give_back(self, call: str) -> None:
        for counter in self._windows:
            self._stop_counting(call, counter)

    def _stop_counting(self, call: str, counter: str) -> None:
        if charge := self._counting.pop((call, counter), None):
            self._sums[counter, charge.per] = EXACT.subtract(self._sums[counter, charge.per], charge.amount)


class _Replay:
    """Follows the trail entry by entry, with the totals that the draft would have had."""

    def __init__(self, draft: Policy, toolbox: Toolbox) -> None:
        self._draft = draft
        self._toolbox = toolbox
        self._totals = _Totals(draft)
        self._in_force = Policy(draft.settings, draft.platforms)
        self._restored_at: float | None = None
        self._skipped = Counter[str]()
        self._exposure_unrecorded = 0
        self.replayed = 0

    def take(self, entry: Entry) -> tuple[Verdict, Verdict] | None:
        """The old verdict and the draft's, if the entry is a request and they differ in what they ask."""
        self._totals.advance(entry.at)
        if held := self._totals.unsettled.get(entry.call):
            if entry.event == "started":
                held.started_at = held.started_at or entry.at
            elif state := state_after(entry):
                self._totals.release(entry.call, entry.at, state)
        elif state_after(entry) is CallState.FAILED:
            self._totals.give_back(entry.call)
        elif entry.event == "restored":
            self._restored_at = entry.at
        elif entry.event == "reloaded":
            with suppress(PolicyError):  # A secret may have been taken out of the text.
                self._in_force = Policy(self._draft.settings, self._draft.platforms, entry.detail.get("text", ""))
        elif entry.event == "requested":
            return self._compare(entry)
        return None

    def caveats(self) -> Iterator[str]:
        yield from _CAVEATS
        if self._exposure_unrecorded:
            yield f"  Calls whose entries do not say are taken to follow outside text: {self._exposure_unrecorded}."
        for name, count in self._skipped.items():
            yield f"  Calls of {name} were left out, as the tool is off here or their entries lack arguments: {count}."

    def _compare(self, entry: Entry) -> tuple[Verdict, Verdict] | None:
        requested = read_requested(entry, self._draft.settings.bot_self_approval)
        is_action = requested.origin_kind == "action"
        tool = None if is_action else self._toolbox.find(entry.tool)
        if tool and self._toolbox.is_exempt_from_policy(entry.tool):
            return None
        if not (tool or is_action) or requested.arguments is None:
            self._skipped[entry.tool] += 1
            return None
        self.replayed += 1
        self._exposure_unrecorded += requested.exposed is None
        old, arguments = requested.verdict, requested.arguments
        call = Call(
            id=entry.call,
            origin=Origin(requested.origin_kind, "", route_to(entry.chat), Person(entry.requester, "")),
            tool=entry.tool,
            arguments=json.dumps(arguments),
            state=CallState.READY,
            tool_approvals=requested.tool_approvals,
            exposure=self._exposure(requested, tool),
            edits=requested.edits,
        )
        facts = Facts(
            entry.at,
            tool,
            grants=lambda: self._grants(call, old),
            total=self._totals.of,
            currencies=self._totals.currencies,
            unknowns=lambda: dict.fromkeys(old.repeats_unknown, arguments),
            restored_at=lambda: self._restored_at,
            was_left_open=lambda: Reason.LEFT_OPEN in old.reasons,
            tools=self._toolbox.governed,
        )
        new = judge(call, self._draft, facts)
        if not new.refusal:
            self._totals.hold(call.id, _Held(new.charges, is_action))
            if old.refusal:
                self._totals.release(call.id, entry.at, CallState.DONE)
        asks_the_same = (old.refusal and new.refusal) or needs(old) == needs(new)
        return None if asks_the_same and times(old) == times(new) else (old, new)

    def _exposure(self, requested: Requested, tool: Tool | None) -> Exposure | None:
        """What the guard knew. The trail has not the requester's words, only which destinations they lacked."""
        if tool is None or requested.exposed is None:
            return Exposure()
        if not requested.exposed:
            return None
        names = self._in_force.destinations(tool.name, tool)
        checked = guard.destinations(requested.arguments or {}, names, tool.parameters)
        if len(checked) > guard.MOST_DESTINATIONS:
            return Exposure()
        unwritten = requested.verdict.unwritten_destinations
        linked = tuple(value for name, value in checked if (name, value) not in unwritten)
        had_private_text = Reason.PRIVATE_TEXT in requested.verdict.reasons
        return Exposure(linked=linked, private=("(not recorded)",) if had_private_text else ())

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
