"""A model's Markdown as parts that each fit in one markdown block."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from typing import TYPE_CHECKING

from bot.core.outgoing import Part
from bot.platforms.slack.text import defuse

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

PART_LENGTH = 4000
_MARKUP_LENGTH = 8000  # Slack takes 12,000, and may count an emoji twice.
# Slack makes a block of each of these, and of the text between them. A message holds 50.
_OWN_BLOCK, _OWN_BLOCKS = ("heading_open", "hr", "table_open", "fence"), 24
_BREAKS = ("\n\n", "\n", ". ", "。", " ")
_INLINE = re.compile(
    r"""
      (?P<kept> \\[^<] | (?<!`)(?P<ticks>`+)(?!`) (?:(?!\n\n).)+? (?<!`)(?P=ticks)(?!`)
              | <https?://[^\s<>|]+> | https?://[^\s<>`]+ )
    | (?P<bracket> \\?< )
    | (?<=[A-Za-z0-9)\]]) (?: \*(?=[A-Za-z0-9(]) | \*\*(?=[0-9(]) )  # a product or a power, not emphasis
    """,
    re.VERBOSE | re.DOTALL,
)


def render(markdown: str, length: int = PART_LENGTH) -> list[Part]:
    markdown = re.sub(r"\r\n?", "\n", markdown)
    parts = []
    for chunk in [markdown] if len(markdown) <= length else _pack(_pieces(markdown, length), length):
        if not chunk.strip():
            continue
        text = chunk.strip("\n")
        if markup := _markup(text):
            parts.append(Part(text, markup))
        elif length > PART_LENGTH // 8:
            parts += render(text, length // 2)
        else:
            parts.append(Part(text))
    return parts


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark", {"html": False}).enable("table").disable("inline")


def _regions(text: str, tokens: "list[Token]", kinds: tuple[str, ...]) -> "Iterator[tuple[str, Token | None]]":
    """All of the text in order: blocks of these kinds with their token, and what lies between them with None."""
    lines, done = _after("\n", text), 0
    for token in tokens:
        if token.type in kinds and token.map:
            start, end = token.map
            yield "".join(lines[done:start]), None
            yield "".join(lines[start:end]), token
            done = end
    yield "".join(lines[done:]), None


def _markup(text: str) -> str | None:
    """None if it would be too much for one message."""
    text = defuse(text)
    tokens = _parser().parse(text)
    regions = _regions(text, tokens, ("fence", "code_block"))
    markup = "".join(region if code else _INLINE.sub(_escape, region) for region, code in regions)
    fits = len(markup) <= _MARKUP_LENGTH and sum(token.type in _OWN_BLOCK for token in tokens) <= _OWN_BLOCKS
    return markup if fits else None


def _escape(match: re.Match[str]) -> str:
    return match["kept"] or ("&lt;" if match["bracket"] else match[0].replace("*", r"\*"))


def _pieces(text: str, length: int) -> Iterator[str]:
    """Stretches that each fit in a part and are best left whole."""
    for region, token in _regions(text, _parser().parse(text), ("fence", "table_open")):
        if token is None or len(region) <= length:
            yield from _cut(region, length)
            continue
        if token.type == "fence":
            list_marker = region.partition(token.markup)[0]
            before, head = f"{list_marker}\n", f"{token.markup}{token.info}\n"
            rows, foot = token.content, f"{token.markup}\n"
        else:
            header, rule, *rest = _after("\n", region)
            before, head, rows, foot = "", header + rule, "".join(rest), ""
        room = length - len(head) - len(foot) - 1
        if room < length // 2:
            yield from _cut(region, length)
            continue
        yield from _cut(before, length)
        for run in _pack(_cut(rows, room), room):
            yield head + run.removesuffix("\n") + "\n" + foot


def _cut(text: str, length: int, breaks: tuple[str, ...] = _BREAKS) -> Iterator[str]:
    if len(text) <= length:
        yield text
    elif breaks:
        for piece in _after(breaks[0], text):
            yield from _cut(piece, length, breaks[1:])
    else:
        yield from (text[start : start + length] for start in range(0, len(text), length))


def _after(separator: str, text: str) -> list[str]:
    *pieces, last = text.split(separator)
    return [piece + separator for piece in pieces] + [last]


def _pack(pieces: Iterable[str], length: int) -> Iterator[str]:
    packed = ""
    for piece in pieces:
        if len(packed) + len(piece) > length:
            yield packed
            packed = ""
        packed += piece
    yield packed
