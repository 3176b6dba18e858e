"""python -m tests.replicas.measure [FAULT ...]: the failover times in docs/replicas.md."""

import asyncio
import random
import signal
import sys
import tempfile
import time
from pathlib import Path

from tests.replicas.fleet import Fleet
from tests.support.postgres import Postgres
from tests.support.stage import OTHER_USER, USER, Stage, lookup

ROUNDS = 3
FAULTS = ("SIGKILL", "SIGSTOP", "SIGTERM", "database")


async def one_round(stage, fleet, server, fault):
    """Seconds until a call that was running starts again, and until a new message is answered."""
    (first,) = await fleet.start(DATABASE_URL=server.create_database())
    stage.telegram.say(USER, stage.model.question([lookup("Slow", seconds=600)]).text)
    await stage.until(stage.ledger)
    await fleet.start()
    await asyncio.sleep(random.random())  # So that the fault falls anywhere between two heartbeats.
    if fault == "database":
        await asyncio.to_thread(server.stop, crash=True)
        await asyncio.sleep(3)
        await asyncio.to_thread(server.start)
    else:
        first.send(signal.Signals[fault])
    began = time.monotonic()

    async def seconds(event):
        await event
        return time.monotonic() - began

    times = {"a new message is answered": seconds(stage.ask(user=OTHER_USER))}
    if fault != "database":
        times["its chat resumes"] = seconds(stage.until(lambda: len(stage.ledger("began")) > 1))
    return dict(zip(times, await asyncio.gather(*times.values()), strict=True))


async def measure(server, fault):
    with tempfile.TemporaryDirectory() as folder:
        async with Stage(Path(folder)).serving() as stage:
            fleet = Fleet(stage)
            try:
                return await one_round(stage, fleet, server, fault)
            finally:
                await fleet.kill()


def main():
    with Postgres() as server:
        for fault in sys.argv[1:] or FAULTS:
            for _ in range(ROUNDS):
                times = asyncio.run(measure(server, fault))
                print(
                    fault, *(f"{what} after {seconds:.1f} s" for what, seconds in times.items()), sep="; ", flush=True
                )


if __name__ == "__main__":
    main()
