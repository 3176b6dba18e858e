"""Standing grants, and each way in which one ends."""

import pytest

from bot.store import copies
from bot.store.sqlite import open_sqlite
from tests.gate.office import FAY, FINN, ROLES, SUE, refund
from tests.gate.samples import rule
from tests.support.stage import ADMIN, GROUP, OTHER_USER, USER

GRANTING = rule("refunds", "approve = { finance = 1 }", 'grant = "1h"', "exposed = 0")


async def give(office, text=GRANTING):
    await office.open(text)
    question = office.propose(refund("First"))
    card = await office.card("First", FAY)
    assert "make any call of refund in that chat" in card.text
    assert "do not hold a role" in await office.press(ADMIN, card, "allow for")
    assert "the grant is given" in await office.press(FAY, card, "allow for")
    await office.sees(USER, question.answer)


async def test_a_grant_is_for_one_person_in_one_chat_until_it_runs_out(any_office):
    office = any_office
    await give(office)
    await office.restart()
    assert await office.refund("Second", 999_999) == "receiptSecond"
    office.propose(refund("Elsewhere"), chat=GROUP)
    office.propose(refund("Another"), user=OTHER_USER)
    await office.card("Elsewhere", FAY)
    await office.card("Another", FAY)
    office.skip(3600)
    office.propose(refund("Late"))
    await office.card("Late", FAY)
    trail = await office.trail()
    (given,) = (entry for entry in trail if entry.event == "grant_given")
    grants = [entry.detail["verdict"].get("grant") for entry in trail if entry.event == "requested"]
    assert grants == [None, given.detail["grant"], None, None, None]


@pytest.mark.parametrize("revoker", [FAY, USER, ADMIN])
async def test_its_giver_its_holder_and_admins_can_revoke_a_grant(office, revoker):
    await give(office, GRANTING.replace("1h", "999999999d"))
    await office.command(FINN, "/grants", "no grant here")
    listed = await office.command(revoker, "/grants", "may call refund")
    assert "Only its giver" in await office.press(FINN, listed, "revoke")
    await office.press(revoker, listed, "revoke")
    office.propose(refund("Second"))
    await office.card("Second", FAY)
    assert [e.actor for e in await office.trail() if e.event == "grant_ended"] == [f"telegram:{revoker}"]


@pytest.mark.parametrize(
    "change",
    [(GRANTING + 'when = "args.cents < 500"', ROLES), (GRANTING, ROLES.replace(f":{FAY}", f":{SUE}"))],
    ids=["its rule", "its giver's role"],
)
async def test_a_grant_ends_for_good_with_a_change_of(office, change):
    await give(office)
    await office.reload("# Only a comment is new.\n" + GRANTING)
    assert await office.refund("Second") == "receiptSecond"
    await office.reload(*change)
    await office.reload(GRANTING)
    office.propose(refund("Third"))
    await office.card("Third", FAY)


async def test_a_restore_ends_every_grant(office):
    await give(office)
    await office.stop()
    async with open_sqlite(office.folder / "data/countersign.db") as store:
        await store.transact(copies.mark)
    await office.start()
    await office.command(USER, "/grants", "no grant here")


async def test_a_button_from_before_a_reload_gives_no_other_grant_than_it_names(office):
    await office.open(GRANTING)
    office.propose(refund("First"))
    card = await office.card("First", FAY)
    button = card.button("allow for")
    await office.reload(GRANTING.replace("1h", "30d"))
    assert "no longer offers" in await office.press(FAY, card, data=button)
    assert await office.events() == ["requested", "judged_again"]
