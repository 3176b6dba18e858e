"""Turn an update, as Telegram's JSON, into an event."""

from telegram import User

from bot.core.records import Attachment, Json, Person, Route
from bot.platforms.base import Event, Message, Move, Press, Quote

NAME = "telegram"
SPLIT_LENGTH = 3500
"""Apps cut a long paste at a break before 4,096 UTF-16 units, so a piece of this length may have a sequel."""
_IMAGES = ("image/jpeg", "image/png", "image/webp")
UNSUPPORTED = (
    *("animation", "sticker", "video", "video_note", "story", "paid_media", "rich_message"),
    *("venue", "location", "contact", "poll", "checklist", "dice", "game", "invoice"),
)


def translate(update: Json, me: User) -> Event | None:
    """None for what the bot has no use for: edits, service messages, other bots and their commands."""
    if query := update.get("callback_query"):
        return Press(query["id"], _route(query["message"]), _person(query["from"]), query.get("data", ""))
    message = update.get("message")
    if message is None:
        return None
    if new_id := message.get("migrate_to_chat_id"):
        return Move(_route({"chat": message["chat"] | {"id": new_id}}), str(message["chat"]["id"]))
    if old_id := message.get("migrate_from_chat_id"):
        return Move(_route(message), str(old_id))
    return _message(message, me)


def reference(chat_id: int, message_id: int) -> str:
    return f"{chat_id}/{message_id}"


def _message(message: Json, me: User) -> Message | None:
    anonymous = "sender_chat" in message
    if not anonymous and message["from"]["is_bot"]:
        return None
    body, attachments = _Body(message), _attachments(message)
    if not body.units and not attachments:
        return None
    mentions = [entity for entity in body.entities if body.mentions(entity, me)]
    # A forwarded command is someone else's words, not an order.
    order = None if "forward_origin" in message else body.command(after=mentions)
    command, _, addressee = body.of(order)[1:].lower().partition("@") if order else ("", "", "")
    if addressee and addressee != (me.username or "").lower():
        return None
    route, replied = _route(message), _replied_to(message)
    return Message(
        # Each bot numbers a private chat's messages from 1, and a store can outlive its bot.
        id=f"{me.id}/{reference(message['chat']['id'], message['message_id'])}",
        route=route,
        sender=_sender(message),
        text=body.text(without=[*mentions, order] if order else mentions),
        command=command,
        addressed=route.private or bool(command or mentions) or replied.get("from", {}).get("id") == me.id,
        anonymous=anonymous,
        continued="media_group_id" in message or len(body.units) // 2 >= SPLIT_LENGTH,
        quote=_quote(replied, message.get("quote", {}).get("text", "")),
        attachments=attachments,
    )


class _Body:
    """A message's text or caption. Entities count UTF-16 units, so it is held in that encoding."""

    def __init__(self, message: Json) -> None:
        self.units: bytes = (message.get("text") or message.get("caption", "")).encode("utf-16-le", "replace")
        self.entities: list[Json] = message.get("entities") or message.get("caption_entities", [])

    def of(self, entity: Json) -> str:
        return self._slice(entity["offset"], _end(entity))

    def mentions(self, entity: Json, me: User) -> bool:
        if entity["type"] == "text_mention":
            return bool(entity["user"]["id"] == me.id)
        return entity["type"] == "mention" and self.of(entity).lower() == f"@{me.username}".lower()

    def command(self, after: list[Json]) -> Json | None:
        """The command that opens the text, or that follows an opening mention."""
        start = _end(after[0]) if after and after[0]["offset"] == 0 else 0
        first = next((entity for entity in self.entities if entity["type"] == "bot_command"), None)
        if first is None or self._slice(start, first["offset"]).strip():
            return None
        return None if self._slice(_end(first)).startswith("/") else first

    def text(self, without: list[Json]) -> str:
        """With the target of each hidden link after its label."""
        edits = [(entity["offset"], _end(entity), "") for entity in without]
        edits += [(_end(link), _end(link), f" ({link['url']})") for link in self.entities if "url" in link]
        text, position = "", 0
        for start, end, replacement in sorted(edits):
            text += self._slice(position, start) + replacement
            gap = not replacement and text.endswith(" ") and self._slice(end, end + 1) == " "
            position = end + gap
        return (text + self._slice(position)).strip()

    def _slice(self, start: int, end: int | None = None) -> str:
        return self.units[2 * start : None if end is None else 2 * end].decode("utf-16-le", "replace")


def _end(entity: Json) -> int:
    return int(entity["offset"] + entity["length"])


def _route(message: Json) -> Route:
    chat = message["chat"]
    # An ordinary chain of replies has a thread id too.
    topic = str(message["message_thread_id"]) if message.get("is_topic_message") else ""
    return Route(NAME, str(chat["id"]), topic, private=chat["type"] == "private", title=chat.get("title", ""))


def _sender(message: Json) -> Person:
    # Beside `sender_chat`, `from` is a stand-in that all anonymous senders everywhere share.
    return _person(message.get("sender_chat") or message["from"])


def _person(who: Json) -> Person:
    name = who.get("title") or f"{who.get('first_name', '')} {who.get('last_name', '')}".strip()
    return Person(f"{NAME}:{who['id']}", name, who.get("language_code", ""))


def _replied_to(message: Json) -> Json:
    replied: Json = message.get("reply_to_message", {})
    # Every message in a topic counts as a reply to the notice that opened it.
    return {} if "forum_topic_created" in replied else replied


def _quote(replied: Json, fragment: str) -> Quote | None:
    if not replied:  # A fragment can also come from another chat.
        return Quote("", text=fragment) if fragment else None
    author = _sender(replied).name if replied.keys() & {"from", "sender_chat"} else ""
    text = fragment or _Body(replied).text(without=[])
    return Quote(reference(replied["chat"]["id"], replied["message_id"]), author, text, _attachments(replied))


def _attachments(message: Json) -> tuple[Attachment, ...]:
    # First, because an animation also comes as a document.
    if kind := next((kind for kind in UNSUPPORTED if kind in message), None):
        return (Attachment("unsupported", kind.replace("_", " ")),)
    number = message["message_id"]
    if file := message.get("document"):
        return (
            Attachment("photo" if file.get("mime_type") in _IMAGES else "document", *_details(file, f"file-{number}")),
        )
    if sizes := message.get("photo"):
        largest = max(sizes, key=lambda size: size["width"] * size["height"])
        return (Attachment("photo", *_details(largest, f"photo-{number}.jpg")),)
    if file := message.get("voice"):
        return (Attachment("voice", *_details(file, f"voice-{number}.ogg")),)
    if file := message.get("audio"):
        return (Attachment("voice", *_details(file, f"audio-{number}.mp3")),)
    return ()


def _details(file: Json, default_name: str) -> tuple[str, str, int]:
    return file.get("file_name") or default_name, file["file_id"], file.get("file_size", 0)
