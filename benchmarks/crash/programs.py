"""The load from programs: each asks for an action, and then two of its processes race to start it."""

import asyncio
import contextlib
import itertools
import random
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import aiohttp

from benchmarks.crash.people import ADMIN_CHATS, People
from benchmarks.crash.platforms import until
from tests.support.program import KEY
from tests.support.stage import STRANGER

SETTINGS = {"BOT_API_KEYS": f"deploy:{KEY}", "BOT_LISTEN": "127.0.0.1:1"}
"""Keys need an address. Each replica is given its own."""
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


@dataclass(frozen=True)
class Replicas:
    """The bot as a program meets it: behind a load balancer."""

    addresses: list[str]
    chance: random.Random

    async def send(
        self, method: str, path: str, body: Callable[[], object], headers: dict[str, str]
    ) -> tuple[int, Any]:
        """Send to any replica, until one answers. `body` makes the body of each try."""
        headers = headers | {"Authorization": f"Bearer {KEY}"}
        while True:
            url = f"http://{self.chance.choice(self.addresses)}{path}"
            with contextlib.suppress(aiohttp.ClientError, TimeoutError):
                async with aiohttp.request(method, url, json=body(), headers=headers, timeout=_PATIENCE) as response:
                    if response.status != 503:
                        return response.status, await response.json()
            await asyncio.sleep(0.1)


async def decide(people: People, payee: str, approves: Callable[[], bool], chance: random.Random) -> None:
    """Once every admin has the card, a stranger presses Approve, and then one admin decides."""
    await until(lambda: all(people.screens.cards(payee, chat) for chat in ADMIN_CHATS.values()))
    await people.vote(payee, STRANGER, "approve")
    await people.vote(payee, chance.choice(list(ADMIN_CHATS)), "approve" if approves() else "deny")


class Programs:
    def __init__(self, people: People, replicas: Replicas, chance: random.Random) -> None:
        self.actions: list[Action] = []
        self._people, self._replicas, self._chance = people, replicas, chance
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
        def approves() -> bool:
            action.approved = self._chance.random() < 0.7 and not action.permits
            return action.approved

        await decide(self._people, action.name, approves, self._chance)

    async def _act(self, action: Action, path: str, process: str) -> None:
        """It tries to start all along, and not only once it has read that it may.

        Its last try comes after it has read that the action has moved on. An earlier try that timed out may have
        been what started it, and only the same key again can learn that.
        """
        state = "waiting"
        while (await self._send("POST", f"{path}/start", once=process))[0] != 200:
            if state not in ("waiting", "ready"):
                return
            state = (await self._send("GET", f"{path}?wait=1"))[1]["state"]
        action.permits += 1
        await asyncio.sleep(self._chance.uniform(0, 0.4))
        await self._send("POST", f"{path}/finish", {"state": "done"})

    async def _send(self, method: str, path: str, body: object = None, once: str = "") -> tuple[int, Any]:
        return await self._replicas.send(method, f"/v1/requests{path}", lambda: body, {"Idempotency-Key": once})
