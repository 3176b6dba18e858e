"""Markdown as models write it in a chat: where CommonMark would swallow a character, it stays text."""

import re

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock, blockquote
from markdown_it.rules_inline import StateInline, emphasis

_CJK = r"[\u2e80-\ud7ff\uff00-\uffef]"
_OPENS = re.compile(
    rf"""
      (?<!\S) (?: \*{{2,3}} (?![\s*]) | \* (?![\s*./,)]) )  # after a space, but not *.py or */5
    | (?<=[(\["'“‘«—–~_]) \*{{1,3}} (?=[\w`])               # after a bracket or a quote, but not COUNT(*)
    | (?<={_CJK}) \*{{2,3}} (?![\s*])                       # in scripts without spaces, but not 长*宽*高
    | (?<!\S) _ (?=[^\W_][^_\s]*+\ [^_\n]*+_(?!\w))         # around a phrase, but not _name_ or __init__
    """,
    re.VERBOSE,
)
_CLOSES = re.compile(
    r"""
    (?<![\s/\\(]) (?<![\s*(][."'])              # against a word, but not build/** or '*' or *.*
    (?: \*{1,3} (?![*A-Za-z0-9/(]) | _ (?!\w) )
    """,
    re.VERBOSE,
)


def _emphasis(state: StateInline, silent: bool) -> bool:
    """Only at the edges of words, so that 2*3*4 and src/**/*.py stay whole."""
    start, known = state.pos, len(state.delimiters)
    if not emphasis.tokenize(state, silent):
        return False
    for delimiter in state.delimiters[known:]:
        delimiter.open = bool(_OPENS.match(state.src, start))
        delimiter.close = bool(_CLOSES.match(state.src, start))
    return True


def _blockquote(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """Only with a space after the sign, so that >=3 and a >>> prompt stay whole."""
    start = state.bMarks[line] + state.tShift[line]
    return state.src[start : start + 2] in ("> ", ">\n") and blockquote(state, line, end, silent)


class _Parser(MarkdownIt):
    def validateLink(self, url: str) -> bool:  # noqa: N802
        """Anything else, such as handlers[0](event), is text."""
        return url.lower().startswith(("https://", "http://", "mailto:"))

    def normalizeLink(self, url: str) -> str:  # noqa: N802
        return url


# Left out: HTML, entities, backslash escapes, link definitions, and the rule that drops a line's indent.
PARSER = _Parser("zero", {"maxNesting": 40}).enable(
    [
        *("blockquote", "code", "fence", "heading", "hr", "list", "table"),
        *("backticks", "emphasis", "image", "link", "strikethrough"),
    ]
)
PARSER.inline.ruler.at("emphasis", _emphasis)
PARSER.block.ruler.at("blockquote", _blockquote, {"alt": ["paragraph", "blockquote", "list"]})
