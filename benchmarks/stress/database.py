"""What can go wrong with PostgreSQL."""

import asyncio

from benchmarks.stress.scene import Scene
from tests.support.postgres import query
from tests.support.proxy import Proxy
from tests.support.stage import USER


async def locked_row(scene: Scene) -> None:
    locking = f"DO $$ BEGIN PERFORM FROM chats WHERE id = 'telegram:{USER}' FOR UPDATE; PERFORM pg_sleep(12); END $$"
    await scene.start()
    await scene.stage.ask()
    async with scene.bystanders():
        held = asyncio.create_task(asyncio.to_thread(query, scene.url, locking))
        await asyncio.sleep(1)
        question = scene.stage.model.question()
        scene.stage.telegram.say(USER, question.text)
        await held
        await scene.sees(USER, question.answer)


async def silent_connections(scene: Scene) -> None:
    """Those that are open carry nothing more, and new ones work."""
    proxy = await scene.stack.enter_async_context(Proxy(scene.url))
    scene.stage.env["DATABASE_URL"] = proxy.url
    await scene.start()
    async with scene.bystanders():
        proxy.silence()
        proxy.heal()
        await asyncio.sleep(15)


CASES = (locked_row, silent_connections)
