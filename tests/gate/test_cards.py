"""Where cards go under a policy, what they show there, and who decides on them."""

import pytest

from tests.gate.office import FAY, FINN, ROLES, SUE, refund
from tests.gate.samples import free, limit, rule
from tests.support.fake_slack import JOINED
from tests.support.stage import ADMIN, GROUP, OTHER_USER, USER

FINANCE = "approve = { finance = 1 }"
CLOSING = rule("closing", FINANCE, tools="close_order")
CLOSE = "close_order", {"order": "Lamp"}


@pytest.fixture
def owner(office):
    path = office.folder / "owner"
    path.write_text("Owned by Olga")
    return path


async def test_a_rules_cards_go_to_its_chat_where_only_its_role_decides(office):
    office.add_slack()
    await office.open(
        rule("refunds", FINANCE, f'chat = "slack:{JOINED}"'), ROLES.replace(f":{FAY}", f":{FAY}+slack:UFAY")
    )
    office.propose(refund("Lamp"))
    card = await office.card("Lamp", JOINED)
    assert "Rule: refunds" in card.text
    for presser in ("UADMIN", "UFAY"):
        await office.slack.press(presser, card, card.button("approve"))
    await office.sees(USER, "Done: receiptLamp")
    assert await office.events() == ["requested", "press_refused", "voted", "approved", "started", "done"]
    assert office.telegram.seen(FAY) == []
    assert len(office.telegram.seen(ADMIN)) == 1  # That the policy is in force.


async def test_pending_and_denying_by_reply_work_for_whoever_may_decide(office):
    await office.open(rule("refunds", FINANCE))
    question = office.propose(refund("Lamp"))
    await office.card("Lamp", FAY)
    await office.command(SUE, "/pending", "No request is waiting")
    await office.command(ADMIN, "/pending", "Lamp")
    card = await office.card_from_list(FINN, await office.command(FINN, "/pending", "Lamp"), 1)
    await office.reply_to_card(FINN, card, "Deny: it was refunded last week")
    await office.sees(USER, question.answer)
    assert "it was refunded last week" in office.results(question)[0]


async def test_a_preview_is_shown_to_approvers_alone(office, owner):
    await office.open(CLOSING + rule("refunds", FINANCE, f'chat = "telegram:{GROUP}"'))
    office.propose(CLOSE, user=FINN, chat=GROUP)
    assert "│ Owned by Olga" in (await office.card("Lamp", FAY)).text
    assert "a preview on the approvers' own copies" in (await office.card("Lamp", GROUP)).text
    for user in (FINN, ADMIN):
        await office.card_from_list(user, await office.command(user, "/pending", "Lamp"), 1)
    assert "Olga" in (await office.card_from_list(FAY, await office.command(FAY, "/pending", "Lamp"), 1)).text
    await office.approve("Lamp", FAY)
    await office.sees(GROUP, "answer")
    assert office.ledger() == ["previewed Lamp", "previewed Lamp", "closed Lamp"]
    assert "Olga" not in str([office.shown(FINN), office.shown(ADMIN), office.shown(GROUP), office.model.requests])


async def test_a_preview_is_shown_in_the_rules_own_chat_and_not_made_without_a_card(office, owner):
    waiver = free("free", 'by = ["security"]', tools="close_order")
    await office.open(waiver + CLOSING + f'chat = "telegram:{GROUP}"')
    await office.call("close_order", SUE, order="Desk")
    office.propose(CLOSE)
    assert "Olga" in (await office.card("Lamp", GROUP)).text
    assert office.ledger() == ["closed Desk", "previewed Lamp"]


@pytest.mark.parametrize("fails", [False, True])
async def test_a_call_fails_once_its_preview_is_no_longer_true(office, owner, fails):
    await office.open(CLOSING)
    question = office.propose(CLOSE)
    await office.card("Lamp", FAY)
    owner.unlink() if fails else owner.write_text("Owned by Oscar")
    await office.approve("Lamp", FAY)
    await office.sees(USER, question.answer)
    assert "no longer true" in office.results(question)[0]
    assert office.ledger("closed") == []


async def test_approve_all_votes_on_its_own_calls_and_on_none_past_a_limit(any_office):
    office = any_office
    large = limit("large", 'when = "args.cents > 500"', "max = 0", "approve = { security = 1 }")
    await office.open(rule("refunds", FINANCE) + large)
    office.propose(refund("Other"), user=OTHER_USER)
    office.propose(refund("Lamp"), refund("Desk"), refund("Large", 900), refund("Sofa"))
    offer = await office.card("One press", FAY)
    assert list(offer.buttons) == ["Approve all 3"]
    await office.press(FINN, await office.card("Desk", FINN), "deny")
    assert "do not hold a role" in await office.press(USER, offer, "approve all")
    await office.press(FAY, offer, "approve all")
    await office.sees(USER, "Done: receipt", times=2)
    assert sorted(office.ledger()) == ["refunded Lamp", "refunded Sofa"]
    assert [entry.event for entry in await office.trail() if entry.actor == f"telegram:{FAY}"].count("voted") == 2


async def test_approve_all_leaves_out_a_destination_that_was_not_typed(office):
    await office.open(rule("refunds", FINANCE) + '[tools.refund]\ndestinations = ["order"]')
    question = office.model.question([refund("Lamp"), refund("Desk"), refund("Planted")])
    office.telegram.upload(USER, "orders.txt", b"Planted", f"{question.text} lamp and desk")
    assert list((await office.card("One press", FAY)).buttons) == ["Approve all 2"]


async def test_a_tool_that_a_person_can_never_call_is_kept_from_their_turns(office):
    await office.open(free("free", 'by = ["support"]'))
    for user, offered in ((USER, True), (SUE, False)):
        (request,) = office.model.about(await office.ask(user=user))
        assert ("refund" in [tool["function"]["name"] for tool in request["tools"]]) is offered
