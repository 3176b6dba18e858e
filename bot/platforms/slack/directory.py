"""What events leave out: the names of people and channels, and the message at the root of a thread."""

import asyncio
from dataclasses import replace
from typing import Any

from cachetools import TTLCache

from bot.core.records import Json, Person, Route
from bot.platforms.base import Message, Press, Quote, Refused, RetryLater
from bot.platforms.slack.api import Api
from bot.platforms.slack.incoming import attachments
from bot.platforms.slack.text import mentioned, unescape

LOOKUP_SECONDS = 1.0  # Of the three in which Slack wants its acknowledgement.
_MENTIONS = 10


class Directory:
    def __init__(self, api: Api) -> None:
        self._api = api
        self._answers: TTLCache[tuple[object, ...], asyncio.Task[Json]] = TTLCache(maxsize=2000, ttl=900)
        self._running: set[asyncio.Task[Json]] = set()

    async def complete(self, event: Message | Press) -> Message | Press:
        """Never fails, and makes do with ids for whatever Slack does not tell in time."""
        deadline = asyncio.get_running_loop().time() + LOOKUP_SECONDS
        sender = self._person(event.sender.account.removeprefix("slack:"), deadline)
        if isinstance(event, Press):
            return replace(event, sender=await sender)
        person, route, text, quote = await asyncio.gather(
            sender, self._route(event, deadline), self._text(event.text, deadline), self._quote(event, deadline)
        )
        return replace(event, sender=person, route=route, text=text, context=quote)

    async def close(self) -> None:
        for task in self._running:
            task.cancel()
        await asyncio.gather(*self._running, return_exceptions=True)

    async def _person(self, user: str, deadline: float) -> Person:
        found = await self._look_up("users.info", "user", deadline, user=user, include_locale="true")
        name = found.get("profile", {}).get("display_name") or found.get("real_name") or found.get("name")
        return Person(f"slack:{user}", name or user, found.get("locale", ""))

    async def _route(self, message: Message, deadline: float) -> Route:
        route = message.route
        if route.private or not message.addressed:
            return route
        if route.room.startswith("D"):
            own = await self._look_up("conversations.open", "channel", deadline, users=route.hints["asker"])
            return replace(route, private=own.get("id") == route.room, title="")
        if route.title:
            return route
        channel = await self._look_up("conversations.info", "channel", deadline, channel=route.room)
        return replace(route, title=f"#{channel['name']}") if channel.get("name") else route

    async def _text(self, text: str, deadline: float) -> str:
        users = mentioned(text)[:_MENTIONS]
        people = await asyncio.gather(*(self._person(user, deadline) for user in users))
        return unescape(text, {user: person.name for user, person in zip(users, people, strict=True)})

    async def _quote(self, message: Message, deadline: float) -> tuple[Quote, ...]:
        if not message.quote or not message.addressed:
            return ()
        thread = {"channel": message.route.room, "ts": message.route.thread, "limit": 1}
        root = await self._look_up("conversations.replies", "messages", deadline, **thread)
        author = (await self._person(root["user"], deadline)).name if "user" in root else root.get("username", "")
        text = await self._text(root.get("text", ""), deadline)
        return (Quote(message.quote.ref, author, text, attachments(root), "thread", float(message.route.thread)),)

    async def _look_up(self, method: str, field: str, deadline: float, **arguments: Any) -> Json:
        """Events share one request, which goes on past the deadline for the sake of the next event."""
        key = (method, *arguments.values())

        async def fetch() -> Json:
            try:
                found = (await self._api.call(method, **arguments))[field] or {}
            except RetryLater:
                self._answers.pop(key, None)
                return {}
            except Refused:
                return {}
            return dict(found[0] if isinstance(found, list) else found)

        if (task := self._answers.get(key)) is None:
            task = self._answers[key] = asyncio.create_task(fetch())
            self._running.add(task)
            task.add_done_callback(self._running.discard)
        if not task.done():
            await asyncio.wait([task], timeout=deadline - asyncio.get_running_loop().time())
        return task.result() if task.done() else {}
