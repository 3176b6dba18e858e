"""Durations as people write them in the policy and on the command line."""

import re

_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86_400}
_FOR_EVER = 1000 * 365 * 86_400
"""Seconds. Much longer, and the end would have no date to show."""


def seconds(duration: str) -> int:
    """The seconds in a duration such as "24h"."""
    if not re.fullmatch(r"[1-9][0-9]{0,8}[smhd]", duration):
        raise ValueError('write a whole number from 1 up and one of s, m, h and d, as in "24h"')
    return min(int(duration[:-1]) * _SECONDS[duration[-1]], _FOR_EVER)
