"""Finding what is due. Deadlines, retries and recovery after a crash all start here, from stored times."""

import asyncio
import contextlib
import logging
from collections.abc import Collection
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from bot.chat.reminders import fire_due
from bot.core.folders import chat_folders
from bot.core.records import platform_of
from bot.gate.gate import Gate
from bot.gate.reload import reload
from bot.runtime.restore import Restore
from bot.store import cards, chats, outbox, reminders, retention, seen
from bot.store.base import Job, Store, Transaction
from bot.store.lease import Runner
from bot.store.migrate import readable_format
from tools._host import SettingError, ToolError, remove_older

log = logging.getLogger(__name__)
_EVERY = 0.5
_TIDY_EVERY = 3600


@dataclass(frozen=True)
class Sweep:
    store: Store
    gate: Gate
    restore: Restore
    platforms: Collection[str]
    retention_days: int | None
    data_dir: Path
    reload_wanted: asyncio.Event = field(default_factory=asyncio.Event)

    async def run(self, runner: Runner) -> None:
        await self.store.persist(self.gate.review)
        tidy_at = self.store.clock() + 60
        while True:
            try:
                if self.reload_wanted.is_set():
                    self.reload_wanted.clear()
                    await self.store.persist(partial(reload, self.gate))
                for job in await self.once():
                    runner.ensure(job)
                if self.store.clock() >= tidy_at:
                    tidy_at = self.store.clock() + _TIDY_EVERY
                    if await self.store.persist(self.tidy):
                        tidy_at = 0  # One batch in each round, so that a backlog delays no deadline.
                    elif self.retention_days:
                        cutoff = self.store.clock() - self.retention_days * 86_400
                        asyncio.get_running_loop().run_in_executor(None, _erase_files, self.data_dir, cutoff)
            except SettingError:
                raise
            except Exception:
                log.exception("The sweep failed")
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(_EVERY):
                    await self.reload_wanted.wait()

    async def once(self) -> list[Job]:
        """Fires the reminders that are due, and returns the jobs that are."""
        jobs, reminded = await self.store.persist(self._due)
        fired = (self.store.persist(partial(fire_due, chat=chat, gate=self.gate)) for chat in reminded)
        for error in filter(None, await asyncio.gather(*fired, return_exceptions=True)):
            log.error("A reminder could not be fired", exc_info=error)
        return jobs

    def tidy(self, tx: Transaction) -> bool:
        """True if there may be more to erase."""
        if self.retention_days and retention.erase_batch(tx, self.retention_days):
            return True
        seen.prune(tx)
        cards.drop_orphans(tx)
        return False

    def _due(self, tx: Transaction) -> tuple[list[Job], list[str]]:
        readable_format(tx)  # A newer release may have migrated the store since we started.
        self.restore.review(tx)  # PostgreSQL can be restored under a running bot.
        jobs = [Job("turns", chat) for platform in self.platforms for chat in chats.due(tx, platform)]
        jobs += [Job("outbox", chat) for chat in outbox.due(tx) if platform_of(chat) in self.platforms]
        return jobs, [chat for platform in self.platforms for chat in reminders.chats_due(tx, platform)]


def _erase_files(data_dir: Path, cutoff: float) -> None:
    """Nobody waits for this, and what it misses is found next time."""
    for folder in chat_folders(data_dir):
        try:
            remove_older(folder, cutoff)
        except (OSError, ToolError) as error:
            log.warning("The old files of %s could not be erased: %s", folder.name, error)
