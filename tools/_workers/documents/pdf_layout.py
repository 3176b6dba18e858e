"""Sets a PDF page's letters as lines of text in which a table keeps its columns.

A PDF has no tables, only letters at places. Without the places, a debit and a credit would read alike.
"""

import re
from dataclasses import dataclass
from statistics import median
from unicodedata import east_asian_width

from .markup import marked

_WIDEST_LINE = 300
_WORDS_OF_PROSE = 5
_AMOUNT = re.compile(r"\D{0,4}\d[\d.,'\s]*[.,]\d\d\D{0,4}")


@dataclass
class Letter:
    text: str
    left: float
    bottom: float
    right: float
    top: float
    look: str | None = None

    @property
    def height(self) -> float:
        return self.top - self.bottom

    @property
    def middle(self) -> float:
        return (self.top + self.bottom) / 2


@dataclass
class _Phrase:
    """Letters on one line with no wide gap between them, such as a cell."""

    text: str
    left: float
    right: float
    middle: float
    height: float


def laid_out(letters: list[Letter]) -> str:
    """The letters are in the order in which they were drawn, with the spaces and line breaks that PDFium adds."""
    if not (phrases := [_phrase(run) for run in _runs(letters)]):
        return ""
    margin = min(phrase.left for phrase in phrases)
    span = max(phrase.right for phrase in phrases) - margin
    # Narrower than most letters, so that a long cell does not push the next out of its column.
    letter_width = 0.8 * median((phrase.right - phrase.left) / max(_width(phrase.text), 1) for phrase in phrases)
    letter_width = max(letter_width, span / _WIDEST_LINE, 0.01)
    lines = []
    for block in _blocks(phrases):
        for row in _rows(block):
            is_prose = len(row) == 1 and _is_prose(row[0])
            lines.append(row[0].text if is_prose else _line(row, margin, letter_width))
    return "\n".join(lines)


def _runs(letters: list[Letter]) -> list[list[Letter]]:
    runs: list[list[Letter]] = []
    spaces: list[Letter] = []
    last = None
    for letter in letters:
        if letter.text.isspace():
            spaces.append(letter)
            continue
        if last and _follows(last, letter):
            runs[-1] += [Letter(" ", 0, 0, 0, 0, space.look) for space in spaces[:1] if not letter.look or last.look]
            runs[-1].append(letter)
        else:
            runs.append([letter])
        spaces = []
        last = letter
    return runs


def _follows(last: Letter, letter: Letter) -> bool:
    """On either side, since some scripts run from right to left."""
    gap = max(letter.left - last.right, last.left - letter.right)
    height = max(letter.height, last.height)
    return abs(letter.middle - last.middle) <= 0.6 * height and gap <= 0.8 * height


def _phrase(run: list[Letter]) -> _Phrase:
    text = marked((letter.text, letter.look) for letter in run)
    # PDFium writes a hyphen at the end of a line as U+0002, and a character beyond U+FFFF in halves.
    text = text.replace("\2", "-").replace("\0", "\ufffd").encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    drawn = [letter for letter in run if letter.text != " "]
    left = min(letter.left for letter in drawn)
    right = max(letter.right for letter in drawn)
    return _Phrase(text, left, right, median(each.middle for each in drawn), median(each.height for each in drawn))


def _blocks(phrases: list[_Phrase]) -> list[list[_Phrase]]:
    """The whole page, unless it has prose in columns. Each of those is read to its end, as it was drawn."""
    if 10 * sum(bool(_AMOUNT.fullmatch(phrase.text)) for phrase in phrases) > len(phrases):
        return [phrases]  # A statement, however wordy. Each amount must stay in its row.
    blocks: list[list[_Phrase]] = []
    for phrase in phrases:
        if not blocks or phrase.middle > blocks[-1][-1].middle + phrase.height:
            blocks.append([])
        blocks[-1].append(phrase)
    prose = [block for block in blocks if len(block) > 1 and 2 * sum(map(_is_prose, block)) > len(block)]
    return blocks if len(prose) > 1 and 2 * sum(map(len, prose)) > len(phrases) else [phrases]


def _is_prose(phrase: _Phrase) -> bool:
    return len(phrase.text.split()) >= _WORDS_OF_PROSE or _width(phrase.text) > 40


def _rows(phrases: list[_Phrase]) -> list[list[_Phrase]]:
    rows: list[list[_Phrase]] = []
    for phrase in sorted(phrases, key=lambda phrase: -phrase.middle):
        if not rows or rows[-1][0].middle - phrase.middle > min(phrase.height, rows[-1][0].height) / 2:
            rows.append([])
        rows[-1].append(phrase)
    return rows


def _line(row: list[_Phrase], margin: float, letter_width: float) -> str:
    line = ""
    used = 0
    for phrase in sorted(row, key=lambda phrase: phrase.left):
        spaces = max(round((phrase.left - margin) / letter_width) - used, 2 if line else 0)
        line += " " * spaces + phrase.text
        used += spaces + _width(phrase.text)
    return line


def _width(text: str) -> int:
    """A Chinese character is two letters wide."""
    return sum(2 if east_asian_width(character) in "WF" else 1 for character in text)
