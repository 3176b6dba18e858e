import asyncio

import aiohttp

from tests.support.program import KEY, OTHER_KEY, Program
from tests.support.stage import ADMIN, PATIENCE


async def test_a_poll_wakes_on_another_replica_and_only_one_of_them_permits_the_start(fleet):
    stage = fleet.stage
    first = Program(stage)
    await fleet.start()
    second = Program(stage)
    await fleet.start()
    path = await first.ask("v2")
    poll = asyncio.create_task(second.state(path, wait=10 * PATIENCE))
    await stage.press(ADMIN, await stage.card("v2"), "approve")

    assert await poll == "ready"
    starts = await asyncio.gather(*(program.status("POST", f"{path}/start") for program in (first, second) * 3))
    assert sorted(starts) == [200] + [409] * 5


async def test_a_key_s_call_runs_only_while_some_replica_has_the_key(fleet):
    stage = fleet.stage
    program = Program(stage)
    program.under_policy('rule = [{ name = "a", tools = ["ledger_pay"], by = ["api:agent"], approve = 1 }]')
    await stage.start()
    for payee in ("Ann", "Bob"):
        call = {"name": "ledger_pay", "arguments": {"payee": payee, "amount": 1}}
        body = {"jsonrpc": "2.0", "id": payee, "method": "tools/call", "params": call}
        headers = {"Authorization": f"Bearer {OTHER_KEY}"}
        async with aiohttp.request("POST", f"{program.url}/mcp?wait=0", json=body, headers=headers) as answer:
            assert "waits for approval" in await answer.text()
    cards = [await stage.card(payee) for payee in ("Ann", "Bob")]
    await stage.restart(BOT_API_KEYS=f"deploy:{KEY}")

    await stage.press(ADMIN, cards[0], "approve")
    await stage.until(lambda: fleet.rows("SELECT 1 FROM calls WHERE state = 'ready' AND due_at > 0"), "it to be held")
    stage.time_ahead = 601
    await stage.sees(ADMIN, "no replica has its key")
    assert not stage.ledger()

    stage.time_ahead = 0
    await stage.press(ADMIN, cards[1], "approve")
    Program(stage)
    await fleet.start()
    await stage.until(stage.ledger, "the payment")
    await stage.until(lambda: fleet.rows("SELECT 1 FROM calls WHERE state = 'done'"), "its record")
