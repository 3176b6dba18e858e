"""Cut formatted text into messages that Telegram accepts."""

import re
import unicodedata
from itertools import chain, islice

from bot.core.outgoing import Part
from bot.platforms.spans import Span

LONGEST_TEXT = 4096
MOST_ENTITIES = 100
BREAKS = ("\n\n", "\n", ". ", "。", " ")
"""Where to cut, best first."""

_MAYBE_MARKUP = re.compile(r"[*`~\[|@]|(?<!\w)_|^(?: {4}| *[-+#>\t])", re.MULTILINE)
_MENTION = re.compile(r"(?<![\w/])@\w{3,}", re.ASCII)
_VISIBLE = re.compile(r"[^\s\u200b-\u200f\u2060\ufeff]")
_JOINER = "\u200d"


def is_plain(markdown: str) -> bool:
    return not _MAYBE_MARKUP.search(markdown)


def spans_of(part: Part) -> list[Span]:
    """All the spans that are sent with a part, whose markup is a tuple of them."""
    spans = [Span(*span) for span in part.markup or ()]
    if part.verbatim and (shown := part.text[slice(*part.verbatim)]).strip():
        start = part.verbatim[0]
        spans.append(Span(start, start + len(shown), "pre" if "\n" in shown else "code"))
    return sorted(spans + _muted_mentions(part.text, spans))


def split(text: str, spans: list[Span]) -> list[Part]:
    """Cut a text into parts that fit. Nothing is dropped but the blank space at each cut."""
    ahead = iter(sorted(spans + _muted_mentions(text, spans)))
    parts = []
    spans = []
    start = 0
    while visible := _VISIBLE.search(text, start):
        # Keep the first line's indent, unless it would crowd out the text.
        start = max(start, text.rfind("\n", start, visible.start()) + 1, visible.start() - LONGEST_TEXT // 4)
        current = (span for span in chain(spans, ahead) if span.end > start)
        spans = list(islice(current, MOST_ENTITIES + 1))
        limit = start + LONGEST_TEXT
        if len(spans) > MOST_ENTITIES:
            limit = min(limit, spans[MOST_ENTITIES].start)
        cut = _best_cut(text, start, limit)
        shown = text[start:cut].rstrip()
        end = start + len(shown)
        markup = tuple(
            span._replace(start=max(span.start, start) - start, end=min(span.end, end) - start)
            for span in spans[:MOST_ENTITIES]
            if span.start < end
        )
        if cut > visible.start():
            parts.append(Part(shown, markup or None))
        start = cut
    return parts


def _best_cut(text: str, start: int, limit: int) -> int:
    if limit >= len(text):
        return len(text)
    middle = (start + limit) // 2
    for mark in BREAKS:
        if (found := text.rfind(mark, middle, limit)) >= 0:
            return found + len(mark)
    return next((cut for cut in range(limit, middle, -1) if not _within_a_character(text, cut)), limit)


def _within_a_character(text: str, cut: int) -> bool:
    """Whether a cut would part an accent, a skin tone or a joined emoji from what comes before it."""
    return _JOINER in text[cut - 1 : cut + 1] or unicodedata.category(text[cut]) in ("Mn", "Mc", "Me", "Sk")


def _muted_mentions(text: str, spans: list[Span]) -> list[Span]:
    """Spans that mark each @name as code, as Telegram would otherwise notify its owner."""
    if "@" not in text:
        return []
    in_code = bytearray(len(text))
    for span in spans:
        if span.kind in ("code", "pre"):
            in_code[span.start : span.end] = b"\1" * (span.end - span.start)
    found = (mention.span() for mention in _MENTION.finditer(text))
    return [Span(start, end, "code") for start, end in found if not any(in_code[start:end])]
