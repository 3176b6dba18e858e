"""Who may chat, and how much."""

import pytest

from tests.support.fake_model import Reply
from tests.support.fake_slack import JOINED
from tests.support.stage import ADMIN, GROUP, OTHER_USER, SLACK_ADMIN, STRANGER, USER, lookup, pay

ANONYMOUS = 1087968824


async def knock(bot, user=STRANGER):
    bot.telegram.say(user, "hello")
    await bot.sees(user, f"your id: telegram:{user}")
    return bot.telegram.seen(user)[-1]


async def test_a_stranger_asks_once_is_let_in_by_an_admin_and_can_be_revoked(bot):
    refusal = await knock(bot)
    assert await bot.press(STRANGER, refusal, "request access") == "Your request was sent."
    assert "already asked" in await bot.press(STRANGER, refusal, "request access")
    card = await bot.card(f'account: "telegram:{STRANGER}"')
    assert await bot.press(STRANGER, card, "approve") == "Only an admin can decide this."
    assert bot.model.requests == []
    await bot.press(ADMIN, card, "approve")
    await bot.sees(STRANGER, "can use this bot now")
    await bot.restart()
    _, waiting = await bot.request(pay("Ann"), "Ann", user=STRANGER)

    bot.telegram.say(ADMIN, "/revoke")
    entry = await bot.with_button(ADMIN, "revoke")
    assert "Only an admin" in await bot.press(USER, entry, "revoke")
    await bot.press(ADMIN, entry, "revoke")
    await bot.until(lambda: not waiting.buttons)
    bot.telegram.say(STRANGER, "hello again")
    await bot.sees(STRANGER, "You can't use this bot", times=2)
    assert not bot.telegram.seen(STRANGER)[-1].buttons


async def test_a_denied_stranger_stays_out(bot):
    await bot.press(STRANGER, await knock(bot), "request access")
    await bot.press(ADMIN, await bot.card("grant_access"), "deny")
    bot.telegram.say(STRANGER, "please")
    await bot.sees(STRANGER, "You can't use this bot", times=2)
    assert bot.model.requests == []


async def test_a_stranger_may_ask_again_if_no_admin_ever_answered(bot):
    refusal = await knock(bot)
    await bot.press(STRANGER, refusal, "request access")
    await bot.sees(STRANGER, "Waiting for approval")  # A copy that is still unsent when its request ends is dropped.
    bot.time_ahead = 86_401
    await bot.sees(STRANGER, "This request expired")
    assert await bot.press(STRANGER, refusal, "request access") == "Your request was sent."


async def test_a_stranger_on_slack_asks_the_same_way(both):
    await both.slack.say("UNEW", "hello")
    await both.sees("DUNEW", "your id: slack:UNEW")
    (refusal,) = both.slack.seen("DUNEW")
    await both.slack.press("UNEW", refusal, refusal.button("request access"))
    card = await both.card("slack:UNEW", f"D{SLACK_ADMIN}")
    await both.slack.press(SLACK_ADMIN, card, card.button("approve"))
    await both.sees("DUNEW", "can use this bot now")


async def test_a_model_cannot_grant_access(bot):
    assert "no tool named" in await bot.call("grant_access", account=f"telegram:{STRANGER}")


async def test_an_allowed_group_admits_its_members_there_and_nowhere_else(stage):
    await stage.start(BOT_ALLOWED=f"telegram:{GROUP}")
    question = stage.model.question()
    stage.telegram.say(STRANGER, f"/ask {question.text}", GROUP)
    await stage.sees(GROUP, question.answer)
    await knock(stage)
    stage.telegram.say(STRANGER, "/ask hello", -2002)
    await stage.sees(-2002, "This group's id is telegram:-2002")


async def test_a_whole_workspace_can_be_allowed_without_opening_telegram(stage):
    stage.add_slack()
    await stage.start(BOT_ALLOWED="slack:*")
    question = stage.model.question()
    await stage.slack.command("UANYONE", question.text)
    await stage.sees(JOINED, question.answer)
    await knock(stage, USER)


@pytest.mark.parametrize(("allowed", "answered"), [(ANONYMOUS, False), (GROUP, True)])
async def test_an_anonymous_admin_has_the_rights_of_the_group_and_no_more(stage, allowed, answered):
    await stage.start(BOT_ALLOWED=f"telegram:{allowed}")
    question = stage.model.question()
    sender_chat = {"id": GROUP, "type": "supergroup", "title": "Team"}
    stage.telegram.say(ANONYMOUS, f"/ask {question.text}", GROUP, sender_chat=sender_chat)
    await stage.sees(GROUP, question.answer if answered else "You can't use this bot")


async def test_the_budget_stops_a_turn_midway_holds_after_a_restart_and_renews_daily(stage):
    stage.model.will(Reply(calls=[lookup("A")], tokens=600))
    await stage.start(BOT_DAILY_TOKENS="1000")
    stage.telegram.say(USER, "go")
    await stage.sees(USER, "You have used today's tokens")
    await stage.restart()
    stage.telegram.say(USER, "go on")
    stage.telegram.say(USER, "/usage")
    await stage.sees(USER, "You have used today's tokens", times=2)
    await stage.sees(USER, "1,200 of your 1,000 tokens")
    assert len(stage.model.requests) == 2
    stage.model.override = lambda request: None
    await stage.ask(user=OTHER_USER)
    stage.time_ahead = 86_400
    await stage.ask()


async def test_a_flood_is_bounded_and_starves_nobody(bot):
    bot.telegram.say(USER, bot.model.question([lookup("Slow", 30)]).text)
    for number in range(34):
        bot.telegram.say(USER, f"flood {number}")
    await bot.sees(USER, "You have 30 messages still to be answered")
    await bot.ask(user=OTHER_USER)
    bot.telegram.say(USER, "/stop")
    await bot.ask()


async def test_notices_to_a_flood_do_not_pile_up(bot):
    await knock(bot)
    bot.telegram.stalled.add("sendMessage")
    for _ in range(80):
        bot.telegram.say(STRANGER, "hello")
    await bot.until(lambda: not bot.telegram.unconfirmed)
    await bot.stop()
    bot.telegram.stalled.clear()
    await bot.start()
    await bot.ask()
    await bot.until(lambda: len(bot.telegram.seen(STRANGER)) > 1)  # Another chat's answer may overtake them.
    assert 1 < len(bot.telegram.seen(STRANGER)) <= 52
