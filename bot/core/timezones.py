"""Time zones as people name them, and times as people read them."""

import re
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from difflib import get_close_matches
from functools import cache, lru_cache
from zoneinfo import ZoneInfo, available_timezones


@lru_cache(maxsize=256)
def parse_zone(name: str) -> tzinfo:
    """The time zone that a name or an offset stands for. `str` of the result is a name that parses to the same zone."""
    wanted = name.strip().lower()
    if wanted in ("utc", "gmt", "z"):
        return UTC
    if offset := re.fullmatch(r"(?:utc|gmt)?\s*([+-])(0?\d|1[0-4])(?::?([0-5]\d))?", wanted):
        return timezone(int(f"{offset[1]}1") * timedelta(hours=int(offset[2]), minutes=int(offset[3] or 0)))
    if key := _names().get(wanted.replace(" ", "_")):
        return ZoneInfo(key)
    cities = {key.rpartition("/")[2]: zone for key, zone in sorted(_names().items()) if "/" in key}
    close = get_close_matches(wanted.rpartition("/")[2], cities, 1, 0.8)
    raise ValueError(f"write a time zone such as {cities[close[0]] if close else 'Europe/Berlin'} or UTC+7")


def local_time(moment: float, zone: str) -> str:
    return f"{datetime.fromtimestamp(moment, parse_zone(zone)):%Y-%m-%d %H:%M} {zone}"


@cache
def _names() -> dict[str, str]:
    return {key.lower(): key for key in available_timezones()}
