"""Outages, refusals, and the tokens that they cost."""

import asyncio
import json
import logging
import traceback

import pytest
from aiohttp import test_utils, web

from bot.core.history import UserMessage
from bot.llm import client
from bot.llm.base import Failure, Meter, ModelError
from bot.llm.endpoint import Endpoint
from tests.llm.samples import ask, chat_only, deltas, failure, responses_only
from tests.support import fake_model
from tests.support.fake_model import API_KEY, Raw, Reply, events

Refused = fake_model.Failure


def body(value, status):
    return Raw(json.dumps(value), "application/json", status)


async def test_passing_failures_are_ridden_out(server, endpoint):
    server.will(Refused(500, "overloaded"), Refused(429, "slow down", "rate_limit_exceeded"), Reply("Hello."))
    assert (await ask(endpoint)).text == "Hello."


@pytest.mark.parametrize(
    "answer",
    [
        Raw("<h1>Bad gateway</h1>", "text/html", 502),
        Refused(408, "timed out"),
        events({"error": {"message": "upstream failed", "code": 502}}),
        events({"type": "error", "message": "try later", "code": "server_error"}),
        events({"type": "response.failed", "response": {"status": "failed", "error": {"message": "oops"}}}),
        deltas({"content": "Half"}, finish="error"),
        events({"choices": [7], "type": "response.completed"}),
        Raw("data: {not json\n\n"),
        Raw(""),
    ],
)
async def test_an_outage_or_a_garbled_answer_is_retried_and_then_reported(server, endpoint, answer):
    server.will(answer)
    assert await failure(ask(endpoint)) is Failure.UNAVAILABLE
    assert len(server.requests) == client.TRIES


@pytest.mark.parametrize(
    ("answer", "meaning"),
    [
        (Refused(400, "The model does not exist", "model_not_found"), Failure.REJECTED),
        (body({"error": {"message": "No auth", "code": 401}}, 200), Failure.REJECTED),
        (body({"error": {"message": "Check your plan", "type": "insufficient_quota"}}, 429), Failure.NO_QUOTA),
        (Refused(429, "No credit", "credit_balance_exhausted"), Failure.NO_QUOTA),
        (Refused(429, "Over the limit", "project_spend_limit_exceeded"), Failure.NO_QUOTA),
        (Refused(429, "Over the limit", "organization_usage_limit_exceeded"), Failure.NO_QUOTA),
        (Refused(402, "Insufficient Balance"), Failure.NO_QUOTA),
        (Refused(400, "Too much", "context_length_exceeded"), Failure.TOO_LONG),
        (Refused(400, "This model's maximum context length is 4096 tokens"), Failure.TOO_LONG),
        (Refused(400, "the request exceeds the available context size"), Failure.TOO_LONG),
        (Refused(400, "Please reduce the length of the messages"), Failure.TOO_LONG),
        (Refused(400, "prompt is too long"), Failure.TOO_LONG),
        (body([{"error": {"code": 400, "message": "The input token count exceeds the limit"}}], 400), Failure.TOO_LONG),
        (events({"type": "error", "message": "Your input exceeds the context window"}), Failure.TOO_LONG),
        (Raw("Too large", "text/plain", 413), Failure.TOO_LONG),
        (body({"error": "library/gemma does not support tools"}, 400), Failure.TOOLS_REFUSED),
        (Refused(500, "tools param requires --jinja flag"), Failure.TOOLS_REFUSED),
        (Refused(400, '"auto" tool choice requires --enable-auto-tool-choice'), Failure.TOOLS_REFUSED),
        (Refused(404, "No endpoints found that support tool use."), Failure.TOOLS_REFUSED),
    ],
)
async def test_a_lasting_refusal_is_named_and_not_repeated(server, endpoint, answer, meaning):
    server.will(answer)
    assert await failure(ask(endpoint)) is meaning
    assert len(server.requests) == 1


@chat_only
async def test_retry_after_is_waited_out_unless_it_is_too_far_off(server, connect, monkeypatch):
    pauses, sleep = [], asyncio.sleep
    monkeypatch.setattr(asyncio, "sleep", lambda seconds: pauses.append(seconds) or sleep(0))
    endpoint = await connect()
    server.will(Refused(429, "slow down", headers={"Retry-After": "7"}), Reply("Hello."))
    await ask(endpoint)
    server.will(Refused(429, "slow down", headers={"Retry-After": "3600"}))
    assert await failure(ask(endpoint)) is Failure.UNAVAILABLE
    assert max(pauses) == 7


@chat_only
async def test_a_wait_that_only_the_body_states_is_kept(server, endpoint, monkeypatch):
    pauses, sleep = [], asyncio.sleep
    monkeypatch.setattr(asyncio, "sleep", lambda seconds: pauses.append(seconds) or sleep(0))
    error = {"code": 429, "message": "Quota", "details": [{"@type": "RetryInfo", "retryDelay": "11s"}]}
    server.will(body([{"error": error}], 429), Reply("Hello."))
    await ask(endpoint)
    assert max(pauses) == 11


@chat_only
@pytest.mark.parametrize(
    "answer",
    [
        Raw("x" * 3000),
        Raw(" " * 3000, "application/json"),
        Raw(": ping\n" * 9000),
        deltas(*[{"content": "again "}] * 200),
        deltas(*[{"reasoning": "again "}] * 200),
        deltas(*[{"tool_calls": [{"function": {"arguments": "again "}}]}] * 200),
    ],
    ids=["line", "body", "comments", "text", "reasoning", "arguments"],
)
async def test_an_answer_past_its_limit_is_given_up_at_once(server, endpoint, monkeypatch, answer):
    monkeypatch.setattr(client, "MOST_EVENT_BYTES", 2000 if len(answer.body) == 3000 else 1 << 20)
    monkeypatch.setattr(client, "MOST_STREAM_BYTES", 50_000)
    monkeypatch.setattr("bot.llm.endpoint.MOST_CHARACTERS", 1000)
    server.will(answer)
    assert await failure(ask(endpoint)) is Failure.UNUSABLE
    assert len(server.requests) == 1


@chat_only
@pytest.mark.parametrize("status", [400, 500])
@pytest.mark.parametrize("quote", [str, json.dumps, ascii, str.upper, lambda text: f"{text[:9]}...{text[-14:]}"])
async def test_what_was_said_reaches_no_log_though_the_provider_quotes_it(server, endpoint, caplog, status, quote):
    caplog.set_level(logging.INFO, "bot")
    said = "Zebulon\nowes 4471 to 张三丰"
    server.will(Refused(status, f"Flagged input: {quote(said)}", "content_filter"))
    with pytest.raises(ModelError, match="content_filter Flagged input") as caught:
        await ask(endpoint, UserMessage(said))
    logged = f"{caplog.messages} {caught.value}".lower()
    assert [word for word in ("zebul", "owes", "4471", "张", "5f20") if word in logged] == []


async def test_a_trickle_meets_the_deadline_and_is_paid_for(server, connect):
    endpoint = await connect(timeout=0.5)
    server.will(Reply("word " * 100, pace=0.1))
    assert await failure(ask(endpoint, meter=(meter := Meter()))) is Failure.UNAVAILABLE
    assert meter.spent > 0


@chat_only
async def test_a_server_that_has_gone_is_unavailable_and_costs_nothing(server, stack):
    await stack.aclose()
    async with Endpoint(server.url, API_KEY, "scripted") as endpoint:
        assert await failure(ask(endpoint, meter=(meter := Meter()))) is Failure.UNAVAILABLE
    assert meter.spent == 0


@pytest.mark.parametrize("status", [401, 500])
async def test_a_key_that_the_server_repeats_reaches_no_log_or_error(server, endpoint, caplog, status):
    caplog.set_level(logging.DEBUG)
    server.will(Refused(status, f"Incorrect API key provided: {API_KEY}"))
    with pytest.raises(ModelError, match="Incorrect API key") as caught:
        await ask(endpoint)
    assert API_KEY not in caplog.text + "".join(traceback.format_exception(caught.value))


async def test_the_servers_count_is_used_and_otherwise_an_estimate(server, endpoint):
    question = UserMessage("word " * 400)
    server.will(Reply("Hello."), Reply("Hello.", usage=False))
    await ask(endpoint, question, tools=(), meter=(counted := Meter()))
    await ask(endpoint, question, tools=(), meter=(estimated := Meter()))
    assert counted.spent == len(fake_model.transcript(server.requests[0])) // 4 + 50
    assert 500 < estimated.spent < 750


async def test_a_spent_allowance_stops_even_a_retry(server, endpoint):
    server.will(Reply("Half of", cut="closed"))
    assert await failure(ask(endpoint, meter=Meter(allowance=10))) is Failure.OVER_BUDGET
    assert len(server.requests) == 1


@responses_only
async def test_a_gateway_without_responses_gets_tools_without_reasoning(server, stack):
    def gateway(request):
        if "store" in request:
            return Refused(404, "Not found")
        return None if request.get("reasoning_effort") == "none" else fake_model.USE_RESPONSES

    server.responses_only, server.override = False, gateway
    endpoint = await stack.enter_async_context(Endpoint(server.url, API_KEY, "scripted"))
    assert [(await ask(endpoint)).text for _ in range(2)] == ["Noted."] * 2
    assert ["store" in request for request in server.requests] == [False, True, False, False]


@responses_only
async def test_one_stray_404_does_not_lock_out_the_only_api_that_works(server, endpoint):
    server.will(Refused(404, "Not found"), Reply("Hello."))
    assert await failure(ask(endpoint)) is Failure.REJECTED
    assert (await ask(endpoint)).text == "Hello."


async def test_only_the_start_of_an_endless_error_is_read():
    async def refuse(request):
        await request.read()
        response = web.StreamResponse(status=402)
        await response.prepare(request)
        await response.write(b"x" * 2 * client.MOST_ERROR_BYTES)
        await asyncio.Event().wait()

    app = web.Application()
    app.add_routes([web.post("/v1/chat/completions", refuse)])
    async with (
        test_utils.TestServer(app) as server,
        Endpoint(str(server.make_url("/v1")), API_KEY, "scripted", timeout=10) as endpoint,
    ):
        assert await failure(ask(endpoint)) is Failure.NO_QUOTA


@pytest.mark.parametrize("status", [200, 404, 407])
async def test_a_proxys_page_passes_where_the_model_has_answered_before(server, endpoint, status):
    await ask(endpoint)
    server.will(Raw("<html>Not here</html>", "text/html", status), Reply("Back."))
    assert (await ask(endpoint)).text == "Back."


@chat_only
async def test_a_page_where_no_model_has_answered_yet_means_a_wrong_url(server, endpoint):
    server.will(Raw("<html>Welcome</html>", "text/html"))
    assert (await failure(ask(endpoint)), len(server.requests)) == (Failure.REJECTED, 1)


@pytest.mark.parametrize(("affordable", "answered"), [(30104, True), (50, False)])
async def test_a_small_balance_gets_an_answer_under_a_lower_cap(server, endpoint, affordable, answered):
    words = f"This request requires more credits, or fewer max_tokens. You can only afford {affordable}."
    server.override = lambda request: (
        Refused(402, words)
        if (request.get("max_tokens") or request.get("max_output_tokens") or 65536) > affordable
        else Reply("Hi")
    )
    if answered:
        assert (await ask(endpoint)).text == "Hi"
    else:
        with pytest.raises(ModelError) as raised:
            await ask(endpoint)
        assert raised.value.failure is Failure.NO_QUOTA
