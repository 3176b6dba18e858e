"""How many admins a call needs, who counts as one, and how they are reached."""

import pytest

from tests.support.fake_slack import JOINED
from tests.support.stage import ADMIN, GROUP, OTHER_USER, SECOND_ADMIN, SLACK_ADMIN, SLACK_USER, TWO_ADMINS, USER, pay
from tools._host import SettingError

REFUND = '''
@tool(approval=lambda cents: 10 // (cents - 13) * 0 + (2 if cents > 1000 else cents > 100))
def refund(order: str, cents: int) -> str:
    """Refund an order."""
    return f"refunded {order}"
'''


async def test_a_quorum_takes_different_people(stage):
    stage.add_slack()
    admins = f"telegram:{ADMIN}+slack:{SLACK_ADMIN},telegram:{SECOND_ADMIN}"
    await stage.start(BOT_ADMINS=admins, BOT_APPROVALS="ledger_pay:2")
    question, card = await stage.request(pay("Ann"), "Ann")
    approve = card.button("approve")
    on_slack = await stage.card("Ann", f"D{SLACK_ADMIN}")
    await stage.slack.press(SLACK_ADMIN, on_slack, on_slack.button("approve"))
    await stage.sees(SECOND_ADMIN, "(1 of 2)")
    assert await stage.press(ADMIN, card, data=approve) == "You have already approved this."
    await stage.until(lambda: not card.button("approve"), "Approve to leave the card on their other account")
    assert stage.ledger() == []
    await stage.press(SECOND_ADMIN, await stage.card("Ann", SECOND_ADMIN), "approve")
    await stage.sees(USER, f"receiptAnn {question.answer}")


async def test_one_deny_outweighs_an_approval(stage):
    await stage.start(BOT_ADMINS=TWO_ADMINS, BOT_APPROVALS="ledger_pay:2")
    question, card = await stage.request(pay("Ann"), "Ann")
    await stage.press(ADMIN, card, "approve")
    await stage.press(SECOND_ADMIN, card, "deny")
    await stage.sees(USER, question.answer)
    assert "denied" in stage.results(question)[0]
    assert stage.ledger() == []


async def test_a_vote_lapses_when_its_giver_is_no_longer_an_admin(stage):
    await stage.start(BOT_ADMINS=TWO_ADMINS, BOT_APPROVALS="ledger_pay:2")
    question, card = await stage.request(pay("Ann"), "Ann")
    await stage.press(ADMIN, card, "approve")
    await stage.restart(BOT_ADMINS=f"telegram:{SECOND_ADMIN},telegram:3")
    await stage.press(SECOND_ADMIN, await stage.card("Ann", SECOND_ADMIN), "approve")
    await stage.sees(USER, f"Approved so far by User{SECOND_ADMIN} (telegram:{SECOND_ADMIN}).")
    assert stage.ledger() == []
    await stage.press(3, await stage.card("Ann", 3), "approve")
    await stage.sees(USER, f"receiptAnn {question.answer}")


async def test_a_stricter_setting_holds_for_calls_that_already_wait(stage):
    await stage.start(BOT_ADMINS=TWO_ADMINS)
    _, card = await stage.request(pay("Ann"), "Ann")
    await stage.restart(BOT_APPROVALS="ledger_pay:2")
    await stage.press(ADMIN, card, "approve")
    await stage.sees(USER, "(1 of 2)")
    assert stage.ledger() == []


async def test_a_function_of_the_arguments_sets_the_number_and_fails_the_call_if_it_raises(stage, caplog):
    stage.add_tools(REFUND)
    await stage.start(BOT_ADMINS=TWO_ADMINS)
    assert await stage.call("refund", order="A", cents=50) == "refunded A"
    for order, cents, needed in (("B", 500, 1), ("C", 5000, 2)):
        _, card = await stage.request(("refund", {"order": order, "cents": cents}), f'"{order}"')
        assert f"(0 of {needed})" in card.text
    assert "Error: the call could not be checked (ZeroDivisionError" in await stage.call("refund", order="D", cents=13)
    caplog.clear()


async def test_the_setting_can_guard_a_safe_tool_and_free_a_dangerous_one(stage):
    await stage.start(BOT_APPROVALS="write_file:1, ledger_pay:0, send_email:2")
    await stage.request(("write_file", {"path": "a.txt", "content": "x"}), "a.txt")
    assert await stage.call("ledger_pay", payee="Ann", amount=1) == "receiptAnn"


async def test_a_misspelt_tool_in_the_setting_stops_start_up(stage):
    with pytest.raises(SettingError, match="BOT_APPROVALS: no tool is named write_files"):
        await stage.start(BOT_APPROVALS="write_files:1")


async def test_a_barred_requester_gets_no_approve_button_and_no_vote(stage):
    await stage.start(BOT_ADMINS=TWO_ADMINS, BOT_SELF_APPROVAL="false")
    _, card = await stage.request(pay("Ann"), "Ann", user=ADMIN, admin=SECOND_ADMIN)
    assert await stage.press(ADMIN, card, "approve") == "Someone else must approve your own request."
    await stage.sees(ADMIN, "Waiting for approval")
    assert [list(message.buttons) for message in stage.telegram.seen(ADMIN)] == [["Cancel"]]


@pytest.mark.parametrize(
    ("settings", "user", "reason"),
    [
        ({"BOT_ADMINS": ""}, USER, "there is no admin who could give it"),
        ({"BOT_ADMINS": f"slack:{SLACK_ADMIN}"}, USER, "there is no admin who could give it"),
        ({"BOT_APPROVALS": "ledger_pay:2"}, USER, "needs 2 approvals, but only 1 could be given"),
        ({"BOT_SELF_APPROVAL": "no"}, ADMIN, "You may not approve your own request"),
    ],
)
async def test_a_quorum_that_cannot_be_reached_is_refused_at_once(stage, settings, user, reason):
    await stage.start(**settings)
    assert reason in await stage.call("ledger_pay", user=user, payee="Ann", amount=1)
    assert reason in stage.shown(user)
    assert not stage.telegram.card("Ann")


async def test_the_requester_is_told_when_no_admin_can_be_reached(stage):
    stage.telegram.unreachable = {ADMIN, SECOND_ADMIN}
    await stage.start(BOT_ADMINS=TWO_ADMINS)
    assert await stage.call("ledger_pay", payee="Ann", amount=1) == "Error: no admin could be reached to approve it"
    assert stage.shown(USER).count("I couldn't reach any admin") == 1


async def test_in_a_group_an_unreachable_admin_can_still_use_the_card_there(bot):
    bot.telegram.unreachable = {ADMIN}
    question = bot.model.question([pay("Ann")])
    bot.telegram.say(USER, f"/ask {question.text}", GROUP)
    await bot.sees(GROUP, "One can still decide on the card here")
    await bot.press(ADMIN, await bot.card("Ann", GROUP), "approve")
    await bot.sees(GROUP, f"receiptAnn {question.answer}")


async def test_one_unreachable_admin_holds_up_no_other(stage):
    stage.telegram.unreachable = {ADMIN}
    await stage.start(BOT_ADMINS=TWO_ADMINS)
    question, card = await stage.request(pay("Ann"), "Ann", admin=SECOND_ADMIN)
    await stage.press(SECOND_ADMIN, card, "approve")
    await stage.sees(USER, f"receiptAnn {question.answer}")


async def test_the_approval_chat_takes_the_place_of_private_copies(stage):
    stage.add_slack()
    await stage.start(BOT_APPROVAL_CHAT=f"slack:{JOINED}")
    await stage.request(pay("Ann"), "Ann", admin=JOINED)
    await stage.slack.command(SLACK_USER, stage.model.question([pay("Bob")]).text)
    await stage.card("Bob", JOINED)
    await stage.ask(user=ADMIN)
    assert stage.shown(JOINED).count("Waiting for approval") == 2
    assert "Ann" not in stage.shown(ADMIN)


async def test_an_admin_who_asks_in_private_gets_one_card(both):
    await both.slack.say(SLACK_ADMIN, both.model.question([pay("Ann")]).text)
    card = await both.card("Ann", f"D{SLACK_ADMIN}")
    await both.card("Ann", ADMIN)
    assert card.button("cancel")
    assert both.slack.seen(f"D{SLACK_ADMIN}") == [card]


async def test_pending_shows_an_admin_everything_and_others_their_own(bot):
    question, _ = await bot.request(pay("Ann"), "Ann")
    await bot.request(pay("Bob"), "Bob", user=OTHER_USER)
    bot.telegram.say(USER, "/pending")
    await bot.sees(USER, "Waiting: 1")
    assert "Bob" not in bot.shown(USER)
    assert not bot.telegram.card("Ann", USER)
    bot.telegram.say(ADMIN, "/pending", GROUP)
    await bot.sees(GROUP, "No request is waiting.")
    bot.telegram.say(ADMIN, "/pending")
    await bot.sees(ADMIN, "Waiting: 2")
    await bot.press(ADMIN, bot.telegram.seen(ADMIN)[2], "1")
    await bot.until(lambda: bot.telegram.seen(ADMIN)[3:], "the card")
    await bot.press(ADMIN, bot.telegram.seen(ADMIN)[3], "approve")
    await bot.sees(USER, question.answer)
    await bot.until(lambda: not bot.telegram.card("Ann"))


async def test_a_barred_admin_cannot_ask_anonymously_instead(stage):
    await stage.start(BOT_SELF_APPROVAL="false", BOT_ALLOWED=f"telegram:{GROUP}")
    question, group = stage.model.question([pay("Ann")]), {"id": GROUP, "type": "supergroup", "title": "Team"}
    stage.telegram.say(1087968824, f"/ask {question.text}", GROUP, sender_chat=group)
    await stage.sees(GROUP, question.answer)
    assert "ask in your own name" in stage.shown(GROUP)
    assert not stage.telegram.card("Ann")


async def test_the_requester_is_told_when_too_few_admins_can_be_reached(stage):
    stage.telegram.unreachable = {SECOND_ADMIN}
    await stage.start(BOT_ADMINS=TWO_ADMINS, BOT_APPROVALS="ledger_pay:2")
    await stage.request(pay("Ann"), "Ann")
    await stage.sees(USER, "needs 2 approvals, but I could reach only 1")
