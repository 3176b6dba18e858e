"""A request to `/mcp` that stalls until its client has given it up, as on a replica that is paused or cut off."""

import asyncio

import aiohttp
import pytest

from bot.api.mcp import McpRequest
from bot.api.requests import ApiError, Requests
from bot.runtime import lifecycle
from tests.support.program import OTHER_KEY, Program
from tests.support.stage import ADMIN

POLICY = """rule = [
    { name = "free", tools = ["ledger_pay"], by = ["api:agent"], when = "args.amount < 10", approve = 0, exposed = 0 },
    { name = "asks", tools = ["ledger_pay"], by = ["api:agent"], when = "args.amount >= 10", approve = 1 },
]"""


class Agent:
    """An MCP client that keeps its connections open."""

    def __init__(self, program, session):
        self.url, self.session = f"{program.url}/mcp", session

    def send(self, query="", **message):
        return self.session.post(self.url + query, json={"jsonrpc": "2.0"} | message)

    async def pay(self, number, amount=5, query=""):
        params = {"name": "ledger_pay", "arguments": {"payee": "Ann", "amount": amount}}
        async with self.send(query, id=number, method="tools/call", params=params) as response:
            return "\n".join(part["text"] for part in (await response.json())["result"]["content"])


@pytest.fixture
async def agent(servers):
    program = Program(servers)
    program.under_policy(POLICY)
    await servers.start()
    headers = {"Authorization": f"Bearer {OTHER_KEY}", "Accept": "application/json, text/event-stream"}
    async with aiohttp.ClientSession(headers=headers) as session:
        yield Agent(program, session)


class Stall:
    """Holds the first request back before it is validated."""

    def __init__(self, monkeypatch):
        self.request = self._handling = None
        self._over, validate = asyncio.Event(), McpRequest._validate

        async def slow_the_first_time(exchange, name, arguments):
            if not self.request:
                self.request, self._handling = exchange.request, asyncio.current_task()
                await self._over.wait()
            return await validate(exchange, name, arguments)

        monkeypatch.setattr(McpRequest, "_validate", slow_the_first_time)

    async def end(self):
        self._over.set()
        await asyncio.wait([self._handling])


async def disconnect_while_stalled(servers, stall, paying):
    first = asyncio.create_task(paying)
    await servers.until(lambda: stall.request)
    first.cancel()
    await servers.until(lambda: not stall.request.transport)


async def count_calls(servers):
    _, trail = await servers.run("audit", "--json")
    return trail.count('"requested"')


async def test_it_makes_no_call_after_a_disconnection(servers, agent, monkeypatch):
    stall = Stall(monkeypatch)
    await disconnect_while_stalled(servers, stall, agent.pay(1))
    assert await agent.pay(2) == "receiptAnn"
    await stall.end()
    assert (await count_calls(servers), servers.ledger()) == (1, ["paid Ann 5"])


async def test_it_makes_no_call_after_a_cancellation(servers, agent, monkeypatch):
    stall = Stall(monkeypatch)
    first = asyncio.create_task(agent.pay(1))
    await servers.until(lambda: stall.request)
    async with agent.send(method="notifications/cancelled", params={"requestId": 1}):
        await stall.end()
    await first  # Its client would drop this answer.
    assert await agent.pay(2) == "receiptAnn"
    assert servers.ledger() == ["paid Ann 5"]


async def test_a_transaction_that_outlasts_the_advice_to_try_again_makes_no_call(servers, agent, monkeypatch):
    transact, left_running = McpRequest._once_handed_over, []

    async def time_out_once(exchange, work):
        if "_join_or_submit" in repr(work) and not left_running:
            left_running.append(lambda: transact(exchange, work))
            raise ApiError(503, "try again")
        return await transact(exchange, work)

    monkeypatch.setattr(McpRequest, "_once_handed_over", time_out_once)
    assert "try again" in await agent.pay(1)
    assert await agent.pay(2) == "receiptAnn"
    with pytest.raises(ApiError, match="left"):
        await left_running[0]()
    assert await count_calls(servers) == 1


async def test_it_does_not_take_the_outcome_from_its_retry(servers, agent, monkeypatch):
    stall = Stall(monkeypatch)
    await disconnect_while_stalled(servers, stall, agent.pay(1, 4200))
    retry = asyncio.create_task(agent.pay(2, 4200))
    card = await servers.card("Ann")
    await stall.end()
    await servers.press(ADMIN, card, "approve")
    assert await retry == "receiptAnn"
    assert "waits for approval" in await agent.pay(3, 4200, "?wait=0")  # The same call is now a new one.


async def test_the_time_in_which_a_start_holds_a_request_counts_towards_its_wait(servers, agent, monkeypatch):
    read, begin_serving, waits, is_held = Requests.read, lifecycle.begin_serving, [], asyncio.Event()

    def noting_the_wait(requests, account, call, states, seconds, wanted):
        waits.append(seconds)
        return read(requests, account, call, states, seconds, wanted)

    async def holding(serving, seconds):
        is_held.set()
        await serving.wait()

    async def slow_start(app):
        paying.append(asyncio.create_task(agent.pay(2, 4200, "?wait=0.2")))
        await is_held.wait()
        await asyncio.sleep(0.2)
        await begin_serving(app)

    paying = []
    await agent.pay(1)  # The first request imports the SDK, which would use up the wait too.
    monkeypatch.setattr(Requests, "read", noting_the_wait)
    monkeypatch.setattr("bot.runtime.web.until_set", holding)
    monkeypatch.setattr(lifecycle, "begin_serving", slow_start)
    await servers.restart()
    assert "waits for approval" in await paying[0]
    assert waits == [0]
