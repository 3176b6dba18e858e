"""The list of what waits: who finds what on it, how it reads, and what its buttons do."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from math import ceil

from bot.core.abilities import abilities_of
from bot.core.call import Call, Card
from bot.core.money import Money, totals
from bot.core.outgoing import PLAIN_LENGTH, Button, Notice, Part, PendingList, Verb, notice
from bot.core.records import Person, Route, new_id
from bot.core.texts import English, words
from bot.core.timezones import local_time
from bot.core.titles import title_of
from bot.core.verdicts import Seats
from bot.core.visible import excerpt
from bot.gate import cards
from bot.gate.gate import Gate
from bot.platforms.base import Message, Press
from bot.policy import oversight, votes
from bot.policy.policy import Policy
from bot.store import calls, outbox
from bot.store.backlog import Waiting, waiting_after
from bot.store.base import Store, Transaction

PAGE_LINES = 10
_MOST_UNSENT = 50
"""Past this many unsent messages to a person, their presses send no more."""
_MOST_CURRENCIES = 6
_TITLE_ROOM = (PLAIN_LENGTH - 500) // PAGE_LINES - 90
"""What a line has left of one message, after the heading and its own second row."""


@dataclass(frozen=True)
class Backlog:
    """All that people have to decide: the open unknown outcomes and the waiting requests, each oldest first."""

    store: Store
    policy: Policy
    unknowns: Sequence[Call]
    waiting: Sequence[Waiting]

    async def page(self, route: Route, reader: Person, number: int, turn_page: Verb) -> Part:
        """One page of the reader's list. The first is number 0, and one past the end stands for the last."""
        say = words(reader.language)
        unknowns = [call for call in self.unknowns if _lists_unknown(self.policy, call, reader.account, route)]
        waiting = [call for call in self.waiting if _lists_waiting(self.policy, call, reader.account, route)]
        listed = [call.id for call in unknowns] + [call.id for call in waiting]
        if not listed:
            return Part(say.nothing_pending)
        pages = ceil(len(listed) / PAGE_LINES)
        number = min(number, pages - 1)
        start = number * PAGE_LINES
        on_page = listed[start : start + PAGE_LINES]
        found = await self.store.transact_retrying(lambda tx: [calls.get(tx, call_id) for call_id in on_page])
        numbered = [(place, call) for place, call in enumerate(found, start + 1) if call]
        lines = [self._line(place, call, reader, say) for place, call in numbered]
        counts = (
            _count(say.pending_waiting, [call.money for call in waiting], say),
            _count(say.pending_unknown, [call.money for call in unknowns], say),
        )
        heading = "\n".join(filter(None, counts))
        foot = say.pending_page.format(number=number + 1, pages=pages) if pages > 1 else ""
        buttons = [Button(str(place), Verb.SHOW_CARD.on(call.id)) for place, call in numbered]
        for label, other in ((say.previous_page, number - 1), (say.next_page, number + 1)):
            if 0 <= other < pages:
                buttons.append(Button(label, turn_page.on(f"{other}:{reader.account}")))
        return Part("\n\n".join([heading, *lines, foot + say.pending_hint]), buttons=tuple(buttons))

    def _line(self, place: int, call: Call, reader: Person, say: English) -> str:
        line = say.pending_unknown_line if call.awaits_resolution else say.pending_line
        return line.format(
            place=place,
            title=excerpt(title_of(call, reader.language), _TITLE_ROOM),
            request=call.short_id,
            person=excerpt(call.origin.sender.name, 20),
            time=local_time(call.expires_at, self.policy.settings.bot_timezone),
        )


async def read_backlog(store: Store, gate: Gate) -> Backlog:
    """Read a batch in each transaction, so that a long backlog holds up no other chat."""
    policy, unknowns = await store.transact_retrying(lambda tx: (gate.policy(tx), calls.unresolved(tx)))
    waiting: list[Waiting] = []
    while batch := await store.transact_retrying(partial(waiting_after, after=waiting[-1].arrival if waiting else 0)):
        waiting += batch
    return Backlog(store, policy, unknowns, waiting)


def show(tx: Transaction, gate: Gate, message: Message) -> list[Notice]:
    """Answer /pending. Someone who decides alone has no buttons for a list, and gets their cards at once."""
    person = message.sender
    route = message.route
    if not abilities_of(person.account).decides_alone:
        outbox.add(tx, route, PendingList(person))
        return []
    own = [call for call in (*calls.unresolved(tx), *calls.unsettled(tx, route.chat)) if call.chat == route.chat]
    sent = [_send_card(tx, gate.policy(tx), call.id, person, route) for call in own]
    return [] if any(sent) else [notice(words(person.language).nothing_pending)]


def show_card(tx: Transaction, gate: Gate, press: Press, call_id: str) -> str:
    """Take a press on a line's button. Returns a few words for whoever pressed."""
    person = press.sender
    if _is_flooding(tx, press):
        return ""
    is_admitted = gate.admits(tx, person.account, press.route)
    if is_admitted and _send_card(tx, gate.policy(tx), call_id, person, press.route):
        return ""
    return words(person.language).not_on_your_list


def turn_page(tx: Transaction, gate: Gate, press: Press, subject: str) -> str:
    """Take a press on Previous or Next. Returns a few words for whoever pressed."""
    number = page_asked_for(press, subject)
    if number is None or not gate.admits(tx, press.sender.account, press.route):
        return words(press.sender.language).not_your_list
    if not _is_flooding(tx, press):
        outbox.add(tx, press.route, PendingList(press.sender, number, press.ref))
    return ""


def page_asked_for(press: Press, subject: str) -> int | None:
    """The page in a button's subject, `NUMBER:ACCOUNT`. None if the list is another person's, as in a group."""
    number, _, reader = subject.partition(":")
    return int(number) if re.fullmatch("[0-9]{1,6}", number) and reader == press.sender.account else None


def _send_card(tx: Transaction, policy: Policy, call_id: str, person: Person, route: Route) -> bool:
    """Send a fresh copy of a card, if it is on this person's list here."""
    call = calls.lock(tx, call_id)  # Under its chat's lock, or a decision made just now would miss this copy.
    if call is None or not _lists(policy, call, person.account, route, tx.now):
        return False
    can_decide = oversight.may_decide(policy, call, person.account)
    cards.post(tx, call, Card(new_id(), route, person.language, can_decide, call.requester == person.account))
    return True


def _lists(policy: Policy, call: Call, account: str, route: Route, now: float) -> bool:
    """Whether the call is on this account's list in that chat."""
    if call.awaits_resolution:
        return _lists_unknown(policy, call, account, route)
    return call.awaits_votes and now < call.expires_at and _lists_waiting(policy, call, account, route)


def _lists_waiting(policy: Policy, call: Call | Waiting, account: str, route: Route) -> bool:
    needed = [seats for quorum in call.quorums for seats in quorum]
    may_see = oversight.may_see_waiting(policy, call.requester, needed, account)
    return may_see and _belongs_in(route, policy, call.chat, needed)


def _lists_unknown(policy: Policy, call: Call, account: str, route: Route) -> bool:
    may_see = oversight.may_see_unknown(policy, call, account)
    return may_see and _belongs_in(route, policy, call.chat, votes.seats_of_approvers(policy, call))


def _belongs_in(route: Route, policy: Policy, asked_in: str, needed: Sequence[Seats]) -> bool:
    """Everyone in a group reads the list, so there it keeps to the cards that go there."""
    return route.private or route.chat in (asked_in, *(cards.shared_chat(policy, seats) for seats in needed))


def _is_flooding(tx: Transaction, press: Press) -> bool:
    return outbox.depth(tx, press.route.chat) >= _MOST_UNSENT


def _count(row: str, amounts: Sequence[Money | None], say: English) -> str:
    """A row of the heading: how many calls, for how much, and how many the sums leave out. Empty if there are none."""
    sums = [str(money) for money in totals(amounts)]
    if len(sums) > _MOST_CURRENCIES:
        sums[_MOST_CURRENCIES:] = ["…"]
    if sums and (left_out := sum(money is None for money in amounts)):
        sums.append(say.pending_no_amount.format(count=left_out))
    return " · ".join([row.format(count=len(amounts)), *sums]) if amounts else ""
