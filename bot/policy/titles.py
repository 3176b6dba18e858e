"""Gives a call its title and its money, from the policy file or else from its tool.

They are stored on the call, as `call.title` and `call.money`. `bot.core.titles.title_of` words the title.
"""

import json
import re
from dataclasses import replace
from decimal import Decimal

from bot.core.call import Call, Title
from bot.core.credentials import masked
from bot.core.money import Money
from bot.core.records import Json
from bot.core.titles import quoted
from bot.policy.policy import Policy
from tools._host import MoneyOption, Tool, currency_digits, names_in

_NUMBER = re.compile(r"-?[0-9]{1,30}(\.[0-9]{1,30})?([eE][-+]?[0-9]{1,2})?")


def titled(call: Call, policy: Policy, tool: Tool | None) -> Call:
    """The call with its title and its money."""
    options = policy.wording(call.tool, call.is_action)
    template = options.title or (tool.title if tool else "")
    option = money_option(call, policy, tool)
    if not template and not option:
        return replace(call, title=Title(), money=None)
    arguments = json.loads(call.arguments)
    shown = masked({name: arguments[name] for name in names_in(template) if name in arguments})
    values = {name: quoted(shown[name]) if name in shown else "?" for name in names_in(template)}
    money = money_in(arguments, option) if option else None
    if option and money:
        values[option.amount] = str(money)
    elif option and option.currency_argument and option.amount in values:
        values[option.amount] += f" {quoted(arguments.get(option.currency_argument))}"
    return replace(call, title=Title(template, values), money=money)


def money_option(call: Call, policy: Policy, tool: Tool | None) -> MoneyOption | None:
    """Which of the call's arguments are money."""
    return policy.wording(call.tool, call.is_action).money or (tool.money if tool else None)


def money_in(arguments: Json, option: MoneyOption) -> Money | None:
    """The money in these arguments. None if the amount is no number, or the currency is none."""
    amount = str(arguments.get(option.amount))
    unit = unit_of(arguments, option)
    return unit.times(Decimal(amount)) if unit and _NUMBER.fullmatch(amount) else None


def unit_of(arguments: Json, option: MoneyOption) -> Money | None:
    """What an amount of 1 is worth in these arguments, such as $0.01 or $1.00. None if the currency is none."""
    currency = arguments.get(option.currency_argument) if option.currency_argument else option.currency
    code = str(currency).strip().upper()
    digits = currency_digits(code)
    if digits is None:
        return None
    smallest = Money(Decimal(1).scaleb(-digits), code)
    return smallest if option.minor else smallest.times(Decimal(10**digits))
