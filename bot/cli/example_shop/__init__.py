"""`countersign example-shop`: the tutorial's made-up shop, with a REST API on this machine."""

import asyncio
from argparse import Namespace
from dataclasses import asdict, dataclass
from importlib.resources import files
from pathlib import Path

from aiohttp import web
from pydantic import BaseModel, PositiveInt, ValidationError

from tools._host import SettingError

TOKEN = "example-shop-token"
DOCUMENT = "shop.yaml"


@dataclass
class Order:
    customer: str
    total: int
    refunded: int = 0


class Refund(BaseModel):
    cents: PositiveInt


class Shop:
    """Its orders are kept in memory, so each start is afresh."""

    def __init__(self) -> None:
        self._orders = {
            "A-1001": Order("Kestrel Cafe", 12_000),
            "A-1002": Order("Heron Books", 4_000),
            "A-1003": Order("Plover Cycles", 30_000),
        }
        self._receipts: dict[str, dict[str, int]] = {}
        """By idempotency key."""

    def routes(self) -> list[web.RouteDef]:
        return [web.get("/orders/{order}", self._show), web.post("/orders/{order}/refunds", self._refund)]

    async def _show(self, request: web.Request) -> web.Response:
        return web.json_response(asdict(self._order(request)))

    async def _refund(self, request: web.Request) -> web.Response:
        order = self._order(request)
        try:
            cents = Refund.model_validate_json(await request.read()).cents
        except ValidationError:
            raise web.HTTPUnprocessableEntity(text="Send cents, as a whole number from 1 up.") from None
        key = request.headers.get("Idempotency-Key")
        if key in self._receipts:
            return web.json_response(self._receipts[key], status=201)
        if cents > order.total - order.refunded:
            raise web.HTTPUnprocessableEntity(text=f"Only {order.total - order.refunded} cents are left to refund.")
        order.refunded += cents
        receipt = {"refunded": cents, "left": order.total - order.refunded}
        if key:
            self._receipts[key] = receipt
        return web.json_response(receipt, status=201)

    def _order(self, request: web.Request) -> Order:
        if request.headers.get("Authorization") != f"Bearer {TOKEN}":
            raise web.HTTPUnauthorized(text="The token is wrong.")
        if request.match_info["order"] not in self._orders:
            raise web.HTTPNotFound(text=f"There is no such order. Try {', '.join(self._orders)}.")
        return self._orders[request.match_info["order"]]


async def run(arguments: Namespace) -> int:
    _save_document()
    app = web.Application()
    app.add_routes(Shop().routes())
    runner = web.AppRunner(app, access_log=None)
    await runner.setup()
    try:
        try:
            await web.TCPSite(runner, "127.0.0.1", arguments.port).start()
        except (OSError, OverflowError):
            raise SettingError(f"port {arguments.port} is taken or not allowed; choose another with --port") from None
        print(f"The shop is at http://127.0.0.1:{runner.addresses[0][1]}, and {DOCUMENT} describes it.", flush=True)
        await asyncio.Event().wait()
    finally:
        await runner.cleanup()
    return 0


def _save_document() -> None:
    """Put the shop's OpenAPI document in the working directory, but never in the place of another."""
    text = files(__name__).joinpath(DOCUMENT).read_bytes()
    path = Path(DOCUMENT)
    try:
        if not path.exists():
            path.write_bytes(text)
        elif path.read_bytes() != text:
            raise SettingError(f"this folder has another {DOCUMENT}; move it, or use another folder")
    except OSError as error:
        raise SettingError(f"{DOCUMENT} cannot be saved here ({error.strerror})") from None
