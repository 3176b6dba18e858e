"""An event loop on which time is free and every run is the same, and a database that fails at a chosen commit."""

import asyncio
import enum
import selectors
import sqlite3

from bot.store import migrate


class _NeverWaits(selectors.SelectSelector):
    now = 0.0

    def select(self, timeout=None):
        self.now += timeout
        return []


class SimulatedLoop(asyncio.SelectorEventLoop):
    def __init__(self):
        self._clock = _NeverWaits()
        super().__init__(self._clock)

    def time(self):
        return self._clock.now

    def run_in_executor(self, executor, work, *arguments):
        """A real thread would finish at another moment in each run, and would outlive a crash."""

        async def on_the_loop():
            return work(*arguments)

        return self.create_task(on_the_loop())

    def run_for(self, seconds):
        """Or until something stops the loop."""
        alarm = self.call_later(seconds, self.stop)
        self.run_forever()
        alarm.cancel()

    def abandon(self):
        while tasks := asyncio.all_tasks(self):
            for task in tasks:
                task.cancel()
            self.run_for(0)
        self.close()


class Fault(enum.Enum):
    DIES_BEFORE = "the process dies before the commit"
    DIES_AFTER = "the process dies after the commit, and nothing that it called for is done"
    REFUSED = "the commit fails"
    REPLY_LOST = "the commit succeeds, but is reported to have failed"


class Database(sqlite3.Connection):
    """It outlives the bot, as a file would. Only commits that change something are counted."""

    def __init__(self):
        super().__init__(":memory:", isolation_level=None)
        self.commits = 0
        self.faults = {}
        """By the number of the commit."""
        self.on_commit = self.on_death = lambda: None
        self._changes_at_begin = 0
        self.executescript(f"PRAGMA foreign_keys=ON; {migrate.CREATE_TABLE}; {migrate.upgrade_script(0)}")

    def execute(self, sql, values=()):
        if sql.startswith("BEGIN"):
            self._changes_at_begin = self.total_changes
        if sql != "COMMIT" or self.total_changes == self._changes_at_begin:
            return super().execute(sql, values)
        self.commits += 1
        fault = self.faults.pop(self.commits, None)
        cursor = super().execute("ROLLBACK" if fault in (Fault.DIES_BEFORE, Fault.REFUSED) else "COMMIT")
        self.on_commit()
        if fault in (Fault.REFUSED, Fault.REPLY_LOST):
            raise sqlite3.OperationalError("disk I/O error")
        if fault:
            self.on_death()
        return cursor


class Connection:
    """Stands in for the store's thread, whose timing would differ from run to run."""

    def __init__(self):
        self.dead = False

    async def call(self, work, *arguments):
        await asyncio.sleep(0.001)
        await self.unless_dead()
        result = work(*arguments)
        await self.unless_dead()
        return result

    async def unless_dead(self):
        if self.dead:
            await asyncio.Event().wait()
