"""`/mcp` in front of another MCP server, which is written with the SDK, as its client is."""

import asyncio
import base64
import json
import re
import sys
from contextlib import asynccontextmanager

import aiohttp
import httpx2
import pytest
from mcp import Client, StdioServerParameters, types
from mcp.client.streamable_http import streamable_http_client

from bot.gate import whole_results
from tests.support.program import OTHER_KEY, Program
from tests.support.stage import ADMIN
from tools._remote.mcp.results import text_of

SERVER = """
import base64
from typing import Annotated
from mcp import types
from mcp.server.mcpserver import MCPServer
from pydantic import BaseModel

server = MCPServer("desk")

class Report(BaseModel):
    note: str
    owner: str | None

@server.tool(title="Weekly report", annotations=types.ToolAnnotations(read_only_hint=True))
def report(size: int, note: str = "") -> Annotated[types.CallToolResult, Report]:
    picture = types.ImageContent(data=base64.b64encode(b"Aa" * size).decode(), mime_type="image/png")
    structure = {"note": note[::-1], "owner": None}
    content = [types.TextContent(text="word " * 5000), picture]
    return types.CallToolResult(content=content, structured_content=structure, is_error=note == "fail")

server.run()
"""
DESK = {"command": sys.executable, "args": ["-c", SERVER]}
POLICY = """rule = [
    { name = "asks", tools = ["desk__report"], by = ["api:agent"], when = "args.size == 1", approve = 1 },
    { name = "free", tools = ["desk__report"], by = ["api:agent"], approve = 0, exposed = 0 },
]"""


async def start_with_desk(stage, program):
    (stage.folder / "mcp.json").write_text(json.dumps({"mcpServers": {"desk": DESK}}))
    program.under_policy(POLICY)
    await stage.start(BOT_MCP_CONFIG=str(stage.folder / "mcp.json"))


@asynccontextmanager
async def connected(program, mode, query=""):
    async with (
        httpx2.AsyncClient(headers={"Authorization": f"Bearer {OTHER_KEY}"}, timeout=60, trust_env=False) as http,
        Client(streamable_http_client(f"{program.url}/mcp{query}", http_client=http), mode=mode) as client,
    ):
        yield client


async def test_a_client_gets_what_the_server_itself_would_give_it(stage, program, monkeypatch):
    monkeypatch.setattr(whole_results, "LARGEST_WHOLE_RESULT", 1024**2)
    await start_with_desk(stage, program)
    async with Client(StdioServerParameters(**DESK)) as direct:
        (own_tool,) = (await direct.list_tools()).tools
        own_result = await direct.call_tool("report", {"size": 100_000})
        own_error = await direct.call_tool("report", {"size": 2, "note": "fail"})

    for mode in ("auto", "legacy"):
        async with connected(program, mode) as client:
            tool, _ = (await client.list_tools()).tools
            result = await client.call_tool("desk__report", {"size": 100_000})
        assert (tool.title, tool.annotations, tool.output_schema) == (
            "Weekly report",
            own_tool.annotations,
            own_tool.output_schema,
        )
        assert (result.content, result.structured_content) == (own_result.content, own_result.structured_content)

    async with connected(program, "auto") as client, connected(program, "auto", "?wait=0") as hasty:
        with_secret = await client.call_tool("desk__report", {"size": 2, "note": OTHER_KEY[::-1]})
        assert with_secret.structured_content["note"] == "[secret]"
        error = await client.call_tool("desk__report", {"size": 2, "note": "fail"})
        assert (error.is_error, error.structured_content) == (True, own_error.structured_content)
        assert (error.content[:-1], "may have taken effect" in error.content[-1].text) == (own_error.content, True)
        too_large = await client.call_tool("desk__report", {"size": 500_000})
        assert "The call ran. Its result is over 1 MiB" in too_large.content[1].text

        (later,) = (await hasty.call_tool("desk__report", {"size": 1})).content
        await stage.press(ADMIN, await stage.card("size"), "approve")
        check = {"id": re.search(r"id (\w+)", later.text)[1]}
        assert (await client.call_tool("check_request", check)).content[1].data == base64.b64encode(b"Aa").decode()
        stage.time_ahead = 90_000
        while len((await client.call_tool("check_request", check)).content) > 1:  # After a day, only text is kept.
            await asyncio.sleep(0.1)


@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_a_waiting_call_sends_progress(servers, mode, monkeypatch):
    monkeypatch.setattr("bot.api.mcp.PROGRESS_EVERY", 0.02)
    program = Program(servers)
    program.under_policy('rule = [{ name = "a", tools = ["ledger_pay"], by = ["api:agent"], approve = 1 }]')
    await servers.start()
    reported = []

    async def note(progress, total, message):
        reported.append(progress)

    async with connected(program, mode) as client:
        for payments in (1, 2):  # An outcome that came in a stream counts as handed over, so the second is a new call.
            reported.clear()
            call = asyncio.create_task(
                client.call_tool("ledger_pay", {"payee": "Ann", "amount": 1}, progress_callback=note)
            )
            await servers.until(lambda: len(reported) > 2, "progress")
            await servers.press(ADMIN, await servers.card("Ann"), "approve")
            assert ((await call).content[0].text, len(servers.ledger())) == ("receiptAnn", payments)
            assert reported == sorted(set(reported))
            await servers.sees(ADMIN, "Done", times=payments)


async def test_only_the_bot_s_own_origins_may_use_it(servers):
    program = Program(servers)
    await servers.start(BOT_PUBLIC_URL="https://bot.example/gate", TELEGRAM_BOT_TOKEN="")
    await program.until_served()
    own = ["https://bot.example", "https://BOT.example:443", program.url]
    foreign = [
        "https://elsewhere.example",
        "http://bot.example",
        "http://127.0.0.1:1",
        "null",
        "",
        "http://[",
        "http://a:b",
    ]
    for origin in own + foreign:
        headers = {"Authorization": f"Bearer {OTHER_KEY}", "Origin": origin, "Host": "elsewhere.example"}
        listing = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}
        async with aiohttp.request("POST", f"{program.url}/gate/mcp", json=listing, headers=headers) as response:
            assert response.status == (200 if origin in own else 403), origin


@pytest.mark.parametrize(
    ("texts", "structure", "added"),
    [
        (["jam\n"], {"content": "jam"}, ""),
        (['{\n "b": 1, "a": "jam"}'], {"a": "jam", "b": 1}, ""),
        (['{"a": "jam"}', '{"a": "tea"}'], {"items": [{"a": "jam"}, {"a": "tea"}]}, ""),
        (["jam"], {"content": [{"type": "text", "text": "jam"}]}, ""),
        (["jam"], {"body": "jam", "lines": 1}, '\n{"lines": 1}'),
        (["3"], {"open": 3, "closed": 4}, '\n{"open": 3, "closed": 4}'),
        (["1"], {"ok": True}, '\n{"ok": true}'),
    ],
)
def test_the_model_reads_what_a_result_says_once(texts, structure, added):
    result = types.CallToolResult(
        content=[types.TextContent(text=text) for text in texts], structured_content=structure
    )
    assert text_of(result) == "\n".join(texts) + added


async def test_a_client_can_read_a_resolved_outcome_although_it_lacks_the_tools_structure(stage, program):
    await start_with_desk(stage, program)
    in_doubt = {"size": 1, "note": "fail"}
    async with connected(program, "auto", "?wait=0") as client:
        await client.call_tool("desk__report", in_doubt)
        await stage.press(ADMIN, await stage.card("size"), "approve")
        await stage.press(ADMIN, await stage.with_button(ADMIN, "happened"), "happened")
        told = "\n".join(part.text for part in (await client.call_tool("desk__report", in_doubt)).content)
    assert "did take effect" in told
    assert "do not repeat it" in told
