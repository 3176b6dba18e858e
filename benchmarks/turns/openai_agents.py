"""The stock bot's front end, with the `openai-agents` loop and its SQLite session."""

import asyncio
import os
from functools import cache

from agents import Agent, Runner, SQLiteSession, function_tool, set_default_openai_api, set_tracing_disabled

from benchmarks.turns.front_end import SYSTEM, calculator, serve


async def main() -> None:
    set_tracing_disabled(True)  # Traces are sent to OpenAI, whatever the base URL.
    set_default_openai_api("chat_completions")
    agent = Agent("Assistant", instructions=SYSTEM, model=os.environ["BOT_MODEL"], tools=[function_tool(calculator)])
    session_of = cache(lambda chat: SQLiteSession(str(chat), "history.db"))

    async def answer(chat: int, text: str) -> str:
        run = Runner.run_streamed(agent, text, session=session_of(chat))
        async for _ in run.stream_events():
            pass
        return str(run.final_output)

    await serve(answer)


if __name__ == "__main__":
    asyncio.run(main())
