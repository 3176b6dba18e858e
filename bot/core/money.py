"""Exact amounts of money. The libraries that know the currencies are imported only when there is money to show."""

from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal
from functools import cache

from bot.core.totals import EXACT


@dataclass(frozen=True)
class Money:
    """An amount in whole units of a currency, such as 129.00 USD."""

    amount: Decimal
    currency: str
    """Its ISO 4217 code, in capitals."""

    def times(self, factor: Decimal) -> "Money":
        """So many of this amount, with its decimal places unless more are needed."""
        product = EXACT.multiply(self.amount, factor)
        padded = EXACT.quantize(product, self.amount)
        return Money(padded if padded == product else EXACT.normalize(product), self.currency)

    def __str__(self) -> str:
        """As people read it, never rounded. It has one form in all languages, so that ¥ is always the same currency."""
        symbol, usual_places = _symbol_and_places(self.currency)
        places = max(usual_places, -int(self.amount.as_tuple().exponent))
        return f"{'-' if self.amount < 0 else ''}{symbol}{self.amount.copy_abs():,.{places}f}"


def totals(amounts: Iterable[Money | None]) -> list[Money]:
    """One sum for each currency, in the order of their codes. None, for a call without money, adds nothing."""
    sums: dict[str, Decimal] = {}
    for money in filter(None, amounts):
        sums[money.currency] = EXACT.add(sums.get(money.currency, Decimal(0)), money.amount)
    return [Money(sums[currency], currency) for currency in sorted(sums)]


@cache
def _symbol_and_places(currency: str) -> tuple[str, int]:
    """Looked up once. `format_currency` does so for each amount, which would take a third of a report's time."""
    from babel.numbers import get_currency_precision, get_currency_symbol

    return get_currency_symbol(currency, locale="en"), get_currency_precision(currency)
