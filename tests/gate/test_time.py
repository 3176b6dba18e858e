"""A rule's expiry, its cover and whom it notifies, and what people read on the way."""

import pytest

from bot.policy.file import parse
from tests.gate.office import FAY, FINN, SUE, refund
from tests.support.fake_slack import BOT_USER, JOINED
from tests.support.stage import ADMIN, SLACK_USER, USER

WORDS = """
[tools.refund]
title = "Refund {cents} on order {order}"
money = { amount = "cents", currency = "USD", minor = true }
"""
COVERED = 'escalate = { after = "1h", to = "security" }'


def rule(*lines):
    return "\n".join(["[[rule]]", 'name = "refunds"', 'tools = ["refund"]', *lines, ""])


def limit(*lines):
    head = ["[[limit]]", 'name = "a day"', 'tools = ["refund"]', 'sum = "args.cents"', 'window = "24h"']
    return "\n".join([*head, *lines, ""])


async def test_a_cover_fills_one_seat_once_the_time_has_come_and_all_hear_of_the_end(office):
    terms = rule("approve = { finance = 2 }", 'expires = "4h"', COVERED, 'notify = ["admin"]')
    await office.open(terms + WORDS)
    office.propose(refund("A-1001", 12900), refund("A-1002", 500))
    card = await office.card("A-1001", FAY)
    assert card.text.startswith('Refund $129.00 on order "A-1001"\n')
    assert f"Waits for telegram:{FAY}, telegram:{FINN}." in card.text
    await office.sees(FAY, "Together: $134.00")
    assert await office.press(SUE, card, "approve") == "You do not hold a role that this request needs."
    await office.approve("A-1001", FAY)
    await office.until(lambda: list(card.buttons) == ["Deny", "Edit"], "Approve to leave the voter's own card")

    office.skip(3600)
    await office.sees(SUE, "It has waited 1h, so security may approve too", times=2)
    await office.approve("A-1002", SUE)
    await office.approve("A-1001", SUE)
    await office.sees(ADMIN, f"✅ Done.\nApproved by User{FAY} (telegram:{FAY}), User{SUE} (telegram:{SUE}).")
    office.skip(3 * 3600)
    await office.sees(ADMIN, "It expired")
    assert office.ledger() == ["refunded A-1001"]
    assert (await office.events()).count("escalated") == 2


async def test_a_cover_that_a_reload_adds_gives_no_grant_and_fills_no_seat_of_a_limit_or_their_own(office):
    terms = ("approve = { finance = 1 }", 'grant = "1h"', "exposed = 0")
    past = limit("max = 1000", "approve = 1") + WORDS
    await office.open(rule(*terms) + past)
    office.propose(refund("Small"), refund("Large", 5000))
    office.propose(refund("Own", 0), user=SUE)
    assert "It allows $10.00 in 24h. With this $50.00, the total is $51.00." in (await office.card("Large", ADMIN)).text
    assert "Allow for 1h" in (await office.card("Small", FAY)).buttons
    own = await office.card("Own", FAY)
    office.skip(3600)
    await office.reload(rule(*terms, COVERED) + past)
    assert "Allow for 1h" not in (await office.card("Small", SUE)).buttons
    await office.approve("Large", SUE, FAY)
    await office.sees(ADMIN, "Still needed: admin × 1.")
    assert await office.press(SUE, own, "approve") == "You do not hold a role that this request needs."
    assert office.ledger() == []


async def test_a_card_names_an_approver_on_slack_who_has_never_written_and_the_channel_that_asked(office):
    office.add_slack()
    office.slack.users["UFAY"] = {"real_name": "Fay Oduya"}
    await office.open(rule("approve = { finance = 1 }"), roles='[roles]\nfinance = ["slack:UFAY"]\n')
    question = office.model.question([refund("A-1001")])
    await office.slack.say(SLACK_USER, f"<@{BOT_USER}> {question.text}", JOINED)
    card = await office.card("A-1001", "DUFAY")
    assert "Waits for Fay Oduya (slack:UFAY)." in card.text
    assert f"in #general (slack:{JOINED})\n" in card.text


async def test_nobody_hears_a_thing_twice_or_is_asked_for_what_they_have_done(office):
    terms = rule("approve = { finance = 1 }", 'expires = "4h"', COVERED, 'notify = ["finance"]')
    await office.open(terms + limit("max = 50", "approve = 1"))
    office.propose(refund("Lost"))
    admins = await office.card("Lost", ADMIN)
    assert "it also goes to security" in admins.text
    await office.approve("Lost", FAY)
    await office.until(lambda: "security" not in admins.text, "the card to drop a cover who has no seat to fill")
    office.skip(3.5 * 3600)
    await office.sees(ADMIN, "still waits, and expires")
    await office.approve("Lost", ADMIN)
    await office.sees(USER, "Do not repeat it until an approver has checked")
    await office.sees(FAY, "Check whether it happened, and answer on its card.")
    assert len(office.telegram.seen(FAY)) == 2  # The card, and that.


async def test_a_rule_notifies_of_waived_calls_refusals_and_resolutions(office):
    await office.open(rule("approve = 0", "exposed = 0", 'notify = "finance"') + limit("max = 1000") + WORDS)
    await office.refund("Lost")
    await office.sees(FAY, "Outcome unknown. It may have taken effect.\nIt needed no approval.")
    card = await office.until(lambda: next((m for m in office.telegram.seen(ADMIN) if m.buttons), None), "its card")
    await office.press(ADMIN, card, "happened")
    await office.sees(FAY, "has checked that it happened")
    office.propose(refund("B", 2000), refund("C", 3000))
    for reader in (USER, FAY):
        await office.sees(reader, 'Refund $30.00 on order "C"')
        (told,) = (message.text for message in office.telegram.seen(reader) if "refused" in message.text)
        assert 'order "B"\nlimit "a day" allows $10.00 in 24h, and this would make it $21.00' in told
    chinese = {"from": {"id": USER, "is_bot": False, "first_name": "安", "language_code": "zh-hans"}}
    office.propose(refund("D", 2000), **chinese)
    await office.sees(USER, "最多允许 $10.00，加上本次将达到 $21.00")


async def test_the_commands_know_the_keys_and_name_their_mistakes(office):
    good = rule("approve = { finance = 1 }", 'expires = "4h"', COVERED, 'notify = ["admin"]') + limit("max = 5000")
    office.write(good + WORDS)
    _, checked = await office.run("policy", "check")
    for words in ("expires after 4h", "After 1h, security gets the card", "told to admin", "add up to $50.00"):
        assert words in checked
    _, explained = await office.run("policy", "explain", "refund", '{"order":"A","cents":900}', "--as", "telegram:101")
    for words in ('Refund $9.00 on order "A"', "within $50.00", "also goes to security after 1h", "notifies admin"):
        assert words in explained
    wrong = good.replace('"4h"', '"1h"').replace('["admin"]', '["admins"]') + WORDS.replace("{order}", "{ordr}")
    office.write(wrong)
    status, output = await office.run("policy", "check")
    assert status
    for words in (
        "escalate sooner",
        "notify: there is no role named admins",
        "title: the tool has no argument named ordr",
    ):
        assert words in output


@pytest.mark.parametrize(
    ("text", "cure"),
    [
        (rule("approve = 1", "expires = 4"), 'rule "refunds": expires: write a whole number'),
        (rule("approve = 1", 'escalate = "head"'), "escalate: write a time and one role"),
        (rule("approve = 1", 'escalate = { after = "1h" }'), "escalate: to: it is missing"),
        (rule("approve = 1", "notify = true"), "notify: write roles"),
        (rule('deny = "No"', COVERED), "remove expires and escalate"),
        (WORDS.replace("{order}", "{order"), "refund: title: a brace has no partner"),
        (WORDS.replace("USD", "dollars"), "money: currency: dollars is unknown"),
    ],
)
def test_a_malformed_key_is_named_with_its_cure(text, cure):
    with pytest.raises(Exception, match=cure):
        parse(text)
