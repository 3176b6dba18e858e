"""`python -m benchmarks.turns`. The tables go to standard output, and each single run to standard error."""

import argparse
import asyncio
import importlib.util
import os
import platform

from benchmarks.turns import cases
from benchmarks.turns.subject import COUNTERSIGN, OPENAI_AGENTS, STOCK, running

PARTS = {"instant": cases.instant, "paced": cases.paced, "scale": cases.scale, "drift": cases.drift}


async def main(parts: list[str], rounds: int, database_url: str | None) -> None:
    print(f"Python {platform.python_version()}, {platform.system()}, {os.cpu_count()} cores. Medians of {rounds}.")
    print(f"Load average before: {os.getloadavg()[0]:.2f}")
    for module in (COUNTERSIGN, STOCK, OPENAI_AGENTS) if {"instant", "paced"} & {*parts} else (COUNTERSIGN,):
        async with running(module) as bot:  # A first start compiles the modules, and reads them from the disk.
            await bot.warm_up()
    for part in parts:
        if part == "databases":
            from benchmarks.turns.databases import databases  # It needs the `postgres` extra.

            await databases(rounds, database_url)
        else:
            await PARTS[part](rounds)
        print(f"\nLoad average: {os.getloadavg()[0]:.2f}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m benchmarks.turns", description="Measure what a turn costs.")
    parser.add_argument("--only", nargs="+", choices=[*PARTS, "databases"], help="default: all but databases")
    parser.add_argument("--rounds", type=int, default=3, help="runs of each case (default: 3)")
    parser.add_argument(
        "--database-url",
        metavar="URL",
        help="an empty PostgreSQL database, which adds `databases`; without it that part starts a server of its own",
    )
    arguments = parser.parse_args()
    chosen = dict.fromkeys([*(arguments.only or PARTS), *(["databases"] if arguments.database_url else [])])
    if arguments.rounds < 1:
        parser.error("--rounds must be at least 1")
    if chosen.keys() & {"instant", "paced"} and not importlib.util.find_spec("agents"):
        parser.error("a peer is not installed: pip install -e '.[bench]'")
    asyncio.run(main(list(chosen), arguments.rounds, arguments.database_url))
