"""Replicas as real processes on one database."""

import contextlib

from procrastinate import App, SyncPsycopgConnector

from tests.support.postgres import query


def jobs_in(url):
    with App(connector=SyncPsycopgConnector(conninfo=url, min_size=1)).open() as app:
        return [(job.lock, job.status) for job in app.job_manager.list_jobs()]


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
        """Starts them together, and returns once all listen for jobs. The first that a test starts polls Telegram."""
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
        """Those that have lately begun to listen for jobs."""
        return set(
            self.rows("SELECT pid FROM pg_stat_activity WHERE datname = current_database() AND query ^@ 'LISTEN'")
        )

    async def until_idle(self):
        work = "SELECT 1 FROM outbox UNION SELECT 1 FROM turns WHERE open"
        url = self.url or self.stage.env["DATABASE_URL"]
        await self.stage.until(lambda: not self.rows(work) and not jobs_in(url), "all work to end")

    async def kill(self):
        for replica in self.replicas:
            with contextlib.suppress(ProcessLookupError):
                replica.process.kill()
            await replica.process.wait()
