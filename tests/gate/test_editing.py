"""An approver corrects a call."""

import json

from tests.gate.office import FAY, FINN, SUE, refund
from tests.support.fake_model import API_KEY
from tests.support.fake_slack import BOT_USER, JOINED
from tests.support.stage import ADMIN, SLACK_ADMIN, SLACK_USER, STRANGER, TWO_ADMINS, USER, pay

POLICY = """
[[rule]]
name = "small"
tools = ["refund"]
when = "args.cents <= 100"
approve = 0
exposed = 0
[[rule]]
name = "large"
tools = ["refund"]
approve = { finance = 1 }
exposed = 0
grant = "1h"
[[limit]]
name = "a day"
tools = ["refund"]
sum = "args.cents"
max = 15000
window = "24h"
"""
CHECKED_TOOLS = '''
import asyncio, os
from pathlib import Path
from typing import Annotated
from pydantic import Field

LEDGER = Path(os.environ["LEDGER_FILE"])

async def look_at(order):
    with LEDGER.open("a") as ledger:
        ledger.write(f"previewed {order}\\n")
    while LEDGER.with_name(order).exists():
        await asyncio.sleep(0.01)
    if order == "Missing":
        raise ToolError("there is no such order")
    return f"owner of {order}"

@tool(preview=look_at)
def refund(order: str, cents: Annotated[int, Field(gt=0)]) -> str:
    """Refund an order."""
    with LEDGER.open("a") as ledger:
        ledger.write(f"refunded {order} {cents}\\n")
    return "receipt"
'''
LOGIN_TOOL = """
def try_it(host, password):
    if host == "down":
        raise ToolError(f"{host} would not take {password}")
    return "reachable"

@tool(approval=True, preview=try_it)
def connect(host: str, password: str) -> str:
    "Connect to a host."
    return "the right one" if password == "Second4Pass" else "another"
"""


async def answer_to(stage, user, message, text):
    """Reply to a message, and return the bot's next words there that are no card."""
    await stage.reply_to_card(user, message, text)
    before = len(stage.telegram.seen(message.chat))
    later = lambda: [m.text for m in stage.telegram.seen(message.chat)[before:] if not m.buttons]  # noqa: E731
    return (await stage.until(later, f"an answer to {text!r}"))[0]


def request_of(card):
    return card.button("approve").partition(":")[2]


async def test_an_edit_is_a_new_request_that_its_requester_approves_too(office):
    await office.open(POLICY)
    question = office.propose(refund("A", 12900), refund("B", 2000))
    old = await office.card('"A"', FAY)
    stale = dict(old.buttons)
    first = request_of(old)
    offer = await office.card("One press", FAY)

    assert await office.press(FAY, old, "edit") == ""
    prompt = await office.until(lambda: next((m for m in office.telegram.seen(FAY) if m.force_reply), None))
    assert prompt.force_reply["input_field_placeholder"] == "edit cents=12900"
    # It fits under the limit only with the room that the old request gives back.
    assert "takes the place of" in await answer_to(office, FAY, prompt, "cents=12000")
    new = await office.card("12900 → 12000", FINN)
    second = request_of(new)
    assert f"User{FAY} (telegram:{FAY}) edited request {first[:6]}" in new.text
    assert "0 of 2" in new.text
    assert list(new.buttons) == ["Approve", "Deny", "Edit"]
    await office.until(lambda: second[:6] in old.text and not old.buttons, "the old card to name the new")
    assert second[:6] in await answer_to(office, FAY, old, "edit cents=1")
    for data in stale.values():
        await office.press(FAY, old, data=data)
    await office.press(FAY, offer, "approve")
    await office.until(office.ledger)
    await office.approve("12900 → 12000", FINN, USER)
    await office.sees(USER, question.answer)

    assert office.ledger() == ["refunded B", "refunded A"]
    proposal, *results = office.model.about(question)[-1]["messages"][-3:]
    assert [json.loads(call["function"]["arguments"])["cents"] for call in proposal["tool_calls"]] == [12000, 2000]
    assert ['edited this call, and set {"cents": 12000}' in result["content"] for result in results] == [True, False]
    trail = await office.trail()
    withdrawn, requested = (entry for entry in trail if "replaced_by" in entry.detail or "edits" in entry.detail)
    assert (withdrawn.call, withdrawn.actor, withdrawn.detail["replaced_by"]) == (first, f"telegram:{FAY}", second)
    (edit,) = requested.detail["edits"]
    assert (edit["editor"]["account"], edit["before"]) == (f"telegram:{FAY}", {"cents": 12900})
    assert [e.actor for e in trail if (e.call, e.event) == (second, "voted")] == [
        f"telegram:{FINN}",
        f"telegram:{USER}",
    ]
    assert "would change: 0" in (await office.run("policy", "replay", "policy.toml"))[1]


async def test_a_refused_edit_changes_nothing_and_its_author_is_told_why(any_office):
    office = any_office
    office.add_tools(CHECKED_TOOLS)
    await office.open(POLICY.replace('{ finance = 1 }\nexposed = 0\ngrant = "1h"', "{ finance = 2 }"))
    office.propose(refund("A", 500), refund("B", 600))
    card = await office.card('"A"', FAY)
    own = await office.until(lambda: next((m for m in office.telegram.seen(USER) if '"A"' in m.text), None))
    await office.approve('"A"', FINN)
    reasons = {
        "edit cents=plenty": "a whole number",
        "edit cents=-1": "greater than 0",
        "edit order=Secret cents=20000": "allows 15000",
        "修改 order=Missing": "there is no such order",
        "edit cents=500": "already has these arguments",
        "edit order=B cents=600": "already waiting",
        f"edit order={API_KEY}": "a masked credential",
        "edit it down a little": "edit cents=500",
    }
    last = card
    for typed, reason in reasons.items():
        assert reason in await answer_to(office, FAY, last, typed)
        last = office.telegram.seen(FAY)[-1]  # Each try is a reply to what was wrong with the one before.
    assert "your own request" in await answer_to(office, USER, own, "edit cents=1")
    assert "do not hold a role" in await office.press(ADMIN, card, "edit")
    await office.approve('"A"', FAY)
    assert await office.until(lambda: office.ledger("refunded")) == ["refunded A 500"]
    assert "previewed Secret" not in office.ledger()
    assert "withdrawn" not in await office.events()
    await office.whole_chain()


async def test_a_vote_that_comes_while_an_edit_is_checked_counts_only_if_the_edit_fails(office):
    office.add_tools(CHECKED_TOOLS)
    await office.open(POLICY)
    for order, edited in (("A", "Missing"), ("B", "Other")):
        office.propose(refund(order, 500))
        card = await office.card(f'"{order}"', FAY)
        (office.folder / edited).touch()
        await office.reply_to_card(FAY, card, f"edit order={edited}")
        await office.until(lambda edited=edited: office.ledger(f"previewed {edited}"))
        assert "being checked" in await office.press(FINN, card, "edit")
        await office.approve(f'"{order}"', FINN)
        await office.restart()
        (office.folder / edited).unlink()
    assert "owner of Other" in (await office.card("Other", FINN)).text
    assert "owner of" not in (await office.card("Other", USER)).text
    assert await office.until(lambda: office.ledger("refunded")) == ["refunded A 500"]


async def test_no_waiver_spares_the_requester_and_a_requester_who_edits_needs_someone_else(office):
    await office.open(POLICY.replace('grant = "1h"', "self_approval = true"))
    office.propose(refund("A", 500))
    await answer_to(office, FAY, await office.card('"A"', FAY), "edit cents=50")
    own = await office.card("500 → 50", USER)
    assert (list(own.buttons), office.ledger()) == (["Approve", "Deny", "Cancel"], [])
    await office.approve("500 → 50", USER)
    await office.until(office.ledger)

    office.propose(refund("B", 500), user=FAY)
    await answer_to(office, FAY, await office.card('"B"', FAY), "edit order=Mine")
    await answer_to(office, FINN, await office.card("Mine", FINN), "edit cents=400")
    await office.approve("500 → 400", FAY)
    await office.until(lambda: "1 of 2" in office.telegram.card("500 → 400", FINN).text)
    assert '"B" → "Mine"' in office.telegram.card("500 → 400", FINN).text
    await office.approve("500 → 400", FINN)
    await office.until(lambda: office.ledger() == ["refunded A", "refunded Mine"])


async def test_a_cover_who_edits_need_not_wait_again(office):
    await office.open(POLICY.replace('grant = "1h"', 'escalate = { after = "1h", to = "security" }'))
    office.propose(refund("A", 500))
    await office.card('"A"', FAY)
    office.skip(3601)
    await answer_to(office, SUE, await office.card('"A"', SUE), "edit cents=400")
    await office.approve("500 → 400", SUE, USER)
    assert await office.until(office.ledger) == ["refunded A"]


async def test_there_is_no_edit_button_where_it_could_not_work(servers):
    stage = servers
    await stage.start()
    _, own = await stage.request(pay("Ann"), "Ann", user=ADMIN)
    stage.telegram.say(STRANGER, "hello")
    await stage.press(STRANGER, await stage.until(lambda: next(iter(stage.telegram.seen(STRANGER)), None)), "access")
    access = await stage.card(str(STRANGER))
    assert not own.button("edit")
    assert not access.button("edit")
    assert "your own request" in await answer_to(stage, ADMIN, own, "edit amount=1")
    assert "cannot be edited" in await answer_to(stage, ADMIN, access, "edit account=telegram:5")


async def test_on_slack_a_form_edits_and_so_does_the_thread_that_asked(stage):
    stage.env["BOT_ADMINS"] = TWO_ADMINS
    stage.add_slack()
    await stage.start()
    slack = stage.slack
    question = stage.model.question([pay("Ann"), pay("Bob")])
    asked, _ = await slack.say(SLACK_USER, f"<@{BOT_USER}> {question.text}", JOINED)
    ann, bob = await stage.card('"Ann"', JOINED), await stage.card('"Bob"', JOINED)
    bobs_id = bob.button("approve")["value"].partition(":")[2][:6]

    async def write(text, answer, user=SLACK_ADMIN):
        times = stage.shown(JOINED).count(answer) + 1
        await slack.say(user, text, JOINED, thread_ts=asked["event"]["ts"])
        await stage.sees(JOINED, answer, times)

    await slack.press(SLACK_ADMIN, ann, ann.button("edit"))
    form = await stage.until(lambda: slack.forms.get(SLACK_ADMIN))
    assert form.values == {"payee": "Ann", "amount": "4200", "memo": "", "seconds": "0.0"}
    assert await slack.submit(SLACK_ADMIN) == {"payee": "Nothing is changed yet."}
    assert "whole number" in (await slack.submit(SLACK_ADMIN, amount="40.00"))["amount"]
    assert await slack.submit(SLACK_ADMIN, amount="4000") == {}
    await stage.card("4200 → 4000", JOINED)

    await slack.press(SLACK_ADMIN, bob, bob.button("edit"))
    await stage.until(lambda: slack.forms.get(SLACK_ADMIN))
    await write("deny too much", "Which request")
    await write(f"edit {bobs_id} amount=1", "your own request", SLACK_USER)
    await write(f"Deny {bobs_id}: too much", "Denied.")
    assert "already decided" in (await slack.submit(SLACK_ADMIN, amount="1"))["payee"]
    await write(f"deny {bobs_id}", "already decided")
    await write("deny 1a2b3c", "Which request")
    for talk in ("edit the second line", "denying it would be rude"):
        await slack.say(SLACK_ADMIN, talk, JOINED, thread_ts=asked["event"]["ts"])
    await write("edit payee=<mailto:a@b.example|a@b.example> memo=R&amp;D", '"" → "R&D"')

    for user in (SLACK_USER, SLACK_ADMIN):
        card = await stage.card("R&D", JOINED)
        assert stage.ledger() == []
        await slack.press(user, card, card.button("approve"))
    await stage.sees(JOINED, question.answer)
    assert stage.ledger() == ["paid a@b.example 4000"]
    assert "too much" in stage.results(question)[1]


async def test_an_edit_shows_no_credential_and_a_forms_refusal_goes_to_its_author_alone(servers):
    stage = servers
    stage.add_slack()
    stage.add_tools(LOGIN_TOOL)
    await stage.start()
    slack = stage.slack
    question = stage.model.question([("connect", {"host": "one", "password": "First7Pass"})])
    asked, _ = await slack.say(SLACK_USER, f"<@{BOT_USER}> {question.text} with First7Pass", JOINED)
    card = await stage.card('"one"', JOINED)

    await slack.press(SLACK_ADMIN, card, card.button("edit"))
    assert (await stage.until(lambda: slack.forms.get(SLACK_ADMIN))).values == {"host": "one"}
    assert await slack.submit(SLACK_ADMIN, host="down") == {}
    await stage.sees(f"D{SLACK_ADMIN}", "down would not take [secret]")
    assert "would not take" not in stage.shown(JOINED)

    for password, answer in (("[secret]", "a masked credential"), ("Second4Pass", "takes the place of")):
        await slack.say(SLACK_ADMIN, f"edit password={password}", JOINED, thread_ts=asked["event"]["ts"])
        await stage.sees(JOINED, answer)
    for user in (SLACK_USER, SLACK_ADMIN):
        card = await stage.card("→", JOINED)
        await slack.press(user, card, card.button("approve"))
    await stage.sees(JOINED, question.answer)
    assert "the right one" in stage.results(question)[0]
    assert "Pass" not in str(slack.calls)
