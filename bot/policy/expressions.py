"""The policy's CEL expressions. Whatever CEL would read in another way than the tool does is an error here."""

import math
import re
import sys
from collections.abc import Collection, Mapping
from datetime import UTC, datetime
from decimal import Decimal
from functools import cache, cached_property, lru_cache
from importlib.util import find_spec
from typing import Any, Literal

from bot.core.records import Json
from tools._host import SettingError, require

Result = Literal["when", "sum", "per"]
"""The key that an expression stands under, which says what it must give."""
ArgumentTypes = tuple[tuple[str, frozenset[str]], ...]
"""Each argument's name, with the JSON types that it may have. One that may be left out has "null" among them."""
_RESULTS: Mapping[Result, tuple[str, tuple[str, ...]]] = {
    "when": ("true or false", ("BOOL",)),
    "sum": ("a number", ("INT", "UINT", "DOUBLE")),
    "per": ("a text or a number", ("STRING", "INT", "UINT", "DOUBLE", "BOOL")),
}
_DIGITS = 15
"""What a double keeps of any decimal."""
_SAMPLES: Mapping[tuple[str, ...], object] = {
    ("integer",): 1,
    ("number",): 1.0,
    ("number", "string"): 1.0,
    ("string",): "1",
    ("boolean",): True,
    ("array",): [],
}
_MISFIT = re.compile("No matching overloads|it did not give|invalid regular expression")
_NAN = re.compile(r"""['"](\s|\\[tnr]|\\x0[bc])*[-+]?nan\b""", re.IGNORECASE)
"""In a repr, a string that double() reads as NaN."""


class ExpressionError(ValueError):
    """An expression is wrong, or cannot be applied to a call."""


def check(source: str, result: Result) -> str:
    """Returns the expression, or raises unless it compiles and can give this kind of result."""
    _check_return_type(_compiled(source), result)
    return source


def argument_types(schema: Json) -> ArgumentTypes:
    """All that `misfit` needs to know of a tool."""
    required = schema.get("required", ())
    return tuple(
        (name, frozenset(_types(_forms(part, schema)) | (set() if name in required else {"null"})))
        for name, part in schema.get("properties", {}).items()
    )


def misfit(source: str, result: Result, arguments: ArgumentTypes) -> str | None:
    """Why the expression does not fit a tool with these arguments, or None if it does."""
    # Without the arguments that it cannot be naming, most tools are alike, and one check does for them all.
    return _misfit(source, result, tuple(argument for argument in arguments if argument[0] in source))


@lru_cache(maxsize=1024)
def _misfit(source: str, result: Result, arguments: ArgumentTypes) -> str | None:
    try:
        _check_return_type(_compile(_environment_for(arguments), source), result)
        _refuse_has(source, dict(arguments))
        _try_out(source, result, arguments)
    except ExpressionError as error:
        return str(error)
    return None


def _check_return_type(expression: Any, result: Result) -> None:
    wanted, types = _RESULTS[result]
    if expression.return_type().name() not in ("DYN", *types):
        raise ExpressionError(f"it must give {wanted}")


class Scope:
    """What the expressions see of one call."""

    def __init__(self, arguments: Json, schema: Json, **variables: str | list[str] | bool | datetime) -> None:
        self._arguments = arguments
        self._schema = schema
        self._variables = variables

    def as_user(self, account: str) -> "Scope":
        return Scope(self._arguments, self._schema, **self._variables | {"user": account})

    def holds(self, source: str | None) -> bool:
        """Whether a `when` is true. A missing one is."""
        return source is None or bool(self._evaluate(source, "when"))

    def amount(self, source: str | None) -> Decimal:
        """What the call adds to a limit's total: its `sum`, or else 1."""
        value = 1 if source is None else self._evaluate(source, "sum")
        if not math.isfinite(value) or value < 0:
            raise ExpressionError(f"{value} cannot be added to a total")
        return Decimal(_as_text(value))

    def key(self, source: str | None) -> str:
        """Which of a limit's totals the call adds to.

        It is cut to a length that an index takes. Two long keys that start alike share a total, which errs on caution.
        """
        return "" if source is None else _as_text(self._evaluate(source, "per")).strip().casefold()[:200]

    def _evaluate(self, source: str, result: Result) -> Any:
        if "has" in source:  # The tool's server may have been down when the file was checked.
            _refuse_has(source, self._schema.get("properties", ()))
        if "double" in source and _NAN.search(repr(self._arguments)):
            raise ExpressionError("an argument is NaN, which is neither above nor below any number")
        try:
            value = _compiled(source).eval(self._activation)
        except RuntimeError as error:
            raise ExpressionError(_plain_message(error)) from None
        if result == "when" and isinstance(answer := value.value(), bool):
            return answer  # Asking for its type would add a third to the time of a condition.
        wanted, types = _RESULTS[result]
        if (found := value.type().name()) not in types:  # An error is a value too, and a true one.
            raise ExpressionError(_plain_message(value.value()) if found == "ERROR" else f"it did not give {wanted}")
        return value.value()

    @cached_property
    def _activation(self) -> Any:
        absent = dict.fromkeys(self._schema.get("properties", ()))
        arguments = _convert(absent | self._arguments, [self._schema], self._schema)
        return _any_arguments().Activation(self._variables | {"args": arguments})


def _refuse_has(source: str, argument_names: Collection[str]) -> None:
    for name in re.findall(r"\bhas\s*\(\s*args\s*\.\s*(\w+)\s*\)", source):
        if name in argument_names:
            raise ExpressionError(f"has(args.{name}) is always true; write args.{name} != null")


def _try_out(source: str, result: Result, arguments: ArgumentTypes) -> None:
    """The compiler is not told the types of numbers, so it passes `args.cents <= "50"`. A made-up call shows it."""
    kinds = {name: tuple(sorted(types - {"null"})) for name, types in arguments}
    samples = {name: _SAMPLES[kind] for name, kind in kinds.items() if kind in _SAMPLES}
    scope = Scope(samples, {}, tool="", user="", roles=[], chat="", now=datetime.now(UTC), exposed=False)
    try:
        scope._evaluate(source, result)
    except ExpressionError as error:
        if _MISFIT.match(str(error)):
            mixed = re.search(r"double, int|int64, double", str(error))
            advice = "; in arithmetic with a decimal write 100.0 for 100, and double(x) for a whole x" if mixed else ""
            raise ExpressionError(f"{error}{advice}") from None


def _as_text(value: object) -> str:
    return f"{value:.{_DIGITS}g}" if isinstance(value, float) else str(value)


def _convert(value: Any, schemas: list[Any], root: Json) -> Any:
    """An argument as CEL should see it. Decimals are stored as text, and become numbers here."""
    forms = [form for schema in schemas for form in _forms(schema, root)]
    match value:
        case dict():
            return {
                _convert(key, [], root): _convert(item, [_member(form, key) for form in forms], root)
                for key, item in value.items()
            }
        case list():
            return [_convert(item, [form.get("items") for form in forms], root) for item in value]
        case float() if math.isnan(value):
            raise ExpressionError("an argument is NaN, which is neither above nor below any number")
        case str() if "\0" in value:
            raise ExpressionError("an argument holds a NUL character, where CEL would stop reading")
        case str() | int() if "number" in _types(forms) and re.fullmatch(
            r"-?\d+(\.\d+)?([eE][-+]?\d{1,3})?", str(value)
        ):
            if Decimal(_as_text(number := float(str(value)))) != Decimal(value):
                raise ExpressionError(f"a number has over {_DIGITS} digits, and cannot be compared exactly")
            return number
    return value


def _member(form: Json, key: str) -> Any:
    return form.get("properties", {}).get(key, form.get("additionalProperties"))


def _forms(schema: Any, root: Json, depth: int = 0) -> list[Json]:
    """The alternatives that a schema allows."""
    if not isinstance(schema, dict) or depth > 8:
        return []
    named = root.get("$defs", {}).get(str(schema.get("$ref", "")).rpartition("/")[2])
    inner = [*schema.get("anyOf", ()), *schema.get("oneOf", ()), *schema.get("allOf", ()), *([named] if named else ())]
    return [schema, *(form for each in inner for form in _forms(each, root, depth + 1))]


def _types(forms: list[Json]) -> set[str]:
    listed = (form.get("type", []) for form in forms)
    return {name for types in listed for name in ([types] if isinstance(types, str) else types)}


@lru_cache(maxsize=256)
def _environment_for(arguments: ArgumentTypes) -> Any:
    """One variable for each argument, so that a misspelt one is found. Numbers are left open: 3 compares with 2.5."""
    kinds = _cel().Type
    exact = {frozenset({"string"}): kinds.STRING, frozenset({"boolean"}): kinds.BOOL}
    return _environment({f"args.{name}": exact.get(types, kinds.DYN) for name, types in arguments})


@cache
def _compiled(source: str) -> Any:
    return _compile(_any_arguments(), source)


def _compile(environment: Any, source: str) -> Any:
    try:
        return environment.compile(source)
    except RuntimeError as error:
        raise ExpressionError(_plain_message(error)) from None


@cache
def _any_arguments() -> Any:
    kinds = _cel().Type
    return _environment({"args": kinds.Map(kinds.STRING, kinds.DYN)})


def _environment(arguments: Json) -> Any:
    cel = _cel()
    from cel_expr_python.ext import ext_strings

    texts = dict.fromkeys(("tool", "user", "chat"), cel.Type.STRING)
    others = {"roles": cel.Type.List(cel.Type.STRING), "now": cel.Type.TIMESTAMP, "exposed": cel.Type.BOOL}
    return cel.NewEnv(variables=arguments | texts | others, extensions=[ext_strings.ExtStrings()])


def _cel() -> Any:
    if sys.version_info >= (3, 15) and not find_spec("cel_expr_python"):
        raise SettingError(
            "BOT_POLICY: its expressions (when, sum and per) need cel-expr-python, which has no build for this Python. "
            "Install the bot with Python 3.11 to 3.14, as in: rm -r .venv && make run PYTHON=python3.14"
        )
    require("policy", "cel_expr_python", setting="BOT_POLICY")
    from cel_expr_python import cel

    return cel


def _plain_message(error: object) -> str:
    """The library's message, without its codes and its drawing of the place."""
    first_line = str(error).partition("\n")[0]
    return re.sub(r"^[A-Z_]+: (ERROR: <input>:\d+:\d+: )?| \(in container ''\)| \[[A-Z_]+\]$", "", first_line)[:200]
