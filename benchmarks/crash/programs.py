"""The load from programs: each asks for an action, and then two of its processes race to start it."""

import asyncio
import contextlib
import itertools
import random
from dataclasses import dataclass, field
from typing import Any

import aiohttp

from benchmarks.crash.people import People
from benchmarks.crash.platforms import until
from tests.support.program import KEY
from tests.support.stage import ADMIN, SECOND_ADMIN, SLACK_ADMIN, STRANGER

SETTINGS = {"BOT_API_KEYS": f"deploy:{KEY}", "BOT_POLICY": "policy.toml"}
POLICY = 'rule = [{ name = "no card", actions = ["restart"], approve = 0, exposed = 0 }]'
"""Cards queue behind the platforms' rate limits, so most kills would miss a start if every action needed one."""
_PATIENCE = aiohttp.ClientTimeout(total=5)


@dataclass
class Action:
    name: str
    has_card: bool
    ids: set[str] = field(default_factory=set)
    approved: bool = False
    permits: int = 0
    """How many processes were told to go ahead."""
    ended: bool = False


class Programs:
    def __init__(self, people: People, addresses: list[str], chance: random.Random) -> None:
        self.actions: list[Action] = []
        self._people, self._addresses, self._chance = people, addresses, chance
        self._numbers = itertools.count(1)

    async def keep_asking(self, with_cards: bool) -> None:
        while not self._people.leaving:
            self.actions.append(action := Action(f"Payee{next(self._numbers)}x", with_cards, approved=not with_cards))
            body = {"action": "ledger_pay" if with_cards else "restart", "arguments": {"payee": action.name}}
            for _ in range(2):
                action.ids.add((await self._send("POST", "", body, once=action.name))[1]["id"])
            path = f"/{min(action.ids)}"
            rivals = (self._act(action, path, process) for process in ("one", "two"))
            await asyncio.gather(*rivals, *([self._decide(action)] if with_cards else []))
            action.ended = True

    async def _decide(self, action: Action) -> None:
        voter = self._chance.choice([ADMIN, SECOND_ADMIN, SLACK_ADMIN])
        chats = ADMIN, SECOND_ADMIN, f"D{SLACK_ADMIN}"
        await until(lambda: all(self._people.screens.cards(action.name, chat) for chat in chats))
        await self._people.vote(action.name, STRANGER, "approve")
        action.approved = self._chance.random() < 0.7 and not action.permits
        await self._people.vote(action.name, voter, "approve" if action.approved else "deny")

    async def _act(self, action: Action, path: str, process: str) -> None:
        """It tries to start all along, and not only once it has read that it may."""
        state = "waiting"
        while state in ("waiting", "ready"):
            if (await self._send("POST", f"{path}/start", once=process))[0] == 200:
                action.permits += 1
                await asyncio.sleep(self._chance.uniform(0, 0.4))
                await self._send("POST", f"{path}/finish", {"state": "done"})
            state = (await self._send("GET", f"{path}?wait=1"))[1]["state"]

    async def _send(self, method: str, path: str, body: object = None, once: str = "") -> tuple[int, Any]:
        """To any replica, until one answers."""
        headers = {"Authorization": f"Bearer {KEY}", "Idempotency-Key": once}
        while True:
            url = f"http://{self._chance.choice(self._addresses)}/v1/requests{path}"
            with contextlib.suppress(aiohttp.ClientError, TimeoutError):
                async with aiohttp.request(method, url, json=body, headers=headers, timeout=_PATIENCE) as response:
                    if response.status != 503:
                        return response.status, await response.json()
            await asyncio.sleep(0.1)
