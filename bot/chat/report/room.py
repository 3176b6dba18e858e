"""How much is left under each limit, as the next call would find it."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import partial, reduce
from heapq import nlargest

from bot.core.credentials import masked
from bot.core.durations import seconds
from bot.core.totals import EXACT, NO_CURRENCY, key_in, split_key
from bot.core.visible import excerpt, visible
from bot.policy.currencies import money_under, only_currency, unit_of_total
from bot.policy.file import Limit
from bot.policy.policy import Policy
from bot.store import limits
from bot.store.base import Store
from tools._host import MoneyOption, Tool

_MOST_SHOWN = 10


@dataclass(frozen=True)
class Room:
    """One of a limit's totals, in words."""

    name: str
    most: str
    used: str
    """With what only waits, as that holds its room too."""
    left: str
    share: float
    """How full it is, from 0 to 1."""


@dataclass(frozen=True)
class LimitRoom:
    window: str
    fullest: Sequence[Room]
    not_shown: int


async def read_room(store: Store, policy: Policy, tools: Sequence[Tool], limit: Limit) -> LimitRoom:
    """The limit's fullest totals. One that nothing counts against has a single, empty one."""
    options = money_under(limit, policy, tools)
    is_shared = any(option.shares_limits for option in options)
    totals = _as_judged(await _stored_totals(store, limit), policy, limit, is_shared) or {"": Decimal(0)}
    fullest = nlargest(_MOST_SHOWN, totals, key=totals.__getitem__)
    rooms = [_room(limit, options, key, totals[key]) for key in fullest]
    return LimitRoom(limit.window, rooms, len(totals) - len(rooms))


async def _stored_totals(store: Store, limit: Limit) -> dict[str, Decimal]:
    read = partial(limits.spent_by_group, counter=limit.counter, window=seconds(limit.window))
    totals: dict[str, Decimal] = {}
    start = ""
    while (batch := await store.transact_retrying(partial(read, start=start))).keys() - totals.keys():
        totals |= batch
        *_, start = batch
    for key, amount in await store.transact_retrying(partial(limits.held, counter=limit.counter)):
        totals[key] = EXACT.add(totals.get(key, 0), amount)
    return totals


def _as_judged(stored: Mapping[str, Decimal], policy: Policy, limit: Limit, is_shared: bool) -> dict[str, Decimal]:
    """The totals as a verdict adds them up: a person's accounts as one, and what has no currency against each."""
    accounts = policy.named_accounts if (limit.per or "").strip() == "user" else ()
    persons = {account.casefold(): "+".join(sorted(policy.accounts_of(account))) for account in accounts}
    by_currency: dict[str, dict[str, Decimal]] = defaultdict(dict)
    for key, amount in stored.items():
        group, currency = split_key(key)
        amounts = by_currency[persons.get(group, group)]
        amounts[currency] = EXACT.add(amounts.get(currency, 0), amount)
    totals = {}
    for group, amounts in by_currency.items():
        without_currency = amounts.pop(NO_CURRENCY, Decimal(0))
        if not amounts or (is_shared and len(amounts) > 1):
            totals[group] = reduce(EXACT.add, amounts.values(), without_currency)
        else:
            totals |= {key_in(each, group): EXACT.add(amount, without_currency) for each, amount in amounts.items()}
    return totals


def _room(limit: Limit, options: Sequence[MoneyOption], key: str, used: Decimal) -> Room:
    group, currency = split_key(key)
    unit = unit_of_total(limit, options, currency or only_currency(options))
    label = group if unit else key  # Figures that are money name their currency themselves.

    def in_words(figure: Decimal) -> str:
        return str(unit.times(figure)) if unit else f"{figure:,f}"

    left = max(EXACT.subtract(limit.max, used), Decimal(0))
    name = f"{visible(limit.name)}: {excerpt(masked(label), 60)}" if label else visible(limit.name)
    share = float(max(used, Decimal(0)) / limit.max) if left and limit.max else 1
    return Room(name, in_words(limit.max), in_words(used), in_words(left), share)
