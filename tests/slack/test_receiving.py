import asyncio

import pytest

from bot.core.outgoing import Button, Part
from bot.core.records import Person, Route
from bot.platforms.base import Quote
from bot.platforms.slack import lookups
from tests.support.fake_slack import BOT_USER, GROUP_DM, JOINED, Refusal

CARD = Part("Pay?", buttons=(Button("Approve", "approve:7", "primary"), Button("Deny", "deny:7", "danger")))

pytestmark = pytest.mark.usefixtures("listening")


async def test_a_direct_message_has_no_thread_and_names_its_sender(workspace, inbox):
    workspace.users["U1"] = {"profile": {"display_name": "Ann"}, "locale": "zh-CN"}
    (payload,) = await workspace.say("U1", "hello")
    message = await inbox.next()
    assert (message.id, message.text, message.addressed) == (f"DU1/{payload['event']['ts']}", "hello", True)
    assert message.route == Route("slack", "DU1")
    assert message.sender == Person("slack:U1", "Ann", "zh-CN")


async def test_both_copies_of_a_mention_are_one_message_in_its_own_thread(workspace, inbox):
    payloads = await workspace.say("U1", f"<@{BOT_USER}> hello", JOINED)
    first, second = await inbox.next(), await inbox.next()
    assert first == second
    assert (first.text, first.addressed, first.quote) == ("hello", True, None)
    assert first.route == Route("slack", JOINED, payloads[0]["event"]["ts"], private=False, title="#general")


@pytest.mark.parametrize(
    ("typed", "command", "text"),
    [
        ("Stop", "stop", ""),
        (" /RESET ", "reset", ""),
        (f"<@{BOT_USER}>: stop", "stop", ""),
        (f"<@{BOT_USER}>\xa0stop", "stop", ""),
        (f"stop <@{BOT_USER}>", "stop", ""),
        ("stop the server", "", "stop the server"),
        ("use the calculator", "", "use the calculator"),
        ("/use calculator 1 +\n2", "use", "calculator 1 +\n2"),
        ("/ask reset", "reset", ""),
        ("/ask why", "ask", "why"),
        ("/etc/hosts", "", "/etc/hosts"),
    ],
)
async def test_only_a_whole_text_is_a_command(workspace, inbox, typed, command, text):
    await workspace.say("U1", typed)
    message = await inbox.next()
    assert (message.command, message.text) == (command, text)


@pytest.mark.parametrize(
    ("typed", "command", "text"),
    [
        ("is 1 &lt; 2?", "ask", "is 1 < 2?"),
        ("", "ask", ""),
        ("Reset", "reset", ""),
        ("/help", "help", ""),
        ("help me", "ask", "help me"),
        ("use calculator 1+1", "use", "calculator 1+1"),
    ],
)
async def test_ask_carries_the_other_commands_and_stays_in_the_channel(workspace, inbox, until, typed, command, text):
    envelope = await workspace.command("U1", typed)
    message = await inbox.next()
    assert (message.command, message.text, message.route.chat) == (command, text, f"slack:{JOINED}")
    assert message.id.startswith("trigger")
    await until(lambda: envelope in workspace.acked)
    assert workspace.ack_payloads[envelope] == {"response_type": "in_channel"}


@pytest.mark.parametrize(("channel", "private"), [("DU1", True), ("DTWOPEOPLE", False)])
async def test_ask_is_private_only_in_the_bots_own_direct_message(workspace, inbox, channel, private):
    await workspace.command("U1", "hello", channel)
    assert (await inbox.next()).route.private is private


@pytest.mark.parametrize(
    ("sent", "read"),
    [
        ("a &lt;b&gt; &amp;&amp; &amp;lt;", "a <b> && &lt;"),
        ("<https://example.com/?a=1&amp;b=2>", "https://example.com/?a=1&b=2"),
        ("<http://example.com|example.com> <mailto:a@example.com|a@example.com>", "example.com a@example.com"),
        ("<https://example.com|the docs>", "the docs (https://example.com)"),
        ("<@U2> <@U3|cy> <#C1|ops> <!here> <!subteam^S1|@devs>", "@R&D <2> @cy #ops @here @devs"),
        (f"&lt;@{BOT_USER}&gt;", f"<@{BOT_USER}>"),
    ],
)
async def test_text_reads_as_its_writer_saw_it(workspace, inbox, sent, read):
    workspace.users["U2"] = {"real_name": "R&D <2>"}
    await workspace.say("U1", sent)
    assert (await inbox.next()).text == read


async def test_bots_edits_and_channel_talk_are_acknowledged_and_dropped(workspace, inbox, until):
    await workspace.say("U2", "beep", bot_id="B2")
    await workspace.say(BOT_USER, "my own")
    await workspace.say("U1", "", subtype="message_changed")
    await workspace.say("U1", f"<@{BOT_USER}> edited", JOINED, edited={"ts": "1.1"})
    await workspace.say("U1", "lunch?", JOINED)
    await workspace.deliver({"type": "event_callback", "event": {"type": "app_home_opened", "channel": "DU1"}})
    await until(lambda: len(workspace.acked) == 7)
    assert inbox.events == []


async def test_a_reply_to_a_card_quotes_it_and_is_no_command(slack, workspace, inbox):
    ref = await slack.send(Route("slack", JOINED), CARD)
    await workspace.say("U1", "stop", JOINED, thread_ts=workspace.card("Pay").ts)
    message = await inbox.next()
    assert (message.addressed, message.command, message.text, message.quote) == (
        False,
        "",
        "stop",
        Quote(ref),
    )


async def test_a_mention_in_a_group_direct_message_is_answered_in_a_thread(workspace, inbox):
    (payload,) = await workspace.say("U1", f"<@{BOT_USER}> hello", GROUP_DM)
    message = await inbox.next()
    assert (message.addressed, message.route) == (True, Route("slack", GROUP_DM, payload["event"]["ts"], private=False))


async def test_a_mention_that_an_edit_adds_counts_for_an_hour(workspace, inbox):
    for text, seconds in (("old", 4000), ("new", 60)):
        event = workspace.remember(JOINED, type="app_mention", user="U1", text=f"<@{BOT_USER}> {text}")
        edited = {"edited": {"user": "U1", "ts": str(float(event["ts"]) + seconds)}}
        await workspace.deliver({"type": "event_callback", "event": event | edited})
    message = await inbox.next()
    assert (message.text, message.id) == ("new", f"{JOINED}/{event['ts']}")


async def test_a_subtype_that_we_do_not_know_counts_if_a_person_typed_it(workspace, inbox):
    await workspace.say("U1", "pinned a message", subtype="pinned_item")
    await workspace.say("U1", "typed", subtype="next_years", client_msg_id="5f1c")
    assert (await inbox.next()).text == "typed"


async def test_a_slow_name_keeps_the_order_of_its_chat_and_holds_up_no_other(workspace, inbox):
    await workspace.say("UKNOWN", "warm up")
    await inbox.next()
    workspace.held["users.info"] = released = asyncio.Event()
    await workspace.say("UNEW", "first", JOINED, thread_ts="1.1")
    await workspace.say("UKNOWN", "second", JOINED, thread_ts="1.1")
    await workspace.say("UKNOWN", "elsewhere")
    assert (await inbox.next()).text == "elsewhere"
    released.set()
    assert [(await inbox.next()).text for _ in range(2)] == ["first", "second"]


async def test_the_id_stands_in_for_a_name_that_does_not_come(workspace, inbox, monkeypatch):
    monkeypatch.setattr(lookups, "LOOKUP_SECONDS", 0.01)
    workspace.held["users.info"] = asyncio.Event()
    await workspace.say("U1", "hello")
    assert (await inbox.next()).sender == Person("slack:U1", "U1")


async def test_a_name_is_asked_for_again_after_an_outage_and_then_kept(workspace, inbox):
    workspace.users["U1"] = {"real_name": "Ann"}
    workspace.refuse_next["users.info"] = [Refusal("ratelimited", status=429)]
    for name in ("U1", "Ann", "Ann"):
        await workspace.say("U1", "hello")
        assert (await inbox.next()).sender.name == name
    assert [method for method, _ in workspace.calls].count("users.info") == 2


async def test_files_become_attachments(workspace, inbox):
    files = [
        workspace.file("a.csv", b"1,2"),
        workspace.file("b.png", b"png", "image/png"),
        workspace.file("c.m4a", b"m4a", "audio/mp4", subtype="slack_audio"),
        workspace.file("d", b"", is_external=True),
    ]
    await workspace.say("U1", "", subtype="file_share", files=files)
    assert [(a.kind, a.name, a.size) for a in (await inbox.next()).attachments] == [
        ("document", "a.csv", 3),
        ("photo", "b.png", 3),
        ("voice", "c.m4a", 3),
        ("unsupported", "d", 0),
    ]


async def test_words_about_a_press_go_to_the_presser_alone(slack, workspace, inbox, until):
    route = Route("slack", JOINED, "1.1", private=False)
    await slack.send(route, CARD)
    card = workspace.card("Pay")
    await workspace.press("U1", card, card.button("deny"))
    press = await inbox.next()
    assert (press.data, press.sender.account, press.route) == ("deny:7", "slack:U1", route)

    inbox.words = "Not yours."
    await workspace.press("U2", card, card.button("approve"))
    await until(lambda: "Not yours." in workspace.text(JOINED))
    whispers = [(sent["user"], sent["thread_ts"]) for method, sent in workspace.calls if method == "chat.postEphemeral"]
    assert whispers == [("U2", "1.1")]
    assert workspace.card("Pay") is card


async def test_a_card_with_replies_still_belongs_to_its_channel(slack, workspace, inbox):
    await slack.send(Route("slack", JOINED), CARD)
    card = workspace.card("Pay")
    card.thread = card.ts
    await workspace.press("U1", card, card.button("approve"))
    assert (await inbox.next()).route.thread == ""
