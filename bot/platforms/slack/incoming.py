"""Slack's payloads as events. Text stays in Slack's notation, and people are ids, until `Directory.complete`."""

import re
import time
from collections.abc import Collection

from bot.core.records import Attachment, Json, Person, Route
from bot.platforms.base import Message, Press, Quote

_BY_PEOPLE = (None, "file_share", "thread_broadcast", "me_message")
_IMAGES = ("image/gif", "image/jpeg", "image/png", "image/webp")
_RESPONSE_URL_SECONDS = 29 * 60  # Slack allows 30 minutes.


def message(event: Json, bot_user: str, commands: Collection[str]) -> Message | None:
    """From a `message` or an `app_mention`. None for what cannot concern the bot."""
    user = event.get("user")
    if event.get("subtype") not in _BY_PEOPLE or "edited" in event:
        return None
    if event.get("bot_id") or user in (None, bot_user, "USLACKBOT"):
        return None
    channel, ts, root = event["channel"], event["ts"], _root(event)
    text, mentions = re.subn(rf"<@{bot_user}(?:\|[^<>]*)?>[:,]?[ \xa0]?", "", event.get("text") or "")
    private = channel.startswith("D")
    addressed = private or mentions > 0
    if not addressed and not root:
        return None
    command, text = _command(text.strip(), commands) if addressed else ("", text.strip())
    return Message(
        id=f"{channel}/{ts}",
        route=Route("slack", channel, root if private else root or ts, private),
        sender=_person(event["user"]),
        text=text,
        command=command,
        addressed=addressed,
        quote=Quote(f"{channel}/{root}") if root else None,
        at=float(ts),
        attachments=attachments(event),
    )


def slash_command(payload: Json, commands: Collection[str]) -> Message:
    command, text = _command(payload.get("text", "").strip(), commands, slashed=True)
    name = payload.get("channel_name", "")
    title = "" if name in ("", "directmessage", "privategroup") or name.startswith("mpdm-") else f"#{name}"
    until = str(int(time.time()) + _RESPONSE_URL_SECONDS)
    hints = {"asker": payload["user_id"], "response_url": payload["response_url"], "until": until}
    # A direct message may be one between two people, so it is not private until it is known to be the bot's.
    route = Route("slack", payload["channel_id"], private=False, title=title, hints=hints)
    return Message(payload["trigger_id"], route, _person(payload["user_id"]), text, command or "ask")


def press(payload: Json) -> Press:
    channel = payload["channel"]["id"]
    route = Route("slack", channel, _root(payload.get("message", {})), channel.startswith("D"))
    return Press(payload["trigger_id"], route, _person(payload["user"]["id"]), payload["actions"][0].get("value", ""))


def _root(message: Json) -> str:
    """The thread that a message is a reply in. A root names itself as its thread once it has replies."""
    thread: str = message.get("thread_ts") or ""
    return "" if thread == message.get("ts") else thread


def _person(user: str) -> Person:
    return Person(f"slack:{user}", user)


def _command(text: str, commands: Collection[str], *, slashed: bool = False) -> tuple[str, str]:
    """The command, if there is one, and the rest of the text."""
    first, rest = [*text.split(maxsplit=1), "", ""][:2]
    word = first.lower().removeprefix("/")
    if first.lower() == "/ask" and not slashed:
        command, rest = _command(rest, commands, slashed=True)
        return command or "ask", rest
    takes_rest = word == "use" and (slashed or first.startswith("/"))
    return (word, rest) if word in commands and (takes_rest or not rest) else ("", text)


def attachments(message: Json) -> tuple[Attachment, ...]:
    return tuple(_attachment(file) for file in message.get("files") or ())


def _attachment(file: Json) -> Attachment:
    name, size = file.get("name") or file.get("title") or "file", file.get("size") or 0
    url = file.get("url_private_download")
    if not url or file.get("is_external"):
        return Attachment("unsupported", name, size=size)
    if file.get("subtype") == "slack_audio":
        return Attachment("voice", name, url, size)
    return Attachment("photo" if file.get("mimetype") in _IMAGES else "document", name, url, size)
