"""Replicas as real processes on one database."""

import contextlib

from tests.support.postgres import query


class Replica:
    """The bot in a process of its own."""

    def __init__(self, process, log):
        self.process, self._log = process, log

    @property
    def log(self):
        return self._log.read_text()

    def send(self, number):
        self.process.send_signal(number)


class Fleet:
    def __init__(self, stage, url=None):
        self.stage = stage
        self.replicas = []
        self.url = url
        """The database's own, if replicas reach it through a proxy."""

    async def start(self, count=1, **settings):
        """Starts them together, and returns once all send heartbeats. The first that a test starts polls Telegram."""
        self.stage.env |= settings
        before = self.workers()
        for _ in range(count):
            log = self.stage.folder / f"replica{len(self.replicas)}.log"
            with log.open("w") as output:
                self.replicas.append(Replica(await self.stage.spawn(stdout=output, stderr=output), log))
        started = self.replicas[-count:]

        def ready():
            assert [replica.log for replica in started if replica.process.returncode is not None] == []
            return all("Serving" in replica.log for replica in started) and len(self.workers() - before) == count

        await self.stage.until(ready, "the replicas to start", seconds=90)
        await self.stage.until(lambda: self.stage.telegram.polls or self.stage.telegram.webhook, "the first poll")
        return started

    def rows(self, sql):
        return query(self.url or self.stage.env["DATABASE_URL"], sql)

    def workers(self):
        installed = self.rows("SELECT to_regclass('procrastinate_workers')") != [(None,)]
        return set(self.rows("SELECT id FROM procrastinate_workers")) if installed else set()

    async def until_idle(self):
        work = "SELECT 1 FROM procrastinate_jobs UNION SELECT 1 FROM outbox UNION SELECT 1 FROM turns WHERE open"
        await self.stage.until(lambda: not self.rows(work), "all work to end")

    async def kill(self):
        for replica in self.replicas:
            with contextlib.suppress(ProcessLookupError):
                replica.process.kill()
            await replica.process.wait()
