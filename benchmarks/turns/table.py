"""Interleaved runs, and their medians as Markdown."""

import statistics
import sys
from collections.abc import Awaitable, Callable, Mapping

from benchmarks.turns.subject import Figures

Case = Callable[[], Awaitable[Figures]]

_COLUMNS = {
    "cpu": ("CPU per turn", "{:.1f} ms"),
    "database_cpu": ("Database CPU per turn", "{:.1f} ms"),
    "rate": ("Turns a second", "{:.0f}"),
    "waited": ("Rate limiting per turn", "{:.2f} s"),
    "lone": ("Lone turn", "{:.1f} ms"),
    "memory": ("Memory", "{:.0f} MB"),
    "start": ("Start", "{:.2f} s"),
    "commits": ("Write commits per turn", "{:.1f}"),
    "wal": ("WAL per turn", "{:.1f} KB"),
    "stored": ("Stored per turn", "{:.1f} KB"),
}


async def compare(title: str, cases: Mapping[str, Case], rounds: int) -> None:
    """Every case runs once in each round, so that a slow minute of the machine falls on all alike."""
    runs: dict[str, list[Figures]] = {name: [] for name in cases}
    for _ in range(rounds):
        for name, case in cases.items():
            runs[name].append(await case())
            print(f"{name}:", *(f"{key}={value:.2f}" for key, value in runs[name][-1].items()), file=sys.stderr)
    medians = {
        name: {key: statistics.median(run[key] for run in found) for key in found[0]} for name, found in runs.items()
    }
    show(title, medians)


def show(title: str, rows: Mapping[str, Figures]) -> None:
    columns = {key: column for key, column in _COLUMNS.items() if any(key in row for row in rows.values())}
    lines = [["", *(heading for heading, _ in columns.values())], ["---"] * (1 + len(columns))]
    lines += [
        [name, *(form.format(row[key]) if key in row else "" for key, (_, form) in columns.items())]
        for name, row in rows.items()
    ]
    print(f"\n{title}\n", *(f"| {' | '.join(line)} |" for line in lines), sep="\n", flush=True)
