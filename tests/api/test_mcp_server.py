"""`/mcp`, with the SDK's own client."""

import asyncio
import re
from contextlib import asynccontextmanager

import aiohttp
import httpx2
import pytest
from mcp import Client, MCPError
from mcp.client.streamable_http import streamable_http_client

from bot.api.requests import Requests
from tests.support.program import KEY, OTHER_KEY, Program
from tests.support.stage import ADMIN

PAYMENT = {"payee": "Ann", "amount": 4200}
POLICY = """
rule = [
    { name = "free", tools = ["ledger_pay"], by = ["api:agent"], when = "args.amount < 10", approve = 0, exposed = 0 },
    { name = "typed", tools = ["ledger_pay"], by = ["api:agent"], approve = 0, exposed = { requester = 1 } },
    { name = "barred", tools = ["broken"], by = ["api:agent"], deny = "No." },
    { name = "more", tools = ["broken", "send_file", "set_*"], by = ["api:agent", "api:deploy"], approve = 1 },
    { name = "anyone", tools = ["slow_lookup"], approve = 1 },
]"""


@pytest.fixture(params=["auto", "legacy"])
async def connect(servers, request):
    program = Program(servers)
    program.under_policy(POLICY)

    @asynccontextmanager
    async def connect(key=OTHER_KEY):
        async with (
            httpx2.AsyncClient(headers={"Authorization": f"Bearer {key}"}, timeout=60, trust_env=False) as http,
            Client(streamable_http_client(f"{program.url}/mcp", http_client=http), mode=request.param) as client,
        ):
            assert (client.protocol_version >= "2026") == (request.param == "auto")
            yield client

    connect.program = program
    return connect


def text(result):
    return "\n".join(part.text for part in result.content)


async def test_a_key_gets_only_the_tools_that_a_rule_gives_it_and_they_wait_for_approval(servers, connect):
    await servers.start()
    async with connect() as client:
        assert [tool.name for tool in (await client.list_tools()).tools] == ["ledger_pay", "check_request"]
        for name, arguments in (("slow_lookup", {"key": "k"}), ("grant_access", {}), ("ledger_pay", {"payee": "Ann"})):
            assert (await client.call_tool(name, arguments)).is_error
        calls = asyncio.gather(*(client.call_tool("ledger_pay", PAYMENT) for _ in range(2)))
        card = await servers.card("Ann")
        assert "api:agent" in card.text
        assert "will run this itself" not in card.text
        assert servers.ledger() == []
        await servers.press(ADMIN, card, "approve")
        made, joined = sorted(map(text, await calls))
        assert made == "receiptAnn"
        assert re.fullmatch("receiptAnn\n.*Nothing was run again.*", joined)
    assert servers.ledger() == ["paid Ann 4200"]


async def test_a_long_wait_gives_an_id_that_outlasts_a_restart(servers, connect):
    await servers.start(BOT_MCP_WAIT="0.05")
    async with connect() as client:
        (request,) = {re.search(r"id (\w+)", text(await client.call_tool("ledger_pay", PAYMENT)))[1] for _ in range(2)}
    await servers.restart(BOT_MCP_WAIT="30")
    await servers.press(ADMIN, await servers.card("Ann"), "approve")
    assert await connect.program.status("POST", f"/{request}/start", key=OTHER_KEY) == 409
    async with connect(KEY) as other, connect() as client:
        assert "no request" in text(await other.call_tool("check_request", {"id": request}))
        assert text(await client.call_tool("check_request", {"id": request})) == "receiptAnn"
    assert servers.ledger() == ["paid Ann 4200"]


async def test_a_client_that_timed_out_gets_the_outcome_from_its_retry_and_may_then_call_anew(servers, connect):
    await servers.start()
    async with connect() as client:
        await client.list_tools()
        with pytest.raises(MCPError, match="timed out"):
            await client.call_tool("ledger_pay", PAYMENT, read_timeout_seconds=0.3)
        await client.list_tools()
        await servers.press(ADMIN, await servers.card("Ann"), "approve")
        await servers.sees(ADMIN, "Done: receiptAnn")
        assert re.fullmatch(
            "receiptAnn\n.*Nothing was run again.*", text(await client.call_tool("ledger_pay", PAYMENT))
        )

        again = asyncio.create_task(client.call_tool("ledger_pay", PAYMENT))
        await servers.sees(ADMIN, "Waiting for approval")
        await servers.press(ADMIN, await servers.with_button(ADMIN, "deny"), "deny")
        assert (await again).is_error
    assert servers.ledger() == ["paid Ann 4200"]


async def test_a_retry_gets_the_outcome_although_a_new_call_would_be_invalid(servers, connect):
    servers.add_tools("""
paid = set()

def admins(payee):
    if payee in paid:
        raise ToolError("nothing is owed")
    return 1

@tool(approval=admins)
def ledger_pay(payee: str, amount: int, memo: str = "") -> str:
    'Pay.'
    paid.add(payee)
    return "receipt"
""")
    connect.program.under_policy('rule = [{ name = "a", tools = ["ledger_pay"], by = ["api:agent"], approve = 1 }]')
    await servers.start(BOT_MCP_WAIT="0")
    async with connect() as client:
        await client.call_tool("ledger_pay", PAYMENT)
        await servers.press(ADMIN, await servers.card("Ann"), "approve")
        await servers.sees(ADMIN, "Done: receipt")
        assert text(await client.call_tool("ledger_pay", PAYMENT)).startswith("receipt")
        assert "nothing is owed" in text(await client.call_tool("ledger_pay", PAYMENT))


async def test_an_outcome_that_came_later_than_its_client_asked_for_is_given_again(servers, connect, monkeypatch):
    await servers.start(BOT_MCP_WAIT="60")
    async with connect() as client:
        with monkeypatch.context() as late:
            late.setattr("bot.api.mcp.LATE_AFTER", -60)
            assert text(await client.call_tool("ledger_pay", PAYMENT | {"amount": 5})) == "receiptAnn"
        assert "Nothing was run again" in text(await client.call_tool("ledger_pay", PAYMENT | {"amount": 5}))
        assert servers.ledger() == ["paid Ann 5"]

        assert text(await client.call_tool("ledger_pay", PAYMENT | {"amount": 5})) == "receiptAnn"
    assert servers.ledger() == ["paid Ann 5"] * 2


async def test_a_repeat_that_overtakes_the_record_of_the_hand_over_is_still_a_new_call(servers, connect, monkeypatch):
    change = Requests.change

    async def late_for_hand_overs(self, account, work):
        await asyncio.sleep(0.3 if "McpRequest.answer" in repr(work) else 0)
        return await change(self, account, work)

    monkeypatch.setattr(Requests, "change", late_for_hand_overs)
    await servers.start()
    async with connect() as first, connect() as second:
        for client in (first, second):
            assert text(await client.call_tool("ledger_pay", PAYMENT | {"amount": 5})) == "receiptAnn"
    assert servers.ledger() == ["paid Ann 5"] * 2


async def test_calls_that_need_no_card_run_each_time_with_no_platform(servers, connect):
    await servers.start(TELEGRAM_BOT_TOKEN="")
    await connect.program.until_served()
    async with connect() as client:
        for _ in range(2):
            assert text(await client.call_tool("ledger_pay", PAYMENT | {"amount": 5})) == "receiptAnn"
    assert servers.ledger() == ["paid Ann 5"] * 2


async def test_a_waiting_call_is_withdrawn_when_the_policy_no_longer_gives_its_tool(servers, connect):
    await servers.start(BOT_MCP_WAIT="0")
    async with connect() as client:
        await client.call_tool("ledger_pay", PAYMENT)
    await servers.card("Ann")
    connect.program.under_policy("# No rules.")
    await servers.restart()
    await servers.sees(ADMIN, "no rule of the policy gives ledger_pay to api:agent")


async def test_it_needs_a_key_and_says_so_if_the_sdk_is_missing(client, monkeypatch):
    monkeypatch.setattr("tools._api.settings.find_spec", lambda name: None)
    for key, status, cause in (("wrong", 401, "Bearer"), (KEY, 501, "mcp extra")):
        async with aiohttp.request("POST", f"{client.url}/mcp", headers={"Authorization": f"Bearer {key}"}) as response:
            assert (response.status, cause in (await response.json())["error"]) == (status, True)
