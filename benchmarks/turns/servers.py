"""Telegram and a model on loopback. They do as little as they can, so that the bot is what gets measured."""

import asyncio
import contextlib
import itertools
import json
import time
from collections.abc import AsyncIterator, Iterator
from typing import Any

from aiohttp import web

Json = dict[str, Any]
TOKEN = "1000:benchmark-token"
ANSWER_LENGTH, CHUNKS = 200, 50
_ME = {"id": 1000, "is_bot": True, "first_name": "Bot", "username": "benchmark_bot"}
_NUMBERS = itertools.count(1)
"""Shared, as a bot that is restarted on the same store would drop a message whose number it has seen."""
_PROSE = "That is the product you asked for, and the calculator worked it out exactly. " * 3


def answer_for(result: str) -> str:
    return f"It is {result}. {_PROSE}"[: ANSWER_LENGTH - 1] + "."


class Telegram:
    def __init__(self) -> None:
        self.polled = asyncio.Event()
        self._updates: list[Json] = []
        self._arrived = asyncio.Event()
        self._awaited: dict[tuple[int, str], asyncio.Future[None]] = {}

    async def turn(self, chat: int) -> float:
        """Ask one sum, and return the seconds until the chat shows the whole answer with the right result."""
        number = next(_NUMBERS)
        answered = self._awaited[chat, answer_for(str(number * 7))] = asyncio.get_running_loop().create_future()
        sender = {"id": chat, "is_bot": False, "first_name": "User"}
        message = _message(chat, number, f"What is {number} * 7?") | {"from": sender}
        self._updates.append({"update_id": number, "message": message})
        self._arrived.set()
        began = time.perf_counter()
        await answered
        return time.perf_counter() - began

    async def handle(self, request: web.Request) -> web.Response:
        given: Any = await (request.json() if request.content_type == "application/json" else request.post())
        result: object = True
        match request.match_info["method"]:
            case "getMe":
                result = _ME
            case "getUpdates":
                result = await self._poll(int(given.get("offset") or 0), float(given.get("timeout") or 0))
            case "sendMessage" | "editMessageText":
                chat, is_preview = int(given["chat_id"]), given.get("disable_notification")
                result = _message(chat, next(_NUMBERS), given["text"]) | {"from": _ME}
                if not is_preview and (answered := self._awaited.pop((chat, given["text"]), None)):
                    answered.set_result(None)
        return web.json_response({"ok": True, "result": result})

    async def _poll(self, offset: int, seconds: float) -> list[Json]:
        self.polled.set()
        self._updates = [update for update in self._updates if update["update_id"] >= offset]
        if not self._updates:
            self._arrived.clear()
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(seconds):
                    await self._arrived.wait()
        return self._updates[:100]


class Model:
    """Calls the calculator for a question, and then answers with its result."""

    def __init__(self, gap: float) -> None:
        self._gap = gap
        self._calls = itertools.count()

    async def handle(self, request: web.Request) -> web.StreamResponse:
        body = await request.json()
        last = body["messages"][-1]
        calls = last["role"] == "user" and body.get("tools")
        # A request without tools asks for a summary, which any words will do for.
        deltas = self._call(last["content"]) if calls else _answer(last["content"] if last["role"] == "tool" else "0")
        response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
        await response.prepare(request)
        for delta in deltas:
            await response.write(_chunk(choices=[{"index": 0, "delta": delta, "finish_reason": None}]))
            if self._gap:
                await asyncio.sleep(self._gap)
        ending = _chunk(choices=[{"index": 0, "delta": {}, "finish_reason": "tool_calls" if calls else "stop"}])
        if body.get("stream_options"):
            ending += _chunk(choices=[], usage={"prompt_tokens": 900, "completion_tokens": 50, "total_tokens": 950})
        await response.write_eof(ending + b"data: [DONE]\n\n")
        return response

    def _call(self, question: str) -> Iterator[Json]:
        opening = {"id": f"call_{next(self._calls)}", "type": "function", "function": {"name": "calculator"}}
        yield {"role": "assistant", "tool_calls": [{"index": 0} | opening]}
        arguments = json.dumps({"expression": question.removeprefix("What is ").removesuffix("?")})
        yield {"tool_calls": [{"index": 0, "function": {"arguments": arguments}}]}


@contextlib.asynccontextmanager
async def serving(telegram: Telegram, model: Model) -> AsyncIterator[str]:
    app = web.Application()
    app.router.add_post("/v1/chat/completions", model.handle)
    app.router.add_post(f"/bot{TOKEN}/{{method}}", telegram.handle)
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.05, handler_cancellation=True)
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", 0, backlog=2048).start()
    try:
        yield f"http://127.0.0.1:{runner.addresses[0][1]}"
    finally:
        await runner.cleanup()


def _message(chat: int, number: int, text: str) -> Json:
    where = {"id": chat, "type": "private", "first_name": "User"}
    return {"message_id": number, "date": int(time.time()), "chat": where, "text": text}


def _answer(result: str) -> Iterator[Json]:
    text, size = answer_for(result), ANSWER_LENGTH // CHUNKS
    return ({"content": text[start : start + size]} for start in range(0, ANSWER_LENGTH, size))


def _chunk(**fields: object) -> bytes:
    chunk = {"id": "chatcmpl-0", "object": "chat.completion.chunk", "created": 1, "model": "benchmark"} | fields
    return f"data: {json.dumps(chunk)}\n\n".encode()
