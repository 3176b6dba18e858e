import pytest

from tools import ToolError
from tools._remote.arguments import Arguments

LINE = {"type": "object", "properties": {"sku": {"type": "string"}, "count": {"type": "integer", "default": 1}}}
ORDER = {
    "type": "object",
    "$defs": {"line": LINE, "speed": {"enum": ["slow", "fast"], "default": "slow"}},
    "properties": {
        "lines": {"type": "array", "items": {"$ref": "#/$defs/line"}},
        "gift": {"anyOf": [{"$ref": "#/$defs/line"}, {"type": "null"}], "default": None},
        "speed": {"$ref": "#/$defs/speed"},
        "note": {"type": "string", "default": None},
        "labels": {"type": "object"},
        "prices": {"type": "object", "additionalProperties": {"type": "number"}},
        "pay": {"anyOf": [{"properties": {"card": {}}}, {"properties": {"iban": {}, "instant": {"default": False}}}]},
    },
    "allOf": [{"properties": {"shop": {"default": "main"}}}],
    "required": ["lines"],
}


def test_defaults_are_filled_in_at_every_depth():
    given = {"lines": [{"sku": "a"}, {"count": 2}], "gift": {"sku": "b"}, "labels": {"any": 1}, "pay": {"iban": "x"}}
    completed = Arguments(ORDER).validate(given)
    assert completed == {
        "lines": [{"sku": "a", "count": 1}, {"count": 2}],
        "gift": {"sku": "b", "count": 1},
        "labels": {"any": 1},
        "pay": {"iban": "x", "instant": False},
        "speed": "slow",
        "shop": "main",
    }
    assert Arguments(ORDER).validate(completed) == completed
    assert given["gift"] == {"sku": "b"}


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        ({"force": True}, "force: unknown argument"),
        ({"lines": [{"skew": "a"}]}, "lines.0.skew: unknown argument; use only: sku, count"),
        ({"gift": {"skew": "a"}}, "gift.skew: unknown argument"),
        ({"lines": [{"count": "2"}]}, "lines.0.count: '2' is not of type 'integer'"),
        ({"prices": {"a": float("inf")}}, "finite"),
        ({"note": "half \ud83d"}, "Unicode"),
    ],
)
def test_bad_arguments_are_refused_by_name(bad, message):
    with pytest.raises(ToolError, match=message):
        Arguments(ORDER).validate({"lines": []} | bad)


def test_more_keys_need_the_schemas_leave():
    with pytest.raises(ToolError, match="unknown argument"):
        Arguments({"type": "object"}).validate({"a": 1})
    assert Arguments({"type": "object", "additionalProperties": True}).validate({"a": 1}) == {"a": 1}


def test_an_inner_object_with_an_empty_list_of_properties_is_free_form():
    free, given = {"type": "object", "properties": {}}, {"inputs": {"branch": "main"}}
    assert Arguments({"properties": {"inputs": free}}).validate(given) == given
    with pytest.raises(ToolError, match="branch"):
        Arguments({"properties": {"inputs": free | {"additionalProperties": False}}}).validate(given)


async def test_a_remote_reference_is_not_fetched(services):
    with pytest.raises(ToolError, match="cannot be checked"):
        Arguments({"properties": {"a": {"$ref": f"{services.url}/schema.json"}}}).validate({"a": 1})
    assert not services.requests


@pytest.mark.parametrize("field", [{"$ref": "#/properties/a"}, {"$ref": "#/absent"}, {"pattern": r"\p{L}"}])
def test_a_schema_that_cannot_be_applied_refuses_the_call(field):
    arguments = Arguments({"properties": {"a": field}})
    with pytest.raises(ToolError, match="cannot be checked"):
        arguments.validate({"a": "x"})
