"""What the audit trail records."""

import os

import pytest

from bot.core.settings.process import ProcessSettings
from bot.store import audit_reading
from bot.store.connect import open_store
from tests.support.stage import ADMIN, OTHER_USER, SECOND_ADMIN, TWO_ADMINS, USER, pay


async def trail():
    async with open_store(ProcessSettings.load(os.environ)) as store:
        entries = [entry async for entry in audit_reading.entries(store, audit_reading.Filter())]
    told = ("arguments", "needed", "vote", "pressed", "reason", "by", "result")
    return [(entry.event, entry.actor, {k: v for k, v in entry.detail.items() if k in told}) for entry in entries]


@pytest.mark.parametrize("command", ["/reset", "/forget"])
async def test_the_whole_story_of_a_call_is_kept_whatever_the_chat_erases(stage, command):
    await stage.start(BOT_ADMINS=TWO_ADMINS, BOT_APPROVALS="ledger_pay:2")
    question, card = await stage.request(pay("Ann"), "Ann")
    approve = card.button("approve")
    for user in (OTHER_USER, ADMIN, ADMIN, SECOND_ADMIN):
        await stage.press(user, card, data=approve)
    await stage.sees(USER, question.answer)
    stage.telegram.say(USER, command)
    await stage.ask([("calculator", {"expression": "1"})])
    arguments = {"payee": "Ann", "amount": 4200, "memo": "", "seconds": 0}
    assert await trail() == [
        ("requested", f"telegram:{USER}", {"arguments": arguments, "needed": 2}),
        ("press_refused", f"telegram:{OTHER_USER}", {"pressed": "approve", "reason": "not_an_admin"}),
        ("voted", f"telegram:{ADMIN}", {"vote": "approve"}),
        ("press_refused", f"telegram:{ADMIN}", {"pressed": "approve", "reason": "already_voted"}),
        ("voted", f"telegram:{SECOND_ADMIN}", {"vote": "approve"}),
        ("approved", "", {"by": [f"telegram:{ADMIN}", f"telegram:{SECOND_ADMIN}"]}),
        ("started", "", {}),
        ("done", "", {"result": "receiptAnn"}),
    ]


async def test_a_denial_is_recorded_with_its_reason(bot):
    question, card = await bot.request(pay("Ann"), "Ann")
    await bot.reply_to_card(ADMIN, card, "拒绝：not today")
    await bot.sees(USER, question.answer)
    assert (await trail())[1:] == [
        ("voted", f"telegram:{ADMIN}", {"vote": "deny"}),
        ("denied", f"telegram:{ADMIN}", {"result": "not today"}),
    ]
