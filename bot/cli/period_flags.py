"""The flags --since and --until, which `audit` and `report` share."""

import re
from argparse import Namespace
from datetime import datetime, tzinfo

from tools._host import SettingError

_MOMENT = re.compile(r"\d{4}-?W?\d\d-?\d{0,2}(?P<time>[T ]\d\d(:?\d\d(:?\d\d([.,]\d+)?)?)? ?(Z|[+-][\d:]+)?)?")
"""`fromisoformat` alone takes any character for the T, and so reads 2030-01-31+07:00 as seven in the morning."""


def parse_period_flags(arguments: Namespace, zone: tzinfo) -> tuple[float | None, float | None]:
    """The two moments, each None if its flag was left out."""
    since = _parse_moment(arguments.since, "--since", zone)
    until = _parse_moment(arguments.until, "--until", zone)
    if since is not None and until is not None and since >= until:
        raise SettingError("--until: it must be later than --since, as it is not included; for one day, name the next")
    return since, until


def _parse_moment(text: str | None, flag: str, zone: tzinfo) -> float | None:
    if text is None:
        return None
    try:
        moment = datetime.fromisoformat(text.strip().upper())
    except ValueError:
        moment = None
    if not moment or not (shape := _MOMENT.fullmatch(text.strip().upper())):
        raise SettingError(f"{flag}: write a date or a time such as 2030-01-31 or 2030-01-31T09:00")
    moment = moment.replace(tzinfo=moment.tzinfo or zone)
    if shape["time"] and moment.utcoffset() != moment.replace(fold=1).utcoffset():
        raise SettingError(f"{flag}: the clocks change at that time; add its offset, as in {moment.isoformat()}")
    return moment.timestamp()
