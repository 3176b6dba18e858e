"""`/usage`: today's tokens, and what they cost."""

from collections import defaultdict
from collections.abc import Sequence
from decimal import Decimal

from bot.core.outgoing import Notice, notice
from bot.core.prices import dollars, price_of
from bot.core.records import Person
from bot.core.texts import English, words
from bot.core.visible import who
from bot.platforms.base import Message
from bot.policy.policy import Policy
from bot.store import usage
from bot.store.base import Transaction

MOST_LISTED = 50
_Priced = tuple[usage.RequestGroup, Decimal | None]


def report(tx: Transaction, policy: Policy, message: Message) -> list[Notice]:
    """The answer to /usage. An admin gets everyone's figures, but not in a group, where all would read them."""
    account = message.sender.account
    say = words(message.sender.language)
    budget = policy.settings.bot_daily_tokens
    for_everyone = policy.is_admin(account) and message.route.private
    by_person: dict[Person, list[_Priced]] = defaultdict(list)
    for group in usage.today(tx, None if for_everyone else account):
        by_person[group.person].append((group, price_of(group.mean, group.at)))
    everyones = [priced for theirs in by_person.values() for priced in theirs]
    own = [priced for priced in everyones if priced[0].person.account == account]
    lines = [(say.usage_of_budget if budget else say.usage).format(used=_tokens(own), budget=budget)]
    if own:
        lines.append(say.usage_cost.format(cost=_cost(own, say)))
    if for_everyone and everyones:
        lines += ["", _line(say.usage_everyone, everyones, say)]
        ranked = sorted(by_person, key=lambda person: (_dollars(by_person[person]), _tokens(by_person[person])))[::-1]
        lines += [_line(who(person), by_person[person], say) for person in ranked[:MOST_LISTED]]
        if rest := [priced for person in ranked[MOST_LISTED:] for priced in by_person[person]]:
            lines.append(_line(say.usage_others, rest, say))
    if unknown := sorted({group.mean.model for group, price in everyones if price is None} - {""}):
        lines += ["", say.no_price_for.format(models=", ".join(unknown))]
    return [notice("\n".join(lines))]


def _line(whose: str, priced: Sequence[_Priced], say: English) -> str:
    return say.usage_line.format(whose=whose, used=_tokens(priced), cost=_cost(priced, say))


def _cost(priced: Sequence[_Priced], say: English) -> str:
    unpriced = [each for each in priced if each[1] is None]
    if len(unpriced) == len(priced):
        text = say.cost_unknown
    elif unpriced:
        text = say.cost_in_part
    else:
        text = say.cost
    return text.format(amount=dollars(_dollars(priced)), unpriced=_tokens(unpriced))


def _tokens(priced: Sequence[_Priced]) -> int:
    return sum(group.tokens for group, _ in priced)


def _dollars(priced: Sequence[_Priced]) -> Decimal:
    return sum((group.number * price for group, price in priced if price), Decimal())
