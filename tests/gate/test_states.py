"""The table of transitions is the manual's diagram, and it keeps the second promise."""

import re
from pathlib import Path

from bot.gate.states import TRANSITIONS, Change


def changes(sources=None, target=None):
    return {
        change
        for change, each in TRANSITIONS.items()
        if (not sources or sources in each.sources) and (not target or target == each.target)
    }


def test_the_diagram_in_the_manual_is_the_table():
    page = (Path(__file__).parents[2] / "docs/explanation/architecture.md").read_text(encoding="utf-8")
    drawn = set(re.findall(r"^    (\S+) --> (\w+): ([a-z ]+)$", page.partition("stateDiagram")[2], re.MULTILINE))
    assert drawn == {
        (source, each.target, change.name.lower().replace("_", " "))
        for change, each in TRANSITIONS.items()
        for source in each.sources or ["[*]"]
    }
    assert TRANSITIONS.keys() == set(Change)


def test_the_ways_into_running_and_back_from_it_are_few():
    assert changes(target="running") == {Change.START, Change.SEND_AGAIN}
    assert changes("running", "ready") | changes("running", "waiting") == {Change.START_AFRESH}
    assert {TRANSITIONS[change].target for change in changes("unknown")} == {"done", "failed"}
    for final in ("done", "failed", "denied", "expired", "withdrawn"):
        assert changes(final) == set()
