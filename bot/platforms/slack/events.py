"""Slack's payloads as events, each acknowledged only once `receive` has returned.

Text stays in Slack's notation, and people are ids, until `Lookups.complete`.
"""

import asyncio
import os
import re
import time
from collections.abc import Callable, Collection, Coroutine
from typing import Any
from weakref import WeakValueDictionary

from slack_bolt.async_app import AsyncAck, AsyncApp
from slack_bolt.authorization import AuthorizeResult
from slack_sdk.web.async_client import AsyncWebClient

from bot.core.forms import Form, Mistake, Reaction
from bot.core.records import Json, Person, Route
from bot.platforms.base import Message, Press, Quote, Receive, Submission
from bot.platforms.slack import content, directory, forms, home
from bot.platforms.slack.api import library_log
from bot.platforms.slack.lookups import Lookups

_ANY = re.compile("")
_WRITTEN_SUBTYPES = (None, "file_share", "thread_broadcast", "me_message")
_RESPONSE_URL_SECONDS = 29 * 60  # Slack allows 30 minutes.
_EDIT_SECONDS = 3600


def build_app(
    receive: Receive,
    commands: Collection[str],
    lookups: Lookups,
    tell_presser: Callable[[Press | Submission, str], Coroutine[Any, Any, None]],
    open_form: Callable[[Press, Form], Coroutine[Any, Any, None]],
) -> AsyncApp:
    app = _bare_app()
    queues: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    async def hand_over(event: Message | Press | Submission) -> Reaction:
        # Look-ups run side by side, while the lock, which is fair, keeps a chat's events in their order of arrival.
        completing = asyncio.create_task(lookups.complete(event))
        try:
            async with queues.setdefault(event.route.chat, asyncio.Lock()):
                return await receive(await completing)
        finally:
            completing.cancel()

    @app.error
    async def on_error(error: Exception) -> None:
        library_log.error("Could not store an event, so Slack gets no acknowledgement", exc_info=error)

    # Every event has a listener, since Slack sends again what none has acknowledged.
    @app.event(_ANY)
    async def on_event(event: Json, body: Json) -> None:
        written = event["type"] in ("message", "app_mention")
        if written and (message := _message(event, await lookups.bot_user(), commands)):
            await hand_over(message)
        elif opening := home.as_press(event, body.get("event_id", "")):
            await hand_over(opening)
        elif change := directory.as_change(event, body.get("event_id", "")):
            await receive(change)

    @app.command(_ANY)
    async def on_command(command: Json, ack: AsyncAck) -> None:
        await hand_over(_slash_command(command, commands))
        await ack({"response_type": "in_channel"})  # Or else the question would vanish from the channel.

    @app.block_action(_ANY)
    async def on_press(body: Json, ack: AsyncAck) -> None:
        press = _press(body)
        # Neither may hold up the acknowledgement.
        match await hand_over(press):
            case Form() as form:
                lookups.start(open_form(press, form))
            case str(words) if words:
                lookups.start(tell_presser(press, words))
        await ack()

    @app.view_submission(forms.CALLBACK_ID)
    async def on_submission(body: Json, ack: AsyncAck) -> None:
        submission = forms.as_submission(body, _person(body["user"]["id"]))
        match await hand_over(submission):
            case Mistake() as mistake:
                await ack(response_action="errors", errors=forms.as_errors(mistake, body["view"]))
                return
            case str(words) if words:
                lookups.start(tell_presser(submission, words))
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
            request_verification_enabled=False,  # The HTTP route does that, before anything is parsed.
            ignoring_self_events_enabled=False,
            attaching_conversation_kwargs_enabled=False,
        )
    finally:
        os.environ.update(hidden)


def _message(event: Json, bot_user: str, commands: Collection[str]) -> Message | None:
    """The Message of a `message` or `app_mention` event, or None if it cannot concern the bot."""
    if not _is_new_from_person(event) or event["user"] == bot_user:
        return None
    channel = event["channel"]
    ts = event["ts"]
    root = _root(event)
    mention = re.compile(rf"<@{bot_user}(?:\|[^<>]*)?>[:,]?[ \xa0]?")
    body = content.body(event)
    private = channel.startswith("D")
    addressed = private or bool(mention.search(body))
    if not addressed and not root:
        return None
    known = commands if addressed else ()
    command, text = _command(mention.sub("", body).strip(), known)
    return Message(
        id=f"{channel}/{ts}",
        route=Route("slack", channel, root if private else root or ts, private),
        sender=_person(event["user"]),
        text=text,
        own_words=_command(mention.sub("", content.own_words(event)).strip(), known)[1],
        command=command,
        addressed=addressed,
        quote=Quote(f"{channel}/{root}") if root else None,
        at=float(ts),
        opens_thread=not private and not root,
        attachments=content.files(event),
        context=content.attached(event),
    )


def _is_new_from_person(event: Json) -> bool:
    if event.get("bot_id") or event.get("user") in (None, "USLACKBOT"):
        return False
    # Someone may add a mention that they forgot. If it was there before, the store knows the message by its id.
    if "edited" in event and not 0 <= float(event["edited"]["ts"]) - float(event["ts"]) < _EDIT_SECONDS:
        return False
    # Other subtypes are Slack's own notices, unless they carry the id that a person's app gives to what they type.
    return event.get("subtype") in _WRITTEN_SUBTYPES or "client_msg_id" in event


def _slash_command(payload: Json, commands: Collection[str]) -> Message:
    command, text = _command(payload.get("text", "").strip(), commands, slashed=True)
    name = payload.get("channel_name", "")
    title = "" if name in ("", "directmessage", "privategroup") or name.startswith("mpdm-") else f"#{name}"
    until = str(int(time.time()) + _RESPONSE_URL_SECONDS)
    hints = {"asker": payload["user_id"], "response_url": payload["response_url"], "until": until}
    # A direct message may be one between two people, so it is not private until it is known to be the bot's.
    route = Route("slack", payload["channel_id"], private=False, title=title, hints=hints)
    sender = _person(payload["user_id"])
    own_words = content.own_words({"text": text})
    return Message(payload["trigger_id"], route, sender, text, command or "ask", own_words=own_words)


def _press(payload: Json) -> Press:
    user = payload["user"]["id"]
    data = payload["actions"][0].get("value", "")
    if payload.get("view"):  # The Home tab is in no channel, so what its buttons ask for comes in private.
        return Press(payload["trigger_id"], Route("slack", user), _person(user), data)
    channel = payload["channel"]["id"]
    message = payload.get("message", {})
    route = Route("slack", channel, _root(message), channel.startswith("D"))
    return Press(payload["trigger_id"], route, _person(user), data, f"{channel}/{message['ts']}" if message else "")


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
    if first.lower() == "/ask" and commands and not slashed:
        command, rest = _command(rest, commands, slashed=True)
        return command or "ask", rest
    # "model the next quarter" is a question.
    takes_rest = (word == "use" or (word == "model" and len(rest.split()) == 1)) and (slashed or first.startswith("/"))
    has_period = word == "report" and re.fullmatch(r"[0-9]\S*( days?)?", rest)  # But "report the bug" is a question.
    return (word, rest) if word in commands and (takes_rest or has_period or not rest) else ("", text)
