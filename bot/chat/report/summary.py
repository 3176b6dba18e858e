"""The message that sums a report up. The file has all that does not fit."""

from collections.abc import Mapping, Sequence

from bot.chat.report.charts import duration
from bot.chat.report.figures import Figures, Group, Report, busiest_first
from bot.chat.report.period import clock_time
from bot.core.texts.report import ReportWords

_MOST_ROWS = 5


def summary_of(report: Report, say: ReportWords) -> str:
    figures = report.figures

    def row(name: str, what: str, money: Sequence[str] = ()) -> str:
        return say.summary_line.format(name=name, figures=" · ".join([what, *money]))

    def group_rows(groups: dict[str, Group], names: Mapping[str, str]) -> list[str]:
        return [
            row(
                names.get(key, key),
                say.done_of.format(done=group.done.calls, asked=group.asked.calls),
                group.done.in_words(say),
            )
            for key, group in busiest_first(groups)
            if group.asked.calls
        ]

    outcomes = [
        row(say.outcomes[outcome], f"{total.calls:,}", total.in_words(say)) for outcome, total in figures.outcomes()
    ]
    limits = [
        row(room.name, say.limit_room.format(left=room.left, most=room.most, window=limit.window))
        for limit in report.limits
        for room in limit.fullest[:1]
    ]
    sections = {
        say.open_unknowns: [f"⚠️ {line.title} ({line.call[:6]})" for line in report.unknowns],
        say.by_rule: group_rows(figures.by_rule, {"": say.no_rule}),
        say.by_requester: group_rows(figures.by_requester, figures.people),
        say.by_approver: group_rows(figures.by_approver, figures.people),
        say.limits: limits,
        say.time_to_decide: [waits_in_words(figures, say)] if figures.waits else [],
        say.changes: [row(clock_time(change.at, report.zone), change.what) for change in reversed(report.changes)],
    }
    paragraphs = [
        [say.title, report.period.in_words(report.zone, say)],
        [say.by_outcome, *(outcomes or [say.nothing])],
        *([heading, *_first_few(rows, say)] for heading, rows in sections.items() if rows),
    ]
    return "\n\n".join("\n".join(paragraph) for paragraph in paragraphs)


def waits_in_words(figures: Figures, say: ReportWords) -> str:
    waits = figures.typical_waits()
    if waits is None:
        return ""
    median, nine_in_ten, longest = (duration(seconds, say) for seconds in waits)
    return say.waits.format(median=median, nine_in_ten=nine_in_ten, longest=longest)


def _first_few(rows: list[str], say: ReportWords) -> list[str]:
    left_out = len(rows) - _MOST_ROWS
    return [*rows[:_MOST_ROWS], say.summary_more.format(count=left_out)] if left_out > 0 else rows
