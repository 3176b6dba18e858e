"""The load: people who ask, wait for the answer and ask again, and admins who decide their payments."""

import asyncio
import contextlib
import itertools
import random
from dataclasses import dataclass, field

from benchmarks.crash.platforms import Chat, Screens, Shown, Unheard, until
from bot.core.texts import words
from tests.support import fake_slack, fake_telegram
from tests.support.fake_model import Question
from tests.support.stage import ADMIN, SECOND_ADMIN, SLACK_ADMIN, STRANGER, Stage, lookup, pay

SETTINGS = {
    "BOT_ADMINS": f"telegram:{ADMIN}+slack:{SLACK_ADMIN},telegram:{SECOND_ADMIN}",
    "BOT_ALLOWED": "telegram:*,slack:*",
}
ADMIN_CHATS: dict[Chat, Chat] = {ADMIN: ADMIN, SECOND_ADMIN: SECOND_ADMIN, SLACK_ADMIN: f"D{SLACK_ADMIN}"}
Vote = tuple[Chat, str]
APPROVALS: list[list[Vote]] = [
    [(ADMIN, "approve"), (SECOND_ADMIN, "approve")],
    [(SECOND_ADMIN, "approve"), (SLACK_ADMIN, "approve")],
]
REFUSALS: list[list[Vote]] = [
    [(SECOND_ADMIN, "approve"), (SLACK_ADMIN, "deny")],
    [(ADMIN, "approve"), (SLACK_ADMIN, "approve"), (SECOND_ADMIN, "deny")],  # One person's two accounts.
    [(STRANGER, "approve"), (SECOND_ADMIN, "approve"), (ADMIN, "deny")],
]
NOTICES = (words("en").internal_error, *words("en").failures.values())
_STORIES_IN_A_CHAT = 4


@dataclass
class Payment:
    payee: str
    amount: int
    approved: bool = False
    """The vote that completes its quorum has been cast, and the ledger did not have it before."""

    @property
    def ledger_line(self) -> str:
        return f"paid {self.payee} {self.amount}"


@dataclass
class Visit:
    """One person's stay in a chat of their own."""

    user: Chat
    chat: Chat
    private: bool
    questions: list[Question] = field(default_factory=list)
    payments: list[Payment] = field(default_factory=list)

    def unanswered(self, screens: Screens) -> int:
        return sum(not screens.count(self.chat, question.answer) for question in self.questions)

    def notices(self, screens: Screens) -> int:
        return sum(screens.count(self.chat, notice) for notice in NOTICES)


class People:
    def __init__(self, stage: Stage, chance: random.Random) -> None:
        self.screens = Screens(stage.telegram, stage.slack)
        self.visits: list[Visit] = []
        self.unheard_commands = 0
        self.leaving = False
        self._stage, self._chance = stage, chance
        self._numbers = itertools.count(10_000)

    async def keep_asking(self, platform: str, pays: bool) -> None:
        while not self.leaving:
            visit = self.arrive(platform)
            for _ in range(_STORIES_IN_A_CHAT):
                await (self._pay(visit) if pays else self._chat(visit))
                await until(lambda: visit.unanswered(self.screens) <= visit.notices(self.screens))  # noqa: B023
                # A notice names no message, so a repeated one could pass for the answer to a later message.
                if self.leaving or visit.notices(self.screens):
                    break
                await self._linger(0.5)

    def arrive(self, platform: str) -> Visit:
        number, private = next(self._numbers), self._chance.random() < 0.7
        if platform == "telegram":
            visit = Visit(number, number if private else -number, private)
        else:
            visit = Visit(f"U{number}", f"DU{number}" if private else f"C{number}", private)
        self.visits.append(visit)
        return visit

    async def _chat(self, visit: Visit) -> None:
        for _ in range(self._chance.choice([1, 1, 2])):
            rounds = [[lookup("key", round(self._chance.uniform(0, 0.2), 2))]] * self._chance.choice([0, 0, 1, 2])
            question = self._stage.model.question(*rounds, pace=self._chance.choice([0, 0.05]))
            if isinstance(visit.user, str) and self._chance.random() < 0.25:
                await self._command(visit, visit.user, question)
            else:
                await self.say(visit, question)

    async def _pay(self, visit: Visit) -> None:
        payment = Payment(f"Payee{next(self._numbers)}x", self._chance.randrange(1, 10**6))
        visit.payments.append(payment)
        call = pay(payment.payee, amount=payment.amount, seconds=round(self._chance.uniform(0, 0.4), 2))
        await self.say(visit, self._stage.model.question([call]))

        def all_admins_asked() -> bool:
            return all(self.screens.cards(payment.payee, chat) for chat in ADMIN_CHATS.values())

        await until(lambda: all_admins_asked() or visit.notices(self.screens))
        if not all_admins_asked():
            return
        if self._chance.random() < 0.3:
            await self.say(visit, self._stage.model.question())
        approving = self._chance.random() < 0.7
        *first, last = self._chance.choice(APPROVALS if approving else REFUSALS)
        for vote in first:
            await self.vote(payment.payee, *vote)
        await self._linger(0.3)
        payment.approved = approving and not self.has_paid(payment.payee)
        await self.vote(payment.payee, *last)

    async def say(self, visit: Visit, question: Question) -> None:
        """Now and then the message comes twice, even though the bot confirmed it."""
        visit.questions.append(question)
        telegram, slack, twice = self._stage.telegram, self._stage.slack, self._chance.random() < 0.1
        if isinstance(visit.user, int):
            mention = "" if visit.private else f"@{fake_telegram.BOT['username']} "
            update = telegram.say(visit.user, mention + question.text, int(visit.chat))
            if twice:
                await until(lambda: update not in telegram.unconfirmed)
                telegram.push({"message": update["message"]})
        else:
            mention = "" if visit.private else f"<@{fake_slack.BOT_USER}> "
            payloads = await slack.say(visit.user, mention + question.text, None if visit.private else str(visit.chat))
            if twice:
                await slack.deliver(payloads[-1], attempt=1)

    async def _command(self, visit: Visit, user: str, question: Question) -> None:
        try:
            await self._stage.slack.command(user, question.text, str(visit.chat))
            visit.questions.append(question)
        except Unheard:
            self.unheard_commands += 1

    def has_paid(self, payee: str) -> bool:
        return bool(self._stage.ledger(f"paid {payee}"))

    async def vote(self, payee: str, voter: Chat, label: str) -> None:
        await self.press(voter, self.screens.cards(payee, ADMIN_CHATS.get(voter, ADMIN))[-1], label)

    async def press(self, voter: Chat, card: Shown | None, label: str) -> None:
        """Returns once the bot has confirmed the press, or the card has lost its buttons."""
        telegram = self._stage.telegram
        while card and card.button(label):
            if isinstance(card, fake_telegram.Message):
                telegram.press(int(voter), card, card.button(label))
                update = telegram.unconfirmed[-1]
                await until(lambda: update not in telegram.unconfirmed)  # noqa: B023
                return
            with contextlib.suppress(Unheard):
                await self._stage.slack.press(str(voter), card, card.button(label))
                return
            await self._linger(0.2)

    async def _linger(self, longest: float) -> None:
        await asyncio.sleep(self._chance.uniform(0, longest))
