"""Tasks that the bot does on a schedule."""

import asyncio
import re
import time
from datetime import datetime

import pytest

from bot.chat.reminders import schedules
from tests.chat.samples import POSTING
from tests.support.fake_model import Failure, Reply, transcript
from tests.support.stage import ADMIN, GROUP, OTHER_USER, USER, pay

SUM = [("calculator", {"expression": "6 * 7"})]
WAIVED_WITHIN_A_LIMIT = """
[[rule]]
name = "free"
tools = ["schedule_task", "ledger_pay"]
approve = 0
exposed = 0

[[limit]]
name = "one a day"
tools = ["ledger_pay"]
per = "user"
max = 1
window = "24h"
"""


def move_to(bot, moment):
    bot.time_ahead = datetime.fromisoformat(f"2090-{moment}Z").timestamp() - time.time()


@pytest.fixture(autouse=True)
def on_a_monday(servers):
    move_to(servers, "05-01T00:00")


async def propose(bot, task, cron="0 9 * * *", chat=USER, words="", before=()):
    question = bot.model.question(*before, [("schedule_task", {"task": task, "cron": cron})])
    bot.telegram.say(USER, f"/ask {question.text} {words}", chat)
    return question, await bot.card(task, chat)


async def schedule(bot, *rounds, text="", chat=USER, **options):
    task = bot.model.question(*rounds)
    question, card = await propose(bot, f"{task.text} {text}".strip(), chat=chat, **options)
    await bot.press(USER, card, "approve")
    await bot.sees(chat, question.answer)
    return task


async def reach(bot, moment, user=USER):
    """Move the clock, and wait until what is due by then has started and has had its turn."""
    markers = bot.shown(user).count("⏰ marker")
    await bot.call("set_reminder", user=user, text="marker", when=f"2090-{moment}Z")
    move_to(bot, moment)
    await bot.sees(user, "⏰ marker", times=markers + 1)
    await bot.ask(user=user)


async def test_only_its_owner_confirms_a_task_and_sees_the_schedule_in_words(stage):
    await stage.start(BOT_TIMEZONE="Europe/Berlin")
    _, card = await propose(stage, "Post the refunds", "0 9 * * 1-5", GROUP)
    assert "At 09:00 on Monday through Friday (Europe/Berlin)" in card.text
    for other in (ADMIN, OTHER_USER):
        assert "do not hold a role" in await stage.press(other, card, "approve")
    move_to(stage, "05-01T12:00")
    await stage.press(USER, card, "approve")
    await stage.sees(GROUP, "first runs 2090-05-02 09:00 Europe/Berlin")
    await stage.sees(GROUP, "Done: Task")
    assert "the person" not in stage.shown(GROUP)
    assert stage.shown(ADMIN) == ""


async def test_the_schedule_is_in_its_owners_language(stage):
    await stage.start(BOT_LANGUAGE="zh")
    stage.telegram.say(
        USER, stage.model.question([("schedule_task", {"task": "汇总退款", "cron": "0 9 * * 1-5"})]).text
    )
    await stage.sees(USER, "每周一至周五 09:00 (UTC)")


async def test_a_denied_task_is_not_kept(bot):
    question, card = await propose(bot, "Post the refunds")
    await bot.press(USER, card, "deny")
    await bot.sees(USER, question.answer)
    assert await bot.call("list_reminders") == "There are none."


@pytest.mark.parametrize("outcome", ["waits", "denied", "expired"])
async def test_the_model_is_told_of_no_admin_where_only_the_owner_decides(bot, outcome):
    question, card = await propose(bot, "Post the refunds")
    if outcome == "denied":
        await bot.press(USER, card, "deny")
    elif outcome == "expired":
        move_to(bot, "06-01T00:00")
    await (bot.ask() if outcome == "waits" else bot.sees(USER, question.answer))
    told = transcript(bot.model.requests[-1], "tool")
    assert outcome in told
    assert "admin" not in told


async def test_a_rule_adds_approvers_but_does_not_stand_in_for_the_owner(stage):
    (policy := stage.folder / "policy.toml").write_text('[[rule]]\nname = "r"\ntools = ["schedule_task"]\napprove = 1')
    await stage.start(BOT_POLICY=str(policy))
    _, card = await propose(stage, "Post the refunds")
    await stage.press(ADMIN, await stage.card("Post the refunds"), "approve")
    assert await stage.call("list_reminders") == "There are none."
    await stage.press(USER, card, "approve")
    await stage.sees(USER, "is scheduled")


async def test_the_owner_reads_the_schedule_in_a_group_when_approvers_have_a_chat_of_their_own(stage):
    await stage.start(BOT_APPROVALS="schedule_task:1", BOT_APPROVAL_CHAT="telegram:-1002")
    _, card = await propose(stage, "Post the refunds", chat=GROUP)
    assert "At 09:00 every day" in card.text
    assert card.button("approve")


async def test_no_rule_waives_the_confirmation_and_runs_count_towards_their_owners_limits(stage):
    (policy := stage.folder / "policy.toml").write_text(WAIVED_WITHIN_A_LIMIT)
    await stage.start(BOT_POLICY=str(policy))
    task = await schedule(stage, [pay("Bob")])
    await stage.ask([pay("Ann")])
    move_to(stage, "05-01T09:00")
    await stage.sees(USER, task.answer)
    assert 'limit "one a day"' in stage.results(task)[0]
    assert "Bob" not in str(stage.ledger())


async def test_a_task_runs_once_across_restarts_and_clock_steps_and_catches_up_once(bot):
    task = await schedule(bot, SUM)
    await reach(bot, "05-01T08:59")
    assert task.answer not in bot.shown(USER)
    await reach(bot, "05-01T09:00:01")
    await bot.restart()
    move_to(bot, "05-01T08:00")
    await reach(bot, "05-01T09:30")
    assert bot.shown(USER).count(task.answer) == 1
    await reach(bot, "05-09T12:00")
    await reach(bot, "05-09T13:00")
    assert bot.shown(USER).count(task.answer) == 2


async def test_a_task_is_listed_and_cancelled_with_the_reminders(bot):
    task = await schedule(bot)
    listed = await bot.call("list_reminders")
    assert "a task of User101 (telegram:101). At 09:00 every day (UTC), next at 2090-05-01 09:00 UTC" in listed
    await bot.call("cancel_reminder", reminder_id=re.match(r"\w+", listed)[0])
    await reach(bot, "05-01T09:01")
    assert task.answer not in bot.shown(USER)


async def test_a_run_needs_approval_like_any_turn_and_runs_do_not_pile_up_behind_it(bot):
    task = await schedule(bot, [pay("Ann")], cron="* 9 * * *")
    move_to(bot, "05-01T09:00")
    card = await bot.card("Ann")
    assert "Scheduled task" in card.text
    await reach(bot, "05-01T09:05")
    await reach(bot, "05-01T09:10")
    assert (bot.shown(ADMIN).count('payee: "Ann"'), bot.ledger()) == (1, [])
    await bot.press(ADMIN, card, "approve")
    await bot.sees(USER, task.answer)
    await bot.sees(ADMIN, '"Ann"', times=2)
    assert bot.ledger() == ["paid Ann 4200"]


async def test_the_task_of_someone_who_lost_access_is_dropped(bot):
    task = await schedule(bot)
    await bot.restart(BOT_ALLOWED=f"telegram:{OTHER_USER}")
    await reach(bot, "05-01T09:01", OTHER_USER)
    await bot.restart(BOT_ALLOWED=f"telegram:{USER}")
    assert await bot.call("list_reminders") == "There are none."
    assert task.answer not in bot.shown(USER)


async def test_a_run_spends_its_owners_budget(bot):
    await schedule(bot)
    await bot.restart(BOT_DAILY_TOKENS="1")
    move_to(bot, "05-01T09:00")
    await bot.sees(USER, "You have used today's tokens")


async def test_three_failures_in_a_row_pause_a_task_until_its_owner_resumes_it(bot):
    task = await schedule(bot)
    failed = 0
    for day, fails in enumerate([True, True, False, True, True, True], start=1):
        assert "paused" not in bot.shown(USER)
        bot.model.override = lambda request, fails=fails: Failure(401, "Incorrect API key") if fails else None
        move_to(bot, f"05-0{day}T09:00")
        failed += fails
        await (bot.sees(USER, "provider refused", times=failed) if fails else bot.sees(USER, task.answer))
    await bot.sees(USER, "because its last 3 runs failed")
    paused = bot.telegram.seen(USER)[-1]
    bot.model.override = lambda request: None
    await reach(bot, "05-08T12:00")
    assert "paused" in await bot.call("list_reminders")
    assert "Only the person" in await bot.press(OTHER_USER, paused, "resume")
    assert await bot.press(USER, paused, "resume") == "Resumed. It next runs 2090-05-09 09:00 UTC."
    await reach(bot, "05-09T09:01")
    assert bot.shown(USER).count(task.answer) == 2


async def test_a_run_whose_calls_all_fail_has_failed(bot):
    task = await schedule(bot, [("read_file", {"path": "gone.csv"})])
    for day in (1, 2, 3):
        move_to(bot, f"05-0{day}T09:00")
        await bot.sees(USER, task.answer, times=day)
    await bot.sees(USER, "I paused task")


async def test_a_restore_pauses_a_task_that_may_have_run_since(bot):
    task = await schedule(bot)
    await bot.stop()
    assert (await bot.run("mark-restored"))[0] == 0
    move_to(bot, "05-01T10:00")
    await bot.start()
    await bot.sees(USER, "it may have run or been cancelled since")
    await reach(bot, "05-01T11:00")
    assert task.answer not in bot.shown(USER)


async def test_confirming_does_not_make_outside_text_typed_even_after_a_reset(stage):
    stage.add_tools(POSTING)
    await stage.start()
    posts = [("post", {"to": "bob@example.com"})], [("post", {"to": "eve@evil.test"})]
    text, read = "to bob@example.com and eve@evil.test", [[("read_mail", {})]]
    task = await schedule(stage, *posts, text=text, words="to bob@example.com", before=read)
    stage.telegram.say(USER, "/reset")
    await stage.sees(USER, "Started a new")
    move_to(stage, "05-01T09:00")
    await stage.card('"eve@evil.test" is not in User101', USER)
    assert stage.results(task) == ["posted"]


async def test_a_task_confirmed_before_any_outside_text_is_its_owners_own_words(stage):
    stage.add_tools(POSTING)
    await stage.start()
    task = await schedule(stage, [("read_mail", {})], [("post", {"to": "bob@example.com"})], text="to bob@example.com")
    move_to(stage, "05-01T09:00")
    await stage.sees(USER, task.answer)
    assert stage.results(task)[-1] == "posted"


async def test_what_cannot_be_scheduled_gets_no_card(bot, monkeypatch):
    crons = ("* * * * * *", "daily", "61 * * * *", "0 9 30 2 *", "0 9 */31 2 1#5", "1," * 200 + "1 * * * *")
    question = await bot.ask([("schedule_task", {"task": "x", "cron": cron}) for cron in crons])
    assert [result.startswith("Error: `cron` is wrong") for result in bot.results(question)] == [True] * len(crons)
    assert "1 to 2000 characters" in await bot.call("schedule_task", task=" ", cron="0 9 * * *")
    assert "Request" not in bot.shown(USER)

    monkeypatch.setattr(schedules, "MOST_TASKS", 1)
    await schedule(bot, chat=GROUP)
    assert "already has 1 scheduled" in await bot.call("schedule_task", task="x", cron="0 9 * * *")


@pytest.mark.parametrize("way", ["native", "prompt", "responses"])
async def test_a_task_with_nothing_to_report_is_silent_and_has_not_failed(servers, sql, way):
    servers.model.responses_only = way == "responses"
    await servers.start()
    await schedule(servers, text="Write only if there is news")
    if way == "prompt":
        await servers.stop()
        await servers.start(BOT_TOOL_MODE="prompt")
    servers.model.override = lambda request: Reply("")
    shown = servers.shown(USER)
    move_to(servers, "05-01T09:00")
    while await sql("SELECT outcome FROM turns WHERE scheduled") != [("answered",)]:
        await asyncio.sleep(0.05)
    servers.model.override = lambda request: None
    question = await servers.ask()
    assert servers.shown(USER).split() == [*shown.split(), question.answer]
    assert "needed no reply" in transcript(servers.model.requests[-1])
