"""How a limit that sums money treats currencies: which total a call adds to, and how the figures read."""

import re
from collections.abc import Collection, Iterable
from enum import Enum, auto
from fnmatch import fnmatchcase

from bot.core.money import Money
from bot.policy.file import Limit, is_pattern
from bot.policy.policy import Policy
from bot.policy.titles import unit_of
from tools._host import MoneyOption, Tool


class Currencies(Enum):
    """What a limit's totals are made of."""

    NONE = auto()
    """Plain numbers."""
    ONE = auto()
    """Money, and each total is in one currency as the limit is written."""
    EACH = auto()
    """Money in several currencies, for each of which the limit keeps a total."""
    MIXED = auto()
    """Money in several currencies that it cannot tell apart. Its figures are plain numbers."""


def currencies_of(limit: Limit, policy: Policy, tools: Iterable[Tool]) -> Currencies:
    """What the totals of a limit are made of, given the tools that are on.

    A total for each currency allows more than one for all. So only the policy file brings that about, by giving money
    to all that the limit covers. A tool's own `money` never loosens a limit.
    """
    in_file, summed = _money_under(limit, policy, tools)
    if not summed or len({option.minor for option in summed}) > 1:
        return Currencies.NONE
    if len({option.currency for option in summed}) == 1 and _keeps_to_one_currency(limit, summed[0]):
        return Currencies.ONE
    if all(option and sums(limit, option) for option in in_file):
        return Currencies.EACH
    return Currencies.MIXED


def key_in(currency: str, key: str) -> str:
    """The key of a total in one currency, for a limit that keeps one for each."""
    return f"{key} {currency}".lstrip()


def split_key(key: str) -> tuple[str, str]:
    """What `key_in` joined: the key that `per` gave, and the currency or "". Only a currency has capitals."""
    group, _, last = key.rpartition(" ")
    return (group, last) if re.fullmatch("[A-Z]{3}", last) else (key, "")


def unit_of_total(limit: Limit, policy: Policy, tools: Collection[Tool], key: str) -> Money | None:
    """What 1 is worth in the total with this key. None if it is no money, or its key does not tell the currency."""
    _, summed = _money_under(limit, policy, tools)
    match currencies_of(limit, policy, tools):
        case Currencies.EACH:
            currency = split_key(key)[1]
        case Currencies.ONE if name := summed[0].currency_argument:
            currency = key if re.fullmatch(_argument(name), (limit.per or "").strip()) else ""
        case Currencies.ONE:
            currency = summed[0].currency
        case Currencies.NONE | Currencies.MIXED:
            return None
    return unit_of({}, MoneyOption("", currency, summed[0].minor))


def sums(limit: Limit, option: MoneyOption) -> bool:
    """Whether the limit adds up the amount just as the call gives it."""
    amount = _argument(option.amount)
    return bool(re.fullmatch(rf"{amount}|(double|int)\({amount}\)", "".join((limit.sum or "").split())))


def _money_under(
    limit: Limit, policy: Policy, tools: Iterable[Tool]
) -> tuple[list[MoneyOption | None], list[MoneyOption]]:
    """The file's `money` for each tool and action that a limit covers, and each `money` that the limit sums."""
    own = {tool.name: tool.money for tool in tools if limit.covers(tool.name, action=False)}
    subjects = {(name, False) for name in (*own, *(name for name in limit.tools if not is_pattern(name)))}
    subjects |= {(name, True) for name in limit.actions}
    subjects |= {(name, True) for name in policy.file.actions if any(fnmatchcase(name, p) for p in limit.actions)}
    in_file = {subject: policy.wording(*subject).money for subject in subjects}
    declared = (option or (None if action else own.get(name)) for (name, action), option in in_file.items())
    summed = [option for option in declared if option and sums(limit, option)]
    return list(in_file.values()), summed


def _keeps_to_one_currency(limit: Limit, option: MoneyOption) -> bool:
    if not option.currency_argument:
        return True
    currency = _argument(option.currency_argument)
    when = limit.when or ""
    is_for_one = "||" not in when and re.search(rf"{currency}\s*==", when)
    return bool(is_for_one or re.search(currency, limit.per or ""))


def _argument(name: str) -> str:
    """A pattern for the ways in which an expression can name an argument."""
    name = re.escape(name)
    return rf"""args(\.{name}\b|\[['"]{name}['"]\])"""
