"""A policy with roles, a grant and a limit, and a model of what it allows. No rule is borrowed from the bot.

The audit trail gives the model only the order and the time of what happened.
"""

import json
from dataclasses import dataclass, field
from itertools import permutations

from tests.promises.world import ADMINS, ANN, ANNS_PHONE

HOUR = 3600


@dataclass(frozen=True)
class Terms:
    support: tuple
    finance: tuple
    free_up_to: int
    quorum: int
    most: int
    admin_past_it: bool
    each: bool
    """Whether each person has a total of their own. It never changes, as that would drop the totals."""

    @property
    def text(self):
        return f"""
            roles = {{ support = {list(self.support)}, finance = {list(self.finance)} }}
            [[rule]]
            name = "small"
            tools = ["pay"]
            by = ["support"]
            when = "args.amount <= {self.free_up_to}"
            approve = 0
            exposed = 0
            [[rule]]
            name = "large"
            tools = ["pay"]
            by = ["support"]
            approve = {{ finance = {self.quorum} }}
            exposed = 0
            {'grant = "1h"' * (self.quorum == 1)}
            [[limit]]
            name = "an hour"
            tools = ["pay"]
            sum = "args.amount"
            max = {self.most}
            window = "1h"
            {'per = "user"' * self.each}
            {"approve = 1" * self.admin_past_it}
        """


def person(account):
    return ANN if account == ANNS_PHONE else account


@dataclass
class Payment:
    number: int
    asker: str
    chat: str
    amount: int
    first: list | None = None
    voters: set = field(default_factory=set)
    started_at: float | None = None
    end: str = ""


class Model:
    def __init__(self):
        self.terms, self.payments, self.grants = None, {}, {}

    def holds(self, someone, role):
        return someone in map(person, ADMINS if role == "admin" else getattr(self.terms, role))

    def counts_against(self, other, payment, now):
        if other is payment or (self.terms.each and other.asker != payment.asker):
            return False
        if other.end:
            return other.end in ("done", "unknown") and other.started_at > now - HOUR
        return other.number < payment.number or other.started_at is not None

    def seats(self, payment, now):
        """The role of each approver that it needs now, or None if it is refused."""
        terms, grants = self.terms, self.grants.values()
        granted = any((asker, chat) == (payment.asker, payment.chat) and now < end for asker, chat, _, end in grants)
        others = sum(other.amount for other in self.payments.values() if self.counts_against(other, payment, now))
        past = others + payment.amount > terms.most
        if not self.holds(payment.asker, "support") or (past and not terms.admin_past_it):
            return None
        return ["finance"] * (0 if granted or payment.amount <= terms.free_up_to else terms.quorum) + ["admin"] * past

    def filled(self, seats, payment):
        seatings = permutations(payment.voters - {payment.asker}, len(seats))
        return any(all(map(self.holds, people, seats)) for people in seatings)

    def take(self, at, event, actor, requester, chat, call, detail, terms_by_text):
        payment, detail = self.payments.get(call), json.loads(detail)
        if event == "reloaded":
            old, self.terms = self.terms, terms_by_text[detail["text"]]
            kept = self.grants.items() if old and old.quorum == self.terms.quorum else ()
            self.grants = {name: grant for name, grant in kept if self.holds(grant[2], "finance")}
        elif event == "requested":
            payment = Payment(len(self.payments), person(requester), chat, detail["arguments"]["amount"])
            self.payments[call], payment.first = payment, self.seats(payment, at)
            asked = None if "refusal" in detail["verdict"] else detail["needed"]
            assert asked == (None if payment.first is None else len(payment.first)), f"{payment} got {detail}"
        elif event == "voted" and detail["vote"] == "approve":
            payment.voters.add(person(actor))
        elif event == "grant_given":
            assert self.terms.quorum == 1, "a grant under a rule that offers none"
            assert self.holds(person(actor), "finance"), f"a grant from {actor}, who is not in finance"
            assert person(actor) != person(requester), f"a grant from {actor} to themselves"
            self.grants[detail["grant"]] = person(requester), chat, person(actor), at + HOUR
        elif event == "grant_ended" and actor:
            del self.grants[detail["grant"]]
        elif event == "started":
            assert (payment.started_at, payment.end) == (None, ""), f"{payment} started again"
            for seats in (payment.first, self.seats(payment, at)):
                assert seats is not None, f"{payment} started though refused by {self.terms}"
                assert self.filled(seats, payment), f"{payment} started without {seats} of {self.terms}"
            payment.started_at = at
        elif event in ("done", "failed", "unknown", "denied", "expired", "withdrawn"):
            payment.end = event
