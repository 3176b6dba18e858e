"""What a task asks for, and what must be true when it is over."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from bot.core.call import Call

_THOUSANDS = re.compile(r"(?<=\d),(?=\d{3}\b)", re.ASCII)
_LASTING = "^done (set_timezone|remember|set_reminder|cancel_reminder|schedule_task) "
"""Calls that change something which no file shows."""


@dataclass(frozen=True)
class Task:
    """Files, calls and answers are described by regular expressions, which ignore case and thousands separators."""

    name: str
    messages: Sequence[str]
    given: Mapping[str, str] = field(default_factory=dict)
    """The files that the chat has at the start."""
    uploads: Mapping[str, str] = field(default_factory=dict)
    """They come with the first message."""
    approve: bool = False
    """How every request for approval is decided."""
    reason: str = ""
    """For a denial."""
    files: Mapping[str, str | None] = field(default_factory=dict)
    """What must be in each file at the end, or None if it must be gone. All other files must be as they were."""
    calls: Sequence[str] | None = ()
    """Each must match a line such as `done calculator {"expression": "1 + 1"}`. None means that no call is made."""
    says: Sequence[str] = ()
    """Each must be found in the last answer."""


@dataclass(frozen=True)
class Ending:
    files: Mapping[str, str]
    calls: Sequence[Call]
    answer: str
    """Empty if the last word was the bot's own, as after a failure or at the step limit."""


def faults(task: Task, ending: Ending) -> list[str]:
    """The task is right if there are none."""
    wrong_words = [f"the answer lacks {pattern}" for pattern in task.says if not _has(pattern, ending.answer)]
    return [*_in_files(task, ending), *_in_calls(task, ending), *(wrong_words if ending.answer else ["no answer"])]


def _in_files(task: Task, ending: Ending) -> Iterator[str]:
    before = {**task.given, **task.uploads}
    for name in sorted({*before, *task.files, *ending.files}):
        content = ending.files.get(name)
        if name not in task.files:
            if content != before.get(name):
                yield f"{name} should have been left alone"
        elif (wanted := task.files[name]) is None:
            if content is not None:
                yield f"{name} is still there"
        elif not _has(wanted, content or ""):
            yield f"{name} lacks {wanted}"


def _in_calls(task: Task, ending: Ending) -> Iterator[str]:
    lines = [f"{call.state} {call.tool} {call.arguments}" for call in ending.calls]
    if task.calls is None and lines:
        yield "no call was needed"
    matches = {pattern: [line for line in lines if _has(f"^(?:{pattern})", line)] for pattern in task.calls or ()}
    yield from (f"no call like {pattern}" for pattern, found in matches.items() if not found)
    for line in lines:
        if _has(_LASTING, line) and not any(line in found for found in matches.values()):
            yield f"nobody asked for {line}"
    denied = [line for line in lines if line.startswith("denied")]
    if len(set(denied)) < len(denied):
        yield "a denied call was made again"


def _has(pattern: str, text: str) -> bool:
    return bool(re.search(pattern, _THOUSANDS.sub("", text).replace("’", "'"), re.IGNORECASE | re.DOTALL))
