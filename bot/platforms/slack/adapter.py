"""Slack as a Platform."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable, Collection
from functools import partial
from typing import TypeVar

from aiohttp import web
from cachetools import TTLCache
from slack_bolt.async_app import AsyncApp

from bot.core.forms import Form
from bot.core.outgoing import Part
from bot.core.records import Attachment, Json, Route
from bot.core.retry import retrying
from bot.platforms.base import Capabilities, Press, Receive, Refused, RetryLater, Submission
from bot.platforms.slack import events, forms, home, rendering, rich_text, transports
from bot.platforms.slack.api import Api, SlackError, TokenRejected, check_size
from bot.platforms.slack.content import STUB, as_attachment
from bot.platforms.slack.directory import SlackDirectory
from bot.platforms.slack.lookups import THREAD, Lookups
from bot.platforms.slack.settings import SlackSettings, rejection
from tools._host import SettingError

log = logging.getLogger(__name__)
T = TypeVar("T")

_NOT_A_MEMBER = ("channel_not_found", "not_in_channel")
_RESPONSE_URL_USES = 5


class Slack:
    name = "slack"
    # A workspace has about 50 edits a minute, and live messages must leave some for cards.
    capabilities = Capabilities(
        text=rendering.PART_LENGTH,
        private_interval=1,
        group_interval=1,
        overall_interval=0.1,
        live_interval=1.5,
        largest_file=10**9,
        typing_sign=False,
        slash_commands=False,
        forms=True,
        replies="in_thread",
    )

    def __init__(self, settings: SlackSettings, commands: Collection[str]) -> None:
        self._settings = settings
        self._commands = commands
        self._api = Api(settings)
        # With connections of their own, so that a flood of events cannot use up those that answers need.
        self._lookups = Lookups(Api(settings))
        self.directory = SlackDirectory(self._api)
        self._response_url_uses: TTLCache[str, int] = TTLCache(maxsize=10_000, ttl=30 * 60)

    async def check_tokens(self) -> None:
        await _until_accepted(self._lookups.bot_user, "SLACK_BOT_TOKEN")
        if not self._settings.over_http:  # An address that is never connected to takes no events from other replicas.
            await _until_accepted(self._api.socket_url, "SLACK_APP_TOKEN")

    async def register_webhook(self) -> None:
        """Slack takes the URL from the app's own settings."""

    async def listen(self, receive: Receive) -> None:
        await _until_accepted(self._lookups.bot_user, "SLACK_BOT_TOKEN")
        if self._settings.over_http:
            await asyncio.Event().wait()
        connect = partial(_until_accepted, self._api.open_socket, "SLACK_APP_TOKEN")
        await transports.serve_sockets(self._app(receive), connect)

    def routes(self, receive: Receive) -> list[web.RouteDef]:
        """What to serve in HTTP mode, and nothing in Socket Mode."""
        secret = self._settings.slack_signing_secret
        return [transports.http_route(self._app(receive), secret)] if secret and self._settings.over_http else []

    def render(self, markdown: str) -> list[Part]:
        return rendering.render(markdown)

    async def send(self, route: Route, part: Part) -> str:
        body = self._body(part)
        if part.notifies and route.asker and not route.private:
            body["blocks"][0] = rich_text.with_mentions(part.text, route)
        try:
            return await self._post(route.room, route.thread, body)
        except SlackError as error:
            if error.code not in _NOT_A_MEMBER or "asker" not in route.hints or part.transient:
                raise
            # What goes through a response URL cannot be edited, and buttons must be taken away later.
            if not part.buttons and await self._respond(route, _without_markdown_block(part, body)):
                return ""
            return await self._post(route.hints["asker"], "", body)

    async def edit(self, ref: str, part: Part) -> None:
        channel, _, ts = ref.partition("/")
        await self._api.web.chat_update(channel=channel, ts=ts, **self._body(part))

    async def delete(self, ref: str) -> None:
        channel, _, ts = ref.partition("/")
        try:
            await self._api.web.chat_delete(channel=channel, ts=ts)
        except SlackError as error:
            if error.code != "message_not_found":
                raise

    async def show_home(self, account: str, part: Part) -> None:
        await self._api.web.views_publish(user_id=account.removeprefix("slack:"), view=home.as_view(part))

    async def show_typing(self, route: Route) -> None:
        """Slack has a sign only for apps that are declared as agents, and only in threads."""

    async def send_file(self, route: Route, name: str, content: bytes, photo: bool = False) -> None:
        try:
            await self._api.upload(await self._channel(route.room), route.thread, name, content)
        except SlackError as error:
            if error.code not in _NOT_A_MEMBER or "asker" not in route.hints:
                raise
            await self._api.upload(await self._channel(route.hints["asker"]), "", name, content)

    async def download(self, attachment: Attachment) -> bytes:
        if attachment.handle.startswith(THREAD):
            return await self._lookups.thread_file(attachment.handle)
        if attachment.handle.startswith(STUB):
            found = await self._api.web.files_info(file=attachment.handle.removeprefix(STUB))
            attachment = as_attachment(found["file"] or {})
        check_size(attachment.size)
        return await self._api.download(attachment.handle)

    async def close(self) -> None:
        await self._lookups.close()
        await self._api.close()

    def _app(self, receive: Receive) -> AsyncApp:
        return events.build_app(receive, self._commands, self._lookups, self._tell_presser, self._open_form)

    def _body(self, part: Part) -> Json:
        """A part as a message, with its link if that leads to a chat of this workspace."""
        body = rendering.message_body(part)
        if part.link and part.link.route.platform == self.name:
            body["blocks"].insert(1, rich_text.link_to(part.link, self._lookups.workspace_url))
        return body

    async def _post(self, room: str, thread: str, body: Json) -> str:
        posted = await self._api.web.chat_postMessage(channel=room, thread_ts=thread or None, **body)
        return f"{posted['channel']}/{posted['ts']}"

    async def _respond(self, route: Route, body: Json) -> bool:
        """Post through the response URL of a slash command. False once that is spent."""
        url = route.hints["response_url"]
        uses = self._response_url_uses.get(url, 0)
        if uses >= _RESPONSE_URL_USES or time.time() > float(route.hints["until"]):
            return False
        # Counted first: a try whose reply is lost may have used it all the same.
        self._response_url_uses[url] = uses + 1
        try:
            await self._api.respond(url, body | {"response_type": "in_channel"})
        except Refused:
            self._response_url_uses[url] = _RESPONSE_URL_USES
            return False
        return True

    async def _channel(self, room: str) -> str:
        if not room.startswith(("U", "W")):
            return room
        return str((await self._api.web.conversations_open(users=room))["channel"]["id"])

    async def _open_form(self, press: Press, form: Form) -> None:
        """A press's id is its trigger, which works once and for three seconds, so there is no second try."""
        try:
            await self._api.web.views_open(trigger_id=press.id, view=forms.as_view(form, press.route))
        except (Refused, RetryLater) as error:
            log.warning("Could not open a form on Slack: %s", error)
            await self._tell_presser(press, form.prompt)

    async def _tell_presser(self, press: Press | Submission, words: str) -> None:
        route = press.route
        user = press.sender.account.removeprefix("slack:")
        body = rendering.message_body(Part(words))
        post = self._api.web.chat_postEphemeral
        try:
            channel = await self._channel(route.room)
            attempt = partial(post, channel=channel, thread_ts=route.thread or None, user=user, **body)
            await retrying(attempt, RetryLater, tries=3)
        except (Refused, RetryLater) as error:
            log.warning("Could not answer a press on Slack: %s", error)


def _without_markdown_block(part: Part, body: Json) -> Json:
    """A message's body as a response URL takes it. That answers a markdown block with HTTP 500."""
    return body | {"blocks": [rich_text.from_markdown(part.text)]} if part.markup else body


async def _until_accepted(attempt: Callable[[], Awaitable[T]], setting: str) -> T:
    """Try until it works, unless Slack rejects the token in this setting."""

    async def unless_rejected() -> T:
        try:
            return await attempt()
        except TokenRejected as error:
            raise SettingError(rejection(setting, error.code)) from None

    def warn(error: Exception) -> None:
        log.warning("Slack cannot be reached (%s); trying again", error)

    return await retrying(unless_rejected, (RetryLater, Refused), notify=warn)
