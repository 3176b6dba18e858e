"""How much is left under each limit, as the next call would find it."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import partial
from heapq import nlargest

from bot.core.credentials import masked
from bot.core.durations import seconds
from bot.core.money import Money
from bot.core.totals import EXACT
from bot.core.visible import excerpt, visible
from bot.policy.currencies import key_in, split_key, unit_of_total
from bot.policy.file import Limit
from bot.policy.policy import Policy
from bot.store import limits
from bot.store.base import Store
from tools._host import Tool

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
    totals = _as_judged(await _stored_totals(store, limit), policy, limit) or {"": Decimal(0)}
    fullest = nlargest(_MOST_SHOWN, totals, key=totals.__getitem__)
    rooms = [_room(limit, key, totals[key], unit_of_total(limit, policy, tools, key)) for key in fullest]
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


def _as_judged(stored: Mapping[str, Decimal], policy: Policy, limit: Limit) -> dict[str, Decimal]:
    """The totals as a verdict adds them up: a person's accounts as one, and what has no currency against each."""
    accounts = policy.named_accounts if (limit.per or "").strip() == "user" else ()
    persons = {account.casefold(): "+".join(sorted(policy.accounts_of(account))) for account in accounts}
    by_currency: dict[str, dict[str, Decimal]] = defaultdict(dict)
    for key, amount in stored.items():
        group, currency = split_key(key)
        amounts = by_currency[persons.get(group, group)]
        amounts[currency] = EXACT.add(amounts.get(currency, 0), amount)
    return {
        key_in(currency, group).rstrip(): EXACT.add(amount, amounts.get("", 0)) if currency else amount
        for group, amounts in by_currency.items()
        for currency, amount in amounts.items()
    }


def _room(limit: Limit, key: str, used: Decimal, unit: Money | None) -> Room:
    def in_words(figure: Decimal) -> str:
        return str(unit.times(figure)) if unit else f"{figure:,f}"

    left = max(EXACT.subtract(limit.max, used), Decimal(0))
    name = f"{visible(limit.name)}: {excerpt(masked(key), 60)}" if key else visible(limit.name)
    share = float(max(used, Decimal(0)) / limit.max) if left and limit.max else 1
    return Room(name, in_words(limit.max), in_words(used), in_words(left), share)
