"""Sending a chat's outbox. A crash between sending a message and recording that may repeat it."""

import asyncio
import contextlib
import logging
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path, PurePath

from bot.chat import files, pending
from bot.chat.cards import Standing, lay_out, place_of, read_standing
from bot.chat.formulas import as_plain_text
from bot.core.call import Card
from bot.core.outgoing import (
    REMOVE_LIVE_MESSAGE,
    Answer,
    CardUpdate,
    Deletion,
    File,
    LiveMessage,
    NewCard,
    Notice,
    Part,
    PendingList,
    Prompt,
    Verb,
    notice,
)
from bot.core.records import platform_of, route_to
from bot.core.retry import backoff
from bot.core.texts import words
from bot.gate.gate import Gate
from bot.platforms.base import Platform, Refused, RetryLater
from bot.platforms.pacing import Pacer
from bot.store import calls, cards, outbox, people, prompts
from bot.store.base import Commit, Store, Transaction
from bot.store.lease import Lease, LeaseLost
from bot.store.outbox import Item
from tools._host import ToolError

log = logging.getLogger(__name__)

_LONGEST_PAUSE = 60
_MOST_UPLOADS = 3
_MOST_DOUBTFUL_IN_GROUP, _MOST_DOUBTFUL = 4, 20
"""Tries after errors that may never pass: a few seconds where there is another way, else a quarter of an hour."""
_MESSAGES_IN_A_ROW = 3
"""Messages that go out for one person before those that wait for another."""
_QUICK_TO_LAY_OUT = 1000
"""Characters. Anything longer gets a thread."""


@dataclass(frozen=True)
class Progress:
    """What one request to the platform achieved."""

    finished: bool = True
    part_sent: bool = False
    ref: str = ""
    live_ref: str | None = None
    """The chat's live message from now on, if that changed."""


@dataclass(frozen=True)
class CardCopy:
    """A card that an item is about."""

    card: Card
    call: str
    ref: str
    standing: Standing | None
    """None once the call has been erased."""


@dataclass(frozen=True)
class Delivery:
    """The worker for a chat's outbox."""

    store: Store
    platforms: Mapping[str, Platform]
    pacers: Mapping[str, Pacer]
    gate: Gate
    data_dir: Path

    async def work(self, chat: str, lease: Lease) -> None:
        """Send a chat's messages until none is due. Each transaction records one request and reads the next item."""
        platform = self.platforms[platform_of(chat)]
        sent = Counter[str]()
        rendered: dict[str, tuple[object, Sequence[Part]]] = {}

        def record_and_read(record: Commit | None, tx: Transaction) -> tuple[Item, CardCopy | None] | None:
            lease.check(tx)
            if record:
                record(tx)
            return self._next_item(tx, chat, sent)

        async def parts_of(item: Item, copy: CardCopy | None) -> Sequence[Part]:
            """Made once for all the parts of a message."""
            if isinstance(item.body, PendingList):
                backlog = await pending.read_backlog(self.store, self.gate)
                return [await backlog.page(item.route, item.body.reader, item.body.page, Verb.TURN_PAGE)]
            if rendered.get(item.account, [None])[0] != (item.body, copy):
                rendered[item.account] = (item.body, copy), await _lay_out(item, copy, platform)
            return rendered[item.account][1]

        record: Commit | None = None
        item: Item | None = None
        while True:
            lease.nudged.clear()
            found = await self.store.transact_retrying(partial(record_and_read, record))
            if item and isinstance(item.body, File):
                await files.discard_copy(self.store, item.body, chat, self.data_dir)
            if found is None:
                return
            item, copy = found
            if sent and item.is_unasked and self.pacers[platform.name].has_line_of_unasked:
                return  # The sweep comes back for it. In a long line, this chat's own answers would wait too.
            sent[item.account] += 1
            try:
                progress = await self._send(item, copy, await parts_of(item, copy), lease)
                record = partial(_record, item, copy, progress)
            except LeaseLost:
                raise
            except Exception as error:
                record = self._after_failure(item, copy, error)

    def _next_item(self, tx: Transaction, chat: str, sent: Counter[str]) -> tuple[Item, CardCopy | None] | None:
        """The item to send next, with its card if it is about one.

        People take turns. A card that is no longer wanted by the time that its turn comes is dropped.
        """
        while heads := outbox.heads(tx, chat):
            item = outbox.get(
                tx, heads[min(heads, key=lambda account: (sent[account] // _MESSAGES_IN_A_ROW, heads[account]))]
            )
            if item is None:
                continue
            if not isinstance(item.body, NewCard | CardUpdate):
                return item, None
            copy = self._copy(tx, item.body.card)
            if isinstance(item.body, CardUpdate):
                if copy and copy.ref:
                    return item, copy
            elif copy and copy.standing and copy.standing.call.has_cards:
                return item, copy
            else:
                cards.remove(tx, item.body.card)
            outbox.remove(tx, item)
        return None

    def _copy(self, tx: Transaction, card_id: str) -> CardCopy | None:
        if found := cards.get(tx, card_id):
            card, call_id, ref = found
            call = calls.get(tx, call_id)
            return CardCopy(card, call_id, ref, read_standing(tx, self.gate.policy(tx), call) if call else None)
        return None

    async def _send(self, item: Item, copy: CardCopy | None, parts: Sequence[Part], lease: Lease) -> Progress:
        """Make the next request for an item: send one part or a file, edit a card, or delete the live message."""
        body = item.body
        platform = self.platforms[item.route.platform]
        if item.live_ref and _displaces_live_message(item):
            with contextlib.suppress(Refused):
                await platform.delete(item.live_ref)
            return Progress(finished=False, live_ref="")
        if isinstance(body, Deletion):
            with contextlib.suppress(Refused):
                await platform.delete(body.ref)
            return Progress()
        if body == REMOVE_LIVE_MESSAGE:
            return Progress()
        await self.pacers[platform.name].wait(item.route, item.is_unasked)
        # A replica that was paused in that wait would send something old after what another has sent since.
        await lease.confirm()
        if isinstance(body, LiveMessage):
            return Progress(live_ref=await _show_live_message(item, platform, replace(parts[-1], transient=True)))
        if isinstance(body, PendingList) and body.replaces:
            with contextlib.suppress(Refused):  # A list that cannot be edited is sent anew.
                await platform.edit(body.replaces, parts[-1])
                return Progress()
        if isinstance(body, File):
            content = await asyncio.to_thread(files.content_of, body, item.route.chat, self.data_dir)
            await platform.send_file(item.route, PurePath(body.path).name, content, body.photo)
        elif copy and isinstance(body, CardUpdate):
            await platform.edit(copy.ref, parts[-1])
        else:
            # An upgrade in mid-message may have changed how it is split.
            number = min(item.parts_sent, len(parts) - 1)
            ref = await _send_part(item, platform, parts[number])
            return Progress(finished=number == len(parts) - 1, part_sent=True, ref=ref)
        return Progress()

    def _after_failure(self, item: Item, copy: CardCopy | None, error: Exception) -> Commit:
        """The commit that follows a failed request: it postpones the item, or gives it up."""
        if isinstance(error, RetryLater) and not _tried_enough(item, error):
            seconds = error.seconds or backoff(item.attempts + 2, _LONGEST_PAUSE)
            log.info("%s asks us to wait, or is away (%r): next try in %g s", item.route.platform, error, seconds)
            self.pacers[item.route.platform].hold(item.route, seconds)
            return partial(outbox.postpone, item=item, seconds=seconds)
        if isinstance(error, RetryLater | Refused | ToolError | OSError):
            level = logging.DEBUG if isinstance(item.body, LiveMessage) else logging.WARNING
            log.log(level, "Gave up on a message (%s): %r", item.body.kind, error)
        else:
            log.error("Gave up on a message (%s)", item.body.kind, exc_info=error)
        return partial(self._give_up, item, copy, isinstance(error, RetryLater | Refused))

    def _give_up(self, item: Item, copy: CardCopy | None, by_platform: bool, tx: Transaction) -> None:
        """Drop an item. The gate hears of a lost card, and what a group refused goes to its asker in private."""
        body, route = item.body, item.route
        if not outbox.remove(tx, item) or isinstance(body, LiveMessage | CardUpdate | Deletion):
            return
        if copy:
            self.gate.card_refused(tx, copy.card.id, copy.call)
        elif by_platform and route.asker and (route.thread or not route.private):
            say = words(people.language_of(tx, route.asker))
            private = route_to(route.asker)
            outbox.add(tx, private, notice(say.not_posted.format(place=place_of(route, say))))
            outbox.add(tx, private, replace(body, chat=route.chat) if isinstance(body, File) else body)
        elif isinstance(body, File):
            outbox.add(tx, route, notice(body.failure))


def _tried_enough(item: Item, error: RetryLater) -> bool:
    """Whether to give an item up.

    An outage is waited out for as long as it lasts. What may be this message's own fault would jam its chat.
    """
    if isinstance(item.body, File) and not error.seconds:
        return item.attempts + 1 >= _MOST_UPLOADS
    if isinstance(item.body, LiveMessage):
        return error.doubtful
    most_tries = _MOST_DOUBTFUL if item.route.private else _MOST_DOUBTFUL_IN_GROUP
    return error.doubtful and item.attempts + 1 >= most_tries


def _displaces_live_message(item: Item) -> bool:
    """Whether the live message must be deleted first.

    A new message is never edited into the live message, as an edit notifies nobody.
    """
    return not isinstance(item.body, LiveMessage | CardUpdate) or item.body == REMOVE_LIVE_MESSAGE


async def _lay_out(item: Item, copy: CardCopy | None, platform: Platform) -> Sequence[Part]:
    """The messages that an item becomes on this platform."""
    match item.body, copy:
        case Notice(parts), _:
            return parts
        case Prompt(part), _:
            return (part,)
        case ((Answer(markdown) | LiveMessage(markdown)), _) if markdown:
            rendered = await _in_thread_if_long(lambda: platform.render(as_plain_text(markdown)), len(markdown))
            # Markup such as an empty code block renders to nothing, and is then shown as it was written.
            return rendered or notice(markdown).parts
        case _, CardCopy(card, standing=Standing(call) as standing):
            size = len(call.arguments) + len(call.origin.message) + len(call.preview or "")
            return await _in_thread_if_long(partial(lay_out, standing, card, platform.capabilities), size)
        case _, CardCopy(card, call=""):
            return notice(words(card.language).card_taken_back).parts
        case _, CardCopy(card, call_id):
            return notice(words(card.language).card_erased.format(request=call_id[:6])).parts
    return ()


async def _in_thread_if_long(work: Callable[[], Sequence[Part]], size: int) -> Sequence[Part]:
    return work() if size < _QUICK_TO_LAY_OUT else await asyncio.to_thread(work)


async def _show_live_message(item: Item, platform: Platform, part: Part) -> str:
    if item.live_ref:
        with contextlib.suppress(Refused):
            await platform.edit(item.live_ref, part)
            return item.live_ref
        with contextlib.suppress(Refused):
            await platform.delete(item.live_ref)
    return await _send_part(item, platform, part)


async def _send_part(item: Item, platform: Platform, part: Part) -> str:
    """Send a part, as plain text if its markup is refused."""
    try:
        return await platform.send(item.route, part)
    except Refused:
        plain = replace(part, markup=None, verbatim=None)
        if plain == part:
            raise
        return await platform.send(item.route, plain)


def _record(item: Item, copy: CardCopy | None, progress: Progress, tx: Transaction) -> None:
    if progress.live_ref is not None:
        outbox.set_live_message(tx, item.route.chat, progress.live_ref)
    if progress.finished:
        outbox.remove(tx, item)
        if copy and progress.part_sent:
            cards.mark_sent(tx, copy.card.id, progress.ref)
        if isinstance(item.body, Prompt) and progress.ref:
            prompts.add(tx, progress.ref, item.body.data)
    elif progress.part_sent:
        outbox.mark_part_sent(tx, item)
