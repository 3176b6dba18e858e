"""The Platform interface on the Bot API."""

import asyncio
import contextlib
import re
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

from telegram import (
    ForceReply,
    InlineKeyboardButton,
    InlineKeyboardMarkup,
    InputFile,
    LinkPreviewOptions,
    MessageEntity,
    ReplyParameters,
    User,
)
from telegram.error import ChatMigrated

from bot.core.outgoing import Part, ReplyWanted
from bot.core.records import Attachment, Route
from bot.core.visible import excerpt
from bot.platforms.base import Capabilities, Receive, Refused, RetryLater, TooLarge
from bot.platforms.description import Menus
from bot.platforms.telegram import NAME, parts
from bot.platforms.telegram.client import make_bot, platform_errors
from bot.platforms.telegram.inbound import Inbound
from bot.platforms.telegram.settings import TelegramSettings
from bot.platforms.telegram.updates import reference

if TYPE_CHECKING:
    from aiohttp import web

LARGEST_DOWNLOAD, LARGEST_UPLOAD = 20 << 20, 50 << 20
_BUTTONS_IN_ROW = 5
NO_PREVIEW = LinkPreviewOptions(is_disabled=True)
"""For a preview, Telegram would fetch any URL that the model was talked into writing."""


class Telegram:
    name = NAME
    capabilities = Capabilities(
        text=parts.LONGEST_TEXT,
        private_interval=1.0,
        group_interval=3.0,
        overall_interval=1 / 30,
        live_interval=0.1,
        largest_file=LARGEST_UPLOAD,
        links_commands=True,
    )

    def __init__(self, settings: TelegramSettings, menus: Menus, public_url: str | None = None) -> None:
        self._bot = make_bot(settings)
        self._inbound = Inbound(self._bot)
        self._menus = menus
        self._public_url = public_url
        self._has_webhook = False

    async def check_tokens(self) -> None:
        await self._inbound.check_token()

    async def register_webhook(self) -> None:
        if self._public_url and not self._has_webhook:
            from bot.platforms.telegram import webhook

            url = self._public_url.rstrip("/") + webhook.PATH
            await self._inbound.set_webhook(url, webhook.secret_for(self._bot.token))
            self._has_webhook = True

    async def listen(self, receive: Receive) -> None:
        await self._inbound.connect(self._menus)
        if self._public_url:
            await self.register_webhook()
            await asyncio.Event().wait()
        else:
            await self._inbound.poll(receive)

    def routes(self, receive: Receive) -> "list[web.RouteDef]":
        """The webhook's endpoint, if there is a public URL. It works whether or not `listen` runs here."""
        if not self._public_url:
            return []
        from bot.platforms.telegram import webhook

        return [webhook.route(self._bot.token, lambda update: self._inbound.take_posted(update, receive))]

    def render(self, markdown: str) -> list[Part]:
        if parts.is_plain(markdown):
            return parts.split(markdown, [])
        from bot.platforms.styled_text import convert

        return parts.split(*convert(markdown))

    async def send(self, route: Route, part: Part) -> str:
        # A reply notifies the asker, which a live message must not.
        manner = {"disable_notification": True} if part.transient else _as_reply(route)
        content = _content(part)
        if part.reply_wanted:
            content |= _forcing_reply(content, part.reply_wanted, route)
        with platform_errors(has_fallback=bool(part.markup or part.verbatim)):
            sent = await self._call(route, "sendMessage", manner | content)
        return reference(sent["chat"]["id"], sent["message_id"])

    async def edit(self, ref: str, part: Part) -> None:
        with platform_errors(harmless="message is not modified"):
            await self._bot.do_api_request("editMessageText", _message_at(ref) | _content(part))

    async def delete(self, ref: str) -> None:
        with platform_errors(harmless="message to delete not found", has_fallback=True):
            await self._bot.delete_message(**_message_at(ref))

    async def show_typing(self, route: Route) -> None:
        with platform_errors():
            await self._call(route, "sendChatAction", {"action": "typing"})

    async def send_file(self, route: Route, name: str, content: bytes, photo: bool = False) -> None:
        if len(content) > LARGEST_UPLOAD:
            raise TooLarge(f"Telegram takes files of up to {LARGEST_UPLOAD >> 20} MB from a bot")
        document = InputFile(content, filename=re.sub(r'[\x00-\x1f\x7f"\\]', "_", name))
        method, field = ("sendPhoto", "photo") if photo else ("sendDocument", "document")
        with platform_errors():
            await self._call(route, method, _as_reply(route) | {field: document})

    async def download(self, attachment: Attachment) -> bytes:
        _check_size(attachment.size)
        with platform_errors():
            # Not `get_file`, which reads a local file on the event loop, and cannot fetch one that is not local.
            file = await self._bot.do_api_request("getFile", {"file_id": attachment.handle})
            _check_size(size := file.get("file_size", 0))
            if not (path := file.get("file_path")):
                raise Refused("Telegram no longer has the file")
            content = await asyncio.to_thread(_read_local, Path(path))
            if content is None:
                # A server's own path runs through a folder that is named after the token, and a URL starts there.
                path = path.rpartition(self._bot.token.partition(":")[2] + "/")[2]
                content = await self._bot.request.retrieve(f"{self._bot.base_file_url}/{quote(path)}")
        _check_size(len(content))
        if size and size != len(content):  # Such as a proxy's sign-in page.
            raise RetryLater(doubtful=True)
        return content

    async def close(self) -> None:
        await self._inbound.close()
        await self._bot.request.shutdown()

    async def _call(self, route: Route, method: str, arguments: dict[str, Any]) -> Any:
        """Call a method on a chat, following a group that has become a supergroup."""
        arguments |= {"chat_id": route.room, "message_thread_id": int(route.thread) if route.thread else None}
        try:
            return await self._bot.do_api_request(method, arguments)
        except ChatMigrated as moved:
            arguments |= {"chat_id": moved.new_chat_id, "reply_parameters": None}
            return await self._bot.do_api_request(method, arguments)


def _as_reply(route: Route) -> dict[str, Any]:
    room, _, question = route.hints.get("reply_to", "").partition("/")
    if room == route.room:  # In any other room, its number belongs to another message.
        return {"reply_parameters": ReplyParameters(int(question), allow_sending_without_reply=True)}
    return {}


def _forcing_reply(content: dict[str, Any], wanted: ReplyWanted, route: Route) -> dict[str, Any]:
    """What makes a message open a reply. In a group it mentions the person, so that only their app does."""
    placeholder = wanted.placeholder[: ForceReply.MAX_INPUT_FIELD_PLACEHOLDER]
    force_reply = ForceReply(selective=not route.private, input_field_placeholder=placeholder)
    if route.private:
        return {"reply_markup": force_reply}
    name = excerpt(wanted.person.name, 40) or wanted.person.account
    user = User(int(wanted.person.account.partition(":")[2]), name, is_bot=False)
    text = f"{content['text']}\n{name}"
    mention = MessageEntity(MessageEntity.TEXT_MENTION, len(text) - len(name), len(name), user=user)
    entities = [*(content["entities"] or ()), *MessageEntity.adjust_message_entities_to_utf_16(text, [mention])]
    return {"text": text, "entities": entities, "reply_markup": force_reply}


def _check_size(size: int) -> None:
    if size > LARGEST_DOWNLOAD:
        raise TooLarge(f"The bot takes files of up to {LARGEST_DOWNLOAD >> 20} MB")


def _read_local(path: Path) -> bytes | None:
    """A Bot API server that runs with --local names a file on its own disk, which may be ours too."""
    with contextlib.suppress(OSError):
        if path.is_absolute() and path.is_file():
            with path.open("rb") as file:
                return file.read(LARGEST_DOWNLOAD + 1)
    return None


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
    buttons = [InlineKeyboardButton(b.label, callback_data=b.data, style=b.style or None) for b in part.buttons]
    rows = [buttons[start : start + _BUTTONS_IN_ROW] for start in range(0, len(buttons), _BUTTONS_IN_ROW)]
    return {
        "text": text,
        "entities": MessageEntity.adjust_message_entities_to_utf_16(text, entities) if entities else None,
        "reply_markup": InlineKeyboardMarkup(rows) if rows else None,
        "link_preview_options": NO_PREVIEW,
    }
