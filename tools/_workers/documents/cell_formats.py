"""A cell's value under its number format. No reader applies a format's code."""

import operator
import re
from datetime import date, datetime, time, timedelta
from decimal import ROUND_HALF_UP, Decimal, localcontext
from functools import lru_cache
from locale import windows_locale

from openpyxl.styles.numbers import BUILTIN_FORMATS as BUILTIN_FORMATS

from .markup import note

# A file names these formats by number alone. openpyxl lacks the East Asian ones, and misspells the accounting one.
BUILTIN_FORMATS.update(dict.fromkeys([*range(27, 32), 36, *range(50, 59)], "yyyy-mm-dd"))
BUILTIN_FORMATS.update(dict.fromkeys(range(32, 36), "h:mm:ss"))
BUILTIN_FORMATS[44] = r'_("$"* #,##0.00_);_("$"* \(#,##0.00\);_("$"* "-"??_);_(@_)'

_TOKEN = re.compile(r'"[^"]*"|[\\_*].|\[[^]]*]|general|e[+-]|y+|m+|d+|.', re.IGNORECASE)
_CONDITION = re.compile(r"\[([<>=]+) *(-?\d+\.?\d*)]")
_COMPARE = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge, "=": operator.eq}
_DIGITS = {"0", "#", "?"}
_DATE_PARTS = {"yy": "{0:%y}", "yyyy": "{0.year}", "m": "{0.month}", "mm": "{0:%m}", "mmm": "{0:%b}", "mmmm": "{0:%B}"}
_DATE_PARTS |= {"d": "{0.day}", "dd": "{0:%d}", "ddd": "{0:%a}", "dddd": "{0:%A}"}
_CURRENCY_SIGN = "[$¢-¥₠-₿฿￡￥]"
_KRONER = {"SE": "SEK", "NO": "NOK", "DK": "DKK"}
Section = list[str]


def formatted(value: object, code: str) -> str:
    plain = f"{value:.15g}" if isinstance(value, float) else str(value)
    sections = _sections(code)
    match value:
        case datetime():
            return _date(value, sections[0])
        case time():
            return _duration(datetime.combine(date.min, value) - datetime.combine(date.min, time()), sections[0])
        case timedelta():
            return _duration(value, sections[0])
        case str() if len(sections) == 4 or "@" in sections[-1]:
            shown = "".join(value if token in ("@", "General") else _literal(token) for token in sections[-1])
        case int() | float() if not isinstance(value, bool) and code not in ("General", "@"):
            shown = _number(Decimal(plain), sections)
        case _:
            return plain
    return shown.strip() or (note("hidden by its format", plain).strip() if value else "")


@lru_cache(1000)
def is_time_format(code: str) -> bool:
    """Whether it shows hours, minutes or seconds, and no date."""
    units = {token.lower().strip("[]")[:1] for token in _sections(code)[0] if token.strip("[]").isalpha()}
    return bool(units & {"h", "s"}) and not units & {"y", "d"}


@lru_cache(1000)
def is_code_format(code: str) -> bool:
    """Whether it pads with zeros or puts signs between the digits, as for a postcode or a telephone number."""
    pattern = "".join(token if token in _DIGITS else _literal(token) for token in _sections(code)[0])
    is_amount = re.search(r"[,%/]|E[-+]|^[^.]*\.[^.]*$", pattern, re.IGNORECASE)
    return not is_amount and bool(re.search(r"00|^0#|[0#][-.)]+ ?[0#]{3}", pattern))


@lru_cache(1000)
def unit_of(code: str) -> str:
    """The currency or other unit that it puts beside a number, if any."""
    section = _sections(code)[0]
    if is_code_format(code) or not {*_DIGITS, "General"}.intersection(section):
        return ""
    if "%" in section:
        return "%"
    if re.search(r"[0#],(?![0#?])", code):  # In thousands: its "k" is not the unit of the stored value.
        return "".join(re.findall(f"{_CURRENCY_SIGN}|USD|EUR|GBP|CHF|CNY|JPY", "".join(map(_literal, section))))
    tokens = (token for token in section if token.lower() not in ("general", "e+", "e-"))
    words = "".join(map(_with_country, tokens))
    return re.sub(r"[-+#?\d.,/()\s\u200e\u200f]", "", words) if re.search(rf"[^\W\d]|{_CURRENCY_SIGN}", words) else ""


def _with_country(token: str) -> str:
    """Currencies that share a sign differ in their country: `[$$-1009]` and `[$$-en-CA]` are both CA$."""
    if not (found := re.fullmatch(r"\[\$([$¥￥]|kr\.?)-(?:([0-9A-F]+)|.*-([A-Z]{2}))]", token, re.IGNORECASE)):
        return _literal(token)
    sign, number, country = found.groups()
    country = country or windows_locale.get(int(number, 16), "").rpartition("_")[2]
    if sign.lower().startswith("kr"):
        return _KRONER.get(country, sign)
    return sign if country + sign in ("US$", "JP¥") else country + sign


@lru_cache(1000)
def _sections(code: str) -> list[Section]:
    """For positive numbers, negative ones, zero and text, unless they have conditions."""
    sections: list[Section] = [[]]
    for token in _TOKEN.findall(code or "General"):
        if token == ";":
            sections.append([])
        else:
            sections[-1].append("General" if token.lower() == "general" else token)
    return sections


def _literal(token: str) -> str:
    match token[0]:
        case '"':
            return token[1:-1]
        case "\\":
            return token[1:]
        case "[":  # A currency and its country, as in [$€-407], or else a colour or a condition.
            return token[2:-1].partition("-")[0] if token.startswith("[$") else ""
        case "_" | "*":  # Padding.
            return ""
    return token


def _section_for(number: Decimal, sections: list[Section]) -> Section:
    for index, section in enumerate(sections[:3]):
        if condition := next(filter(None, map(_CONDITION.fullmatch, section)), None):
            applies = _COMPARE.get(condition[1], operator.ne)(number, Decimal(condition[2]))
        elif index == len(sections) - 1 or sections[index + 1] == ["@"]:
            applies = True
        else:
            applies = (number > 0 or (number == 0 and len(sections) < 3), number < 0, True)[index]
        if applies:
            return section
    return ["General"]


def _number(number: Decimal, sections: list[Section]) -> str:
    section = _section_for(number, sections)
    numeric = {*_DIGITS, "General", "@", ".", *("123456789" if "/" in section else "")}  # As in "# ?/8".
    places = [index for index, token in enumerate(section) if token in numeric]
    if not places:  # A word in place of the number, such as "Yes".
        word = "".join(map(_literal, section)).strip()
        return word + note("value", f"{number:f}") if word and number else word
    pattern = section[places[0] : places[-1] + 1]
    commas = len(re.findall("^,*", "".join(section[places[-1] + 1 :]))[0])  # Each divides by a thousand.
    before, after = (
        "".join(map(_literal, part)) for part in (section[: places[0]], section[places[-1] + 1 + commas :])
    )
    size = abs(number).scaleb(2 * section.count("%") - 3 * commas).normalize()
    if "/" in pattern or {"general", "@", "e+", "e-"}.intersection(map(str.lower, pattern)):
        digits = f"{size:f}"  # A fraction or a power of ten means the same as the plain number.
    else:
        digits = _digits(size, pattern)
    # Without a sign of its own, a negative number may differ only in colour.
    signed = section is not sections[0] and (re.search("[-−(▲△]", before) or re.match(r" *(-|[CD]R\b)", after))
    shown = f"{'-' if number < 0 and not signed else ''}{before}{digits}{after}"
    misleads = number and (commas or not re.search("[1-9]", digits))
    return shown + note("value", f"{number:f}") if misleads else shown


def _digits(size: Decimal, pattern: Section) -> str:
    point = pattern.index(".") if "." in pattern else len(pattern)
    left, right = pattern[:point], [token for token in pattern[point:] if token in _DIGITS]
    with localcontext(rounding=ROUND_HALF_UP):
        whole, _, fraction = f"{size:.{len(right)}f}".partition(".")
    least = len("".join(token for token in left if token in _DIGITS).lstrip("#?"))  # From the first 0 on.
    whole, fraction = whole.lstrip("0").zfill(least), fraction.rstrip("0").ljust(right.count("0"), "0")
    if "," in left:
        whole = re.sub(r"(?<=\d)(?=(\d{3})+$)", ",", whole)
    else:  # Other signs may stand between the digits, as in a telephone number.
        spare, filled = list(whole), []
        for token in reversed(left):
            filled.append((spare.pop() if spare else "") if token in _DIGITS else _literal(token))
        whole = "".join([*spare, *reversed(filled)]).strip()
    return f"{whole or 0}.{fraction}" if fraction else whole


def _date(value: datetime, section: Section) -> str:
    """A whole date is given as ISO, since Excel's order of day and month depends on the reader's country."""
    iso = value.isoformat(" ", "seconds").removesuffix(" 00:00:00")
    units = {token[0].lower() for token in section}
    if {"y", "d"} <= units or units & {"h", "s"}:
        return iso
    parts = (
        _DATE_PARTS[token.lower()].format(value) if token.lower() in _DATE_PARTS else _literal(token)
        for token in section
    )
    return "".join(parts) + note("value", iso)


def _duration(length: timedelta, section: Section) -> str:
    minutes, seconds = divmod(round(abs(length).total_seconds(), 3), 60)
    shown = f"{'-' if length < timedelta() else ''}{minutes // 60:.0f}:{minutes % 60:02.0f}"
    if any(token.lower().strip("[]") in ("s", "ss") for token in section):
        shown += f":{seconds:06.3f}".rstrip("0").rstrip(".")
    return shown
