"""python -m benchmarks.crash [--kills 200] [--seed N] [--replicas 3 [--partitions 4] [--pauses 4] [--restarts 2]]"""

import argparse
import asyncio
import contextlib
import random
import shutil
import sys
import tempfile
from collections import Counter
from pathlib import Path

from benchmarks.crash import havoc, programs, tally
from benchmarks.crash.mcp_clients import McpClients
from benchmarks.crash.people import SETTINGS, People
from benchmarks.crash.platforms import ImpatientSlack
from tests.support.postgres import Postgres
from tests.support.proxy import Proxy
from tests.support.stage import Stage

CROWD = [(platform, pays) for platform in ("telegram", "slack") for pays in (True, True, True, False, False, False)]
SECONDS_TO_SETTLE = 120
"""After the last kill. A message that has no answer by then is lost."""


async def measure(
    folder: Path, database: Postgres | None, blows: Counter[str], replicas: int, seed: int
) -> tuple[dict[str, int], dict[str, int]]:
    stage = Stage(folder)
    stage.slack = ImpatientSlack()
    stage.model.latency = 0.05
    async with contextlib.AsyncExitStack() as stack, stage.serving():
        stage.add_slack()
        # The path makes the bot run from this tree, whichever one is installed.
        stage.env |= SETTINGS | programs.SETTINGS | {"PYTHONPATH": str(Path(__file__).parents[2])}
        (folder / programs.SETTINGS["BOT_POLICY"]).write_text(programs.POLICY, encoding="utf-8")
        url = database and database.create_database()
        proxies = [await stack.enter_async_context(Proxy(url)) if url else None for _ in range(replicas)]
        people = People(stage, random.Random(seed))
        bots = [havoc.Replica(stage, number, proxy) for number, proxy in enumerate(proxies)]
        load = [asyncio.create_task(people.keep_asking(platform, pays)) for platform, pays in CROWD]
        balancer = programs.Replicas([bot.address for bot in bots], random.Random(seed))
        clients = programs.Programs(people, balancer, random.Random(seed))
        agents = McpClients(people, balancer, random.Random(seed))
        load += [asyncio.create_task(agents.keep_calling(with_cards)) for with_cards in (True, False)]
        load += [asyncio.create_task(clients.keep_asking(with_cards)) for with_cards in (True, True, False)]
        try:
            await asyncio.gather(*(bot.start() for bot in bots))
            if database:
                await havoc.harass_replicas(stage, bots, database, blows, random.Random(seed))
            else:
                await havoc.kill_single_process(stage, bots[0], blows[havoc.KILL], random.Random(seed))
            people.leaving = True
            finished, _ = await asyncio.wait(load, timeout=SECONDS_TO_SETTLE)
            await asyncio.gather(*finished)
            for bot in bots:
                bot.check()
        finally:
            for task in load:
                task.cancel()
            for bot in bots:
                await bot.kill()
    record = stage, people, clients.actions, agents.calls
    return dict(blows) | tally.facts(*record), tally.failures(*record)


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.crash", description=sys.modules[__package__].__doc__)
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--replicas", type=int, default=1, help="more than one run on a throw-away PostgreSQL")
    parser.add_argument("--partitions", type=int, default=4, help="of a replica from PostgreSQL; half are silent")
    parser.add_argument("--pauses", type=int, default=4, help="of a replica, with SIGSTOP")
    parser.add_argument("--restarts", type=int, default=2, help="of PostgreSQL")
    arguments = parser.parse_args()
    blows = Counter({havoc.KILL: arguments.kills})
    if arguments.replicas > 1:
        blows[havoc.CUT] = arguments.partitions // 2
        blows[havoc.SILENCE] = arguments.partitions - blows[havoc.CUT]
        blows[havoc.PAUSE], blows[havoc.RESTART] = arguments.pauses, arguments.restarts
    folder = Path(tempfile.mkdtemp(prefix="countersign-crash-"))
    with Postgres(durable=True) if arguments.replicas > 1 else contextlib.nullcontext() as database:
        facts, failures = asyncio.run(measure(folder, database, blows, arguments.replicas, arguments.seed))
    for name, count in (facts | failures).items():
        print(f"{count:>7}  {name}")
    had_load = all(facts[name] for name in ("dangerous calls run", "actions permitted", "MCP calls run"))
    if any(failures.values()) or not had_load:
        print(f"FAILED. The store, the ledger and the logs are in {folder}")
        return 1
    shutil.rmtree(folder)
    return 0


if __name__ == "__main__":
    sys.exit(main())
