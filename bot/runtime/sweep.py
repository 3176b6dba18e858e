"""Finding what is due. Deadlines, retries and recovery after a crash all start here, from stored times."""

import asyncio
import logging
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from bot.chat.files import discard_stray_copies
from bot.chat.reminders import fire_due
from bot.chat.report.command import erase_old_reports
from bot.core.folders import chat_folders
from bot.core.records import platform_of
from bot.core.retry import until_set
from bot.gate import keys
from bot.gate.gate import Gate
from bot.gate.reload import Reloads, reload
from bot.runtime.directory import DirectoryReader
from bot.runtime.restore import Restore
from bot.runtime.runners.tasks import cancel, first_to_end
from bot.store import cards, chats, lease, outbox, prompts, reminders, reports, requests, retention, seen
from bot.store.base import Job, JobKind, Store, Transaction
from bot.store.lease import Runner
from bot.store.migrate import readable_format
from tools._host import SettingError, ToolError, remove_older

log = logging.getLogger(__name__)
_EVERY = 0.5
_TIDY_EVERY = 3600
_REVIEW_PATIENCE = 1


@dataclass(frozen=True)
class Sweep:
    """The background work of a running bot: starting what is due, reloading the policy and erasing old records."""

    store: Store
    gate: Gate
    restore: Restore
    platforms: Collection[str]
    retention_days: int | None
    data_dir: Path
    reloads: Reloads
    directory: DirectoryReader

    async def run(self, runner: Runner) -> None:
        """Run until cancelled.

        Whatever locks chats has a task of its own, so that one locked row delays no other chat's deadlines.
        """
        reviewed = asyncio.Event()
        await first_to_end(
            self._follow_policy(reviewed), self._start_due(runner, reviewed), self._keep_tidy(), self.directory.run()
        )

    async def _follow_policy(self, reviewed: asyncio.Event) -> None:
        await self.store.transact_retrying(self.gate.review)
        reviewed.set()
        while True:
            admin = await self.reloads.next()
            with _logged("The policy could not be reloaded"):
                await reload(self.store, self.gate, admin, self.directory.read_groups)
                self.directory.ask_for_accounts()

    async def _start_due(self, runner: Runner, reviewed: asyncio.Event) -> None:
        await until_set(reviewed, _REVIEW_PATIENCE)  # Each call is judged again before it starts in any case.
        firing: dict[str, asyncio.Task[None]] = {}
        try:
            while True:
                with _logged("The sweep failed"):
                    jobs, reminded = await self.store.transact_retrying(self.due)
                    for job in jobs:
                        runner.ensure(job)
                    firing = {chat: task for chat, task in firing.items() if not task.done()}
                    firing |= {chat: asyncio.create_task(self._fire(chat)) for chat in reminded if chat not in firing}
                await asyncio.sleep(_EVERY)
        finally:
            await cancel(firing.values())

    async def _fire(self, chat: str) -> None:
        with _logged("A reminder could not be fired"):
            await self.store.transact_retrying(partial(fire_due, chat=chat, gate=self.gate))

    async def _keep_tidy(self) -> None:
        tidy_at = self.store.clock() + 60
        while True:
            await asyncio.sleep(_EVERY)
            if self.store.clock() < tidy_at:
                continue
            tidy_at = self.store.clock() + _TIDY_EVERY
            with _logged("Old records could not be erased"):
                if await self.store.transact_retrying(self.tidy):
                    tidy_at = 0  # One batch in each round, so that a backlog leaves the store to others.
                    continue
                await asyncio.to_thread(erase_old_reports, self.data_dir, self.store.clock())
                await discard_stray_copies(self.store, self.data_dir)
                if self.retention_days:
                    cutoff = self.store.clock() - self.retention_days * 86_400
                    await asyncio.to_thread(_erase_files, self.data_dir, cutoff)

    def tidy(self, tx: Transaction) -> bool:
        """Erase a batch of old records. True if there may be more to erase."""
        if self.retention_days and retention.erase_batch(tx, self.retention_days):
            return True
        seen.prune(tx)
        lease.prune(tx)
        requests.drop_old_whole_results(tx)
        cards.drop_orphans(tx)
        prompts.drop_orphans(tx)
        return False

    def due(self, tx: Transaction) -> tuple[list[Job], list[str]]:
        """The jobs to start, and the chats with a reminder to fire."""
        readable_format(tx)  # A newer release may have migrated the store since we started.
        self.restore.review(tx)  # PostgreSQL can be restored under a running bot.
        keys.vouch(tx, self.gate.policies.at_start)
        jobs = [Job(JobKind.TURNS, chat) for platform in self.platforms for chat in chats.due(tx, platform)]
        jobs += [Job(JobKind.OUTBOX, chat) for chat in outbox.due(tx, self.platforms)]
        jobs += [Job(JobKind.REPORT, chat) for chat in reports.chats(tx) if platform_of(chat) in self.platforms]
        return jobs, [chat for platform in self.platforms for chat in reminders.chats_due(tx, platform)]


@contextmanager
def _logged(failure: str) -> Iterator[None]:
    """Log an error and go on. A wrong setting, or a store of a newer format, still stops the bot."""
    try:
        yield
    except SettingError:
        raise
    except Exception:
        log.exception(failure)


def _erase_files(data_dir: Path, cutoff: float) -> None:
    """Erase the chats' files that are older than the cutoff. What it misses is found next time."""
    for folder in chat_folders(data_dir):
        try:
            remove_older(folder, cutoff)
        except (OSError, ToolError) as error:
            log.warning("The old files of %s could not be erased: %s", folder.name, error)
