"""Decides which parts of a reply are calls, and which are for people to read."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass

from bot.llm.prompted.markup import MARKER, RESULT, Block, Call, Schemas, blocks

_GAP = "\0"
_FENCED_GAP = re.compile(rf"(?:```\w*|`)\s*+(?:{_GAP}\s*+)++(?:```|`|\Z)")
_MARKUP = re.compile(rf"{MARKER}|<function=|{RESULT}")
_OPENING = re.compile(rf"[{{｛]|{_MARKUP.pattern}")
_BARE = re.compile(r"\s*[{｛<\[]")
_CODE_BLOCK = re.compile(r"^[ \t]*(`{3,}|~{3,}).*?(?:^[ \t]*\1|\Z)", re.DOTALL | re.MULTILINE)
_QUOTE_MARK = re.compile(r"^[> ]+", re.MULTILINE)
_ESCAPES = re.compile(r'(?:\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})+')
_AMONG_PROSE = "it stands in the text of an answer, where only an example in a code block belongs"


@dataclass(frozen=True)
class Reading:
    """A reply taken apart. With a `problem` it must go back to the model, and nothing in it runs."""

    prose: str
    calls: tuple[Call, ...] = ()
    problem: str = ""


def read(
    text: str, schemas: Schemas, sources: Iterable[str], *, among_prose: bool, never_runs: bool = False
) -> Reading:
    """Split a reply into prose and calls.

    Args:
        sources: What people and tools wrote. A call that stands there is a quotation when the model repeats it.
        among_prose: A call counts even with prose around it. Otherwise it must be the whole reply, and not set as code.
        never_runs: The model calls natively, so what it writes is an example, or a call that its server failed to read.
    """
    found: list[Block] = []
    for block in blocks(text, schemas):
        if not found or block.start >= found[-1].end:
            found.append(block)
    if not found:
        return Reading(text)
    quoted = _quoted(sources, schemas, {call.name for block in found for call in block.calls})
    echoes = [block for block in found if any(_repeats(block, source) for source in quoted)]
    has_prose = bool(_prose(text, found))
    may_run = among_prose or (_BARE.match(text) and not never_runs)
    if has_prose or not may_run:
        found = [block for block in found if block not in echoes and _is_meant(text, block, schemas)]
        if not among_prose:
            return Reading("", problem=_AMONG_PROSE) if _has_unparsed_call(text, found) else Reading(text)
    elif echoes:
        return Reading("", problem="it only repeats a call quoted in the conversation, and those are never run")
    elif not among_prose and all(_is_data(block, schemas) for block in found):
        return Reading(text)
    text, found = _before_invented_result(text, found)
    if problem := next((block.problem for block in found if block.problem), ""):
        return Reading("", problem=problem)
    return Reading(_prose(text, found) if found else text, tuple(call for block in found for call in block.calls))


def draft(text: str, schemas: Schemas, *, among_prose: bool) -> str:
    """As much of an unfinished reply as cannot turn out to be a call."""
    named = re.search(rf"\b(?:{'|'.join(map(re.escape, schemas))})[(\[]", text) if schemas else None
    safe = _before(text, schemas, _OPENING.search(text), named)
    return _before(text, {}, _MARKUP.search(text)) if safe and not among_prose else safe


def _before(text: str, schemas: Schemas, *openings: re.Match[str] | None) -> str:
    """The text up to the first of these openings, less an end that may yet become one."""
    safe = text[: min((found.start() for found in openings if found), default=len(text))]
    # The last word may be the first half of a marker or of a tool's name.
    word = re.split(r"[^\w.|<\[-]", safe[-80:], flags=re.ASCII)[-1]
    if marker := re.search(r"[<\[]", word):
        safe = safe.removesuffix(word[marker.start() :])
    elif any(name.startswith(word) for name in schemas):
        safe = safe.removesuffix(word)
    return re.sub(r"`\w*\Z", "", safe.rstrip("[ \r\n\t")).rstrip("` \r\n\t")


def _is_meant(text: str, block: Block, schemas: Schemas) -> bool:
    """Whether the block is meant as a call, and not merely mentioned in prose."""
    before = text[text.rfind("\n", 0, block.start) + 1 : block.start].strip()
    if before.startswith(">") or before.replace("```", "").count("`") % 2:
        return False
    if block.as_code:
        return not before and text.startswith("[", block.start)
    return not _is_data(block, schemas)


def _has_unparsed_call(text: str, found: list[Block]) -> bool:
    """Whether markup opens a line outside a code block. That is a native call which the server failed to parse."""
    prose = "\n" + _CODE_BLOCK.sub(lambda code: _GAP * len(code[0]), text)
    return any(block.marked and prose[block.start] == "\n" and prose[block.start + 1] != _GAP for block in found)


def _is_data(block: Block, schemas: Schemas) -> bool:
    """Whether it is JSON with the shape of a call, and nothing else to show that it is one."""
    return not (block.marked or block.problem or any(call.name in schemas for call in block.calls))


def _prose(text: str, found: list[Block]) -> str:
    """The text without these blocks, and without a code fence that held nothing else."""
    starts = [0, *(block.end for block in found)]
    ends = [*(block.start for block in found), len(text)]
    gapped = _GAP.join(text[start:end] for start, end in zip(starts, ends, strict=True))
    return "\n\n".join(piece for part in _FENCED_GAP.sub(_GAP, gapped).split(_GAP) if (piece := part.strip()))


def _before_invented_result(text: str, found: list[Block]) -> tuple[str, list[Block]]:
    """The text and blocks up to a result that the model made up. After that it writes as if its call had run."""
    for place, block in enumerate(found):
        if text.startswith(RESULT, block.start) and any(earlier.calls for earlier in found[:place]):
            return text[: block.start], found[:place]
    return text, found


def _quoted(sources: Iterable[str], schemas: Schemas, names: set[str]) -> list[Block]:
    """The calls that stand in those sources which mention one of these tools."""
    suspects = (source for source in sources if any(name in source for name in names))
    # A message that was replied to stands in a block quote, and a result that is JSON holds its quotations escaped.
    forms = (
        form
        for source in suspects
        for form in {source, _QUOTE_MARK.sub("", source), _ESCAPES.sub(lambda run: json.loads(f'"{run[0]}"'), source)}
    )
    return [block for form in forms for block in blocks(form, schemas) if block.calls]


def _repeats(block: Block, source: Block) -> bool:
    """Whether the block has a call that the source has.

    People name a tool by writing `f()`. That bars only its echo, or the tool could never be called again.
    """
    names_only = source.as_code and not block.as_code
    return any(call in source.calls and (call.arguments or not names_only) for call in block.calls)
