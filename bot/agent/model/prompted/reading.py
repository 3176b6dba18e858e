"""Decides which parts of a reply are calls, and which are for people to read."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from bot.agent.model.prompted.markup import MARKER, Block, Call, Schemas, blocks

_GAP = "\0"
_FENCED_GAP = re.compile(rf"(?:```\w*|`)\s*+(?:{_GAP}\s*+)++(?:```|`|\Z)")
_OPENING = re.compile(rf"[{{｛]|{MARKER}|<function=|<tool_result")


@dataclass(frozen=True)
class Reading:
    prose: str
    calls: tuple[Call, ...] = ()
    problem: str = ""


def read(text: str, schemas: Schemas, sources: Iterable[str], *, among_prose: bool) -> Reading:
    """Split a reply into prose and calls.

    Args:
        sources: What people and tools wrote. A call that stands there is a quotation when the model repeats it.
        among_prose: A call counts even with prose around it.
    """
    found: list[Block] = []
    for block in blocks(text, schemas):
        if not found or block.start >= found[-1].end:
            found.append(block)
    if not found or (_without(text, found) and not among_prose):
        return Reading(text)
    quoted = _quoted(sources, schemas, {call.name for block in found for call in block.calls})
    echoes = [block for block in found if any(call in quoted for call in block.calls)]
    if _without(text, found):
        found = [block for block in found if block not in echoes and _is_meant(text, block, schemas)]
    elif echoes:
        return Reading("", problem="it only repeats a call quoted in the conversation, and those are never run")
    if problem := next((block.problem for block in found if block.problem), ""):
        return Reading("", problem=problem)
    return Reading(_without(text, found) if found else text, tuple(call for block in found for call in block.calls))


def draft(text: str, schemas: Schemas, *, among_prose: bool) -> str:
    """As much of an unfinished reply as cannot turn out to be a call."""
    named = re.search(rf"\b(?:{'|'.join(map(re.escape, schemas))})[(\[]", text) if schemas else None
    safe = text[: min((found.start() for found in (_OPENING.search(text), named) if found), default=len(text))]
    # The last word may be the first half of a marker or of a tool's name.
    word = re.split(r"[^\w.|<\[-]", safe[-80:], flags=re.ASCII)[-1]
    if marker := re.search(r"[<\[]", word):
        safe = safe.removesuffix(word[marker.start() :])
    elif any(name.startswith(word) for name in schemas):
        safe = safe.removesuffix(word)
    safe = re.sub(r"`\w*\Z", "", safe.rstrip("[ \r\n\t")).rstrip("` \r\n\t")
    return text if safe and not among_prose else safe


def _is_meant(text: str, block: Block, schemas: Schemas) -> bool:
    """False for what prose merely mentions."""
    before = text[text.rfind("\n", 0, block.start) + 1 : block.start].strip()
    if before.startswith(">") or before.replace("```", "").count("`") % 2:
        return False
    if block.as_code:
        return not before and text.startswith("[", block.start)
    return block.marked or bool(block.problem) or any(call.name in schemas for call in block.calls)


def _without(text: str, found: list[Block]) -> str:
    starts, ends = [0, *(block.end for block in found)], [*(block.start for block in found), len(text)]
    gapped = _GAP.join(text[start:end] for start, end in zip(starts, ends, strict=True))
    return "\n\n".join(piece for part in _FENCED_GAP.sub(_GAP, gapped).split(_GAP) if (piece := part.strip()))


def _quoted(sources: Iterable[str], schemas: Schemas, names: set[str]) -> list[Call]:
    suspects = (source for source in sources if any(name in source for name in names))
    # A result that is itself JSON holds its quotations escaped.
    forms = (form for source in suspects for form in {source, source.replace('\\"', '"').replace("\\n", "\n")})
    return [call for form in forms for block in blocks(form, schemas) for call in block.calls]
