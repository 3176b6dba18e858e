"""The SDK makes every call to the Web API. Here, what the bot sends without it is held against what it would send."""

import pytest
from slack_sdk.errors import SlackApiError
from slack_sdk.models.blocks import Block
from slack_sdk.socket_mode.response import SocketModeResponse
from slack_sdk.web.async_client import AsyncWebClient
from slack_sdk.webhook.async_client import AsyncWebhookClient

from bot.core.outgoing import Button, Part
from bot.core.records import Route
from bot.platforms.slack.rendering import message_body, render
from tests.support.fake_slack import APP_TOKEN, BOT_TOKEN, JOINED, NOT_JOINED


@pytest.fixture
def official(workspace):
    client = AsyncWebClient(BOT_TOKEN, f"{workspace.url}/api/")
    client.proxy = None
    return client


async def test_an_upload_takes_the_same_steps(slack, workspace, official):
    await slack.send_file(Route("slack", JOINED, "1.1"), "报告.bin", b"\0\xff")
    await official.files_upload_v2(channel=JOINED, thread_ts="1.1", filename="报告.bin", content=b"\0\xff")
    for _, arguments in workspace.calls[1::2]:
        del arguments["files"][0]["id"]
    assert workspace.calls[:2] == workspace.calls[2:]
    assert workspace.uploads[0] == workspace.uploads[1]


async def test_an_answer_through_a_response_url_is_the_same(slack, workspace, inbox, listening):
    await workspace.command("U1", "hello", NOT_JOINED)
    route = (await inbox.next()).route
    await slack.send(route, Part("Hello."))
    webhook = AsyncWebhookClient(route.hints["response_url"])
    webhook.proxy = None
    body = message_body(Part("Hello."))
    shown = {name: body[name] for name in ("text", "blocks", "unfurl_links", "unfurl_media")}
    await webhook.send(response_type="in_channel", **shown)
    ours, theirs = workspace.seen(NOT_JOINED)
    assert ours.body == theirs.body | {"mrkdwn": False, "parse": "none"}


async def test_acknowledgements_are_the_same(workspace, listening, until):
    (payload,) = await workspace.say("U1", "hello")
    event, command = await workspace.deliver(payload), await workspace.command("U1", "hello")
    await until(lambda: len(workspace.ack_frames) == 3)
    assert SocketModeResponse(event).to_dict() in workspace.ack_frames
    assert SocketModeResponse(command, {"response_type": "in_channel"}).to_dict() in workspace.ack_frames


@pytest.mark.parametrize(
    "part", [*render("# Title"), Part("a\nb\nc", verbatim=(2, 3), buttons=(Button("x" * 99, "yes", "primary"),))]
)
def test_blocks_pass_the_sdks_validation_unchanged(part):
    blocks = message_body(part)["blocks"]
    assert [block.to_dict() for block in Block.parse_all(blocks)] == blocks


@pytest.mark.parametrize(
    ("method", "sent", "error"),
    [
        ("apps.connections.open", {"data": {"token": APP_TOKEN}}, "invalid_auth"),
        ("apps.connections.open", {}, "not_allowed_token_type"),
        ("users.info", {"json": {"user": "U1"}}, "invalid_arguments"),
        ("chat.postMessage", {"json": {"channel": JOINED, "text": "a", "thread": "1.1"}}, "invalid_arguments"),
        ("chat.postMessage", {"json": {"channel": JOINED}}, "no_text"),
        ("chat.update", {"json": {"channel": "U1", "ts": "1.1", "text": "a"}}, "channel_not_found"),
        ("chat.post", {}, "unknown_method"),
    ],
)
async def test_the_loopback_server_refuses_a_wrong_request(official, workspace, method, sent, error):
    with pytest.raises(SlackApiError):
        await official.api_call(method, **sent)
    assert workspace.faults.pop() == f"Slack {method}: {error}"
