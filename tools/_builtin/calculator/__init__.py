"""Reads and evaluates arithmetic as people type it. Python's parser cannot: `15%`, `5!` and `1,234` are not Python."""

import math
import re
import unicodedata
from fractions import Fraction

from tools import ToolError, tool
from tools._builtin.calculator.arithmetic import (
    CONSTANTS,
    MAX_DIGITS,
    OF_ONE,
    OF_SEVERAL,
    OPERATORS,
    Number,
    apply,
    parse,
    power,
    show,
)

MAX_LENGTH = 10_000
MAX_DEPTH = 100
_SIGNS = str.maketrans("×✕✖·⋅∗÷∕⁄−–—[]{}", "******///---()()", "\ufe0f\u200b\ufeff")
_CURRENCY = "[$€£¥]"
_OPERAND = r"(?!of\b|x(?![a-z]))[\w.(√]"
_YEAR = r"(?:19|20|21)\d\d"
_DAY = r"(?:[0-2]?\d|3[01])"
_PADDED_DAY = r"(?:[0-2]\d|3[01])"
_DATE = rf"{_YEAR}[-/](?:{_DAY}[-/]{_DAY}|0\d)|(?:{_DAY}[-/]{_DAY}|0\d)[-/]{_YEAR}|(?:{_PADDED_DAY}/){{2}}\d\d"
_UNCLEAR = {
    rf"(?<![\d.])(?:{_DATE})(?![\d.])": "Use run_python for dates. If this is no date, put spaces around - and /.",
    rf"\d{_CURRENCY}\d": "A currency sign stands inside a number. Write decimals with a point.",
    rf"(?<! )%(?: {_OPERAND}| ?{_CURRENCY})": "Write 20% of 150 for a share, or 20 mod 3 for a remainder.",
    r"(?<![\d.])0x[\da-f]": "Hexadecimal is not supported. Write decimal numbers, and * for a product.",
}
_WORDS = {"x": "*", "of": "*", "**": "^"}
_TOKEN = re.compile(r"(?:\d+(?:_\d+)*\.?\d*|\.\d+)(?:e[-+]?\d+)?|x(?![a-z])|[a-z][a-z0-9]*|\*\*|//|!!|\S")
_GROUPED = re.compile(r"(?<![\d.])(?<!\d,)[1-9]\d{0,2}(?:,\d{3})+(?!,?\d)")


@tool(repeatable=True, trusted_result=True)
def calculator(expression: str) -> str:
    """Use for all arithmetic, e.g. 12.5 * (3 + 4)^2 or sqrt(2). It is exact."""
    try:
        result = Expression(expression)
    except ZeroDivisionError:
        raise ToolError("The result is undefined: it divides by zero.") from None
    except OverflowError:
        raise ToolError(f"A number is too large: the limit is {MAX_DIGITS:,} digits, or 1e308 if inexact.") from None
    except ValueError:
        raise ToolError("The result is undefined, or not a real number.") from None
    return show(result.value) + "".join(f" ({note})" for note in sorted(result.notes))


class Expression:
    """A recursive descent, with one method for each level of precedence, loosest first."""

    def __init__(self, text: str) -> None:
        if len(text) > MAX_LENGTH:
            raise ToolError(f"The expression is longer than {MAX_LENGTH:,} characters.")
        tokens = _TOKEN.findall(_without_thousands(_plain(text)))
        self._tokens: list[str] = ["", *(_WORDS.get(token, token) for token in reversed(tokens))]
        self._depth = 0
        self.notes: set[str] = set()
        """How forms that people mean in different ways were read."""
        self.value = self._sum()
        self._expect("")

    def _sum(self) -> Number:
        starts_with_percentage = self._at_percentage()
        value = self._product()
        while sign := self._take("+", "-"):
            markup = self._at_percentage() and not starts_with_percentage and value != 1
            term = self._product()
            if markup:
                self.notes.add("each percentage added or subtracted was taken of the amount before it")
                term = apply(OPERATORS["*"], value, term)
            value = apply(OPERATORS[sign], value, term)
        return value

    def _product(self) -> Number:
        value = self._signed()
        sign: str | None = "*"
        while True:
            following = self._tokens[-1]
            implied = following in ("(", "√") or following in CONSTANTS or following in OF_ONE
            if implied and sign != "*":
                raise ToolError("A product after a division, as in 1/2pi, can be read in two ways. Add brackets.")
            if not (sign := "*" if implied else self._take("*", "/", "//", "mod")):
                return value
            value = apply(OPERATORS[sign], value, self._signed())

    def _signed(self) -> Number:
        self._depth += 1
        if self._depth > MAX_DEPTH:
            raise ToolError(f"The expression is nested more than {MAX_DEPTH} deep.")
        if self._take("+"):
            value = self._signed()
        elif self._take("-"):
            value = -self._signed()
        elif self._take("√"):
            value = apply(OF_ONE["sqrt"], self._signed())
        else:
            value = self._suffixed()
            if self._take("^"):
                value = apply(power, value, self._signed())
        self._depth -= 1
        return value

    def _suffixed(self) -> Number:
        value = self._atom()
        if self._take("!"):
            return apply(OF_ONE["factorial"], value)
        if self._take("°"):
            return apply(math.radians, value)
        return apply(OPERATORS["/"], value, Fraction(100)) if self._take("%") else value

    def _atom(self) -> Number:
        token = self._tokens.pop()
        if re.match(r"\.?\d", token):
            return parse(token)
        if token in CONSTANTS:
            return CONSTANTS[token]
        if token == "(":
            value = self._sum()
            self._expect(")")
            return value
        if not (function := OF_ONE.get(token) or OF_SEVERAL.get(token)):
            raise _unexpected(token)
        self._expect("(")
        arguments = [self._sum()]
        while self._take(","):
            arguments.append(self._sum())
        self._expect(")")
        if token == "log" and len(arguments) == 1:
            self.notes.add("log was taken as ln; log10 is for base 10")
        if token in ("sin", "cos", "tan") and isinstance(arguments[0], Fraction) and abs(arguments[0]) > math.tau:
            self.notes.add("angles were taken as radians; write 30° for degrees")
        try:
            return apply(function, *arguments)
        except TypeError:
            raise ToolError(f"{token} does not take {len(arguments)} argument(s).") from None

    def _at_percentage(self) -> bool:
        """Whether the next term is a number with a percent sign, and nothing more."""
        return self._tokens[-2:-1] == ["%"] and self._tokens[-3] in ("", "+", "-", ")", ",")

    def _take(self, *wanted: str) -> str | None:
        return self._tokens.pop() if self._tokens[-1] in wanted else None

    def _expect(self, wanted: str) -> None:
        if self._take(wanted) is None:
            raise _unexpected(self._tokens[-1])


def _plain(text: str) -> str:
    """The expression in the few signs that the parser knows. Raises ToolError if it has two readings."""
    # Before NFKC, which would turn 2² into 22 and 1½ into 11/2.
    text = re.sub(r"[⁺⁻]?[⁰¹²³⁴-⁹]+", r"^(\g<0>)", text)
    text = re.sub(r"(?<!\d)(?:(\d+) ?)?([¼-¾⅐-⅞])", lambda found: f"({found[1] or 0}+{found[2]})", text)
    text = unicodedata.normalize("NFKC", text).lower()
    text = re.sub(r"\(\[([^][]*)\]\)", r"(\1)", text).translate(_SIGNS)  # sum([1, 2]) is sum(1, 2).
    text = " ".join(text.replace("math.", "").split()).lstrip("= ").rstrip("=? ")
    if len(set(re.findall(_CURRENCY, text))) > 1:
        raise ToolError("The expression mixes currencies. Convert them first, and leave the signs out.")
    for pattern, advice in _UNCLEAR.items():
        if re.search(pattern, text):
            raise ToolError(advice)
    # With the space, sum($1,200,$3,400) is seen to have two kinds of comma.
    text = re.sub(_CURRENCY, "", re.sub(f",(?={_CURRENCY})", ", ", text))
    # A percent sign between two operands is the remainder.
    return re.sub(rf"%(?= ?{_OPERAND})|(?<= )%(?= [-+][\w.(])", " mod ", text)


def _without_thousands(text: str) -> str:
    """A comma groups digits, except directly inside a function of several arguments, as in max(100,200)."""
    parts = re.split(r"([()])", text)
    separates = [False]
    for index, part in enumerate(parts):
        if part == "(":
            name = re.search(r"[a-z][a-z0-9]*(?= ?$)", parts[index - 1][-20:])
            separates.append(bool(name and name[0] in OF_SEVERAL))
        elif part == ")":
            separates = separates[:-1] or [False]
        elif not separates[-1]:
            parts[index] = _GROUPED.sub(lambda found: found[0].replace(",", ""), part)
        elif found := re.search(r"\d+,0\d\d", part) or (", " in part and _GROUPED.search(part)):
            raise ToolError(f"{found[0]} could be one number or several. Write it without thousands separators.")
    return "".join(parts)


def _unexpected(token: str) -> ToolError:
    if not token:
        return ToolError("The expression ends too soon: a number or a bracket is missing.")
    if token == ",":
        return ToolError("A comma may only group thousands or separate arguments. Write decimals with a point.")
    if token[0].isalpha() and token != "mod":
        return ToolError(f"Unexpected {token[:30]!r}. Use numbers, pi, e and {', '.join(sorted(OF_ONE | OF_SEVERAL))}.")
    return ToolError(f"Unexpected {token[:30]!r}. Check the operators and brackets next to it.")
