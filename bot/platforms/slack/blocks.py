"""A part as the body of a Slack message."""

from bot.core.outgoing import Button, Part
from bot.core.records import Json
from bot.platforms.slack.text import escape

_FALLBACK_BYTES = 3900  # chat.update refuses a `text` over 4,000.


def body(part: Part) -> Json:
    blocks = [{"type": "markdown", "text": part.markup} if part.markup else _literal(part)]
    if part.buttons:
        blocks.append({"type": "actions", "elements": [_button(*numbered) for numbered in enumerate(part.buttons)]})
    # Slack fetches a link to unfurl it, which would let an injected prompt send data out in a URL.
    inert = {"mrkdwn": False, "parse": "none", "unfurl_links": False, "unfurl_media": False}
    return {"blocks": blocks, "text": _fallback(part.text)} | inert


def _literal(part: Part) -> Json:
    """Rich text is the one kind of block in which Slack interprets nothing."""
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
    """For notifications and screen readers."""
    encoded = escape(text).encode(errors="replace")
    return encoded[:_FALLBACK_BYTES].decode(errors="ignore") + ("…" if len(encoded) > _FALLBACK_BYTES else "")
