"""Markdown as models write it in a chat: where CommonMark would swallow a character, it stays text.

`PARSER.parse` is thread-safe, and its work is bounded: a text that would need more comes back as one plain paragraph.
"""

import contextlib
import re
from collections.abc import MutableMapping
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock, blockquote
from markdown_it.rules_core import StateCore
from markdown_it.rules_inline import StateInline, emphasis, image, link, strikethrough
from markdown_it.token import Token

STEPS_PER_CHARACTER, MOST_STEPS = 5, 100_000
"""A step is a token made, or a place where the rules are tried. A dense table takes two for each character."""
DEEPEST = 40

_CJK = r"[\u2e80-\ud7ff\uff00-\uffef]"
_SIGN = r"[^\w\s\x00-\x7f]"  # Punctuation and emoji beyond ASCII.
_OPENS = re.compile(
    rf"""
      (?<!\S) (?: \*{{2,3}} (?![\s*]) | \* (?![\s*./,)]) )  # after a space, but not *.py or */5
    | (?<=[(\["'“‘«—–~_]) \*{{1,3}} (?=[\w`])               # after a bracket or a quote, but not COUNT(*)
    | (?<={_CJK}|{_SIGN}) \*{{2,3}} (?![\s*]|\d\ ?\+)       # in scripts without spaces, but not 长*宽 or 长**2+宽**2
    | \*{{2,3}} (?={_CJK}|[“‘])                             # API**密钥**
    | (?: (?<=:) | (?<=\*\*/) ) \*{{2,3}} (?=\w)            # Total:**5** and **yes**/**no**
    | (?<=[，。：；！？（「]) \* (?=\w)
    | (?<!\S) _ (?=[^\W_][^_\s]*+\ [^_\n]*+_(?!\w))         # around a phrase, but not _name_ or __init__
    | ~~ (?={_SIGN})
    """,
    re.VERBOSE,
)
_CLOSES = re.compile(
    rf"""
      (?<![\s/\\(]) (?<![\s*(][."'])                        # against a word, but not build/** or '*' or *.*
      (?: \*{{1,3}} (?![*A-Za-z0-9/(]) | \*\* (?=/\*\*\w) | _ (?!\w) )
    | (?<={_CJK}|{_SIGN}|[:!?]) (?<!\s) (?: \*{{2,3}} (?!\*) | ~~ )  # with no space after it: **总价：**128元
    | (?<=[。：！？]) \* (?!\*)
    """,
    re.VERBOSE,
)
_RUN = re.compile(r"\*+|_+|~+")
_LINK = re.compile(r"!?\[ (?: [^][]++ | \[ [^][]*+ \] )*+ \]\( \s*+ <? (?i:https?://|mailto:)", re.VERBOSE)
_LONGEST_TARGET = 4000


class _TooMuchWork(Exception):
    pass


def _count_step(state: StateBlock | StateInline, *_: object) -> bool:
    """Count a step of work. It runs before every other rule, and for each row of a table, which may be padded."""
    state.env["steps_left"] -= 1
    if state.env["steps_left"] < len(state.tokens):
        raise _TooMuchWork
    return False


def _count_blocks(state: StateCore) -> None:
    state.env["steps_left"] -= len(state.tokens)


def _delimiters(state: StateInline, silent: bool) -> bool:
    """Read emphasis only at the edges of words, so that 2*3*4 and src/**/*.py stay whole."""
    start = state.pos
    known = len(state.delimiters)
    if silent or not (run := _RUN.match(state.src, start, state.posMax)):
        return False
    opens, closes = bool(_OPENS.match(state.src, start)), bool(_CLOSES.match(state.src, start))
    if run[0] == "~~":
        strikethrough.tokenize(state, silent)
        state.delimiters[-1].open |= opens
        state.delimiters[-1].close |= closes
    elif (opens or closes) and emphasis.tokenize(state, silent):
        for delimiter in state.delimiters[known:]:
            delimiter.open, delimiter.close = opens, closes
    else:
        state.pending += run[0]
        state.pos = run.end()
    return True


def _link(state: StateInline, silent: bool) -> bool:
    """Read only links to the web or a mailbox: handlers[0](event) stays whole, and a lone [ starts no search."""
    if not (found := _LINK.match(state.src, state.pos, end := state.posMax)):
        return False
    state.posMax = min(end, found.end() + _LONGEST_TARGET)
    parsed = link(state, silent) or image(state, silent)
    state.posMax = end
    return parsed


def _blockquote(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """Read a block quote only with a space after the sign, so that >=3 and a >>> prompt stay whole."""
    start = state.bMarks[line] + state.tShift[line]
    return state.src[start : start + 2] in ("> ", ">\n") and blockquote(state, line, end, silent)


class _Parser(MarkdownIt):
    def parse(self, src: str, env: MutableMapping[str, Any] | None = None) -> list[Token]:
        with contextlib.suppress(_TooMuchWork):
            if 3 * src.count("|") > MOST_STEPS:  # A row's tokens are all made before they can be counted.
                raise _TooMuchWork
            tokens = super().parse(src, {"steps_left": min(100 + STEPS_PER_CHARACTER * len(src), MOST_STEPS)})
            # The parser drops whatever is nested past its limit.
            if all(each.level < DEEPEST - 1 for token in tokens for each in (token, *(token.children or ()))):
                return tokens
        lines = [0, src.count("\n") + 1]
        return [
            Token("paragraph_open", "p", 1, map=lines),
            Token("inline", "", 0, map=lines, content=src, children=[Token("text", "", 0, content=src)]),
            Token("paragraph_close", "p", -1),
        ]

    def validateLink(self, url: str) -> bool:  # noqa: N802
        return url.lower().startswith(("https://", "http://", "mailto:"))

    def normalizeLink(self, url: str) -> str:  # noqa: N802
        return url


# Left out: HTML, entities, backslash escapes, link definitions, and the rule that drops a line's indent.
PARSER = _Parser("zero", {"maxNesting": DEEPEST}).enable(
    [
        *("blockquote", "code", "fence", "heading", "hr", "list", "table"),
        *("backticks", "emphasis", "link", "strikethrough"),
    ]
)
PARSER.block.ruler.before("table", "count_step", _count_step, {"alt": ["paragraph", "blockquote", "list"]})
PARSER.block.ruler.at("blockquote", _blockquote, {"alt": ["paragraph", "blockquote", "list"]})
PARSER.core.ruler.after("block", "count_blocks", _count_blocks)
PARSER.inline.ruler.before("text", "count_step", _count_step)
PARSER.inline.ruler.at("strikethrough", _delimiters)
PARSER.inline.ruler.disable("emphasis")  # `_delimiters` finds both kinds, and the library still pairs them.
PARSER.inline.ruler.at("link", _link)
PARSER.parse("warm")  # The first parse builds the tables of rules, which two threads must not do at once.
