"""LaTeX in a model's answer as plain text, since no platform draws it. Prices and code are left alone."""

import re
from functools import cache
from typing import Any

_LONGEST = 2000
_FORMULA = re.compile(
    rf"""
      (?P<code> ^[ \t>*\d.-]*+(?P<fence>```|~~~) .*? (?:^[ \t>]*(?P=fence)|\Z)
              | (?<!`)(?P<ticks>`++) [^\n]*? (?P=ticks) | ://[^\s)]+ )
    | \$\$ (?P<display> [^$]{{1,{_LONGEST}}} ) \$\$
    | \\\[ (?P<bracketed> (?:(?!\\[][]).){{1,{_LONGEST}}} ) \\\]
    | \\\( (?P<parenthesised> (?:(?!\\[()])[^\n]){{1,{_LONGEST}}} ) \\\)
    | (?<![A-Za-z0-9\\]) \$ (?P<inline> (?:\\[^\n]|[^$\\\n`]){{1,{_LONGEST}}}+ ) \$ (?![A-Za-z0-9{{(])
    """,
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)
_LOOKS_LIKE_MATHS = re.compile(r"\\[A-Za-z%$]|[\w)}]\^[\w{\\-]|\b[A-Za-z]_[\w{]|\A\s*[A-Za-z](\s*\Z|(\(\w\))?\s*[=<>])")
_LOOKS_LIKE_PRICES = re.compile(r"\A\d(.*\s\Z|[^{]*\s([a-z]{3,}|to|or)\s)", re.DOTALL)
"""What lies between the signs of "$5 to $ 10", or of "$5 and 6$"."""
_MISDRAWN = re.compile(r"(over|under|wide|include)\w*|input|today|url|href|eqref|nicefrac|textfrac")
"""Commands whose meaning the library loses: it draws "not A", with a line over it, as "A"."""
_SYMBOLS = {"implies": "⇒", "iff": "⇔", "land": "∧", "lor": "∨", "checkmark": "✓", "degree": "°", "bmod": " mod "}
_SCRIPT = re.compile(r"([_^])(?:\{([0-9+-]+)\}|([0-9])(?![0-9]))")
_SCRIPT_DIGITS = {
    "^": str.maketrans("0123456789+-", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻"),
    "_": str.maketrans("0123456789+-", "₀₁₂₃₄₅₆₇₈₉₊₋"),
}
_GROUPED_SCRIPT = re.compile(r"([_^])\{((?:[^{}]|\{[^{}]*\}){2,}|[^{}](?=\}\w))\}")
_NUMERATOR = re.compile(r"[\w.,]+")
_DENOMINATOR = re.compile(r"[0-9.,]+|[^\W\d][²³]?")
"""Those that need no brackets."""
_OPEN, _CLOSE = "\ue000", "\ue001"
"""They mark a fraction, until it is known what stands beside it."""
_MIXED_NUMBER = re.compile(rf"(?<=[0-9]) ?{_OPEN}([0-9]+/[0-9]+){_CLOSE}")
_LOOSE_FRACTION = re.compile(
    rf"((?:^|[=≈≠<>≤≥+×·(,:-]) *){_OPEN}([^{_OPEN}{_CLOSE}]*){_CLOSE}(?= *(?:$|[=≈≠<>≤≥+×·),.-]))"
)
_BLOCK_SIGN = re.compile(r"^ *(?:([>#+-]) +)?", re.MULTILINE)
"""With its spaces, Markdown would read it as code, a quotation, a heading or a list."""
_NOT_MARKDOWN = str.maketrans("*|~`", "∗∣∼′")


def as_plain_text(markdown: str) -> str:
    """The answer with each formula converted. One that cannot be converted whole stays as it is."""
    pieces = []
    copied_to = search_from = 0
    while found := _FORMULA.search(markdown, search_from):
        if text := _converted(found):
            pieces += [markdown[copied_to : found.start()], text]
            copied_to = found.end()
        # The sign that seemed to close a price may open a formula.
        search_from = found.end() - 1 if found["inline"] and not text else found.end()
    return "".join([*pieces, markdown[copied_to:]])


def _converted(found: re.Match[str]) -> str:
    """A formula as text, or "" if it is none or cannot be converted."""
    formula = found["display"] or found["bracketed"] or found["parenthesised"] or found["inline"]
    if not formula or not _LOOKS_LIKE_MATHS.search(formula) or _LOOKS_LIKE_PRICES.match(found["inline"] or ""):
        return ""
    converter = _converter()
    commands = re.findall(r"\\([A-Za-z]+)", formula)
    if any(_MISDRAWN.fullmatch(name) or not converter.latex_context.get_macro_spec(name) for name in commands):
        return ""  # The library would drop a command that it does not know.
    formula = re.sub(r"(?<!\\)[%&]", r"\\\g<0>", formula)  # They start no comment and no column here.
    formula = re.sub(r"\\(left|right)\.", "", formula).replace("--", "-{}-")
    formula = formula.replace("^\\circ", "°").replace("^{\\circ}", "°")
    formula = _SCRIPT.sub(lambda script: (script[2] or script[3]).translate(_SCRIPT_DIGITS[script[1]]), formula)
    formula = _GROUPED_SCRIPT.sub(r"\1(\2)", formula)
    formula = re.sub(r"\\([A-Za-z]+) (?=\\)", _keeping_space, formula)
    try:
        text = str(converter.latex_to_text(formula, latex_context=_syntax(), tolerant_parsing=False)).strip()
    except Exception:  # The library has no one error for what it cannot read.
        return ""
    return _BLOCK_SIGN.sub(r"\1", _with_brackets(text)).translate(_NOT_MARKDOWN)


def _with_brackets(text: str) -> str:
    """Each marked fraction is put in brackets, unless only signs such as + and = stand beside it."""
    text = _MIXED_NUMBER.sub(r" \1", text)
    return _LOOSE_FRACTION.sub(r"\1\2", text).replace(_OPEN, "(").replace(_CLOSE, ")")


def _keeping_space(command: re.Match[str]) -> str:
    """LaTeX swallows the space between two commands. After one that takes no argument, it is meant."""
    known = _syntax().get_macro_spec(command[1])
    return command[0] if known and known.args_parser.argspec else f"\\{command[1]}{{}} "


@cache
def _syntax() -> Any:
    from pylatexenc import latexwalker, macrospec

    context = latexwalker.get_default_latex_context_db()
    macros = [macrospec.MacroSpec(name, "{{") for name in ("dfrac", "tfrac")]
    context.add_context_category("answers", macros=[*macros, macrospec.MacroSpec("boxed", "{")], prepend=True)
    return context


@cache
def _converter() -> Any:
    from pylatexenc import latex2text

    context = latex2text.get_default_latex_context_db()
    macros = [latex2text.MacroTextSpec(name, _fraction) for name in ("frac", "dfrac", "tfrac")]
    macros += [latex2text.MacroTextSpec("boxed", "%s"), latex2text.MacroTextSpec("sqrt", _root)]
    macros += [latex2text.MacroTextSpec(name, "") for name in ("left", "right", "displaystyle")]
    macros += [latex2text.MacroTextSpec(name, symbol) for name, symbol in _SYMBOLS.items()]
    context.add_context_category("answers", macros=macros, prepend=True)
    return latex2text.LatexNodes2Text(latex_context=context, strict_latex_spaces={"between-latex-constructs": True})


def _fraction(node: Any, l2tobj: Any) -> str:
    """The library's own form has no brackets, and would make (a+b)/c read as a+b/c."""
    above, below = (_with_brackets(l2tobj.nodelist_to_text([each]).strip()) for each in node.nodeargd.argnlist)
    above = above if _NUMERATOR.fullmatch(above) else f"({above})"
    below = below if _DENOMINATOR.fullmatch(below) else f"({below})"
    return f"{_OPEN}{above}/{below}{_CLOSE}"


def _root(node: Any, l2tobj: Any) -> str:
    """The library's own form drops the degree of a cube root."""
    degree, term = (l2tobj.nodelist_to_text([each]) if each else "" for each in node.nodeargd.argnlist)
    return f"({term})^(1/{degree})" if degree else f"√({term})"
