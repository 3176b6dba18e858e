"""Totals, as the store keeps them."""

from tests.gate.office import FAY, FINN, ROLES, SUE, refund
from tests.gate.samples import free, limit, rule
from tests.support.stage import OTHER_USER, USER

HOUR = 3600
CENTS = 'sum = "args.cents"', "max = 100"


async def test_a_call_counts_for_its_window_if_it_may_have_taken_effect(any_office):
    office = any_office
    await office.open(free() + limit("an hour", *CENTS, window="1h"))
    await office.refund("Declined", 100)
    await office.refund("Lost", 30)
    office.skip(HOUR / 2)
    assert await office.refund("Second", 70) == "receiptSecond"
    await office.command(USER, "/forget", "Erased")
    assert 'limit "an hour" allows 100 in 1h, and this would make it 101' in await office.refund("Over", 1, OTHER_USER)
    await office.sees(OTHER_USER, 'This was refused, and nothing was run: limit "an hour"')
    office.skip(HOUR / 2)
    assert "would make it 101" in await office.refund("Over", 31)
    assert await office.refund("Third", 30) == "receiptThird"


async def test_a_waiting_call_counts_until_it_is_denied_and_later_ones_do_not_count_against_it(any_office):
    office = any_office
    await office.open(rule("all", "approve = { finance = 1 }") + limit("a day", *CENTS))
    office.propose(refund("First", 60), refund("Second", 40))
    second = await office.card("Second", FAY)
    assert "make it 101, of which 100 only waits" in await office.refund("Over", 1, OTHER_USER)
    await office.press(FAY, second, "deny")
    await office.reload(rule("all", "approve = { finance = 1 }") + limit("a day", *CENTS, "approve = { security = 1 }"))
    office.propose(refund("Third", 50), user=OTHER_USER)
    assert "Past the limit: a day" in (await office.card("Third", SUE)).text
    await office.approve("First", FAY)
    await office.sees(USER, "Done: receiptFirst")


async def test_a_later_call_that_has_started_counts_against_one_that_still_waits(office):
    await office.open(rule("all", "approve = { finance = 1 }") + limit("a day", *CENTS, "approve = { finance = 1 }"))
    office.propose(refund("First", 60), refund("Second", 60))
    await office.approve("Second", FAY, FINN)
    await office.until(office.ledger)
    await office.approve("First", FAY)
    await office.sees(FINN, "(1 of 2)", times=1)
    await office.approve("First", FINN)
    await office.sees(USER, "Done: receiptFirst")


async def test_a_persons_total_follows_their_accounts_even_if_they_are_joined_later(office):
    text = free() + limit("each", *CENTS, 'per = "user"')
    await office.open(text)
    assert [await office.refund("A", 45, user) for user in (USER, OTHER_USER, FAY)] == ["receiptA"] * 3
    await office.reload(text, ROLES + f'both = ["telegram:{USER}+telegram:{OTHER_USER}"]')
    assert "would make it 101" in await office.refund("B", 11)
    assert await office.refund("B", 11, FAY) == "receiptB"


async def test_a_call_is_counted_under_the_key_that_it_has_when_it_starts(office):
    daily = limit("a day", "max = 1", 'per = "now.getDayOfYear()"', window="2d")
    await office.open(rule("all", "approve = { finance = 1 }") + daily, BOT_APPROVAL_TIMEOUT=str(48 * HOUR))
    office.propose(refund("First"))
    await office.card("First", FAY)
    office.skip(24 * HOUR)
    await office.approve("First", FAY)
    await office.sees(USER, "Done: receiptFirst")
    assert "would make it 2" in await office.refund("Second")


async def test_a_reload_keeps_a_total_or_says_that_it_drops_it(office):
    await office.open(free() + limit("a day", *CENTS))
    await office.refund("First", 100)
    assert "dropped" not in (await office.reload(free() + limit("a day", CENTS[0], "max = 150", window="2d"))).text
    assert "would make it 151" in await office.refund("Second", 51)
    assert (await office.reload(free() + limit("daily", *CENTS))).text.endswith("are dropped: a day")
    assert await office.refund("Second", 100) == "receiptSecond"


async def test_a_new_limit_keeps_the_earliest_of_the_calls_that_wait(office):
    text = rule("all", "approve = { finance = 1 }")
    await office.open(text)
    for user in (OTHER_USER, USER):
        office.propose(refund(f"Of{user}"), user=user)
        await office.card(f"Of{user}", FAY)
    await office.reload(text + limit("one", "max = 1"))
    await office.sees(USER, 'because limit "one" allows 1')
    await office.approve(f"Of{OTHER_USER}", FAY)
    await office.sees(OTHER_USER, "Done: receipt")
