import os
import re
from pathlib import Path

import pytest
from aiohttp import web

from bot.core.outgoing import Button, Part
from bot.platforms.slack import checks
from bot.platforms.slack.checks import SCOPES, check
from bot.platforms.slack.settings import SlackSettings
from tests.slack.test_forms import FORM
from tests.support.fake_slack import (
    BOT_USER,
    EVENT_SCOPES,
    GROUP_DM,
    JOINED,
    MANIFEST,
    METHODS,
    NOT_JOINED,
    PRIVATE_CHANNEL,
    Refusal,
)
from tools._host import SettingError


@pytest.fixture
def only_proxy(monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    return lambda proxy: monkeypatch.setenv("HTTP_PROXY", proxy)


def recipients(*ids):
    return {each: "BOT_ADMINS" if each.startswith("U") else "BOT_APPROVAL_CHAT" for each in ids}


def problems(findings):
    return [(finding.level, finding.text) for finding in findings if finding.level != "ok"]


@pytest.mark.parametrize(
    ("bot", "app", "secret", "line"),
    [
        ("xapp-123", "xoxb-123", "", "SLACK_BOT_TOKEN: .*belongs in SLACK_APP_TOKEN"),
        ("xoxb-123", "xoxb-123", "", "SLACK_APP_TOKEN: .*belongs in SLACK_BOT_TOKEN"),
        ("xoxp-123", "xapp-123", "", "SLACK_BOT_TOKEN: copy"),
        ("xoxb-123…", "xapp-123", "", "SLACK_BOT_TOKEN: copy"),
        ("xoxb-123", "xapp-", "", "SLACK_APP_TOKEN: copy"),
        ("xoxb-123", "", "xapp-123", "SLACK_SIGNING_SECRET: this is a token"),
        ("xoxb-123", "", "", "SLACK_APP_TOKEN is missing.*SLACK_SIGNING_SECRET"),
        ("", "xapp-123", "", "SLACK_BOT_TOKEN is missing"),
    ],
)
def test_a_wrong_token_gets_a_line_with_the_fix(bot, app, secret, line):
    with pytest.raises(SettingError, match=f"^{line}") as raised:
        SlackSettings.load({"SLACK_BOT_TOKEN": bot, "SLACK_APP_TOKEN": app, "SLACK_SIGNING_SECRET": secret})
    assert "123" not in str(raised.value)


def test_http_mode_takes_a_secret_and_no_app_token():
    http = {"SLACK_BOT_TOKEN": '"xoxb-123"', "SLACK_SIGNING_SECRET": "123"}
    assert SlackSettings.load(http).over_http
    assert not SlackSettings.load(http | {"SLACK_APP_TOKEN": "xapp-123"}).over_http
    assert SlackSettings.load({}).slack_bot_token is None
    assert "123" not in repr(SlackSettings.load(http))


async def test_the_manifest_has_every_scope_and_event_that_the_bot_uses_and_no_other(
    slack, settings, workspace, inbox, listening, until
):
    """The workspace grants only what the manifest asks for, so this does all that the bot can do, everywhere."""
    rooms = ["DU1", JOINED, PRIVATE_CHANNEL, GROUP_DM]
    assert problems(await check(settings(), recipients("U1", *rooms))) == []
    for room in rooms:
        stub = {"id": workspace.file("a.txt", b"a")["id"], "file_access": "check_file_info"}
        root = workspace.remember(room, user="U2", text="root", files=[stub])["ts"]
        for _ in await workspace.say("U1", f"<@{BOT_USER}> hello", room, thread_ts=root):
            message = await inbox.next()
        assert (message.route.room, message.context[0].attachments[0].name) == (room, "a.txt")
        await slack.send_file(message.route, "b.txt", b"b")
    await workspace.command("U1", "hello")
    ref = await slack.send(message.route, Part("Pay?", buttons=(Button("Approve", "yes"),)))
    inbox.words = "Not yours."
    await workspace.press("U1", workspace.card("Pay"), workspace.card("Pay").button("approve"))
    await until(lambda: "Not yours." in workspace.text(GROUP_DM))
    inbox.words = FORM
    await workspace.press("U1", workspace.card("Pay"), workspace.card("Pay").button("approve"))
    await until(lambda: workspace.forms)
    await slack.edit(ref, Part("Paid."))
    await slack.delete(ref)
    await slack.show_home("slack:U1", Part("Nothing waits."))
    workspace.groups["S1"] = [f"U{number}" for number in range(50)]
    members = sorted(await slack.directory.members("slack:S1"))
    assert [account async for batch in slack.directory.profiles(members) for account in batch] == members

    source = "".join(path.read_text() for path in Path(checks.__file__).parent.glob("*.py"))
    in_source = {name.replace("_", ".") for name in re.findall(r"\.web\.(\w+)", source) if "async_" not in name}
    assert in_source == {method for method, _ in workspace.calls} == set(METHODS)
    assert sorted(workspace.scopes_used) == MANIFEST["oauth_config"]["scopes"]["bot"] == list(SCOPES)
    assert MANIFEST["settings"]["event_subscriptions"]["bot_events"] == list(EVENT_SCOPES)


@pytest.mark.parametrize("proxy", ["socks5://ann:hunter2@127.0.0.1:1", "http://127.0.0.1:port"])
async def test_a_proxy_that_cannot_be_used_is_named(settings, make_slack, only_proxy, proxy):
    only_proxy(proxy)
    with pytest.raises(SettingError, match=r"^HTTP_PROXY: .*NO_PROXY") as raised:
        make_slack()
    assert "hunter2" not in str(raised.value)
    assert problems(await check(settings(), {})) == [("failure", str(raised.value))]


@pytest.mark.parametrize("scheme", ["http://", ""])
async def test_a_proxy_is_used_unless_slack_is_exempt(settings, workspace, host, only_proxy, monkeypatch, scheme):
    async def forbid(request):
        return web.Response(status=403)

    only_proxy((await host([web.post("/api/{method}", forbid)])).replace("http://", scheme))
    ((_, text),) = problems(await check(settings(), {}))
    assert ("HTTP 403" in text, workspace.calls) == (True, [])
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    assert problems(await check(settings(), {})) == []


async def test_checking_a_sound_app_opens_no_socket_and_posts_nothing(settings, workspace):
    workspace.refuse_next["link"] = untouched = [Refusal("no", status=500)]
    findings = await check(settings(), recipients("U1", JOINED))
    assert [finding.level for finding in findings] == ["ok"] * 5
    assert (workspace.messages, len(untouched)) == ({}, 1)


@pytest.mark.parametrize(("name", "value"), [("SLACK_BOT_TOKEN", "xoxb-wrong"), ("SLACK_APP_TOKEN", "xapp-wrong")])
async def test_a_rejected_token_fails(settings, name, value):
    ((level, text),) = problems(await check(settings(**{name: value}), recipients("U1")))
    assert (level, text.partition(":")[0]) == ("failure", name)


async def test_a_wrong_address_fails(settings, workspace):
    ((level, text),) = problems(await check(settings(SLACK_API_URL=workspace.url), {}))
    assert (level, "SLACK_API_URL" in text) == ("failure", True)


@pytest.mark.parametrize(("scopes", "words"), [(None, "did not list"), (",".join(SCOPES[:-1]), "lacks users:read:")])
async def test_scopes_only_warn(settings, workspace, scopes, words):
    workspace.scopes = scopes
    ((level, text),) = problems(await check(settings(), {}))
    assert (level, words in text) == ("warning", True)


async def test_each_admin_out_of_reach_gets_a_warning(settings, workspace):
    workspace.unreachable.add("UTYPO")
    workspace.users["ULEFT"] = {"deleted": True}
    found = problems(await check(settings(), recipients("U1", "UTYPO", "ULEFT", NOT_JOINED)))
    assert [(level, re.match(r"(\w+):.*slack:(\w+)", text).groups()) for level, text in found] == [
        ("warning", ("BOT_ADMINS", "UTYPO")),
        ("warning", ("BOT_ADMINS", "ULEFT")),
        ("warning", ("BOT_APPROVAL_CHAT", NOT_JOINED)),
    ]
