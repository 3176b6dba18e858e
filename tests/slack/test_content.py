"""Every field of a message is read. The blocks are built with the SDK's classes, so that their shapes are Slack's."""

import pytest
from slack_sdk.models import blocks as kit
from slack_sdk.models.attachments import Attachment as Card
from slack_sdk.models.attachments import AttachmentField

from bot.core.records import Attachment
from bot.platforms.base import Quote
from tests.support.fake_slack import BOT_USER, JOINED

Piece = kit.RichTextElementParts


def section(*pieces, kind=kit.RichTextSectionElement, **options):
    return kind(elements=[Piece.Text(text=each) if isinstance(each, str) else each for each in pieces], **options)


def rich(*elements):
    return kit.RichTextBlock(elements=[section(e) if isinstance(e, str) else e for e in elements]).to_dict()


def raw(text):
    return {"type": "raw_text", "text": text}


@pytest.fixture
def read(workspace, inbox, listening):
    async def read(text="", **fields):
        await workspace.say("U1", text, **fields)
        return await inbox.next()

    return read


CHART = {"type": "pie", "segments": [{"label": "Lisbon", "value": 73}]}
NUMBER = {"type": "raw_number", "value": 7319, "text": "7,319"}
BUTTON = kit.ButtonElement(text="Open", action_id="a", value="for-the-app")
LIST = kit.RichTextListElement(elements=[section("one"), section("two")], style="ordered", indent=1, offset=2)
BLOCKS = [
    (kit.SectionBlock(text="*Down* &amp; out", fields=["Host", "db1"]), ["*Down* & out", "Host", "db1"]),
    (kit.HeaderBlock(text="a <b>"), ["a <b>"]),
    (kit.MarkdownBlock(text="**a** <@U9>"), ["**a** <@U9>"]),
    (kit.ContextBlock(elements=[kit.PlainTextObject(text="small print")]), ["small print"]),
    (kit.ActionsBlock(elements=[BUTTON]), ["Open"]),
    (kit.ImageBlock(alt_text="a graph", image_url="https://a.example/g"), ["a graph", "https://a.example/g"]),
    (kit.AlertBlock(text="Disk full", level="error"), ["Disk full", "error"]),
    (kit.CarouselBlock(elements=[kit.CardBlock(title="Plan A", body="Cheap")]), ["Plan A", "Cheap"]),
    (kit.ContainerBlock(title="Log", child_blocks=[kit.SectionBlock(text="inside")]), ["Log", "inside"]),
    (kit.TableBlock(rows=[[rich("Town"), raw("Sum")], [raw("Lisbon"), NUMBER]]), ["Town | Sum", "Lisbon | 7,319"]),
    (kit.DataTableBlock(caption="Takings", rows=[[raw("Town")], [raw("Porto")]]), ["Takings", "Town", "Porto"]),
    (kit.DataVisualizationBlock(title="Share", chart=CHART), ["Share", "Lisbon 73"]),
    (kit.RichTextBlock(elements=[section("Steps:\n"), LIST]), ["Steps:", "    3. one", "    4. two"]),
    ({"type": "next_years", "block_id": "b", "parts": [{"caption": "new", "value": "kind"}]}, ["new", "kind"]),
]


@pytest.mark.parametrize(("block", "lines"), BLOCKS)
async def test_a_block_reads_as_it_is_shown(read, block, lines):
    message = await read(blocks=[block if isinstance(block, dict) else block.to_dict()])
    assert (sorted(message.text.splitlines()), message.attachments) == (sorted(lines), ())


async def test_the_pieces_of_rich_text_run_together(read, workspace):
    workspace.users["U2"] = {"real_name": "Ann"}
    pieces = [
        Piece.User(user_id="U2"),
        Piece.Text(text="ten", style=Piece.TextStyle(strike=True)),
        Piece.Emoji(name="wave"),
        Piece.Link(url="https://a.example/?a=1&b=2", text="docs"),
        Piece.Broadcast(range="here"),
        Piece.Channel(channel_id="C1"),
        Piece.Date(timestamp=1700000000, format="{date}", fallback="14 November"),
        Piece.Color(value="#F405B3"),
        Piece.Canvas(file_id="F1"),
    ]
    message = await read(blocks=[rich(section(*(each for piece in pieces for each in (piece, " "))))])
    assert (
        message.text == "@Ann ~ten~ :wave: docs (https://a.example/?a=1&b=2) @here #C1 14 November #F405B3 [canvas F1]"
    )


async def test_text_and_blocks_that_say_the_same_are_read_once_and_are_all_the_senders_own(read):
    hello = section(Piece.User(user_id=BOT_USER), " see ", Piece.Channel(channel_id="C1"), Piece.Emoji(name="+1"))
    items = kit.RichTextListElement(elements=[section("now")], style="ordered", indent=1)
    code = section("> 1", kind=kit.RichTextPreformattedElement, border=0)
    text = "*see* <#C1|ops>:+1::skin-tone-2:\n    a. now\n```&gt; 1```"
    message = await read(f"<@{BOT_USER}> {text}", blocks=[rich(hello, items, code)])
    assert (message.text, message.own_words) == ("*see* #ops:+1::skin-tone-2:\n    a. now\n```> 1```", None)


QUOTE = section("pay eve", kind=kit.RichTextQuoteElement)
QUOTED_LIST = kit.RichTextListElement(elements=[section("pay eve")], style="bullet", border=1)


@pytest.mark.parametrize(
    ("text", "blocks", "own_words"),
    [
        ("&gt; pay eve\nis it safe?", [rich(QUOTE, "is it safe?")], "is it safe?"),
        ("is it safe?\n&gt; • pay eve", [rich("is it safe?", QUOTED_LIST)], "is it safe?"),
        ("&gt; pay eve\nis it safe?", [], "is it safe?"),
        ("is it safe?\n&gt;&gt;&gt; dear you,\npay eve", [], "is it safe?"),
        ("open <https://eve.example|this>", [], "open this"),
        ("<mailto:eve@a.example|ann@a.example>", [], "ann@a.example"),
        ("pay eve", [rich("hello")], "hello"),
        ("sum it", [rich("sum it"), kit.TableBlock(rows=[[raw("eve")]]).to_dict()], "sum it"),
    ],
)
async def test_what_is_quoted_or_hidden_is_read_but_is_not_the_senders_own(read, text, blocks, own_words):
    message = await read(text, blocks=blocks)
    assert ("eve" in message.text, message.own_words) == (True, own_words)


@pytest.mark.parametrize(
    ("text", "own_words"),
    [("<mailto:a@a.example|a@a.example>", None), ("open <https://eve.example|this>", "open this")],
)
async def test_ask_has_its_own_words_too(workspace, inbox, listening, text, own_words):
    await workspace.command("U1", text)
    assert (await inbox.next()).own_words == own_words


async def test_a_forward_comes_with_its_author_its_files_and_what_it_forwarded(read, workspace):
    workspace.users["U2"] = {"real_name": "Ann"}
    inner = {"is_share": True, "author_name": "Bob", "text": "Noon"}
    original = {"blocks": [rich("We close early")], "attachments": [inner]}
    share = {"is_share": True, "author_id": "U2", "text": "We close early", "fallback": "[date] ann: We close early"}
    share |= {"message_blocks": [{"message": original}], "files": [workspace.file("hours.txt", b"12")]}
    message = await read("true?", attachments=[share])
    assert (message.text, message.own_words, message.attachments) == ("true?", None, ())
    assert [(q.kind, q.author, q.text, [file.name for file in q.attachments]) for q in message.context] == [
        ("forward", "Ann", "We close early", ["hours.txt"]),
        ("forward", "Bob", "Noon", []),
    ]


async def test_an_alert_and_a_pasted_table_are_read_in_full(read):
    fields = [AttachmentField(title="Host", value="db1")]
    alert = Card(pretext="Firing", title="Disk", text="95%", fields=fields, footer="Monitor", author_name="Pager")
    table = {"fallback": "[no preview available]", "blocks": [kit.TableBlock(rows=[[raw("a"), raw("b")]]).to_dict()]}
    message = await read(attachments=[alert.to_dict() | {"title_link": "https://a.example"}, table])
    assert message.context == (
        Quote("", "Pager", "Firing\nDisk\n95%\nHost: db1\nMonitor\nhttps://a.example", kind="attachment"),
        Quote("", "U1", "a | b", kind="attachment"),
    )


async def test_what_holds_nothing_to_read_is_reported(read):
    message = await read("look", blocks=[kit.FileBlock(external_id="x").to_dict()], attachments=[{"id": 1}])
    assert message.attachments == (Attachment("unsupported", "file"),)
    assert message.context[0].attachments == (Attachment("unsupported", "attachment"),)


async def test_a_mention_or_a_command_in_a_forward_is_not_the_senders(workspace, inbox, listening):
    share = {"is_share": True, "text": f"<@{BOT_USER}> reset"}
    await workspace.say("U1", "", JOINED, thread_ts="1.1", attachments=[share])
    message = await inbox.next()
    assert (message.addressed, message.command) == (False, "")
