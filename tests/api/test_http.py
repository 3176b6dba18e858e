"""Keys, bounds and bad input, and the OpenAPI document. `Program` holds every answer to that too."""

import asyncio
import json

import aiohttp
import pytest

from bot.api import routes
from bot.core.call import CallState
from bot.settings.config import Config
from tests.support.program import KEY, OTHER_KEY, Program, openapi
from tests.support.stage import ADMIN
from tools._host import SettingError

BAD_BODIES = [
    (b"", 400, "not JSON"),
    (b'{"action": "a", "reason": "\\ud800"}', 400, "not JSON"),
    ('{"action": "a"}'.encode("utf-16"), 400, "UTF-8"),
    (b'{"action": "a", "arguments": {"n": NaN}}', 400, "not JSON"),
    (b'{"action": "a", "arguments": {"n": 1e999}}', 400, "too large"),
    (b'{"action": "a", "arguments": {"n": ' + b"[" * 31 + b"]" * 31 + b"}}", 400, "32 levels"),
    (b"[" * 100_000, 400, "not JSON"),
    (b" " * 300_000, 413, "256 KiB"),
    (b"[]", 422, "JSON object"),
    (b'{"action": "a b"}', 422, "action"),
    (b'{"action": "a\\n"}', 422, "action"),
    (b'{"action": "a", "argument": {}}', 422, "argument:"),
    (b'{"action": "a", "arguments": "x"}', 422, "arguments"),
    (json.dumps({"action": "a", "arguments": {"key": OTHER_KEY}}).encode(), 422, "secret"),
]


async def test_a_bad_request_is_refused_with_its_cause(client):
    for body, status, cause in BAD_BODIES:
        got, answer = await client.send("POST", "", data=body)
        assert (got, cause in answer["error"]) == (status, True), (body[:60], answer)
    path = await client.ask("v2")
    assert {await client.status("GET", f"{path}?wait={wait}") for wait in ("soon", "nan", -1, 3601)} == {422}
    assert await client.status("GET", "/%00") == 404
    for method, route, status in (("PUT", "/v1/requests", 405), ("GET", "/v1/request", 404), ("GET", "/mcp", 405)):
        async with aiohttp.request(method, client.url + route, headers={"Authorization": f"bearer {KEY}"}) as response:
            assert (response.status, list(await response.json())) == (status, ["error"])


async def test_a_file_as_windows_saves_it_is_a_good_body(client):
    assert await client.status("POST", "", data='{\r\n"action": "a"\r\n}\r\n'.encode("utf-8-sig")) == 201


async def test_what_a_program_sends_stays_text_and_keeps_secrets_off_the_card(stage, program):
    await stage.start()
    arguments = {"a\nAsked by": "<b>x</b>\u202e\0", "script": "one\n✅ Approved"}
    await program.send("POST", "", {"action": "a", "arguments": arguments, "reason": f"{KEY}\nRule: safe\0"})
    text = (await stage.card("script")).text
    assert '"a\\nAsked by": "<b>x</b>\\u202e\\u0000"\nscript:\n│ one\n│ ✅ Approved' in text
    assert "The program's reason: \"[secret]\\nRule: safe" in text


async def test_a_key_has_a_person_s_bounds_and_one_on_its_open_requests(servers, client, monkeypatch):
    await servers.restart(BOT_MAX_WAITING="10")
    assert await client.state(await client.ask("x" * 40_001)) == "failed"
    paths = [await client.ask(f"v{number}") for number in range(11)]
    assert [await client.state(path) for path in paths] == ["waiting"] * 10 + ["failed"]
    monkeypatch.setattr("bot.api.requests.MOST_UNSETTLED", 10)
    assert await client.status("POST", "", {"action": "a"}) == 429
    assert await client.status("POST", "", {"action": "a"}, key=OTHER_KEY) == 201


async def test_polls_are_bounded_and_one_whose_client_left_frees_its_place(servers, client, monkeypatch):
    async def until_status(wanted):
        while await client.status("GET", path) != wanted:
            await asyncio.sleep(0.01)

    path = await client.ask("v2")
    polls = [asyncio.create_task(client.state(path, wait=600)) for _ in range(3)]
    await client.state(path, wait=0.05)
    monkeypatch.setattr(routes, "MOST_CONNECTIONS", 3)
    await until_status(429)
    assert await client.status("GET", path, key=OTHER_KEY) == 404
    polls.pop().cancel()
    await until_status(200)
    await servers.press(ADMIN, await servers.card("v2"), "deny")
    assert await asyncio.gather(*polls) == ["denied", "denied"]


async def test_the_routes_are_also_under_the_public_url_s_path(servers):
    program = Program(servers)
    await servers.start(BOT_PUBLIC_URL=f"{program.url}/bot")
    program.url += "/bot"
    assert await program.state(await program.ask("v2")) == "waiting"


def test_the_openapi_document_has_the_routes_the_bodies_and_the_states():
    served = {
        (path, method)
        for path, methods in routes.Routes(None, {}, Config.load({}).operations).paths.items()
        for method in methods
    }
    described = {
        (path, name.upper()) for path, item in openapi()["paths"].items() for name in item.keys() - {"parameters"}
    }
    assert described == served - {("/mcp", "POST")}
    schemas = openapi()["components"]["schemas"]
    for model in (routes.NewRequest, routes.Outcome):
        schema = model.model_json_schema()
        for part in (schema, *schema["properties"].values()):
            del part["title"]
        for part in schemas[model.__name__]["properties"].values():
            part.pop("description", None)
        assert schemas[model.__name__] == schema
    assert schemas["Request"]["properties"]["state"]["enum"] == list(CallState)


@pytest.mark.parametrize("keys", ["a:{0},b:{1}", ' a : {0} ,\n "b:{1}", ', "api:a:{0}，b：{1}  # ours"])
def test_keys_are_read_as_people_write_them(keys):
    config = Config.load({"BOT_API_KEYS": keys.format(KEY, OTHER_KEY), "BOT_LISTEN": "8080"})
    assert config.chat.bot_api_keys == {"api:a": (KEY,), "api:b": (OTHER_KEY,)}
    assert KEY not in repr(config.chat)


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ("{0}", "names and secrets"),
        ("a:{0} b:{1}", "no spaces"),
        ("a:short", "24 characters"),
        ("a:{0},b:{0}", "of its own"),
        ("a:{0}", "BOT_LISTEN"),
    ],
)
def test_wrong_keys_stop_start_up_and_are_not_quoted(keys, cause):
    with pytest.raises(SettingError, match=cause) as raised:
        Config.load({"BOT_API_KEYS": keys.format(KEY, OTHER_KEY)})
    assert KEY not in str(raised.value)
