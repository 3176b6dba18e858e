"""python -m benchmarks.polls [--polls 1000] [--presses 30] [--postgres]: what long polls cost, and how fast they end.

With --postgres there are two replicas, and the client waits on the one that does not get the press.
"""

import argparse
import asyncio
import contextlib
import os
import random
import resource
import statistics
import tempfile
import time
from pathlib import Path

import aiohttp
import psutil

from tests.replicas.fleet import Fleet
from tests.support.postgres import Postgres
from tests.support.program import KEY, Program, free_address
from tests.support.stage import ADMIN, Stage

_WAITING = 9
"""Requests that the idle polls are spread over. A key may have ten."""


async def press_to_client(stage: Stage, program: Program, version: str) -> float:
    """Milliseconds from the moment that Telegram has the press until the client has read `ready`."""
    path = await program.ask(version)
    card = await stage.card(version)
    poll = asyncio.create_task(program.state(path, wait=60))
    await asyncio.sleep(random.uniform(0.3, 0.6))  # So that the press falls anywhere between two looks at the store.
    began = time.perf_counter()
    stage.telegram.press(ADMIN, card, card.button("approve"))
    state, took = await poll, time.perf_counter() - began
    if state != "ready":
        raise RuntimeError(f"the request is {state}")
    await program.send("DELETE", path)
    return took * 1000


async def measure(stage: Stage, program: Program, bot: psutil.Process, polls: int, presses: int) -> None:
    paths = [await program.ask(f"idle{number}x") for number in range(_WAITING)]
    await press_to_client(stage, program, "warm")
    memory, files = bot.memory_info().rss, bot.num_fds()
    connector, patience = aiohttp.TCPConnector(limit=0), aiohttp.ClientTimeout()
    async with aiohttp.ClientSession(connector=connector, timeout=patience) as session:
        urls = (f"{program.url}/v1/requests{paths[number % _WAITING]}?wait=3600" for number in range(polls))
        idle = [asyncio.ensure_future(session.get(url, headers={"Authorization": f"Bearer {KEY}"})) for url in urls]
        await stage.until(lambda: bot.num_fds() >= files + polls - 5, "the polls to connect")
        await asyncio.sleep(3)
        cpu = sum(bot.cpu_times()[:2])
        await asyncio.sleep(5)
        cpu, memory = (sum(bot.cpu_times()[:2]) - cpu) / 5, bot.memory_info().rss - memory
        print(f"{polls} open polls: {memory / 1e6:.1f} MB more, {cpu:.1%} of a core in all")
        times = [await press_to_client(stage, program, f"v{number}x") for number in range(presses)]
        print(f"press to client, beside them: median {statistics.median(times):.0f} ms, worst {max(times):.0f} ms")
        if ended := sum(poll.done() for poll in idle):
            raise RuntimeError(f"{ended} polls ended early")
        for poll in idle:
            poll.cancel()


async def with_bot(url: str | None, polls: int, presses: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        async with Stage(Path(folder)).serving() as stage, contextlib.AsyncExitStack() as stack:
            program, fleet = Program(stage), Fleet(stage, url)
            stack.push_async_callback(fleet.kill)
            if url:
                address = stage.env["BOT_LISTEN"]
                await fleet.start(DATABASE_URL=url, BOT_LISTEN=free_address())
                process = (await fleet.start(BOT_LISTEN=address))[0].process
            else:
                process = await stage.spawn(stderr=asyncio.subprocess.DEVNULL)
                stack.push_async_callback(process.wait)
                stack.callback(process.kill)
                await stage.until(lambda: stage.telegram.polls, "the first poll")
            await measure(stage, program, psutil.Process(process.pid), polls, presses)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.polls", description=__doc__)
    parser.add_argument("--polls", type=int, default=1000)
    parser.add_argument("--presses", type=int, default=30)
    parser.add_argument("--postgres", action="store_true")
    arguments = parser.parse_args()
    _, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(hard, arguments.polls + 1000), hard))
    with Postgres(durable=True) if arguments.postgres else contextlib.nullcontext() as server:
        asyncio.run(with_bot(server and server.create_database(), arguments.polls, arguments.presses))
    print(f"load average: {os.getloadavg()[0]:.1f}")


if __name__ == "__main__":
    main()
