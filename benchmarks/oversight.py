"""python -m benchmarks.oversight [--waiting 10000] [--calls 100000] [--postgres]: /pending and /report at scale.

The bot is a process of its own. One request and one approved call go through it, and the rest are copies of them.
"""

import argparse
import asyncio
import contextlib
import itertools
import os
import statistics
import tempfile
import time
from functools import partial
from pathlib import Path

import psutil

from bot.core.settings.process import ProcessSettings
from bot.store.base import Store
from bot.store.connect import open_store
from tests.support import clones
from tests.support.postgres import Postgres
from tests.support.stage import ADMIN, Stage, pay

_APPROVER = 11
_POLICY = f"""
[roles]
finance = ["telegram:{_APPROVER}"]

[[rule]]
name = "payments"
tools = ["ledger_pay"]
approve = {{ finance = 1 }}

[tools.ledger_pay]
title = "Pay {{amount}} to {{payee}}"
money = {{ amount = "amount", currency = "USD", minor = true }}
"""
_BATCH = 2000
_OTHER_CHATS = itertools.count(5000)


def cpu_seconds(bot: psutil.Process) -> float:
    return sum(bot.cpu_times()[:2])


async def turn_seconds(stage: Stage) -> float:
    """A question with one call, in a new chat, so that no rate limit holds its answer back."""
    began = time.perf_counter()
    await stage.ask([("calculator", {"expression": "6 * 7"})], user=next(_OTHER_CHATS))
    return time.perf_counter() - began


async def time_pending(stage: Stage, store: Store, bot: psutil.Process, waiting: int) -> None:
    await stage.request(pay("Waiter"), "Waiter", admin=_APPROVER)
    await store.transact(partial(clones.clone_waiting, word="Waiter", count=waiting - 1))
    times, cpu = [], []
    for number in range(1, 6):
        await asyncio.sleep(1)
        began, cpu_before = time.perf_counter(), cpu_seconds(bot)
        stage.telegram.say(_APPROVER, "/pending")
        await stage.sees(_APPROVER, f"Waiting: {waiting:,}", times=number)
        times.append(time.perf_counter() - began)
        cpu.append(cpu_seconds(bot) - cpu_before)
    print(f"/pending, {waiting:,} waiting: median {statistics.median(times):.2f} s, worst {max(times):.2f} s", end="")
    print(f"; median {statistics.median(cpu):.2f} s of CPU")


async def time_report(stage: Stage, store: Store, bot: psutil.Process, calls: int) -> None:
    question, card = await stage.request(pay("Payee"), "Payee", admin=_APPROVER)
    await stage.press(_APPROVER, card, "approve")
    await stage.until(lambda: any(question.answer in each.text for each in stage.telegram.messages.values()))
    entries = await store.transact(partial(clones.entries_of, word="Payee"))
    for first in range(1, calls, _BATCH):
        numbers = range(first, min(first + _BATCH, calls))
        apart = 29 * 86_400 / calls
        await store.transact(
            partial(clones.clone_entries, entries=entries, word="Payee", numbers=numbers, seconds_apart=apart)
        )
    usual = statistics.median([await turn_seconds(stage) for _ in range(5)])

    def has_ended() -> bool:
        return any(each.attachment or "too large" in each.text for each in stage.telegram.seen(ADMIN))

    async def watch_memory() -> int:
        peak = 0
        while not has_ended():
            peak = max(peak, bot.memory_info().rss)
            await asyncio.sleep(0.02)
        return peak

    began, cpu_before = time.perf_counter(), cpu_seconds(bot)
    stage.telegram.say(ADMIN, "/report")
    memory = asyncio.create_task(watch_memory())
    beside = []
    while not memory.done():
        beside.append(await turn_seconds(stage))
        await asyncio.wait([memory], timeout=1)
    took, cpu = time.perf_counter() - began, cpu_seconds(bot) - cpu_before
    if f"Done: {calls:,}" not in stage.shown(ADMIN):
        raise RuntimeError(f"the report lacks calls: {stage.shown(ADMIN)}")
    last = stage.telegram.seen(ADMIN)[-1]
    print(f"/report, {calls:,} calls: {took:.1f} s, {cpu:.1f} s of CPU, the bot's peak {memory.result() / 1e6:.0f} MB")
    print(f"its file: {len(last.attachment) / 1e6:.0f} MB" if last.attachment else last.text)
    print(f"another chat's turn: usually {usual:.2f} s; beside the report, worst of {len(beside)} {max(beside):.2f} s")


async def with_bot(url: str | None, waiting: int, calls: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        async with Stage(Path(folder)).serving() as stage, contextlib.AsyncExitStack() as stack:
            (policy := stage.folder / "policy.toml").write_text(_POLICY)
            stage.env |= {"BOT_POLICY": str(policy), "BOT_ALLOWED": "telegram:*"} | (
                {"DATABASE_URL": url} if url else {}
            )
            process = await stage.spawn(stderr=asyncio.subprocess.DEVNULL)
            stack.push_async_callback(process.wait)
            stack.callback(process.kill)
            await stage.until(lambda: stage.telegram.polls, "the first poll")
            store = await stack.enter_async_context(open_store(ProcessSettings.load(stage.env)))
            if calls:
                await time_report(stage, store, psutil.Process(process.pid), calls)
            if waiting:
                await time_pending(stage, store, psutil.Process(process.pid), waiting)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.oversight", description=__doc__)
    parser.add_argument("--waiting", type=int, default=10_000)
    parser.add_argument("--calls", type=int, default=100_000)
    parser.add_argument("--postgres", action="store_true")
    arguments = parser.parse_args()
    with Postgres(durable=True) if arguments.postgres else contextlib.nullcontext() as server:
        asyncio.run(with_bot(server and server.create_database(), arguments.waiting, arguments.calls))
    print(f"load average: {os.getloadavg()[0]:.1f}")


if __name__ == "__main__":
    main()
