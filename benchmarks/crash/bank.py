"""A bank with a REST API, which refuses some payments and loses the answer to others."""

import asyncio
import json
import random
from collections import defaultdict
from enum import Enum, auto
from pathlib import Path

from aiohttp import web

SETTINGS = {"BOT_APIS": "apis.toml"}
PLAIN, IDEMPOTENT = "bank__pay", "keyed_bank__pay"
"""The tools that it becomes. The second sends an idempotency key, which the bank honours."""
_KEY = "Idempotency-Key"
_PROPERTIES = {"payee": {"type": "string"}, "amount": {"type": "integer"}, "desk": {"type": "string"}}
_BODY = {"type": "object", "required": list(_PROPERTIES), "properties": _PROPERTIES}
_OPERATION = {
    "operationId": "pay",
    "requestBody": {"required": True, "content": {"application/json": {"schema": _BODY}}},
}


class Mood(Enum):
    PAYS = auto()
    REFUSES = auto()
    PAYS_AND_FAILS = auto()
    PAYS_AND_HANGS_UP = auto()
    ONLY_FAILS = auto()


_MOODS = {Mood.PAYS: 16, Mood.REFUSES: 1, Mood.PAYS_AND_FAILS: 1, Mood.PAYS_AND_HANGS_UP: 1, Mood.ONLY_FAILS: 1}


class Bank:
    """It writes to the same ledger as the payment tool."""

    def __init__(self, ledger: Path, chance: random.Random) -> None:
        self.keys: dict[str, list[str]] = defaultdict(list)
        """For each payee, the key of each request, or "" if it had none."""
        self._ledger, self._chance = ledger, chance
        self._statuses: dict[str, int] = {}

    def routes(self) -> list[web.RouteDef]:
        return [web.post("/payments", self._pay)]

    @staticmethod
    def describe(folder: Path, url: str) -> None:
        document = {"openapi": "3.0.3", "paths": {"/payments": {"post": _OPERATION}}}
        (folder / "bank.json").write_text(json.dumps(document), encoding="utf-8")
        keys = f'openapi = "bank.json"\nurl = "{url}"\noperations = ["pay"]\n'
        tables = f'[bank]\n{keys}\n[keyed_bank]\n{keys}idempotency_header = "{_KEY}"\n'
        (folder / SETTINGS["BOT_APIS"]).write_text(tables, encoding="utf-8")

    async def _pay(self, request: web.Request) -> web.Response:
        try:
            payment, key = await request.json(), request.headers.get(_KEY, "")
        except ConnectionError:  # The bot was killed while it sent the request.
            return web.Response(status=400)
        self.keys[payment["payee"]].append(key)
        if key and key in self._statuses:
            return web.json_response({}, status=self._statuses[key])
        (mood,) = self._chance.choices(list(_MOODS), list(_MOODS.values()))
        if mood is Mood.ONLY_FAILS:
            return web.json_response({}, status=500)
        status = self._statuses[key] = 402 if mood is Mood.REFUSES else 200
        if mood is not Mood.REFUSES:
            with self._ledger.open("a", encoding="utf-8") as ledger:
                ledger.write(f"paid {payment['payee']} {payment['amount']}\n")
        await asyncio.sleep(self._chance.uniform(0, 0.6))
        if mood is Mood.PAYS_AND_HANGS_UP and request.transport:
            request.transport.close()
        return web.json_response({}, status=500 if mood is Mood.PAYS_AND_FAILS else status)
