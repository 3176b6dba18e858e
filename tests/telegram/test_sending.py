import socket
import traceback
from dataclasses import replace

import pytest
from aiohttp import web

from bot.core.outgoing import Button, Part
from bot.core.records import Attachment, Route
from bot.platforms.base import Finding, Refused, RetryLater, TooLarge
from bot.platforms.telegram.checks import check
from tests.support.fake_telegram import TOKEN, ProxyPage, Refusal
from tools._host import SettingError

CHAT = Route("telegram", "1")
TOPIC = Route("telegram", "-1001", "7", private=False)


def marked(message):
    units = message.text.encode("utf-16-le")
    return [
        (e["type"], units[2 * e["offset"] : 2 * (e["offset"] + e["length"])].decode("utf-16-le"))
        for e in message.entities
    ]


def holds_the_token(error):
    return TOKEN.partition(":")[2].lower() in "".join(traceback.format_exception(error)).lower()


async def test_a_card_is_sent_edited_and_deleted(server, telegram):
    buttons = (Button("Approve", "approve:a", "primary"), Button("Deny", "deny:a", "danger"))
    ref = await telegram.send(TOPIC, Part("Pay *Ann*?", buttons=buttons))
    [card] = server.seen(-1001)
    assert (ref, card.thread, card.text) == (f"-1001/{card.id}", 7, "Pay *Ann*?")
    assert card.buttons == {"Approve": "approve:a", "Deny": "deny:a"}
    for _ in range(2):
        await telegram.edit(ref, Part("Approved"))
    assert (card.text, card.buttons) == ("Approved", {})
    for _ in range(2):
        await telegram.delete(ref)
    assert server.messages == {}


async def test_links_get_no_preview_and_a_transient_part_is_silent(server, telegram):
    ref = await telegram.send(CHAT, Part("https://example.com", transient=True))
    await telegram.edit(ref, Part("https://example.org"))
    await telegram.send(CHAT, Part("done"))
    assert [arguments["link_preview_options"] for _, arguments in server.calls] == [{"is_disabled": True}] * 3
    assert [arguments.get("disable_notification") for _, arguments in server.calls] == [True, None, None]


async def test_formatting_lands_on_the_right_characters_after_emoji(server, telegram):
    await telegram.send(CHAT, *telegram.render("😀 **a😀b** then `c`"))
    await telegram.send(CHAT, Part("😀 to:\n@ann😀\nx.com end", verbatim=(6, 17)))
    assert [marked(message) for message in server.seen(1)] == [
        [("bold", "a😀b"), ("code", "c")],
        [("pre", "@ann😀\nx.com")],
    ]


async def test_a_name_in_the_text_pings_nobody(server, telegram):
    text = "Ask @alice or ann@example.com about /ask@some_bot"
    await telegram.send(CHAT, Part(text))
    await telegram.send(CHAT, *telegram.render(text))
    assert [(message.text, marked(message)) for message in server.seen(1)] == [(text, [("code", "@alice")])] * 2


async def test_half_an_emoji_does_not_lose_the_message(server, telegram):
    await telegram.send(CHAT, *telegram.render("cut \ud83d **here**"))
    assert (server.text(1), marked(server.seen(1)[0])) == ("cut ? here", [("bold", "here")])


async def test_typing_and_files_stay_in_their_topic(server, telegram):
    await telegram.show_typing(TOPIC)
    await telegram.send_file(TOPIC, '销售 "Q1"\r\n.csv', b"a,b")
    assert [arguments["message_thread_id"] for _, arguments in server.calls] == [7, 7]
    assert (server.calls[1][1]["document"].filename, server.seen(-1001)[0].attachment) == ("销售 _Q1___.csv", b"a,b")


async def test_a_send_follows_a_migrated_group_but_an_edit_does_not(server, telegram):
    group = Route("telegram", "-5", private=False)
    old = await telegram.send(group, Part("before"))
    server.migrated[-5] = -1001
    assert (await telegram.send(group, Part("after"))).startswith("-1001/")
    await telegram.send_file(group, "a.txt", b"a")
    assert [(message.text, message.attachment) for message in server.seen(-1001)] == [("after", b""), ("", b"a")]
    with pytest.raises(Refused):
        await telegram.edit(old, Part("changed"))


async def test_a_group_answer_quotes_its_question_if_that_is_still_there(server, telegram, heard):
    asked = server.say(1, "/ask why", -5)["message"]["message_id"]
    [question] = await heard()
    await telegram.send(question.route, Part("preview", transient=True))
    await telegram.send(question.route, Part("answer"))
    await telegram.send_file(question.route, "a.txt", b"a")
    await telegram.send(replace(question.route, room="1"), Part("in private"))
    server.migrated[-5] = -1001
    await telegram.send(question.route, Part("moved"))
    server.migrated, server.deleted = {}, {asked}
    await telegram.send(question.route, Part("deleted"))
    assert [message.reply_to for message in server.messages.values()] == [None, asked, asked, None, None, None]


@pytest.mark.parametrize(
    ("status", "reason", "kind"),
    [
        (400, "Bad Request: message thread not found", Refused),
        (400, "Bad Request: SOMETHING_NEW", RetryLater),
        (403, "Forbidden: bot was blocked by the user", Refused),
        (413, "Request Entity Too Large", TooLarge),
        (401, "Unauthorized", RetryLater),
        (404, "Not Found", RetryLater),
        (429, "Too Many Requests", RetryLater),
        (500, "Internal Server Error", RetryLater),
    ],
)
async def test_a_failure_is_either_final_or_worth_another_try(server, telegram, status, reason, kind):
    server.refuse_next["sendMessage"] = [Refusal(status, f"{reason} /bot{TOKEN}", fault=False)]
    with pytest.raises(kind) as caught:
        await telegram.send(CHAT, Part("hello"))
    assert not holds_the_token(caught.value)
    assert len(server.calls) == 1


@pytest.mark.filterwarnings("ignore::telegram.warnings.PTBDeprecationWarning")
async def test_flood_control_says_how_long_to_wait(server, telegram):
    server.refuse_next["sendMessage"] = [Refusal(429, "Too Many Requests", fault=False, retry_after=5)]
    with pytest.raises(RetryLater) as caught:
        await telegram.send(CHAT, Part("hello"))
    assert caught.value.seconds == 5


@pytest.mark.parametrize("status", [200, 307, 400, 401, 403, 404, 502])
async def test_a_proxys_page_is_an_outage_and_leaks_nothing(connect, host, caplog, status):
    async def page(request):
        return web.Response(status=status, text=f"<html>{request.path}</html>", headers={"Location": request.path})

    telegram = connect(telegram_api_url=await host([web.post("/{path:.*}", page)]))
    with pytest.raises(RetryLater) as caught:
        await telegram.send(CHAT, Part("hello"))
    assert not holds_the_token(caught.value)
    assert not [record for record in caplog.records if record.name.startswith("telegram")]


async def test_a_proxys_refusal_counts_against_a_message_only_while_others_get_through(server, telegram):
    server.refuse_next["sendMessage"] = [ProxyPage(403)] * 2
    await telegram.show_typing(CHAT)
    for doubtful in (True, False):
        with pytest.raises(RetryLater) as caught:
            await telegram.send(CHAT, Part("hello"))
        assert caught.value.doubtful is doubtful


async def test_a_refused_connection_is_an_outage(connect):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with pytest.raises(RetryLater):
            await connect(telegram_api_url=f"http://127.0.0.1:{closed.getsockname()[1]}").show_typing(CHAT)


@pytest.mark.parametrize("scheme", ["http://", ""])
async def test_the_proxy_in_the_environment_is_used(server, settings, connect, monkeypatch, scheme):
    monkeypatch.setenv("http_proxy", settings.telegram_api_url.replace("http://", scheme))
    monkeypatch.setenv("no_proxy", "")
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        await connect(telegram_api_url=f"http://127.0.0.1:{closed.getsockname()[1]}").send(CHAT, Part("hello"))
    assert server.text(1) == "hello"


async def test_a_socks_proxy_is_named_without_its_password(settings, connect, monkeypatch):
    monkeypatch.setenv("http_proxy", "socks5://me:hunter2@127.0.0.1:1")
    monkeypatch.setenv("no_proxy", "")
    with pytest.raises(SettingError, match=r"^HTTP_PROXY: .*SOCKS") as caught:
        connect()
    assert "hunter2" not in str(caught.value)
    assert await check(settings, {}) == [Finding("failure", str(caught.value))]


@pytest.mark.parametrize(("status", "meaning"), [(429, RetryLater), (502, RetryLater), (403, Refused)])
async def test_an_error_keeps_its_meaning_through_a_relay_that_loses_the_status(server, telegram, status, meaning):
    class Relayed(Refusal):
        def response(self):
            return web.json_response(body=super().response().body)

    server.refuse_next["sendMessage"] = [Relayed(status, "No", fault=False)]
    with pytest.raises(meaning):
        await telegram.send(CHAT, Part("hello"))


async def test_a_local_servers_file_is_read_from_its_folder_or_else_fetched(server, telegram, tmp_path):
    server.file_folder = str(tmp_path)
    file = Attachment("document", "a", server.store(b"http")["file_id"])
    assert await telegram.download(file) == b"http"
    (tmp_path / TOKEN).mkdir()
    (tmp_path / TOKEN / file.handle).write_bytes(b"disk")
    assert await telegram.download(file) == b"disk"
    with pytest.raises(TooLarge):
        await telegram.download(Attachment("document", "a", server.store(bytes(21 << 20))["file_id"]))


async def test_a_proxys_page_is_not_taken_for_the_file(server, telegram):
    server.refuse_next["file"] = [ProxyPage(200)]
    with pytest.raises(RetryLater):
        await telegram.download(Attachment("document", "a", server.store(b"a")["file_id"]))


async def test_a_file_is_downloaded(server, telegram):
    assert await telegram.download(Attachment("document", "a", server.store(b"\x00\xff")["file_id"])) == b"\x00\xff"


async def test_a_file_that_is_gone_is_refused(server, telegram):
    handle = server.store(b"a")["file_id"]
    server.refuse_next["file"] = [Refusal(404, "Not Found", fault=False)]
    with pytest.raises(Refused, match="not found"):
        await telegram.download(Attachment("document", "a", handle))


async def test_a_file_over_the_limit_is_too_large_whether_or_not_its_size_is_known(server, telegram):
    with pytest.raises(TooLarge):
        await telegram.download(Attachment("document", "a", "f", size=25 << 20))
    with pytest.raises(TooLarge):
        await telegram.send_file(CHAT, "a", bytes(51 << 20))
    assert server.calls == []
    with pytest.raises(TooLarge):
        await telegram.download(Attachment("document", "a", server.store(bytes(25 << 20))["file_id"]))
