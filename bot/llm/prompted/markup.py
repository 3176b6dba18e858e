"""Finds the tool calls written in a text, in the forms that model families are trained on."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from bot.core.records import Json
from bot.llm.prompted.literals import bracketed, decode

Schemas = Mapping[str, Json]
"""The parameters of each tool, by its name."""

MARKER = r"<tool_call>|\[TOOL_CALLS\]|<\|python_tag\|>"
RESULT = "<tool_result"
_QUOTE = "[\"'“”＂]"
_START = re.compile(
    rf"""(?P<marker>(?:{MARKER})\s*+(?:```\w*\s*+)?)?
    (?: <function=(?P<tagged>[\w.-]+)>
      | (?<![\w.-])(?P<prefixed>[\w.-]++)\[ARGS\]
      | (?P<object>(?:\[\s*+)?[{{｛]\s*+{_QUOTE}?(?:name|type|id|function|tool|tool_calls|arguments|parameters)\b)
      | (?:\[\s*+)?(?<![\w.-])(?P<function>[\w.-]++)\((?=\s*+(?:\w++\s*+=|\)))
    ) | {MARKER} | (?P<result>{RESULT}\ name=)""",
    re.VERBOSE,
)
_END = re.compile(r"(?:\s*(?:</function>|(?:```\s*)?</tool_call>|<\|eo[mt]_id\|>))*[,;]?")
_NO_CALLS = re.compile(r"\s*\[\s*\]")
_PARAMETER = re.compile(r"\s*<parameter=([\w.-]+)>\n?((?:(?!<parameter=).)*?)\n?</parameter>", re.DOTALL)
_NAME = re.compile(rf"\b(?:name|tool){_QUOTE}?\s*[:：]\s*{_QUOTE}([\w.-]+)")
_ARGUMENTS = ("arguments", "parameters", "args")
_MISPLACED = 'all arguments belong in one object under "arguments"'
_CUT_OFF = "it is cut off, or a bracket or quote is not closed"


@dataclass(frozen=True)
class Call:
    """A call as it was read from text."""

    name: str
    arguments: Json


@dataclass(frozen=True)
class Block:
    """A stretch of text that is not for people: calls, a broken attempt at one, or empty markup."""

    start: int
    end: int
    calls: tuple[Call, ...] = ()
    problem: str = ""
    marked: bool = False
    """It has a marker that means nothing but a call."""
    as_code: bool = False
    """It is written like `f(x=1)`, as a program or an explanation might also be."""


def blocks(text: str, schemas: Schemas) -> Iterator[Block]:
    """The text's blocks, in order. One that is never closed runs to the end, and so overlaps those after it."""
    position = 0
    while found := _START.search(text, position):
        block: Block | None
        if found["result"]:
            block = _result(found)
        elif found["tagged"]:
            block = _tagged(found, schemas)
        else:
            block = _literal(found, schemas)
        position = block.end if block and block.calls else found.end()
        if block:
            yield block


def _result(found: re.Match[str]) -> Block:
    """A result that the model made up, in the frame in which it is shown real ones."""
    closing = found.string.find("</tool_result>", found.end())
    return Block(found.start(), closing + len("</tool_result>") if closing >= 0 else len(found.string), marked=True)


def _literal(found: re.Match[str], schemas: Schemas) -> Block | None:
    """Calls written as JSON or Python. None if this turns out to be ordinary text."""
    text = found.string
    start = found.start()
    as_code = bool(found["function"] and not found["marker"])
    if as_code and found["function"] not in schemas:
        return None
    if not (found["object"] or found["function"] or found["prefixed"]):
        if nothing := _NO_CALLS.match(text, found.end()):
            return Block(start, _past_end(text, nothing.end()), marked=True)
        return Block(start, len(text), problem="no call follows the marker", marked=True)
    marked = bool(found["marker"] or found["prefixed"])
    opening = found.end() if found["prefixed"] else start + len(found["marker"] or "")
    source, end = bracketed(text, opening) or ("", len(text))
    try:
        if not source:
            raise ValueError(_CUT_OFF)
        value = {"name": found["prefixed"], "arguments": decode(source)} if found["prefixed"] else decode(source)
        if calls := _calls(value, schemas):
            return Block(start, _past_end(text, end), calls, marked=marked, as_code=as_code)
        if not marked:
            return None
        raise ValueError('it needs a "name" and "arguments"')
    except ValueError as error:
        named = _NAME.search(source or text[start : start + 200])
        if marked or as_code or (named and named[1] in schemas):
            return Block(start, _past_end(text, end), problem=str(error), marked=marked, as_code=as_code)
        return None


def _tagged(found: re.Match[str], schemas: Schemas) -> Block:
    """`<function=name>`, followed by a JSON object or by `<parameter=key>` elements."""
    text = found.string
    name = found["tagged"]
    end = found.end()
    properties = schemas.get(name, {}).get("properties", {})
    arguments: Json = {}
    if body := text.startswith("{", end) and bracketed(text, end):
        with suppress(ValueError):
            arguments = decode(body[0])
            end = body[1]
    while parameter := _PARAMETER.match(text, end):
        key = parameter[1]
        end = parameter.end()
        arguments[key] = _typed(parameter[2], properties.get(key, {}))
    if not re.compile(r"\s*</function>").match(text, end):
        return Block(found.start(), len(text), problem=_CUT_OFF, marked=True)
    return Block(found.start(), _past_end(text, end), (Call(name, arguments),), marked=True)


def _typed(text: str, schema: Json) -> Any:
    """An element's value. Its text does not say whether 42 is a number, so the schema does."""
    if schema and not any(option.get("type") == "string" for option in schema.get("anyOf", [schema])):
        with suppress(ValueError):
            return decode(text)
    return text


def _calls(value: object, schemas: Schemas) -> tuple[Call, ...]:
    """The calls that a decoded value stands for: none for other data. Raises ValueError for a malformed call."""
    match value:
        case [*items] | {"tool_calls": [*items]}:
            each = [_calls(item, schemas) for item in items]
            if any(each) and not all(each):
                raise ValueError('every call needs a "name" and "arguments"')
            return tuple(call for calls in each for call in calls)
        case {"function": dict() as inner}:
            return _calls(inner, schemas)
        case {"description": _, "parameters": _}:
            return ()  # A tool's definition.
        case {"name": str(name), **rest} | {"tool": str(name), **rest} | {"function": str(name), **rest}:
            if key := next((key for key in _ARGUMENTS if key in rest), None):
                arguments = decode(given or "{}") if isinstance(given := rest[key], str) else given
                if not isinstance(arguments, dict | None) or rest.keys() - {key, "type", "id"}:
                    raise ValueError(_MISPLACED)
                return (Call(name, arguments or {}),)
            if name in schemas and rest.keys() <= schemas[name].get("properties", {}).keys():
                if rest:
                    raise ValueError(_MISPLACED)
                return (Call(name, {}),)
    return ()


def _past_end(text: str, position: int) -> int:
    """The position after any closing markup that follows."""
    closing = _END.match(text, position)
    return closing.end() if closing else position
