"""The stretch of time that a report covers."""

import re
from dataclasses import dataclass
from datetime import datetime, tzinfo

from bot.core.texts.report import ReportWords

DEFAULT = "30d"
_DAYS = re.compile(r"([1-9][0-9]{0,3})\s*(?:d|days?|天)")
_MONTH = re.compile(r"([2-8][0-9]{3})-(0?[1-9]|1[0-2])")


@dataclass(frozen=True)
class Period:
    """A call belongs to the period in which it was asked for."""

    since: float | None
    """None for the start of the trail."""
    until: float | None
    """Not included. None for the end of the trail."""

    def in_words(self, zone: tzinfo, say: ReportWords) -> str:
        since = say.trail_start if self.since is None else clock_time(self.since, zone)
        until = say.trail_end if self.until is None else clock_time(self.until, zone)
        return say.period.format(since=since, until=until, zone=zone)

    def as_flags(self, zone: tzinfo) -> str:
        """The flags that select this period on the command line."""
        moments = {"--since": self.since, "--until": self.until}
        return " ".join(
            f"{flag} {datetime.fromtimestamp(moment, zone).isoformat()}"
            for flag, moment in moments.items()
            if moment is not None
        )


def parse_period(text: str, now: float, zone: tzinfo) -> Period | None:
    """The period that was typed after /report: the last days, as in 7d, or a month, as in 2030-01."""
    typed = text.strip().lower() or DEFAULT
    if days := _DAYS.fullmatch(typed):
        until = int(now) + 1  # In whole seconds, so that flags can name it exactly.
        return Period(max(0, until - int(days[1]) * 86_400), until)
    if found := _MONTH.fullmatch(typed):
        year, month = int(found[1]), int(found[2])
        first = datetime(year, month, 1, tzinfo=zone)
        following = datetime(year + month // 12, month % 12 + 1, 1, tzinfo=zone)
        return Period(first.timestamp(), following.timestamp())
    return None


def clock_time(moment: float, zone: tzinfo) -> str:
    """A time without its zone, which a report names once."""
    return datetime.fromtimestamp(moment, zone).isoformat(" ", "minutes")[:16]
