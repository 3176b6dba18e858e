import math
import re
from contextlib import suppress
from fractions import Fraction

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from tools import ToolError
from tools._builtin.calculator import Expression, calculator

seeded = settings(derandomize=True, max_examples=200, deadline=None, database=None)

ANSWERS = {
    "1234 × 5678": "7006652",
    "（１２＋３）÷４": "3.75",
    "0.1 + 0.2": "0.3",
    "2**100": "1267650600228229401496703205376",
    "2^10 + sqrt(144)": "1036",
    "2^3^2": "512",
    "−2^2": "-4",
    "2^-2": "0.25",
    "1/3": "≈ 0.333333333333333 (exactly 1/3)",
    "1/3 * 3": "1",
    "10^20 / 3": "≈ 33333333333333333333.3333 (exactly 100000000000000000000/3)",
    "1e3 + 1.5E-2 + 007 + 1_000": "2007.015",
    "1,234,567 + 1": "1234568",
    "１，２３４．５ * 2": "2469",
    "$1,200.50 x 2 =": "2401",
    "=3x4": "12",
    "2027 - 1 - 5": "2021",
    "2027-1990": "37",
    "1200/12/25 + 2000-50-10": "1944",
    "sqrt(1,000,000)": "1000",
    "max(100,200)": "200",
    "max(1, 250) * 3": "750",
    "round((1,234.56), 1)": "1234.6",
    "15%": "0.15",
    "200 * 15%": "30",
    "15% of 200": "30",
    "15% x 200": "30",
    "100% - 15% - 5%": "0.8",
    "1000 * (1 + 5%)^2": "1102.5",
    "1 + 6%/12": "1.005",
    "10 % 3": "1",
    "10%3": "1",
    "10 % -3": "-2",
    "10 mod 4": "2",
    "7 // 2": "3",
    "2² + 10⁻¹": "4.1",
    "1½ + ¼": "1.75",
    "√16 + 2(3 + 4)": "18",
    "[1 + 2] * 3": "9",
    "5!": "120",
    "2π": "≈ 6.28318530717959",
    "Math.SQRT(2)": "≈ 1.4142135623731",
    "27^(1/3) + cbrt(-8) + (-8)^(1/3)": "-1",
    "sqrt(10^400) / 10^200": "1",
    "sin(30°)": "≈ 0.5",
    "sin(pi)": "≈ 0",
    "sin(1e-20)": "≈ 1e-20",
    "log(8, 2) + ln(e) + log10(100)": "≈ 6",
    "ceil(log10(1000!))": "2568",
    "round(2.5) + round(2.675, 2)": "5.68",
    "round(-1250, -2)": "-1300",
    "round(pi, 2) + floor(sqrt(10))": "6.14",
    "floor(log(1000, 10))": "≈ 3",
    "ceil(log(125, 5))": "≈ 3",
    "log(1000, 10) // 1": "≈ 3",
    "round(sin(30°))": "≈ 1",
    "floor(exp(50))": "≈ 5.18470552858707e+21",
    "round(pi, 30)": "≈ 3.14159265358979",
    "log(100)": "≈ 4.60517018598809 (log was taken as ln; log10 is for base 10)",
    "cos(60)": "≈ -0.952412980415156 (angles were taken as radians; write 30° for degrees)",
    "20% of $ 150 + 5 $": "35",
    "max($5,$7)": "7",
    "10x10 + 1.0x2": "102",
    "comb(52, 5) + perm(5, 2)": "2598980",
    "gcd(120,360) + lcm(4, 6)": "132",
    "mean(1, 2) + median(1, 2, 9) + sum(1, 2)": "6.5",
    "sum([1, 2, 3]) + max([100,200])": "206",
    "(1 + 1/10^12)^(10^12)": "≈ 2.71828182845769",
    "(-1)^(10^30 + 1)": "-1",
    "+".join(["1"] * 4000): "4000",
}
REFUSALS = {
    "9**9**9": "too large",
    "factorial(10**9)": "too large",
    "comb(10^9, 10^8)": "too large",
    "1e999999999": "too large",
    "9" * 5000: "too large",
    "10^3999 * 10^3999": "too large",
    "exp(709) * 10": "too large",
    "(" * 4000 + "1" + ")" * 4000: "nested",
    "-" * 4000 + "1": "nested",
    "abs(" * 1000 + "1" + ")" * 1000: "nested",
    "1+" * 6000 + "1": "longer than",
    "1e-400 * pi * 1e300": "too small",
    "1/0": "divides by zero",
    "0^-1": "divides by zero",
    "tan(pi/2)": "undefined",
    "sqrt(-1)": "not a real number",
    "2.5!": "whole numbers",
    "5!!": "Unexpected '!!'",
    "1,5 + 2": "decimals with a point",
    "1.234,56": "decimals with a point",
    "1.234.567": "Unexpected",
    "2027-01-05 - 2026-12-26": "date",
    "2027/1/5-2026/12/26": "date",
    "01/02/2030 + 30": "date",
    "24-12-2030": "date",
    "24/12/26 - 7": "date",
    "2027-03 - 2026-01": "date",
    "２０２７－０１－０５": "date",
    "05.01.2027": "Unexpected",
    "max(1,250, 3)": "one number or several",
    "min(1,000,2,000)": "one number or several",
    "sum($1,200,$3,400)": "one number or several",
    "$5 + €3": "mixes currencies",
    "2€50": "inside a number",
    "2€ 50": "Unexpected '50'",
    "20% 150": "20% of 150",
    "15% (200)": "20% of 150",
    "20%$150": "20% of 150",
    "0x10 + 1": "Hexadecimal",
    "1/2pi": "brackets",
    "6/2(1+2)": "brackets",
    "sqrt(1, 2)": "does not take 2",
    "2 3": "Unexpected '3'",
    "(1 + 2": "ends too soon",
    "": "ends too soon",
    "open('x')": "Unexpected 'open'.*sqrt",
}


@pytest.mark.parametrize("expression", ANSWERS, ids=lambda text: text[:30])
def test_it_reads_what_people_type(expression):
    assert calculator(expression) == ANSWERS[expression]


@pytest.mark.parametrize("expression", REFUSALS, ids=lambda text: text[:30])
def test_it_says_why_it_refuses(expression):
    with pytest.raises(ToolError, match=REFUSALS[expression]):
        calculator(expression)


@pytest.mark.parametrize(("expression", "answer"), [("200 + 15%", "230"), ("(80 - 25% - 10%) * 2", "108")])
def test_an_added_percentage_is_a_share_of_the_amount_and_says_so(expression, answer):
    assert calculator(expression).startswith(f"{answer} (each percentage")


literals = st.integers(0, 10**12).map(str) | st.decimals(0, 1000, places=3).map(str)
expressions = st.recursive(
    literals,
    lambda inner: (
        st.tuples(inner, st.sampled_from([" + ", " - ", " * ", " / ", " // ", " % "]), inner).map("".join)
        | st.tuples(st.sampled_from(["({})", "-{}", "abs({})", "({})**2", "({})**-3"]), inner).map(
            lambda pair: pair[0].format(pair[1])
        )
    ),
    max_leaves=10,
)


@seeded
@given(expressions)
def test_it_agrees_with_python(expression):
    try:
        expected = eval(re.sub(r"[\d.]+", r"F('\g<0>')", expression), {"F": Fraction})
    except ZeroDivisionError:
        with pytest.raises(ToolError, match="divides by zero"):
            calculator(expression)
        return
    assume(len(str(expected)) < 1000)
    assert Expression(expression).value == expected
    shown = calculator(expression)
    if shown.startswith("≈"):
        assert abs(Fraction(shown.split()[1]) - expected) <= abs(expected) / 10**14
    else:
        assert Fraction(shown) == expected


@seeded
@given(
    st.sampled_from(["sqrt", "cbrt", "sin", "cos", "atan", "exp", "log", "log2"]), st.decimals("0.001", 500, places=3)
)
def test_functions_agree_with_python(name, number):
    assert Expression(f"{name}({number})").value == pytest.approx(getattr(math, name)(float(number)), rel=1e-12)


@seeded
@given(st.integers(0, 10**30))
def test_grouped_digits_are_one_number(number):
    assert calculator(f"{number:,} + 0") == str(number)


@seeded
@given(st.lists(st.sampled_from([*"0129.,e+-*/^%!()√°²½ x٣", "max(", "round(", "log(", "comb(", "pi"])).map("".join))
def test_any_input_gives_a_number_or_a_message(text):
    with suppress(ToolError):
        assert re.match(r"(≈ )?-?\d", calculator(text))
