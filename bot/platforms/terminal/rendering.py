"""Messages as rich draws them."""

from rich.console import Console, ConsoleOptions, RenderableType, RenderResult
from rich.markdown import Markdown, TableElement
from rich.table import Table
from rich.text import Text

from bot.platforms.base import Part
from bot.platforms.telegram.dialect import PARSER
from bot.platforms.terminal.base import printable

_DEEPEST = 12
"""Each level of nesting takes columns, and rich drops text that has none left."""


def drawn(part: Part) -> RenderableType:
    if part.markup:
        markdown = _Markdown(printable(part.text))
        if all(token.level <= _DEEPEST for token in markdown.parsed):
            return markdown
    start, end = part.verbatim or (0, 0)
    before, exact, after = map(printable, (part.text[:start], part.text[start:end], part.text[end:]))
    return Text.assemble(before, (exact, "bold"), after, style="yellow" if part.buttons else "")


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
