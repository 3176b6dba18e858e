"""A function's signature and docstring, as a JSON Schema and a validator, and the argument types that tools share."""

import inspect
import json
import re
from collections.abc import Callable
from datetime import date, time, timedelta
from typing import Annotated, Any, get_args, get_type_hints

import docstring_parser
from pydantic import AfterValidator, ConfigDict, Field, StringConstraints, ValidationError, WithJsonSchema, create_model
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core import CoreSchema

Json = dict[str, Any]
_WRITE_NUMBER = "write digits with a point for decimals, and no thousands separator or unit: 1200.50"
_WRITE_DATE = "write it as ISO 8601 does: 2030-01-31, 14:30 or 2030-01-31T14:30"
_ADVICE = {
    **dict.fromkeys(["float_parsing", "decimal_parsing"], _WRITE_NUMBER),
    **dict.fromkeys(["date_from_datetime_parsing", "datetime_from_date_parsing", "time_parsing"], _WRITE_DATE),
    "int_parsing": "write a whole number in digits, with no thousands separator or unit: 1200",
}


def _currency_code(text: str) -> str:
    code = text.strip().upper()
    if not (len(code) == 3 and code.isascii() and code.isalpha()):
        raise ValueError("use a three-letter currency code, such as USD")
    return "CNY" if code == "RMB" else code


# Limits stay out of the schema, which every request pays for.
ShownAsText = WithJsonSchema({"type": "string"})
Currency = Annotated[str, AfterValidator(_currency_code)]
Phrase = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=500), ShownAsText]
OptionalPhrase = Annotated[str, StringConstraints(strip_whitespace=True, max_length=500), ShownAsText]


class Signature:
    """What a function says about itself as a tool. Parameters of the type `hidden` are kept from the model."""

    def __init__(self, function: Callable[..., Any], hidden: type) -> None:
        name = function.__name__
        docstring = docstring_parser.parse(inspect.getdoc(function) or "")
        self.description = (docstring.description or "").strip()
        if not self.description:
            raise TypeError(f"{name} needs a docstring: it is how the model knows when to call it")
        notes = {p.arg_name: " ".join(p.description.split()) for p in docstring.params if p.description}
        hints = get_type_hints(function, include_extras=True)
        self.names: list[str] = []
        self.hidden: list[str] = []
        fields: dict[str, Any] = {}
        for parameter in inspect.signature(function).parameters.values():
            if parameter.kind not in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY):
                raise TypeError(f"{name}: the parameter {parameter} cannot be passed by name")
            if parameter.name not in hints:
                raise TypeError(f"{name}: the parameter {parameter.name} needs a type annotation")
            hint = hints[parameter.name]
            if hint is hidden or hidden in get_args(hint):
                self.hidden.append(parameter.name)
                continue
            note: Json = {"description": notes[parameter.name]} if parameter.name in notes else {}
            # An alias, because names such as `schema`, `json` or `copy` are taken on pydantic models.
            field = Field(alias=parameter.name, **note)
            default = ... if parameter.default is parameter.empty else parameter.default
            if default is None:
                hint = hint | None  # People write `note: str = None`.
            fields[f"field_{len(fields)}"] = (Annotated[hint, field], default)
            self.names.append(parameter.name)
        config = ConfigDict(extra="forbid", allow_inf_nan=False, validate_default=True)
        self._model = create_model(name, __config__=config, **fields)
        self.schema: Json = self._model.model_json_schema(schema_generator=_WithoutTitles)

    def parse(self, arguments: Json) -> dict[str, Any]:
        """The Python values that the function takes."""
        return dict(zip(self.names, (value for _, value in self._validate(arguments)), strict=True))

    def normalise(self, arguments: Json) -> Json:
        """The same values as JSON. That form is stored, shown and parsed again to run, so it must mean the same."""
        values = self._validate(arguments)
        _refuse_guesses(arguments, values.model_dump(by_alias=True))
        normalised: Json = values.model_dump(mode="json", by_alias=True, round_trip=True)
        if self._validate(normalised).model_dump() != values.model_dump():
            raise ValueError("the tool's types or validators change the arguments each time they are applied")
        return normalised

    def _validate(self, arguments: Json) -> Any:
        # As JSON, so that a strict date or Decimal accepts the only form in which a model can send it.
        return self._model.model_validate_json(json.dumps(arguments, ensure_ascii=False).encode(), extra="forbid")


def _refuse_guesses(given: Any, read: Any, name: str = "arguments") -> None:
    """Raises ValueError for a value whose meaning pydantic only guessed.

    It reads true as 1, "1.000" as 1, 20300102 as a second in 1970, and a month as 30 days.
    """
    advice = ""
    match given, read:
        case dict(), dict() if given.keys().isdisjoint(read):  # The keys were converted too.
            _refuse_guesses(list(given.items()), list(read.items()), name)
        case dict(), dict():
            for key in given:
                _refuse_guesses(given[key], read.get(key), key)
        case list() | tuple(), list() | tuple() | set() | frozenset():
            for item, item_read in zip(given, read, strict=False):
                _refuse_guesses(item, item_read, name)
        case bool(), int() | float() if not isinstance(read, bool):
            advice = _WRITE_NUMBER
        case str(), int() if re.search(r"\d\.000\b", given):
            advice = _ADVICE["int_parsing"]
        case _, date() | time() if re.fullmatch(r"[-+]?[\d.]+(e[-+]?\d+)?", str(given), re.IGNORECASE):
            advice = _WRITE_DATE
        case _, timedelta() if re.fullmatch(r"[-+.\d]+|-?P[^T]*M.*", str(given)):
            advice = "write it in days, hours, minutes or seconds, as ISO 8601 does: P30D or PT1H30M"
    if advice:
        raise ValueError(f"{name}: {json.dumps(given)[:40]} is unclear; {advice}")


def explain(error: ValidationError) -> str:
    """What is wrong with each argument, in one line for the model."""
    return "; ".join(
        f"{'.'.join(map(str, each['loc'])) or 'arguments'}: {_ADVICE.get(each['type'], each['msg'])}"
        for each in error.errors()
    )


class _WithoutTitles(GenerateJsonSchema):
    """Writes a schema without titles. They repeat the names, and every request would pay for them."""

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def generate(self, schema: CoreSchema, mode: Any = "validation") -> JsonSchemaValue:
        generated = super().generate(schema, mode)
        for part in (generated, *generated.get("$defs", {}).values()):
            part.pop("title", None)
        return generated
