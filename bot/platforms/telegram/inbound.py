"""Get updates from Telegram, and confirm each only once it is stored."""

import asyncio
import contextlib
import logging
from collections.abc import Awaitable, Callable, Coroutine, Iterable
from dataclasses import replace
from functools import partial
from typing import TypeVar

from telegram import Bot, User
from telegram.constants import CallbackQueryLimit
from telegram.error import BadRequest, Conflict, InvalidToken, TelegramError

from bot.core.records import Json
from bot.core.retry import retrying
from bot.platforms.base import Event, Message, Move, Press, Receive, RetryLater
from bot.platforms.description import Menus
from bot.platforms.telegram.client import REJECTED_TOKEN, seconds_to_wait
from bot.platforms.telegram.updates import Albums, translate
from tools._host import SettingError

log = logging.getLogger(__name__)
T = TypeVar("T")

ALLOWED_UPDATES = ("message", "callback_query")
POLL_SECONDS = 25
"""Shorter than the client's read timeout."""
SECONDS_FOR_SLOW_CHATS = 0.5
"""Then we poll again without confirming. Asked any sooner with the same offset, Telegram returns only one update."""
LONGEST_PAUSE = 15
CONFLICT = (
    "Another program is taking this bot's updates, by polling or with a webhook. Stop it and restart this one, "
    "or give each its own TELEGRAM_BOT_TOKEN. Telegram says: %s"
)


class Inbound:
    def __init__(self, bot: Bot) -> None:
        self._bot = bot
        self._me: User | None = None
        self._albums = Albums()
        self._background: set[asyncio.Task[None]] = set()

    async def check_token(self) -> None:
        await _until_it_works(self._identity)

    async def connect(self, menus: Menus) -> None:
        await self.check_token()
        self._in_background(self._register(menus))

    async def poll(self, receive: Receive) -> None:
        """Fetch updates for ever. Those before the first unstored one are confirmed, while other chats go on."""
        await _until_it_works(self._bot.delete_webhook)
        me = await self._identity()
        offset = None
        queues = _ChatQueues(partial(self._store, receive))
        unconfirmed: dict[int, asyncio.Task[None] | None] = {}
        try:
            while True:
                updates = await _until_it_works(partial(self._fetch, offset))
                events = {number: self._read(updates[number], me) for number in updates if number not in unconfirmed}
                unconfirmed |= zip(events, queues.add(events.values()), strict=True)
                if tasks := set(filter(None, unconfirmed.values())):
                    await asyncio.wait(tasks, timeout=SECONDS_FOR_SLOW_CHATS)
                # An offset is used once. Kept, it would discard updates when ids start anew after a quiet week.
                offset = None
                for number, task in list(unconfirmed.items()):
                    if task and not task.done():
                        break
                    if task:
                        task.result()
                    del unconfirmed[number]
                    offset = number + 1
        finally:
            for task in filter(None, unconfirmed.values()):
                task.cancel()

    async def set_webhook(self, url: str, secret: str) -> None:
        async def attempt() -> None:
            try:
                # The server posts chats side by side, but a chat's next message only once we took the last.
                await self._bot.set_webhook(url, allowed_updates=ALLOWED_UPDATES, secret_token=secret)
            except BadRequest as error:
                reason = error.message.lower()
                if "webhook" not in reason or "resolve host" in reason:  # A new name may take a while to spread.
                    raise
                fix = "use a public https:// address on port 443, 80, 88 or 8443"
                raise SettingError(f"BOT_PUBLIC_URL: {fix}. Telegram says: {error}") from None

        await _until_it_works(attempt)

    async def take_posted(self, update: Json, receive: Receive) -> None:
        if event := self._read(update, await self._identity()):
            await self._hand_over(receive, event)

    async def close(self) -> None:
        for task in self._background:
            task.cancel()
        await asyncio.gather(*self._background, return_exceptions=True)

    async def _identity(self) -> User:
        self._me = self._me or await self._bot.get_me()
        return self._me

    async def _fetch(self, offset: int | None) -> dict[int, Json]:
        # `Bot.get_updates` fails a whole batch over one field that it cannot parse, and so never gets past it.
        arguments = {"offset": offset, "timeout": POLL_SECONDS, "allowed_updates": ALLOWED_UPDATES}
        return {update["update_id"]: update for update in await self._bot.do_api_request("getUpdates", arguments)}

    def _read(self, update: Json, me: User) -> Event | None:
        try:
            event = translate(update, me)
        except Exception as error:
            log.warning("Skipped Telegram update %s, which cannot be read: %r", update.get("update_id"), error)
            return None
        if isinstance(event, Message) and (album := update["message"].get("media_group_id")):
            return self._albums.complete(event, album)
        return event

    async def _store(self, receive: Receive, events: list[Event]) -> None:
        """Hand over events all at once and in order, so that they can share a transaction."""

        async def attempt() -> None:
            outcomes = await asyncio.gather(*(self._hand_over(receive, e) for e in events), return_exceptions=True)
            events[:] = [event for event, error in zip(events, outcomes, strict=True) if error]
            if events:
                raise next(filter(None, outcomes))

        await _until_it_works(attempt)

    async def _hand_over(self, receive: Receive, event: Event) -> None:
        words = await receive(event)
        if isinstance(event, Press) and isinstance(words, str):
            self._in_background(self._answer(event, words))

    async def _answer(self, press: Press, words: str) -> None:
        # The press is stored, so an answer that is late or lost costs only its pop-up.
        with contextlib.suppress(TelegramError):
            await self._bot.answer_callback_query(
                press.id, words[: CallbackQueryLimit.ANSWER_CALLBACK_QUERY_TEXT_LENGTH]
            )

    async def _register(self, menus: Menus) -> None:
        for language, commands in menus.items():
            try:
                await self._bot.set_my_commands(list(commands.items()), language_code=language or None)
            except TelegramError as error:
                log.warning("Telegram did not take the %s command menu: %s", language or "default", error)

    def _in_background(self, work: Coroutine[None, None, None]) -> None:
        task = asyncio.create_task(work)
        self._background.add(task)
        task.add_done_callback(self._background.discard)


class _ChatQueues:
    """Chats are stored side by side, and each chat's events in order."""

    def __init__(self, store: Callable[[list[Event]], Awaitable[None]]) -> None:
        self._store = store
        self._last: dict[str, asyncio.Task[None]] = {}
        """By chat, its latest task. By room, the latest move there."""

    def add(self, events: Iterable[Event | None]) -> list[asyncio.Task[None] | None]:
        """Returns for each event the task that stores it, along with the others of its chat."""
        self._last = {key: task for key, task in self._last.items() if not task.done()}
        bursts: dict[str, list[Event]] = {}
        tasks: list[asyncio.Task[None] | None] = []
        for event in events:
            if event is None:
                tasks.append(None)
                continue
            key, behind = event.route.chat, event.route.room
            if isinstance(event, Move):  # It comes after all of the old room, and before all of the new.
                key, behind = event.route.room, replace(event.route, room=event.former_room).chat
                bursts.clear()
            if key not in bursts:
                bursts[key] = []
                earlier = [self._last[each] for each in (key, behind) if each in self._last]
                self._last[key] = asyncio.create_task(self._store_after(earlier, bursts[key]))
            bursts[key].append(event)
            tasks.append(self._last[key])
        return tasks

    async def _store_after(self, earlier: list[asyncio.Task[None]], burst: list[Event]) -> None:
        for task in earlier:
            await task
        await self._store(burst)


async def _until_it_works(work: Callable[[], Awaitable[T]]) -> T:
    """Try again until it works, unless only the operator can make it work."""

    async def attempt() -> T:
        try:
            return await work()
        except InvalidToken:
            raise SettingError(REJECTED_TOKEN) from None
        except SettingError:
            raise
        except Conflict as error:
            log.error(CONFLICT, error)
        except TelegramError as error:
            log.warning("Telegram is not available (%s). If this lasts, check the network and TELEGRAM_API_URL", error)
            raise RetryLater(seconds_to_wait(error)) from None
        except Exception:
            log.exception("Could not store an update, so Telegram keeps it for another try")
        raise RetryLater

    return await retrying(attempt, RetryLater, longest=LONGEST_PAUSE)
