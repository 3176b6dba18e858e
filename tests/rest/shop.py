"""An API that notes each request and answers as it is told, and the files that describe it."""

import asyncio
import json
from types import SimpleNamespace

from aiohttp import web

from tools._host import Context, load_apis

TOKEN = "k3y/with+signs=0123456789"
STRING, INTEGER = {"type": "string"}, {"type": "integer"}


def ref(name):
    return {"$ref": f"#/components/schemas/{name}"}


def thing(*required, **properties):
    return {"type": "object", "required": list(required), "properties": properties}


def body(schema, media="application/json", **more):
    return {"requestBody": {"required": True, "content": {media: {"schema": schema, **more}}}}


def parameter(name, schema=STRING, place="query", **more):
    return {"name": name, "in": place, "schema": schema, **more}


PATHS = {
    "/orders/{order}": {
        "parameters": [parameter("order", place="path", required=True)],
        "get": {"operationId": "getOrder", "summary": "Show an order."},
        "put": {"operationId": "putOrder"},
        "delete": {"operationId": "eraseOrder"},
    },
    "/orders/export": {"get": {"operationId": "exportOrders"}},
    "/orders/{order}/refunds": {"post": {"operationId": "createRefund"} | body(thing("cents", cents=INTEGER))},
}
REFUND = {"order": "A-1", "cents": 12900}


def says(status=200, text="{}", **headers):
    async def answer(request):
        return web.Response(status=status, text=text, headers={k.replace("_", "-"): v for k, v in headers.items()})

    return answer


async def drops(request):
    request.transport.close()
    return web.Response()


async def hangs(request):
    await asyncio.Event().wait()


class Shop:
    def __init__(self, folder):
        self.folder = folder
        self.file = folder / "apis.toml"
        self.url = ""
        self.requests = []
        self.answers = []
        """Handlers for the next requests. After them it says 200."""

    async def serve(self, request):
        line = f"{request.method} {request.raw_path}"
        self.requests.append(SimpleNamespace(line=line, headers=request.headers, text=await request.text()))
        return await (self.answers.pop(0) if self.answers else says())(request)

    def describe(self, paths=PATHS, schemas=None, more="", **keys):
        """Write the document and the file. A key that is None is left out."""
        document = {"openapi": "3.0.3", "paths": paths, "components": {"schemas": schemas or {}}}
        (self.folder / "shop.json").write_text(json.dumps(document))
        keys = {"openapi": "shop.json", "url": f"{self.url}/api/", "operations": ["*"]} | keys
        lines = [f"{key} = {json.dumps(value)}" for key, value in keys.items() if value is not None]
        self.file.write_text("\n".join(["[shop]", *lines, 'headers.Authorization = "Bearer ${SHOP_TOKEN}"', more]))

    def load(self, *arguments, **keys):
        self.describe(*arguments, **keys)
        (api,) = load_apis(self.file, taken=())
        self.tools = {name.removeprefix("shop__"): tool for name, tool in api.tools.items()}
        return self.tools

    @property
    def context(self):
        return Context(user="telegram:1", chat="telegram:1", folder=self.folder, call_id="call-1")

    async def call(self, name, /, **arguments):
        return await self.tools[name].run(self.tools[name].validate(arguments), self.context)

    async def sent(self, name, /, **arguments):
        """The request that this call makes."""
        await self.call(name, **arguments)
        return self.requests[-1]
