"""What a tool's schema says about one call, so that a change in it is noticed while the call waits."""

from collections.abc import Collection, Iterator

from tools._api.schema import Json

_DEFINITIONS = ("$defs", "definitions")
_NOT_ABOUT_VALUES = ("$schema", "additionalProperties", "description", "properties", "required", "title", "type")


def meaning_of(schema: Json, names: Collection[str]) -> Json:
    """The parts of a schema that bear on these arguments, with every definition that they lead to.

    Optional arguments that the call does not give are left out, so a tool may gain some.
    """
    properties = schema.get("properties", {})
    meaning = {name: properties.get(name) for name in (*names, *schema.get("required", ()))}
    # Such as allOf or $ref, which may describe any argument.
    others = {key: value for key, value in schema.items() if key not in (*_NOT_ABOUT_VALUES, *_DEFINITIONS)}
    if others:
        meaning["#/"] = others
    if any(name not in properties for name in names):
        meaning["#/additionalProperties"] = schema.get("additionalProperties")

    definitions = {f"#/{group}/{name}": part for group in _DEFINITIONS for name, part in schema.get(group, {}).items()}
    to_follow = list(_references(meaning))
    while to_follow:
        reference = to_follow.pop()
        if reference not in definitions:  # An anchor, or a pointer to some other place: any part may matter.
            return meaning | {"#": schema}
        if reference not in meaning:
            meaning[reference] = definitions[reference]
            to_follow += _references(definitions[reference])
    return meaning


def _references(part: object) -> Iterator[str]:
    if isinstance(part, list):
        for item in part:
            yield from _references(item)
    elif isinstance(part, dict):
        for key, value in part.items():
            if key in ("$ref", "$dynamicRef", "$recursiveRef") and isinstance(value, str):
                yield value
            else:
                yield from _references(value)
