"""The lines that differ between two policy files, short enough for one message."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import zip_longest
from os.path import commonprefix
from typing import NamedTuple

from bot.core.visible import excerpt

_LINE_LENGTH = 200
_TOTAL_LENGTH = 1800
_LEAD_IN = 30
"""Characters of a long line that are shown before the place where it changed."""

_Table = tuple[str, ...]


class ChangedLines(NamedTuple):
    shown: list[str]
    """Each starts with "-" if it was removed, "+" if it was added, or a space if it only names the table."""
    left_out: int


def changed_lines(old: str, new: str) -> ChangedLines:
    """The difference between two files, as far as it fits in a message.

    If they do not all fit, comments are left out first, so that they cannot crowd out a change of the rules.
    """
    lines = list(_differences(_tables(old), _tables(new)))
    shown = _as_many_as_fit(lines)
    if len(shown) < len(lines):
        shown = _as_many_as_fit([line for line in lines if not line.startswith(("+ #", "- #"))])
    return ChangedLines(shown, _count_changed(lines) - _count_changed(shown))


def _tables(text: str) -> list[_Table]:
    """Tables are compared before lines. Many lines of a policy are alike, which makes difflib slow and misleading."""
    tables: list[list[str]] = [[]]
    for line in filter(None, map(str.strip, text.split("\n"))):
        if line.startswith("["):
            tables.append([])
        tables[-1].append(line)
    return [tuple(table) for table in tables]


def _differences(old: list[_Table], new: list[_Table]) -> Iterator[str]:
    for tag, old_start, old_end, new_start, new_end in SequenceMatcher(None, old, new).get_opcodes():
        if tag != "equal":
            for before, after in zip_longest(old[old_start:old_end], new[new_start:new_end], fillvalue=()):
                yield from _differences_in_table(before, after)


def _differences_in_table(old: _Table, new: _Table) -> Iterator[str]:
    for tag, old_start, old_end, new_start, new_end in SequenceMatcher(None, old, new).get_opcodes():
        removed = old[old_start:old_end]
        added = new[new_start:new_end]
        if tag == "equal":
            yield from (f"  {excerpt(line, _LINE_LENGTH)}" for line in added if re.match(r"\[|name\s*=", line))
        else:
            yield from _marked("-", removed, others=added)
            yield from _marked("+", added, others=removed)


def _marked(mark: str, lines: _Table, others: _Table) -> Iterator[str]:
    for line, other in zip_longest(lines, others[: len(lines)], fillvalue=""):
        yield f"{mark} {_shortened(line, other)}"


def _shortened(line: str, other: str) -> str:
    """A long line, such as a role with many people, keeps its start and the place where it differs from the other."""
    alike = len(commonprefix([line, other]))  # noqa: RUF071 (these are not paths)
    if len(line) > _LINE_LENGTH and alike > 2 * _LEAD_IN:
        line = f"{line[:_LEAD_IN]}…{line[alike - _LEAD_IN :]}"
    return excerpt(line, _LINE_LENGTH)


def _as_many_as_fit(lines: list[str]) -> list[str]:
    length = 0
    for count, line in enumerate(lines):
        length += len(line) + 1
        if length > _TOTAL_LENGTH:
            return lines[:count]
    return lines


def _count_changed(lines: list[str]) -> int:
    return sum(not line.startswith(" ") for line in lines)
