"""What events leave out and Slack must be asked for: names, the details of some files, and the thread so far."""

import asyncio
import json
from collections import deque
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

from cachetools import TTLCache
from slack_sdk.web.async_slack_response import AsyncSlackResponse

from bot.core.records import Attachment, Json, Person, Route
from bot.platforms.base import Message, Press, Quote, Refused, RetryLater, Submission, TooLarge
from bot.platforms.slack import content
from bot.platforms.slack.api import Api, SlackError, check_size
from bot.platforms.slack.rich_text import MENTIONED

T = TypeVar("T")

# One after the other, these fit in the three seconds in which Slack wants its acknowledgement.
THREAD_SECONDS, LOOKUP_SECONDS = 1.5, 1.0
MOST_REPLIES, MOST_CHARACTERS, LONGEST_REPLY, MOST_FILES = 50, 24_000, 8000, 10
"""What a thread adds to a question."""
PAGE_SIZE, MOST_PAGES = 500, 20
MOST_NAMES = 60
THREAD = "thread:"
"""Begins the handle of a file that holds a whole thread."""


class Lookups:
    def __init__(self, api: Api) -> None:
        self._api = api
        self._bot_user = ""
        self.workspace_url = "https://slack.com/"
        """Where links to messages start. Slack names the workspace's own address with the bot's id."""
        self._identifying = asyncio.Lock()
        self._answers: TTLCache[tuple[object, ...], asyncio.Task[Json]] = TTLCache(maxsize=2000, ttl=900)
        self._threads: TTLCache[str, asyncio.Task[list[Quote] | None]] = TTLCache(maxsize=100, ttl=10)
        self._running: set[asyncio.Task[Any]] = set()

    async def bot_user(self) -> str:
        async with self._identifying:
            if not self._bot_user:
                identity = await self._api.web.auth_test()
                self._bot_user = identity["user_id"]
                self.workspace_url = identity["url"] or self.workspace_url
        return self._bot_user

    async def complete(self, event: Message | Press | Submission) -> Message | Press | Submission:
        """The event with its names, files and thread. Ids stand in for what Slack does not tell in time."""
        sender = self._person(event.sender.account.removeprefix("slack:"))
        if not isinstance(event, Message):
            return replace(event, sender=await sender)
        person, route, message = await asyncio.gather(sender, self._route(event), self._in_full(event))
        return replace(message, sender=person, route=replace(route, hints={**route.hints, **message.route.hints}))

    async def thread_file(self, handle: str) -> bytes:
        quotes = []
        size = 0
        async for message in self._thread_messages(handle):
            quotes.append(quote := _as_quote(message))
            check_size(size := size + len(quote.text))
            await asyncio.sleep(0)  # Other chats get their turn between messages.
        names = await self._names(quote.author for quote in quotes)

        def written() -> bytes:
            spelled = (_spelled_out(_without_files(quote), names) for quote in quotes)
            return "".join(f"{quote.author} wrote:\n{_indented(quote.text)}\n\n" for quote in spelled).encode()

        return await asyncio.to_thread(written)

    def start(self, work: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
        """Run work in the background until it ends or `close` is called, whoever waits for it."""
        task = asyncio.create_task(work)
        self._running.add(task)
        task.add_done_callback(self._running.discard)
        return task

    async def close(self) -> None:
        for task in self._running:
            task.cancel()
        await asyncio.gather(*self._running, return_exceptions=True)
        await self._api.close()

    async def _in_full(self, message: Message) -> Message:
        if message.quote and message.addressed and message.command in ("", "ask", "use"):
            message = await self._with_thread(message)
        texts = [message.text, *(quote.author for quote in message.context), *(quote.text for quote in message.context)]
        held = [message.attachments, *(quote.attachments for quote in message.context)]
        complete = partial(self._file, sender=message.sender.account.partition(":")[2])
        names, (own_files, *quoted_files) = await asyncio.gather(
            self._names(texts), asyncio.gather(*(asyncio.gather(*map(complete, files)) for files in held))
        )
        text = content.spell_out(message.text, names)
        own_words = content.spell_out(message.own_words or "", names, hidden_addresses=False)
        context = (
            replace(_spelled_out(quote, names), attachments=tuple(files))
            for quote, files in zip(message.context, quoted_files, strict=True)
        )
        mentioned = {names.get(user, user): user for user in content.mentioned([message.own_words or ""])}
        hints = {MENTIONED: json.dumps(mentioned)} if mentioned else {}
        return replace(
            message,
            route=replace(message.route, hints=hints),
            text=text,
            own_words=None if own_words == text else own_words,
            attachments=tuple(own_files),
            context=tuple(context),
        )

    async def _with_thread(self, message: Message) -> Message:
        handle = f"{THREAD}{message.route.thread}/{message.id}"
        whole = Attachment("document", "thread.txt", handle)
        if (task := self._threads.get(handle)) is None:  # A mention comes as two events.
            task = self._threads[handle] = self.start(self._recent(whole))
        if (thread := await asyncio.shield(task)) is not None:
            return replace(message, context=(*thread, *message.context))
        # A file is fetched after the acknowledgement, and the asker is told if that fails too.
        # Without `at`, the thread does not count as read, so the next question brings it.
        note = Quote("", "", "[The earlier messages could not be read in time.]", (whole,), "thread", message.at)
        return replace(message, context=(note, *message.context), at=0)

    async def _recent(self, whole: Attachment) -> list[Quote] | None:
        """The thread's root and newest replies, or None if Slack does not give them in time."""
        root: list[Json] = []
        replies: deque[Json] = deque(maxlen=MOST_REPLIES + 1)
        try:
            async with asyncio.timeout(THREAD_SECONDS):
                async for message in self._thread_messages(whole.handle):
                    if whole.handle.startswith(f"{THREAD}{message['ts']}/"):
                        root.append(message)
                    elif message.get("user") != self._bot_user:  # The chat's history has the bot's own.
                        replies.append(message)
        except (RetryLater, Refused, TimeoutError) as error:
            return [] if isinstance(error, SlackError) and error.code == "thread_not_found" else None
        return _within_bounds(root, replies, whole)

    async def _thread_messages(self, handle: str) -> AsyncIterator[Json]:
        """The thread's messages, each once, oldest first, up to the question."""
        root, channel, question = handle.removeprefix(THREAD).split("/")
        cursor = None
        seen = {question}
        for _ in range(MOST_PAGES):
            page = await self._api.web.conversations_replies(
                channel=channel, ts=root, latest=question, limit=PAGE_SIZE, cursor=cursor
            )
            for message in page["messages"] or ():
                if message["ts"] not in seen:  # The root heads every page.
                    seen.add(message["ts"])
                    yield message
            if not (cursor := (page["response_metadata"] or {}).get("next_cursor")):
                return
        raise TooLarge(f"the thread has over {PAGE_SIZE * MOST_PAGES} replies")

    async def _names(self, texts: Iterable[str]) -> dict[str, str]:
        users = content.mentioned(texts)[:MOST_NAMES]
        people = await asyncio.gather(*map(self._person, users))
        return {user: person.name for user, person in zip(users, people, strict=True)}

    async def _person(self, user: str) -> Person:
        found = await self._look_up(self._api.web.users_info, "user", user=user, include_locale=True)
        return Person(f"slack:{user}", name_of(found) or user, found.get("locale", ""))

    async def _file(self, file: Attachment, sender: str) -> Attachment:
        if not file.handle.startswith(content.STUB):
            return file
        found = await self._look_up(self._api.web.files_info, "file", file=file.handle.removeprefix(content.STUB))
        return content.as_attachment(found, sender) if found else file

    async def _route(self, message: Message) -> Route:
        route = message.route
        if route.private or route.title or not message.addressed:
            return route
        if route.room.startswith("D"):
            own = await self._look_up(self._api.web.conversations_open, "channel", users=route.hints["asker"])
            return replace(route, private=own.get("id") == route.room)
        channel = await self._look_up(self._api.web.conversations_info, "channel", channel=route.room)
        return (
            replace(route, title=f"#{channel['name']}") if "name" in channel and not channel.get("is_mpim") else route
        )

    async def _look_up(
        self, method: Callable[..., Awaitable[AsyncSlackResponse]], field: str, **arguments: Any
    ) -> Json:
        """One field of a cached reply, or {} if it is late. A late request goes on, for the next event's sake."""
        key = tuple(arguments.items())

        async def fetch() -> Json:
            try:
                return (await method(**arguments))[field] or {}
            except RetryLater:
                self._answers.pop(key, None)
                return {}
            except Refused:
                return {}

        if (task := self._answers.get(key)) is None:
            task = self._answers[key] = self.start(fetch())
        if not task.done():
            await asyncio.wait([task], timeout=LOOKUP_SECONDS)
        return task.result() if task.done() else {}


def _within_bounds(root: Sequence[Json], replies: Sequence[Json], whole: Attachment) -> list[Quote]:
    """The root and the newest replies, with a note and the whole thread as a file in place of the rest."""
    taken: list[Quote] = []
    shortened: list[float] = []
    characters = files = 0
    for quote in map(_as_quote, (*root, *reversed(replies))):
        if len(quote.text) > LONGEST_REPLY:
            quote = replace(quote, text=f"{quote.text[:LONGEST_REPLY]}\n[The rest is left out.]")
            shortened.append(quote.at)
        if files + len(quote.attachments) > MOST_FILES:
            quote = _without_files(quote)
        characters += len(quote.text)
        files += len(quote.attachments)
        if characters > MOST_CHARACTERS or len(taken) == len(root) + MOST_REPLIES:
            taken.append(Quote("", "", "[Earlier replies are left out here.]", (whole,), "thread", quote.at))
            break
        taken.append(quote)
    else:
        if shortened:
            taken.append(Quote("", "", "[The thread in full.]", (whole,), "thread", max(shortened)))
    return sorted(taken, key=lambda quote: quote.at)


def _as_quote(message: Json) -> Quote:
    attached = content.attached(message)
    inner = (f"[{each.kind.title()} by {each.author or 'someone'}]\n{_indented(each.text)}" for each in attached)
    text = "\n".join([content.body(message), *inner]).strip()
    files = (*content.files(message), *(file for each in attached for file in each.attachments))
    return Quote("", content.author(message), text, files, "thread", float(message["ts"]))


def _without_files(quote: Quote) -> Quote:
    left_out = "".join(f"\n[A file is left out: {file.name}]" for file in quote.attachments)
    return replace(quote, text=(quote.text + left_out).strip(), attachments=())


def _spelled_out(quote: Quote, names: Mapping[str, str]) -> Quote:
    author = content.spell_out(quote.author, names).removeprefix("@")
    return replace(quote, author=author, text=content.spell_out(quote.text, names))


def _indented(text: str) -> str:
    return "\n".join(f"> {line}" for line in text.splitlines())


def name_of(user: Json) -> str:
    """The name under which Slack shows a user, or ""."""
    return user.get("profile", {}).get("display_name") or user.get("real_name") or user.get("name") or ""
