"""The `layout` argument, in which the model settles what a file leaves open."""

import codecs
import re
from dataclasses import dataclass
from typing import Any

from ..documents.formatting import column_index

SEPARATORS = {"tab": "\t", "semicolon": ";", "bar": "|", "comma": ","}
"""In a tie the comma loses, as it is the one most often found inside a cell."""
_MARKS = {"point": ".", "comma": ",", ".": ".", ",": ","}
_ORDERS = {"dmy": "%d/%m", "mdy": "%m/%d"}
_LAST_ROW = 2**31 - 1
_USAGE = (
    "Write it as in 'sales: header=3-4 rows=5-20,22- columns=A-D; other: header=0', with only the parts that you need. "
    f"It also takes decimal=point|comma, dates=dmy|mdy, separator={'|'.join(SEPARATORS)} and encoding=cp1252."
)


@dataclass(frozen=True)
class Choices:
    """What the model has said about one table. Whatever it has not said is None or empty."""

    header: range | None = None
    rows: list[range] | None = None
    columns: range | None = None
    decimal: str = ""
    dates: str = ""
    separator: str = ""
    encoding: str = ""


def parse_layout(layout: str) -> dict[str, Choices]:
    """By the table's name in small letters. A part without a name is under "", and is meant for the first table."""
    tables = {}
    for part in filter(str.strip, re.split(r"[;\n]", layout)):
        named = re.match(r"([^=:]*):", part)
        table = named[1].strip(" \"'").lower() if named else ""
        before, *words = re.split(r"(\w+) *=", part[named.end() if named else 0 :])
        try:
            if before.strip():
                raise ValueError(before)
            pairs = zip(words[::2], words[1::2], strict=True)
            tables[table] = Choices(**{key: _value(key, text.strip().lower()) for key, text in pairs})
        except (ValueError, LookupError):
            raise ValueError(f"The layout {part.strip()!r} cannot be read. {_USAGE}") from None
    return tables


def _value(key: str, text: str) -> Any:
    text = text.rstrip(",") or text
    match key:
        case "header":
            rows = range(0) if text in ("0", "none") else _rows(text)
            if len(rows) > 10:
                raise ValueError(text)
            return rows
        case "rows":
            return [_rows(part) for part in text.split(",")]
        case "columns" if letters := re.fullmatch(r"([a-z]{1,3})(?:[-:]([a-z]{1,3}))?", text):
            return range(column_index(letters[1]), column_index(letters[2] or letters[1]) + 1)
        case "decimal":
            return _MARKS[text]
        case "dates":
            return _ORDERS[text]
        case "separator":
            return SEPARATORS[text]
        case "encoding":
            return codecs.lookup(text).name
    raise ValueError(key)


def _rows(text: str) -> range:
    """From `5`, `5-20`, or `5-` for all from there on."""
    first, dash, last = text.strip().partition("-")
    rows = range(int(first), int(last or (_LAST_ROW if dash else first)) + 1)
    if not rows or rows.start < 1:
        raise ValueError(text)
    return rows
