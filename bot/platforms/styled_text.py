"""Lay Markdown out as text and spans. There is no escaping, so there is nothing for a platform to misread."""

import contextlib
import re
import unicodedata
from collections.abc import Iterator

from markdown_it.rules_block.table import escapedSplit
from markdown_it.token import Token
from markdown_it.tree import SyntaxTreeNode

from bot.platforms.dialect import PARSER
from bot.platforms.spans import Span

STYLES = {"strong": "bold", "em": "italic", "s": "strikethrough"}
_ROOM_FOR_LAYOUT = 4096
WIDEST_GRID = 60
"""Columns of fixed-width text. A wider table would wrap, and its padding would only be in the way."""


def convert(markdown: str) -> tuple[str, list[Span]]:
    page = _Page(re.split(r"\r\n?|\n", markdown))
    page.blocks(SyntaxTreeNode(PARSER.parse(markdown)).children, "\n\n")
    text = "".join(page.pieces)
    # Indents and padding can make a short text into hundreds of messages.
    in_proportion = len(text) <= _ROOM_FOR_LAYOUT + 3 * len(markdown)
    return (text, page.spans) if text.strip() and in_proportion else (markdown, [])


class _Page:
    def __init__(self, source: list[str]) -> None:
        self.pieces: list[str] = []
        self.spans: list[Span] = []
        self._source = source
        self._length = 0
        self._indent = ""
        self._open: dict[str, tuple[int, int]] = {}
        """For each style in force: where it began, and how often it is nested."""

    def blocks(self, nodes: list[SyntaxTreeNode], gap: str) -> None:
        for index, node in enumerate(nodes):
            if index:
                self._write(gap if node.type in ("fence", "code_block", "table") else gap + self._indent)
            self._block(node)

    def inline(self, tokens: list[Token]) -> None:
        targets = []
        for token in tokens:
            name = token.type.rpartition("_")[0]
            if name in STYLES:
                (self._begin if token.nesting > 0 else self._end)(STYLES[name])
            elif token.type == "code_inline":
                with self._styled("code"):
                    self._write(token.content)
            elif token.type == "link_open":
                targets.append((token, len(self.pieces)))
            elif token.type == "link_close":
                self._target(*targets.pop())
            elif token.type == "image":
                self._write(token.content)
                self._target(token, len(self.pieces) - 1)
            else:
                self._write(token.content.replace("\n", "\n" + self._indent))

    def _block(self, node: SyntaxTreeNode) -> None:
        match node.type:
            case "paragraph":
                self.inline(_inline_tokens(node))
            case "heading":
                with self._styled("bold"):
                    self.inline(_inline_tokens(node))
            case "blockquote":
                with self._styled("blockquote"):
                    self.blocks(node.children, "\n\n")
            case "bullet_list" | "ordered_list":
                loose = any(c.type == "paragraph" and not c.hidden for item in node.children for c in item.children)
                self.blocks(node.children, "\n\n" if loose else "\n")
            case "list_item":
                self._item(node)
            case "fence" | "code_block":
                self._code(node.content, node.info.strip())
            case "table":
                self._table(node)
            case "hr":
                # Stars may be a cron schedule or a masked password, and underscores a blank to fill in.
                sign = node.markup[0]
                line = self._lines(node)[0]
                self._write("———" if sign == "-" else line[line.index(sign) :])

    def _item(self, item: SyntaxTreeNode) -> None:
        # A number stays as it was written, and so does a sign that may be more than a bullet.
        self._write("• " if item.markup in "-*" and item.children else f"{item.info}{item.markup} ")
        outer, self._indent = self._indent, self._indent + "   "
        self.blocks(item.children, "\n")
        self._indent = outer

    def _code(self, code: str, info: str = "") -> None:
        is_language = re.fullmatch(r"[A-Za-z][\w+#-]{0,19}", info, re.ASCII) and code.strip()
        with self._styled("pre", info if is_language else ""):
            self._write((code if is_language else f"{info}\n{code}").strip("\n"))

    def _target(self, link: Token, first_piece: int) -> None:
        """Write a link's target beside its label, so that it cannot pose as another and survives without markup."""
        url = str(link.attrs.get("href") or link.attrs["src"])
        title = link.attrs.get("title")
        if title or url != "".join(self.pieces[first_piece:]):
            self._write(f' ({url} "{title}")' if title else f" ({url})")

    def _table(self, table: SyntaxTreeNode) -> None:
        rows = [[_inline_tokens(cell) for cell in row.children] for part in table.children for row in part.children]
        lines = self._lines(table)
        # The parser drops the cells of a row that has more than the header.
        if any(len(escapedSplit(line.strip().removeprefix("|").removesuffix("|"))) > len(rows[0]) for line in lines):
            self._code("\n".join(lines))
            return
        cells = [[_unstyled(cell) for cell in row] for row in rows]
        widths = [max(map(_width, column)) for column in zip(*cells, strict=True)]
        if sum(widths) + 3 * (len(widths) - 1) <= WIDEST_GRID:
            self._code(_grid(cells, widths))
            return
        with self._styled("bold"):
            self._row(rows[0])
        for row in rows[1:]:
            self._write("\n")
            self._row(row)

    def _row(self, cells: list[list[Token]]) -> None:
        for index, cell in enumerate(cells):
            self._write(" | " if index else "")
            self.inline(cell)

    def _lines(self, node: SyntaxTreeNode) -> list[str]:
        return self._source[slice(*node.map or (0, 0))]

    def _write(self, text: str) -> None:
        self.pieces.append(text)
        self._length += len(text)

    @contextlib.contextmanager
    def _styled(self, kind: str, language: str = "") -> Iterator[None]:
        self._begin(kind)
        yield
        self._end(kind, language)

    def _begin(self, kind: str) -> None:
        start, depth = self._open.get(kind, (self._length, 0))
        self._open[kind] = start, depth + 1

    def _end(self, kind: str, language: str = "") -> None:
        """Close a span. Only the outermost of a kind is kept, as Telegram does not nest quotes."""
        start, depth = self._open.pop(kind)
        if depth > 1:
            self._open[kind] = start, depth - 1
        elif start < self._length:
            self.spans.append(Span(start, self._length, kind, language))


def _inline_tokens(node: SyntaxTreeNode) -> list[Token]:
    return node.children[0].to_tokens()[0].children or []


def _unstyled(tokens: list[Token]) -> str:
    page = _Page([])
    page.inline(tokens)
    return "".join(page.pieces)


def _grid(cells: list[list[str]], widths: list[int]) -> str:
    lines = [
        " | ".join(cell + " " * (width - _width(cell)) for cell, width in zip(row, widths, strict=True)).rstrip()
        for row in cells
    ]
    return "\n".join([lines[0], "-+-".join("-" * width for width in widths), *lines[1:]])


def _width(text: str) -> int:
    return sum(2 if unicodedata.east_asian_width(c) in "WF" else not unicodedata.combining(c) for c in text)
