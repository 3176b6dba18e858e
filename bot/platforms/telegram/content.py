"""What a Telegram message holds: its text, its files, and everything else as an outline that a model can read."""

import re
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from typing import Any, Literal

from bot.core.records import Attachment, Json

Edit = tuple[int, int, str]
"""Where a piece of a text starts and ends, and what takes its place."""

FILES: dict[str, tuple[Literal["document", "photo", "voice"], str]] = {
    "document": ("document", "file-{}"),
    "photo": ("photo", "photo-{}.jpg"),
    "voice": ("voice", "voice-{}.ogg"),
    "voice_note": ("voice", "voice-{}.ogg"),
    "audio": ("voice", "audio-{}.mp3"),
}
"""By field: the kind of attachment, and a name for one that has none."""
UNREADABLE = ("animation", "paid_media", "story", "video", "video_note")
OUTLINED = (
    *("checklist", "contact", "dice", "game", "giveaway", "giveaway_winners", "invoice", "live_photo", "location"),
    *("poll", "reply_markup", "sticker", "venue"),
)
NOTICES = re.compile(
    r"\w+_(added|allowed|changed|closed|completed|created|declined|deleted|done|edited|ended|failed|hidden|invited)"
    r"|\w+_(approved|left|payment|refunded|reopened|scheduled|sent|set|shared|started|triggered|unhidden)"
    r"|(new|left|delete)_chat_\w+|suggested_post_paid|(unique_)?gift|pinned_message"
    r"|connected_website|passport_data|web_app_data"
)
"""The fields of service messages, which nobody wrote. They are read only when someone replies to one."""
MALFORMED = (LookupError, TypeError, AttributeError, ValueError, OverflowError, RecursionError)
"""What reading raises where a field has another shape than we know."""

_STAND_INS = {"animation": "document", "live_photo": "photo", "venue": "location"}
"""Telegram repeats the first of each pair as the second, for older bots."""
_NOISE = re.compile(r"\w*entities|(?!user_id)\w*_id|id|file_size|thumbnail|width|height|is_bot|callback_data")
_CLEARER = {"total_amount": "total_in_minor_units", "correct_option_ids": "correct_options_counted_from_0"}
_LINE_BREAK = re.compile("\n".encode("utf-16-le"))
_IMAGES = ("image/jpeg", "image/png", "image/webp")
_QUOTATIONS = ("blockquote", "expandable_blockquote", "pullquote")
_TARGETS = ("url", "email_address", "phone_number", "bank_card_number")


class Text:
    """A text with its entities. They count UTF-16 units, so it is held in that encoding."""

    def __init__(self, text: str = "", entities: Sequence[Json] = ()) -> None:
        self._units = bytearray()
        self.entities = list(entities)
        self.write(text)

    def __len__(self) -> int:
        return len(self._units) // 2

    def write(self, text: str) -> None:
        self._units += text.encode("utf-16-le", "replace")

    def between(self, start: int, end: int) -> str:
        return self._units[2 * start : 2 * end].decode("utf-16-le", "replace")

    def full(self, without: Sequence[Json] = ()) -> str:
        """The text with quotations marked, and what is hidden behind a label written after it."""
        edits = []
        for entity in self.entities:
            start, end = span(entity)
            if entity["type"] in _QUOTATIONS:
                breaks = _LINE_BREAK.finditer(self._units, 2 * start, 2 * end - 2)
                lines = (found.end() // 2 for found in breaks if found.end() % 2 == 0)
                edits += [(at, at, "> ") for at in (start, *lines)]
            target = _time(entity["unix_time"]) if "unix_time" in entity else _first(entity, _TARGETS)
            if target and target != self.between(start, end):
                edits.append((end, end, f" ({target})"))
        return self._edited(edits, without)

    def visible(self, without: Sequence[Json] = ()) -> str:
        """Only what its writer can be seen to have typed."""
        hidden = (entity for entity in self.entities if entity["type"] in (*_QUOTATIONS, "spoiler", "details"))
        return self._edited([(*span(entity), "\n") for entity in hidden], without)

    def _edited(self, edits: list[Edit], without: Sequence[Json]) -> str:
        edits += [(at, at, "~~") for each in self.entities if each["type"] == "strikethrough" for at in span(each)]
        for start, end in map(span, without):
            leaves_two_spaces = self.between(start - 1, start) == self.between(end, end + 1) == " "
            edits.append((start, end + leaves_two_spaces, ""))
        pieces = []
        position = 0
        for start, end, replacement in sorted(edits):
            pieces += [self.between(position, start), replacement]
            position = max(position, end)
        return "".join([*pieces, self.between(position, len(self))]).strip()


class Content:
    """Reads a message, or the part of one that an `external_reply` carries."""

    def __init__(self, message: Json) -> None:
        self._number = message.get("message_id", 0)
        field = "text" if "text" in message else "caption"
        self.text = Text(message.get(field, ""), message.get("entities") or message.get("caption_entities", ()))
        self.outline: list[str] = []
        """Lines about whatever is neither its text nor a file."""
        self.files: list[Attachment] = []
        repeats = {_STAND_INS.get(name) for name in message}
        for name, value in message.items():
            try:
                if name == "rich_message":
                    self._write_blocks(value["blocks"])
                elif name not in repeats and (name in (*FILES, *UNREADABLE, *OUTLINED) or NOTICES.fullmatch(name)):
                    self.outline += self._outline(name, value)
            except MALFORMED:
                self._cannot_read(name)
        if not (self.files or self.outline or (self.text and field not in message) or "text" in message):
            self._cannot_read("attachment" if self.text else "message")  # Of a kind that is newer than this code.
        preview = message.get("link_preview_options", {}).get("url", "")
        if preview and preview.split("://", 1)[-1].rstrip("/").lower() not in self.text.full().lower():
            self.outline.append(f"link preview: {preview}")

    def _cannot_read(self, name: str) -> None:
        self.files.append(Attachment("unsupported", name.replace("_", " ")))

    def _outline(self, name: str, value: Any) -> Iterator[str]:
        """Every field that says something, so that none is forgotten. Files are set aside as they are met."""
        label = _CLEARER.get(name, name).replace("_", " ")
        if name in FILES:
            self._take_file(name, value)
        elif name in UNREADABLE:
            self._cannot_read(name)
        elif name == "live_photo":
            self._take_file("photo", value["photo"])
        elif name == "sticker":
            yield f"sticker: {value['emoji']}"
        elif isinstance(value, list):
            for item in value:
                yield from self._outline(name.removesuffix("s") if isinstance(item, dict) else name, item)
        elif isinstance(value, dict):
            yield f"{label}:"
            for field, inner in value.items():
                if not _NOISE.fullmatch(field):
                    entities = value.get(f"{field}_entities")
                    shown = Text(inner, entities).full() if entities else inner
                    yield from (f"  {line}" for line in self._outline(field, shown))
        elif name.endswith("date"):
            yield from [f"{label}: {_time(value)}"] if value else []
        elif value is not False:
            yield f"{label}: {value}"

    def _take_file(self, field: str, file: Any) -> None:
        kind, name = FILES[field]
        if field == "photo":
            file = max(file, key=lambda size: size["width"] * size["height"])
        kind = "photo" if file.get("mime_type") in _IMAGES else kind
        name = file.get("file_name") or name.format(self._number)
        self.files.append(Attachment(kind, name, file["file_id"], file.get("file_size", 0)))

    def _write_blocks(self, blocks: list[Json], gap: str = "\n") -> None:
        for index, block in enumerate(blocks):
            self.text.write(gap if index else "")
            self._write_rich(block)

    def _write_rich(self, node: Any) -> None:
        """A rich message becomes text with entities, and is from then on read like any other."""
        if isinstance(node, str):
            self.text.write(node)
        elif isinstance(node, list):
            self._write_blocks(node, gap="")
        else:
            start = len(self.text)
            self._write_fields(node)
            if "type" in node and not node.get("is_open"):
                self.text.entities.append(node | {"offset": start, "length": len(self.text) - start})

    def _write_fields(self, node: Json) -> None:
        if "label" in node:
            box = "[ ] " if node.get("has_checkbox") else ""
            if node.get("is_checked"):
                box = "[x] "
            self.text.write(f"{node['label']} {box}")
        if sign := {"superscript": "^", "subscript": "_"}.get(node.get("type", "")):
            self._write_rich([sign, "(", node["text"], ")"])  # Or 10² would read as 102.
            return
        self._write_rich(_first(node, ("text", "expression", "alternative_text", "summary")) or "")
        self.text.write("\n" if "summary" in node else "")
        self._write_blocks(node.get("blocks") or node.get("items", []))
        for index, row in enumerate(node.get("cells", ())):
            self.text.write("\n" if index else "")
            self._write_blocks(row, gap=" | ")
        for name, value in node.items():
            if name in ("caption", "credit"):
                self._write_rich(["\n", value])
            elif name in (*FILES, *UNREADABLE, *OUTLINED):
                self.outline += self._outline(name, value)


def span(entity: Json) -> tuple[int, int]:
    return entity["offset"], entity["offset"] + entity["length"]


def _first(fields: Json, names: Sequence[str]) -> Any:
    return next((fields[name] for name in names if name in fields), None)


def _time(seconds: int) -> str:
    return f"{datetime.fromtimestamp(seconds, UTC):%Y-%m-%d %H:%M} UTC"
