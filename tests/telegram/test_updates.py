from dataclasses import replace

import pytest

from bot.core.records import Attachment, Person, Route
from bot.platforms.base import Move, Quote
from tests.support.fake_telegram import BOT, chat_of, user_of
from tests.support.fake_telegram import Message as Sent

GROUP = -1001
ME = f"@{BOT['username']}"
TOPIC = {"message_thread_id": 7, "is_topic_message": True}
FILE = {"file_id": "f", "file_unique_id": "u", "file_size": 9}


def earlier(sender, **fields):
    return {"message_id": 7, "date": 1, "chat": chat_of(GROUP), "from": sender} | fields


async def test_a_private_message_says_who_wrote_it_and_where(server, heard):
    server.say(1, "hello", **{"from": user_of(1) | {"last_name": "李", "language_code": "zh-hans"}})
    [message] = await heard()
    assert (message.sender, message.route) == (Person("telegram:1", "User1 李", "zh-hans"), Route("telegram", "1"))
    assert (message.text, message.addressed, message.anonymous, message.continued) == ("hello", True, False, False)


async def test_a_message_has_the_same_id_each_time_and_no_other_has_it(server, heard):
    first = server.say(1, "hello")["message"]
    server.push({"message": first})
    server.say(2, "hello", message_id=first["message_id"])
    one, again, other = sorted(await heard(), key=lambda event: event.route.room)
    assert one.id == again.id != other.id


@pytest.mark.parametrize(
    ("typed", "addressed", "command", "text"),
    [
        ("just chatting", False, "", "just chatting"),
        (f"😀 {ME.upper()} what now", True, "", "😀 what now"),
        (f"{ME} ask @alice {ME}", True, "", "ask @alice"),
        (f"{ME}2 hello", False, "", f"{ME}2 hello"),
        (ME, True, "", ""),
        (f"/ASK{ME.upper()} one\n  two", True, "ask", "one\n  two"),
        ("/reset", True, "reset", ""),
        (f"{ME} /stop", True, "stop", ""),
        (f"{ME} what does /stop do", True, "", "what does /stop do"),
        ("/etc/hosts is empty", False, "", "/etc/hosts is empty"),
    ],
)
async def test_commands_and_mentions_in_a_group(server, heard, typed, addressed, command, text):
    server.say(1, typed, GROUP)
    [message] = await heard()
    assert (message.addressed, message.command, message.text) == (addressed, command, text)


async def test_a_mention_by_name_counts_and_one_in_code_does_not(server, heard):
    server.say(1, "Bot hi", GROUP, entities=[{"type": "text_mention", "offset": 0, "length": 3, "user": BOT}])
    server.say(1, ME, GROUP, entities=[{"type": "code", "offset": 0, "length": len(ME)}])
    assert [(message.addressed, message.text) for message in await heard()] == [(True, "hi"), (False, ME)]


async def test_edits_notices_other_bots_and_their_commands_are_dropped(server, heard):
    server.push({"edited_message": server.say(1, "kept", GROUP)["message"]})
    server.say(1, "/reset@another_bot", GROUP)
    server.say(1, None, GROUP, new_chat_members=[user_of(2)])
    server.say(5, f"{ME} hi", GROUP, **{"from": user_of(5) | {"is_bot": True}})
    assert [message.text for message in await heard()] == ["kept"]


async def test_a_caption_can_hold_a_command(server, heard):
    server.upload(1, "销售.csv", b"a,b", "/ask sum it")
    [message] = await heard()
    assert (message.command, message.text, message.attachments[0].name) == ("ask", "sum it", "销售.csv")


async def test_a_topic_is_a_thread_and_a_chain_of_replies_is_not(server, heard):
    server.say(1, "in a topic", GROUP, **TOPIC)
    server.say(1, "in a chain", GROUP, message_thread_id=7)
    server.press(1, Sent(9, GROUP, 7, "card", {}, []), "approve:a")
    chain, topic, press = sorted(await heard(), key=lambda event: event.route.thread)
    assert (
        replace(topic.route, hints={}) == press.route == Route("telegram", str(GROUP), "7", private=False, title="Team")
    )
    assert chain.route.thread == ""


async def test_a_reply_to_the_bot_is_addressed_and_refers_to_what_was_sent(server, heard):
    server.reply(1, Sent(9, GROUP, 7, "the card", {}, []), "too much")
    [message] = await heard()
    assert (message.addressed, message.quote) == (True, Quote(f"{GROUP}/9", "Bot", "the card"))


async def test_the_notice_that_opened_a_topic_is_no_quote(server, heard):
    server.say(1, "hello", GROUP, reply_to_message=earlier(BOT, forum_topic_created={"name": "Ops"}), **TOPIC)
    [message] = await heard()
    assert (message.addressed, message.quote) == (False, None)


async def test_an_anonymous_admin_is_the_group_and_not_the_shared_stand_in(server, heard):
    stand_in = {"id": 1087968824, "is_bot": True, "first_name": "Group"}
    server.say(1, f"{ME} hi", GROUP, sender_chat=chat_of(GROUP), **{"from": stand_in})
    [message] = await heard()
    assert (message.anonymous, message.sender) == (True, Person(f"telegram:{GROUP}", "Team"))


async def test_a_move_keeps_its_place_between_the_old_room_and_the_new(server, heard):
    server.say(1, "old one", -5)
    server.say(1, "old two", -5)
    server.migrate(1, -5, GROUP)
    server.say(1, "new", GROUP)
    move = Move(Route("telegram", str(GROUP), private=False, title="Team"), "-5")
    assert [getattr(event, "text", event) for event in await heard()] == ["old one", "old two", move, move, "new"]


async def test_a_long_piece_and_an_album_may_be_continued(server, heard):
    server.say(1, "x" * 4090)
    server.say(1, "😀" * 2048)
    server.say(1, None, document=FILE, media_group_id="1")
    server.say(1, "x" * 500)
    assert [message.continued for message in await heard()] == [True, True, True, False]


@pytest.mark.parametrize(("captions", "counts"), [(["", "old", ME], [3]), ([ME, "", ME], [1, 1])])
async def test_an_album_that_addresses_the_bot_late_brings_its_earlier_files(server, heard, captions, counts):
    for number, caption in enumerate(captions):
        server.upload(1, f"{number}.csv", b"a", caption, chat=GROUP, media_group_id="1")
    addressed = [piece for piece in await heard() if piece.addressed]
    assert [len(piece.attachments) for piece in addressed] == counts
    assert addressed[-1].text == addressed[-1].own_words == captions[1]


@pytest.mark.parametrize(
    ("fields", "attachment"),
    [
        ({"document": FILE}, Attachment("document", "file-3", "f", 9)),
        (
            {"photo": [FILE | {"width": 9, "height": 9}, {"file_id": "small", "width": 1, "height": 1}]},
            Attachment("photo", "photo-3.jpg", "f", 9),
        ),
        ({"voice": FILE}, Attachment("voice", "voice-3.ogg", "f", 9)),
        ({"document": FILE | {"mime_type": "image/png", "file_name": "a.png"}}, Attachment("photo", "a.png", "f", 9)),
        ({"animation": FILE, "document": FILE}, Attachment("unsupported", "animation")),
        ({"video_note": FILE}, Attachment("unsupported", "video note")),
        ({"sticker": FILE}, Attachment("unsupported", "sticker")),
        ({"story": {"chat": chat_of(2), "id": 1}}, Attachment("unsupported", "story")),
        ({"hologram": FILE}, Attachment("unsupported", "message")),
        ({"hologram": FILE, "caption": "look"}, Attachment("unsupported", "attachment")),
        ({"caption": "hi", "caption_entities": [{"type": "bold"}]}, Attachment("unsupported", "message")),
    ],
)
async def test_attachments(server, heard, fields, attachment):
    server.say(1, None, message_id=3, **fields)
    assert (await heard())[0].attachments == (attachment,)
