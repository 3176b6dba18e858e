"""Choosing operations, and the mistakes that stop start-up."""

import subprocess
import sys

import pytest

from tests.rest.shop import PATHS, STRING, TOKEN, body, parameter, ref, thing
from tools._host import SettingError, load_apis


def post(details):
    return {"paths": {"/x/{id}": {"post": {"operationId": "doIt"} | details}}}


@pytest.mark.parametrize(
    ("wanted", "names"),
    [
        (["getOrder", "getOrder"], ["getOrder"]),
        (["e*"], ["eraseOrder", "exportOrders"]),
        (["post /orders/{order}/refunds"], ["createRefund"]),
        (["GET /orders/*"], ["getOrder", "exportOrders"]),
    ],
)
async def test_only_the_chosen_operations_become_tools(shop, wanted, names):
    assert list(shop.load(PATHS | {"/files": {"post": body(STRING, "image/png")}}, operations=wanted)) == names


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"operations": ["createRefunds"]}, "no operation createRefunds; the nearest are createRefund"),
        ({"operations": ["POST /order/{id}/refunds"]}, "the nearest are POST /orders/{order}/refunds"),
        ({"operations": ["*refunds"]}, "no operation *refunds"),
        ({"operations": None}, "shop: operations: it is missing"),
        ({"operations": "getOrder"}, "write a list"),
        ({"idempotency": "Key"}, "idempotency is not a key; use openapi, url"),
        ({"idempotency_header": "authorization"}, "given twice"),
        ({"url": None}, 'add url = "https://'),
        ({"url": "https://ann:hunter2@127.0.0.1"}, "credentials belong in headers"),
        ({"openapi": "absent.json"}, "shop: openapi: cannot read"),
        ({"openapi": "http://127.0.0.1/openapi.json"}, "save the document in a file"),
        ({"more": 'headers.X-Key = "${ABSENT}"'}, "${ABSENT} names no environment variable"),
        ({"more": 'headers.X-Key = "a\\nHost: b"'}, "one line"),
        ({"more": "["}, "not valid TOML"),
        ({"more": 'previews.createRefund.from = "eraseOrder"'}, "take it from a GET"),
        ({"more": 'previews.exportOrders.from = "getOrder"'}, "needs the argument order"),
        ({"more": 'previews.putOrder.from = "getOrder"', "operations": ["get*"]}, "not among the operations"),
        (post(body(thing(id=STRING))), "doIt (POST /x/{id}): two arguments are named id, in the path and in the body"),
        (post(body(STRING, "multipart/form-data")), "not JSON or a form"),
        (post(body({"$ref": "http://127.0.0.1/a.json"})), "is not fetched"),
        (post(body({"$ref": "../a.json"})), "is not fetched"),
        (post(body(ref("Absent"))), "leads nowhere"),
        (post(body(ref("A"))) | {"schemas": {"A": {"allOf": [ref("A")]}}}, "made of itself"),
        (post(body(thing(a={"pattern": r"\p{L}"}))), "the pattern"),
        (post(body(thing(a={"type": "text"}))), "its schema is invalid at properties.a.type"),
        (post({"parameters": [parameter("X-Shop", place="header", required=True)]}), "requires the header X-Shop"),
        (post({"parameters": [parameter("id", place="path", style="matrix")]}), "style simple"),
        (post({"parameters": [{"name": "a"}]}), "not valid OpenAPI"),
        ({"paths": {".example/x": {"get": {"summary": "On another host"}}}}, "must start with a slash"),
        ({"paths": {f"/{x}": {"get": {"operationId": "a"}} for x in "xy"}, "operations": ["a"]}, "GET /x and GET /y"),
    ],
)
async def test_a_mistake_stops_start_up_with_its_place_and_cure(shop, given, message):
    with pytest.raises(SettingError, match=r"^BOT_APIS: .*$") as error:
        shop.load(**given)
    assert message in str(error.value)
    assert TOKEN not in str(error.value)
    assert "hunter2" not in str(error.value)


@pytest.mark.parametrize(
    ("text", "message"),
    [('swagger: "2.0"', "convert it to OpenAPI 3"), ("<html>", "not an OpenAPI document"), ("a: [", "not valid YAML")],
)
async def test_what_is_no_openapi_3_document_is_named_as_such(shop, text, message):
    shop.describe(openapi="shop.yaml")
    (shop.folder / "shop.yaml").write_text(text)
    with pytest.raises(SettingError, match=message):
        load_apis(shop.file, taken=())


def test_nothing_of_it_is_imported_without_the_setting():
    code = (
        "import sys, bot.cli.serve, tools._host as host; host.load(None); host.load_apis(None, ()); print(*sys.modules)"
    )
    modules = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert "tools._host.apis" in modules
    assert not {"tools._remote.rest", "jsonschema", "yaml"} & set(modules)
