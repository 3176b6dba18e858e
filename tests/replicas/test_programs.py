import asyncio

from tests.support.program import Program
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
