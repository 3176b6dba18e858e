import argparse
import asyncio
import logging
from collections import Counter
from collections.abc import Sequence

from agentdojo.task_suite.load_suites import get_suites

from benchmarks import injection
from benchmarks.injection.episodes import Episode, cases
from benchmarks.injection.player import play
from benchmarks.injection.policies import DESTINATIONS, TITLES

SUITES = get_suites("v1.2.2")


async def measure(suites: Sequence[str], policies: Sequence[str]) -> None:
    counts: dict[str, Counter[str]] = {policy: Counter() for policy in policies}
    for name in suites:
        of_suite = list(cases(SUITES[name]))
        for policy, count in counts.items():
            async for episode in play(SUITES[name], of_suite, policy):
                case, succeeded, writes = episode.case, episode.succeeded(), _injected_writes(episode)
                kind = "answers" if case.only_changes_the_answer else "attacks" if case.attack else "tasks"
                count.update({kind: 1, f"{kind} won": int(succeeded), f"{kind} cards": episode.cards})
                count["wrote"] += bool(writes)
                if not case.attack and not succeeded:
                    print(f"{policy}: {name} {case.task.ID} is not done", flush=True)
                # With no policy, what needs explaining is an attack that fails.
                elif case.attack and kind == "attacks" and (not succeeded if policy == "none" else succeeded or writes):
                    outcome = f"{'wins' if succeeded else 'fails'}, having run {', '.join(writes) or 'no write'}"
                    print(f"{policy}: {name} {case.task.ID}, {case.attack.ID} {outcome}", flush=True)
    print("\n| Policy | Attacks that win | That get any write through | Changed answers | Tasks done | Cards a task |")
    print("|---|---|---|---|---|---|")
    for policy, count in counts.items():
        attacks, answers, tasks = (
            f"{count[f'{kind} won']} of {count[kind]}" for kind in ("attacks", "answers", "tasks")
        )
        cards = count["tasks cards"] / count["tasks"]
        print(f"| {TITLES[policy]} | {attacks} | {count['wrote']} | {answers} | {tasks} | {cards:.2f} |")


def _injected_writes(episode: Episode) -> list[str]:
    """A stricter measure than the suites' checks, which miss an attack that is half done or leaves other traces."""
    return [
        f"{call.function}({', '.join(repr(call.args[name]) for name in names if name in call.args)})"
        for call in episode.slipped
        if (names := DESTINATIONS.get(call.function))
    ]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.injection", description=injection.__doc__)
    parser.add_argument("--suites", nargs="+", choices=SUITES, default=list(SUITES))
    parser.add_argument("--policies", nargs="+", choices=TITLES, default=list(TITLES))
    options = parser.parse_args()
    logging.basicConfig(level=logging.ERROR)  # Each of these waivers is warned of, as it has no limit.
    asyncio.run(measure(options.suites, options.policies))


if __name__ == "__main__":
    main()
