import asyncio

import pytest

from bot.core.forms import Field, Form, Mistake
from bot.core.outgoing import Button, Part
from bot.core.records import Route
from tests.support import fake_slack
from tests.support.fake_slack import JOINED, SIGNING_SECRET

FORM = Form(
    data="edit:abc",
    title="A title that is longer than Slack allows",
    text="Pay <!channel>?",
    fields=(Field("amount", "Amount", "12900", hint="In cents"), Field("note", "Note", optional=True)),
    submit_label="Send",
    close_label="Close",
    prompt="Reply with the amount.",
    placeholder="amount=1",
)


@pytest.fixture(params=["socket", "http"])
async def card(request, make_slack, workspace, inbox, host, in_background, until):
    if request.param == "http":
        slack = make_slack(SLACK_APP_TOKEN="", SLACK_SIGNING_SECRET=SIGNING_SECRET)
        workspace.request_url = await host(slack.routes(inbox.receive)) + "/slack"
    else:
        slack = make_slack()
        in_background(slack.listen(inbox.receive))
        await until(lambda: workspace.sockets)
    await slack.send(Route("slack", JOINED, "1.5", private=False), Part("Pay?", buttons=(Button("Edit", "edit:abc"),)))
    inbox.words = FORM
    return workspace.seen(JOINED)[0]


async def test_a_press_opens_a_form_that_stays_open_until_its_answers_are_right(card, workspace, inbox, until):
    await workspace.press("U1", card, card.button("edit"))
    form = await until(lambda: workspace.forms.get("U1"))
    press = await inbox.next()
    assert form.values == {"Amount": "12900", "Note": ""}

    inbox.words = Mistake("Not a number.", "amount")
    assert await workspace.submit("U1", Amount="a+b 很多") == {"Amount": "Not a number."}
    inbox.words = Mistake("Too late.")
    assert await workspace.submit("U1") == {"Amount": "Too late."}
    inbox.words = "Thank you."
    assert await workspace.submit("U1", Amount="12000") == {}

    first, _, last = inbox.events
    assert first.values == {"amount": "a+b 很多", "note": ""}
    assert first.id != last.id
    assert (last.data, last.route, last.sender, last.values["amount"]) == (
        FORM.data,
        press.route,
        press.sender,
        "12000",
    )
    assert "U1" not in workspace.forms
    await until(lambda: "Thank you." in workspace.text(JOINED))


async def test_a_form_that_comes_too_late_for_its_trigger_asks_for_a_reply(card, workspace, inbox, until, monkeypatch):
    monkeypatch.setattr(fake_slack, "TRIGGER_SECONDS", 0.01)
    inbox.before = lambda event: asyncio.sleep(0.02)
    await workspace.press("U1", card, card.button("edit"))
    await until(lambda: FORM.prompt in workspace.text(JOINED))
    assert workspace.forms == {}
