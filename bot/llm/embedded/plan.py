"""Has a small model list the steps of a task, apart from the chat and before its first call."""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from bot.core.remarks import uploaded
from bot.llm.base import Request
from bot.llm.embedded import aside

_INSTRUCTIONS = (
    "You plan an assistant's work. List the steps that a request needs, one a line, each with one of the tools below. "
    "Use as few steps as you can, and add nothing that was not asked for. The last step is always to reply. The tools:"
)
_EXAMPLES = (
    # A request and its steps. Without the last, to reply, it finds a tool for that too.
    ("Twelve boxes of 14, less 5 broken ones, shared among three?", "Work out what each one gets (calculator)"),
    (f"Who signed this?\n{uploaded('lease.txt')}", "Read lease.txt (read_file)"),
    (
        "Get the dearest lamp from the database, note it in lamp.txt and let me have that",
        "Look up the dearest lamp (query_database)",
        "Save it in lamp.txt (write_file)",
        "Send lamp.txt (send_file)",
    ),
    ("The old export can go, it's export.csv", "Delete export.csv (delete_file)"),
    (
        "Tom isn't coming, cross him off guests.md",
        "Read guests.md (read_file)",
        "Save the whole text without Tom in guests.md (write_file)",
    ),
    (
        f"What did the paint come to?\n{uploaded('costs.csv')}",
        "Read costs.csv (read_file)",
        "Add up the paint in the table costs (query_files)",
    ),
    ("把 talk.txt 概括一下,存到 short.txt", "Read talk.txt (read_file)", "Save a summary in short.txt (write_file)"),
    (
        "Is there a reminder about the rent? And how much have we sold to Oslo?",
        "List the reminders (list_reminders)",
        "Look up the total sold to Oslo (query_database)",
    ),
    (
        "My hours are in week.txt. What do I earn at 21 an hour?",
        "Read week.txt (read_file)",
        "Work out the earnings (calculator)",
    ),
    (
        "I need that poem from last week, whatever it's called",
        "List the files (list_files)",
        "Send the poem (send_file)",
    ),
    (
        f"Pick out the dates and put them into German, in dates.txt\n{uploaded('diary.txt')}",
        "Read diary.txt (read_file)",
        "Save its dates, in German, in dates.txt (write_file)",
    ),
    ("Put 'back soon' in away.txt", "Save 'back soon' in away.txt (write_file)"),
)


class Step(NamedTuple):
    tool: str
    words: str


def question(request: Request) -> Request:
    instructions = f"{_INSTRUCTIONS}\n{aside.tool_list(request)}".strip()
    examples = ((aside.case("", text), _numbered([*steps, "Reply"])) for text, *steps in _EXAMPLES)
    return aside.question(instructions, examples, aside.case(*aside.last_exchange(request)), request)


def read(reply: str, request: Request) -> list[Step]:
    """Neighbouring lines with the same tool are one step, and a line with no tool on offer is none."""
    grouped = groupby(_lines(reply, {tool.name for tool in request.tools}), lambda line: line.tool)
    return [Step(tool, "; ".join(line.words for line in lines)) for tool, lines in grouped]


def _numbered(steps: list[str]) -> str:
    return "\n".join(f"{number}. {step}" for number, step in enumerate(steps, 1))


def _lines(reply: str, tools: set[str]) -> Iterator[Step]:
    for before, tool, after in re.findall(r"(?m)^\d+\. (.+) \(([\w-]+)\)(.*)", reply):
        if tool in tools:
            yield Step(tool, before + after)
