"""An approver on Telegram whose buttons ask for a TOTP code."""

import asyncio
import re
from collections.abc import Callable

import pyotp

from benchmarks.crash.people import People
from benchmarks.crash.platforms import Shown, until
from tests.support import fake_telegram
from tests.support.stage import Stage

_PATIENCE = 20


class Authenticator:
    def __init__(self, stage: Stage, people: People, user: int, secret: str) -> None:
        self.user = user
        self._stage, self._people = stage, people
        self._app = pyotp.TOTP(secret)
        self._last_code = ""
        self._typing = asyncio.Lock()

    @classmethod
    async def enrol(cls, stage: Stage, people: People, user: int) -> "Authenticator":
        _, printed = await stage.run("totp", f"telegram:{user}")
        return cls(stage, people, user, re.findall(r"secret=(\w+)", printed)[0])

    async def until_next_code(self) -> None:
        await until(lambda: self._app.now() != self._last_code)

    async def give_used_code(self, payee: str, label: str) -> None:
        async with self._typing:
            if self._last_code and (prompt := await self._prompt(payee, label)):
                self._stage.telegram.reply(self.user, prompt, self._last_code)

    async def press_until(self, has_counted: Callable[[Shown], bool], payee: str, label: str) -> None:
        """Press and give a fresh code, until a copy of the card shows that it counted."""

        def is_over() -> bool:
            return any(map(has_counted, self._people.screens.cards(payee, self.user)))

        async with self._typing:
            while not is_over():
                await self.until_next_code()
                if prompt := await self._prompt(payee, label):
                    self._last_code = self._app.now()
                    self._stage.telegram.reply(self.user, prompt, self._last_code)
                await until(is_over, _PATIENCE)

    async def _prompt(self, payee: str, label: str) -> fake_telegram.Message | None:
        """Press the button, and wait to be asked for a code."""

        def prompts() -> list[fake_telegram.Message]:
            shown = self._people.screens.shown(self.user)
            return [m for m in shown if isinstance(m, fake_telegram.Message) and m.force_reply and payee in m.text]

        earlier = len(prompts())
        cards = self._people.screens.cards(payee, self.user)
        await self._people.press(self.user, next((card for card in cards if card.button(label)), None), label)
        if not await until(lambda: len(prompts()) > earlier, _PATIENCE):
            return None
        await asyncio.sleep(0.5)  # The bot notes which message the prompt is only after it has sent it.
        return prompts()[-1]
