"""The sums that limits are held to."""

from decimal import Context, Decimal
from typing import NamedTuple

EXACT = Context(prec=1000)
"""Decimal arithmetic that is wide enough to add the largest amount to the smallest."""


class Total(NamedTuple):
    """What counts against a limit."""

    started: Decimal = Decimal(0)
    waiting: Decimal = Decimal(0)
    """Of the calls that still wait for approval."""
