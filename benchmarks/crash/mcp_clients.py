"""The load from MCP clients: each has the bot make a payment, and repeats its call until it gets an answer."""

import asyncio
import itertools
import random
import re
import time
from dataclasses import dataclass, field

from benchmarks.crash.people import Payment, People
from benchmarks.crash.programs import Replicas, decide

WITHOUT_CARD = 1
"""The amount that the policy lets through."""
_HEADERS = {"Accept": "application/json, text/event-stream", "MCP-Protocol-Version": "2025-11-25"}


@dataclass
class McpCall(Payment):
    outcome: str = ""
    """What its client was told in the end."""
    sent_at: list[str] = field(default_factory=list)
    """When each request was sent, to hold against the replicas' logs."""


class McpClients:
    def __init__(self, people: People, replicas: Replicas, chance: random.Random) -> None:
        self.calls: list[McpCall] = []
        self._people = people
        self._replicas = replicas
        self._chance = chance
        self._numbers = itertools.count(1_000_000)

    async def keep_calling(self, with_cards: bool) -> None:
        while not self._people.leaving:
            amount = 4200 if with_cards else WITHOUT_CARD
            call = McpCall(f"Payee{next(self._numbers)}x", amount, approved=not with_cards)
            self.calls.append(call)
            await asyncio.gather(self._call(call), *([self._decide(call)] if with_cards else []))

    async def _decide(self, call: McpCall) -> None:
        def approves() -> bool:
            call.approved = self._chance.random() < 0.7 and not self._people.has_paid(call.payee)
            return call.approved

        await decide(self._people, call.payee, approves, self._chance)

    async def _call(self, call: McpCall) -> None:
        """Told to ask later, it does that or makes the same call again, as a model might."""
        seconds = round(self._chance.uniform(0, 0.4), 2)
        payment = "ledger_pay", {"payee": call.payee, "amount": call.amount, "seconds": seconds}
        told = await self._send(call, *payment)
        while request := re.search(r"check_request with the id (\w+)", told):
            told = await self._send(call, *self._chance.choice([payment, ("check_request", {"id": request[1]})]))
        call.outcome = told

    async def _send(self, call: McpCall, tool: str, arguments: dict[str, object]) -> str:
        def message() -> object:
            call.sent_at.append(time.strftime("%T", time.gmtime()))
            params = {"name": tool, "arguments": arguments}
            return {"jsonrpc": "2.0", "id": next(self._numbers), "method": "tools/call", "params": params}

        while True:
            _, answer = await self._replicas.send("POST", "/mcp?wait=1", message, _HEADERS)
            told: str = answer["result"]["content"][0]["text"]
            if "store does not answer" not in told:
                return told
