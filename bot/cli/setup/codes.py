"""Finding who sent the bot a one-time code, without taking anybody else's message from it."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import asynccontextmanager
from dataclasses import dataclass

import aiohttp
from telegram.error import Conflict, TelegramError

from bot.core.records import Person
from bot.core.settings.platforms import SlackSettings, TelegramSettings
from bot.platforms.base import Message, Refused, RetryLater
from bot.platforms.slack.api import Api
from bot.platforms.telegram.client import make_bot
from bot.platforms.telegram.updates import translate

_MOST_UPDATES = 100
_SECONDS_IN_FLIGHT = 2


class CannotListen(Exception):
    """Says why the id must be typed."""


@dataclass(frozen=True)
class Inbox:
    instruction: str
    sender: Callable[[], Awaitable[Person | None]]
    """Who has sent the code in private, if anyone."""


@asynccontextmanager
async def on_telegram(values: Mapping[str, str], code: str) -> AsyncIterator[Inbox]:
    async def sender() -> Person | None:
        # With no offset nothing is confirmed, so the bot still gets every message when it starts.
        updates = await bot.do_api_request("getUpdates", {"limit": _MOST_UPDATES})
        for event in (translate(update, me) for update in updates if "message" in update):
            if isinstance(event, Message) and event.route.private and code in event.text.lower():
                return event.sender
        if len(updates) == _MOST_UPDATES:
            raise CannotListen("Too many messages are waiting for the bot to see past them.")
        return None

    bot = make_bot(TelegramSettings.load(values))
    try:
        me = await bot.get_me()
        if (await bot.get_webhook_info()).url:
            raise CannotListen("Telegram sends this bot's messages to a webhook.")
        yield Inbox(
            f"Open https://t.me/{me.username}?start={code} and press Start.\nOr send the bot this: /start {code}",
            sender,
        )
    except Conflict:
        raise CannotListen("Another program is taking this bot's messages.") from None
    except TelegramError:
        raise CannotListen("Telegram does not answer.") from None
    finally:
        await bot.request.shutdown()


@asynccontextmanager
async def on_slack(values: Mapping[str, str], code: str) -> AsyncIterator[Inbox]:
    async def sender() -> Person | None:
        await asyncio.wait([reading], timeout=_SECONDS_IN_FLIGHT)
        return Person(f"slack:{reading.result()}", "") if reading.done() else None

    settings = SlackSettings.load(values)
    if settings.over_http:
        raise CannotListen("Slack sends this bot's messages to its request URL.")
    api = Api(settings)
    try:
        async with api.session.ws_connect(await api.socket_url()) as socket:
            # Slack shares events out among an app's connections.
            if (await socket.receive_json(timeout=10)).get("num_connections", 1) > 1:
                raise CannotListen("Another program is taking this bot's messages.")
            reading = asyncio.create_task(_slack_sender(socket, code))
            try:
                yield Inbox(f"In Slack, send the app this direct message: {code}", sender)
            finally:
                reading.cancel()
                await asyncio.gather(reading, return_exceptions=True)
    except (Refused, RetryLater, aiohttp.ClientError, aiohttp.WSMessageTypeError, TimeoutError):
        raise CannotListen("Slack does not answer.") from None
    finally:
        await api.close()


async def _slack_sender(socket: aiohttp.ClientWebSocketResponse, code: str) -> str:
    """Acknowledges only the code. Slack sends the other events again."""
    while (frame := await socket.receive()).type is aiohttp.WSMsgType.TEXT:
        envelope = frame.json()
        event = envelope.get("payload", {}).get("event", {})
        if event.get("channel_type") == "im" and "bot_id" not in event and code in event.get("text", "").lower():
            await socket.send_json({"envelope_id": envelope["envelope_id"]})
            await socket.close()
            return str(event["user"])
    raise CannotListen("Slack closed the connection.")
