"""Reading the audit trail into a report, and writing its HTML file.

The trail is read a page at a time, and other chats get their turn between pages. The tables of calls wait in a
temporary file until the figures that come before them are known, so the memory in use does not grow with the trail.
"""

import asyncio
import tempfile
from collections.abc import AsyncIterator, Callable, Iterable, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta, tzinfo
from functools import partial
from pathlib import Path
from typing import IO

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from bot.chat.report import charts
from bot.chat.report.changes import read_changes
from bot.chat.report.figures import Figures, Report, busiest_first
from bot.chat.report.lines import Line, accounts_in, line_of
from bot.chat.report.period import Period, clock_time
from bot.chat.report.room import read_room
from bot.chat.report.summary import waits_in_words
from bot.core.texts.report import ReportWords
from bot.core.timezones import parse_zone
from bot.gate.trail_reading import audited_call
from bot.policy.policy import Policy
from bot.store import audit, audit_reading, calls, people
from bot.store.audit_reading import Entry, Filter
from bot.store.base import Store
from tools._host import Tool

_CALLS_IN_TABLE = 200
_EMPTY_START = timedelta(days=31)
"""The most that a chart shows before the first call."""
_PIECE = 1 << 20


async def write_report(
    store: Store, policy: Policy, tools: Callable[[], Sequence[Tool]], period: Period, say: ReportWords, path: Path
) -> Report:
    """Write the file, and return what it says. Entries that are added meanwhile are left out, as is their hash."""
    zone = parse_zone(policy.settings.bot_timezone)
    templates = _templates(zone, say)
    (last_entry, last_hash), now = await store.transact_retrying(lambda tx: (audit.last_entry(tx), tx.now))
    reader = _LineReader(store, policy, tools, say, last_entry)
    unknowns = await reader.open_unknowns()
    limits = [await read_room(store, policy, tools(), limit) for limit in policy.file.limit]
    figures = Figures(zone)
    with tempfile.TemporaryFile("w+", encoding="utf-8", dir=path.parent) as tables:
        async for lines in reader.batches(period):
            for line in lines:
                figures.add(line)
            tables.write(templates.get_template("calls.html.jinja").render(lines=lines))
        changes = await read_changes(store, period, last_entry, say)
        report = Report(period, zone, now, figures, unknowns, limits, changes, last_entry, last_hash)
        await asyncio.to_thread(_write_page, templates, report, say, tables, path)
    return report


@dataclass(frozen=True)
class _LineReader:
    """Reads the lines of calls, as they stood at one entry of the trail."""

    store: Store
    policy: Policy
    tools: Callable[[], Sequence[Tool]]
    say: ReportWords
    last_entry: int
    present_names: dict[str, str] = field(default_factory=dict)

    async def batches(self, period: Period) -> AsyncIterator[list[Line]]:
        batch = []
        async for entries in audit_reading.calls(
            self.store, Filter(period.since, period.until, through=self.last_entry)
        ):
            batch.append(await self._line(entries))
            if len(batch) == _CALLS_IN_TABLE:
                yield batch
                batch = []
        if batch:
            yield batch

    async def open_unknowns(self) -> list[Line]:
        """Those of any period: they are still somebody's to look into."""
        lines = []
        for call in await self.store.transact_retrying(calls.unresolved):
            if entries := await self.store.transact_retrying(partial(audit_reading.of_call, call=call.id)):
                lines.append(await self._line(entries))
        return lines

    async def _line(self, entries: Sequence[Entry]) -> Line:
        call = audited_call(entries, self.policy, self.tools)
        for account in accounts_in(call):
            if account not in call.names and account not in self.present_names:
                self.present_names[account] = await self.store.transact_retrying(
                    partial(people.name_of, account=account)
                )
        return line_of(call, self.present_names, self.say)


def _templates(zone: tzinfo, say: ReportWords) -> Environment:
    templates = Environment(
        loader=PackageLoader("bot.chat.report", "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        auto_reload=False,
    )
    templates.globals["say"] = say
    templates.filters |= {
        "busiest_first": busiest_first,
        "clock": partial(clock_time, zone=zone),
        "duration": partial(charts.duration, say=say),
        "thousands": "{:,}".format,
    }
    return templates


def _write_page(templates: Environment, report: Report, say: ReportWords, tables: IO[str], path: Path) -> None:
    figures = report.figures
    tables.seek(0)
    escaped_tables: Iterable[Markup] = map(Markup, iter(partial(tables.read, _PIECE), ""))
    page = templates.get_template("report.html.jinja").generate(
        report=report,
        period=report.period.in_words(report.zone, say),
        flags=report.period.as_flags(report.zone),
        charts=charts.over_time(figures, *_days_of(report), say) if figures.by_day else [],
        wait_bands=charts.wait_bands(figures.waits, say),
        waits_in_words=waits_in_words(figures, say),
        tables_of_calls=escaped_tables,
    )
    with path.open("w", encoding="utf-8") as file:
        file.writelines(page)


def _days_of(report: Report) -> tuple[date, date]:
    """The first and the last day of the charts: the period's, as far as it has passed, or else the calls'."""
    days = [*report.figures.by_day]
    if report.period.since is not None:
        days.append(max(datetime.fromtimestamp(report.period.since, report.zone).date(), min(days) - _EMPTY_START))
    if report.period.until is not None:
        days.append(datetime.fromtimestamp(min(report.period.until - 1, report.made_at), report.zone).date())
    return min(days), max(days)
