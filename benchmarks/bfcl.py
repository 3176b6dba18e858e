"""Runs Berkeley Function Calling Leaderboard cases on the model that the environment's settings name."""

import argparse
import asyncio
import sys
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from benchmarks.bfcl_baseline import PlainPrompt
from benchmarks.bfcl_cases import Case, load
from bot.core.settings.model import ModelSettings
from bot.llm.base import Failure, Meter, Model, ModelError
from bot.llm.connect import open_model
from tools._host import SettingError

WAYS = {
    "ours": "as the bot would ask, by BOT_TOOL_MODE",
    "prompt": "the bot's prompt-based calling",
    "plain": "a plain prompt that asks for JSON blocks",
    "native": "the server's own `tools` parameter",
}


async def is_right(model: Model, case: Case) -> bool:
    try:
        completion = await model.complete(case.request, Meter(), lambda draft: None)
    except ModelError as error:
        if error.failure is not Failure.UNUSABLE:
            raise  # An outage says nothing about the model.
        return False  # Even where no call is wanted: the person would have had no answer.
    return case.is_right(completion.calls)


async def measure(cases: Sequence[Case], way: str) -> Counter[str]:
    """How many cases of each category are right."""
    settings = ModelSettings.load()
    mode = {"ours": settings.bot_tool_mode, "prompt": "prompt"}.get(way, "native")
    right: Counter[str] = Counter()
    async with open_model(settings.model_copy(update={"bot_tool_mode": mode, "bot_temperature": 0})) as model:
        for case in cases:
            verdict = await is_right(PlainPrompt(model) if way == "plain" else model, case)
            right[case.category] += verdict
            print(case.id, "right" if verdict else "wrong", file=sys.stderr)
    return right


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.bfcl", description=__doc__)
    parser.add_argument("file", type=Path, help="JSON Lines with id, category, question, function and ground_truth")
    parser.add_argument("--limit", type=int, metavar="N", help="run only the first N cases")
    parser.add_argument("--way", choices=WAYS, default="ours", help="; ".join(f"{k}: {v}" for k, v in WAYS.items()))
    options = parser.parse_args(arguments)
    if options.limit is not None and options.limit < 1:
        parser.error("--limit must be at least 1")
    try:
        cases = load(options.file)[: options.limit]
    except (OSError, ValueError, KeyError) as error:
        parser.error(f"cannot read cases from {options.file}: {error!r}")
    try:
        right = asyncio.run(measure(cases, options.way))
    except (SettingError, ModelError) as error:
        sys.exit(str(error))
    for category, total in Counter(case.category for case in cases).items():
        print(f"{category:<20}{right[category]:>4} of {total:<4}{right[category] / total:>5.0%}")
    print(f"{right.total()}/{len(cases)}")


if __name__ == "__main__":
    main()
