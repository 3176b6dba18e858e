"""Resolving the unknown outcomes from the ledger, and reading the audit trail as a controller would."""

import asyncio
import csv
import io
import json
import time
from collections import Counter
from dataclasses import dataclass
from decimal import Decimal

from benchmarks.crash.authenticator import Authenticator
from benchmarks.crash.people import People
from benchmarks.crash.platforms import PAYEE, Shown
from tests.support.stage import Stage

_SECONDS_TO_CHECK = 20
"""How long a look at the bank's statement takes. It outlasts a pause, after which a replica may yet pay."""
_OPEN = ("unknown", "waiting", "ready", "running")


class Resolvers:
    """The approvers who press "It happened" or "It did not", while the faults go on."""

    def __init__(self, people: People, users: list[int], authenticator: Authenticator) -> None:
        self.asked_about: set[str] = set()
        """The payees whose card has asked whether the payment happened."""
        self._people, self._users, self._authenticator = people, users, authenticator

    async def keep_resolving(self) -> None:
        async with asyncio.TaskGroup() as tasks:
            while True:
                for user in self._users:
                    for card in self._people.screens.shown(user):
                        payee = card.button("happened") and PAYEE.findall(card.text)[0]
                        if payee and payee not in self.asked_about:
                            self.asked_about.add(payee)
                            tasks.create_task(self._resolve(user, card, payee))
                await asyncio.sleep(2)

    async def _resolve(self, user: int, card: Shown, payee: str) -> None:
        await asyncio.sleep(_SECONDS_TO_CHECK)
        label = "happened" if self._people.has_paid(payee) else "did not"
        if user == self._authenticator.user:
            await self._authenticator.press_until(lambda copy: not copy.buttons, payee, label)
        else:
            await self._people.press(user, card, label)


@dataclass(frozen=True)
class Trail:
    """What `countersign audit` says."""

    calls: list[dict[str, str]]
    entries: list[dict[str, object]]
    is_whole: bool

    @classmethod
    async def once_closed(cls, stage: Stage, most_seconds: float) -> "Trail":
        """Read it when no call is open, or else after that time."""
        give_up_at = time.monotonic() + most_seconds
        while _count_open(calls := await _read_calls(stage)) and time.monotonic() < give_up_at:  # noqa: ASYNC110
            await asyncio.sleep(10)
        _, lines = await stage.run("audit", "--json")
        status, _ = await stage.run("audit", "--verify")
        return cls(calls, list(map(json.loads, lines.splitlines())), status == 0)

    @property
    def open_calls(self) -> int:
        return _count_open(self.calls)

    def done(self) -> Counter[str]:
        """The payments that it counts as done, worded as the ledger's lines."""
        payments = (call for call in self.calls if call["outcome"] == "done" and call["amount"])
        return Counter(
            f"paid {json.loads(p['arguments'])['payee']} {int(Decimal(p['amount']) * 100)}" for p in payments
        )

    def entries_by_call(self, events: list[str]) -> Counter[object]:
        """How many entries of these events each call has."""
        return Counter(entry["call"] for entry in self.entries if entry["event"] in events)


async def _read_calls(stage: Stage) -> list[dict[str, str]]:
    _, rows = await stage.run("audit", "--csv")
    return list(csv.DictReader(io.StringIO(rows)))


def _count_open(calls: list[dict[str, str]]) -> int:
    return sum(call["outcome"] in _OPEN for call in calls)
