"""Get updates from Telegram, and confirm each only once it is stored."""

import asyncio
import contextlib
import logging
from collections import defaultdict
from collections.abc import Awaitable, Callable, Coroutine, Mapping
from typing import TypeVar

from telegram import Bot, User
from telegram.constants import CallbackQueryLimit
from telegram.error import BadRequest, Conflict, InvalidToken, TelegramError

from bot.core.records import Json
from bot.platforms.base import Event, Move, Press, Receive
from bot.platforms.telegram.client import REJECTED_TOKEN, seconds_to_wait
from bot.platforms.telegram.updates import translate
from tools._host import SettingError

log = logging.getLogger(__name__)
T = TypeVar("T")
Menu = Mapping[str, Mapping[str, str]]
"""Language code ("" for the default), then command, then description."""

ALLOWED_UPDATES = ("message", "callback_query")
POLL_SECONDS = 25
"""Shorter than the client's read timeout."""
FIRST_PAUSE, LONGEST_PAUSE = 0.5, 15.0
CONFLICT = (
    "Another program is taking this bot's updates, by polling or with a webhook. Stop it and restart this one, "
    "or give each its own TELEGRAM_BOT_TOKEN. Telegram says: %s"
)


class Inbound:
    def __init__(self, bot: Bot) -> None:
        self._bot = bot
        self._me: User | None = None
        self._offset: int | None = None
        self._errands: set[asyncio.Task[None]] = set()

    async def connect(self, menu: Menu) -> None:
        await _persist(self._identity)
        self._run_aside(self._register(menu))

    async def poll(self, receive: Receive) -> None:
        self._offset = None  # Another replica may have polled since we last did.
        await _persist(self._bot.delete_webhook)
        while True:
            await _persist(lambda: self._poll_once(receive))

    async def set_webhook(self, url: str, secret: str) -> None:
        async def attempt() -> None:
            try:
                # The server posts chats side by side, but a chat's next message only once we took the last.
                await self._bot.set_webhook(url, allowed_updates=ALLOWED_UPDATES, secret_token=secret)
            except BadRequest as error:
                if "resolve host" in error.message.lower():  # A new name may take a while to spread.
                    raise
                fix = "use a public https:// address on port 443, 80, 88 or 8443"
                raise SettingError(f"BOT_PUBLIC_URL: {fix}. Telegram says: {error}") from None

        await _persist(attempt)

    async def hand_over(self, updates: list[Json], receive: Receive) -> None:
        """Returns once all are stored. Chats go side by side, so that their commits can share a write to disk."""
        me = await self._identity()
        events = [event for update in updates if (event := _read(update, me))]
        moved = any(isinstance(event, Move) for event in events)  # Then two rooms are one chat.
        queues = defaultdict(list)
        for event in events:
            queues["" if moved else event.route.room].append(event)
        work = (self._in_order(queue, receive) for queue in queues.values())
        for outcome in await asyncio.gather(*work, return_exceptions=True):
            if outcome is not None:
                raise outcome

    async def close(self) -> None:
        for errand in self._errands:
            errand.cancel()
        await asyncio.gather(*self._errands, return_exceptions=True)

    async def _identity(self) -> User:
        self._me = self._me or await self._bot.get_me()
        return self._me

    async def _poll_once(self, receive: Receive) -> None:
        # `Bot.get_updates` fails a whole batch over one field that it cannot parse, and so never gets past it.
        arguments = {"offset": self._offset, "timeout": POLL_SECONDS, "allowed_updates": ALLOWED_UPDATES}
        updates = await self._bot.do_api_request("getUpdates", arguments)
        # The offset has done its work. Kept, it would discard updates when ids start anew after a quiet week.
        self._offset = None
        if updates:
            await self.hand_over(updates, receive)
            self._offset = updates[-1]["update_id"] + 1

    async def _in_order(self, events: list[Event], receive: Receive) -> None:
        for event in events:
            words = await receive(event)
            if isinstance(event, Press):
                self._run_aside(self._answer(event, words))

    async def _answer(self, press: Press, words: str) -> None:
        # The press is stored, so an answer that is late or lost costs only its pop-up.
        with contextlib.suppress(TelegramError):
            await self._bot.answer_callback_query(
                press.id, words[: CallbackQueryLimit.ANSWER_CALLBACK_QUERY_TEXT_LENGTH]
            )

    async def _register(self, menu: Menu) -> None:
        for language, commands in menu.items():
            try:
                await self._bot.set_my_commands(list(commands.items()), language_code=language or None)
            except TelegramError as error:
                log.warning("Telegram did not take the %s command menu: %s", language or "default", error)

    def _run_aside(self, work: Coroutine[None, None, None]) -> None:
        errand = asyncio.create_task(work)
        self._errands.add(errand)
        errand.add_done_callback(self._errands.discard)


def _read(update: Json, me: User) -> Event | None:
    try:
        return translate(update, me)
    except (LookupError, TypeError, AttributeError, ValueError) as error:
        log.warning("Skipped Telegram update %s, which cannot be read: %r", update.get("update_id"), error)
        return None


async def _persist(attempt: Callable[[], Awaitable[T]]) -> T:
    """Try until it works, unless only the operator can make it work."""
    pause = FIRST_PAUSE
    while True:
        try:
            return await attempt()
        except InvalidToken:
            raise SettingError(REJECTED_TOKEN) from None
        except SettingError:
            raise
        except Conflict as error:
            log.error(CONFLICT, error)
        except TelegramError as error:
            log.warning("Telegram is not available, trying again: %s", error)
            pause = max(pause, seconds_to_wait(error) or 0)
        except Exception:
            log.exception("Could not store an update, so Telegram keeps it for another try")
        await asyncio.sleep(pause)
        pause = min(2 * pause, LONGEST_PAUSE)
