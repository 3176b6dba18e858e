"""A function's signature and docstring, as a JSON Schema and a validator."""

import inspect
import json
from collections.abc import Callable
from typing import Annotated, Any, get_args, get_type_hints

import docstring_parser
from pydantic import ConfigDict, Field, ValidationError, create_model
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core import CoreSchema

Json = dict[str, Any]


class Signature:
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
        normalised: Json = values.model_dump(mode="json", by_alias=True, round_trip=True)
        if self._validate(normalised).model_dump() != values.model_dump():
            raise ValueError("the tool's types or validators change the arguments each time they are applied")
        return normalised

    def _validate(self, arguments: Json) -> Any:
        # As JSON, so that a strict date or Decimal accepts the only form in which a model can send it.
        return self._model.model_validate_json(json.dumps(arguments, ensure_ascii=False).encode(), extra="forbid")


def explain(error: ValidationError) -> str:
    problems = (f"{'.'.join(map(str, each['loc'])) or 'arguments'}: {each['msg']}" for each in error.errors())
    return "; ".join(problems)


class _WithoutTitles(GenerateJsonSchema):
    """Titles repeat the names, and every request would pay for them."""

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def generate(self, schema: CoreSchema, mode: Any = "validation") -> JsonSchemaValue:
        generated = super().generate(schema, mode)
        for part in (generated, *generated.get("$defs", {}).values()):
            part.pop("title", None)
        return generated
