"""The calculator's numbers: exact fractions while they stay a sensible size, and floats after that."""

import math
import operator
import statistics
import sys
from collections.abc import Callable
from decimal import Context, Decimal, Inexact
from fractions import Fraction
from typing import Any

from tools._api.tool import ToolError

Number = Fraction | float
MAX_DIGITS = 4000
_LIMIT = 10**MAX_DIGITS
_MAX_FACTORIAL = 10_000  # Bounds the work. Results are bounded separately.
_FLOAT_NOISE = Fraction(1, 10**14)


def apply(function: Callable[..., Any], *arguments: Number) -> Number:
    """Takes one step of a calculation, and bounds its result, so that no number can make the next step slow."""
    result: Number | int = function(*arguments)
    if not isinstance(result, float):
        result = Fraction(result)
        if abs(result.numerator) < _LIMIT and result.denominator < _LIMIT:
            return result
    if not math.isfinite(result := float(result)):
        raise OverflowError
    if any(isinstance(number, Fraction) and 0 < abs(number) < sys.float_info.min for number in arguments):
        raise ToolError("A number is too small to use in an inexact step: the limit is 1e-308.")
    return result


def parse(literal: str) -> Number:
    if len(literal) > MAX_DIGITS or abs(int(literal.partition("e")[2] or 0)) > MAX_DIGITS:
        raise OverflowError
    return apply(Fraction, Fraction(literal))


def show(number: Number) -> str:
    if isinstance(number, float):
        return f"≈ {number + 0:.15g}"
    exact = Context(prec=MAX_DIGITS)
    decimal = exact.divide(number.numerator, number.denominator)
    if not exact.flags[Inexact] and (number.denominator == 1 or len(text := f"{decimal:f}") <= 60):
        return str(number) if number.denominator == 1 else text
    rounded: Decimal = Context(prec=max(15, decimal.adjusted() + 5)).plus(decimal)
    return f"≈ {rounded:g}" + (f" (exactly {number})" if len(str(number)) <= 40 else "")


def power(base: Number, exponent: Number) -> Number:
    if isinstance(base, Fraction) and isinstance(exponent, Fraction):
        if base < 0 and exponent.denominator % 2:
            return power(-base, exponent) * (-1 if exponent.numerator % 2 else 1)
        size = math.log10(max(abs(base.numerator), base.denominator))
        if abs(exponent) * size < MAX_DIGITS and (root := _exact_root(base, exponent.denominator)) is not None:
            return root**exponent.numerator
        if 0.5 < base < 2:  # Rounding the base to a float would lose the small part that compounding depends on.
            return math.exp(exponent * math.log1p(base - 1))
    return math.pow(base, exponent)


def _exact_root(number: Fraction, degree: int) -> Fraction | None:
    if degree == 1:
        return number
    if number < 0 or degree > 100:
        return None
    root = Fraction(_whole_root(number.numerator, degree), _whole_root(number.denominator, degree))
    return root if root**degree == number else None


def _whole_root(number: int, degree: int) -> int:
    """Rounded down, by Newton's method."""
    root = 1 << -(-number.bit_length() // degree)
    while root and (closer := ((degree - 1) * root + number // root ** (degree - 1)) // degree) < root:
        root = closer
    return root


def _of_whole_numbers(function: Callable[..., int], most: int = _LIMIT) -> Callable[..., int]:
    def checked(*numbers: Number) -> int:
        if any(number % 1 for number in numbers):
            raise ToolError(f"{function.__name__} takes whole numbers.")
        if numbers[-1] > most:
            raise OverflowError
        return function(*map(int, numbers))

    return checked


def _choose(n: int, k: int) -> int:
    return _counted(math.comb, n, min(k, n - k) if k <= n else k)


def _counted(count: Callable[[int, int], int], n: int, k: int) -> int:
    if k <= n and k * n.bit_length() > 10 * _LIMIT.bit_length():
        raise OverflowError
    return count(n, k)


def _round(number: Number, places: float = 0) -> Number:
    """Halves go away from zero, as at school and in spreadsheets."""
    if places % 1 or abs(places) > 100:
        raise ToolError("round takes a whole number of places, at most 100.")
    scale = Fraction(10) ** int(places)
    return math.floor(abs(Fraction(number)) * scale + Fraction(1, 2)) / scale * (-1 if number < 0 else 1)


def _rounding(function: Callable[..., Any]) -> Callable[..., Any]:
    """Rounding a float is exact only if its last digits do not matter: log(1000, 10) comes out just under 3."""

    def rounded(number: Number, *places: Number) -> Any:
        if not isinstance(number, float):
            return function(number, *places)
        low, high = (function(Fraction(number) * (1 + noise), *places) for noise in (-_FLOAT_NOISE, _FLOAT_NOISE))
        return low if low == high else float(function(Fraction(f"{number:.15g}"), *places))

    return rounded


def _logarithm(function: Callable[..., float]) -> Callable[..., float]:
    """These take an int of any size, but a Fraction only if it fits a float."""
    return lambda number, *base: function(number if number % 1 else int(number), *base)


def _wave(function: Callable[[float], float]) -> Callable[[float], float]:
    """A float is never quite pi, which would make sin(pi) 1.2e-16 and tan(pi/2) finite."""
    return lambda angle: 0.0 if abs(value := function(angle)) < 2e-16 * min(abs(angle), 1000) else value


_sin, _cos = _wave(math.sin), _wave(math.cos)
_FROM_MATH = (
    *(math.acos, math.asin, math.atan, math.acosh, math.asinh, math.atanh),
    *(math.cosh, math.sinh, math.tanh, math.exp, math.degrees, math.radians),
)

CONSTANTS = {"pi": math.pi, "π": math.pi, "e": math.e, "tau": math.tau}
OPERATORS: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "//": lambda number, divisor: OF_ONE["floor"](number / divisor),
    "mod": operator.mod,
}
OF_ONE: dict[str, Callable[..., Any]] = {function.__name__: function for function in _FROM_MATH} | {
    "abs": abs,
    "ceil": _rounding(math.ceil),
    "floor": _rounding(math.floor),
    "trunc": _rounding(math.trunc),
    "sqrt": lambda number: power(number, Fraction(1, 2)),
    "cbrt": lambda number: power(abs(number), Fraction(1, 3)) * (-1 if number < 0 else 1),
    "ln": _logarithm(math.log),
    "log2": _logarithm(math.log2),
    "log10": _logarithm(math.log10),
    "sin": _sin,
    "cos": _cos,
    "tan": lambda angle: _sin(angle) / _cos(angle),
    "factorial": _of_whole_numbers(math.factorial, _MAX_FACTORIAL),
}
OF_SEVERAL: dict[str, Callable[..., Any]] = {
    "min": lambda *numbers: min(numbers),
    "max": lambda *numbers: max(numbers),
    "sum": lambda *numbers: _fold(operator.add, numbers),
    "mean": lambda *numbers: _fold(operator.add, numbers) / len(numbers),
    "median": lambda *numbers: statistics.median(numbers),
    "round": _rounding(_round),
    "pow": power,
    "log": _logarithm(math.log),
    "atan2": math.atan2,
    "hypot": math.hypot,
    "gcd": _of_whole_numbers(math.gcd),
    "lcm": lambda *numbers: _fold(_of_whole_numbers(math.lcm), numbers),
    "comb": _of_whole_numbers(_choose),
    "perm": _of_whole_numbers(lambda n, k: _counted(math.perm, n, k)),
}


def _fold(function: Callable[..., Any], numbers: tuple[Number, ...]) -> Number:
    total = numbers[0]
    for number in numbers[1:]:
        total = apply(function, total, number)
    return total
