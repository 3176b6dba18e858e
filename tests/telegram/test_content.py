"""What a message holds reaches the model, and only what its sender typed counts as their own words."""

import pytest

from bot.core.records import Attachment
from bot.platforms.base import Quote
from tests.support.fake_telegram import chat_of, user_of, utf16

FILE = {"file_id": "f", "file_unique_id": "u", "file_size": 9}
PLACE = {"latitude": 38.7, "longitude": -9.1}
CHANNEL = {"id": -9, "type": "channel", "title": "News"}
FROM_USER2 = {"type": "user", "date": 1, "sender_user": user_of(2)}
POLL = {
    "id": "1",
    "question": "Lunch?",
    "options": [{"persistent_id": "a", "text": "Soup", "voter_count": 0}, {"persistent_id": "b", "text": "Fish"}],
}
CHECKLIST = {"title": "Move", "tasks": [{"id": 1, "text": "Pack", "completion_date": 86400}, {"id": 2, "text": "Go"}]}


def entity(kind, text, part, **more):
    return {"type": kind, "offset": utf16(text[: text.index(part)]), "length": utf16(part)} | more


def earlier(**fields):
    return {"message_id": 7, "date": 1, "chat": chat_of(1), "from": user_of(2)} | fields


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"poll": POLL}, ["question: Lunch?", "text: Soup", "voter count: 0", "text: Fish"]),
        ({"checklist": CHECKLIST}, ["title: Move", "text: Pack", "completion date: 1970-01-02", "text: Go"]),
        ({"contact": {"phone_number": "+15550100", "first_name": "Ann", "user_id": 77}}, ["+15550100", "Ann", "77"]),
        ({"location": {"latitude": 0, "longitude": -9.1}}, ["latitude: 0", "longitude: -9.1"]),
        ({"venue": {"location": PLACE, "title": "Depot", "address": "Pier 4"}, "location": PLACE}, ["Pier 4", "38.7"]),
        ({"sticker": FILE | {"emoji": "👍"}}, ["sticker: 👍"]),
        ({"dice": {"emoji": "🎲", "value": 4}}, ["value: 4"]),
        ({"invoice": {"title": "Fee", "currency": "EUR", "total_amount": 950}}, ["EUR", "total in minor units: 950"]),
    ],
)
async def test_other_content_is_read_whether_sent_forwarded_or_replied_to(server, heard, fields, expected):
    server.say(1, None, **fields)
    server.say(1, None, forward_origin=FROM_USER2, **fields)
    server.say(1, "this", reply_to_message=earlier(**fields))
    server.say(1, "that", external_reply={"origin": FROM_USER2} | fields)
    messages = await heard()
    quotes = [message.quote or message.context[0] for message in messages]
    assert [(quote.kind, quote.author) for quote in quotes] == [
        ("attachment", "User1"),
        ("forward", "User2"),
        ("reply", "User2"),
        ("reply", "User2"),
    ]
    assert [[quote.text.count(piece) for piece in expected] for quote in quotes] == [[1] * len(expected)] * 4
    assert [message.own_words or message.text for message in messages] == ["", "", "this", "that"]


@pytest.mark.parametrize(
    ("origin", "author"),
    [
        (FROM_USER2, "User2"),
        ({"type": "hidden_user", "sender_user_name": "Ann"}, "Ann"),
        ({"type": "chat", "sender_chat": chat_of(-5)}, "Team"),
        ({"type": "channel", "chat": CHANNEL, "author_signature": "Ann"}, "Ann in News"),
    ],
)
async def test_a_forward_is_its_authors_words_and_no_command(server, heard, origin, author):
    server.say(1, "/forget", forward_origin=origin)
    [message] = await heard()
    assert (message.command, message.text) == ("", "")
    assert message.context == (Quote(author=author, text="/forget", kind="forward"),)


async def test_what_an_inline_bot_wrote_is_not_the_senders(server, heard):
    buttons = {"inline_keyboard": [[{"text": "Pay", "url": "https://example.com/pay"}]]}
    server.say(1, "/forget", via_bot=user_of(3), reply_markup=buttons)
    [message] = await heard()
    assert (message.command, message.text, message.context[0].author) == ("", "", "User3")
    assert "https://example.com/pay" in message.context[0].text


async def test_only_a_voice_note_of_ones_own_is_ones_own_speech(server, heard):
    server.say(1, None, voice=FILE)
    server.say(1, None, voice=FILE, forward_origin=FROM_USER2)
    server.say(1, None, audio=FILE)
    counts = [(len(m.attachments), sum(len(quote.attachments) for quote in m.context)) for m in await heard()]
    assert counts == [(1, 0), (0, 1), (0, 1)]


async def test_a_links_target_and_a_quotation_are_read_but_are_not_own_words(server, heard):
    text = "😀 read this\npay ਅĀ\nnow\nnot 5 but 6"
    entities = [
        entity("text_link", text, "this", url="https://example.com/a"),
        entity("blockquote", text, "pay ਅĀ\nnow"),
        entity("strikethrough", text, "5"),
    ]
    server.say(1, text, entities=entities)
    [message] = await heard()
    assert message.text == "😀 read this (https://example.com/a)\n> pay ਅĀ\n> now\nnot ~~5~~ but 6"
    assert message.own_words.split() == ["😀", "read", "this", "not", "~~5~~", "but", "6"]


async def test_a_preview_of_a_link_that_is_not_in_the_text_is_passed_on(server, heard):
    server.say(1, "see example.com", link_preview_options={"url": "http://example.com/"})
    server.say(1, "see this", link_preview_options={"url": "http://example.com/"})
    assert [[quote.text for quote in m.context] for m in await heard()] == [[], ["link preview: http://example.com/"]]


@pytest.mark.parametrize(
    ("replied", "pointer", "part"),
    [
        ({"text": "one two"}, {"quote": {"text": "two"}}, "two"),
        ({"poll": POLL}, {"reply_to_poll_option_id": "b"}, "Fish"),
        ({"checklist": CHECKLIST}, {"reply_to_checklist_task_id": 2}, "Go"),
    ],
)
async def test_a_reply_to_a_part_brings_the_whole_and_names_the_part(server, heard, replied, pointer, part):
    server.say(1, "why", reply_to_message=earlier(**replied), **pointer)
    [message] = await heard()
    assert message.quote.text.count(part) == 2
    assert message.quote.text.endswith(f"[The reply is about this part: {part}]")


async def test_replies_to_a_forward_another_chat_a_story_and_a_notice(server, heard):
    channel = {"type": "channel", "chat": CHANNEL}
    server.say(1, "a", reply_to_message=earlier(text="words", forward_origin=channel))
    server.say(1, "b", external_reply={"origin": channel, "video": FILE}, quote={"text": "a piece"})
    server.say(1, "c", reply_to_story={"chat": CHANNEL, "id": 1})
    server.say(1, "d", reply_to_message=earlier(new_chat_title="Ops"))
    assert [message.quote for message in await heard()] == [
        Quote("1/7", "News, forwarded by User2", "words"),
        Quote("", "News", "a piece", (Attachment("unsupported", "video"),)),
        Quote("", "News", "", (Attachment("unsupported", "story"),)),
        Quote("1/7", "User2", "new chat title: Ops"),
    ]


async def test_a_rich_message_reads_as_it_looks(server, heard):
    def paragraph(*text):
        return {"type": "paragraph", "text": list(text)}

    blocks = [
        {"type": "heading", "size": 1, "text": "Takings"},
        paragraph(
            "10", {"type": "superscript", "text": "2"}, " ", {"type": "url", "text": "here", "url": "https://a.b"}
        ),
        {"type": "table", "cells": [[{"text": "Lisbon"}, {}, {"text": "7319"}]], "caption": "By branch"},
        {"type": "list", "items": [{"label": "1.", "blocks": [paragraph("Count")], "is_checked": True}]},
        {"type": "blockquote", "blocks": [paragraph("Pay me")], "credit": "Ann"},
        {"type": "details", "summary": "More", "blocks": [paragraph("Folded")]},
        {"type": "photo", "photo": [FILE | {"width": 1, "height": 1}]},
        {"type": "video", "video": FILE},
        {"type": "map", "location": PLACE},
    ]
    server.say(1, None, rich_message={"blocks": blocks})
    [message] = await heard()
    assert message.text.splitlines() == [
        *("Takings", "10^(2) here (https://a.b)", "Lisbon |  | 7319", "By branch", "1. [x] Count"),
        *("> Pay me", "> Ann", "More", "Folded"),
    ]
    assert message.own_words == "Takings\n10^(2) here\nLisbon |  | 7319\nBy branch\n1. [x] Count"
    assert [file.kind for file in message.attachments] == ["photo", "unsupported"]
    assert "38.7" in message.context[0].text
