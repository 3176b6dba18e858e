"""python -m benchmarks.crash [--kills 200] [--seed N] [--replicas 3 [--partitions 4] [--pauses 4] [--restarts 2]]"""

import argparse
import asyncio
import contextlib
import random
import shutil
import sys
import tempfile
from collections import Counter
from collections.abc import Coroutine
from pathlib import Path

from benchmarks.crash import bank, desks, havoc, programs, tally
from benchmarks.crash.authenticator import Authenticator
from benchmarks.crash.books import Resolvers, Trail
from benchmarks.crash.mcp_clients import McpClients
from benchmarks.crash.people import SETTINGS, People
from benchmarks.crash.platforms import ImpatientSlack
from tests.support.loopback import hosting
from tests.support.postgres import Postgres
from tests.support.proxy import Proxy
from tests.support.stage import ADMIN, Stage

CROWD = [(platform, pays) for platform in ("telegram", "slack") for pays in (True, True, True, False, False, False)]
SECONDS_TO_SETTLE = 120
"""After the last kill. A message that has no answer by then is lost. The unknown outcomes then get as long again."""
_HERE = Path(__file__).parent


async def measure(
    folder: Path, database: Postgres | None, blows: Counter[str], replicas: int, seed: int
) -> tuple[dict[str, int], dict[str, int]]:
    stage = Stage(folder)
    stage.slack = ImpatientSlack()
    stage.model.latency = 0.05
    async with contextlib.AsyncExitStack() as stack, stage.serving():
        stage.add_slack()
        # The path makes the bot run from this tree, whichever one is installed.
        stage.env |= {"BOT_POLICY": str(_HERE / "policy.toml"), "PYTHONPATH": str(_HERE.parents[1])}
        stage.env |= SETTINGS | programs.SETTINGS | bank.SETTINGS
        rest_bank = bank.Bank(Path(stage.env["LEDGER_FILE"]), random.Random(seed))
        rest_bank.describe(folder, await stack.enter_async_context(hosting(rest_bank.routes())))
        if url := database and database.create_database():
            stage.env["DATABASE_URL"] = url
        proxies = [await stack.enter_async_context(Proxy(url)) if url else None for _ in range(replicas)]
        bots = [havoc.Replica(stage, number, proxy) for number, proxy in enumerate(proxies)]
        for bot in bots:
            stack.push_async_callback(bot.kill)
        async with asyncio.TaskGroup() as tasks:  # An error in any of them ends the run at once.
            record, load = await _make_load(stage, rest_bank, [bot.address for bot in bots], seed)
            asking = list(map(tasks.create_task, load))
            resolving = tasks.create_task(record.resolvers.keep_resolving())
            await asyncio.gather(*(bot.start() for bot in bots))
            if database:
                await havoc.harass_replicas(stage, bots, database, blows, random.Random(seed))
            else:
                await havoc.kill_single_process(stage, bots[0], blows[havoc.KILL], random.Random(seed))
            record.people.leaving = True
            await asyncio.wait(asking, timeout=SECONDS_TO_SETTLE)
            trail = await Trail.once_closed(stage, SECONDS_TO_SETTLE)
            for task in (*asking, resolving):
                task.cancel()
        for bot in bots:
            bot.check()
    for name, lines in {"actions": record.actions, "mcp_calls": record.mcp_calls, "trail": trail.entries}.items():
        (folder / f"{name}.log").write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
    return dict(blows) | tally.facts(record, trail), tally.failures(record, trail)


async def _make_load(
    stage: Stage, rest_bank: bank.Bank, addresses: list[str], seed: int
) -> tuple[tally.Record, list[Coroutine[None, None, None]]]:
    """Returns what the load will note down, and those who make it until the people leave."""
    people = People(stage, random.Random(seed))
    authenticator = await Authenticator.enrol(stage, people, desks.APPROVERS[desks.CODED])
    balancer = programs.Replicas(addresses, random.Random(seed))
    clients = programs.Programs(people, balancer, random.Random(seed))
    agents = McpClients(people, balancer, random.Random(seed))
    office = desks.Desks(stage, people, authenticator, random.Random(seed))
    resolvers = Resolvers(people, [ADMIN, *desks.APPROVERS.values()], authenticator)
    load = [
        *(people.keep_asking(platform, pays) for platform, pays in CROWD),
        *(agents.keep_calling(with_cards) for with_cards in (True, False)),
        *(clients.keep_asking(with_cards) for with_cards in (True, True, False)),
        *(office.keep_paying(desk) for desk in (desks.WAIVED, *desks.APPROVERS)),
    ]
    record = tally.Record(stage, people, clients.actions, agents.calls, office.payments, rest_bank, resolvers)
    return record, load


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
        print(f"{count:>12}  {name}")
    had_load = all(facts[name] for name in tally.MUST_HAPPEN)
    if any(failures.values()) or not had_load:
        print(f"FAILED. The ledger, the trail and the logs are in {folder}")
        return 1
    shutil.rmtree(folder)
    return 0


if __name__ == "__main__":
    sys.exit(main())
