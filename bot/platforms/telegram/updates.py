"""Turn an update, as Telegram's JSON, into an event."""

from dataclasses import replace
from itertools import takewhile

from cachetools import TTLCache
from telegram import User

from bot.core.records import Json, Person, Route
from bot.platforms.base import Event, Message, Move, Press, Quote
from bot.platforms.telegram import NAME
from bot.platforms.telegram.content import MALFORMED, NOTICES, Content, Text, span

SPLIT_LENGTH = 3500
"""Apps cut a long paste at a break before 4,096 UTF-16 units, so a piece of this length may have a sequel."""
_ENVELOPE = ("message_id", "chat", "from", "sender_chat", "message_thread_id", "is_topic_message")


def translate(update: Json, me: User) -> Event | None:
    """None for what the bot has no use for: edits, service messages, other bots and their commands."""
    if query := update.get("callback_query"):
        pressed = query["message"]
        ref = reference(pressed["chat"]["id"], pressed["message_id"])
        return Press(query["id"], _route(pressed), _person(query["from"]), query.get("data", ""), ref)
    message = update.get("message")
    if message is None:
        return None
    if new_id := message.get("migrate_to_chat_id"):
        return Move(_route({"chat": message["chat"] | {"id": new_id}}), str(message["chat"]["id"]))
    if old_id := message.get("migrate_from_chat_id"):
        return Move(_route(message), str(old_id))
    try:
        return _message(message, me)
    except MALFORMED:  # With no content, its sender is told that it could not be read.
        return _message({field: message[field] for field in _ENVELOPE if field in message}, me)


class Albums:
    """Joins an album's pieces. Its caption may be on the last, so in a group the others seem not to be for the bot."""

    def __init__(self) -> None:
        self._recent: TTLCache[str, dict[str, Message]] = TTLCache(maxsize=500, ttl=60)

    def complete(self, piece: Message, album: str) -> Message:
        """The first piece that addresses the bot takes along those before it."""
        pieces = self._recent.setdefault(f"{piece.route.chat}/{album}", {})
        pieces[piece.id] = piece
        earlier = list(takewhile(lambda each: each is not piece, pieces.values()))
        if not piece.addressed or any(each.addressed for each in earlier):
            return piece
        return replace(
            piece,
            text="\n".join(each.text for each in (piece, *earlier) if each.text),
            own_words="\n".join(each.own_words for each in (piece, *earlier) if each.own_words),
            attachments=tuple(file for each in (*earlier, piece) for file in each.attachments),
            context=tuple(quote for each in (*earlier, piece) for quote in each.context),
        )


def reference(chat_id: int, message_id: int) -> str:
    return f"{chat_id}/{message_id}"


def _message(message: Json, me: User) -> Message | None:
    anonymous = "sender_chat" in message
    if (not anonymous and message["from"]["is_bot"]) or any(map(NOTICES.fullmatch, message)):
        return None
    content = Content(message)
    route = _route(message)
    sender = _sender(message)
    mentions = [entity for entity in content.text.entities if _is_mention_of(me, content.text, entity)]
    replied = message.get("reply_to_message", {})
    if "forum_topic_created" in replied:  # Every message in a topic counts as a reply to the notice that opened it.
        replied = {}
    ref = reference(message["chat"]["id"], message["message_id"])
    event = Message(
        # Each bot numbers a private chat's messages from 1, and a store can outlive its bot.
        id=f"{me.id}/{ref}",
        route=route if route.private else replace(route, hints={"reply_to": ref}),
        sender=sender,
        text="",
        addressed=route.private or bool(mentions) or replied.get("from", {}).get("id") == me.id,
        anonymous=anonymous,
        # Messages that are forwarded together arrive one by one, as do the pictures of an album.
        continued=bool(message.keys() & {"media_group_id", "forward_origin"}) or len(content.text) >= SPLIT_LENGTH,
        quote=_reply(message, replied),
        deletable_ref=ref,
    )
    # These are someone else's words, so a command in them is no order.
    if origin := message.get("forward_origin"):
        return replace(event, context=(replace(_quote(content, _author(origin)), kind="forward"),))
    if via := message.get("via_bot"):
        return replace(event, context=(replace(_quote(content, _name(via)), kind="attachment"),))

    order = _opening_command(content.text, mentions)
    command, _, addressee = content.text.between(*span(order))[1:].lower().partition("@") if order else ("", "", "")
    if addressee and addressee != (me.username or "").lower():
        return None
    not_said = [*mentions, order] if order else mentions
    # Only a voice note is its sender's own speech: an audio file can hold anybody's.
    audio = tuple(file for file in content.files if file.kind == "voice" and "voice" not in message)
    attached = Quote(author=sender.name, text="\n".join(content.outline), attachments=audio, kind="attachment")
    return replace(
        event,
        text=content.text.full(without=not_said),
        own_words=content.text.visible(without=not_said),
        command=command,
        addressed=event.addressed or bool(command),
        attachments=tuple(file for file in content.files if file not in audio),
        context=(attached,) if attached.text or audio else (),
    )


def _is_mention_of(me: User, text: Text, entity: Json) -> bool:
    if entity["type"] == "text_mention":
        return bool(entity["user"]["id"] == me.id)
    return entity["type"] == "mention" and text.between(*span(entity)).lower() == f"@{me.username}".lower()


def _opening_command(text: Text, mentions: list[Json]) -> Json | None:
    """The command that opens the text, or that follows an opening mention."""
    command = next((entity for entity in text.entities if entity["type"] == "bot_command"), None)
    if command is None:
        return None
    start, end = span(command)
    after_mention = span(mentions[0])[1] if mentions and mentions[0]["offset"] == 0 else 0
    return None if text.between(after_mention, start).strip() or text.between(end, end + 1) == "/" else command


def _reply(message: Json, replied: Json) -> Quote | None:
    """What a message replies to, in this chat or another, and which part of it is meant."""
    if replied:
        author = _sender(replied).name if replied.keys() & {"from", "sender_chat"} else ""
        if origin := replied.get("forward_origin"):
            author = f"{_author(origin)}, forwarded by {author}"
        ref = reference(replied["chat"]["id"], replied["message_id"])
        quote = replace(_quote(Content(replied), author), ref=ref)
    elif elsewhere := message.get("external_reply"):
        # Of a text in another chat, Telegram passes on only the part that is quoted.
        return _quote(Content(elsewhere | message.get("quote", {})), _author(elsewhere["origin"]))
    elif story := message.get("reply_to_story"):
        quote = _quote(Content({"story": story}), _name(story["chat"]))
    elif "quote" in message:
        return _quote(Content(message["quote"]), "")
    else:
        return None
    task = message.get("reply_to_checklist_task_id")
    option = message.get("reply_to_poll_option_id")
    meant = [
        *([message["quote"]] if "quote" in message else []),
        *(each for each in replied.get("checklist", {}).get("tasks", ()) if task and each["id"] == task),
        *(each for each in replied.get("poll", {}).get("options", ()) if option and each["persistent_id"] == option),
    ]
    return replace(quote, text=f"{quote.text}\n[The reply is about this part: {meant[0]['text']}]") if meant else quote


def _quote(content: Content, author: str) -> Quote:
    text = "\n".join([content.text.full(), *content.outline]).strip()
    return Quote(author=author, text=text, attachments=tuple(content.files))


def _author(origin: Json) -> str:
    who = origin.get("sender_user") or origin.get("sender_chat") or origin.get("chat") or {}
    name = _name(who) or origin.get("sender_user_name", "")
    return f"{origin['author_signature']} in {name}" if "author_signature" in origin else name


def _route(message: Json) -> Route:
    chat = message["chat"]
    # An ordinary chain of replies has a thread id too.
    topic = str(message["message_thread_id"]) if message.get("is_topic_message") else ""
    return Route(NAME, str(chat["id"]), topic, private=chat["type"] == "private", title=chat.get("title", ""))


def _sender(message: Json) -> Person:
    # Beside `sender_chat`, `from` is a stand-in that all anonymous senders everywhere share.
    return _person(message.get("sender_chat") or message["from"])


def _person(who: Json) -> Person:
    return Person(f"{NAME}:{who['id']}", _name(who), who.get("language_code", ""))


def _name(who: Json) -> str:
    return who.get("title") or f"{who.get('first_name', '')} {who.get('last_name', '')}".strip()
