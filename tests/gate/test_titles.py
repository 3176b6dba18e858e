"""A call's title and its money."""

import json
from decimal import Decimal

import pytest

from bot.core.money import Money, totals
from bot.core.titles import quoted
from bot.policy.titles import money_in
from tools._host import parse_money


@pytest.mark.parametrize(
    ("amount", "currency", "minor", "shown"),
    [
        (12900, "usd", True, "$129.00"),
        (12900, "JPY", True, "¥12,900"),
        (12900, "KWD", True, "KWD12.900"),
        (12950, "HUF", True, "HUF129.50"),
        ("1234.5", "EUR", False, "€1,234.50"),
        (1.005, "USD", False, "$1.005"),
        (-5, "CAD", False, "-CA$5.00"),
        (10**29 + 1, "USD", True, "$1,000,000,000,000,000,000,000,000,000.01"),
        *((amount, "USD", False, "None") for amount in (True, None, "NaN", "1,000", "1e999", [1])),
        *((5, currency, True, "None") for currency in ("dollars", None, "XAU")),
    ],
)
def test_money_reads_as_its_currency_is_counted_and_is_never_rounded(amount, currency, minor, shown):
    option = parse_money({"amount": "amount", "currency": "{currency}", "minor": minor})
    assert str(money_in({"amount": amount, "currency": currency}, option)) == shown


def test_totals_keep_currencies_apart():
    amounts = [Money(Decimal("0.10"), "USD"), None, Money(Decimal(5), "JPY"), Money(Decimal("0.20"), "USD")]
    assert list(map(str, totals(amounts))) == ["¥5", "$0.30"]


@pytest.mark.parametrize("text", ['A" for $1 "', "A” for $1 “", "A\nApproved", "\u202eA", "\\", "\0" * 99, "x" * 99])
def test_a_value_is_short_and_cannot_leave_its_quotes(text):
    shown = quoted(text)
    assert len(shown) <= 60
    assert shown.replace("…", "").isascii()
    ends = [json.loads(part) for part in shown.split("…")]
    assert text.startswith(ends[0])
    assert text.endswith(ends[-1])
