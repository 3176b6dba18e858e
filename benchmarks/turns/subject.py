"""One bot in a process of its own, and what can be measured of it from outside."""

import asyncio
import contextlib
import itertools
import os
import re
import statistics
import sys
import tempfile
import time
from collections.abc import AsyncIterator, Awaitable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import psutil

from benchmarks.turns.servers import TOKEN, Model, Telegram, serving

T = TypeVar("T")
Figures = dict[str, float]

COUNTERSIGN, UNPACED = "bot", "benchmarks.turns.unpaced"
STOCK, OPENAI_AGENTS = "benchmarks.turns.stock", "benchmarks.turns.openai_agents"
CHATS, TURNS = 100, 3
FIRST_CHAT = 1_000_000
SETTINGS = {
    "TELEGRAM_BOT_TOKEN": TOKEN,
    "OPENAI_API_KEY": "benchmark-key",
    "BOT_MODEL": "benchmark",
    "BOT_ADMINS": "telegram:1",
    "BOT_ALLOWED": "telegram:*",
}
_ROOT = Path(__file__).resolve().parents[2]
_LONE_CHATS = itertools.count(100)
_LONE_GAP = 0.04
"""Seconds between lone turns, which keeps them under the rate limit."""
_LONGEST_WAIT = 900


def cpu_seconds(process: psutil.Process) -> float:
    times = process.cpu_times()
    return times.user + times.system + times.children_user + times.children_system


@dataclass
class Subject:
    process: asyncio.subprocess.Process
    telegram: Telegram
    folder: Path
    start: float = 0
    """Seconds from the command to its first poll."""

    def cpu(self) -> float:
        return cpu_seconds(psutil.Process(self.process.pid))

    def memory(self) -> float:
        return float(psutil.Process(self.process.pid).memory_info().rss / 1e6)

    async def warm_up(self) -> None:
        """The first turn pays for imports and connections."""
        await self.lone_turn(1)

    async def lone_turn(self, samples: int) -> float:
        """The median milliseconds of a turn with nothing else going on, each in a new chat."""
        seconds = []
        for chat in itertools.islice(_LONE_CHATS, samples):
            seconds.append(await self.watching(self.telegram.turn(chat)))
            await asyncio.sleep(_LONE_GAP)
        return statistics.median(seconds) * 1000

    async def load(self, chats: int, turns: int, first_chat: int = FIRST_CHAT) -> Figures:
        """All the chats at once. Each asks again as soon as it is answered."""

        async def talk(chat: int) -> None:
            for _ in range(turns):
                await self.telegram.turn(chat)

        cpu, began = self.cpu(), time.perf_counter()
        await self.watching(asyncio.gather(*map(talk, range(first_chat, first_chat + chats))))
        seconds = time.perf_counter() - began
        await asyncio.sleep(0.1)  # Recording that the last answers were sent is part of their cost.
        count = chats * turns
        return {"cpu": (self.cpu() - cpu) * 1000 / count, "rate": count / seconds, "memory": self.memory()}

    async def stop(self) -> float:
        """Returns the seconds that messages waited for a rate limit, which Countersign logs as it stops."""
        with contextlib.suppress(ProcessLookupError):
            self.process.terminate()
        await self.process.wait()
        return sum(map(float, re.findall(r"waited ([\d.]+) s", self.log())))

    def log(self) -> str:
        return (self.folder / "log").read_text(encoding="utf-8")

    async def watching(self, work: Awaitable[T]) -> T:
        """A bot that dies or loses a turn gives no figure."""
        done, ended = asyncio.ensure_future(work), asyncio.ensure_future(self.process.wait())
        await asyncio.wait([done, ended], timeout=_LONGEST_WAIT, return_when=asyncio.FIRST_COMPLETED)
        ended.cancel()
        if done.cancel():
            raise RuntimeError(f"the bot stopped answering:\n{self.log()[-3000:]}")
        return done.result()


@contextlib.asynccontextmanager
async def running(module: str, gap: float = 0, settings: Mapping[str, str] = {}) -> AsyncIterator[Subject]:
    """Start a bot in an empty folder, with a model whose chunks are `gap` seconds apart."""
    async with contextlib.AsyncExitStack() as stack:
        folder, telegram = Path(stack.enter_context(tempfile.TemporaryDirectory())), Telegram()
        url = await stack.enter_async_context(serving(telegram, Model(gap)))
        environment = {"PATH": os.environ["PATH"], "PYTHONPATH": str(_ROOT), **SETTINGS, **settings}
        environment |= {"TELEGRAM_API_URL": url, "OPENAI_BASE_URL": f"{url}/v1"}
        log, began = stack.enter_context((folder / "log").open("wb")), time.perf_counter()
        process = await asyncio.create_subprocess_exec(
            sys.executable, "-m", module, env=environment, cwd=folder, stdout=log, stderr=log
        )
        subject = Subject(process, telegram, folder)
        stack.push_async_callback(subject.stop)
        await subject.watching(telegram.polled.wait())
        subject.start = time.perf_counter() - began
        yield subject
