"""Reads one bracketed value as models write it: JSON, or Python, or either with Chinese punctuation.

Spelling is forgiven, but nothing is ever added: `{"amount": 42` may have been 4200.
"""

import ast
import json
import re
import unicodedata
import warnings
from typing import Any

_DEEPEST = 16
_TOKEN = re.compile(
    r"""(?P<string>"(?:\\.|[^"\\])*+"|'(?:\\.|[^'\\])*+')|(?P<curly>“[^“”]*+”|＂[^＂]*+＂)|[\w\s]+|[^"'“＂]""",
    re.DOTALL,
)
_CONSTANTS = {"true": True, "false": False, "null": None}


def bracketed(text: str, start: int) -> tuple[str, int] | None:
    """The source from `start` to the bracket that closes its first, in ASCII punctuation, and where it ends."""
    pieces: list[str] = []
    depth = 0
    while depth <= _DEEPEST and (token := _TOKEN.match(text, start)):
        start = token.end()
        if token["curly"]:
            piece = '"' + re.sub(r'(\\.)|"', lambda found: found[1] or r"\"", token[0][1:-1]) + '"'
        else:
            piece = token["string"] or unicodedata.normalize("NFKC", token[0])
        pieces.append(piece)
        if piece in ("{", "[", "("):
            depth += 1
        elif piece in ("}", "]", ")") and (depth := depth - 1) == 0:
            return "".join(pieces), start
    return None


def decode(source: str) -> Any:
    """The value written, or ValueError. Nothing is evaluated: `f(x=1)` is `{"name": "f", "arguments": {"x": 1}}`."""
    try:
        return json.loads(source, strict=False)
    except (ValueError, RecursionError) as error:
        try:
            with warnings.catch_warnings(action="ignore"):  # Python remarks on unknown escapes.
                return _call_or_value(ast.parse(source, mode="eval").body)
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            raise ValueError(f"it is not valid JSON ({error})") from None


def _call_or_value(node: ast.expr) -> Any:
    match node:
        case ast.List(elts=items):
            return [_call_or_value(item) for item in items]
        case ast.Call(func=function, args=[], keywords=keywords) if all(keyword.arg for keyword in keywords):
            return {"name": ast.unparse(function), "arguments": {k.arg: _value(k.value) for k in keywords}}
    return _value(node)


def _value(node: ast.expr | None) -> Any:
    match node:
        case ast.Constant(value=str() | int() | float() | None as value):
            return value
        case ast.UnaryOp(op=ast.USub(), operand=ast.Constant(value=int() | float() as number)):
            return -number
        case ast.Name(id=name) if name in _CONSTANTS:
            return _CONSTANTS[name]
        case ast.List(elts=items) | ast.Tuple(elts=items):
            return [_value(item) for item in items]
        case ast.Dict(keys=keys, values=values):
            return {str(_value(key)): _value(value) for key, value in zip(keys, values, strict=True)}
    raise ValueError("not a literal")
