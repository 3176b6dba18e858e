import pytest
from aiohttp import web

from bot.core.records import Attachment, Route
from bot.platforms.base import Refused, RetryLater, TooLarge
from bot.platforms.slack import api
from bot.platforms.slack.api import Api
from bot.platforms.slack.settings import SlackSettings
from tests.support.fake_slack import JOINED, Refusal, Upload


def shared(workspace, content, mimetype="text/plain", size=0):
    return Attachment("document", "a", workspace.file("a", content, mimetype)["url_private_download"], size)


async def test_a_file_reaches_a_thread_or_a_user(slack, workspace):
    await slack.send_file(Route("slack", JOINED, "1.1"), "报告 1.bin", b"\0\xff")
    await slack.send_file(Route("slack", "U1"), "a.txt", b"a")
    assert workspace.uploads == [Upload("报告 1.bin", b"\0\xff", JOINED, "1.1"), Upload("a.txt", b"a", "DU1")]


@pytest.mark.parametrize(("status", "doubtful"), [(429, False), (500, False), (403, True), (404, True), (307, True)])
async def test_a_failed_transfer_may_be_tried_again(slack, workspace, status, doubtful):
    workspace.refuse_next = {name: [Refusal("no", status=status)] for name in ("upload", "download")}
    for transfer in (slack.send_file(Route("slack", JOINED), "a.txt", b"a"), slack.download(shared(workspace, b"a"))):
        with pytest.raises(RetryLater) as raised:
            await transfer
        assert raised.value.doubtful is doubtful


def stub(file):
    return {"id": file["id"], "mode": "file_access", "file_access": "check_file_info", "user": "U1"}


async def test_a_slack_connect_file_gets_its_name_and_kind(slack, workspace, inbox, listening):
    await workspace.say("U1", "", subtype="file_share", files=[stub(workspace.file("a.png", b"png", "image/png"))])
    (file,) = (await inbox.next()).attachments
    assert (file.kind, file.name, await slack.download(file)) == ("photo", "a.png", b"png")


async def test_a_slack_connect_file_outlasts_an_outage_unless_it_is_gone(slack, workspace, inbox, listening):
    workspace.refuse_next["files.info"] = [Refusal("internal_error") for _ in range(2)]
    await workspace.say("U1", "", files=[stub(workspace.file("a.txt", b"a")), stub({"id": "FGONE"})])
    there, gone = (await inbox.next()).attachments
    assert await slack.download(there) == b"a"
    with pytest.raises(Refused, match="file_not_found"):
        await slack.download(gone)


async def test_the_sign_in_page_is_told_from_a_shared_page(slack, workspace):
    page = shared(workspace, b"<!DOCTYPE html>", "text/html")
    assert await slack.download(page) == b"<!DOCTYPE html>"
    workspace.scopes = "chat:write"
    with pytest.raises(Refused, match="files:read"):
        await slack.download(page)


@pytest.mark.parametrize(("content", "stated"), [(b"a", 11), (b"a" * 11, 1)])
async def test_a_file_over_the_limit_is_refused_whatever_size_was_stated(
    slack, workspace, monkeypatch, content, stated
):
    monkeypatch.setattr(api, "LARGEST_DOWNLOAD", 10)
    with pytest.raises(TooLarge):
        await slack.download(shared(workspace, content, size=stated))


async def test_neither_an_address_nor_a_redirect_leads_away_from_slack(make_slack, host):
    visits = []

    async def record(request):
        visits.append(request.path)
        return web.Response(text="content")

    async def redirect(request):
        raise web.HTTPFound(request.query["to"])

    elsewhere = await host([web.get("/foreign", record)])
    home = await host([web.get("/redirect", redirect), web.get("/own", record)])
    slack = make_slack(SLACK_API_URL=home)
    for url in (f"{elsewhere}/foreign", f"{home}/redirect?to={elsewhere}/foreign"):
        with pytest.raises(Refused):
            await slack.download(Attachment("document", "a", url))
    assert await slack.download(Attachment("document", "a", f"{home}/redirect?to=/own")) == b"content"
    assert visits == ["/own"]


@pytest.mark.parametrize(
    ("url", "trusted"),
    [
        ("https://files.slack.com/files-pri/a", True),
        ("https://hooks.slack.com/commands/a", True),
        ("http://files.slack.com/a", False),
        ("https://files.slack.com.example/a", False),
        ("https://files.slack.com@example.com/a", False),
        ("https://not-slack.com/a", False),
        ("https://[", False),
        ("", False),
    ],
)
def test_only_slacks_own_hosts_are_trusted(url, trusted):
    assert Api(SlackSettings()).is_slack(url) is trusted
