"""Sending a chat's outbox, in order. A crash between sending a message and recording that may repeat it."""

import asyncio
import contextlib
import logging
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import assert_never

from bot.chat.approvals import Approvals
from bot.core.folders import chat_folder
from bot.core.outgoing import Answer, CardEdit, File, Notice, Part, Preview, notice
from bot.core.records import platform_of
from bot.platforms.base import Platform, Refused, RetryLater
from bot.platforms.pacing import Pacer
from bot.store import cards, outbox
from bot.store.base import Store, Transaction
from bot.store.lease import Lease, LeaseLost
from bot.store.outbox import Item
from tools._host import ToolError, resolve

log = logging.getLogger(__name__)
_LONGEST_PAUSE = 60
_MOST_UPLOADS = 3


@dataclass(frozen=True)
class Progress:
    """What one request to the platform achieved."""

    finished: bool = True
    part_sent: bool = False
    ref: str = ""
    preview: str | None = None
    """The chat's preview from now on, if that changed."""


@dataclass(frozen=True)
class Delivery:
    store: Store
    platforms: Mapping[str, Platform]
    pacers: Mapping[str, Pacer]
    approvals: Approvals
    data_dir: Path

    async def work(self, chat: str, lease: Lease) -> None:
        def record_and_read(record: Callable[[Transaction], None] | None, tx: Transaction) -> Item | None:
            lease.check(tx)
            if record:
                record(tx)
            item = outbox.first(tx, chat)
            return item if item and item.due_at <= tx.now else None

        record = None
        while True:
            lease.nudged.clear()
            item = await self.store.persist(partial(record_and_read, record))
            if item is None:
                return
            record = await self._attempt(item, self.platforms[platform_of(chat)], lease)

    async def _attempt(self, item: Item, platform: Platform, lease: Lease) -> Callable[[Transaction], None]:
        """Returns how to record what came of it."""
        try:
            return partial(_record, item, await self._send(item, platform, lease))
        except LeaseLost:
            raise
        except RetryLater as pause:
            # An upload can time out for ever by itself, and cards and answers wait behind it.
            if isinstance(item.body, File) and not pause.seconds and item.attempts + 1 >= _MOST_UPLOADS:
                log.warning("Gave up on a file after %d tries", _MOST_UPLOADS)
                return partial(self._give_up, item)
            seconds = pause.seconds or min(2**item.attempts, _LONGEST_PAUSE)
            log.info("%s asks us to wait, or is away: next try in %g s", platform.name, seconds)
            self.pacers[platform.name].hold(item.route, seconds)
            return partial(outbox.postpone, item=item, seconds=seconds)
        except (Refused, ToolError, OSError) as refusal:
            level = logging.DEBUG if isinstance(item.body, Preview) else logging.WARNING
            log.log(level, "Gave up on a message (%s): %s", item.body.kind, refusal)
        except Exception:
            log.exception("Gave up on a message (%s)", item.body.kind)
        return partial(self._give_up, item)

    async def _send(self, item: Item, platform: Platform, lease: Lease) -> Progress:
        body = item.body
        if item.preview and _displaces_preview(item):
            with contextlib.suppress(Refused):
                await platform.delete(item.preview)
            return Progress(finished=False, preview="")
        if isinstance(body, Preview) and not body.markdown:
            return Progress()
        await self.pacers[platform.name].wait(item.route)
        # A replica that was paused in that wait would show an old preview or card after what another has sent since.
        await lease.confirm()
        match body:
            case Answer():
                return await _send_next(item, platform, _render(platform, body.markdown))
            case Notice():
                return await _send_next(item, platform, body.parts)
            case Preview():
                part = replace(_render(platform, body.markdown)[-1], transient=True)
                return Progress(preview=await _show_preview(item, platform, part))
            case CardEdit():
                if ref := await self.store.persist(lambda tx: cards.ref_of(tx, body.card)):
                    await lease.confirm()
                    await platform.edit(ref, body.part)
            case File():
                path = resolve(chat_folder(self.data_dir, item.route.chat), body.path)
                await platform.send_file(item.route, path.name, await asyncio.to_thread(path.read_bytes))
            case _:
                assert_never(body)
        return Progress()

    def _give_up(self, item: Item, tx: Transaction) -> None:
        outbox.remove(tx, item)
        match item.body:
            case Notice(card=card) if card:
                self.approvals.card_refused(tx, card)
            case File(failure=failure):
                outbox.add(tx, item.route, notice(failure))


def _displaces_preview(item: Item) -> bool:
    """A new message is never edited into the preview, as an edit notifies nobody."""
    return isinstance(item.body, Answer | Notice | File) or item.body == Preview("")


def _render(platform: Platform, markdown: str) -> Sequence[Part]:
    """Markup such as an empty code block renders to nothing, and is then shown as it was written."""
    return platform.render(markdown) or notice(markdown).parts


async def _send_next(item: Item, platform: Platform, parts: Sequence[Part]) -> Progress:
    if item.parts_sent >= len(parts):  # An upgrade in mid-message changed how it is split.
        return Progress()
    ref = await _put(item, platform, parts[item.parts_sent])
    finished = item.parts_sent + 1 == len(parts)
    return Progress(finished, part_sent=True, ref=ref)


async def _show_preview(item: Item, platform: Platform, part: Part) -> str:
    if item.preview:
        with contextlib.suppress(Refused):
            await platform.edit(item.preview, part)
            return item.preview
        with contextlib.suppress(Refused):
            await platform.delete(item.preview)
    return await _put(item, platform, part)


async def _put(item: Item, platform: Platform, part: Part) -> str:
    """Send a part, as plain text if its markup is refused."""
    try:
        return await platform.send(item.route, part)
    except Refused:
        plain = replace(part, markup=None, verbatim=None)
        if plain == part:
            raise
        return await platform.send(item.route, plain)


def _record(item: Item, progress: Progress, tx: Transaction) -> None:
    if progress.preview is not None:
        outbox.set_preview(tx, item.route.chat, progress.preview)
    if progress.finished:
        outbox.remove(tx, item)
        if isinstance(item.body, Notice) and item.body.card:
            cards.mark_sent(tx, item.body.card, progress.ref)
    elif progress.part_sent:
        outbox.mark_part_sent(tx, item)
