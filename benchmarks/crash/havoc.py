"""What is done to the bot's processes."""

import asyncio
import random
import sys
from collections import Counter

from benchmarks.crash.platforms import until
from tests.support.stage import Stage


class Replica:
    def __init__(self, stage: Stage, number: int) -> None:
        self._stage = stage
        self._log = stage.folder / f"replica{number}.log"
        self._process: asyncio.subprocess.Process | None = None

    async def start(self) -> None:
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


async def kill_alone(stage: Stage, bot: Replica, kills: int, chance: random.Random) -> Counter[str]:
    for done in range(1, kills + 1):
        stage.model.requests.clear()
        stage.model.bodies.clear()
        # A tenth of the kills fall in recovery. The rest wait for the first request to the model.
        if chance.random() < 0.1:
            await asyncio.sleep(chance.uniform(0, 0.5))
        else:
            await until(lambda: stage.model.requests, seconds=10)
            await asyncio.sleep(chance.uniform(0, 2))
        bot.check()
        await bot.kill()
        await bot.start()
        print(f"kill {done} of {kills}", end="\r", file=sys.stderr)
    return Counter(kills=kills)
