"""python -m benchmarks.hook [--commands 50]: how long `countersign hook` delays a command that a rule permits.

The hook and the bot are real processes, on loopback and SQLite. Each run of the hook is paired with a start of Python
that does nothing, so that the ratio holds on a slower or busier machine.
"""

import argparse
import asyncio
import json
import statistics
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.crash.havoc import Replica
from tests.support.program import Program
from tests.support.stage import COMMAND, Stage

TARGET = 0.3
"""Seconds."""
POLICY = """
[[rule]]
name = "reading"
actions = ["shell"]
when = "args.words.size() > 1 && args.words[0] == 'git' && args.words[1] == 'status'"
approve = 0
exposed = 0
"""
EVENT = {"hook_event_name": "PreToolUse", "cwd": "/srv", "tool_name": "Bash", "tool_input": {"command": "git status"}}
SUBJECTS = {"Python alone": (sys.executable, "-c", "input()"), "countersign hook": (*COMMAND, "hook")}


async def seconds_for(command: tuple[str, ...], stage: Stage) -> float:
    began = time.perf_counter()
    process = await asyncio.create_subprocess_exec(
        *command, stdin=asyncio.subprocess.PIPE, env=stage.command_environment(), cwd=stage.folder
    )
    await process.communicate(json.dumps(EVENT).encode())
    if process.returncode:
        raise RuntimeError("the command was not permitted")
    return time.perf_counter() - began


async def measure(folder: Path, commands: int) -> dict[str, list[float]]:
    stage = Stage(folder)
    times: dict[str, list[float]] = {name: [] for name in SUBJECTS}
    async with stage.serving():
        Program(stage).under_policy(POLICY)
        bot = Replica(stage, 0, proxy=None)
        stage.env |= {"COUNTERSIGN_URL": f"http://{bot.address}", "PYTHONPATH": str(Path(__file__).parents[1])}
        try:
            await bot.start()
            for _ in range(commands):
                for name, command in SUBJECTS.items():
                    times[name].append(await seconds_for(command, stage))
        finally:
            await bot.kill()
    return times


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.hook", description=__doc__)
    parser.add_argument("--commands", type=int, default=50)
    with tempfile.TemporaryDirectory() as folder:
        times = asyncio.run(measure(Path(folder), parser.parse_args().commands))
    medians = {name: statistics.median(seconds) for name, seconds in times.items()}
    for name, seconds in times.items():
        ratio = medians[name] / medians["Python alone"]
        print(f"{name:<17} median {medians[name]:.3f} s, longest {max(seconds):.3f} s, {ratio:.1f} times Python alone")
    return int(medians["countersign hook"] >= TARGET)


if __name__ == "__main__":
    sys.exit(main())
