"""python -m benchmarks.groups [--members 1000] [--seconds 60] [--private-cards]: what following a user group costs.

Ten requests wait for a role that is a Slack user group. Five times a second one member is replaced by another, and
Slack says so. Meanwhile people say hello to a real process, on Telegram and on Slack in turn.
"""

import argparse
import asyncio
import itertools
import os
import statistics
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from tests.support.fake_slack import JOINED
from tests.support.stage import USER, Stage, pay

_GROUP = "S0614TZR7"
_WAITING = 10
_ALLOWED_A_MINUTE = {"usergroups.users.list": 20, "users.list": 20, "users.info": 100}
"""By the tier of each method in Slack's reference."""


class _TimedCalls(list):
    """The test server's list of calls, which also notes when each came."""

    def __init__(self) -> None:
        self.times: dict[str, list[float]] = {}

    def append(self, call: tuple[str, dict]) -> None:
        self.times.setdefault(call[0], []).append(time.monotonic())

    def most_in_a_minute(self, method: str) -> int:
        times = self.times.get(method, [])
        return max((sum(start <= at < start + 60 for at in times) for start in times), default=0)


async def hello(stage: Stage, person: int) -> None:
    if person % 2:
        await stage.ask(user=person)
        return
    user = f"UHI{person % 20}"  # Each new person on Slack would add a request for their name.
    question = stage.model.question()
    await stage.slack.say(user, question.text)
    await stage.until(lambda: question.answer in stage.shown(f"D{user}"), "an answer on Slack", 300)


async def hellos(stage: Stage, people: Iterator[int], seconds: float) -> str:
    """How long people wait for an answer, one after another."""
    waits = []
    end = time.monotonic() + seconds
    while (began := time.monotonic()) < end:
        await hello(stage, next(people))
        waits.append(time.monotonic() - began)
        await asyncio.sleep(0.2)
    return f"median {statistics.median(waits):.2f} s, worst {max(waits):.2f} s, of {len(waits)}"


async def replace_members(stage: Stage) -> None:
    for number in itertools.count():
        await stage.slack.set_members(_GROUP, *stage.slack.groups[_GROUP][1:], f"UNEW{number}")
        await asyncio.sleep(0.2)


async def measure(stage: Stage, calls: _TimedCalls, seconds: float) -> None:
    await stage.until(lambda: stage.telegram.polls and stage.slack.sockets, "the start", 60)
    stage.telegram.say(USER, stage.model.question([pay(f"payee{number}") for number in range(_WAITING)]).text)
    await stage.sees(USER, f"payee{_WAITING - 1}")
    people = itertools.count(50_000)
    print(f"A hello with no changes: {await hellos(stage, people, seconds / 4)}")
    changes = asyncio.create_task(replace_members(stage))
    print(f"A hello during changes: {await hellos(stage, people, seconds)}")
    changes.cancel()
    for method, allowed in _ALLOWED_A_MINUTE.items():
        print(f"{method}: at most {calls.most_in_a_minute(method)} in a minute, of {allowed} allowed")


async def with_bot(members: int, seconds: float, private_cards: bool) -> None:
    with tempfile.TemporaryDirectory() as folder:
        async with Stage(Path(folder)).serving() as stage:
            stage.add_slack()
            stage.slack.calls = calls = _TimedCalls()
            stage.slack.groups[_GROUP] = [f"U{number}" for number in range(members)]
            policy = stage.folder / "policy.toml"
            rule = '[[rule]]\nname = "payments"\ntools = ["ledger_pay"]\napprove = { finance = 2 }\n'
            chat = "" if private_cards else f'chat = "slack:{JOINED}"\n'
            policy.write_text(f'[roles]\nfinance = ["slack:{_GROUP}"]\n{rule}{chat}')
            stage.env |= {"BOT_POLICY": str(policy), "BOT_ALLOWED": "telegram:*,slack:*"}
            process = await stage.spawn(stderr=asyncio.subprocess.DEVNULL)
            try:
                await measure(stage, calls, seconds)
            finally:
                process.kill()
                await process.wait()


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.groups", description=__doc__)
    parser.add_argument("--members", type=int, default=1000)
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--private-cards", action="store_true", help="a card for each member, and none in a channel")
    arguments = parser.parse_args()
    asyncio.run(with_bot(arguments.members, arguments.seconds, arguments.private_cards))
    print(f"load average: {os.getloadavg()[0]:.1f}")


if __name__ == "__main__":
    main()
