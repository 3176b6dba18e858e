"""Keeping a flood of strangers from using up the platform's rate limit, or the store."""

import asyncio
import logging
from collections import deque
from collections.abc import Sequence

from bot.gate.gate import Gate
from bot.platforms.base import Event, Message
from bot.store.base import Store, StoreUnavailable

log = logging.getLogger(__name__)

_MOST_REFUSALS, _REFUSAL_SECONDS = 20, 10
"""At most so many refusals in so many seconds, to all strangers together."""


class Strangers:
    """Counts the refusals. While they are used up, one read tells the strangers in all chats from the members."""

    def __init__(self, store: Store, gate: Gate) -> None:
        self._store = store
        self._gate = gate
        self._refused_at = deque([0.0], maxlen=_MOST_REFUSALS)
        self._gathered: list[Message] = []
        """The messages that the next read is about."""
        self._next_read: asyncio.Task[set[str]] | None = None

    def may_be_told(self, now: float) -> bool:
        return now - self._refused_at[0] >= _REFUSAL_SECONDS

    def note_refusal(self, now: float) -> None:
        self._refused_at.append(now)

    async def can_ignore(self, events: Sequence[Event]) -> bool:
        """Whether these are private messages of a stranger, who would get no answer now.

        A reply is left to the intake, as it may be about a card.
        """
        messages = [each for each in events if isinstance(each, Message) and each.route.private and not each.quote]
        if len(messages) < len(events) or self.may_be_told(self._store.clock()):
            return False
        self._gathered += messages
        self._next_read = self._next_read or asyncio.create_task(self._find_strangers())
        strangers = await asyncio.shield(self._next_read)
        return all(message.sender.account in strangers for message in messages)

    async def _find_strangers(self) -> set[str]:
        """The strangers among the gathered senders. As a task, it starts after all the chats of one delivery."""
        messages, self._gathered, self._next_read = self._gathered, [], None
        senders = [(message.sender.account, message.route) for message in messages]
        try:
            return await self._store.transact(lambda tx: self._gate.judge(tx).strangers_among(senders))
        except StoreUnavailable:
            raise
        except Exception:
            log.exception("Strangers could not be told from members, so each message is looked at by itself")
            return set()
