"""What the bot sends: a model's Markdown as parts that each fit in one markdown block, and a part as a message."""

import html
import re
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from bot.core.outgoing import Button, Part
from bot.core.records import Json

if TYPE_CHECKING:
    from markdown_it.token import Token

PART_LENGTH = 4000
_MARKUP_LENGTH = 8000  # Slack takes 12,000, and may count an emoji twice.
_FALLBACK_BYTES = 3900  # chat.update refuses a `text` over 4,000.
# Slack makes a block of each of these, and of the text between them. A message holds 50.
_OWN_BLOCK, _OWN_BLOCKS = ("heading_open", "hr", "table_open", "fence"), 24
_BREAKS = ("\n\n", "\n", ". ", "。", " ")

_JOINER = "\N{WORD JOINER}"
_CONTROL = re.compile(
    r"""
      < (?= @ | !(?:channel|date|everyone|group|here|subteam) | (?:\w++://|mailto:|tel:|\#)[^\s<>|]*+\| )
    | (?<![\w/]) @ (?= (?:channel|everyone|group|here)\b )
    """,
    re.VERBOSE | re.IGNORECASE,
)
_LINK_TARGET = re.compile(r"\](?=[(:]\s*+<?(?:[\w+.-]*+[:&\\]|//))")
_NESTED_FENCE = re.compile(r"^(?!```|~~~).*(?:```|~~~)", re.MULTILINE)
_INLINE = re.compile(
    r"""
      (?P<code> (?<!`)(?P<ticks>`++) (?:(?!\n\n).)+? (?<!`)(?P=ticks)(?!`) )
    | (?P<kept> \\[^<] | <https?://[^\s<>|]++> | https?://[^\s<>`\]]++
              | \[ (?P<label>https?://[^\s<>`()\[\]]++) \]\( (?P=label) \) )
    | (?P<link> \]\( (?: https?://(?P<host>[\w.:-]++) (?=[/?\#)]) | mailto:(?P<mailbox>[\w.+@-]++) (?=\)) )
                (?: [^\s<>`()\[\]\\] | \([\w%,.-]*+\) )*+ \) )
    | (?P<angle> \\?< )
    | (?P<escaped> \](?=[(:])                                             # any other link, or the definition of one
                 | (?<=[A-Za-z0-9)\]]) (?: \*(?=[A-Za-z0-9(]) | \*\*(?=[0-9(]) ) )  # a product or a power
    | (?P<closing> (?<=[:：。，！？；”’」』）》】]) \*{2,3} (?=\w) )            # **总价：**128元
    | (?P<opening> (?<=\w) \*{2,3} (?=[“‘「『（《【]) )
    """,
    re.VERBOSE | re.DOTALL,
)


def message_body(part: Part) -> Json:
    blocks = [{"type": "markdown", "text": part.markup} if part.markup else _literal(part)]
    if part.buttons:
        blocks.append({"type": "actions", "elements": [_button(*numbered) for numbered in enumerate(part.buttons)]})
    # Slack fetches a link to unfurl it, which would let an injected prompt send data out in a URL.
    inert = {"mrkdwn": False, "parse": "none", "unfurl_links": False, "unfurl_media": False}
    return {"blocks": blocks, "text": _fallback(part.text)} | inert


def _literal(part: Part) -> Json:
    """The part as rich text, the one kind of block in which Slack interprets nothing."""
    start, end = part.verbatim or (len(part.text), len(part.text))
    before, fixed, after = part.text[:start], part.text[start:end], part.text[end:]
    # A fixed-width element stands on lines of its own.
    pieces = [("section", before.removesuffix("\n")), ("preformatted", fixed), ("section", after.removeprefix("\n"))]
    elements = [
        {"type": f"rich_text_{kind}", "elements": [{"type": "text", "text": text}]}
        for kind, text in (pieces if fixed else [("section", part.text)])
        if text
    ]
    return {"type": "rich_text", "elements": elements}


def _button(number: int, button: Button) -> Json:
    label = {"type": "plain_text", "text": button.label[:75], "emoji": False}
    style = {"style": button.style} if button.style else {}
    return {"type": "button", "action_id": f"button{number}", "text": label, "value": button.data} | style


def _fallback(text: str) -> str:
    """The plain text for notifications and screen readers."""
    encoded = html.escape(_defuse(text), quote=False).encode(errors="replace")
    return encoded[:_FALLBACK_BYTES].decode(errors="ignore") + ("…" if len(encoded) > _FALLBACK_BYTES else "")


def _defuse(text: str) -> str:
    """Break mentions and labelled links with an invisible character, which works where escaping does not: in code."""
    return _CONTROL.sub(rf"\g<0>{_JOINER}", text)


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


def _parse(text: str) -> "list[Token]":
    from bot.platforms.dialect import PARSER  # Not at start-up, as it is slow to import.

    return PARSER.parse(text)


def _regions(text: str, tokens: "list[Token]", kinds: tuple[str, ...]) -> "Iterator[tuple[str, Token | None]]":
    """All of the text in order: blocks of these kinds with their token, and what lies between them with None."""
    lines = _after("\n", text)
    done = 0
    for token in tokens:
        if token.type in kinds and token.map:
            start, end = token.map
            yield "".join(lines[done:start]), None
            yield "".join(lines[start:end]), token
            done = end
    yield "".join(lines[done:]), None


def _markup(text: str) -> str | None:
    """The text as Slack's Markdown, or None if that would be too much for one message."""
    text = _defuse(text)
    tokens = _parse(text)
    # Parsers agree on what is code only where every fence stands at the margin.
    certain = () if _NESTED_FENCE.search(text) else ("fence",)
    markup = ""
    for region, code in _regions(text, tokens, ("fence", "code_block")):
        if code is None:
            markup += _INLINE.sub(_escape, region)
        else:
            markup += region if code.type in certain else _without_links(region)
    fits = len(markup) <= _MARKUP_LENGTH and sum(token.type in _OWN_BLOCK for token in tokens) <= _OWN_BLOCKS
    return markup if fits else None


def _escape(piece: re.Match[str]) -> str:
    """Makes Slack show what was written, and no link without where it leads."""
    found = piece[0]
    match piece.lastgroup:
        case "code":
            return _without_links(found)
        case "link":
            return f"{found} ({piece['host'] or piece['mailbox']})"
        case "angle":
            return "&lt;"
        case "escaped":
            return "".join(f"\\{sign}" for sign in found)
        case "closing":  # Markdown ends no bold between punctuation and a letter.
            return _JOINER + found
        case "opening":
            return found + _JOINER
    return found


def _without_links(code: str) -> str:
    """Code with its links broken, in case Slack does not agree that it is code."""
    return _LINK_TARGET.sub(f"]{_JOINER}", code)


def _pieces(text: str, length: int) -> Iterator[str]:
    """Stretches that each fit in a part and are best left whole."""
    for region, token in _regions(text, _parse(text), ("fence", "table_open")):
        if token is None or len(region) <= length:
            yield from _cut(region, length)
            continue
        if token.type == "fence":
            list_marker = region.partition(token.markup)[0]
            before = f"{list_marker}\n"
            head = f"{token.markup}{token.info}\n"
            rows = token.content
            foot = f"{token.markup}\n"
        else:
            header, rule, *rest = _after("\n", region)
            before = ""
            head = header + rule
            rows = "".join(rest)
            foot = ""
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
