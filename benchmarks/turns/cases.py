"""The comparison with the peers, and the cases of scale."""

import os
import shutil
import tempfile
from functools import partial
from pathlib import Path

from benchmarks.turns import seed
from benchmarks.turns.subject import CHATS, COUNTERSIGN, OPENAI_AGENTS, STOCK, TURNS, UNPACED, Figures, running
from benchmarks.turns.table import compare, show
from bot.agent.context.budget import FOLD_AT, KEEP_AFTER_FOLD

_BOTS = {
    "Countersign": COUNTERSIGN,
    "Countersign, rate limits lifted": UNPACED,
    "stock bot": STOCK,
    "openai-agents": OPENAI_AGENTS,
}


async def instant(rounds: int) -> None:
    cases = {name: partial(_workload, module, gap=0, lone_turns=30) for name, module in _BOTS.items()}
    await compare("Instant model", cases, rounds)


async def paced(rounds: int) -> None:
    cases = {name: partial(_workload, module, gap=0.005, lone_turns=5) for name, module in _BOTS.items()}
    await compare("Chunks 5 ms apart", cases, rounds)


async def scale(rounds: int) -> None:
    with tempfile.TemporaryDirectory() as name:
        crowd, all_full, full, long = (Path(name, store) for store in ("crowd", "all_full", "full", "long"))
        await seed.make_store(crowd, partial(seed.crowd, idle=100_000, waiting=10_000))
        await seed.make_store(all_full, partial(seed.long_chats, length=FOLD_AT - TURNS, count=CHATS))
        await seed.make_store(full, partial(seed.long_chats, length=FOLD_AT))
        await seed.make_store(long, partial(seed.long_chats, length=10_000))
        cycle = FOLD_AT - KEEP_AFTER_FOLD  # The turns from one summary to the next.
        cases = {
            f"{CHATS} chats at once": partial(_at_scale, None, CHATS, TURNS),
            f"{CHATS} chats at once, each with a full context": partial(_at_scale, all_full, CHATS, TURNS),
            "1,000 chats at once": partial(_at_scale, None, 1000, TURNS),
            f"{CHATS} chats at once, with rate limits": partial(_at_scale, None, CHATS, TURNS, COUNTERSIGN),
            "1,000 chats at once, with rate limits": partial(_at_scale, None, 1000, TURNS, COUNTERSIGN),
            f"{CHATS} at once, 100,000 idle, 10,000 approvals waiting": partial(_at_scale, crowd, CHATS, TURNS),
            "One chat whose context is just full": partial(_at_scale, full, 1, cycle),
            "One chat with 10,000 earlier turns": partial(_at_scale, long, 1, cycle),
        }
        await compare("Scale, with rate limits lifted unless stated", cases, rounds)


async def drift(rounds: int) -> None:
    """One long run, whatever `rounds` is. Each thousand turns goes to new chats, as a leak may be one per chat."""
    rows = {}
    async with running(UNPACED) as bot:
        for thousand in range(1, 21):
            figures = await bot.load(CHATS, 1000 // CHATS, first_chat=thousand * 10_000)
            if thousand == 1 or thousand % 5 == 0:
                rows[f"Up to turn {thousand},000"] = figures
    show("A long run, with rate limits lifted", rows)


async def _workload(module: str, gap: float, lone_turns: int) -> Figures:
    async with running(module, gap) as bot:
        await bot.warm_up()
        figures = {"start": bot.start, "lone": await bot.lone_turn(lone_turns)} | await bot.load(CHATS, TURNS)
        return figures | {"waited": await bot.stop() / (CHATS * TURNS)}


async def _at_scale(store: Path | None, chats: int, turns: int, module: str = UNPACED) -> Figures:
    with tempfile.TemporaryDirectory() as data:
        if store:
            shutil.copytree(store, data, dirs_exist_ok=True)
            os.sync()  # Or the bot's first fsync would write out the whole copy, and be charged for it.
        async with running(module, settings={"BOT_DATA_DIR": data}) as bot:
            await bot.warm_up()
            if chats == 1:  # The seed has no summary, and this turn writes the first.
                await bot.load(1, 1)
            return {"start": bot.start} | await bot.load(chats, turns)
