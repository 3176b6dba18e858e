"""Slack's rich text blocks with styles or mentions. Slack interprets nothing in their text."""

import itertools
import json
import re
from collections.abc import Iterator, Mapping

from bot.core.outgoing import ChatLink
from bot.core.records import Json, Route
from bot.platforms.spans import Span

MENTIONED = "mentioned"
"""The hint of a route that has, as JSON, the ids of those whom the asker mentioned, by their names."""
_STYLES = {"bold": "bold", "italic": "italic", "strikethrough": "strike", "code": "code"}


def from_markdown(markdown: str) -> Json:
    """A model's Markdown as a block, for where Slack takes no markdown block."""
    from bot.platforms.styled_text import convert  # Not at start-up, as its parser is slow to import.

    text, spans = convert(markdown)
    sections = []
    for is_code_block, runs in itertools.groupby(_runs(text, spans), key=lambda run: "pre" in run[1]):
        elements = [_text_element(piece, kinds) for piece, kinds in runs]
        kind = "rich_text_preformatted" if is_code_block else "rich_text_section"
        sections.append({"type": kind, "elements": elements})
    return {"type": "rich_text", "elements": sections}


def with_mentions(text: str, route: Route) -> Json:
    """The text as a block that notifies the route's asker, and those whom both they and the text named."""
    known: Mapping[str, str] = json.loads(route.hints.get(MENTIONED, "{}"))
    elements = [_user_element(route.asker.partition(":")[2]), _text_element(" ", set())]
    names = "|".join(map(re.escape, sorted(known, key=len, reverse=True)))
    pieces = re.split(rf"@({names})(?!\w)", text) if known else [text]
    for number, piece in enumerate(pieces):
        if number % 2:
            elements.append(_user_element(known[piece]))
        elif piece:
            elements.append(_text_element(piece, set()))
    return {"type": "rich_text", "elements": [{"type": "rich_text_section", "elements": elements}]}


def link_to(link: ChatLink, workspace_url: str) -> Json:
    """A block with a link to a thread, or to a channel, in the form of Slack's own permalinks."""
    route = link.route
    url = f"{workspace_url.removesuffix('/')}/archives/{route.room}"
    if route.thread:
        url += f"/p{route.thread.replace('.', '')}"
    element = {"type": "link", "url": url, "text": link.label}
    return {"type": "rich_text", "elements": [{"type": "rich_text_section", "elements": [element]}]}


def _runs(text: str, spans: list[Span]) -> Iterator[tuple[str, set[str]]]:
    """The text in pieces, each with the kinds of the spans that cover it."""
    edges = sorted({0, len(text), *(span.start for span in spans), *(span.end for span in spans)})
    for start, end in itertools.pairwise(edges):
        yield text[start:end], {span.kind for span in spans if span.start <= start < span.end}


def _text_element(text: str, kinds: set[str]) -> Json:
    style = {_STYLES[kind]: True for kind in kinds if kind in _STYLES}
    return {"type": "text", "text": text} | ({"style": style} if style else {})


def _user_element(user: str) -> Json:
    return {"type": "user", "user_id": user}
