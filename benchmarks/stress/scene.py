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
_BYSTANDERS = range(50_000, 55_000)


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
    """The most memory seen in the bot's own process, in bytes. Those that read files have limits of their own."""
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
        await self.hello()

    def write_policy(self, text: str) -> None:
        (file := self.stage.folder / "policy.toml").write_text(text, encoding="utf-8")
        self.stage.env["BOT_POLICY"] = str(file)

    @contextlib.asynccontextmanager
    async def bystanders(self) -> AsyncIterator[None]:
        """While the block runs, new people say hello, and the bot's memory is watched."""
        is_over = False

        async def greet() -> None:
            while not is_over:
                self.waits.append(await self.hello())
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

    async def sees(self, chat: int | str, words: str, times: int = 1) -> None:
        await self.until(lambda: self.stage.shown(chat).count(words) >= times, words)

    async def until(self, found: Callable[[], object], what: str) -> None:
        await self.stage.until(found, what, PATIENCE)

    async def hello(self, user: int | str = 0) -> float:
        """The seconds until an answer: to this person, on their platform, or else to a new one on Telegram."""
        user = user or next(self._people)
        question, began = self.stage.model.question(), time.monotonic()
        if isinstance(user, int):
            self.stage.telegram.say(user, question.text)
        else:
            await self.stage.slack.say(user, question.text)
        await self.sees(user if isinstance(user, int) else f"D{user}", question.answer)
        return time.monotonic() - began


Case = Callable[[Scene], Awaitable[None]]
