"""Gives each column of text the type that all its values have. Where they have two readings, it stays text.

DuckDB's own guess looks at a sample, takes one decimal mark for granted, and picks an order for 01/02/2030 in silence.
"""

import re
from dataclasses import dataclass
from time import strptime
from typing import Any

from duckdb import DuckDBPyConnection

_SAMPLE = 100
_MISSING = "('-', '–', '—', 'n/a', 'N/A', 'NA', '#N/A', 'NULL', 'null', 'NaN', 'nan', 'None')"
_CURRENCY = r"(?:[A-Z]{0,2}\p{Sc}|USD|EUR|GBP|CHF|CNY|RMB|JPY|CAD|AUD|INR|SEK|NOK|DKK|PLN|kr\.?|zł|元)"
_SPACE = r"[ \x{a0}\x{202f}]"
_DIGITS = {
    ".": rf"(?:\d+|[1-9]\d{{0,2}}(?:(?:,\d\d)*(?:,\d{{3}})+|(?:(?:{_SPACE}|['’])\d{{3}})+))(?:\.\d+)?|\.\d+",
    ",": rf"(?:\d+|[1-9]\d{{0,2}}(?:(?:\.\d{{3}})+|(?:(?:{_SPACE}|['’])\d{{3}})+))(?:,\d+)?|,\d+",
}
_WHOLE = r"0|-?[1-9]\d{0,14}"
_CODE = r"0\d+|\d{16,}|\+\d{8,}"  # Postcodes, card numbers and telephone numbers.
_TIMES = ("", " %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p")
_SHORT_DATE = r"(?:\d\d?[-/]\d\d?[-/]\d\d|\d\d\.\d\d\.\d\d|\d\d?[-/.]\d\d?[-/.]\d{4})(?: .*)?"
_LONG_DATE = r"\d{4}[-/.年]\d\d?[-/.月]\d\d?日?(?:[ T]\d.*)?"
_NAMED_MONTHS = ["%d-%b-%y", "%d-%b-%Y", "%d %b %Y", "%d %B %Y", "%b %d, %Y", "%B %d, %Y"]
_YEAR_FIRST = r"""coalesce(
    CASE WHEN regexp_matches(v, ':.*[-+]') THEN try_cast(v AS TIMESTAMPTZ)::TIMESTAMP ELSE try_cast(v AS TIMESTAMP) END,
    try_cast(regexp_replace(v, '^(\d+)\D(\d+)\D(\d+)日?', '\1-\2-\3') AS TIMESTAMP)
)"""  # A plain cast would drop an offset from UTC.


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def _literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def _matches(pattern: str) -> str:
    return f"regexp_full_match(v, {_literal(pattern)})"


def _is_number(mark: str) -> str:
    unit = f"(?:{_SPACE}*(?:{_CURRENCY}|%){_SPACE}*)?"
    size = rf"{unit}(?:{_DIGITS[mark]})(?:[eE][-+]\d+|e\d\d?)?{unit}"
    return _matches(rf"{unit}(?:[-+−]?{size}|{size}-|\({size}\))")


def _is_date(reading: str) -> str:
    """Where years of two digits and of four are mixed, %Y takes 30 for the year 30."""
    return f"coalesce(year({reading}) > 999, false)"


def _dates(example: str) -> list[str]:
    """The readings with the year first, the day first, the month first, and the month's name."""
    slashed = "replace(replace(v, '.', '/'), '-', '/')"
    short = [
        _parsed(slashed, [f"{order}/%y", f"{order}/%Y"], re.sub("[-.]", "/", example)) for order in ("%d/%m", "%m/%d")
    ]
    return [
        f"CASE WHEN {_matches(_LONG_DATE)} THEN {_YEAR_FIRST} END",
        *(f"CASE WHEN {_matches(_SHORT_DATE)} THEN {reading} END" for reading in short),
        _parsed("v", _NAMED_MONTHS, example),
    ]


def _parsed(value: str, dates: list[str], example: str) -> str:
    """A format that fails is slow, so the example's is tried first."""
    formats = [date + time for date in dates for time in _TIMES]
    return f"try_strptime({value}, {sorted(formats, key=lambda form: not _fits(example, form))})"


def _fits(text: str, form: str) -> bool:
    try:
        return bool(strptime(text, form))
    except ValueError:
        return False


@dataclass
class Column:
    """A column of the table `raw`. Conditions and readings are SQL about its value, `v`."""

    database: DuckDBPyConnection
    source: str
    name: str
    notes: list[str]

    def __post_init__(self) -> None:
        self._values = f"(SELECT line, {self.source} AS v FROM raw WHERE v NOT IN {_MISSING})"
        self._first = self._find("true")
        self._whole = self._all(_matches(_WHOLE))  # The commonest kind is told in one pass.
        self.marks = [mark for mark in _DIGITS if self._whole or self._all(_is_number(mark))]
        """The decimal marks under which every value is a number."""

    def typed(self, file_marks: set[str], separator: str) -> str:
        """The SQL that gives the column. `file_marks` are the decimal marks that other columns leave no doubt about."""
        reading = self._first and (self._number(file_marks, separator) if self.marks else self._other())
        if not reading:
            return self.source
        if missing := self._one(f"SELECT line, {self.source} AS v FROM raw WHERE v IN {_MISSING} LIMIT 1"):
            self._note(f"values such as {missing[1]!r} in row {missing[0]} are read as NULL")
        return re.sub(r"\bv\b", self.source, f"CASE WHEN v NOT IN {_MISSING} THEN {reading} END")

    def _number(self, file_marks: set[str], separator: str) -> str | None:
        if self._whole:
            return "try_cast(v AS BIGINT)"
        if self._find(_matches(_CODE)) or not (mark := self._decimal_mark(file_marks, separator)):
            return None
        size, sign, units = "v", "", []
        if not self._all(_matches(r"-?[\d.,]+")):
            size = rf"regexp_replace(regexp_replace(v, '{_CURRENCY}|[^-+\d.,eE]', '', 'g'), '^[-+]|-$', '')"
            sign = r"CASE WHEN regexp_matches(v, '^\D*[-−(]|-$') THEN '-' ELSE '' END || "
            units = self._one(f"SELECT list(DISTINCT regexp_extract(v, '{_CURRENCY}|%')) FROM {self._values}")[0]
        if len(set(units) - {""}) > 1 or ("%" in units and "" in units):
            self._note(f"stays text, as it mixes units: {', '.join(sorted(unit or 'none' for unit in units)[:5])}")
            return None
        plain = f"replace({size}, ',', '')" if mark == "." else f"replace(replace({size}, '.', ''), ',', '.')"
        whole, places, powers = self._one(
            "SELECT max(strlen(split_part(n, '.', 1))), max(strlen(split_part(n, '.', 2))), bool_or(n ILIKE '%e%') "
            f"FROM (SELECT {plain} AS n FROM {self._values})"
        )
        if powers or places > 9 or whole + places > 18:
            number = f"try_cast({sign}{plain} AS DOUBLE)"
        elif places:  # Exact, for money. Text is read faster at the first width, and products need the second.
            number = f"try_cast({sign}{plain} AS DECIMAL(18, {places}))::DECIMAL(38, {places})"
        else:
            number = f"try_cast({sign}{plain} AS BIGINT)"
        if "%" in units:
            self._note("percentages are read as fractions, so 5% is 0.05")
            return f"{number} * 0.01"
        return number

    def _decimal_mark(self, file_marks: set[str], separator: str) -> str | None:
        if len(self.marks) == 1 or not (found := self._find("regexp_matches(v, '[.,]')")):
            return self.marks[0]
        if file_marks == {","} or (file_marks == {"."} and separator):  # A workbook's own numbers all have points.
            return next(iter(file_marks))
        if separator in (",", ""):
            self._note(f"{_cited(found)} is read with a point as the decimal mark, and commas between thousands")
            return "."
        self._note(
            f"stays text, as the mark in {_cited(found)} may set off decimals or thousands. "
            "Ask which, then use replace() and a cast"
        )
        return None

    def _other(self) -> str | None:
        if self._all("lower(v) IN ('true', 'false')"):
            return "try_cast(v AS BOOLEAN)"
        readings = _dates(self._first[1])
        if not (dates := [reading for reading in readings if self._all(_is_date(reading))]):
            self._explain_text(readings)
            return None
        # With points between them, the day always comes first.
        if len(dates) > 1 and (found := self._find(f"v NOT LIKE '%.%' AND {dates[0]} != {dates[1]}")):
            self._note(f"stays text, as {_cited(found)} may have the day or the month first. Ask, then use strptime()")
            return None
        has_times = self._find(f"contains(v, ':') AND ({dates[0]})::TIME != '00:00'")
        return f"({dates[0]})::{'TIMESTAMP' if has_times else 'DATE'}"

    def _explain_text(self, dates: list[str]) -> None:
        """For a column that looks like numbers or dates, names the value that is in the way."""
        kinds = [("number", _is_number(mark)) for mark in _DIGITS] + [("date", _is_date(date)) for date in dates]
        shares = ", ".join(f"avg(({condition})::INT)" for _, condition in kinds)
        found = self._one(f"SELECT {shares} FROM (FROM {self._values} LIMIT {_SAMPLE})")
        if max(found) >= 0.5:
            kind, condition = kinds[found.index(max(found))]
            self._note(f"stays text, as {_cited(self._find(f'NOT ({condition})'))} is not a {kind} like the others")
        elif formula := self._find("ends_with(v, '[not calculated]')"):
            self._note(f"{_cited(formula)} is a formula with no saved value. Ask for the file to be saved in Excel")

    def _all(self, condition: str) -> bool:
        return not self._find(f"NOT ({condition})")

    def _find(self, condition: str) -> Any:
        """The first row's number and value, if there is one that meets the condition."""
        return self._one(f"FROM {self._values} WHERE {condition} LIMIT 1")

    def _one(self, query: str) -> Any:
        return self.database.execute(query).fetchone()

    def _note(self, text: str) -> None:
        self.notes.append(f"Column {quoted(self.name)}: {text}.")


def _cited(found: tuple[int, str]) -> str:
    return f"{found[1][:40]!r} in row {found[0]}"
