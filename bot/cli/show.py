"""`countersign show ID`: one turn, with its requests, calls, timings and verdicts."""

import json
import re
from argparse import Namespace
from collections.abc import Iterator
from datetime import datetime, tzinfo
from functools import partial

from bot.core.call import CallState
from bot.core.credentials import masked_call, masked_echoes
from bot.core.prices import dollars, price_of
from bot.core.records import Usage
from bot.core.settings.process import ProcessSettings
from bot.core.timezones import parse_zone
from bot.core.titles import title_of
from bot.core.verdicts import Verdict
from bot.core.visible import literal, visible, who
from bot.settings.chat import ChatSettings
from bot.store import lookup
from bot.store.connect import open_store
from tools._host import SettingError


async def run(arguments: Namespace) -> int:
    zone = parse_zone(ChatSettings.load().bot_timezone)
    prefix = arguments.id.strip().lower()
    if not re.fullmatch(r"[0-9a-f]{6,}", prefix):
        raise SettingError("ID: write the id from an error notice, a card or the log, or its first six or more digits")
    async with open_store(ProcessSettings.load(), create=False) as store:
        found = await store.transact(partial(lookup.origins, prefix=prefix))
        if not found:
            raise SettingError("ID: no turn or call has it. /forget or BOT_RETENTION_DAYS may have erased it")
        if len(found) > 1:
            raise SettingError(f"ID: several start that way, so write more of it. Among them: {', '.join(found)}")
        report = await store.transact(partial(lookup.report, origin=found[0]))
    print("\n".join(_lines(found[0], report, zone)).strip())
    return 0


def _lines(origin: str, report: lookup.Report, zone: tzinfo) -> Iterator[str]:
    said = partial(masked_echoes, calls=[each.call for each in report.calls])
    if turn := report.turn:
        yield f"Turn {origin}"
        yield _field("From", f"{who(turn.sender)} in {turn.chat}")
        yield _field("Received", _time(turn.created_at, zone))
        took = f" after {turn.ended_at - turn.created_at:.2f} s" if turn.ended_at else ""
        yield _field("Outcome", "still open" if turn.open else (turn.outcome.replace("_", " ") or "ended") + took)
        if turn.error:
            yield _field("Error", turn.error)
        yield _field("Message", said(turn.prompt))
    if report.requests:
        yield "\nRequests to the model"
        yield from (f"  {_request(usage, at)}" for at, usage in report.requests)
    for number in sorted({*report.replies, *(each.call.batch for each in report.calls)}):
        if text := report.replies.get(number):
            yield f"\nReply {number + 1}\n{_field('Text', said(text))}"
        for each in report.calls:
            if each.call.batch == number:
                yield from _call(each, zone)


def _request(usage: Usage, at: float) -> str:
    price = price_of(usage, at)
    tokens = f"{usage.input:,} tokens in ({usage.cached:,} cached), {usage.tokens - usage.input:,} out"
    return f"{usage.model}: {usage.seconds:.2f} s, {tokens}, {'no known price' if price is None else dollars(price)}"


def _call(report: lookup.CallReport, zone: tzinfo) -> Iterator[str]:
    call = masked_call(report.call)
    yield f"\nCall {call.id}: {visible(call.tool)}, {call.state}"
    yield _field("Title", title_of(call))
    yield _field("Proposed", f"{_time(report.created_at, zone)} for {who(call.origin.sender)}")
    yield _field("Arguments", literal(json.loads(call.arguments)))
    verdict = _verdict(call.verdict) if call.was_valid else "none, as the call was not valid"
    yield _field("Verdict", verdict + ("; exposed" if call.exposure else ""))
    if call.latest != call.verdict:
        yield _field("Latest", _verdict(call.latest))
    if report.voters:
        yield _field("Approvals", ", ".join(map(who, report.voters)))
    if call.decided_at:
        by = f" by {call.decided_by}" if call.decided_by else ""
        yield _field("Decided", f"after {call.decided_at - report.created_at:.2f} s{by}")
    if call.started_at:
        is_over = call.state not in (CallState.READY, CallState.RUNNING)
        took = f" for {report.changed_at - call.started_at:.2f} s" if is_over and report.changed_at else ""
        yield _field("Ran", f"{_time(call.started_at, zone)}{took}, try {call.attempts}")
    if call.resolved_by:
        yield _field("Resolved", f"by {call.resolved_by}")
    if call.result:
        yield _field("Result", call.result)


def _verdict(verdict: Verdict) -> str:
    needs = [" + ".join(f"{seats.role} × {seats.count}" for seats in quorum) for quorum in verdict.quorums]
    said = [f"refused: {verdict.refusal}" if verdict.refusal else f"needs {', and '.join(needs) or 'no approval'}"]
    if verdict.rule:
        said.append(f"rule {literal(verdict.rule)}")
    if verdict.grant:
        said.append(f"grant {verdict.grant}")
    said += [f"past the limit {literal(limit)}" for limit in verdict.limits_exceeded]
    said += [f"{name} {literal(value)} was not typed" for name, value in verdict.unwritten_destinations]
    said += [f"may repeat {other}, whose outcome was unknown" for other in verdict.repeats_unknown]
    return "; ".join(said)


def _field(name: str, text: str) -> str:
    """A labelled value. Further lines are behind a bar, so that none can pass for another field."""
    return f"  {name:<10} " + f"\n  {'│':>10} ".join(map(visible, text.split("\n")))


def _time(moment: float, zone: tzinfo) -> str:
    return datetime.fromtimestamp(moment, zone).isoformat(" ", "seconds")
