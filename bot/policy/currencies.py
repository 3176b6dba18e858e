"""How a limit that sums money treats currencies: which totals a call is held to, and how the figures read.

Each call is counted under its own currency, so no change of the policy or the tools hides what was counted before.
"""

import re
from collections.abc import Callable, Collection, Iterable
from decimal import Decimal
from fnmatch import fnmatchcase
from typing import NamedTuple

from bot.core.money import Money
from bot.core.records import Json
from bot.core.totals import NO_CURRENCY, Total
from bot.policy.file import Limit
from bot.policy.policy import Policy
from bot.policy.titles import unit_of
from tools._host import MoneyOption, Tool


class Counted(NamedTuple):
    """What a limit has counted before a call."""

    total: Total
    currency: str
    """The currency of that total, if it has one."""


def currency_under(limit: Limit, option: MoneyOption | None, arguments: Json) -> str:
    """The currency under which a limit counts a call. It has none unless the limit's sum reads the call's amount."""
    unit = unit_of(arguments, option) if option and _reads_amount(limit, option) else None
    return unit.currency if unit else NO_CURRENCY


def counted_against(
    currency: str, is_shared: bool, currencies: Callable[[], Collection[str]], total: Callable[[set[str]], Total]
) -> Counted:
    """What counts against a call in this currency. What was counted with no currency counts against each.

    Args:
        is_shared: One `max` holds for all currencies together.
        currencies: Those in which the limit has counted.
        total: Adds up what was counted under these.
    """
    if currency and not is_shared:
        return Counted(total({currency, NO_CURRENCY}), currency)
    in_use = {each for each in currencies() if any(total({each}))}
    if is_shared:
        has_others = bool(in_use - {currency})
        return Counted(total({*in_use, NO_CURRENCY}), NO_CURRENCY if has_others else currency)
    # This call will count against each currency, so it must fit in the fullest.
    each = (Counted(total({each, NO_CURRENCY}), each) for each in sorted(in_use) or [NO_CURRENCY])
    return max(each, key=lambda counted: sum(counted.total, Decimal(0)))


def money_under(limit: Limit, policy: Policy, tools: Iterable[Tool]) -> list[MoneyOption]:
    """The `money` of each tool and action whose amount the limit's sum reads."""
    own = {tool.name: tool.money for tool in tools}
    names = [name for name in own.keys() | policy.file.tools.keys() if limit.covers(name, action=False)]
    actions = [name for name in policy.file.actions if any(fnmatchcase(name, each) for each in limit.actions)]
    options = [policy.wording(name).money or own.get(name) for name in names]
    options += [policy.wording(name, action=True).money for name in actions]
    return [option for option in options if option and _reads_amount(limit, option)]


def only_currency(options: Collection[MoneyOption]) -> str:
    """The one currency that these options can have, if they fix it."""
    currencies = {NO_CURRENCY if option.currency_argument else option.currency for option in options}
    return currencies.pop() if len(currencies) == 1 else NO_CURRENCY


def unit_of_total(limit: Limit, options: Collection[MoneyOption], currency: str) -> Money | None:
    """What 1 is worth in a limit's total in this currency. None unless it adds up amounts of one unit as they are."""
    minor = {option.minor for option in options}
    if len(minor) != 1 or not all(_is_amount(limit, option) for option in options):
        return None
    return unit_of({}, MoneyOption("", currency, minor.pop()))


def _reads_amount(limit: Limit, option: MoneyOption) -> bool:
    return bool(re.search(_amount_pattern(option), limit.sum or ""))


def _is_amount(limit: Limit, option: MoneyOption) -> bool:
    amount = _amount_pattern(option)
    return bool(re.fullmatch(rf"{amount}|(double|int)\({amount}\)", "".join((limit.sum or "").split())))


def _amount_pattern(option: MoneyOption) -> str:
    """The ways in which an expression can name the amount's argument."""
    name = re.escape(option.amount)
    return rf"""args(\.{name}\b|\[['"]{name}['"]\])"""
