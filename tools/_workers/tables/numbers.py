"""Reads a column as numbers, if that is all that its values can be."""

from .column import Column, Found
from .grid import CURRENCY, literal, matches
from .sheets import Sheet

_SPACE = r"[ \x{a0}\x{202f}]"
_DIGITS = {
    ".": rf"(?:\d+|[1-9]\d{{0,2}}(?:(?:,\d\d)*(?:,\d{{3}})+|(?:(?:{_SPACE}|['’])\d{{3}})+))(?:\.\d+)?|\.\d+",
    ",": rf"(?:\d+|[1-9]\d{{0,2}}(?:(?:\.\d{{3}})+|(?:(?:{_SPACE}|['’])\d{{3}})+))(?:,\d+)?|,\d+",
}
MARKS = tuple(_DIGITS)
IS_WHOLE = matches(r"0|-?[1-9]\d{0,14}")
_CODE = rf"[(+]?0\d.*|\d{{16,}}|\+\d{{8,}}|\+\d+(?:(?:{_SPACE}|\.)\d+){{2,}}"  # Postcodes, card and telephone numbers.
_IN_GROUPS = rf"\d+(?:(?:{_SPACE}|\.)\d{{3}}){{2,}}"
_DIALLED_OR_ADDRESS = rf"\+\d+(?:{_SPACE}\d+)*|[12]?\d?\d(?:\.[12]\d\d){{3}}"
_NUMBERING = r"(?:\d{1,3}|(?:19|20)\d\d)\.[1-9]\d*0"
_ALL_AS_LONG = "min(length(v)) = max(length(v)) AND min(length(v)) > 10"


def is_number(mark: str) -> str:
    unit = f"(?:{_SPACE}*(?:{CURRENCY}|%){_SPACE}*)?"
    size = rf"{unit}(?:{_DIGITS[mark]})(?:[eE][-+]\d{{1,2}})?{unit}"
    return matches(rf"{unit}(?:[-+−]?{size}|{size}-|\({size}\){unit})")


def decimal_mark(column: Column, marks: list[str], sheet: Sheet, shown: set[str]) -> str | None:
    """Of the `marks` that fit the column, the right one. `shown` are those that other columns leave no doubt about.

    One column proves nothing about another. So what the rest of the file shows never makes 1.250 a thousand times more.
    """
    if column.index in sheet.stored_fractions:
        if (text := sheet.unclear_texts.get(column.index)) and (found := column.find(f"v = {literal(text.strip())}")):
            column.note(f"{found} is text among numbers, and is read with a point as the decimal mark")
        return marks[0]
    if len(marks) == 1:
        return marks[0]
    if not (found := column.find("regexp_matches(v, '[.,]')")):
        return marks[0]
    written = "." if "." in found.value else ","
    if sheet.separator == "," and shown <= {"."}:
        if shown != {written}:
            column.note(f"{found} is read with a point as the decimal mark. If it is a comma, give decimal=comma")
        return "."
    if shown == {written}:
        other = "comma" if written == "." else "point"
        column.note(f"{found} is read with decimals, as other columns are. If it has thousands, give decimal={other}")
        return written
    column.note(f"stays text, as the mark in {found} may set off decimals or thousands. Give decimal=point or comma")
    return None


def number_reading(column: Column, mark: str) -> str | None:
    if code := _code(column, mark):
        column.note(f"stays text, as {code} may be a code. To calculate with it, use a cast")
        return None
    size = "v"
    sign = ""
    written = []
    if not column.all(matches(r"-?[\d.,]+")):
        size = rf"regexp_replace(regexp_replace(v, '{CURRENCY}|[^-+\d.,eE]', '', 'g'), '^[-+]|-$', '')"
        sign = r"CASE WHEN regexp_matches(v, '^\D*[-−(]|-$') THEN '-' ELSE '' END || "
        (written,) = column.aggregate(f"list(DISTINCT regexp_extract(v, '{CURRENCY}|%'))")
    named = sorted(filter(None, written))
    units = {unit or column.unit for unit in written}
    if len(units - {""}) > 1 or {"%", ""} <= units:
        mixed = ", ".join(sorted(unit or "none" for unit in units)[:5])
        bare = f". A bare number is in {column.unit}" if column.unit else ""
        column.note(f"stays text, as it mixes currencies or units: {mixed}. Sum each apart{bare}")
        return None
    plain = f"replace({size}, ',', '')" if mark == "." else f"replace(replace({size}, '.', ''), ',', '.')"
    whole, places, powers = column.one(
        "SELECT max(strlen(split_part(n, '.', 1))), max(strlen(split_part(n, '.', 2))), bool_or(n ILIKE '%e%') "
        f"FROM (SELECT {plain} AS n FROM {column.values})"
    )
    if powers or places > 9 or whole + places > 38:
        number = f"try_cast({sign}{plain} AS DOUBLE)"
    elif places or whole > 18:  # Exact, for money. Text is read faster at 18 digits, and products need 38.
        digits = 18 if whole + places <= 18 else 38
        number = f"try_cast({sign}{plain} AS DECIMAL({digits}, {places}))::DECIMAL(38, {places})"
    else:
        number = f"try_cast({sign}{plain} AS BIGINT)"
    if named == ["%"]:
        column.note("percentages are read as fractions, so 5% is 0.05")
        return f"{number} * CASE WHEN contains(v, '%') THEN 0.01 ELSE 1 END"  # A workbook stores the fraction.
    if named and not column.unit:
        column.note(f"in {named[0]}")
    return number


def _code(column: Column, mark: str) -> Found | None:
    """A value that would lose something as a number."""
    if found := column.find(matches(_CODE)):
        return found
    if column.all(matches(_DIALLED_OR_ADDRESS)) or (column.is_named_as_code and not column.all(matches(r"-?\d+"))):
        return column.find("true")
    if column.all(matches(_IN_GROUPS)) and column.aggregate(_ALL_AS_LONG)[0]:
        return column.find("true")
    if column.is_named_as_amount or not column.all(matches(rf"\d+(?:[{mark}]\d+)?")):
        return None
    # As numbers, 2030.1 and 2030.10 would be one month.
    ends_in_zero = matches(rf"\d+[{mark}]\d*[1-9]0+")
    if found := column.find(f"{ends_in_zero} AND rtrim(v, '0') IN (SELECT v FROM {column.values})"):
        return found
    # A program writes amounts with the same places, or with no zero at the end. 1.10 beside 1.9 may be a numbering.
    (fewest,) = column.aggregate("min(strlen(split_part(v, '.', 2))) FILTER (contains(v, '.'))")
    return column.find(f"{matches(_NUMBERING)} AND strlen(split_part(v, '.', 2)) > {fewest or 0}")
