"""Messages as rich draws them."""

from markdown_it.rules_block.table import escapedSplit
from markdown_it.token import Token
from rich.console import Console, ConsoleOptions, RenderableType, RenderResult
from rich.markdown import Markdown, TableElement
from rich.table import Table
from rich.text import Text

from bot.core.outgoing import Part
from bot.platforms.dialect import PARSER
from bot.platforms.terminal.base import printable

_NARROWEST = 5
"""Columns for each cell of a table and each level of nesting. rich drops text that has no room left."""


def drawn(part: Part, width: int) -> RenderableType:
    if part.markup:
        source = printable(part.text)
        markdown = _Markdown(source)
        lines = source.split("\n")
        if not any(_would_lose_text(token, lines, width // _NARROWEST) for token in markdown.parsed):
            return markdown
    start, end = part.verbatim or (0, 0)
    before, exact, after = map(printable, (part.text[:start], part.text[start:end], part.text[end:]))
    return Text.assemble(before, (exact, "bold"), after, style="yellow" if part.buttons else "")


def _would_lose_text(token: Token, lines: list[str], room: int) -> bool:
    if token.type == "table_open" and token.map:
        head, *rows = (len(escapedSplit(line.strip().strip("|"))) for line in lines[slice(*token.map)])
        return head > room or max(rows) > head
    return token.level > room or any(child.type == "image" for child in token.children or ())


class _Table(TableElement):
    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        for table in super().__rich_console__(console, options):
            for column in table.columns if isinstance(table, Table) else ():
                column.overflow = "fold"  # The default cuts a long cell short.
            yield table


class _Markdown(Markdown):
    elements = Markdown.elements | {"table_open": _Table}

    def __init__(self, text: str) -> None:
        # Without hyperlinks, a link shows where it leads.
        super().__init__("", hyperlinks=False)
        self.parsed = PARSER.parse(text)  # rich's own parser swallows List<int> and the stars of 2*3*4.
