import pytest

from tools._host import meaning_of

CENTS = {"type": "integer", "description": "In cents"}
DOLLARS = {"type": "integer", "description": "In dollars"}


def ref(target):
    return {"$ref": target}


def nested(amount):
    line = {"properties": {"amount": ref("#/$defs/Amount"), "parts": {"items": ref("#/$defs/Line")}}}
    return {"properties": {"line": {"anyOf": [ref("#/$defs/Line")]}}, "$defs": {"Line": line, "Amount": amount}}


@pytest.mark.parametrize(
    "schema_with",
    [
        nested,
        lambda amount: {"properties": {"line": ref("#/definitions/A")}, "definitions": {"A": amount}},
        lambda amount: {"properties": {"line": ref("#/properties/other"), "other": amount}},
        lambda amount: {"properties": {"line": ref("#a")}, "$defs": {"A": {"$anchor": "a"} | amount}},
        lambda amount: {"allOf": [{"properties": {"line": amount}}]},
        lambda amount: ref("#/$defs/All") | {"$defs": {"All": {"properties": {"line": amount}}}},
        lambda amount: {"additionalProperties": amount},
    ],
    ids=["nested", "draft 7", "pointer", "anchor", "allOf", "root", "additional"],
)
def test_a_change_counts_wherever_the_argument_is_described(schema_with):
    assert meaning_of(schema_with(CENTS), ["line"]) != meaning_of(schema_with(DOLLARS), ["line"])


def test_a_new_optional_argument_changes_nothing():
    grown = nested(CENTS)
    grown["properties"]["note"] = ref("#/$defs/Note")
    grown["$defs"]["Note"] = {"type": "string"}
    assert meaning_of(grown, ["line"]) == meaning_of(nested(CENTS), ["line"])
    assert meaning_of(grown | {"required": ["note"]}, ["line"]) != meaning_of(nested(CENTS), ["line"])
