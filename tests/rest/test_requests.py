"""From a document to arguments, and from arguments to the request."""

import json
from urllib.parse import parse_qsl, unquote

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st
from stripe._encode import _api_encode

from tests.rest.shop import INTEGER, REFUND, STRING, TOKEN, body, parameter, ref, thing
from tools import ToolError
from tools._remote.rest.encoding import Encoding, Style, fill_path, form_text
from tools._remote.rest.yaml_values import parse_yaml

FORM = "application/x-www-form-urlencoded"
LIST = {"type": "array", "items": STRING}
MAP = {"type": "object"}


def post(schema, *arguments, **more):
    return {"/x": {"post": body(schema, *arguments, **more)}}


def refusal(tool, **arguments):
    with pytest.raises(ToolError) as error:
        tool.validate(arguments)
    return str(error.value)


async def test_each_argument_goes_to_its_place_and_only_writes_need_an_admin(shop):
    tools = shop.load(idempotency_header="Idempotency-Key")
    write = await shop.sent("createRefund", order="A 1?x=#é%2e", cents=5)
    assert (write.line, write.text) == ("POST /api/orders/A%201%3Fx%3D%23%C3%A9%252e/refunds", '{"cents": 5}')
    assert (write.headers["Authorization"], write.headers["Idempotency-Key"]) == (f"Bearer {TOKEN}", "call-1")
    assert write.headers["Content-Type"] == "application/json"
    assert "Idempotency-Key" not in (await shop.sent("getOrder", order="A-1")).headers
    kinds = {name: (tool.approvals, tool.repeatable, tool.idempotent) for name, tool in tools.items()}
    assert (kinds["getOrder"], kinds["eraseOrder"]) == ((0, True, False), (1, False, True))
    assert "Cents" in refusal(tools["createRefund"], **REFUND, Cents=1)


async def test_no_value_in_the_path_reaches_another_operation(shop):
    tool = shop.load()["getOrder"]
    for order in ("", ".", "..", "..;x", "../staff", "A-1/refunds", "a\\b"):
        assert "it goes in the path" in refusal(tool, order=order)
    assert "another operation, GET /orders/export" in refusal(tool, order="Export")


async def test_a_value_holds_slashes_only_where_the_document_says_that_it_may(shop):
    branch = parameter("branch", place="path") | {"x-multi-segment": True}
    paths = {
        "/branches/{branch}": {"delete": {"parameters": [branch]}},
        "/branches/{b}/lock": {"delete": {"summary": "Unlock"}},
    }
    tool = shop.load(paths, operations=["DELETE /branches/{branch}"])["delete_branches_branch"]
    assert (await shop.sent("delete_branches_branch", branch="fix/a")).line == "DELETE /api/branches/fix%2Fa"
    for value in ("a/../../staff", "/a", "a/", "a//b", "a\\b"):
        assert "it goes in the path" in refusal(tool, branch=value)
    assert "another operation" in refusal(tool, branch="main/lock")


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.text("ab/\\.?#&=%+;[] \n\0é"))
def test_any_text_arrives_as_it_is_or_is_refused(text):
    form = Encoding(Style.FORM)
    query = form_text({"a": form, "b": form}, {"a": text, "b": "1"}, reserved=())
    assert parse_qsl(query, keep_blank_values=True) == [("a", text), ("b", "1")]
    try:
        path = fill_path("/o/{id}/r", {"id": text})
    except ToolError:
        return
    assert unquote(path).split("/") == ["", "o", text, "r"]
    assert not set(path) & set("?#; ")


@pytest.mark.parametrize(
    ("described", "value", "query"),
    [
        (parameter("q", LIST), ["a", "b&c"], "q=a&q=b&c"),
        (parameter("q", LIST, explode=False), ["a", "b"], "q=a,b"),
        (parameter("q", LIST, style="pipeDelimited"), ["a", "b"], "q=a|b"),
        (parameter("q", LIST, style="spaceDelimited"), ["a", "b"], "q=a b"),
        (parameter("q", MAP), {"R": 100, "G": True}, "R=100&G=true"),
        (parameter("q", MAP, explode=False), {"R": 100, "G": 200}, "q=R,100,G,200"),
        (parameter("q", MAP, style="deepObject"), {"R": 100, "G": 200}, "q[R]=100&q[G]=200"),
        (parameter("q", INTEGER), 5.0, "q=5"),
        (parameter("q", STRING | {"nullable": True}), None, ""),
        ({"name": "q", "in": "query", "content": {"application/json": {"schema": MAP}}}, {"a": 1}, 'q={"a": 1}'),
    ],
)
async def test_a_query_is_written_in_its_style(shop, described, value, query):
    shop.load({"/x": {"get": {"parameters": [described]}}})
    assert unquote((await shop.sent("get_x", q=value)).line.partition("?")[2]) == query


async def test_no_key_or_item_poses_as_another_parameter(shop):
    parameters = [parameter("filter", MAP), parameter("deep", MAP, style="deepObject"), parameter("limit", INTEGER)]
    tool = shop.load({"/x": {"get": {"parameters": [*parameters, parameter("ids", LIST, explode=False)]}}})["get_x"]
    for key in ("limit", "LIMIT", "_method"):
        assert "another parameter" in refusal(tool, filter={key: 1})
    assert "bracket" in refusal(tool, filter={"deep[a]": 1})
    assert "bracket" in refusal(tool, deep={"a][b": 1})
    assert "separates" in refusal(tool, ids=["1,2"])


async def test_a_form_is_written_as_stripe_s_own_client_writes_it(shop):
    deep = {"style": "deepObject", "explode": True}
    schema = thing(amount=INTEGER, note=STRING, metadata=MAP, items={"type": "array", "items": MAP}, expand=LIST)
    shop.load(post(schema, FORM, encoding=dict.fromkeys(("metadata", "items", "expand"), deep)))
    arguments = {"amount": 5, "note": "a+b&amount=9", "metadata": {"k": "é"}, "items": [{"p": 1}], "expand": ["a", "b"]}
    request = await shop.sent("post_x", **arguments)
    assert parse_qsl(request.text) == [(key, str(value)) for key, value in _api_encode(arguments)]
    assert request.headers["Content-Type"] == FORM


async def test_a_body_of_parts_has_its_writable_properties_as_arguments(shop):
    schemas = {
        "Id": STRING | {"readOnly": True},
        "Base": thing(
            "id", id=ref("Id"), note=STRING | {"nullable": True}, private={"type": "boolean", "default": False}
        ),
        "Node": thing("id", id=ref("Id"), parent={"allOf": [ref("Node")], "nullable": True}, size=INTEGER),
    }
    own = thing("id", "cents", cents=INTEGER | {"minimum": 0, "exclusiveMinimum": True}, tree=ref("Node"))
    tool = shop.load(post({"allOf": [ref("Base"), own]}), schemas)["post_x"]
    assert (list(tool.parameters["properties"]), tool.parameters["required"]) == (
        ["note", "private", "cents", "tree"],
        ["cents"],
    )
    arguments = {"cents": 1, "note": None, "tree": {"parent": {"parent": None, "size": 2}}}
    assert json.loads((await shop.sent("post_x", **arguments)).text) == arguments | {"private": False}
    assert "minimum" in refusal(tool, cents=0)
    assert "'id'" in refusal(tool, cents=1, id="x")
    assert "tree.id" in refusal(tool, cents=1, tree={"id": "x"})
    assert "tree.parent" in refusal(tool, cents=1, tree={"parent": {"size": "big"}})


async def test_a_write_sends_its_defaults_but_a_patch_resets_nothing_and_a_read_leaves_them_to_the_api(shop):
    query = {"parameters": [parameter("stage", STRING | {"default": "live", "nullable": True})]}
    fields = thing(note=STRING, public={"type": "boolean", "default": True})
    branches = {"oneOf": [thing("iban", iban=STRING, fee=INTEGER | {"default": 5}), thing("card", card=INTEGER)]}
    optional = {"requestBody": {"content": {FORM: {"schema": fields}}}}
    methods = {"get": query, "post": query | optional, "patch": query | body(fields), "put": body(branches)}
    tools = shop.load({"/x": methods, "/y": {"post": body({"type": "array", "items": fields})}})

    assert (
        tools["post_x"].validate({}) == tools["post_x"].validate({"stage": None}) == {"stage": "live", "public": True}
    )
    request = await shop.sent("post_x")
    assert (request.line, request.text) == ("POST /api/x?stage=live", "public=true")
    assert (await shop.sent("post_y", body=[{}])).text == '[{"public": true}]'
    assert tools["put_x"].validate({"iban": "DE"}) == {"iban": "DE", "fee": 5}
    assert tools["put_x"].validate({"card": 4}) == {"card": 4}
    assert tools["patch_x"].validate({"note": "a"}) == {"note": "a", "stage": "live"}
    assert (await shop.sent("get_x")).line == "GET /api/x"
    # The rules take the schema's default for an argument that is left out.
    assert tools["get_x"].parameters["properties"]["stage"]["default"] == "live"
    assert "default" not in tools["patch_x"].parameters["properties"]["public"]


async def test_an_empty_list_that_a_form_cannot_carry_gives_way_to_the_default_as_it_would_at_the_api(shop):
    tool = shop.load(post(thing(stages=LIST | {"default": ["live"]}), FORM))["post_x"]
    assert tool.validate({"stages": []}) == {"stages": ["live"]}


async def test_an_amount_is_a_multiple_of_a_cent_as_it_is_written(shop):
    tool = shop.load(post(thing(amount={"type": "number", "multipleOf": 0.01})))["post_x"]
    for cents in (7, 29, 1999, 123456789):
        assert tool.validate({"amount": cents / 100})
    assert "not a multiple" in refusal(tool, amount=19.999)


async def test_a_body_with_branches_must_fit_one(shop):
    closed = {"additionalProperties": False}
    branches = {"oneOf": [thing("iban", iban=STRING) | closed, thing("card", card=INTEGER) | closed]}
    tool = shop.load({"/x/{id}": {"post": body(branches)}})["post_x_id"]
    assert (await shop.sent("post_x_id", id="7", card=4)).text == '{"card": 4}'
    assert refusal(tool, id="7")
    assert refusal(tool, id="7", card=4, iban="DE")


async def test_what_stands_beside_a_ref_adds_to_it(shop):
    tool = shop.load(post(ref("Base") | thing("b", b=STRING)), {"Base": thing("a", a=STRING)})["post_x"]
    assert sorted(tool.parameters["required"]) == sorted(tool.parameters["properties"]) == ["a", "b"]


async def test_schemas_may_inherit_from_the_one_that_lists_them(shop):
    pet = thing("kind", kind=STRING) | {"oneOf": [ref("Cat"), ref("Dog")], "discriminator": {"propertyName": "kind"}}
    heirs = {
        name: {"allOf": [ref("Pet"), thing(**{key: INTEGER})]} for name, key in (("Cat", "lives"), ("Dog", "bones"))
    }
    shop.load(post(ref("Pet")), heirs | {"Pet": pet})
    assert (await shop.sent("post_x", kind="Dog", bones=2)).text == '{"kind": "Dog", "bones": 2}'


async def test_a_body_with_no_properties_is_one_argument_and_an_optional_one_may_be_left_out(shop):
    optional = {
        "requestBody": {"content": {"application/merge-patch+json": {"schema": thing("a", a=STRING, b=STRING)}}}
    }
    tools = shop.load({"/x": {"put": body(LIST), "patch": optional}})
    assert (await shop.sent("put_x", body=["a"])).text == '["a"]'
    assert (await shop.sent("patch_x")).text == ""
    assert (await shop.sent("patch_x", a="1")).headers["Content-Type"] == "application/merge-patch+json"
    assert "'a' is a required" in refusal(tools["patch_x"], b="1")


async def test_yaml_has_json_s_types_and_may_be_split_over_files(shop):
    (shop.folder / "parts").mkdir()
    (shop.folder / "parts/day.yaml").write_text("enum: [2030-01-31, 12:30]")
    (shop.folder / "parts/all.yaml").write_text(
        "Body: {properties: {on: {enum: [NO, 010]}, 200: {maximum: 1e3}, day: {$ref: day.yaml}}}"
    )
    (shop.folder / "shop.yaml").write_text(f"""
openapi: 3.1.0
servers: [{{url: "{shop.url}/{{v}}", variables: {{v: {{default: v2}}}}}}]
paths:
  /x:
    post: {{requestBody: {{content: {{application/json: {{schema: {{$ref: "parts/all.yaml#/Body"}}}}}}}}}}
""")
    tools = shop.load(openapi="shop.yaml", url=None, operations=["post /x"])
    assert tools["post_x"].parameters["properties"] == {
        "on": {"enum": ["NO", "010"]},
        "200": {"maximum": 1000},
        "day": {"enum": ["2030-01-31", "12:30"]},
    }
    assert (await shop.sent("post_x", on="NO")).line == "POST /v2/x"


async def test_yaml_without_quotes_means_what_its_author_meant(shop):
    (shop.folder / "shop.yaml").write_text("""
openapi: 3.1
paths:
  /x:
    post:
      parameters: [{name: on, in: query, required: no, description: 404, schema: {enum: [yes, no], default: no}}]
      responses: {200: {description: Fine}}
      requestBody:
        required: yes
        content:
          application/json:
            schema:
              required: [1]
              properties:
                1: {type: [string, null], readOnly: no}
                size: {anyOf: [{type: integer}, {type: null}]}
""")
    tool = shop.load(openapi="shop.yaml")["post_x"]
    assert tool.parameters["required"] == ["1"]
    assert tool.validate({"1": None, "size": None}) == {"1": None, "size": None, "on": "no"}
    assert "size" in refusal(tool, **{"1": "a", "size": "big"})


def test_yaml_s_anchors_merges_and_quotes_are_read_as_pyyaml_reads_them():
    text = """
a: &a {x: 1, y: [1.5, -2, null, true, "1", '', !!str 3], z: }
b: &b {x: 2, w: 0}
c: {y: own, <<: [*a, *b]}
d: |
  true
"""
    assert parse_yaml(text) == yaml.safe_load(text)
    with pytest.raises(ValueError, match="no anchor"):
        parse_yaml("a: &a [*a]")
