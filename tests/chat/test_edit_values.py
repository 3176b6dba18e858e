import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.chat.editing.pairs import read_pairs
from bot.chat.editing.values import Arguments, Unreadable
from bot.core.texts import words

PRESENT = {"order": "A-1", "cents": 12900, "price": "12.50", "memo": None, "to": ["a"], "rush": False, "extra": {}}
KINDS = {
    "order": {"type": "string"},
    "cents": {"type": "integer"},
    "price": {"anyOf": [{"type": "number"}, {"type": "string"}]},
    "memo": {"type": ["string", "null"]},
    "to": {"type": "array"},
    "rush": {"type": "boolean"},
    "extra": {"$ref": "#/$defs/Extra"},
    "金额": {"type": "number"},
}
ARGUMENTS = Arguments(PRESENT, {"properties": KINDS}, words("en"))


def read(text):
    return ARGUMENTS.read(read_pairs(text))


@pytest.mark.parametrize(
    ("typed", "values"),
    [
        ("cents=12000", {"cents": 12000}),
        ("Cents = 12000.", {"cents": 12000}),
        ('cents="12000"', {"cents": 12000}),
        ("cents＝１２０００，memo＝少退一点。", {"cents": 12000, "memo": "少退一点。"}),
        ("金额=1.5；rush=True", {"金额": 1.5, "rush": True}),
        ("cents=1, order=B 2 and memo=it's late: sorry", {"cents": 1, "order": "B 2", "memo": "it's late: sorry"}),
        ("cents: 1\nmemo: see https://a.example/?b=1", {"cents": 1, "memo": "see https://a.example/?b=1"}),
        ("memo=https://a.example/?b=1&c=2 cents=1", {"memo": "https://a.example/?b=1&c=2", "cents": 1}),
        ("memo=“say cents=2” order=‘Bob’s’", {"memo": "say cents=2", "order": "Bob’s"}),
        ("memo=「好」 order=`A`", {"memo": "好", "order": "A"}),
        (r'memo="a \"b\"\n“c”，d"', {"memo": 'a "b"\n“c”，d'}),
        ('memo="a" or "b', {"memo": '"a" or "b'}),
        ("to=[“a b”，“c=d”] cents=1", {"to": ["a b", "c=d"], "cents": 1}),
        ('extra={"A": [1, null], "b": "x，y"}', {"extra": {"A": [1, None], "b": "x，y"}}),
        ("order=1001 price=12.10", {"order": "1001", "price": "12.10"}),
        ("order=null memo=null", {"order": "null", "memo": None}),
        ('memo="null" order=[1]', {"memo": "null", "order": "[1]"}),
        ("memo= cents=1", {"memo": "", "cents": 1}),
        ('memo=""', {"memo": ""}),
    ],
)
def test_pairs_are_read_as_they_were_meant(typed, values):
    assert read(typed) == values


@pytest.mark.parametrize(
    ("typed", "told"),
    [
        *((f"cents={value}", "whole number") for value in ("plenty", "120.00", "12,000", "$120", "1e3", "", "1 2")),
        ("金额=NaN", "a number"),
        ("cents=1 ordr=B", "no argument named ordr"),
        ("cents=1 Cents=2", "cents twice"),
        ("to=a", "a list"),
        pytest.param("to=" + "[" * 3000, "a list", id="nested"),
        (r'order="\ud800"', "order takes"),
    ],
)
def test_what_could_mean_something_else_is_refused_with_its_cause(typed, told):
    with pytest.raises(Unreadable, match=told):
        read(typed)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.text(st.sampled_from('ab=:, \n"“”\\[1')), st.integers(), st.booleans())
def test_any_value_that_is_written_as_json_arrives_whole(text, number, escaped):
    values = {"memo": text, "to": [text], "cents": number, "order": text}
    assert (
        read(" ".join(f"{name}={json.dumps(value, ensure_ascii=escaped)}" for name, value in values.items())) == values
    )


def test_a_form_has_no_field_for_a_credential_or_for_more_than_a_field_holds():
    present = {"password": "correct-horse-9", "body": "a" * 3001, "cents": 1}
    arguments = Arguments(present, {"properties": {"password": {"type": "integer"}}}, words("en"))
    assert list(filter(arguments.fits_in_form, arguments.names)) == ["cents"]
    with pytest.raises(Unreadable) as refusal:
        arguments.read(read_pairs("password=a"))
    assert "correct-horse" not in str(refusal.value)


def test_a_form_changes_only_the_fields_that_were_changed():
    arguments = Arguments(PRESENT | {"order": " a\r\nb\n", "memo": "x"}, {"properties": KINDS}, words("en"))
    fields = {name: arguments.as_field(name) for name in arguments.names} | {"order": "a\nb"}
    assert arguments.read_fields(fields.items()) == {}
    changed = fields | {"memo": "", "order": '"5"', "cents": " 7 ", "to": "[]"}
    assert arguments.read_fields(changed.items()) == {"memo": None, "order": '"5"', "cents": 7, "to": []}
