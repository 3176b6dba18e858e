import asyncio
from dataclasses import replace

import pytest
from aiohttp import web

from bot.core.outgoing import Button, Part
from bot.core.records import Route
from bot.platforms.base import Refused, RetryLater
from bot.platforms.slack import api
from tests.support.fake_slack import JOINED, NOT_JOINED, READ_ONLY, Refusal, walk

THREAD = Route("slack", JOINED, "1.1", private=False)
BUTTONS = (Button("Approve", "yes", "primary"), Button("Deny", "no"))


@pytest.fixture
async def outside(workspace, inbox, listening):
    """The route of a question from a channel that the bot is not in."""
    await workspace.command("U1", "hello", NOT_JOINED)
    return (await inbox.next()).route


async def test_a_card_sent_to_a_user_can_be_edited_and_deleted(slack, workspace):
    ref = await slack.send(Route("slack", "U1"), Part("Pay?", buttons=BUTTONS))
    card = workspace.card("Pay?")
    assert ref == f"DU1/{card.ts}"
    await slack.edit(ref, Part("Paid."))
    assert (card.text.strip(), card.button("approve")) == ("Paid.", None)
    await slack.delete(ref)
    await slack.delete(ref)
    assert workspace.messages == {}
    with pytest.raises(Refused):
        await slack.edit(ref, Part("Gone."))


async def test_plain_text_is_never_markup(slack, workspace):
    fixed = '{"to": "<!channel> *a* `b` ``` &amp; :smile: https://example.com @here"}'
    await slack.send(THREAD, Part(f"<@U1> _asks_\n{fixed}\nend", verbatim=(13, 13 + len(fixed))))
    (message,) = workspace.seen(JOINED)
    (block,) = message.body["blocks"]
    assert [(element["type"], element["elements"]) for element in block["elements"]] == [
        ("rich_text_section", [{"type": "text", "text": "<@U1> _asks_"}]),
        ("rich_text_preformatted", [{"type": "text", "text": fixed}]),
        ("rich_text_section", [{"type": "text", "text": "end"}]),
    ]
    assert [live for live in ("<", "@here") if live in message.markup] == []
    assert (message.thread, message.body["unfurl_links"], message.body["unfurl_media"]) == ("1.1", False, False)


@pytest.mark.parametrize("character", ["&", "<", "字", "😀"])
async def test_a_preview_can_be_edited_into_any_part(slack, workspace, character):
    ref = await slack.send(THREAD, Part("…", transient=True))
    for part in slack.render(character * 9000):
        await slack.edit(ref, part)
        await slack.edit(ref, replace(part, markup=None))
        assert workspace.text(JOINED).strip() == part.text


async def test_buttons_have_distinct_ids_and_no_empty_style(slack, workspace):
    await slack.send(THREAD, Part("Pay?", buttons=BUTTONS))
    first, second = (node for node in walk(workspace.card("Pay?").body) if node.get("type") == "button")
    assert first["action_id"] != second["action_id"]
    assert (first["style"], "style" in second) == ("primary", False)


@pytest.mark.parametrize(
    ("refusal", "seconds", "doubtful"),
    [
        (Refusal("ratelimited", status=429, retry_after=7), 7, False),
        (Refusal("anything", status=502), None, False),
        (Refusal("internal_error"), None, False),
        (Refusal("update_failed"), None, False),
        (Refusal("external_channel_migrating"), None, False),
        (Refusal("token_revoked"), None, False),
        (Refusal("never_heard_of"), None, True),
        (Refusal("message_limit_exceeded"), None, True),
    ],
)
async def test_a_failure_that_may_pass_is_left_to_the_caller(slack, workspace, refusal, seconds, doubtful):
    workspace.refuse_next["chat.postMessage"] = [refusal]
    with pytest.raises(RetryLater) as raised:
        await slack.send(THREAD, Part("hello"))
    assert (raised.value.seconds, raised.value.doubtful, len(workspace.calls)) == (seconds, doubtful, 1)


async def test_a_channel_that_forbids_a_post_refuses_it_for_good(slack, workspace):
    with pytest.raises(Refused, match="restricted_action"):
        await slack.send(Route("slack", READ_ONLY), Part("hello"))
    with pytest.raises(Refused, match="posting_to_channel_denied"):
        await slack.send_file(Route("slack", READ_ONLY), "a.txt", b"a")


@pytest.mark.parametrize("body", [b"[]", b"null", b"\xff", b'{"error": "invalid_auth"}', b'{"ok": false, "error": {}}'])
async def test_a_gateways_own_json_proves_nothing_about_the_token(make_slack, host, body):
    async def gateway(request):
        return web.Response(status=401, body=body, content_type="application/json")

    slack = make_slack(SLACK_API_URL=await host([web.post("/{method}", gateway)]))
    with pytest.raises(RetryLater) as raised:
        await slack.send(THREAD, Part("hello"))
    assert not isinstance(raised.value, api.TokenRejected)


async def test_a_request_that_gets_no_reply_is_given_up(slack, workspace, monkeypatch):
    monkeypatch.setattr(api, "REQUEST_SECONDS", 0.05)
    workspace.held["chat.postMessage"] = asyncio.Event()
    with pytest.raises(RetryLater, match="Timeout"):
        await slack.send(THREAD, Part("hello"))


@pytest.mark.parametrize("status", [200, 403, 503])
@pytest.mark.parametrize("kind", ["text/html", "text/plain", "application/json", "dropped"])
async def test_a_reply_that_is_not_slacks_is_an_outage(make_slack, host, status, kind):
    async def gateway(request):
        if kind == "dropped":
            request.transport.close()
        return web.Response(status=status, text="<h1>Oops</h1>", headers={"Content-Type": kind})

    slack = make_slack(SLACK_API_URL=await host([web.post("/{method}", gateway)]))
    with pytest.raises(RetryLater):
        await slack.send(THREAD, Part("hello"))


async def test_an_unknown_user_is_refused(slack, workspace):
    workspace.unreachable.add("UGONE")
    with pytest.raises(Refused, match="channel_not_found"):
        await slack.send(Route("slack", "UGONE"), Part("hello"))


async def test_outside_its_channels_five_parts_are_answered_in_place_and_the_rest_directly(slack, workspace, outside):
    refs = [await slack.send(outside, Part(f"part{number}")) for number in range(7)]
    assert [bool(ref) for ref in refs] == [False] * 5 + [True] * 2
    assert [message.body["response_type"] for message in workspace.seen(NOT_JOINED)] == ["in_channel"] * 5
    assert workspace.text("DU1").split() == ["part5", "part6"]


async def test_a_late_answer_goes_by_direct_message(slack, workspace, outside):
    await slack.send(replace(outside, hints={**outside.hints, "until": "1"}), Part("late"))
    assert [message.channel for message in workspace.messages.values()] == ["DU1"]


@pytest.mark.parametrize("status", [404, 307])
async def test_a_response_url_that_fails_is_tried_once(slack, workspace, outside, status):
    workspace.refuse_next["response_url"] = [Refusal("used_url", status=status)]
    await slack.send(outside, Part("one"))
    await slack.send(outside, Part("two"))
    assert workspace.text("DU1").split() == ["one", "two"]


async def test_outside_its_channels_cards_and_files_go_directly_and_previews_nowhere(slack, workspace, outside):
    with pytest.raises(Refused):
        await slack.send(outside, Part("…", transient=True))
    assert (await slack.send(outside, Part("Pay?", buttons=BUTTONS))).startswith("DU1/")
    await slack.send_file(outside, "a.txt", b"a")
    assert [upload.channel for upload in workspace.uploads] == ["DU1"]
    assert workspace.seen(NOT_JOINED) == []


async def test_markdown_reaches_a_channel_without_the_bot_as_rich_text(slack, workspace, outside):
    (part,) = slack.render("**Paid** `A-1` <!channel>\n\n```\nx = 1\n```")
    await slack.send(outside, part)
    section, code = workspace.seen(NOT_JOINED)[-1].body["blocks"][0]["elements"]
    assert section["elements"][0] == {"type": "text", "text": "Paid", "style": {"bold": True}}
    assert {element["type"] for element in section["elements"]} == {"text"}
    assert code == {"type": "rich_text_preformatted", "elements": [{"type": "text", "text": "x = 1"}]}


async def test_a_revoked_token_is_named_in_the_log(slack, workspace, caplog):
    workspace.refuse_next["chat.postMessage"] = [Refusal("token_revoked", fault=False)]
    with pytest.raises(RetryLater):
        await slack.send(Route("slack", "U1"), Part("Hello"))
    assert "SLACK_BOT_TOKEN" in caplog.text
    assert "token_revoked" in caplog.text
