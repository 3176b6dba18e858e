import re
from pathlib import Path

import pytest

from bot.core.settings.platforms import SlackSettings
from bot.platforms.slack.checks import SCOPES, check
from tests.support.fake_slack import JOINED, NOT_JOINED, Refusal
from tools._settings import SettingError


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


def test_the_manifest_asks_for_exactly_the_scopes_that_are_checked():
    manifest = (Path(__file__).parents[2] / "docs/slack-manifest.yaml").read_text()
    assert tuple(re.findall(r"- (\w+:\w+|commands)\b", manifest)) == SCOPES


async def test_checking_a_sound_app_opens_no_socket_and_posts_nothing(settings, workspace):
    workspace.refuse_next["link"] = untouched = [Refusal("no", status=500)]
    findings = await check(settings(), ["U1", JOINED])
    assert [finding.level for finding in findings] == ["ok"] * 5
    assert (workspace.messages, len(untouched)) == ({}, 1)


@pytest.mark.parametrize(("name", "value"), [("SLACK_BOT_TOKEN", "xoxb-wrong"), ("SLACK_APP_TOKEN", "xapp-wrong")])
async def test_a_rejected_token_fails(settings, name, value):
    ((level, text),) = problems(await check(settings(**{name: value}), ["U1"]))
    assert (level, text.partition(":")[0]) == ("failure", name)


async def test_a_wrong_address_fails(settings, workspace):
    ((level, text),) = problems(await check(settings(SLACK_API_URL=workspace.url), []))
    assert (level, "SLACK_API_URL" in text) == ("failure", True)


@pytest.mark.parametrize(("scopes", "words"), [(None, "did not list"), (",".join(SCOPES[:-1]), "lacks users:read:")])
async def test_scopes_only_warn(settings, workspace, scopes, words):
    workspace.scopes = scopes
    ((level, text),) = problems(await check(settings(), []))
    assert (level, words in text) == ("warning", True)


async def test_each_admin_out_of_reach_gets_a_warning(settings, workspace):
    workspace.unreachable.add("UTYPO")
    workspace.users["ULEFT"] = {"deleted": True}
    found = problems(await check(settings(), ["U1", "UTYPO", "ULEFT", NOT_JOINED]))
    assert [(level, re.match(r"(\w+):.*slack:(\w+)", text).groups()) for level, text in found] == [
        ("warning", ("BOT_ADMINS", "UTYPO")),
        ("warning", ("BOT_ADMINS", "ULEFT")),
        ("warning", ("BOT_APPROVAL_CHAT", NOT_JOINED)),
    ]
