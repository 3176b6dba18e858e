"""The loopback platforms as people meet them: deliveries that are repeated, and chats that can be read."""

import asyncio
import contextlib
import itertools
import re
from collections import defaultdict
from collections.abc import Callable
from typing import Any

from tests.support import fake_slack, fake_telegram

Chat = int | str
"""A number on Telegram and a name on Slack. The same goes for people."""
Shown = fake_telegram.Message | fake_slack.Message
PAYEE = re.compile(r"Payee\d+x")
_SLACK_PATIENCE = 3


async def until(found: Callable[[], object], seconds: float | None = None) -> bool:
    with contextlib.suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            while not found():  # noqa: ASYNC110
                await asyncio.sleep(0.05)
    return bool(found())


class Unheard(Exception):
    """Slack showed the person an error, as it repeats no command and no press."""


class ImpatientSlack(fake_slack.FakeSlack):
    """Sending returns once the bot has acknowledged. An event is sent again until it does."""

    async def _send(self, kind: str, payload: fake_slack.Json, channel: str, **extra: Any) -> str:
        while True:
            await until(lambda: self.sockets)
            with contextlib.suppress(ConnectionError):
                envelope = await super()._send(kind, payload, channel, **extra)
                if await until(lambda: envelope in self.acked, _SLACK_PATIENCE):  # noqa: B023
                    return envelope
            if kind != "events_api":
                raise Unheard
            extra["retry_attempt"] += 1
            await asyncio.sleep(0.05)


class Screens:
    """What the bot has sent, indexed so that watching a long run takes little CPU from the bot."""

    def __init__(self, telegram: fake_telegram.FakeTelegram, slack: fake_slack.FakeSlack) -> None:
        self._telegram, self._slack = telegram, slack
        self._filed: set[int | str] = set()
        self._chats: dict[Chat, list[int | str]] = defaultdict(list)
        self._cards: dict[tuple[str, Chat], list[Shown]] = defaultdict(list)

    def count(self, chat: Chat, words: str) -> int:
        """How many messages in the chat have these words now."""
        return sum(words in message.text for message in self.shown(chat))

    def shown(self, chat: Chat) -> list[Shown]:
        self._file_new()
        messages = self._messages(chat)
        return [messages[key] for key in self._chats[chat] if key in messages]

    def cards(self, payee: str, chat: Chat) -> list[Shown]:
        self._file_new()
        return self._cards[payee, chat]

    def _messages(self, chat: Chat) -> dict[Any, Any]:
        return self._telegram.messages if isinstance(chat, int) else self._slack.messages

    def _file_new(self) -> None:
        for messages in (self._messages(0), self._messages("")):
            for key in list(itertools.takewhile(lambda key: key not in self._filed, reversed(messages))):
                message = messages[key]
                chat = message.chat if isinstance(key, int) else message.channel
                self._filed.add(key)
                self._chats[chat].append(key)
                if "Asked by" in message.text and (payee := PAYEE.search(message.text)):
                    self._cards[payee[0], chat].append(message)
