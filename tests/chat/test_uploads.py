"""Files, photos and voice, in and out."""

import pytest

from bot.agent.uploads import safe_name
from tests.support.fake_model import Failure, transcript
from tests.support.fake_telegram import Refusal
from tests.support.sqlite_only import sqlite_only  # noqa: F401
from tests.support.stage import SLACK_USER, USER

DM = f"D{SLACK_USER}"
JPEG = b"\xff\xd8\xff\xe0" + b"\0" * 20


def send_photo(bot, caption, **extra):
    bot.telegram.say(USER, None, photo=[bot.telegram.store(JPEG) | {"width": 1, "height": 1}], caption=caption, **extra)


def send_voice(bot, words):
    bot.telegram.say(USER, None, voice=bot.telegram.store(words.encode()) | {"duration": 1})


async def test_an_upload_can_be_read_and_never_replaces_another(bot):
    for content, name in ((b"first", "a.txt"), (b"second", "a-2.txt")):
        question = bot.model.question([("read_file", {"path": name})])
        bot.telegram.upload(USER, "a.txt", content, question.text)
        await bot.sees(USER, question.answer)
        assert f"folder as: {name}]" in transcript(bot.model.about(question)[0], "user")
        assert content.decode() in bot.results(question)[0]


async def test_a_slack_upload_can_be_read_and_given_back(both):
    question = both.model.question([("read_file", {"path": "销售.csv"})], [("send_file", {"path": "销售.csv"})])
    await both.slack.say(SLACK_USER, question.text, files=[both.slack.file("销售.csv", "城市,金额".encode())])
    await both.sees(DM, question.answer)
    assert "城市" in both.results(question)[0]
    assert [(upload.name, upload.content) for upload in both.slack.uploads] == [("销售.csv", "城市,金额".encode())]


async def test_a_chart_is_a_photo_on_telegram_and_a_file_on_slack(both):
    sales = b"Region;Amount\nNorth;1,5\n"
    chart = {"paths": ["sales.csv"], "sql": "FROM sales", "kind": "bar", "x": "Region", "y": "Amount"}
    first, second = (both.model.question([("make_chart", chart)]) for _ in range(2))
    both.telegram.upload(USER, "sales.csv", sales, first.text)
    await both.sees(USER, first.answer)
    await both.slack.say(SLACK_USER, second.text, files=[both.slack.file("sales.csv", sales)])
    await both.sees(DM, second.answer)
    (photo,) = [message.attachment for message in both.telegram.seen(USER) if message.attachment]
    assert "sendPhoto" in dict(both.telegram.calls)
    assert photo.startswith(b"\x89PNG")
    assert [upload.content for upload in both.slack.uploads] == [photo]


async def test_send_file_gives_back_only_what_is_in_the_folder(bot):
    await bot.call("write_file", path="out/report.txt", content="figures")
    await bot.call("send_file", path="out/report.txt")
    for path in ("missing.txt", "../../countersign.db", "out"):
        assert (await bot.call("send_file", path=path)).startswith("Error")
    assert [message.attachment for message in bot.telegram.seen(USER) if message.attachment] == [b"figures"]


@pytest.mark.parametrize("status", [400, 504])
async def test_a_file_that_the_platform_never_takes_is_reported_and_jams_nothing(bot, status):
    bot.telegram.refuse_next["sendDocument"] = [Refusal(status, "No", fault=False)] * 100
    await bot.call("write_file", path="a.txt", content="x")
    await bot.call("send_file", path="a.txt")
    await bot.sees(USER, "I couldn't send a.txt.")


async def test_a_file_that_is_too_big_is_explained_and_its_caption_still_answered(bot):
    bot.telegram.refuse_next["getFile"] = [Refusal(400, "Bad Request: file is too big", fault=False)]
    question = bot.model.question()
    bot.telegram.upload(USER, "huge.pdf", b"x", question.text)
    await bot.sees(USER, question.answer)
    assert "I couldn't read huge.pdf: it is too large" in bot.shown(USER)
    assert "huge.pdf came with this message but could not be read" in transcript(bot.model.requests[0])


async def test_what_cannot_be_read_at_all_is_explained_without_the_model(bot):
    send_voice(bot, "hello")
    bot.telegram.say(USER, None, video=bot.telegram.store(b"film"))
    await bot.sees(USER, "voice transcription is not set up")
    await bot.sees(USER, "I take text, documents, photos and voice messages")
    assert bot.model.requests == []


async def test_voice_is_answered_as_if_it_were_typed(stage):
    await stage.start(BOT_TRANSCRIBE_MODEL="listener")
    question = stage.model.question()
    send_voice(stage, question.text)
    await stage.sees(USER, question.answer)
    stage.model.hear = lambda audio: Failure(400, "provider words")
    send_voice(stage, "mumble")
    await stage.sees(USER, "I could not transcribe it")


async def test_an_album_is_one_turn_with_every_photo(bot):
    question = bot.model.question()
    send_photo(bot, question.text, media_group_id="1")
    send_photo(bot, "", media_group_id="1")
    await bot.sees(USER, question.answer)
    (request,) = bot.model.requests
    assert str(request).count("data:image/jpeg;base64,") == 2


async def test_a_photo_does_not_jam_a_model_that_takes_none(bot):
    bot.model.override = lambda request: (
        Failure(400, "image_url is not supported") if "base64" in str(request) else None
    )
    question = bot.model.question()
    send_photo(bot, question.text)
    await bot.sees(USER, question.answer)
    await bot.ask()


@pytest.mark.parametrize(
    ("given", "safe"),
    [
        ("../../etc/passwd", "passwd"),
        ("C:\\Users\\a\\Q3 report.xlsx", "Q3 report.xlsx"),
        ("..", "file"),
        ("", "file"),
        (".env", "env"),
        ("a\u202efdp.exe", "a_u202efdp.exe"),
        ("文" * 300 + ".pdf", "文" * 50 + ".pdf"),
    ],
)
def test_a_senders_file_name_becomes_a_plain_one(given, safe):
    assert safe_name(given) == safe
