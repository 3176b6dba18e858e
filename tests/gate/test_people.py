"""Roles that follow Slack's user groups, and people whose accounts are deactivated."""

import re

import pytest

from bot.core.settings.process import ProcessSettings
from bot.platforms.slack.directory import MOST_ASKED_SINGLY
from bot.runtime import directory as reader
from bot.store import copies, reminders
from bot.store.connect import open_store
from tests.gate.office import FAY, FINN, refund
from tests.support.fake_slack import SCOPES, Refusal
from tests.support.stage import ADMIN, USER

TEAM, INTERNS = "S0614TZR7", "S0615G0KT"
BY_GROUP = f'[roles]\nfinance = ["slack:{TEAM}", "telegram:{FINN}"]\n'
JOINED = f'[roles]\nfinance = ["telegram:{FAY}+slack:UFAY", "telegram:{FINN}"]\n'


def rule(count=1, *lines):
    return "\n".join(['[[rule]]\nname = "refunds"\ntools = ["refund"]', f"approve = {{ finance = {count} }}", *lines])


@pytest.fixture
def office(office):
    office.add_slack()
    office.slack.groups[TEAM] = ["UFAY"]
    return office


async def in_store(office, work):
    async with open_store(ProcessSettings.load(office.env)) as store:
        return await store.transact(work)


async def details(office, event):
    return [entry.detail for entry in await office.trail() if entry.event == event]


async def test_a_joiner_gets_the_waiting_card_and_a_leaver_loses_theirs_and_their_vote(any_office):
    office, slack = any_office, any_office.slack
    office.add_slack()
    slack.groups[TEAM] = ["UFAY"]
    await office.open(rule(2), BY_GROUP)
    office.propose(refund("A1"))
    fays = await office.card("A1", "DUFAY")
    button = fays.button("approve")
    await slack.press("UFAY", fays, button)
    await office.sees(FINN, "(1 of 2)")

    await slack.set_members(TEAM)
    await office.sees(ADMIN, "Left: UFAY (slack:UFAY)")
    await office.sees(ADMIN, "Too few people are left")
    await office.sees(FINN, "(0 of 2)")
    await office.until(lambda: "no longer yours" in fays.text and "A1" not in fays.text, "her card to be blanked")
    await slack.press("UFAY", fays, button)
    await office.sees("DUFAY", "You do not hold a role")
    await office.approve("A1", FINN)

    await slack.set_members(TEAM, "UNIA")
    nias = await office.card("A1", "DUNIA")
    await office.until(lambda: "slack:UNIA" in office.shown(USER), "the requester's card to name her")
    assert office.ledger() == []
    await slack.press("UNIA", nias, nias.button("approve"))
    await office.sees(USER, "receiptA1")
    changes = [(each["joined"], each["left"]) for each in await details(office, "group_changed")]
    assert changes == [(["slack:UFAY"], []), ([], ["slack:UFAY"]), (["slack:UNIA"], [])]


async def test_only_slacks_own_list_changes_a_role_and_the_last_one_holds_while_it_cannot_be_read(office):
    slack = office.slack
    await office.open(rule(), BY_GROUP)
    slack.refuse_next["usergroups.users.list"] = outage = [Refusal("ratelimited", status=429, retry_after=1)]
    await slack.announce("subteam_members_changed", subteam_id=TEAM, added_users=["UEVE"], removed_users=["UFAY"])
    await office.until(lambda: not outage, "a reading")
    await office.stop()
    slack.scopes = SCOPES.replace("usergroups:read,", "")
    await office.start()
    await office.sees(ADMIN, "add the scope usergroups:read")
    office.propose(refund("A1"))
    await office.card("A1", "DUFAY")
    assert len(await details(office, "group_changed")) == 1

    slack.scopes = SCOPES
    slack.groups[TEAM] = ["UNIA"]  # The event is lost.
    office.skip(reader.READ_EVERY)
    await office.card("A1", "DUNIA")
    del slack.groups[TEAM]
    await slack.announce("subteam_updated", subteam={"id": TEAM, "date_delete": 1})
    await office.until(lambda: re.search("Left: .*slack:UNIA", office.shown(ADMIN)), "UNIA to leave, named or not")


async def test_moving_a_role_from_ids_to_a_group_ends_no_request(office):
    policy = rule(1, 'by = ["finance"]')
    await office.open(policy, f'[roles]\nfinance = ["slack:UFAY", "telegram:{FINN}"]\n')
    await office.slack.say("UFAY", office.model.question([refund("A1")]).text)
    await office.card("A1", FINN)
    await office.reload(policy, BY_GROUP)
    await office.approve("A1", FINN)
    await office.sees("DUFAY", "receiptA1")


async def test_a_restored_list_holds_until_slack_answers(office):
    await office.open(rule(), f'[roles]\nfinance = ["slack:{TEAM}"]\n')
    await office.stop()
    await in_store(office, copies.mark)
    office.slack.groups[TEAM] = ["UNIA"]
    office.slack.scopes = SCOPES.replace("usergroups:read,", "")
    await office.start()
    office.propose(refund("A1"))
    await office.card("A1", "DUFAY")
    office.slack.scopes = SCOPES
    office.skip(reader.READ_EVERY)
    await office.sees(ADMIN, "Left: UFAY (slack:UFAY)")
    await office.card("A1", "DUNIA")


async def test_a_group_that_is_gone_lifts_no_rule(office):
    office.slack.groups[INTERNS] = ["UUSER"]
    no_interns = '[[rule]]\nname = "not interns"\ntools = ["refund"]\nby = ["interns"]\ndeny = "ask a colleague"\n'
    await office.open(no_interns + rule(), f'{BY_GROUP}interns = "slack:{INTERNS}"\n')
    del office.slack.groups[INTERNS]
    await office.slack.announce("subteam_updated", subteam={"id": INTERNS, "date_delete": 1})
    await office.sees(ADMIN, "Left: ")
    await office.slack.say("UUSER", office.model.question([refund("A1")]).text)
    await office.sees("DUUSER", f"the members of slack:{INTERNS} could not be read")


@pytest.mark.parametrize("requester", ["UUSER", "UNIA"], ids=["allowed anyway", "let in by the role"])
async def test_a_request_waits_for_a_group_that_decides_its_rule(office, requester):
    policy = rule(1, 'by = ["support"]') if requester == "UUSER" else rule()
    await office.open(policy, f'{BY_GROUP}support = "slack:{requester}"\n')
    await office.slack.say(requester, office.model.question([refund("A1")]).text)
    await office.card("A1", FINN)
    office.slack.groups[INTERNS] = [requester]
    office.slack.scopes = SCOPES.replace("usergroups:read,", "")
    await office.reload(policy, f'{BY_GROUP}support = "slack:{INTERNS}"\n')
    await office.approve("A1", FINN)
    assert await office.events() == ["requested", "voted"]
    office.slack.scopes = SCOPES
    office.skip(reader.READ_EVERY)
    await office.sees(f"D{requester}", "receiptA1")


async def test_a_leaver_loses_everything_on_every_account_and_gets_back_only_roles(any_office):
    office = any_office
    office.add_slack()
    admins = f"telegram:{ADMIN},telegram:{FAY}+slack:UFAY"
    await office.open(rule(1, 'grant = "1h"', "exposed = 0"), JOINED, BOT_ADMINS=admins)
    office.propose(refund("A1"))
    await office.press(FAY, await office.card("A1", FAY), "allow")
    await office.sees(USER, "receiptA1")
    await office.call("set_reminder", FAY, text="stretch", when="in 2 hours")
    assert await in_store(office, lambda tx: reminders.of_chat(tx, f"telegram:{FAY}"))
    office.propose(refund("B2"), user=FAY)
    hers = await office.card("B2", FINN)

    await office.slack.set_deactivated("USOMEONE")
    await office.slack.set_deactivated("UFAY")
    await office.sees(ADMIN, "this person has left")
    await office.until(lambda: "may no longer use the bot" in hers.text, "her request to be withdrawn")
    assert not (await office.command(FAY, "/reload", "can't use this bot")).button("request")
    assert await in_store(office, lambda tx: reminders.of_chat(tx, f"telegram:{FAY}")) == []
    left = {"accounts": ["slack:UFAY", f"telegram:{FAY}"], "roles": ["admin", "finance"]}
    assert await details(office, "person_left") == [left]

    await office.slack.set_deactivated("UFAY", False)
    await office.sees(ADMIN, "is active again")
    office.propose(refund("C3"))
    await office.approve("C3", FAY)


async def test_a_vote_does_not_come_back_with_its_account(office):
    await office.open(rule(2), JOINED)
    office.propose(refund("A1"))
    await office.approve("A1", FAY)
    await office.slack.set_deactivated("UFAY")
    await office.sees(ADMIN, "this person has left")
    await office.slack.set_deactivated("UFAY", False)
    await office.sees(ADMIN, "is active again")
    await office.approve("A1", FINN)
    assert "approved" not in await office.events()
    await office.approve("A1", FAY)
    await office.sees(USER, "receiptA1")


async def test_a_leaver_is_found_in_a_group_too_large_to_ask_about_one_by_one(office):
    office.slack.groups[TEAM] = [f"U{number:03}" for number in range(300)]
    office.slack.users["U299"] = {"deleted": True}
    office.slack.largest_page = 100
    await office.open(rule(), BY_GROUP)
    await office.sees(ADMIN, "this person has left: slack:U299")
    assert "and 280 more" in office.shown(ADMIN)
    assert sum(method == "users.info" for method, _ in office.slack.calls) == MOST_ASKED_SINGLY


async def test_a_press_by_someone_who_left_while_the_bot_was_down_does_not_count(office):
    await office.open(rule(), JOINED)
    office.propose(refund("A1"))
    card = await office.card("A1", FAY)
    await office.stop()
    office.slack.users["UFAY"] = {"deleted": True}
    office.telegram.press(FAY, card, card.button("approve"))
    await office.start()
    await office.until(lambda: any(method == "answerCallbackQuery" for method, _ in office.telegram.calls), "an answer")
    assert await office.events() == ["requested", "press_refused"]


async def test_doctor_names_a_group_that_cannot_be_read_and_the_cure(office):
    office.write(rule(2), BY_GROUP.replace(TEAM, "S0TYPO"))
    status, printed = await office.run("doctor")
    assert status == 1
    assert "role finance: the user group slack:S0TYPO cannot be read: no_such_subteam: copy the ID" in printed
    assert "too few" not in printed
