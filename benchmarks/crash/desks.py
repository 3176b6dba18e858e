"""The load on the bank: people ask for payments, and each desk approves its own in another way."""

import asyncio
import itertools
import random
from collections.abc import Awaitable, Callable

from benchmarks.crash import bank
from benchmarks.crash.authenticator import Authenticator
from benchmarks.crash.people import Payment, People, Visit
from benchmarks.crash.platforms import Chat, Shown, until
from tests.support.stage import Stage

WAIVED, EDITED, ESCALATED, CODED = "waived", "edited", "escalated", "coded"
APPROVERS = {WAIVED: 11, EDITED: 12, ESCALATED: 13, CODED: 14}
"""The holders of the roles in policy.toml."""
_PATIENCE_FOR_EDIT = 15


class Desks:
    def __init__(self, stage: Stage, people: People, authenticator: Authenticator, chance: random.Random) -> None:
        self.payments: dict[str, list[Payment]] = {desk: [] for desk in APPROVERS}
        self._stage, self._people, self._authenticator, self._chance = stage, people, authenticator, chance
        self._numbers = itertools.count(2_000_000)
        self._ways: dict[str, Callable[[Visit, Payment], Awaitable[None]]] = {
            EDITED: self._edit_and_approve,
            ESCALATED: self._approve_as_cover,
            CODED: self._approve_with_code,
        }

    async def keep_paying(self, desk: str) -> None:
        while not self._people.leaving:
            await self._pay(desk, self._people.arrive(self._chance.choice(["telegram", "slack"])))

    async def _pay(self, desk: str, visit: Visit) -> None:
        people, screens = self._people, self._people.screens
        payment = Payment(f"Payee{next(self._numbers)}x", self._chance.randrange(1, 10**6), approved=desk == WAIVED)
        self.payments[desk].append(payment)
        tool = self._chance.choice([bank.PLAIN, bank.IDEMPOTENT])
        arguments = {"payee": payment.payee, "amount": payment.amount, "desk": desk}
        await people.say(visit, self._stage.model.question([(tool, arguments)]))
        if desk != WAIVED:
            await until(lambda: self._open_card(payment, APPROVERS[desk]) or visit.notices(screens))
            if not visit.notices(screens):
                await self._ways[desk](visit, payment)
        await until(lambda: visit.unanswered(screens) <= visit.notices(screens))
        if desk == WAIVED and visit.notices(screens):  # The turn may have been given up before it made the call.
            payment.approved = people.has_paid(payment.payee)

    async def _edit_and_approve(self, visit: Visit, payment: Payment) -> None:
        """The old card's button is pressed too, after the edit. A reply to a card's stray copy does nothing."""
        approver, telegram = APPROVERS[EDITED], self._stage.telegram
        old_card = self._open_card(payment, approver)
        old_button = old_card.button("approve")
        payment.amount += 1

        def new_card(chat: Chat) -> Shown | None:
            return next((c for c in self._open_cards(payment, chat) if f"amount: {payment.amount}" in c.text), None)

        while not new_card(approver):
            await asyncio.sleep(self._chance.uniform(0.2, 0.5))
            if not new_card(approver) and (copies := self._open_cards(payment, approver)):
                telegram.reply(approver, self._chance.choice(copies), f"edit amount={payment.amount}")
            await until(lambda: new_card(approver), _PATIENCE_FOR_EDIT)
        await until(lambda: new_card(visit.chat))
        first, last = self._chance.sample([(approver, new_card(approver)), (visit.user, new_card(visit.chat))], 2)
        telegram.press(approver, old_card, old_button)
        await self._people.press(*first, "approve")
        await asyncio.sleep(self._chance.uniform(0, 0.5))
        payment.approved = not self._people.has_paid(payment.payee)
        await self._people.press(*last, "approve")

    async def _approve_as_cover(self, visit: Visit, payment: Payment) -> None:
        payment.approved = not self._people.has_paid(payment.payee)
        await self._people.press(APPROVERS[ESCALATED], self._open_card(payment, APPROVERS[ESCALATED]), "approve")

    async def _approve_with_code(self, visit: Visit, payment: Payment) -> None:
        """First the last code is given again, which must not count."""
        authenticator = self._authenticator
        await authenticator.give_used_code(payment.payee, "approve")
        await authenticator.until_next_code()
        payment.approved = not self._people.has_paid(payment.payee)
        await authenticator.press_until(lambda card: not card.button("approve"), payment.payee, "approve")

    def _open_card(self, payment: Payment, chat: Chat) -> Shown | None:
        return next(iter(self._open_cards(payment, chat)), None)

    def _open_cards(self, payment: Payment, chat: Chat) -> list[Shown]:
        """The newest first."""
        return [card for card in reversed(self._people.screens.cards(payment.payee, chat)) if card.button("approve")]
