"""The sums that limits are held to."""

import re
from decimal import Context, Decimal
from typing import NamedTuple

EXACT = Context(prec=1000)
"""Decimal arithmetic that is wide enough to add the largest amount to the smallest."""
NO_CURRENCY = ""


class Total(NamedTuple):
    """What counts against a limit."""

    started: Decimal = Decimal(0)
    waiting: Decimal = Decimal(0)
    """Of the calls that still wait for approval."""


def key_in(currency: str, group: str) -> str:
    """The key of a total: the group that the limit's `per` gave, and the currency if there is one."""
    return f"{group} {currency}".lstrip() if currency else group


def split_key(key: str) -> tuple[str, str]:
    """The group and the currency that `key_in` joined. Only a currency has capitals."""
    group, _, last = key.rpartition(" ")
    return (group, last) if re.fullmatch("[A-Z]{3}", last) else (key, NO_CURRENCY)
