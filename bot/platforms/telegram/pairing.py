"""Finding who sent the bot a one-time code on Telegram, without taking any message from it."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from telegram.error import Conflict, TelegramError

from bot.core.records import Person
from bot.platforms.base import Message
from bot.platforms.description import CannotPair, Pairing
from bot.platforms.telegram.client import make_bot
from bot.platforms.telegram.settings import TelegramSettings
from bot.platforms.telegram.updates import translate

_MOST_UPDATES = 100


@asynccontextmanager
async def pair(settings: TelegramSettings, code: str) -> AsyncIterator[Pairing]:
    async def sender() -> Person | None:
        # With no offset nothing is confirmed, so the bot still gets every message when it starts.
        updates = await bot.do_api_request("getUpdates", {"limit": _MOST_UPDATES})
        for event in (translate(update, me) for update in updates if "message" in update):
            if isinstance(event, Message) and event.route.private and code in event.text.lower():
                return event.sender
        if len(updates) == _MOST_UPDATES:
            raise CannotPair("Too many messages are waiting for the bot to see past them.")
        return None

    bot = make_bot(settings)
    try:
        me = await bot.get_me()
        if (await bot.get_webhook_info()).url:
            raise CannotPair("Telegram sends this bot's messages to a webhook.")
        yield Pairing(
            f"Open https://t.me/{me.username}?start={code} and press Start.\nOr send the bot this: /start {code}",
            sender,
        )
    except Conflict:
        raise CannotPair("Another program is taking this bot's messages.") from None
    except TelegramError:
        raise CannotPair("Telegram does not answer.") from None
    finally:
        await bot.request.shutdown()
