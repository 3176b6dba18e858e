"""Reminders and time zones."""

import re
import time
from datetime import datetime
from itertools import pairwise

import pytest

from bot.chat.reminders.times import parse_when
from bot.core.timezones import parse_zone
from tests.support.fake_model import transcript
from tests.support.fake_slack import BOT_USER, JOINED, walk
from tests.support.stage import OTHER_USER, SLACK_USER, USER


def move_to(bot, moment):
    bot.time_ahead = datetime.fromisoformat(moment).timestamp() - time.time()


async def fired_by(bot, moment):
    """How many reminders have fired by then. A marker in the same chat, due just then, shows that the sweep has run."""
    markers = bot.shown(USER).count("⏰ marker")
    await bot.call("set_reminder", text="marker", when=moment)
    move_to(bot, moment)
    await bot.sees(USER, "⏰ marker", times=markers + 1)
    return bot.shown(USER).count("⏰ stand up")


async def test_a_reminder_uses_the_chats_zone_and_outlives_a_restart(bot):
    move_to(bot, "2090-05-01T00:00Z")
    await bot.call("set_timezone", zone="utc+7")
    await bot.call("set_reminder", text="stand up", when="2090-05-01T19:26")
    assert "Reminder set for 2090-05-01 19:26 UTC+07:00: stand up" in bot.shown(USER)
    assert "(UTC+07:00)" in transcript(bot.model.requests[-1], "system")
    await bot.restart()
    assert await fired_by(bot, "2090-05-01T12:25Z") == 0
    assert await fired_by(bot, "2090-05-01T12:26:01Z") == 1
    assert await bot.call("list_reminders") == "There are none."


async def test_a_daily_reminder_keeps_its_hour_when_the_clocks_change_and_skips_missed_days(stage):
    move_to(stage, "2090-03-25T00:00Z")
    await stage.start(BOT_TIMEZONE="europe/berlin")
    await stage.call("set_reminder", text="stand up", when="2090-03-25T08:00", repeat="daily")
    assert await fired_by(stage, "2090-03-25T07:00:01Z") == 1
    assert await fired_by(stage, "2090-03-26T05:59Z") == 1
    assert await fired_by(stage, "2090-03-26T06:00:01Z") == 2
    assert await fired_by(stage, "2090-04-02T12:00Z") == 3
    assert "2090-04-03 08:00 Europe/Berlin, then daily" in await stage.call("list_reminders")


@pytest.mark.parametrize("when", ["2090-04-01T14,30", "2090-04-01T14.5", "2090-04-01T14:30.5", "7.5"])
def test_a_fraction_of_an_hour_or_a_minute_is_refused(when):
    with pytest.raises(ValueError, match="write a date and time"):
        parse_when(when, parse_zone("UTC"), time.time())


@pytest.mark.parametrize(("before", "exposed"), [([], False), ([[("list_reminders", {})]], True)])
async def test_the_model_reads_once_that_a_reminder_fired(bot, sql, before, exposed):
    await bot.ask(*before, [("set_reminder", {"text": "stand up", "when": "PT1H"})])
    bot.telegram.say(USER, "/reset")
    await bot.sees(USER, "new conversation")
    bot.time_ahead += 3600
    await bot.sees(USER, "⏰ stand up")
    await bot.ask()
    assert transcript(bot.model.about(await bot.ask())[-1], "user").count("> ⏰ stand up") == 1
    assert await sql("SELECT exposed FROM chats WHERE id = 'telegram:101'") == [(exposed,)]


async def test_in_a_slack_channel_it_mentions_its_owner_and_only_whom_they_mentioned(servers):
    servers.add_slack()
    servers.slack.users |= {"UBOB": {"real_name": "Bob"}, "UEVE": {"real_name": "Eve"}}
    await servers.start()
    question = servers.model.question([("set_reminder", {"text": "@Bob and @Eve <@UEVE>: lunch", "when": "PT1H"})])
    await servers.slack.command(SLACK_USER, f"{question.text} remind <@UBOB>", JOINED)
    await servers.sees(JOINED, question.answer)
    servers.time_ahead += 3600
    await servers.sees(JOINED, "⏰")
    mentioned = [
        node["user_id"] for each in servers.slack.seen(JOINED) for node in walk(each.body) if "user_id" in node
    ]
    assert mentioned == [SLACK_USER, "UBOB"]


async def test_a_reminder_is_listed_and_cancelled_in_its_own_chat_only(bot):
    await bot.call("set_reminder", text="stand up", when="P1D", repeat="weekly")
    reminder_id = re.match(r"\w+", await bot.call("list_reminders"))[0]
    assert await bot.call("list_reminders", user=OTHER_USER) == "There are none."
    assert "no reminder with that id" in await bot.call("cancel_reminder", user=OTHER_USER, reminder_id=reminder_id)
    assert await bot.call("cancel_reminder", reminder_id=reminder_id) == "Cancelled: stand up"
    assert await bot.call("list_reminders") == "There are none."


async def test_on_slack_a_reminder_fires_in_its_thread(both):
    question = both.model.question([("set_reminder", {"text": "<!channel> lunch", "when": "PT10M"})])
    (root, _) = await both.slack.say(SLACK_USER, f"<@{BOT_USER}> {question.text}", JOINED)
    await both.sees(JOINED, question.answer)
    both.time_ahead = 601
    await both.sees(JOINED, "⏰")
    fired = both.slack.seen(JOINED)[-1]
    assert fired.thread == root["event"]["ts"]
    assert "<!channel>" not in fired.markup


async def test_a_reminder_from_one_slack_thread_is_listed_in_the_next(both):
    for call in (("set_reminder", {"text": "water the fern", "when": "PT9H"}), ("list_reminders", {})):
        question = both.model.question([call])
        await both.slack.say(SLACK_USER, f"<@{BOT_USER}> {question.text}", JOINED)
        await both.sees(JOINED, question.answer)
    assert "water the fern" in both.results(question)[0]


async def test_the_reminders_of_someone_who_lost_access_are_dropped(bot):
    await bot.call("set_reminder", user=OTHER_USER, text="theirs", when="PT1M", repeat="daily")
    await bot.call("set_reminder", text="mine", when="PT2M")
    await bot.restart(BOT_ALLOWED=f"telegram:{USER}")
    bot.time_ahead = 200
    await bot.sees(USER, "⏰ mine")
    await bot.restart(BOT_ALLOWED=f"telegram:{OTHER_USER}")
    assert await bot.call("list_reminders", user=OTHER_USER) == "There are none."
    assert "⏰" not in bot.shown(OTHER_USER)


async def test_a_time_that_has_passed_tells_the_model_the_time_now(bot):
    assert "has passed. It is now 20" in await bot.call("set_reminder", text="x", when="2020-01-01T10:00")


async def test_a_time_that_cannot_be_meant_is_answered_with_the_forms(bot):
    whens = ("tomorrow", "2090-05-01", "9999-12-31T23:59", "P9999999Y", "P5000Y", "at 7")
    whens += ("25:00", "13 pm", "in a while", "in 99999999999 days")
    question = await bot.ask([("set_reminder", {"text": "x", "when": when}) for when in whens])
    assert [result.startswith("Error") and "YYYY-MM-DD" in result for result in bot.results(question)] == [True] * 10


@pytest.mark.parametrize(
    ("when", "moment"),
    [
        ("in 30 minutes", "03-24T14:30"),
        ("in 90 mins", "03-24T15:30"),
        ("in 1h30m", "03-24T15:30"),
        ("In 1 hour and 5 seconds", "03-24T15:00:05"),
        ("in 1 week, 2 days", "04-02T14:00"),
        ("in 2 months", "05-24T14:00"),
        ("19:26", "03-24T19:26"),
        ("at  8:40 PM", "03-24T20:40"),
        ("9am", "03-25T09:00"),
        ("12am", "03-25T00:00"),
        ("15.30", "03-24T15:30"),
        ("tomorrow at 7.05 p.m.", "03-25T19:05"),
        ("2090-04-01T14.30", "04-01T14:30"),
        ("2090-04-01 14.30.15+02:00", "04-01T14:30:15"),
        ("2090-04-01 9h30", "04-01T09:30"),
        ("2090-04-01 09.30 PM", "04-01T21:30"),
        ("12:30 pm", "03-25T12:30"),
        ("today 9:00", "03-24T09:00"),  # Which the tool refuses as past, where tomorrow would be a guess.
        ("tomorrow at 15:00", "03-25T15:00"),
        ("Monday 07:15", "03-27T07:15"),  # The clocks change on the 26th.
        ("Friday, 3pm", "03-24T15:00"),
        ("friday 9am", "03-31T09:00"),
    ],
)
def test_a_time_in_plain_words(when, moment):
    zone = parse_zone("Europe/Berlin")
    friday = datetime(2090, 3, 24, 14, tzinfo=zone)
    assert parse_when(when, zone, friday.timestamp()) == datetime.fromisoformat(f"2090-{moment}").replace(tzinfo=zone)


@pytest.mark.parametrize(
    ("when", "minutes"), [("PT10M", 10), ("in 2 hours", 120), ("2:30", 20), ("today 2:30", 20), ("2:05", 24 * 60 - 5)]
)
def test_a_time_is_right_in_the_hour_that_the_autumn_repeats(when, minutes):
    now = datetime.fromisoformat("2030-10-27T02:10+01:00").timestamp()
    assert parse_when(when, parse_zone("Europe/Berlin"), now).timestamp() - now == 60 * minutes


@pytest.mark.parametrize(
    ("typed", "name"),
    [("GMT-3", "UTC-03:00"), ("+05:30", "UTC+05:30"), (" america/new york", "America/New_York"), ("utc+0", "UTC")],
)
def test_a_zone_is_understood_as_people_type_it(typed, name):
    assert str(parse_zone(typed)) == str(parse_zone(name)) == name


@pytest.mark.parametrize("typed", ["Mars/Olympus", "UTC+15", "../../etc/passwd", ""])
def test_anything_else_is_no_zone(typed):
    with pytest.raises(ValueError, match="such as Europe/Berlin"):
        parse_zone(typed)


async def test_a_zone_set_in_one_slack_thread_holds_in_the_next(both):
    for rounds in ([[("set_timezone", {"zone": "Asia/Bangkok"})]], []):
        question = both.model.question(*rounds)
        await both.slack.say(SLACK_USER, f"<@{BOT_USER}> {question.text}", JOINED)
        await both.sees(JOINED, question.answer)
    assert "(Asia/Bangkok)" in transcript(both.model.about(question)[0], "system")


async def test_a_weekday_reminder_passes_over_the_weekend(bot):
    move_to(bot, "2090-05-05T00:00Z")
    await bot.call("set_reminder", text="stand up", when="2090-05-06T09:00", repeat="weekdays")
    assert "Reminder set for 2090-05-08 09:00 UTC, then Monday to Friday" in bot.shown(USER)
    assert await fired_by(bot, "2090-05-07T10:00Z") == 0
    assert await fired_by(bot, "2090-05-12T10:00Z") == 1
    assert "2090-05-15 09:00" in await bot.call("list_reminders")


@pytest.mark.parametrize(
    ("day", "later"), [(15, ["02-15", "03-15", "04-15"]), (30, ["02-28", "03-30", "04-30"]), (31, ["02-28", "03-31"])]
)
async def test_a_monthly_reminder_takes_the_last_day_of_a_short_month(bot, day, later):
    await bot.call("set_reminder", text="stand up", when=f"2090-01-{day}T09:00", repeat="monthly")
    for count, (date, following) in enumerate(pairwise([f"01-{day}", *later]), start=1):
        assert await fired_by(bot, f"2090-{date}T09:01Z") == count
        assert f"2090-{following} 09:00 UTC, then monthly" in await bot.call("list_reminders")
