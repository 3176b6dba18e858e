"""What is done to the bot's processes."""

import asyncio
import random
import signal
import sys
from collections import Counter

from benchmarks.crash.platforms import until
from bot.runtime.runners.replicas import DEAD_AFTER
from tests.support.postgres import Postgres
from tests.support.program import free_address
from tests.support.proxy import Proxy
from tests.support.stage import Stage

KILL, CUT, SILENCE = "kills", "partitions that cut connections", "partitions that silence connections"
PAUSE, RESTART = "pauses", "restarts of PostgreSQL"
_LONG = DEAD_AFTER + 2, DEAD_AFTER + 6
"""Seconds: long enough for a replica to lose its jobs."""
_SHORT = 1, DEAD_AFTER + 2


class Replica:
    def __init__(self, stage: Stage, number: int, proxy: Proxy | None) -> None:
        """The proxy is its own way to PostgreSQL."""
        self._stage, self._proxy = stage, proxy
        self.address = free_address()
        self._log = stage.folder / f"replica{number}.log"
        self._process: asyncio.subprocess.Process | None = None

    async def start(self) -> None:
        if self._proxy:
            self._stage.env["DATABASE_URL"] = self._proxy.url
        self._stage.env["BOT_LISTEN"] = self.address
        with self._log.open("ab") as log:
            begins = log.tell()
            self._process = await self._stage.spawn(stdin=asyncio.subprocess.DEVNULL, stdout=log, stderr=log)
        await until(lambda: self.ended or b"Serving" in self._log.read_bytes()[begins:])
        self.check()

    @property
    def ended(self) -> bool:
        return self._process is not None and self._process.returncode is not None

    def check(self) -> None:
        if self.ended:
            raise RuntimeError(f"The bot ended by itself:\n{self._log.read_text()[-3000:]}")

    async def kill(self) -> None:
        process, self._process = self._process, None
        if process and process.returncode is None:
            process.kill()
            await process.wait()

    async def kill_and_start(self) -> None:
        self.check()
        await self.kill()
        await self.start()

    async def pause(self, seconds: float) -> None:
        self.check()
        if self._process:
            self._process.send_signal(signal.SIGSTOP)
            await asyncio.sleep(seconds)
            self._process.send_signal(signal.SIGCONT)

    async def partition(self, seconds: float, silent: bool) -> None:
        """It can still reach the platforms, the model and the ledger."""
        self.check()
        if self._proxy:
            (self._proxy.silence if silent else self._proxy.cut)()
            await asyncio.sleep(seconds)
            self._proxy.cut()  # Or the server would keep the connections that the replica has given up.
            self._proxy.heal()


async def kill_single_process(stage: Stage, bot: Replica, kills: int, chance: random.Random) -> None:
    for done in range(1, kills + 1):
        # A tenth of the kills fall in recovery. The rest wait for the first request to the model.
        if chance.random() < 0.1:
            await asyncio.sleep(chance.uniform(0, 0.5))
        else:
            await _until_busy(stage)
            await asyncio.sleep(chance.uniform(0, 2))
        await bot.kill_and_start()
        print(f"kill {done} of {kills}", end="\r", file=sys.stderr)


async def harass_replicas(
    stage: Stage, bots: list[Replica], database: Postgres, blows: Counter[str], chance: random.Random
) -> None:
    """The blows overlap, but one replica is always spared."""
    out: dict[Replica, asyncio.Task[None]] = {}
    async with asyncio.TaskGroup() as tasks:
        for done, blow in enumerate(chance.sample(list(blows.elements()), blows.total()), start=1):
            await until(lambda: sum(not task.done() for task in out.values()) < len(bots) - 1)
            await _until_busy(stage)
            await asyncio.sleep(chance.uniform(0, 4))
            bot = chance.choice([bot for bot in bots if bot not in out or out[bot].done()])
            if blow == KILL:
                out[bot] = tasks.create_task(bot.kill_and_start(), name=blow)
            elif blow == PAUSE:
                out[bot] = tasks.create_task(bot.pause(chance.uniform(*_LONG)))
            elif blow == RESTART:
                # A replica that finds no database as it starts says so and exits.
                await asyncio.gather(*(task for task in out.values() if task.get_name() == KILL))
                await asyncio.to_thread(database.stop, crash=chance.random() < 0.5)
                await asyncio.sleep(chance.uniform(0, 3))
                await asyncio.to_thread(database.start)
            else:
                seconds = chance.uniform(*chance.choice([_LONG, _LONG, _SHORT]))
                out[bot] = tasks.create_task(bot.partition(seconds, silent=blow == SILENCE))
            print(f"blow {done} of {blows.total()}", end="\r", file=sys.stderr)


async def _until_busy(stage: Stage) -> None:
    stage.model.requests.clear()
    stage.model.bodies.clear()
    await until(lambda: stage.model.requests, seconds=10)
