"""How plain text shows what a document shows by other means. Every kind of document is marked in the same way."""

import csv
import io
from collections.abc import Iterable
from itertools import groupby

MERGED_WITH_ABOVE = "[merged with above]"
NOT_CALCULATED = "[not calculated]"
_MARKS = {
    "superscript": "^({})",
    "subscript": "_({})",
    "struck": "[struck out: {}]",
    "hidden": "[hidden text left out]",
}


class Unreadable(Exception):
    """Says why, in words for the chat."""


def damaged(error: Exception) -> str:
    return f"The file is damaged, or not what its name says ({type(error).__name__})."


def marked(pieces: Iterable[tuple[str, str | None]]) -> str:
    """Joins pieces of text, each with its look. Neighbours that look alike share one mark."""
    joined = []
    for look, alike in groupby((piece for piece in pieces if piece[0]), key=lambda piece: piece[1]):
        text = "".join(text for text, _ in alike)
        if look in _MARKS and (words := text.strip()):
            text = text.replace(words, _MARKS[look].format(words), 1)
        joined.append(text)
    return "".join(joined)


def note(kind: str, text: str | None, author: str | None = None) -> str:
    """Nothing, if there is no text."""
    by = f" by {author}" if author else ""
    return f" [{kind}{by}: {text.strip()}]" if text and text.strip() else ""


def spanning(columns: int) -> str:
    return f" [spans {columns} columns]" if columns > 1 else ""


def csv_row(cells: Iterable[str]) -> str:
    """Nothing, if every cell is empty."""
    csv.writer(line := io.StringIO(), lineterminator="\n").writerow(cell.strip() for cell in cells)
    text = line.getvalue().removesuffix("\n").rstrip(",")
    return "" if text in ("", '""') else f"{text}\n"
