"""python -m benchmarks.stress [--times 10] [--postgres] [CASE ...]"""

import argparse
import asyncio
import contextlib
import sys
import tempfile
from pathlib import Path

from benchmarks.stress import chats, database, gate, groups, oversight
from benchmarks.stress.scene import Case, Scene
from tests.support.postgres import Postgres
from tests.support.stage import Stage

ON_ANY: tuple[Case, ...] = (*chats.CASES, *gate.CASES, *groups.CASES, *oversight.CASES)


async def measure(case: Case, times: int, server: Postgres | None) -> str:
    async with contextlib.AsyncExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        stage = await stack.enter_async_context(Stage(folder).serving())
        scene = Scene(stage, stack, times, server.create_database() if server else "")
        await case(scene)
        figures = f"longest of {len(scene.waits):3} waits {max(scene.waits):5.2f} s, up to {scene.peak / 1e6:.0f} MB"
        return "; ".join([figures, *scene.remarks])


def main() -> None:
    cases = {case.__name__: case for case in (*ON_ANY, *database.CASES)}
    parser = argparse.ArgumentParser(prog="python -m benchmarks.stress", description=sys.modules[__package__].__doc__)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=", ".join(cases))
    parser.add_argument("--times", type=int, default=1, help="multiplies each load that is not at its limit already")
    parser.add_argument("--postgres", action="store_true")
    arguments = parser.parse_args()
    for name in arguments.cases:
        if name not in cases:
            parser.error(f"there is no case {name}")
        if cases[name] in database.CASES and not arguments.postgres:
            parser.error(f"{name} needs --postgres")
    chosen = [cases[name] for name in arguments.cases] or [*ON_ANY, *(database.CASES if arguments.postgres else ())]
    with Postgres() if arguments.postgres else contextlib.nullcontext() as server:
        for case in chosen:
            print(f"{case.__name__:<32}{asyncio.run(measure(case, arguments.times, server))}", flush=True)


if __name__ == "__main__":
    main()
