"""A stretch of text that has a style."""

from typing import NamedTuple


class Span(NamedTuple):
    """In Python's string indexes. The kinds are bold, italic, strikethrough, code, pre and blockquote."""

    start: int
    end: int
    kind: str
    language: str = ""
