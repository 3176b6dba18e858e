"""The Bolt app, which acknowledges a payload only once `receive` has returned."""

import asyncio
import os
import re
from collections.abc import Awaitable, Callable, Collection
from weakref import WeakValueDictionary

from slack_bolt.async_app import AsyncAck, AsyncApp
from slack_bolt.authorization import AuthorizeResult
from slack_sdk.web.async_client import AsyncWebClient

from bot.core.records import Json
from bot.platforms.base import Message, Press, Receive
from bot.platforms.slack import incoming
from bot.platforms.slack.api import library_log
from bot.platforms.slack.directory import Directory

_ANY = re.compile("")


def build_app(
    receive: Receive,
    commands: Collection[str],
    directory: Directory,
    bot_user: Callable[[], Awaitable[str]],
    whisper: Callable[[Press, str], None],
) -> AsyncApp:
    app = _bare_app()
    queues: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    async def hand_over(event: Message | Press) -> str:
        # Look-ups run side by side, while the lock, which is fair, keeps a chat's events in their order of arrival.
        completing = asyncio.create_task(directory.complete(event))
        try:
            async with queues.setdefault(event.route.chat, asyncio.Lock()):
                return await receive(await completing)
        finally:
            completing.cancel()

    # Every event has a listener, since Slack sends again what none has acknowledged.
    @app.event(_ANY)
    async def on_event(event: Json) -> None:
        written = event["type"] in ("message", "app_mention")
        if written and (message := incoming.message(event, await bot_user(), commands)):
            await hand_over(message)

    @app.command(_ANY)
    async def on_command(command: Json, ack: AsyncAck) -> None:
        await hand_over(incoming.slash_command(command, commands))
        await ack({"response_type": "in_channel"})  # Or else the question would vanish from the channel.

    @app.block_action(_ANY)
    async def on_press(body: Json, ack: AsyncAck) -> None:
        press = incoming.press(body)
        if words := await hand_over(press):
            whisper(press, words)
        await ack()

    return app


def _bare_app() -> AsyncApp:
    """An app that only dispatches. Bolt's own authorization would acknowledge, and so lose, events when it fails."""

    async def authorize() -> AuthorizeResult:
        return AuthorizeResult(enterprise_id=None, team_id=None)

    # Bolt takes these from the environment unasked, and a client id with its secret switches it to OAuth.
    hidden = {name: os.environ.pop(name) for name in ("SLACK_BOT_TOKEN", "SLACK_CLIENT_ID") if name in os.environ}
    try:
        return AsyncApp(
            name="countersign",
            logger=library_log,
            client=AsyncWebClient(logger=library_log),
            authorize=authorize,
            process_before_response=True,
            request_verification_enabled=False,  # The webhook does that, before anything is parsed.
            ignoring_self_events_enabled=False,
            attaching_conversation_kwargs_enabled=False,
        )
    finally:
        os.environ.update(hidden)
