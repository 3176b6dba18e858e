"""What people and models can do in a chat."""

import asyncio
import contextlib
import json
import time
from collections.abc import Callable

from aiohttp import web

from benchmarks.stress.scene import Scene
from tests.support.fake_model import transcript
from tests.support.loopback import hosting
from tests.support.stage import ADMIN, OTHER_USER, STRANGER, USER, pay

WIDE_TABLE = "|a" * 250 + "|\n" + "|-" * 250 + "|\n" + "x\n" * 250 + "\n"


async def wide_tables(scene: Scene) -> None:
    question = scene.stage.model.question(body=WIDE_TABLE * 3 * scene.times)
    await scene.start()
    async with scene.bystanders():
        scene.stage.telegram.say(USER, question.text)
        await asyncio.sleep(8)
    assert scene.stage.model.about(question)
    assert scene.stage.shown(USER)


async def pages_of_a_large_file(scene: Scene) -> None:
    """Both the file and the number of calls are at their limits."""
    question = scene.stage.model.question([("read_file", {"path": "export.csv", "page": n}) for n in range(1, 33)])
    export = "1,Müller,Köln,7.50\r\n".encode("cp1252") * 950_000
    await scene.start()
    async with scene.bystanders():
        scene.stage.telegram.upload(USER, "export.csv", export, question.text)
        await scene.sees(USER, question.answer)
    assert sum("Müller" in result for result in scene.stage.results(question)) == 32


async def _flood(scene: Scene, senders: Callable[[int], int]) -> None:
    telegram = scene.stage.telegram
    await scene.start()
    async with scene.bystanders():
        for number in range(5000 * scene.times):
            telegram.say(senders(number), f"flood {number}")
        await scene.until(lambda: not telegram.unconfirmed, "the updates to be taken")
        await asyncio.sleep(3)  # The bot may still be working on them.


async def flood_from_a_stranger(scene: Scene) -> None:
    await _flood(scene, lambda number: STRANGER)


async def flood_from_many_strangers(scene: Scene) -> None:
    await _flood(scene, lambda number: 1_000_000 + number)


async def flood_from_a_member(scene: Scene) -> None:
    await _flood(scene, lambda number: USER)


async def _endless(scene: Scene, data: bytes) -> None:
    """A server in front of the scripted model repeats these bytes when it is asked "forever"."""
    was_asked = asyncio.Event()

    async def complete(request: web.Request) -> web.StreamResponse:
        if "forever" not in transcript(await request.json(), "user"):
            raise web.HTTPTemporaryRedirect(f"{scene.stage.url}/v1/chat/completions")
        was_asked.set()
        response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
        await response.prepare(request)
        with contextlib.suppress(ConnectionError):
            while True:
                await response.write(data * scene.times)
                await asyncio.sleep(0.005)
        return response

    url = await scene.stack.enter_async_context(hosting([web.post("/v1/chat/completions", complete)]))
    scene.stage.env["OPENAI_BASE_URL"] = f"{url}/v1"
    await scene.start()
    async with scene.bystanders():
        scene.stage.telegram.say(USER, "forever")
        await asyncio.sleep(10)
    assert was_asked.is_set()


async def endless_text(scene: Scene) -> None:
    chunk = {"choices": [{"index": 0, "delta": {"content": "- and again **this**\n" * 50}}]}
    await _endless(scene, f"data: {json.dumps(chunk)}\n\n".encode())


async def endless_line(scene: Scene) -> None:
    await _endless(scene, b"x" * 131_072)


async def a_thousand_calls(scene: Scene) -> None:
    """The bot must read them all, though it runs only the first few."""
    calls = [("calculator", {"expression": f"{number}+1"}) for number in range(1000 * scene.times)]
    question = scene.stage.model.question(calls)
    await scene.start()
    async with scene.bystanders():
        scene.stage.telegram.say(USER, question.text)
        await scene.sees(USER, question.answer)
    assert "at most 32 calls" in scene.stage.results(question)[-1]


async def withdrawn_requests(scene: Scene) -> None:
    """They are as long as a call may be."""
    stage = scene.stage
    await scene.start()
    async with scene.bystanders():
        stage.telegram.say(USER, stage.model.question([pay(f"Payee{n}", memo="m" * 39_000) for n in range(10)]).text)
        await scene.until(lambda: stage.telegram.seen(ADMIN), "the first part of a card")
        stage.telegram.say(USER, "/stop")
        await scene.sees(USER, "Stopped")
        began = time.monotonic()
        await stage.request(pay("Urgent"), "Urgent", user=OTHER_USER)
        scene.remarks.append(f"another person's card to that admin took {time.monotonic() - began:.1f} s")


CASES = (
    *(wide_tables, pages_of_a_large_file, flood_from_a_stranger, flood_from_many_strangers, flood_from_a_member),
    *(endless_text, endless_line, a_thousand_calls, withdrawn_requests),
)
