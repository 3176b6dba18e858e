"""Another program, which asks over HTTP. Every answer that it gets is held to the OpenAPI document."""

import functools
import re
import secrets
import socket
from contextlib import suppress
from pathlib import Path

import aiohttp
import yaml
from jsonschema import Draft202012Validator

KEY, OTHER_KEY = "deploy-key-0123456789abcdef", "/agent+key/0123456789abcdef=="


@functools.cache
def openapi():
    return yaml.safe_load((Path(__file__).parents[2] / "docs/reference/openapi.yaml").read_text(encoding="utf-8"))


def free_address():
    """Below the ports that connections are given, so that it stays free while a bot restarts."""
    while True:
        with suppress(OSError), socket.create_server(("127.0.0.1", 20_000 + secrets.randbelow(12_000))) as free:
            return f"127.0.0.1:{free.getsockname()[1]}"


class Program:
    """Make it before the bot starts."""

    def __init__(self, stage):
        self._stage, address = stage, free_address()
        self.url = f"http://{address}"
        stage.env |= {"BOT_LISTEN": address, "BOT_API_KEYS": f"deploy:{KEY},agent:{OTHER_KEY}"}
        stage.env |= {"COUNTERSIGN_URL": self.url, "COUNTERSIGN_KEY": KEY}

    def under_policy(self, text):
        (self._stage.folder / "policy.toml").write_text(text, encoding="utf-8")
        self._stage.env["BOT_POLICY"] = str(self._stage.folder / "policy.toml")

    async def send(self, method, path, body=None, key=KEY, once=None, **options):
        """`once` is the Idempotency-Key."""
        headers = {"Authorization": f"Bearer {key}"} | ({"Idempotency-Key": once} if once else {})
        url = f"{self.url}/v1/requests{path}"
        async with aiohttp.request(method, url, json=body, headers=headers, **options) as response:
            answer = await response.json()
        route = "/v1/requests" + re.sub(r"^/[^/?]+", "/{id}", path).partition("?")[0]
        described = openapi()["paths"][route][method.lower()]["responses"][str(response.status)]["$ref"]
        Draft202012Validator(openapi() | {"$ref": f"{described}/content/application~1json/schema"}).validate(answer)
        return response.status, answer

    async def status(self, method, path, body=None, **options):
        return (await self.send(method, path, body, **options))[0]

    async def ask(self, version, action="deploy", **options):
        """Returns the request's path."""
        body = {"action": action, "arguments": {"version": version}, "reason": "hotfix"}
        status, made = await self.send("POST", "", body, **options)
        assert status == 201, made
        return f"/{made['id']}"

    async def state(self, path, wait=0):
        return (await self.send("GET", f"{path}?wait={wait}"))[1]["state"]

    async def until_served(self):
        def listens():
            with socket.socket() as probe:
                return probe.connect_ex(("127.0.0.1", int(self.url.rpartition(":")[2]))) == 0

        await self._stage.until(listens, "the bot to listen")
