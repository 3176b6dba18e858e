"""Reading all that a Slack message holds: its text, blocks, attachments and files.

Until `spell_out`, text is in Slack's notation, where <…> is a link or a mention and &, < and > are escaped.
"""

import html
import re
from collections.abc import Iterable, Mapping
from typing import Any

from bot.core.records import Attachment, Json
from bot.platforms.base import Quote

STUB = "file:"
"""Begins the handle of a file of which Slack gave only the id, as it does in a channel shared with another company."""
_IMAGES = ("image/gif", "image/jpeg", "image/png", "image/webp")
_TOKEN = re.compile(r"<([^<>|\s]++)(?:\|([^<>]*+))?>")
_QUOTED = re.compile(r"(```.*?```)|^(?:&gt;){3}.*|^&gt;[^\n]*\n?", re.DOTALL | re.MULTILINE)
# Channels, groups, emoji and the numbers of a list are written in one way in `text` and in another in `blocks`.
_WORD = re.compile(r"<[#!][^<>]*+>|:[\w+'-]++:|^(?:&gt;)?[ \t]*+\w{1,5}\.\s|([^\W_]++)", re.MULTILINE)
_NOT_SHOWN = re.compile(r"type|style|confirm|source|.*(?:\bid|_id|icon|thumb|align|width|settings).*")
"""The fields of a block that are not its content. All others are read, so that a new kind of block is too."""


def body(message: Json) -> str:
    """What a message says, from its text and its blocks, which usually say the same twice."""
    text = message.get("text") or ""
    shown = _show(message.get("blocks"))
    if text and _words(shown) <= _words(text):
        return text
    return shown if _words(text) <= _words(shown) else f"{text}\n{shown}"


def own_words(message: Json) -> str:
    """A message's body without block quotes, and without blocks that nobody types, such as a pasted table."""
    text = message.get("text") or ""
    blocks = message.get("blocks") or []
    elements = [each for block in blocks if block.get("type") == "rich_text" for each in block["elements"]]
    if not elements:
        return _QUOTED.sub(r"\1", text)
    typed = _show([each for each in elements if not _is_quote(each)])
    # Beside blocks nobody sees `text`, so it counts only if it says the same.
    return body(message) if typed == _show(blocks) and _words(text) <= _words(typed) else typed


def author(message: Json) -> str:
    name = message.get("username") or (message.get("bot_profile") or {}).get("name")
    if name:
        return _escape(name)
    return f"<@{message['user']}>" if message.get("user") else ""


def files(message: Json) -> tuple[Attachment, ...]:
    """A message's files. A block that holds nothing to read counts as an unsupported file, so the sender is told."""
    unread = (block.get("type", "block") for block in message.get("blocks") or () if not _show(block).strip())
    held = (as_attachment(found, message.get("user", "")) for found in message.get("files") or ())
    return (*held, *(Attachment("unsupported", kind) for kind in unread))


def as_attachment(found: Json, sender: str = "") -> Attachment:
    name = found.get("name") or found.get("title") or found.get("id") or "file"
    size = found.get("size") or 0
    url = found.get("url_private_download") or found.get("url_private")
    if not url and found.get("file_access") == "check_file_info":
        return Attachment("document", name, STUB + found["id"])
    if not url or found.get("is_external"):
        return Attachment("unsupported", name, size=size)
    if found.get("subtype") == "slack_audio":
        # A clip can be shared by someone who did not record it.
        return Attachment("voice", name, url, size, quoted=found.get("user", sender) != sender)
    return Attachment("photo" if found.get("mimetype") in _IMAGES else "document", name, url, size)


def attached(message: Json) -> tuple[Quote, ...]:
    """Slack's "attachments": forwarded messages, previews of links, pasted tables and most alerts."""
    quotes: list[Quote] = []
    for card in message.get("attachments") or ():
        originals = [each.get("message") or {} for each in card.get("message_blocks") or ()]
        blocks = [block for each in (card, *originals) for block in each.get("blocks") or ()]
        text = _card_text(card, blocks)
        held = files(card | {"blocks": blocks}) or (() if text else (Attachment("unsupported", "attachment"),))
        forwarded = card.get("is_share") or card.get("is_msg_unfurl")
        name = card.get("author_name") or card.get("author_subname") or card.get("service_name")
        writer = name or author({"user": card.get("author_id")} if forwarded or "from_url" in card else message)
        quotes.append(Quote("", writer, text, held, "forward" if forwarded else "attachment"))
        quotes += (quote for each in (card, *originals) for quote in attached(each))
    return tuple(quotes)


def mentioned(texts: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(user for text in texts for user in re.findall(r"<@(\w++)>", text)))


def spell_out(text: str, names: Mapping[str, str], *, hidden_addresses: bool = True) -> str:
    """The text as its writer saw it, and unless told otherwise the address behind each link's label."""

    def spell(token: re.Match[str]) -> str:
        target, label = token[1], token[2]
        sign, name = target[0], target[1:]
        if sign in "@#":
            return sign + (label or _escape(names.get(name, name)))
        if sign == "!":
            return label or f"@{name}"
        if not label or target == f"https://{label}":
            return target
        typed_bare = target in (label, f"http://{label}", f"mailto:{label}", f"tel:{label}")
        return f"{label} ({target})" if hidden_addresses and not typed_bare else label

    return _TOKEN.sub(spell, text).replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")


def _card_text(card: Json, blocks: list[Json]) -> str:
    fields = (f"{field.get('title') or ''}: {field.get('value', '')}" for field in card.get("fields") or ())
    links = dict.fromkeys(card.get(key) for key in ("title_link", "image_url", "video_url", "from_url"))
    shown = _lines([card.get("pretext"), card.get("title"), body(card | {"blocks": blocks}), *fields])
    return _lines([shown or card.get("fallback"), _show(card.get("actions")), card.get("footer"), _show(list(links))])


def _show(node: Any) -> str:
    """The text of some blocks, or of any piece of one."""
    match node:
        case str():
            return _escape(node)
        case list():
            return _lines(map(_show, node))
        case {"type": "table" | "data_table", "rows": list(rows)}:
            return _lines([_show(node.get("caption")), *map(_row, rows)])
        case {"type": str(kind), "elements": list(elements)} if kind.startswith("rich_text_"):
            text = _list(node) if kind == "rich_text_list" else "".join(map(_show, elements))
            text = f"```\n{text}\n```" if kind == "rich_text_preformatted" else text
            return "&gt; " + text.replace("\n", "\n&gt; ") if _is_quote(node) else text
        case dict():
            return _element(node) or _show([value for key, value in node.items() if not _NOT_SHOWN.fullmatch(key)])
    return ""


def _element(node: Json) -> str:
    """The text of an element that needs more than its fields one after another. Empty for any other."""
    match node:
        case {"type": "mrkdwn", "text": str(text)}:
            return text
        case {"type": "text", "text": str(text), "style": {"strike": True}}:
            return f"~{_escape(text)}~"
        case {"type": "text", "text": str(text), "style": {"code": True}}:
            return f"`{_escape(text)}`"
        case {"type": "user" | "canvas_user_mention", "user_id": str(user)}:
            return f"<@{user}>"
        case {"type": "channel", "channel_id": str(channel)}:
            return f"<#{channel}>"
        case {"type": "broadcast", "range": str(group)} | {"type": "usergroup", "usergroup_id": str(group)}:
            return f"<!{group}>"
        case {"type": "emoji", "name": str(name)}:
            return f":{name}:"
        case {"type": "divider"}:
            return "---"
        case {"type": "date", "timestamp": int(seconds)}:
            return _show(node.get("fallback")) or f"Unix time {seconds}"
        case {"value": _, "text": label} if "url" not in node:  # A button's value is for its app.
            return _show(label)
        case {"value": int() | float() as number}:
            return f"{_show(node.get('label'))} {number}".strip()
        case {"type": "link", "url": str(url)} | {"text": _, "url": str(url)}:
            target = _escape(url).replace("|", "%7C").replace(" ", "%20")
            return f"<{target}|{label}>" if (label := _show(node.get("text"))) else f"<{target}>"
        case {"file_id": str(name)} | {"team_id": str(name)} if "text" not in node:
            return _show([node.get("label"), f"[{node.get('type')} {name}]"])
    return ""


def _row(cells: Any) -> str:
    return " | ".join(_show(cell).replace("\n", " ") for cell in cells) if isinstance(cells, list) else _show(cells)


def _list(node: Json) -> str:
    indent = "    " * min(node.get("indent") or 0, 8)
    ordered = node.get("style") == "ordered"
    items = enumerate(map(_show, node["elements"]), (node.get("offset") or 0) + 1)
    return _lines(f"{indent}{number}. {item}" if ordered else f"{indent}• {item}" for number, item in items)


def _is_quote(element: Json) -> bool:
    """Whether an element is quoted. A list or code inside a block quote has a border."""
    return element.get("type") == "rich_text_quote" or bool(element.get("border"))


def _words(text: str) -> set[str]:
    return set(_WORD.findall(text)) - {""}


def _lines(texts: Iterable[str | None]) -> str:
    return "\n".join(text.removesuffix("\n") for text in texts if text)


def _escape(text: str) -> str:
    return html.escape(text, quote=False)
