"""python -m benchmarks.stress [--times 10] [--postgres] [CASE ...]: how long an unrelated chat waits under load.

Each case is one thing that an ordinary user, a model or the database can do. Meanwhile new people say hello, one after
another, to a real process. Run it on a quiet machine.
"""

import argparse
import asyncio
import contextlib
import itertools
import json
import tempfile
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from dataclasses import dataclass, field
from pathlib import Path

import psutil
from aiohttp import web

from tests.replicas.fleet import Fleet
from tests.support.fake_model import transcript
from tests.support.postgres import Postgres, query
from tests.support.proxy import Proxy
from tests.support.stage import ADMIN, OTHER_USER, STRANGER, USER, Stage, pay

BYSTANDERS = range(50_000, 52_000)
WIDE_TABLE = "|a" * 250 + "|\n" + "|-" * 250 + "|\n" + "x\n" * 250 + "\n"
PATIENCE = 180


@dataclass
class Scene:
    stage: Stage
    times: int
    url: str = ""
    proxy: Proxy | None = None
    endless: bytes = b""
    """What the model repeats when it is asked "forever"."""
    waits: list[float] = field(default_factory=list)

    async def sees(self, chat: int, words: str) -> None:
        await self.stage.until(lambda: words in self.stage.shown(chat), words, PATIENCE)

    async def taken(self) -> None:
        await self.stage.until(lambda: not self.stage.telegram.unconfirmed, "the updates to be taken", PATIENCE)


async def wide_tables(scene: Scene) -> None:
    scene.stage.telegram.say(USER, scene.stage.model.question(body=WIDE_TABLE * 3 * scene.times).text)
    await asyncio.sleep(8)


async def pages_of_a_large_file(scene: Scene) -> None:
    """Both the file and the number of calls are at their limits."""
    question = scene.stage.model.question([("read_file", {"path": "export.csv", "page": n}) for n in range(1, 33)])
    scene.stage.telegram.upload(USER, "export.csv", "1,Müller,Köln,7.50\r\n".encode("cp1252") * 950_000, question.text)
    await scene.sees(USER, question.answer)


async def _flood(scene: Scene, senders: Callable[[int], int]) -> None:
    for number in range(5000 * scene.times):
        scene.stage.telegram.say(senders(number), f"flood {number}")
    await scene.taken()


async def flood_from_a_stranger(scene: Scene) -> None:
    await _flood(scene, lambda number: STRANGER)


async def flood_from_many_strangers(scene: Scene) -> None:
    await _flood(scene, lambda number: 1_000_000 + number)


async def flood_from_a_member(scene: Scene) -> None:
    await _flood(scene, lambda number: USER)


async def _endless(scene: Scene, data: bytes) -> None:
    scene.endless = data * scene.times
    scene.stage.telegram.say(USER, "forever")
    await asyncio.sleep(10)


async def endless_text(scene: Scene) -> None:
    chunk = {"choices": [{"index": 0, "delta": {"content": "- and again **this**\n" * 50}}]}
    await _endless(scene, f"data: {json.dumps(chunk)}\n\n".encode())


async def endless_line(scene: Scene) -> None:
    await _endless(scene, b"x" * 131_072)


async def a_thousand_calls(scene: Scene) -> None:
    calls = [("calculator", {"expression": f"{number}+1"}) for number in range(1000 * scene.times)]
    scene.stage.telegram.say(USER, scene.stage.model.question(calls).text)
    await asyncio.sleep(8)


async def withdrawn_requests(scene: Scene) -> None:
    """As many and as long as one person may have. The wait for another person's card to the same admin counts too."""
    stage = scene.stage
    stage.telegram.say(USER, stage.model.question([pay(f"Payee{n}", memo="m" * 39_000) for n in range(10)]).text)
    await stage.until(lambda: stage.telegram.seen(ADMIN), "the first part of a card")
    stage.telegram.say(USER, "/stop")
    await scene.sees(USER, "Stopped")
    began = time.monotonic()
    await stage.request(pay("Urgent"), "Urgent", user=OTHER_USER)
    scene.waits.append(time.monotonic() - began)


async def locked_row(scene: Scene) -> None:
    await scene.stage.ask()
    locking = f"DO $$ BEGIN PERFORM FROM chats WHERE id = 'telegram:{USER}' FOR UPDATE; PERFORM pg_sleep(12); END $$"
    held = asyncio.create_task(asyncio.to_thread(query, scene.url, locking))
    await asyncio.sleep(1)
    question = scene.stage.model.question()
    scene.stage.telegram.say(USER, question.text)
    await held
    await scene.sees(USER, question.answer)


async def silent_connections(scene: Scene) -> None:
    """Those that are open carry nothing more, and new ones work."""
    assert scene.proxy
    scene.proxy.silence()
    scene.proxy.heal()
    await asyncio.sleep(15)


Case = Callable[[Scene], Awaitable[None]]
ON_ANY: tuple[Case, ...] = (
    *(wide_tables, pages_of_a_large_file, flood_from_a_stranger, flood_from_many_strangers, flood_from_a_member),
    *(endless_text, endless_line, a_thousand_calls, withdrawn_requests),
)
ON_POSTGRES: tuple[Case, ...] = (locked_row, silent_connections)


async def hello(stage: Stage, user: int) -> float:
    began = time.monotonic()
    stage.telegram.say(user, "hi")
    answers = await stage.until(lambda: [m for m in stage.telegram.seen(user) if "Noted" in m.text], seconds=PATIENCE)
    return float(answers[0].sent - began)


@contextlib.asynccontextmanager
async def endless_model(scene: Scene) -> AsyncIterator[str]:
    """In front of the scripted model. Yields its base URL."""

    async def complete(request: web.Request) -> web.StreamResponse:
        if "forever" not in transcript(await request.json(), "user"):
            raise web.HTTPTemporaryRedirect(f"{scene.stage.url}/v1/chat/completions")
        response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
        await response.prepare(request)
        with contextlib.suppress(ConnectionError):
            while True:
                await response.write(scene.endless)
                await asyncio.sleep(0.005)
        return response

    application = web.Application()
    application.add_routes([web.post("/v1/chat/completions", complete)])
    runner = web.AppRunner(application, access_log=None, shutdown_timeout=0.05)
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", 0).start()
    try:
        yield f"http://127.0.0.1:{runner.addresses[0][1]}/v1"
    finally:
        await runner.cleanup()


async def measure(case: Case, times: int, server: Postgres | None) -> str:
    async with contextlib.AsyncExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        stage = await stack.enter_async_context(Stage(folder).serving())
        scene, people = Scene(stage, times), iter(BYSTANDERS)
        stage.env["BOT_ALLOWED"] += "".join(f",telegram:{user}" for user in BYSTANDERS)
        if case in (endless_text, endless_line):
            stage.env["OPENAI_BASE_URL"] = await stack.enter_async_context(endless_model(scene))
        if server:
            scene.url = stage.env["DATABASE_URL"] = server.create_database()
        if case is silent_connections:
            scene.proxy = await stack.enter_async_context(Proxy(scene.url))
            stage.env["DATABASE_URL"] = scene.proxy.url
        if server:
            stack.push_async_callback((fleet := Fleet(stage, scene.url)).kill)
            process = (await fleet.start())[0].process
        else:
            process = await stage.spawn(stderr=asyncio.subprocess.DEVNULL)
            stack.push_async_callback(process.wait)
            stack.callback(process.kill)
        await hello(stage, next(people))
        bot, peak, load = psutil.Process(process.pid), 0, asyncio.ensure_future(case(scene))

        async def greet() -> None:
            for user in itertools.takewhile(lambda _: not load.done(), people):
                scene.waits.append(await hello(stage, user))
                await asyncio.sleep(0.25)

        both = asyncio.gather(load, greet())
        while not both.done():
            peak = max(peak, bot.memory_info().rss)
            await asyncio.sleep(0.05)
        await both
        return f"worst wait {max(scene.waits):5.2f} s of {len(scene.waits):3}, peak {peak / 1e6:.0f} MB"


def main() -> None:
    cases = {case.__name__: case for case in (*ON_ANY, *ON_POSTGRES)}
    parser = argparse.ArgumentParser(prog="python -m benchmarks.stress")
    parser.add_argument("cases", nargs="*", metavar="CASE", help=", ".join(cases))
    parser.add_argument("--times", type=int, default=1, help="multiplies each load that is not at its limit already")
    parser.add_argument("--postgres", action="store_true")
    arguments = parser.parse_args()
    chosen = [cases[name] for name in arguments.cases] or [*ON_ANY, *(ON_POSTGRES if arguments.postgres else ())]
    with Postgres() if arguments.postgres or set(chosen) & set(ON_POSTGRES) else contextlib.nullcontext() as server:
        for case in chosen:
            print(f"{case.__name__:<28}{asyncio.run(measure(case, arguments.times, server))}", flush=True)


if __name__ == "__main__":
    main()
