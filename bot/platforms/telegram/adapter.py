"""The Platform interface on the Bot API."""

import asyncio
import re
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, Any, TypeVar

from telegram import InlineKeyboardButton, InlineKeyboardMarkup, LinkPreviewOptions, MessageEntity
from telegram.error import ChatMigrated

from bot.core.outgoing import Part
from bot.core.records import Attachment, Route
from bot.core.settings.platforms import TelegramSettings
from bot.platforms.base import Capabilities, Receive, Refused, TooLarge
from bot.platforms.telegram import parts
from bot.platforms.telegram.client import make_bot, platform_errors
from bot.platforms.telegram.inbound import Inbound, Menu
from bot.platforms.telegram.updates import NAME, reference

if TYPE_CHECKING:
    from aiohttp import web

T = TypeVar("T")

LARGEST_DOWNLOAD, LARGEST_UPLOAD = 20 << 20, 50 << 20
NO_PREVIEW = LinkPreviewOptions(is_disabled=True)
"""For a preview, Telegram would fetch any URL that the model was talked into writing."""


class Telegram:
    name = NAME
    capabilities = Capabilities(
        text=parts.LONGEST_TEXT,
        private_interval=1.0,
        group_interval=3.0,
        overall_interval=1 / 30,
        preview_interval=0.1,
        links_commands=True,
    )

    def __init__(self, settings: TelegramSettings, menu: Menu, public_url: str | None = None) -> None:
        self._bot = make_bot(settings)
        self._inbound = Inbound(self._bot)
        self._menu = menu
        self._public_url = public_url

    async def listen(self, receive: Receive) -> None:
        await self._inbound.connect(self._menu)
        if self._public_url:
            from bot.platforms.telegram import webhook

            url = self._public_url.rstrip("/") + webhook.PATH
            await self._inbound.set_webhook(url, webhook.secret_for(self._bot.token))
            await asyncio.Event().wait()
        else:
            await self._inbound.poll(receive)

    def routes(self, receive: Receive) -> "list[web.RouteDef]":
        """The webhook's endpoint, if there is a public URL. It works whether or not `listen` runs here."""
        if not self._public_url:
            return []
        from bot.platforms.telegram import webhook

        return [webhook.route(self._bot.token, lambda update: self._inbound.hand_over([update], receive))]

    def render(self, markdown: str) -> list[Part]:
        if parts.is_plain(markdown):
            return parts.split(markdown, [])
        from bot.platforms.telegram.markdown import convert

        return parts.split(*convert(markdown))

    async def send(self, route: Route, part: Part) -> str:
        sent = await _to(route, self._bot.send_message, disable_notification=part.transient or None, **_content(part))
        return reference(sent.chat_id, sent.message_id)

    async def edit(self, ref: str, part: Part) -> None:
        with platform_errors(harmless="message is not modified"):
            await self._bot.edit_message_text(**_message_at(ref), **_content(part))

    async def delete(self, ref: str) -> None:
        with platform_errors(harmless="message to delete not found"):
            await self._bot.delete_message(**_message_at(ref))

    async def show_typing(self, route: Route) -> None:
        await _to(route, self._bot.send_chat_action, action="typing")

    async def send_file(self, route: Route, name: str, content: bytes) -> None:
        if len(content) > LARGEST_UPLOAD:
            raise TooLarge(f"Telegram takes files of up to {LARGEST_UPLOAD >> 20} MB from a bot")
        header_safe = re.sub(r'[\x00-\x1f\x7f"\\]', "_", name)
        await _to(route, self._bot.send_document, document=content, filename=header_safe)

    async def download(self, attachment: Attachment) -> bytes:
        if attachment.size > LARGEST_DOWNLOAD:
            raise TooLarge(f"Telegram gives a bot files of up to {LARGEST_DOWNLOAD >> 20} MB")
        with platform_errors():
            file = await self._bot.get_file(attachment.handle)
            if not file.file_path:
                raise Refused("Telegram no longer has the file")
            return bytes(await file.download_as_bytearray())

    async def close(self) -> None:
        await self._inbound.close()
        await self._bot.request.shutdown()


async def _to(route: Route, method: Callable[..., Awaitable[T]], **arguments: Any) -> T:
    """Call a method on a chat, following a group that has become a supergroup."""
    topic = int(route.thread) if route.thread else None
    with platform_errors():
        try:
            return await method(route.room, message_thread_id=topic, **arguments)
        except ChatMigrated as moved:
            return await method(moved.new_chat_id, message_thread_id=topic, **arguments)


def _message_at(ref: str) -> dict[str, Any]:
    chat_id, _, message_id = ref.partition("/")
    if not message_id.isdecimal():
        raise Refused(f"{ref!r} is not a Telegram message")
    return {"chat_id": chat_id, "message_id": int(message_id)}


def _content(part: Part) -> dict[str, Any]:
    text = part.text.encode(errors="replace").decode()  # Telegram refuses half of a surrogate pair.
    entities = [
        MessageEntity(span.kind, span.start, span.end - span.start, language=span.language or None)
        for span in parts.spans_of(part)
    ]
    row = [InlineKeyboardButton(b.label, callback_data=b.data, style=b.style or None) for b in part.buttons]
    return {
        "text": text,
        "entities": MessageEntity.adjust_message_entities_to_utf_16(text, entities) if entities else None,
        "reply_markup": InlineKeyboardMarkup([row]) if row else None,
        "link_preview_options": NO_PREVIEW,
    }
