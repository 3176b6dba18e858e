"""The bot that a case loads, and the bystanders who measure it."""

import asyncio
import contextlib
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from dataclasses import dataclass, field

import psutil

from tests.replicas.fleet import Fleet
from tests.support.stage import Stage

PATIENCE = 300
_BYSTANDERS = range(50_000, 52_000)


@dataclass
class Scene:
    stage: Stage
    stack: contextlib.AsyncExitStack
    """What is entered here ends with the case."""
    times: int
    url: str
    """Of the PostgreSQL database, if there is one."""
    waits: list[float] = field(default_factory=list)
    peak: int = 0
    """The bot's memory, in bytes."""
    remarks: list[str] = field(default_factory=list)
    bot: psutil.Process = field(init=False)
    _people: Iterator[int] = field(default_factory=lambda: iter(_BYSTANDERS))

    async def start(self, policy: str = "") -> None:
        stage = self.stage
        stage.env["BOT_ALLOWED"] += "".join(f",telegram:{user}" for user in _BYSTANDERS)
        if policy:
            self.write_policy(policy)
        if self.url:
            stage.env.setdefault("DATABASE_URL", self.url)
            self.stack.push_async_callback((fleet := Fleet(stage, self.url)).kill)
            process = (await fleet.start())[0].process
        else:
            process = await stage.spawn(stderr=asyncio.subprocess.DEVNULL)
            self.stack.push_async_callback(process.wait)
            self.stack.callback(process.kill)
        self.bot = psutil.Process(process.pid)
        await self._hello()

    def write_policy(self, text: str) -> None:
        (file := self.stage.folder / "policy.toml").write_text(text, encoding="utf-8")
        self.stage.env["BOT_POLICY"] = str(file)

    @contextlib.asynccontextmanager
    async def bystanders(self) -> AsyncIterator[None]:
        """While the block runs, new people say hello, and the bot's memory is watched."""
        is_over = False

        async def greet() -> None:
            while not is_over:
                self.waits.append(await self._hello())
                await asyncio.sleep(0.25)

        async def watch_memory() -> None:
            while not greeting.done():
                self.peak = max(self.peak, self.bot.memory_info().rss)
                await asyncio.sleep(0.05)

        async with asyncio.TaskGroup() as tasks:
            greeting = tasks.create_task(greet())
            tasks.create_task(watch_memory())
            yield
            is_over = True

    async def sees(self, chat: int, words: str, times: int = 1) -> None:
        await self.until(lambda: self.stage.shown(chat).count(words) >= times, words)

    async def until(self, found: Callable[[], object], what: str) -> None:
        await self.stage.until(found, what, PATIENCE)

    async def _hello(self) -> float:
        telegram, user, began = self.stage.telegram, next(self._people), time.monotonic()
        telegram.say(user, "hi")
        await self.until(lambda: "Noted" in telegram.text(user), "the answer to a hello")
        return float(telegram.seen(user)[-1].sent - began)


Case = Callable[[Scene], Awaitable[None]]
