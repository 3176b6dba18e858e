"""Finding who sent the bot a one-time code on Slack, without taking anybody else's message from it."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import aiohttp

from bot.core.records import Person
from bot.platforms.base import Refused, RetryLater
from bot.platforms.description import CannotPair, Pairing
from bot.platforms.slack.api import Api
from bot.platforms.slack.settings import SlackSettings

_SECONDS_IN_FLIGHT = 2


@asynccontextmanager
async def pair(settings: SlackSettings, code: str) -> AsyncIterator[Pairing]:
    async def sender() -> Person | None:
        await asyncio.wait([reading], timeout=_SECONDS_IN_FLIGHT)
        return Person(f"slack:{reading.result()}", "") if reading.done() else None

    if settings.over_http:
        raise CannotPair("Slack sends this bot's messages to its request URL.")
    api = Api(settings)
    try:
        async with api.session.ws_connect(await api.socket_url()) as socket:
            # Slack shares events out among an app's connections.
            if (await socket.receive_json(timeout=10)).get("num_connections", 1) > 1:
                raise CannotPair("Another program is taking this bot's messages.")
            reading = asyncio.create_task(_wait_for_code(socket, code))
            try:
                yield Pairing(f"In Slack, send the app this direct message: {code}", sender)
            finally:
                reading.cancel()
                await asyncio.gather(reading, return_exceptions=True)
    except (Refused, RetryLater, aiohttp.ClientError, aiohttp.WSMessageTypeError, TimeoutError):
        raise CannotPair("Slack does not answer.") from None
    finally:
        await api.close()


async def _wait_for_code(socket: aiohttp.ClientWebSocketResponse, code: str) -> str:
    """The id of the user who sends the code. No other event is acknowledged, so Slack sends those again."""
    while (frame := await socket.receive()).type is aiohttp.WSMsgType.TEXT:
        envelope = frame.json()
        event = envelope.get("payload", {}).get("event", {})
        if event.get("channel_type") == "im" and "bot_id" not in event and code in event.get("text", "").lower():
            await socket.send_json({"envelope_id": envelope["envelope_id"]})
            await socket.close()
            return str(event["user"])
    raise CannotPair("Slack closed the connection.")
