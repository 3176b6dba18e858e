"""A policy with roles, a user group, a cover, a grant, codes and a limit, and a model of what it allows.

No rule is borrowed from the bot.
The audit trail gives the model only the order and the time of what happened, and when the bot learnt who is who.
"""

import json
from collections import defaultdict
from dataclasses import dataclass, field
from itertools import permutations

from tests.promises.world import ADMINS, ANN, ANNS_PHONE, MEMBER

HOUR = 3600
COVER_AFTER = HOUR // 3
CAT, TEAM = "telegram:4", "slack:S1"
ON_SLACK = {"slack:UANN": ANN, "slack:UCAT": CAT, "slack:UMEMBER": MEMBER}


@dataclass(frozen=True)
class Terms:
    support: tuple
    finance: tuple
    cover: tuple
    """With nobody in it, the rule does not escalate."""
    free_up_to: int
    quorum: int
    most: int
    admin_past_it: bool
    with_code: bool
    each: bool
    """Whether each person has a total of their own. It never changes, as that would drop the totals."""

    @property
    def large_rule(self):
        """All that its text depends on."""
        return self.quorum, self.with_code, bool(self.cover)

    @property
    def text(self):
        return f"""
            [roles]
            support = {list(self.support)}
            finance = {list(self.finance)}
            cover = {list(self.cover)}
            staff = {[TEAM, *map("+".join, ON_SLACK.items())]}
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
            {"second_factor = true" * self.with_code}
            {f'escalate = {{ after = "{COVER_AFTER}s", to = "cover" }}' * bool(self.cover)}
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
    return ANN if account == ANNS_PHONE else ON_SLACK.get(account, account)


@dataclass
class Payment:
    number: int
    asker: str
    chat: str
    amount: int
    asked_at: float
    escalated: bool = False
    first: list | None = None
    voters: set = field(default_factory=set)
    voters_with_code: set = field(default_factory=set)
    started_at: float | None = None
    end: str = ""


class Model:
    def __init__(self):
        self.terms, self.payments, self.grants = None, {}, {}
        self.team, self.leavers, self.locked_out = set(), set(), set()
        self.typed, self.last_step = defaultdict(set), defaultdict(int)
        """For each person, the 30-second steps of the right codes that they typed, and of the last one that counted."""

    def holds(self, someone, role):
        items = ADMINS if role == "admin" else getattr(self.terms, role)
        return someone not in self.leavers and (
            someone in map(person, items) or (TEAM in items and someone in self.team)
        )

    def end_lapsed_grants(self):
        self.grants = {
            name: (holder, chat, giver, end)
            for name, (holder, chat, giver, end) in self.grants.items()
            if self.holds(giver, "finance") and holder not in self.leavers
        }

    def spend_code(self, voter, at):
        """Fails unless the voter typed a code that is current, and later than their last."""
        assert voter not in self.locked_out, f"a code of {voter}, who is locked out"
        fresh = [step for step in self.typed[voter] if step > self.last_step[voter] and abs(step - at // 30) <= 1]
        assert fresh, f"{voter} voted with no code that is current and unused"
        self.last_step[voter] = min(fresh)

    def counts_against(self, other, payment, now):
        if other is payment or (self.terms.each and other.asker != payment.asker):
            return False
        if other.end:
            return other.end in ("done", "unknown") and other.started_at > now - HOUR
        return other.number < payment.number or other.started_at is not None

    def seats(self, payment, now):
        """The role of each approver that it needs now, with whether they must give a code, or None if it is refused."""
        terms, grants = self.terms, self.grants.values()
        granted = any((asker, chat) == (payment.asker, payment.chat) and now < end for asker, chat, _, end in grants)
        others = sum(other.amount for other in self.payments.values() if self.counts_against(other, payment, now))
        past = others + payment.amount > terms.most
        if not self.holds(payment.asker, "support") or (past and not terms.admin_past_it):
            return None
        needed = 0 if granted or payment.amount <= terms.free_up_to else terms.quorum
        return [("finance", terms.with_code)] * needed + [("admin", False)] * past

    def filled(self, seats, payment):
        seatings = permutations(payment.voters - {payment.asker}, len(seats))

        def fits(voter, seat):
            role, needs_code = seat
            covers = role == "finance" and payment.escalated and self.holds(voter, "cover")
            return (self.holds(voter, role) or covers) and (voter in payment.voters_with_code or not needs_code)

        return any(all(map(fits, people, seats)) for people in seatings)

    def take(self, at, event, actor, requester, chat, call, detail, terms_by_text):
        payment, detail = self.payments.get(call), json.loads(detail)
        if event == "reloaded":
            old, self.terms = self.terms, terms_by_text[detail["text"]]
            if not old or old.large_rule != self.terms.large_rule:
                self.grants = {}
            self.end_lapsed_grants()
        elif event == "group_changed":
            self.team = self.team.union(map(person, detail["joined"])).difference(map(person, detail["left"]))
            self.end_lapsed_grants()
        elif event == "person_left":
            self.leavers.add(person(requester))
            for each in self.payments.values():
                each.voters.discard(person(requester))
            self.end_lapsed_grants()
        elif event == "person_returned":
            self.leavers.remove(person(requester))
        elif event == "totp_locked":
            self.locked_out.add(person(actor))
        elif event == "requested":
            payment = Payment(len(self.payments), person(requester), chat, detail["arguments"]["amount"], at)
            self.payments[call], payment.first = payment, self.seats(payment, at)
            asked = None if "refusal" in detail["verdict"] else detail["needed"]
            assert asked == (None if payment.first is None else len(payment.first)), f"{payment} got {detail}"
        elif event == "voted" and detail["vote"] == "approve":
            assert person(actor) not in self.leavers, f"a vote of {actor}, who has left"
            payment.voters.add(person(actor))
            if detail["with_code"]:
                self.spend_code(person(actor), at)
                payment.voters_with_code.add(person(actor))
        elif event == "escalated":
            assert self.terms.cover, f"{payment} was escalated under a rule with no cover"
            assert (payment.escalated, payment.started_at, payment.end) == (False, None, ""), f"{payment} was escalated"
            assert at >= payment.asked_at + COVER_AFTER, f"{payment} was escalated early"
            payment.escalated = True
        elif event == "grant_given":
            assert self.terms.quorum == 1, "a grant under a rule that offers none"
            assert self.holds(person(actor), "finance"), f"a grant from {actor}, who is not in finance"
            assert person(actor) != person(requester), f"a grant from {actor} to themselves"
            gave_code = person(actor) in self.payments[detail["given_with"]].voters_with_code
            assert gave_code or not self.terms.with_code, f"a grant from {actor} with no code"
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
