from functools import partial

import pytest

from bot.policy.file import PolicyError
from bot.store import backlog
from tests.gate.office import FAY, FINN, ROLES, SUE, refund
from tests.gate.samples import free, read, rule
from tests.oversight.desk import FINANCE, IN_WORDS, in_store
from tests.support.clones import clone_waiting
from tests.support.stage import ADMIN, GROUP, OTHER_USER, STRANGER, USER

NOT_ON_LIST = "That request is decided, or is not on your list."


async def test_the_list_is_one_message_with_unknowns_first_and_pages_however_many_wait(any_office, monkeypatch):
    office = any_office
    monkeypatch.setattr(backlog, "BATCH", 7)
    others = rule("others", "approve = { security = 1 }", 'when = "args.cents == 5"')
    await office.open(free("lost", "when = \"args.order == 'Lost'\"") + others + rule("refunds", FINANCE) + IN_WORDS)
    office.propose(refund("Crowd", 5))
    await office.card("Crowd", SUE)
    await in_store(office, partial(clone_waiting, word="Crowd", count=21))
    office.propose(refund("Lamp", 12_900), user=OTHER_USER)
    await office.card("Lamp", FAY)
    await office.refund("Lost", 700)

    fays = await office.command(FAY, "/pending", "Waiting: 1 · $129.00")
    assert '1. Refund $129.00 on order "Lamp"' in fays.text
    assert list(fays.buttons) == ["1"]

    listed = await office.command(SUE, "/pending", "Waiting: 23 · $130.10\n⚠️ Outcome unknown: 1 · $7.00")
    assert listed.text.index('1. ⚠️ Refund $7.00 on order "Lost"') < listed.text.index(
        '2. Refund $0.05 on order "Crowd"'
    )
    assert list(listed.buttons) == [*map(str, range(1, 11)), "Next ›"]
    messages = len(office.telegram.seen(SUE))
    for page in (2, 3):
        await office.press(SUE, listed, "next")
        await office.sees(SUE, f"Page {page} of 3")
    assert list(listed.buttons) == ["21", "22", "23", "24", "‹ Previous"]
    assert len(office.telegram.seen(SUE)) == messages

    await office.press(SUE, listed, "24")
    await office.until(lambda: len(office.telegram.seen(SUE)) > messages, "the viewer's card")
    card = office.telegram.seen(SUE)[-1]
    assert "cents: 12900" in card.text
    assert card.buttons == {}
    assert "role" in await office.press(SUE, card, data=listed.button("24").replace("show", "approve"))
    assert await office.press(USER, listed, "24") == NOT_ON_LIST

    await office.reload(others + rule("refunds", FINANCE))
    assert await office.press(SUE, listed, "24") == NOT_ON_LIST
    await office.press(FAY, await office.card_from_list(FAY, fays, 1), "approve")
    await office.until(lambda: "refunded Lamp" in office.ledger())
    assert await office.press(FAY, fays, "1") == NOT_ON_LIST


async def test_a_total_says_how_many_it_leaves_out_and_a_cover_finds_what_was_escalated(office):
    covered = rule("refunds", FINANCE, 'escalate = { after = "1h", to = "security" }')
    await office.open(covered)
    office.propose(refund("Early", 500))
    await office.card("Early", FAY)
    await office.command(SUE, "/pending", "No request is waiting")
    office.skip(3601)
    await office.card("Early", SUE)
    await office.reload(covered + IN_WORDS.partition("[oversight]")[0])
    office.propose(refund("Late", 700))
    await office.card("Late", FAY)
    await office.command(FAY, "/pending", "Waiting: 2 · $7.00 · 1 with no amount")
    await office.command(SUE, "/pending", "Waiting: 1\n")


async def test_a_request_that_needs_only_its_requester_is_on_no_other_list(office):
    await office.open(rule("own", "approve = { requester = 1 }") + IN_WORDS)
    office.propose(refund("Therapy"))
    await office.card("Therapy", USER)
    own = await office.command(USER, "/pending", "Waiting: 1")
    for overseer in (ADMIN, SUE):
        await office.command(overseer, "/pending", "No request is waiting")
        assert await office.press(overseer, own, "1") == NOT_ON_LIST
        assert "Therapy" not in office.shown(overseer)
    assert (await office.card_from_list(USER, own, 1)).button("approve")


async def test_in_a_group_the_list_keeps_to_that_chats_cards_and_to_its_reader(office):
    await office.open(rule("refunds", FINANCE) + IN_WORDS)
    office.propose(refund("Private"))
    await office.card("Private", FAY)
    office.propose(*(refund(f"Shared{number}") for number in range(10)), user=OTHER_USER, chat=GROUP)
    await office.card("Shared9", GROUP)
    office.propose(refund("Shared10"), chat=GROUP)
    await office.card("Shared10", GROUP)

    listed = await office.command(FINN, "/pending", "Waiting: 11", GROUP)
    private = await office.command(FINN, "/pending", "Waiting: 12")
    assert await office.press(FINN, listed, data=private.button("1")) == NOT_ON_LIST
    assert await office.press(STRANGER, listed, "1") == NOT_ON_LIST
    assert "your own" in await office.press(ADMIN, listed, "next")
    await office.press(FINN, listed, "next")
    await office.until(lambda: "Shared10" in listed.text, "the second page")
    assert "Private" not in office.shown(GROUP)


async def test_a_page_of_the_longest_titles_is_still_one_message_and_can_be_in_chinese(office):
    title = "退" * 150 + "{order} {order} {order} {order}"
    await office.open(rule("refunds", FINANCE) + f'[tools.refund]\ntitle = "{title}"')
    office.propose(refund("Long" + "🙂" * 500))
    await office.card("Long", FAY)
    await in_store(office, partial(clone_waiting, word="Long", count=10))
    await office.restart(BOT_LANGUAGE="zh")
    listed = await office.command(ADMIN, "/pending", "等待审批：11")
    assert len(listed.text) <= 2800
    assert "10. 退" in listed.text
    assert listed.button("下一页")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('viewers = ["haed"]', "oversight: viewers: there is no role named haed; the roles are"),
        ('viewers = ["telegram:5"]', "oversight: viewers: there is no role named telegram:5"),
        ('viewer = ["security"]', "oversight: unknown key viewer; did you mean viewers?"),
    ],
)
def test_a_mistake_among_the_viewers_names_its_place_and_cure(tmp_path, text, message):
    (path := tmp_path / "policy.toml").write_text(f"{ROLES}[oversight]\n{text}")
    with pytest.raises(PolicyError, match=message):
        read(path)
