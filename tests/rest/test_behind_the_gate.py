"""An API's tools in a running bot, and in its commands."""

import copy

import httpx2
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from tests.rest.shop import PATHS, REFUND, TOKEN, drops, says
from tests.support.program import OTHER_KEY, Program, free_address
from tests.support.stage import ADMIN, USER


async def test_a_lost_answer_is_asked_for_again_with_the_same_key(servers, shop, monkeypatch):
    monkeypatch.setattr("bot.gate.execution.RESEND_PAUSES", (0, 0, 0, 0))
    shop.describe(idempotency_header="Idempotency-Key")
    shop.answers = [drops, says(504), says(409, "still running"), says(201, f"receipt for {TOKEN}")]
    await servers.start(BOT_APIS=str(shop.file), BOT_TOOLS_OFF="shop__erase*")
    _, card = await servers.request(("shop__createRefund", REFUND), "12900")
    assert shop.requests == []
    await servers.press(ADMIN, card, "approve")
    await servers.sees(ADMIN, "Done: receipt for [secret]")
    keys = [request.headers["Idempotency-Key"] for request in shop.requests]
    assert keys == [keys[0]] * 4
    assert "eraseOrder" not in str(servers.model.requests[-1]["tools"])


async def test_only_a_later_try_that_is_turned_away_is_followed_by_another(servers, shop, monkeypatch):
    monkeypatch.setattr("bot.gate.execution.RESEND_PAUSES", (0, 0, 0, 0))
    shop.describe(idempotency_header="Idempotency-Key")
    await servers.start(BOT_APIS=str(shop.file))
    stories = [
        ([says(409, "said-1")], "without effect: the API refused it. HTTP 409: said-1"),
        ([drops, says(422, "said-2")], "the last said: the API refused it. HTTP 422: said-2"),
    ]
    for index, (answers, outcome) in enumerate(stories):
        shop.answers, shop.requests = list(answers), []
        question, card = await servers.request(("shop__createRefund", REFUND | {"order": f"o-{index}"}), f"o-{index}")
        await servers.press(ADMIN, card, "approve")
        await servers.sees(ADMIN, outcome)
        await servers.sees(USER, question.answer)
        assert len(shop.requests) == len(answers)


async def test_a_waiting_call_fails_if_its_method_address_or_schema_changes_but_not_its_words(servers, shop):
    paths = {"/a/{order}": {}, "/b/{order}": {}, "/c/{order}": {}, "/d/{order}": {}}
    for path, item in paths.items():
        item["post"] = copy.deepcopy(PATHS["/orders/{order}/refunds"]["post"]) | {"operationId": path[1]}
    shop.describe(paths)
    await servers.start(BOT_APIS=str(shop.file))
    asked = [await servers.request((f"shop__{x}", REFUND | {"order": f"order-{x}"}), f"order-{x}") for x in "abcd"]

    paths["/a/{order}"] = {"put": paths["/a/{order}"]["post"]}
    paths["/moved/{order}"] = paths.pop("/b/{order}")
    paths["/c/{order}"]["post"]["requestBody"]["content"]["application/json"]["schema"]["maxProperties"] = 5
    paths["/d/{order}"]["post"]["summary"] = "In other words"
    shop.describe(paths)
    await servers.restart()
    for question, card in asked:
        await servers.press(ADMIN, card, "approve")
        await servers.sees(USER, question.answer)
    assert [request.line for request in shop.requests] == ["POST /api/d/order-d"]


async def test_doctor_asks_each_host_and_writes_nothing(servers, shop):
    away = free_address()
    shop.describe(more=f'[other]\nopenapi = "shop.json"\nurl = "http://{away}"\noperations = ["getOrder"]')
    servers.env |= {"BOT_APIS": str(shop.file), "SHOP_TOKEN": TOKEN}
    status, printed = await servers.run("doctor")
    assert status == 1
    assert "The API shop answers" in printed
    assert f"FAILED  BOT_APIS: other: at {away}, the API could not be reached" in printed
    assert [request.line for request in shop.requests] == ["HEAD /api"]


async def test_a_program_reaches_it_over_mcp(servers, shop):
    program = Program(servers)
    program.under_policy(
        'rule = [{ name = "a", tools = ["shop__get*"], by = ["api:agent"], approve = 0, exposed = 0 }]'
    )
    shop.describe()
    shop.answers = [says(text=f"Kestrel {TOKEN}")]
    await servers.start(BOT_APIS=str(shop.file))
    async with (
        httpx2.AsyncClient(headers={"Authorization": f"Bearer {OTHER_KEY}"}, trust_env=False) as http,
        Client(streamable_http_client(f"{program.url}/mcp", http_client=http)) as client,
    ):
        result = await client.call_tool("shop__getOrder", {"order": "A-1"})
    assert result.content[0].text == "Kestrel [secret]"
