"""A bad end is `failed` only if nothing happened. Any other is unknown until the bot finds out, or a person says."""

import csv
import io

import pytest

from tests.gate.office import FAY, FINN, refund
from tests.gate.samples import free, limit, rule
from tests.support.fake_model import transcript
from tests.support.stage import ADMIN, GROUP, OTHER_USER, STRANGER, USER

A_DAY = limit("a day", 'sum = "args.cents"', "max = 150")
NOTING = """
import asyncio, os

def note(line):
    with open(os.environ["LEDGER_FILE"], "a") as ledger:
        ledger.write(line + "\\n")
    return open(os.environ["LEDGER_FILE"]).read().count(line.split()[0])
"""
WIRE = '''
@tool({options})
async def wire(answers: list[str], context: Context) -> str:
    """Wire money."""
    answer = answers[min(note(f"sent {{context.call_id}}"), len(answers)) - 1]
    if answer == "hang":
        await asyncio.sleep(600)
    if answer != "receipt":
        raise ToolError(answer) if answer == "declined" else ConnectionError(answer)
    return answer
'''


async def rows(office):
    return list(csv.DictReader(io.StringIO((await office.run("audit", "--csv"))[1])))


@pytest.fixture
def quick_resends(monkeypatch, caplog):
    monkeypatch.setattr("bot.gate.execution.RESEND_PAUSES", (0.01,) * 4)
    monkeypatch.setattr("bot.gate.execution.log_tool_error", lambda *arguments: None)


@pytest.mark.parametrize(
    ("button", "outcome", "next_one"), [("happened", "done", "denied"), ("did not", "failed", "done")]
)
async def test_a_resolution_reaches_the_limit_the_csv_the_requester_and_the_model(
    any_office, quick_resends, button, outcome, next_one
):
    office = any_office
    await office.open(rule("small", "approve = 0", "exposed = { finance = 1 }") + A_DAY)
    assert "outcome is unknown" in await office.refund("Lost")
    card = await office.with_button(FAY, button)
    assert not office.telegram.seen(ADMIN)[1:]
    assert await office.press(USER, card, button) == "You do not hold a role that this request needs."
    data = card.button(button)
    assert await office.press(FAY, card, button) == "Recorded."
    assert await office.press(ADMIN, card, data=data) == "This request is already decided."
    await office.sees(USER, "User11 (telegram:11) has checked")
    await office.sees(FINN, "User11 (telegram:11) has checked")
    assert "An approver has checked" in transcript(office.model.about(await office.ask())[-1])
    await office.command(USER, "/reset", "new conversation")
    await office.refund("Next")
    lost, later = await rows(office)
    assert (lost["outcome"], lost["resolved_by"], later["outcome"]) == (outcome, "User11 (telegram:11)", next_one)
    assert list(lost)[-1] == "resolved_by"


async def test_an_open_unknown_outlives_its_chat_and_takes_the_waiver_from_calls_like_it(office, quick_resends):
    await office.open(free() + '[tools.refund]\ndestinations = ["order"]')
    await office.refund("Lost")
    unknown = (await office.with_button(ADMIN, "happened")).button("happened").partition(":")[2]
    await office.command(USER, "/forget", "Erased")
    assert await office.refund("Other") == "receiptOther"

    office.propose(refund("lost", 5), refund("LOST", 6), user=OTHER_USER, chat=GROUP)
    for word in ("lost", "LOST"):
        assert f"may repeat request {unknown[:6]}" in (await office.card(word)).text
    assert "Outcome unknown" in (await office.command(ADMIN, "/pending", "Waiting: 2")).text
    assert not any(message.button("approve all") for message in office.telegram.seen(ADMIN))

    await office.press(ADMIN, await office.with_button(ADMIN, "happened"), "happened")
    await office.reload(free("renamed") + '[tools.refund]\ndestinations = ["order"]')
    assert await office.refund("Lost ") == "receiptLost "
    assert office.ledger() == ["refunded Other", "refunded Lost "]


async def test_a_card_that_already_waits_is_warned_and_left_out_of_approve_all(office, quick_resends):
    await office.open(rule("all", "approve = 1") + '[tools.refund]\ndestinations = ["order"]')
    office.propose(refund("Lost", 1), refund("Lost", 2), refund("Other"))
    offer = await office.with_button(ADMIN, "approve all")
    await office.approve("cents: 1\n", ADMIN)
    await office.sees(ADMIN, "may repeat request")
    await office.press(ADMIN, offer, "approve all")
    await office.sees(ADMIN, "receiptOther")
    assert (await office.events()).count("started") == 2


@pytest.mark.parametrize(
    ("options", "answers", "tries", "outcome"),
    [
        ("idempotent=True, timeout=0.2", ["hang", "reset", "receipt"], 3, "done"),
        ("idempotent=True", ["reset"], 5, "unknown"),
        ("idempotent=True", ["reset", "declined"], 2, "unknown"),
        ("idempotent=True", ["declined"], 1, "failed"),
        ("timeout=5", ["reset", "receipt"], 1, "unknown"),
        ("repeatable=True, timeout=0.2", ["hang"], 1, "unknown"),
        ("repeatable=True", ["reset", "declined"], 2, "unknown"),
    ],
)
async def test_only_a_success_makes_a_call_done_that_was_sent_again(
    office, quick_resends, options, answers, tries, outcome
):
    office.add_tools(NOTING + WIRE.format(options=options))
    await office.open(free(tools="wire"))
    await office.call("wire", answers=answers)
    assert await office.events() == ["requested", *["started"] * tries, outcome]
    assert office.ledger() == office.ledger()[:1] * tries


@pytest.mark.parametrize(
    ("before", "after", "hours", "outcome"),
    [(True, True, 0, "done"), (True, True, 1, "unknown"), (False, True, 0, "unknown"), (True, False, 0, "unknown")],
)
async def test_after_a_crash_it_is_sent_again_only_if_its_key_still_holds(office, before, after, hours, outcome):
    office.add_tools(NOTING + WIRE.format(options=f"idempotent={before}"))
    await office.open(free(tools="wire"))
    question = office.propose(("wire", {"answers": ["hang", "receipt"]}))
    await office.until(office.ledger)
    await office.stop()
    office.add_tools(NOTING + WIRE.format(options=f"idempotent={after}"))
    office.skip(hours * 3600)
    await office.open(rule("closed", 'deny = "No more."', tools="wire"))
    await office.sees(USER, question.answer)
    assert (await office.events())[-1] == outcome


async def test_calls_with_previews_start_one_at_a_time(office):
    office.add_tools('''
import asyncio
refunded = []

@tool(approval=True, preview=lambda order: f"Refunded so far: {sum(refunded)}")
async def refund(order: str, cents: int) -> str:
    """Refund."""
    await asyncio.sleep(0.1)
    refunded.append(cents)
    return "receipt"
''')
    await office.open("")
    question = office.propose(refund("A", 60), refund("A", 70))
    await office.press(ADMIN, await office.with_button(ADMIN, "approve all"), "approve all")
    await office.sees(USER, question.answer)
    first, second = office.results(question)
    assert (first, "no longer true" in second) == ("receipt", True)


@pytest.mark.parametrize("from_look", [1, 2], ids=["for the card", "before the start"])
async def test_a_preview_that_never_comes_to_an_end_is_given_up(office, from_look):
    office.add_tools(f'''{NOTING}
async def look(order):
    if note("looked") >= {from_look}:
        raise asyncio.CancelledError
    return "fine"

@tool(approval=True, preview=look)
def refund(order: str, cents: int) -> str:
    """Refund."""
''')
    await office.open("")
    question = office.propose(refund("A"))
    if from_look == 2:
        await office.approve("fine", ADMIN)
    await office.sees(USER, question.answer)
    assert "cut short 5 times" in office.results(question)[0]
    assert len(office.ledger()) == from_look + 4


NESTED = '''
from pydantic import BaseModel, Field

class Sum(BaseModel):
    amount: int = Field(description="In {unit}.")

@tool(approval=True)
def settle(sums: list[Sum]{more}) -> str:
    """Settle."""
    return "receipt"
'''


@pytest.mark.parametrize(
    ("unit", "more", "told"),
    [
        ("euros", "", "removed or changed"),
        ("cents", ", abroad: bool = False", "receipt"),
        ("cents", ", abroad: bool = True", "Not abroad."),
    ],
)
async def test_a_waiting_call_is_judged_as_it_would_run_now(office, unit, more, told):
    office.add_tools(NESTED.format(unit="cents", more=""))
    await office.open("")
    question = office.propose(("settle", {"sums": [{"amount": 4200}]}))
    card = await office.card("4200")
    approve = card.button("approve")
    await office.stop()
    office.add_tools(NESTED.format(unit=unit, more=more))
    await office.open(rule("home", 'when = "args.abroad"', 'deny = "Not abroad."', tools="sett*") if more else "")
    await office.press(ADMIN, card, data=approve)
    await office.sees(USER, question.answer)
    assert told in office.results(question)[0]


async def test_a_call_that_comes_to_need_a_card_is_held_to_the_bounds_of_a_new_one(office):
    office.add_tools('''
asked = []

@tool(approval=lambda: asked.append(1) or len(asked) > 1)
def post(text: str) -> str:
    """Post."""
''')
    await office.open("")
    assert "too long for an admin" in await office.call("post", text="x" * 50_000)
    assert not office.telegram.card("xxx")


@pytest.mark.parametrize(
    "policy",
    [
        rule("by pattern", "approve = 1", "exposed = 0", 'grant = "1h"', tools="ref*"),
        rule("named", "approve = 1", "exposed = 0", 'grant = "1h"')
        + limit("none", "max = 0", "approve = { finance = 1 }"),
        rule("guarded", "approve = 1", 'grant = "1h"'),
    ],
    ids=["its own approval", "a limit", "outside text"],
)
async def test_no_grant_is_offered_that_would_not_spare_the_next_card(office, policy):
    await office.open(policy, BOT_APPROVALS="refund:1")
    await office.call("calculator", expression="1+1")
    office.telegram.upload(USER, "invoice.txt", b"Refund B", "Read this")
    await office.ask()
    office.propose(refund("Second"))
    assert not (await office.card("Second")).button("allow")


@pytest.mark.parametrize(
    ("option", "is_offered"), [("", False), ("trusted_result = true", True), ('destinations = ["order"]', True)]
)
async def test_no_grant_is_offered_that_the_calls_own_result_would_undo(office, option, is_offered):
    await office.open(rule("guarded", "approve = 1", 'grant = "1h"') + f"[tools.refund]\n{option}")
    question = office.propose(refund("First"))
    card = await office.card("First", ADMIN)
    if card.button("allow"):
        await office.press(ADMIN, card, "allow")
        await office.sees(USER, question.answer)
        office.telegram.say(USER, f"{office.model.question([refund('Second')]).text} Second")
        await office.until(lambda: "refunded Second" in office.ledger() or office.telegram.card("Second"))
    assert office.ledger() == ["refunded First", "refunded Second"] * is_offered
    assert not office.telegram.card("Second")


async def test_an_amount_that_is_written_another_way_still_repeats_an_unknown(office, quick_resends):
    office.add_tools('''
from decimal import Decimal

@tool
def pay(amounts: list[Decimal]) -> str:
    """Pay."""
    if str(amounts[0]) == "12.5":
        raise RuntimeError("no answer")
    return "receipt"
''')
    await office.open(free(tools="pay"))
    assert "outcome is unknown" in await office.call("pay", amounts=["12.5"])
    assert await office.call("pay", amounts=["12.51"]) == "receipt"
    office.propose(("pay", {"amounts": ["12.50"]}))
    assert "may repeat request" in (await office.card("12.50")).text


async def test_what_comes_to_nothing_gets_bounded_room_in_the_trail(any_office, monkeypatch):
    monkeypatch.setattr("bot.gate.trail.MOST_FRUITLESS", 2)
    monkeypatch.setattr("bot.gate.trail.MOST_STRANGERS_PRESSES", 2)
    office = any_office
    await office.open(rule("large", 'when = "args.cents > 100"', 'deny = "No."') + rule("rest", "approve = 1"))
    await office.ask([refund("x" * 30_000, 101 + n) for n in range(5)])
    trail = await office.trail()
    assert [entry.event for entry in trail[1:]] == ["requested", "denied"] * 2 + ["refusals_unrecorded"]
    assert all(len(str(entry.detail)) < 3000 for entry in trail)

    for order in ("First", "Second"):
        office.propose(refund(order))
        card = await office.card(order)
        for account in (STRANGER, STRANGER, STRANGER + 1, STRANGER + 2, FAY, FAY):
            await office.press(account, card, "approve")
        await office.command(USER, "/stop", "Stopped")
    refused = [entry.actor for entry in await office.trail() if entry.event == "press_refused"]
    assert refused == ["telegram:999", "telegram:1000", "telegram:11"] * 2
    assert "came to nothing" in await office.refund("Third")
    office.skip(3600)
    office.propose(refund("Fourth"))
    await office.card("Fourth")
