import asyncio
import json

import aiohttp
import pytest

from bot.core.outgoing import Button, Part
from bot.core.records import Route
from bot.platforms.slack.transports import LARGEST_REQUEST
from tests.support.fake_slack import SIGNING_SECRET, Refusal, signed

MESSAGE = {"type": "message", "user": "U1", "channel": "DU1", "ts": "1.1", "text": "hello"}
EVENT = json.dumps({"type": "event_callback", "event": MESSAGE}).encode()


@pytest.fixture
async def slack(make_slack, host, workspace, inbox):
    slack = make_slack(SLACK_APP_TOKEN="", SLACK_SIGNING_SECRET=SIGNING_SECRET)
    workspace.request_url = await host(slack.routes(inbox.receive)) + "/slack"
    return slack


@pytest.fixture
def post(slack, workspace):
    async def post(body, headers):
        headers = headers | {"Content-Type": "application/json"}
        async with aiohttp.request("POST", workspace.request_url, data=body, headers=headers) as response:
            return response.status, await response.text()

    return post


@pytest.mark.parametrize(("broken", "stored"), [(False, 3), (True, 0)])
async def test_only_what_was_stored_is_answered_with_200(slack, workspace, inbox, broken, stored):
    inbox.broken = broken
    await slack.send(Route("slack", "U1"), Part("Pay?", buttons=(Button("Approve", "yes"),)))
    await workspace.press("U1", workspace.card("Pay"), workspace.card("Pay").button("approve"))
    await workspace.say("U1", "你好")
    envelope = await workspace.command("U1", "a+b 你好")
    assert (inbox.tries, len(inbox.events), len(workspace.acked)) == (3, stored, stored)
    if stored:
        assert [event.text for event in inbox.events[1:]] == ["你好", "a+b 你好"]
        assert workspace.ack_payloads[envelope] == {"response_type": "in_channel"}


async def test_an_event_comes_again_if_the_bot_could_not_yet_learn_its_own_id(slack, workspace, inbox):
    workspace.refuse_next["auth.test"] = [Refusal("internal_error")]
    await workspace.say("U1", "hello")
    assert await workspace.redeliver() == 1
    assert [event.text for event in inbox.events] == ["hello"]


async def test_the_address_is_verified(post):
    body = json.dumps({"type": "url_verification", "challenge": "abc"}).encode()
    status, text = await post(body, signed(body))
    assert (status, json.loads(text)) == (200, {"challenge": "abc"})


async def test_forged_and_replayed_requests_are_refused(post, inbox):
    forgeries = [{}, signed(EVENT, "another secret"), signed(b"{}"), signed(EVENT, age=400), signed(EVENT, age=-400)]
    forgeries += [signed(EVENT) | {"X-Slack-Request-Timestamp": odd} for odd in ("soon", "9" * 400)]
    assert [(await post(EVENT, headers))[0] for headers in forgeries] == [401] * len(forgeries)
    assert (await post(b"\xff", signed(b"")))[0] == 401
    assert inbox.tries == 0
    assert (await post(EVENT, signed(EVENT)))[0] == 200


@pytest.mark.parametrize("body", [b"{", b"[]", b'{"user": 1, "event": 2}'])
async def test_a_signed_request_that_makes_no_sense_is_refused(post, body):
    assert (await post(body, signed(body)))[0] in (400, 404)


async def test_an_oversized_request_is_refused_with_or_without_a_stated_length(post, inbox):
    body = EVENT + b" " * LARGEST_REQUEST

    async def in_chunks():
        yield body

    assert (await post(in_chunks(), signed(body)))[0] == 413
    assert (await post(b"", signed(body) | {"Content-Length": str(len(body))}))[0] == 413
    assert inbox.tries == 0


async def test_listening_only_checks_the_token(slack, workspace, inbox, until):
    task = asyncio.create_task(slack.listen(inbox.receive))
    await workspace.say("U1", "hello")
    assert not task.done()
    task.cancel()
    await until(task.cancelled)
    assert [method for method, _ in workspace.calls] == ["auth.test", "users.info"]


async def test_socket_mode_serves_nothing(make_slack, inbox):
    assert make_slack(SLACK_SIGNING_SECRET=SIGNING_SECRET).routes(inbox.receive) == []
