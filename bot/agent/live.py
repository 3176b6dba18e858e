"""Showing that a turn is being worked on: a typing sign, the tool that runs, and the text so far."""

import asyncio
import contextlib
import itertools
import logging
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial

from bot.core.outgoing import REMOVE_LIVE_MESSAGE, LiveMessage
from bot.core.records import Chat, Turn
from bot.core.redaction import Redactor
from bot.core.texts import words
from bot.platforms.base import Platform, Refused, RetryLater
from bot.platforms.pacing import Pacer
from bot.store import chats, outbox, turns
from bot.store.base import Store, StoreUnavailable, Transaction
from bot.store.lease import Lease, LeaseLost

log = logging.getLogger(__name__)
_TYPING_DELAY = 0.1
"""Too short to notice, and an answer that is quicker needs no sign."""
_TYPING_EVERY = 4
"""Seconds. Telegram shows the sign for five."""
_LIVE_LENGTH = 3500
"""A live message is one message, and is rendered every second, so it shows only the end of a long draft."""


@dataclass(frozen=True)
class LiveReplies:
    """Shows the progress of turns, in typing signs and live messages.

    Live messages travel through the outbox, which orders them, paces them and cleans up after a crash.
    """

    store: Store
    platforms: Mapping[str, Platform]
    pacers: Mapping[str, Pacer]
    redact: Redactor

    async def follow(self, turn: Turn, draft: Callable[[], str], lease: Lease) -> None:
        """Show a turn's progress, with its newest draft each second, until this is cancelled."""
        pacer = self.pacers[turn.route.platform]
        shown = ""
        has_sign = self.platforms[turn.route.platform].capabilities.typing_sign
        placeholder = "" if has_sign else words(turn.sender.language).thinking
        await asyncio.sleep(_TYPING_DELAY)
        for second in itertools.count():
            if second % _TYPING_EVERY == 0 and pacer.is_quiet(turn.route):
                await self._show_typing(turn, pacer)
            await asyncio.sleep(1)
            text = self.redact(draft()).strip()[-_LIVE_LENGTH:] or placeholder
            if text and text != shown and pacer.claim_live_message(turn.route):
                with contextlib.suppress(StoreUnavailable, LeaseLost):
                    if await self.store.transact(partial(_enqueue_live_message, turn, text, lease)):
                        shown = text

    async def _show_typing(self, turn: Turn, pacer: Pacer) -> None:
        try:
            await self.platforms[turn.route.platform].show_typing(turn.route)
        except RetryLater as pause:
            pacer.hold(turn.route, pause.seconds or 0)
        except Refused as refusal:
            log.debug("No typing sign: %s", refusal)


def remove_live_message(tx: Transaction, chat: Chat) -> None:
    """Take down the chat's live message, for a turn that pauses without a message to take its place."""
    if chat.live_route:
        chats.clear_live_message(tx, chat.id)
        outbox.add(tx, chat.live_route, REMOVE_LIVE_MESSAGE)


def _enqueue_live_message(turn: Turn, text: str, lease: Lease, tx: Transaction) -> bool:
    """Put a draft in the outbox. False if other messages wait there, or the turn is over."""
    chats.lock(tx, turn.chat)
    lease.check(tx)
    if outbox.depth(tx, turn.chat) or not turns.is_open(tx, turn.id):
        return False
    chats.note_live_message(tx, turn.route)
    outbox.add(tx, turn.route, LiveMessage(text))
    return True
