"""What a new policy does to the calls that wait."""

import signal
import socket
import threading

from tests.gate.office import FAY, FINN, ROLES, SUE, refund
from tests.gate.samples import free, rule
from tests.support.stage import ADMIN, GROUP, USER

ONE, TWO = (rule("refunds", f"approve = {{ finance = {count} }}") for count in (1, 2))


async def test_a_stricter_rule_keeps_the_votes_and_the_expiry_and_invites_the_new_approvers(any_office):
    office = any_office
    await office.open(TWO)
    office.propose(refund("Lamp"))
    expiry = (await office.card("Lamp", FAY)).text.partition("Expires ")[2].partition("\n")[0]
    await office.approve("Lamp", FAY)
    office.skip(600)
    await office.reload(rule("stricter", "approve = { finance = 2, security = 1 }"))
    card = await office.card("Lamp", SUE)
    for words in ("Rule: stricter", f"(1 of 3). Expires {expiry}", "Still needed: finance × 1, security × 1"):
        assert words in card.text
    await office.approve("Lamp", FINN, SUE)
    await office.sees(USER, "Done: receiptLamp")
    assert await office.events() == [
        "requested",
        "voted",
        "judged_again",
        "voted",
        "voted",
        "approved",
        "started",
        "done",
    ]


async def test_a_looser_rule_holds_only_for_new_calls(office):
    await office.open(ONE)
    office.propose(refund("Lamp"))
    await office.card("Lamp", FAY)
    await office.reload(free())
    await office.refund("Desk")
    assert office.ledger() == ["refunded Desk"]
    await office.approve("Lamp", FAY)
    await office.sees(USER, "Done: receiptLamp")


async def test_a_call_that_is_now_refused_is_withdrawn_and_the_trail_says_by_which_policy(office):
    await office.open(ONE)
    office.propose(refund("Lamp"))
    card = await office.card("Lamp", FAY)
    told = await office.reload(rule("frozen", 'deny = "Refunds are frozen."'))
    await office.sees(FAY, 'because Refunds are frozen. (rule "frozen")')
    assert (
        await office.press(FAY, card, data=f"approve:{(await office.trail())[-1].call}")
        == "This request is already decided."
    )
    *_, reloaded, judged, withdrawn, _ = await office.trail()
    assert (reloaded.actor, judged.detail["verdict"]["rule"], withdrawn.event) == (
        f"telegram:{ADMIN}",
        "frozen",
        "withdrawn",
    )
    assert f"Policy {judged.detail['policy']} is in force" in told.text
    assert f"Audit hash: {withdrawn.hash[:16]}" in office.shown(FAY)


async def test_losing_a_role_takes_back_a_vote_and_losing_access_a_request(office):
    await office.open(TWO)
    office.propose(refund("Lamp"))
    office.propose(refund("Desk"), user=SUE)
    card = await office.card("Lamp", FAY)
    deny = card.button("deny")
    await office.approve("Lamp", FAY)
    await office.card("Desk", FAY)
    await office.sees(USER, "(1 of 2)")
    await office.reload(TWO, f'[roles]\nfinance = ["telegram:{FINN}", "telegram:14"]')
    await office.sees(SUE, "may no longer use the bot")
    await office.sees(USER, "(0 of 2)")
    assert "do not hold a role" in await office.press(FAY, card, data=deny)
    await office.approve("Lamp", FINN, 14)
    await office.sees(USER, "Done: receiptLamp")


async def test_a_call_that_only_a_passing_policy_held_back_is_audited_to_its_end(office):
    office.add_tools(
        "import os, pathlib, time\n"
        "asked = []\n"
        "def slow_the_second_time(order):\n"
        "    asked.append(order)\n"
        "    signal = pathlib.Path(os.environ['LEDGER_FILE'])\n"
        "    if len(asked) == 2:\n"
        "        signal.write_text('checking')\n"
        "        while signal.read_text() != 'go':\n"
        "            time.sleep(0.01)\n"
        "    return 0\n"
        "@tool(approval=slow_the_second_time)\n"
        "def refund(order: str, cents: int) -> str:\n"
        "    'Refund an order.'\n"
        "    return 'receipt' + order\n"
    )
    await office.open("")
    office.propose(refund("Lamp"))
    await office.until(office.ledger)
    await office.reload(ONE)
    await office.card("Lamp", FAY)
    await office.reload("")
    (office.folder / "ledger").write_text("go")
    await office.sees(FAY, "Done: receiptLamp")
    assert await office.events() == ["requested", "judged_again", "started", "done"]


async def test_an_anonymous_post_gets_no_card_under_a_rule_whenever_the_rule_comes(office):
    await office.open("", BOT_ALLOWED=f"telegram:{GROUP}", BOT_APPROVALS="refund:1")
    anonymously = {"user": 1087968824, "chat": GROUP, "sender_chat": {"id": GROUP, "type": "supergroup", "title": "T"}}
    office.propose(refund("Lamp"), **anonymously)
    await office.card("Lamp", GROUP)
    await office.reload(ONE)
    await office.sees(GROUP, "was asked for anonymously")
    office.propose(refund("Desk"), **anonymously)
    await office.sees(GROUP, "ask in your own name")
    assert office.telegram.seen(FAY) == []


async def test_only_an_admin_reloads_and_a_bad_file_changes_nothing(office):
    await office.open(rule("frozen", 'deny = "Frozen."'))
    office.write(free())
    await office.command(FAY, "/reload", "Only an admin")
    told = await office.reload(free("typo", 'when = "args.cent < 5"'))
    assert 'the old one stays in force.\nBOT_POLICY: rule "typo"' in told.text
    (office.folder / "policy.toml").unlink()
    await office.command(ADMIN, "/reload", "cannot be read")
    assert "Frozen." in await office.refund("Lamp")
    assert [entry.event for entry in await office.trail()][:3] == ["reloaded", "reload_refused", "reload_refused"]


async def test_the_bot_works_on_while_a_file_is_checked_and_then_shows_what_changed(office, monkeypatch):
    await office.open(free())
    checking, may_end = threading.Event(), threading.Event()

    def slow_warnings(policy, toolbox):
        checking.set()
        may_end.wait(30)
        return []

    monkeypatch.setattr("bot.policy.checks.warnings", slow_warnings)
    office.write(
        free()
        + f"# <b>{office.env['OPENAI_API_KEY']}</b>\n"
        + rule("shut", 'deny = "No."').replace("refund", "close_order")
    )
    office.telegram.say(ADMIN, "/reload")
    await office.until(checking.is_set)
    assert await office.refund("Lamp") == "receiptLamp"
    assert "reloaded it" not in office.shown(ADMIN)
    may_end.set()
    await office.sees(ADMIN, f"telegram:{ADMIN} reloaded it")
    told = office.telegram.seen(ADMIN)[-1].text
    assert "\n+ # <b>" in told
    assert told.endswith('+ deny = "No."')
    assert office.faults() == []


async def test_sighup_reloads_a_file_from_notepad(office):
    office.write(ONE)
    process = await office.spawn()
    try:
        await office.until(lambda: office.telegram.polls, "the first poll", seconds=90)
        (office.folder / "policy.toml").write_text(ROLES + free(), encoding="utf-16", newline="\r\n")
        process.send_signal(signal.SIGHUP)
        await office.sees(ADMIN, f"SIGHUP on the host {socket.gethostname()}")
        assert await office.refund("Lamp") == "receiptLamp"
        process.send_signal(signal.SIGHUP)  # As on a second replica, which finds the change made.
        await office.command(ADMIN, "/reload", "reloaded it")
        assert office.shown(ADMIN).count("SIGHUP") == 1
    finally:
        process.kill()
        await process.wait()
