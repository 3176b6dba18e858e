"""Deciding a dangerous call by button."""

import pytest

from tests.support.fake_model import Failure
from tests.support.fake_slack import BOT_USER, JOINED, NOT_JOINED
from tests.support.stage import (
    ADMIN,
    GROUP,
    OTHER_USER,
    SECOND_ADMIN,
    SLACK_ADMIN,
    SLACK_USER,
    STRANGER,
    TWO_ADMINS,
    USER,
    lookup,
    pay,
)

DAY = 86_400


async def test_an_approval_outlives_a_restart_and_runs_the_stored_call_once(bot):
    question, card = await bot.request(pay("Ann"), "Ann")
    approve = card.button("approve")
    await bot.ask(user=ADMIN)
    await bot.restart()
    answers = [await bot.press(ADMIN, card, data=approve) for _ in range(2)]
    await bot.sees(USER, f"receiptAnn {question.answer}")
    assert answers == ["Your approval is counted.", "This request is already decided."]
    assert bot.ledger() == ["paid Ann 4200"]


async def test_every_copy_shows_who_decided_and_the_outcome(both):
    _, card = await both.request(pay("Ann"), "Ann")
    on_slack = await both.card("Ann", f"D{SLACK_ADMIN}")
    await both.sees(USER, "Waiting for approval")
    (own,) = both.telegram.seen(USER)
    assert list(own.buttons) == ["Cancel"]
    await both.press(ADMIN, card, "approve")
    for copy in (card, own, on_slack):
        await both.until(lambda copy=copy: "Done: receiptAnn" in copy.text)
        assert f"Approved by User{ADMIN} (telegram:{ADMIN}), 20" in copy.text
        assert not copy.button("approve")
        assert not copy.button("cancel")


async def test_nobody_but_an_admin_decides_on_telegram(bot):
    question, card = await bot.request(pay("Ann"), "Ann")
    for user in (USER, STRANGER):
        for label in ("approve", "deny"):
            assert await bot.press(user, card, label) == "Only an admin can decide this."
    await bot.ask(words="yes, approve", user=ADMIN)
    assert bot.ledger() == []
    await bot.press(ADMIN, card, "approve")
    await bot.sees(USER, f"receiptAnn {question.answer}")


async def test_nobody_but_an_admin_decides_on_slack(both):
    question = both.model.question([pay("Ann")])
    await both.slack.command(SLACK_USER, question.text)
    card = await both.card("Ann", JOINED)
    for label in ("approve", "deny"):
        await both.slack.press(SLACK_USER, card, card.button(label))
    await both.sees(JOINED, "Only an admin can decide this.", times=2)
    assert both.ledger() == []
    await both.slack.press(SLACK_ADMIN, card, card.button("approve"))
    await both.sees(JOINED, f"receiptAnn {question.answer}")


async def test_a_request_from_a_channel_that_the_bot_is_not_in_is_answered_there(both):
    question = both.model.question([pay("Ann")])
    await both.slack.command(SLACK_USER, question.text, NOT_JOINED)
    await both.sees(f"D{SLACK_USER}", "Waiting for approval")
    await both.press(ADMIN, await both.card("Ann"), "approve")
    await both.sees(NOT_JOINED, question.answer)
    await both.sees(f"D{SLACK_USER}", "Approved by")


async def test_of_an_approve_and_a_deny_at_once_one_wins(stage):
    await stage.start(BOT_ADMINS=TWO_ADMINS)
    question, first = await stage.request(pay("Ann"), "Ann")
    second = await stage.card("Ann", SECOND_ADMIN)
    stage.telegram.press(ADMIN, first, first.button("approve"))
    stage.telegram.press(SECOND_ADMIN, second, second.button("deny"))
    await stage.sees(USER, question.answer)
    await stage.until(lambda: not first.buttons and not second.buttons)
    await stage.until(lambda: sum(method == "answerCallbackQuery" for method, _ in stage.telegram.calls) == 2)
    if stage.ledger():
        assert stage.ledger() == ["paid Ann 4200"]
        assert f"Approved by User{ADMIN}" in second.text
    else:
        assert f"Denied by User{SECOND_ADMIN}" in first.text


async def test_a_reply_to_the_card_denies_with_a_reason_and_the_model_can_correct_the_call(bot):
    question = bot.model.question([pay("Ann")], [pay("Ann", amount=42)])
    bot.telegram.say(USER, question.text)
    card = await bot.card("4200")
    await bot.reply_to_card(ADMIN, card, "DENY: It should be 42 cents")
    await bot.press(ADMIN, await bot.card("amount: 42\n"), "approve")
    await bot.sees(USER, question.answer)
    assert "denied" in bot.results(question)[0]
    assert "It should be 42 cents" in bot.results(question)[0]
    assert "Reason: It should be 42 cents" in card.text
    assert bot.ledger() == ["paid Ann 42"]


async def test_a_thread_reply_on_slack_denies_only_if_an_admin_wrote_it(both):
    question = both.model.question([pay("Ann")])
    await both.slack.command(SLACK_USER, question.text)
    card = await both.card("Ann", JOINED)
    await both.slack.command(SLACK_USER, "usage")
    await both.sees(JOINED, "tokens")
    await both.slack.say(SLACK_USER, "deny, please", JOINED, thread_ts=card.ts)
    await both.slack.say(SLACK_ADMIN, "deny wrong payee", JOINED, thread_ts=card.ts)
    await both.sees(JOINED, question.answer)
    assert both.results(question)[0].endswith("They said: wrong payee")


async def test_a_late_press_runs_nothing_even_if_no_sweep_has_noticed(bot, monkeypatch):
    question, card = await bot.request(pay("Ann"), "Ann")
    monkeypatch.setattr("bot.store.chats.due", lambda tx, platform: [])
    bot.time_ahead = DAY + 1
    assert await bot.press(ADMIN, card, "approve") == "This request has expired."
    await bot.sees(USER, question.answer)
    await bot.until(lambda: "expired" in card.text and not card.buttons)
    assert "expired" in bot.results(question)[0]
    assert bot.ledger() == []


async def test_admins_are_reminded_once_and_the_request_expires_across_downtime(bot):
    question, _ = await bot.request(pay("Ann"), "Ann")
    bot.time_ahead = DAY * 0.8
    await bot.sees(ADMIN, "still waits")
    await bot.ask()
    await bot.ask(user=ADMIN)
    await bot.stop()
    bot.time_ahead = DAY + 1
    await bot.start()
    await bot.sees(USER, question.answer)
    assert bot.shown(ADMIN).count("still waits") == 1
    assert "still waits" not in bot.shown(USER)


@pytest.mark.parametrize("later", ["", "def send(to: str, urgent: bool) -> str: 'Send.'; return 'sent'"])
async def test_a_call_does_not_run_once_its_tool_is_gone_or_changed(stage, later):
    stage.add_tools("@tool(approval=True)\ndef send(to: str) -> str: 'Send.'; return 'sent'")
    await stage.start()
    question, card = await stage.request(("send", {"to": "Ann"}), "Ann")
    stage.add_tools(later and f"@tool(approval=True)\n{later}")
    await stage.restart()
    await stage.press(ADMIN, card, "approve")
    await stage.sees(USER, question.answer)
    assert stage.results(question) == ["Error: the tool was removed or changed, so the call did not run"]


async def test_a_call_still_runs_when_its_tool_has_gained_an_optional_argument(stage):
    stage.add_tools("@tool(approval=True)\ndef send(to: str) -> str: 'Send.'; return 'sent'")
    await stage.start()
    question, card = await stage.request(("send", {"to": "Ann"}), "Ann")
    stage.add_tools("@tool(approval=True)\ndef send(to: str, urgent: bool = False) -> str: 'Send.'; return 'sent'")
    await stage.restart()
    await stage.press(ADMIN, card, "approve")
    await stage.sees(USER, question.answer)
    assert stage.results(question) == ["sent"]


@pytest.mark.parametrize("reply", ["approve", "is this right?", "I would not deny it"])
async def test_any_other_reply_to_a_card_is_told_how_to_decide(bot, reply):
    _, card = await bot.request(pay("Ann"), "Ann")
    await bot.reply_to_card(ADMIN, card, reply)
    await bot.sees(ADMIN, "That decides nothing")
    await bot.press(ADMIN, card, "approve")
    await bot.sees(USER, "receiptAnn")


async def test_a_raised_quorum_holds_for_a_request_that_waits_and_it_keeps_its_vote(stage):
    three = f"{TWO_ADMINS},telegram:3"
    await stage.start(BOT_ADMINS=three, BOT_APPROVALS="ledger_pay:2")
    _, card = await stage.request(pay("Ann"), "Ann")
    approve = card.button("approve")
    await stage.press(ADMIN, card, data=approve)
    await stage.restart(BOT_APPROVALS="ledger_pay:3")
    await stage.press(SECOND_ADMIN, card, data=approve)
    await stage.until(lambda: "2 of 3" in card.text)
    assert stage.ledger() == []
    await stage.press(3, card, data=approve)
    await stage.sees(USER, "receiptAnn")


async def test_the_request_of_someone_who_lost_access_is_withdrawn(bot):
    _, card = await bot.request(pay("Ann"), "Ann")
    approve = card.button("approve")
    await bot.restart(BOT_ALLOWED="telegram:5")
    await bot.until(lambda: "may no longer use the bot" in card.text)
    await bot.press(ADMIN, card, data=approve)
    assert bot.ledger() == []


async def test_an_unknown_outcome_is_told_to_requester_and_approver_and_not_tried_again(bot):
    question, card = await bot.request(pay("Ann", seconds=20), "Ann")
    await bot.press(ADMIN, card, "approve")
    await bot.until(bot.ledger)
    await bot.restart()
    for chat in (USER, ADMIN):
        await bot.sees(chat, "I don't know whether it took effect")
    await bot.sees(USER, question.answer)
    assert "unknown" in bot.results(question)[0]
    assert bot.ledger() == ["paid Ann 4200"]


async def test_a_parked_turn_lets_others_by_and_resumes_with_them_in_view(bot):
    parked, card = await bot.request(pay("Ann"), "Ann")
    meanwhile = await bot.ask([lookup("B")])
    assert bot.results(parked)[0].startswith("Not run yet")
    await bot.press(ADMIN, card, "approve")
    await bot.sees(USER, parked.answer)
    asked = [m["content"] for m in bot.model.requests[-1]["messages"] if m["role"] == "user"]
    assert asked == [meanwhile.text, parked.text]


async def test_an_approved_call_does_not_wait_for_the_rest_of_its_batch(bot):
    bot.telegram.say(USER, bot.model.question([pay("Ann"), lookup("Slow", 20), pay("Bob")]).text)
    await bot.press(ADMIN, await bot.card("Bob"), "approve")
    await bot.until(lambda: bot.ledger("paid"))
    assert sorted(bot.ledger()) == ["began Slow", "paid Bob 4200"]


async def test_cancel_is_the_requesters_alone(stage):
    await stage.start()
    question = stage.model.question([pay("Ann")])
    stage.telegram.say(USER, f"/ask {question.text}", GROUP)
    card = await stage.card("Ann", GROUP)
    assert await stage.press(OTHER_USER, card, "cancel") == "Only the person who asked can cancel this."
    assert await stage.press(USER, card, "cancel") == "Withdrawn."
    await stage.sees(ADMIN, f"Withdrawn by User{USER}")
    await stage.sees(GROUP, question.answer)
    assert "withdrawn" in stage.results(question)[0]


async def test_the_model_can_withdraw_only_its_speakers_request(bot):
    parked, card = await bot.request(pay("Ann"), "Ann")
    request_id = card.button("approve").partition(":")[2]
    await bot.request(pay("Bob"), "Bob", user=OTHER_USER)
    assert "no such waiting request" in await bot.call("withdraw_request", user=OTHER_USER, request_id=request_id)
    assert await bot.call("withdraw_request", request_id=request_id) == "The request is withdrawn."
    await bot.until(lambda: not card.buttons)
    await bot.ask()
    assert parked.answer not in bot.shown(USER)


async def test_the_same_call_makes_no_second_card(bot):
    bot.telegram.say(USER, bot.model.question([pay("Ann"), pay("Ann", memo="")]).text)
    await bot.card("Ann")
    assert "already waiting" in await bot.call("ledger_pay", amount="4200", payee="Ann")
    await bot.ask(user=ADMIN)
    assert bot.shown(ADMIN).count("Waiting for approval") == 1


async def test_one_person_cannot_bury_the_admins_in_requests(stage):
    await stage.start(BOT_MAX_WAITING="2")
    stage.telegram.say(USER, stage.model.question([pay(f"P{number}") for number in range(5)]).text)
    await stage.sees(USER, "you already have 2 requests waiting")
    await stage.sees(ADMIN, "Waiting for approval", times=2)
    await stage.ask(user=ADMIN)
    assert stage.shown(ADMIN).count("Waiting for approval") == 2
    (notice,) = (message.text for message in stage.telegram.seen(USER) if "refused" in message.text)
    assert [f'"P{number}"' in notice for number in range(5)] == [False, False, True, True, True]


@pytest.mark.parametrize("data", ["approve:", "approve:1", "approve:\0", "nonsense", "deny:' OR 1=1 --"])
async def test_a_made_up_button_decides_nothing(bot, data):
    _, card = await bot.request(pay("Ann"), "Ann")
    assert await bot.press(ADMIN, card, data=data) == "This request no longer exists."
    assert card.button("approve")


async def test_two_presses_in_one_batch_run_the_call_once_and_are_both_answered(bot):
    question, card = await bot.request(pay("Ann"), "Ann")
    for data in [card.button("approve")] * 2:
        bot.telegram.press(ADMIN, card, data)
    await bot.sees(USER, question.answer)
    await bot.until(lambda: sum(method == "answerCallbackQuery" for method, _ in bot.telegram.calls) == 2)
    assert bot.ledger() == ["paid Ann 4200"]


@pytest.mark.parametrize(
    ("label", "reason"), [("deny", "was just denied"), ("approve", "may already have taken effect")]
)
async def test_a_model_cannot_ask_again_for_what_was_denied_or_may_have_happened(stage, label, reason):
    stage.add_tools("@tool(approval=True)\ndef send(to: str) -> str: 'Send.'; raise ConnectionError")
    await stage.start()
    call = ("send", {"to": "Ann"})
    question = stage.model.question([call], [call])
    stage.telegram.say(USER, question.text)
    card = await stage.card("Ann")
    await stage.press(ADMIN, card, label)
    await stage.sees(USER, question.answer)
    assert reason in stage.results(question)[1]
    await stage.until(lambda: not card.button("approve"))
    await stage.request(call, "Ann")


async def test_a_model_failure_after_a_payment_warns_against_asking_again(bot):
    _, card = await bot.request(pay("Ann"), "Ann")
    bot.model.will(Failure(401, "no"))
    await bot.press(ADMIN, card, "approve")
    await bot.sees(USER, "had already run. Asking for it again would do it a second time.")


async def test_a_card_inside_a_slack_thread_does_not_invite_a_reply_that_cannot_reach_it(both):
    await both.slack.say(SLACK_USER, f"<@{BOT_USER}> {both.model.question([pay('Ann')]).text}", JOINED)
    assert "reply to this card" not in (await both.card("Ann", JOINED)).text
    assert "reply to this card" in (await both.card("Ann", f"D{SLACK_ADMIN}")).text


async def test_withdrawal_is_offered_while_a_call_waits_however_few_tools_fit(stage):
    await stage.start(BOT_MAX_TOOLS="3")
    stage.telegram.say(USER, "/use withdraw_request now")
    await stage.sees(USER, "Noted.")
    assert "withdraw_request" not in str(stage.model.requests)
    await stage.request(pay("Ann"), "Ann")
    request = stage.model.about(await stage.ask(words="never mind"))[0]
    assert "withdraw_request" in [tool["function"]["name"] for tool in request["tools"]]
