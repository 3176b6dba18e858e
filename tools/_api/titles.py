"""How a tool's calls read to people: the `title` and `money` options, which `@tool` and the policy file share."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from string import Formatter

LONGEST_TITLE = 200
MOST_TITLE_VALUES = 8
_MONEY_EXAMPLE = '{ amount = "cents", currency = "USD", minor = true }'


@dataclass(frozen=True)
class MoneyOption:
    """Says which of a call's arguments are its money."""

    amount: str
    """An argument's name."""
    currency: str
    """A code such as `USD`, or an argument's name in braces."""
    minor: bool = False
    """The amount counts the currency's smallest unit, such as cents."""
    shares_limits: bool = False
    """A limit's `max` holds for all the currencies together. Only a built-in tool says so, as its `money` is nobody's
    choice, and a `max` for each currency would allow more than the policy's author meant."""

    @property
    def currency_argument(self) -> str | None:
        return self.currency[1:-1] if self.currency.startswith("{") and self.currency.endswith("}") else None


def currency_digits(code: str) -> int | None:
    """A currency's decimal places, or None if there is no such currency.

    By ISO 4217, as banks count. Babel has the places that people write: none for the forint, which has two.
    """
    from iso4217 import Currency

    try:
        return Currency(code).exponent
    except ValueError:
        return None


def names_in(title: str) -> list[str]:
    """The arguments that a title shows."""
    return [name for _, name, _, _ in Formatter().parse(title) if name is not None]


def parse_title(title: object) -> str:
    """A title as it was written, or a ValueError that says how to write one."""
    advice = 'write one line, with arguments\' bare names in braces, as in "Refund {cents} on order {order}"'
    if not isinstance(title, str) or len(title.strip().splitlines()) != 1:
        raise ValueError(advice)
    try:
        fields = [field for field in Formatter().parse(title) if field[1] is not None]
    except ValueError:
        raise ValueError(f"a brace has no partner; {advice}") from None
    if any(not name or form or conversion for _, name, form, conversion in fields):
        raise ValueError(advice)
    if len(title) > LONGEST_TITLE or len(fields) > MOST_TITLE_VALUES:
        raise ValueError(f"shorten it to {LONGEST_TITLE} characters and {MOST_TITLE_VALUES} arguments")
    return title.strip()


def parse_money(table: object) -> MoneyOption:
    """The `money` option as it was written, or a ValueError that says how to write one."""
    match table:
        case {"amount": str(amount), "currency": str(currency), **rest}:
            minor = rest.pop("minor", False)
        case _:
            raise ValueError(f"give it an amount and a currency, as in {_MONEY_EXAMPLE}")
    if rest:
        raise ValueError(f"unknown key {next(iter(rest))}; the keys are amount, currency and minor")
    if not isinstance(minor, bool):
        raise ValueError("minor: write true if the amount counts cents or the like, and otherwise false")
    if not amount.strip() or "{" in amount:
        raise ValueError(f"amount: write an argument's bare name, as in {_MONEY_EXAMPLE}")
    option = MoneyOption(amount.strip(), currency.strip(), minor)
    if option.currency_argument:
        return option
    if currency_digits(option.currency.upper()) is None:
        raise ValueError(f'currency: {currency} is unknown; write a code such as "USD", or an argument in braces')
    return MoneyOption(option.amount, option.currency.upper(), minor)


def missing_arguments(title: str | None, money: MoneyOption | None, arguments: Collection[str]) -> Iterator[str]:
    """A message for each name in these options that is none of the tool's arguments."""
    named: dict[str, Sequence[str | None]] = {
        "title": names_in(title or ""),
        "money": [money.amount, money.currency_argument] if money else [],
    }
    for option, names in named.items():
        for name in names:
            if name and name not in arguments:
                yield f"{option}: the tool has no argument named {name}; it has {', '.join(arguments) or 'none'}"
