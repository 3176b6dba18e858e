"""Slack as a Platform."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable, Collection
from typing import TypeVar

import aiohttp
from aiohttp import web
from cachetools import TTLCache
from slack_bolt.async_app import AsyncApp

from bot.core.outgoing import Part
from bot.core.records import Attachment, Json, Route
from bot.core.settings.platforms import SlackSettings, rejection
from bot.platforms.base import Capabilities, Press, Receive, Refused, RetryLater
from bot.platforms.slack import blocks, files, listeners, rendering, socket_mode, webhook
from bot.platforms.slack.api import Api, SlackError, TokenRejected
from bot.platforms.slack.directory import Directory
from tools._host import SettingError

log = logging.getLogger(__name__)
T = TypeVar("T")

_OUTSIDE = ("channel_not_found", "not_in_channel")
_RESPONSE_URL_USES = 5


class Slack:
    name = "slack"
    # A workspace has about 50 edits a minute, and previews must leave some for cards.
    capabilities = Capabilities(
        text=rendering.PART_LENGTH,
        private_interval=1,
        group_interval=1,
        overall_interval=0.1,
        preview_interval=1.5,
        typing_sign=False,
        slash_commands=False,
        replies="in_thread",
    )

    def __init__(self, settings: SlackSettings, commands: Collection[str]) -> None:
        self._settings = settings
        self._commands = commands
        self._api = Api(settings)
        self._directory = Directory(self._api)
        self._bot_user = ""
        self._identifying = asyncio.Lock()
        self._whispers: set[asyncio.Task[None]] = set()
        self._responses: TTLCache[str, int] = TTLCache(maxsize=10_000, ttl=30 * 60)

    async def listen(self, receive: Receive) -> None:
        await _persist(self._identify, "SLACK_BOT_TOKEN")
        if self._settings.over_http:
            await asyncio.Event().wait()
        else:
            await socket_mode.serve(self._app(receive), lambda: _persist(self._connect, "SLACK_APP_TOKEN"))

    def routes(self, receive: Receive) -> list[web.RouteDef]:
        """What to serve in HTTP mode, and nothing in Socket Mode."""
        secret = self._settings.slack_signing_secret
        return [webhook.route(self._app(receive), secret)] if secret and self._settings.over_http else []

    def render(self, markdown: str) -> list[Part]:
        return rendering.render(markdown)

    async def send(self, route: Route, part: Part) -> str:
        body = blocks.body(part)
        try:
            return await self._post(route.room, route.thread, body)
        except SlackError as error:
            if error.code not in _OUTSIDE or "asker" not in route.hints or part.transient:
                raise
            # What goes through a response URL cannot be edited, and buttons must be taken away later.
            if not part.buttons and await self._respond(route, body):
                return ""
            return await self._post(route.hints["asker"], "", body)

    async def edit(self, ref: str, part: Part) -> None:
        channel, _, ts = ref.partition("/")
        await self._api.call("chat.update", channel=channel, ts=ts, **blocks.body(part))

    async def delete(self, ref: str) -> None:
        channel, _, ts = ref.partition("/")
        try:
            await self._api.call("chat.delete", channel=channel, ts=ts)
        except SlackError as error:
            if error.code != "message_not_found":
                raise

    async def show_typing(self, route: Route) -> None:
        """Slack has a sign only for apps that are declared as agents, and only in threads."""

    async def send_file(self, route: Route, name: str, content: bytes) -> None:
        try:
            await files.upload(self._api, await self._channel(route.room), route.thread, name, content)
        except SlackError as error:
            if error.code not in _OUTSIDE or "asker" not in route.hints:
                raise
            await files.upload(self._api, await self._channel(route.hints["asker"]), "", name, content)

    async def download(self, attachment: Attachment) -> bytes:
        return await files.download(self._api, attachment)

    async def close(self) -> None:
        for task in self._whispers:
            task.cancel()
        await asyncio.gather(*self._whispers, return_exceptions=True)
        await self._directory.close()
        await self._api.close()

    def _app(self, receive: Receive) -> AsyncApp:
        return listeners.build_app(receive, self._commands, self._directory, self._identify, self._whisper)

    async def _identify(self) -> str:
        async with self._identifying:
            self._bot_user = self._bot_user or (await self._api.call("auth.test"))["user_id"]
        return self._bot_user

    async def _connect(self) -> socket_mode.Socket:
        url = await self._api.socket_url()
        try:
            timeout = aiohttp.ClientWSTimeout(ws_close=2)
            return await self._api.session.ws_connect(url, heartbeat=10, timeout=timeout)
        except (aiohttp.ClientError, TimeoutError):
            raise RetryLater from None

    async def _post(self, room: str, thread: str, body: Json) -> str:
        posted = await self._api.call("chat.postMessage", channel=room, thread_ts=thread or None, **body)
        return f"{posted['channel']}/{posted['ts']}"

    async def _respond(self, route: Route, body: Json) -> bool:
        """Post through the response URL of a slash command. False once that is spent."""
        url = route.hints["response_url"]
        uses = self._responses.get(url, 0)
        if uses >= _RESPONSE_URL_USES or time.time() > float(route.hints["until"]):
            return False
        self._responses[url] = uses + 1  # Counted first: a try whose reply is lost may have used it all the same.
        try:
            async with self._api.request("POST", url, json=body | {"response_type": "in_channel"}):
                return True
        except Refused:
            self._responses[url] = _RESPONSE_URL_USES
            return False

    async def _channel(self, room: str) -> str:
        if not room.startswith(("U", "W")):
            return room
        return str((await self._api.call("conversations.open", users=room))["channel"]["id"])

    def _whisper(self, press: Press, words: str) -> None:
        """Show words to the presser alone, without holding up the acknowledgement."""

        async def post() -> None:
            route, user = press.route, press.sender.account.removeprefix("slack:")
            where = {"channel": route.room, "thread_ts": route.thread or None, "user": user}
            try:
                await self._api.call("chat.postEphemeral", **where, **blocks.body(Part(words)))
            except (Refused, RetryLater) as error:
                log.warning("Could not answer a press on Slack: %r", error)

        task = asyncio.create_task(post())
        self._whispers.add(task)
        task.add_done_callback(self._whispers.discard)


async def _persist(attempt: Callable[[], Awaitable[T]], setting: str) -> T:
    """Try until it works, unless Slack rejects the token in this setting."""
    pause = 0.0
    while True:
        try:
            return await attempt()
        except (TokenRejected, SlackError) as error:
            raise SettingError(rejection(setting, error.code)) from None
        except RetryLater as error:
            pause = socket_mode.longer(pause)
            seconds = error.seconds or pause
            log.warning("Slack cannot be reached; trying again in %g s", seconds)
            await asyncio.sleep(seconds)
