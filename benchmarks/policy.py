"""python -m benchmarks.policy [--size N] [--postgres]: the policy's figures in docs/explanation/performance.md."""

import argparse
import asyncio
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from decimal import Decimal
from functools import partial
from pathlib import Path

from bot.core.call import Call, CallState, Origin
from bot.core.records import Person, route_to
from bot.gate import reload
from bot.gate.gate import Gate
from bot.gate.policies import Policies
from bot.policy.verdict import judge
from bot.settings.config import Config
from bot.store import audit, limits
from bot.store.base import Store, Transaction
from bot.store.connect import open_store
from tests.gate.samples import ADMIN, ROLES, SAM, TOOLS, limit, rule
from tests.support.postgres import Postgres
from tools._host import Catalogue, Toolbox

RULES, VERDICTS, BATCH, DAY = 200, 2000, 1000, 86_400
# Every rule is about the one tool and the one role, and only the last matches: all the conditions are evaluated.
POLICY = (
    ROLES
    + "".join(
        rule(f"band {n}", 'by = ["support"]', f"when = \"args.cents <= {n} && args.order != 'X'\"", "approve = 1")
        for n in range(1, RULES + 1)
    )
    + limit("a day", 'sum = "args.cents"', 'per = "user"', "max = 1", "approve = { finance = 2 }")
)
CALL = Call(
    id="c",
    origin=Origin("turn", "t", route_to(SAM), Person(SAM, "Sam")),
    tool="refund",
    arguments=json.dumps(TOOLS["refund"].validate({"order": "A-10001", "cents": RULES})),
    state=CallState.READY,
)


def count_calls(counter: str, began: float, size: int, first: int, tx: Transaction) -> None:
    """The rows that calls of one cent leave behind, spread over the 12 hours before `began`."""
    numbers = range(first, min(first + BATCH, size))
    rows = [(counter, SAM, began - DAY / 2 * (1 - n / size), str(n + 1)) for n in numbers]
    tx.run(f"INSERT INTO totals VALUES {', '.join(['(?, ?, ?, ?)'] * len(rows))}", *(v for row in rows for v in row))


def add_entries(count: int, tx: Transaction) -> None:
    for _ in range(count):
        audit.record(tx, "requested", CALL, SAM, arguments=json.loads(CALL.arguments))


def one_verdict(gate: Gate, tx: Transaction) -> float:
    """Milliseconds, with the reads of the policy's digest and of the total."""
    began = time.perf_counter()
    verdict = judge(CALL, gate.policy(tx), gate.facts(tx, CALL))
    took = time.perf_counter() - began
    assert (verdict.rule, verdict.limits_exceeded) == (f"band {RULES}", ("a day",))
    return took * 1000


async def verdicts(store: Store, gate: Gate, size: int) -> None:
    counter, began = gate.policies.at_start.file.limit[0].counter, time.time()
    for first in range(0, size, BATCH):
        await store.transact(partial(count_calls, counter, began, size, first))
    total = await store.transact(lambda tx: limits.total(tx, CALL.id, counter, [SAM], DAY))
    assert total.started == Decimal(size)
    times = [await store.transact(partial(one_verdict, gate)) for _ in range(VERDICTS)]
    median, slow = statistics.median(times), statistics.quantiles(times, n=100)[-1]
    print(
        f"A verdict with {RULES} rules and {size:,} counted calls: median {median:.2f} ms, 99th centile {slow:.2f} ms"
    )


async def verify(store: Store, settings: dict[str, str], size: int) -> None:
    entries = await store.transact(lambda tx: tx.value("SELECT COUNT(*) FROM audit"))
    for wanted in (size // 100, size // 10, size):
        while more := min(BATCH, wanted - entries):
            await store.transact(partial(add_entries, more))
            entries += more
        seconds, megabytes = await asyncio.to_thread(run_verify, settings, entries)
        print(f"audit --verify of {entries:,} entries: {seconds:.1f} s, at most {megabytes:.0f} MB resident")


def run_verify(settings: dict[str, str], entries: int) -> tuple[float, float]:
    """A child's own peak is read from /proc, as getrusage would count what it had from its parent."""
    command, began, peak = [sys.executable, "-m", "bot", "audit", "--verify"], time.monotonic(), 0
    environment = {"PATH": os.environ["PATH"]} | settings
    with subprocess.Popen(command, env=environment, cwd=settings["BOT_DATA_DIR"], stdout=subprocess.PIPE) as process:
        while process.poll() is None:
            status = Path(f"/proc/{process.pid}/status").read_text().splitlines()
            peak = next((int(line.split()[1]) for line in status if line.startswith("VmHWM")), peak)
            time.sleep(0.02)
        assert process.returncode == 0
        assert f"Entries: {entries}.".encode() in process.stdout.read()
    return time.monotonic() - began, peak / 1024


async def measure(folder: Path, database: dict[str, str], size: int) -> None:
    (folder / "policy.toml").write_text(POLICY)
    settings = {"BOT_DATA_DIR": str(folder), "BOT_ADMINS": ADMIN, "BOT_POLICY": str(folder / "policy.toml")} | database
    config, toolbox = Config.load(settings), Toolbox(Catalogue(TOOLS, {}))
    gate = Gate(Policies(config.chat, ["telegram"], toolbox), toolbox, config.redact)
    async with open_store(config.process) as store:
        began = time.perf_counter()
        await reload.at_start(store, gate)
        print(f"Reading and checking {RULES} rules: {time.perf_counter() - began:.2f} s")
        await verdicts(store, gate, size)
        await verify(store, settings, size)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.policy")
    parser.add_argument("--size", type=int, default=1_000_000, help="counted calls, and audit entries")
    parser.add_argument("--postgres", action="store_true", help="on a throw-away server, in place of SQLite")
    arguments = parser.parse_args()
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        database = {"DATABASE_URL": stack.enter_context(Postgres()).create_database()} if arguments.postgres else {}
        asyncio.run(measure(folder, database, arguments.size))


if __name__ == "__main__":
    main()
