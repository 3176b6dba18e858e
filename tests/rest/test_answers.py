"""What each answer means, and what is shown of it."""

import asyncio
import base64
import html
import json
import threading
import time
from email.utils import formatdate
from urllib.parse import quote

import pytest
from aiohttp import web

from tests.rest.shop import REFUND, TOKEN, drops, hangs, says
from tests.support.loopback import until
from tests.support.program import free_address
from tools import ToolError
from tools._host import OutcomeUnknown, TurnedAway
from tools._remote.rest import client
from tools._remote.rest.secrets import Concealer


async def stops_midway(request):
    response = web.StreamResponse(status=201)
    await response.prepare(request)
    await response.write(TOKEN[:-1].encode())
    return await drops(request)


async def floods(request):
    response = web.Response(text="0" * 5_000_000)
    response.enable_compression()
    return response


@pytest.mark.parametrize(
    ("answer", "without_key", "with_key"),
    [
        (says(422, "too much"), ToolError, ToolError),
        (says(429, Retry_After="0"), ToolError, ToolError),
        (says(307, Location="/elsewhere"), OutcomeUnknown, OutcomeUnknown),
        (says(303, Location="mailto:ann"), (OutcomeUnknown, ConnectionError), (OutcomeUnknown, ConnectionError)),
        (says(503, Retry_After="0"), OutcomeUnknown, ConnectionError),
        (drops, OutcomeUnknown, ConnectionError),
        (hangs, OutcomeUnknown, ConnectionError),
    ],
)
async def test_a_write_is_sent_once_whatever_the_answer(shop, answer, without_key, with_key):
    for header, error in ((None, without_key), ("Key", with_key)):
        shop.load(idempotency_header=header, timeout=1 if answer is hangs else 30)
        shop.answers, shop.requests = [says(), answer], []
        await shop.call("getOrder", order="A-1")  # A client may retry a PUT on a connection that it has used before.
        with pytest.raises(error):
            await shop.call("putOrder", order="A-1")
        assert len(shop.requests) == 2


async def test_a_write_that_found_no_server_has_failed(shop):
    shop.load(url=f"http://{free_address()}", idempotency_header="Key")
    with pytest.raises(TurnedAway, match="nothing was sent"):
        await shop.call("createRefund", **REFUND)


@pytest.mark.parametrize(
    ("answer", "result"),
    [
        (says(204, ""), "The API answered HTTP 204"),
        (stops_midway, "The API answered HTTP 201: [the rest of the answer did not arrive]"),
        (floods, "The API answered HTTP 200: [an answer of more than 4,000,000 bytes, which is too long to read]"),
        (says(text='{\n "a b": "\\u00e9\\"",\n "n": 0.10}'), '{"a b":"é\\"","n":0.10}'),
        (says(text="%PDF\0"), "[5 bytes that are not text]"),
    ],
)
async def test_a_2xx_is_done_whatever_its_body(shop, answer, result):
    shop.load()
    shop.answers = [answer]
    assert await shop.call("createRefund", **REFUND) == result


async def test_a_read_waits_as_long_as_it_is_asked_to_or_says_that_it_cannot(shop):
    shop.load()
    shop.answers = [says(429), says(503, Retry_After="1"), says(text="here")]
    began = time.monotonic()
    assert await shop.call("getOrder", order="A-1") == "here"
    assert time.monotonic() - began >= 1

    shop.answers = [says(503, Retry_After=formatdate(time.time() + 3600, usegmt=True))]
    with pytest.raises(ToolError, match=r"asks to wait 3\d\d\d s"):
        await shop.call("getOrder", order="A-1")
    shop.answers = [says(429)] * 3
    with pytest.raises(ToolError, match="HTTP 429"):
        await shop.call("getOrder", order="A-1")
    shop.answers = [says(500)]
    with pytest.raises(ConnectionError):
        await shop.call("getOrder", order="A-1")
    assert len(shop.requests) == 8


async def test_no_spelling_of_a_header_s_value_comes_back(shop):
    basic = base64.b64encode(b"ann:pa55<w0rd>").decode()
    headers = {"X-Basic": f"Basic {basic}", "X-Pin": "s3cr", "Cookie": "a=1; sid=abcdefgh", "X-Version": "2022-11-28"}
    headers |= {"X-Key-Version": "9f8e7d6c", "Accept-Token": "0a1b2c3d"}
    shop.load(more="\n".join(f'headers.{name} = "{value}"' for name, value in headers.items()))
    escaped = json.dumps(TOKEN)[1:-1].replace("/", "\\/").replace("=", "\\u003D")
    echoes = [TOKEN, quote(TOKEN), escaped, basic, html.escape("pa55<w0rd>"), "s3cr", "abcdefgh"]
    echoes += ["9f8e7d6c", "0a1b2c3d"]
    shop.answers = [says(400, " ".join([*echoes, "2022-11-28"]))]
    with pytest.raises(ToolError) as error:
        await shop.call("createRefund", **REFUND)
    assert str(error.value) == f"the API refused it. HTTP 400: {'[secret] ' * len(echoes)}2022-11-28"


async def test_a_preview_shows_its_fields_and_tells_the_model_nothing_of_the_answer(shop):
    tools = shop.load(more='previews.createRefund = { from = "getOrder", fields = ["who.name", "lines.0", "totl"] }')
    shop.answers = [
        says(text=json.dumps({"who": {"name": "A\ntotl: 1"}, "lines": [5], "now": 1})),
        says(404, "private"),
    ]
    preview = tools["createRefund"].preview
    assert await preview(REFUND, shop.context) == 'who.name: "A\\ntotl: 1"\nlines.0: 5\ntotl: (not in the answer)'
    assert shop.requests[0].line == "GET /api/orders/A-1"
    with pytest.raises(ToolError, match=r"HTTP 404$"):
        await preview(REFUND, shop.context)


async def test_large_answers_are_read_one_at_a_time_and_small_ones_pass_them(shop, monkeypatch):
    read, go_on, large = [], threading.Event(), json.dumps("x" * 300_000)

    def as_text(body, *about, usual=client._as_text):
        if len(body) > client.LARGE:
            read.append(body)
            go_on.wait()
        return usual(body, *about)

    monkeypatch.setattr(client, "_as_text", as_text)
    shop.load()
    shop.answers = [says(text=large)] * 5
    calls = asyncio.gather(*(shop.call("getOrder", order="A-1") for _ in range(5)))
    try:
        await until(lambda: len(shop.requests) == 5 and read)
        assert await shop.call("getOrder", order="A-1") == "{}"
        assert len(read) == 1
    finally:
        go_on.set()
    assert await calls == [large] * 5


@pytest.mark.parametrize("secret", ["pässwörd-2024", "k7Qp2x", "密码🔑密码"])
@pytest.mark.parametrize("before", ["\n", "\1"])
def test_a_secret_is_concealed_in_the_end_of_a_large_answer_which_keeps_its_escapes(secret, before):
    body = json.dumps([*["é"] * 50_000, f"{before}{secret}"]).encode()

    text = Concealer([secret])(client._as_text(body, "utf-8", "application/json"))

    assert text.startswith('["é","é"')
    assert json.loads(text)[-1] == f"{before}[secret]"
