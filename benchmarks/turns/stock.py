"""The stock bot: the `openai` client streaming, history in aiosqlite with one commit a turn, and nothing else."""

import asyncio
import json
import os
from functools import partial
from typing import Any

import aiosqlite
from openai import AsyncOpenAI

from benchmarks.turns.front_end import SYSTEM, calculator, serve

PARAMETERS = {"type": "object", "properties": {"expression": {"type": "string"}}, "required": ["expression"]}
FUNCTION = {"name": "calculator", "description": calculator.__doc__, "parameters": PARAMETERS}
TOOLS: list[Any] = [{"type": "function", "function": FUNCTION}]


async def complete(client: AsyncOpenAI, messages: list[Any]) -> dict[str, Any]:
    stream = await client.chat.completions.create(
        model=os.environ["BOT_MODEL"], messages=messages, tools=TOOLS, stream=True
    )
    text, calls = "", dict[int, Any]()
    async for chunk in stream:
        delta = chunk.choices[0].delta
        text += delta.content or ""
        for part in delta.tool_calls or ():
            assert part.function
            opening = {"id": part.id, "type": "function", "function": {"name": part.function.name, "arguments": ""}}
            calls.setdefault(part.index, opening)["function"]["arguments"] += part.function.arguments or ""
    return {"role": "assistant", "content": text} | ({"tool_calls": list(calls.values())} if calls else {})


async def answer(client: AsyncOpenAI, database: aiosqlite.Connection, chat: int, text: str) -> str:
    rows = await database.execute_fetchall("SELECT message FROM history WHERE chat = ? ORDER BY rowid", (chat,))
    earlier = [{"role": "system", "content": SYSTEM}, *(json.loads(message) for (message,) in rows)]
    new: list[Any] = [{"role": "user", "content": text}]
    while new[-1]["role"] != "assistant":
        new.append(reply := await complete(client, earlier + new))
        for call in reply.get("tool_calls", ()):
            result = calculator(**json.loads(call["function"]["arguments"]))
            new.append({"role": "tool", "tool_call_id": call["id"], "content": result})
    async with database.executemany("INSERT INTO history VALUES (?, ?)", [(chat, json.dumps(m)) for m in new]):
        await database.commit()
    return str(new[-1]["content"])


async def main() -> None:
    async with aiosqlite.connect("history.db") as database:
        await database.executescript("CREATE TABLE history (chat, message); CREATE INDEX of_chat ON history (chat)")
        await serve(partial(answer, AsyncOpenAI(), database))


if __name__ == "__main__":
    asyncio.run(main())
