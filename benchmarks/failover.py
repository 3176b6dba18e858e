"""python -m benchmarks.failover [--rounds 3] [FAULT ...]: the failover times in docs/explanation/failover.md."""

import argparse
import asyncio
import random
import signal
import tempfile
import time
from collections.abc import Awaitable
from pathlib import Path

from tests.replicas.fleet import Fleet
from tests.support.postgres import Postgres
from tests.support.proxy import Proxy
from tests.support.stage import OTHER_USER, USER, Stage, lookup

FAULTS = ("SIGKILL", "SIGSTOP", "SIGTERM", "cut", "silence", "database")


async def one_round(stage: Stage, fleet: Fleet, server: Postgres, proxy: Proxy, fault: str) -> dict[str, float]:
    """Seconds until a call that was running starts again, and until a new message is answered."""
    (first,) = await fleet.start(DATABASE_URL=proxy.url)
    stage.telegram.say(USER, stage.model.question([lookup("Slow", seconds=600)]).text)
    await stage.until(stage.ledger)
    await fleet.start(DATABASE_URL=fleet.url)
    await asyncio.sleep(random.random())  # So that the fault falls anywhere between two heartbeats.
    if fault == "database":
        await asyncio.to_thread(server.stop, crash=True)
        await asyncio.sleep(3)
        await asyncio.to_thread(server.start)
    elif fault == "cut":
        proxy.cut()
    elif fault == "silence":
        proxy.silence()
    else:
        first.send(signal.Signals[fault])
    began = time.monotonic()

    async def seconds(event: Awaitable[object]) -> float:
        await event
        return time.monotonic() - began

    times = {"a new message is answered": seconds(stage.ask(user=OTHER_USER))}
    if fault != "database":
        times["its chat resumes"] = seconds(stage.until(lambda: len(stage.ledger("began")) > 1))
    return dict(zip(times, await asyncio.gather(*times.values()), strict=True))


async def measure(server: Postgres, fault: str) -> dict[str, float]:
    url = server.create_database()
    with tempfile.TemporaryDirectory() as folder:
        async with Proxy(url) as proxy, Stage(Path(folder)).serving() as stage:
            fleet = Fleet(stage, url)
            try:
                return await one_round(stage, fleet, server, proxy, fault)
            finally:
                await fleet.kill()


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.failover")
    parser.add_argument("faults", nargs="*", default=FAULTS, metavar="FAULT", help=", ".join(FAULTS))
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    with Postgres() as server:
        for fault in arguments.faults:
            for _ in range(arguments.rounds):
                times = asyncio.run(measure(server, fault))
                figures = (f"{what} after {seconds:.1f} s" for what, seconds in times.items())
                print(fault, *figures, sep="; ", flush=True)


if __name__ == "__main__":
    main()
