import asyncio

import pytest

from tests.gate.office import FAY, ROLES, refund
from tests.gate.samples import rule
from tests.oversight.desk import FINANCE, IN_WORDS
from tests.support.fake_slack import Refusal
from tests.support.stage import OTHER_USER, SLACK_ADMIN, SLACK_USER

WITH_VIEWER = ROLES.replace('security = ["', 'security = ["slack:UVIEWER", "')


@pytest.fixture(autouse=True)
def brisk(monkeypatch):
    for name in ("_LOOK_EVERY", "_BETWEEN_VIEWS", "_PAUSE_IN_USE"):
        monkeypatch.setattr(f"bot.chat.home_tabs.{name}", 0.02)


async def home_with(office, user, words):
    homes = office.slack.homes
    await office.until(lambda: user in homes and words in homes[user].text, f"{words!r} in the Home tab of {user}")
    return homes[user]


def published(office, user):
    return sum(method == "views.publish" and args["user_id"] == user for method, args in office.slack.calls)


async def test_the_home_tab_shows_each_person_their_list_and_keeps_it_current(any_office):
    office = any_office
    office.add_slack()
    await office.open(rule("refunds", FINANCE) + IN_WORDS, WITH_VIEWER)
    await office.slack.open_home(SLACK_ADMIN, tab="messages")
    for user, words in (("UVIEWER", "No request"), (SLACK_USER, "No request"), ("USTRANGER", "can't use this bot")):
        await office.slack.open_home(user)
        await home_with(office, user, words)

    office.propose(*(refund(f"Order{number}x") for number in range(10)))
    await home_with(office, "UVIEWER", "Waiting: 10 · $10.00")
    office.propose(refund("Order10x"), user=OTHER_USER)
    home = await home_with(office, "UVIEWER", "Waiting: 11 · $11.00")
    await office.slack.press_in_home("UVIEWER", home.button("next"))
    home = await home_with(office, "UVIEWER", "Order10x")
    await office.slack.press_in_home("UVIEWER", home.button("11"))
    await office.sees("DUVIEWER", 'order: "Order10x"')
    assert not office.slack.card("Order10x", "DUVIEWER")
    await office.slack.press_in_home(SLACK_USER, home.button("11"))
    await office.sees(f"D{SLACK_USER}", "not on your list")

    await office.slack.command("UVIEWER", "pending", "DUVIEWER")
    await office.sees("DUVIEWER", "Page 1 of 2")
    listed = office.slack.seen("DUVIEWER")[-1]
    await office.slack.press("UVIEWER", listed, listed.button("next"))
    await office.until(lambda: "Page 2 of 2" in listed.text, "the list to be edited")

    await office.restart()
    await office.approve("Order10x", FAY)
    await home_with(office, "UVIEWER", "Waiting: 10 · $10.00")
    await office.reload(rule("refunds", FINANCE), WITH_VIEWER)
    await home_with(office, "UVIEWER", "No request")
    assert [published(office, user) for user in (SLACK_ADMIN, SLACK_USER, "USTRANGER")] == [0, 1, 1]


async def test_many_changes_make_one_view_and_a_rate_limit_is_waited_out(office, monkeypatch):
    monkeypatch.setattr("bot.chat.home_tabs._PAUSE_IN_USE", 600)
    office.add_slack()
    await office.open(rule("refunds", FINANCE) + IN_WORDS)
    office.slack.refuse_next["views.publish"] = [Refusal("ratelimited", status=429, retry_after=1)]
    await office.slack.open_home(SLACK_ADMIN)
    await home_with(office, SLACK_ADMIN, "No request")
    await office.ask()
    for order in ("Lamp", "Desk", "Rug"):
        office.propose(refund(order))
        await office.card(order, FAY)
    assert published(office, SLACK_ADMIN) == 2
    office.skip(601)
    await home_with(office, SLACK_ADMIN, "Waiting: 3")
    assert published(office, SLACK_ADMIN) == 3


@pytest.mark.parametrize("errors", [["not_enabled"], ["never_seen_before"] * 3])
async def test_a_tab_that_slack_refuses_is_left_alone_and_cards_still_come(office, monkeypatch, errors):
    monkeypatch.setattr("bot.core.retry.FIRST_PAUSE", 0.01)
    office.add_slack()
    await office.open(rule("refunds", "approve = 1"))
    office.slack.refuse_next["views.publish"] = list(map(Refusal, errors))
    await office.slack.open_home(SLACK_ADMIN)
    await office.until(lambda: published(office, SLACK_ADMIN) == len(errors))
    office.propose(refund("Lamp"))
    await office.card("Lamp", f"D{SLACK_ADMIN}")
    office.skip(60)
    await asyncio.sleep(0.2)
    assert published(office, SLACK_ADMIN) == len(errors)
