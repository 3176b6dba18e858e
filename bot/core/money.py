"""Exact amounts of money. The libraries that know the currencies are imported only when there is money to show."""

from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal, localcontext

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
        from babel.numbers import format_currency, get_currency_precision

        places = max(get_currency_precision(self.currency), -int(self.amount.as_tuple().exponent))
        pattern = f"¤#,##0.{'0' * places}".removesuffix(".")
        with localcontext(EXACT):
            return format_currency(self.amount, self.currency, pattern, locale="en", currency_digits=False)


def totals(amounts: Iterable[Money | None]) -> list[Money]:
    """One sum for each currency, in the order of their codes. None, for a call without money, adds nothing."""
    sums: dict[str, Decimal] = {}
    for money in filter(None, amounts):
        sums[money.currency] = EXACT.add(sums.get(money.currency, Decimal(0)), money.amount)
    return [Money(sums[currency], currency) for currency in sorted(sums)]
