"""Approving with a TOTP code, and the ways round it that must not work."""

import asyncio
import base64
import hmac
import re
import shutil
import sqlite3
import subprocess
import time
from contextlib import closing
from functools import partial

import pyotp
import pytest

from bot.core.settings.process import ProcessSettings
from bot.gate import second_factor
from bot.policy.policy import Policy
from bot.policy.votes import Objection
from bot.settings.chat import ChatSettings
from bot.store import copies
from bot.store.connect import open_store
from bot.store.postgres import open_postgres
from tests.gate.office import FAY, FINN, SUE, refund
from tests.support.stage import ADMIN, GROUP, USER

ROLES = f"""
[roles]
finance = ["telegram:{FAY}+slack:UFAY", "telegram:{FINN}"]
security = ["telegram:{SUE}"]
"""


def rule(*lines, approve="{ finance = 1 }"):
    return "\n".join(["[[rule]]", 'name = "refunds"', 'tools = ["refund"]', f"approve = {approve}", *lines, ""])


CODED = rule("second_factor = true")


class Phone:
    """An authenticator app: oathtool where it is installed, and otherwise RFC 6238 written out."""

    def __init__(self, office, printed):
        self._office = office
        self.secret = re.search(r"otpauth://totp/\S*secret=([A-Z2-7]+)", printed)[1]

    def code(self):
        now = int(time.time() + self._office.time_ahead)
        if shutil.which("oathtool"):
            return subprocess.check_output(["oathtool", "--totp", "-b", f"-N@{now}", self.secret], text=True).strip()
        digest = hmac.digest(base64.b32decode(self.secret), (now // 30).to_bytes(8), "sha1")
        place = digest[-1] & 15
        return f"{(int.from_bytes(digest[place : place + 4]) & 0x7FFFFFFF) % 10**6:06}"

    def next_code(self):
        self._office.skip(30)
        return self.code()

    def wrong_code(self):
        return f"{(int(self.code()) + 500_000) % 10**6:06}"


async def enrol(office, account=f"telegram:{FAY}"):
    status, printed = await office.run("totp", account)
    assert (status, "▀" in printed) == (0, True), printed
    return Phone(office, printed)


async def reply(office, user, message, text, answer):
    """Returns the id of the person's message."""
    before = office.shown(message.chat).count(answer)
    await office.command(user, "/usage", "tokens")  # By then the bot has noted what the message is.
    update = office.telegram.reply(user, message, text)
    await office.sees(message.chat, answer, before + 1)
    return update["message"]["message_id"]


async def prompt_after(office, user, card, label):
    prompts = lambda: [message for message in office.telegram.seen(user) if message.force_reply]  # noqa: E731
    before = len(prompts())
    await office.press(user, card, label)
    return (await office.until(lambda: prompts()[before:], "a prompt for the code"))[0]


def deleted(office):
    return [int(args["message_id"]) for method, args in office.telegram.calls if method == "deleteMessage"]


async def test_a_code_counts_once_for_the_person_on_either_platform_and_after_a_restart(any_office):
    office, slack = any_office, any_office.slack
    office.add_slack()
    await office.open(CODED, ROLES)
    office.propose(refund("A1"), refund("B2"))
    first, second = await office.card("A1", FAY), await office.card("B2", "DUFAY")
    assert "countersign totp" in await office.press(FAY, first, "approve")
    phone = await enrol(office)
    await office.sees(ADMIN, "was enrolled")

    await prompt_after(office, FAY, first, "approve")
    used = phone.code()
    typed = await reply(office, FAY, first, f"Approve {used[:3]} {used[3:]}", "Your approval is counted.")
    await office.until(office.ledger, "the refund")
    assert typed in deleted(office)
    assert "Approve all" not in str([message.buttons for message in office.telegram.messages.values()])

    await office.restart()
    await slack.press("UFAY", second, second.button("approve"))
    await office.until(lambda: slack.forms, "a form")
    assert "six digits" in (await slack.submit("UFAY", Code="12345"))["Code"]
    assert "has been used" in (await slack.submit("UFAY", Code=used))["Code"]
    assert "is wrong" in (await slack.submit("UFAY", Code=phone.wrong_code()))["Code"]
    assert office.ledger() == ["refunded A1"]
    assert await slack.submit("UFAY", Code=phone.next_code()) == {}
    await office.sees(USER, "receiptB2")

    trail = await office.trail()
    assert [entry.detail["with_code"] for entry in trail if entry.event == "voted"] == [True, True]
    _, shown = await office.run("show", trail[-1].call[:6])
    assert phone.secret not in str([trail, shown, office.telegram.calls, slack.calls, office.model.requests])


async def test_five_wrong_codes_lock_the_person_out_until_they_are_enrolled_again(office):
    await office.open(CODED, ROLES)
    phone = await enrol(office, "slack:UFAY")
    office.propose(refund("A1"))
    card = await office.card("A1", FAY)
    for _ in range(4):
        await reply(office, FAY, card, phone.wrong_code(), "is wrong")
    await office.restart()
    await reply(office, FAY, card, f"approve {phone.wrong_code()}", "locked out")
    await office.sees(ADMIN, "locked out")
    await reply(office, FAY, card, f"approve {phone.code()}", "locked out")
    _, checked = await office.run("policy", "check")
    assert 'rule "refunds": the seats for 1 of finance cannot be filled' in checked

    new_phone = await enrol(office)
    await reply(office, FAY, card, f"approve {phone.code()}", "is wrong")
    full_width = "".join(chr(ord(digit) + 0xFEE0) for digit in new_phone.code())
    await reply(office, FAY, card, f"批准：{full_width}", "Your approval is counted.")
    assert (await office.run("totp", "slack:UFAY", "--remove"))[0] == 0
    await office.sees(ADMIN, "no longer enrolled")


async def test_a_code_in_the_wrong_place_approves_nothing_and_stays_out_of_the_history(office):
    await office.open(rule("second_factor = true", f'chat = "telegram:{GROUP}"'), ROLES)
    phone = await enrol(office)
    office.propose(refund("A1"))
    shared = await office.card("A1", GROUP)
    prompt = await prompt_after(office, FAY, shared, "approve")
    private = await office.card("A1", FAY)
    await office.sees(GROUP, "A1")
    seen_by_all = phone.code()
    typed = [await reply(office, FAY, shared, f"approve {seen_by_all}", "only in private")]
    typed.append(await reply(office, FAY, private, f"approve {seen_by_all}", "has been used"))
    code = phone.next_code()
    other = await office.command(FAY, "/help", "Ask me anything")
    typed.append(await reply(office, FAY, other, f"approve {code}", "looks like a code"))
    await office.command(FAY, code, "looks like a code")
    await office.command(FAY, f"/approve {code}", "looks like a code")
    await office.command(FAY, f"approve the refund, my code is {code}, thanks", "looks like a code")
    assert office.ledger() == []

    await reply(office, FAY, prompt, code, "has been used")
    typed.append(await reply(office, FAY, prompt, phone.next_code(), "Your approval is counted."))
    await office.ask(user=FAY, words=f"otpauth://totp/x?secret={phone.secret}")
    assert set(typed) <= set(deleted(office))
    with closing(sqlite3.connect(office.folder / "data/countersign.db")) as store:
        history = str(store.execute("SELECT text, prompt FROM turns").fetchall())
    assert [each for each in (code, seen_by_all, phone.secret) if each in history] == []


async def test_a_grant_and_a_resolution_need_a_code_and_a_denial_does_not(office):
    await office.open(rule("second_factor = true", 'grant = "1h"', "exposed = 0"), ROLES)
    phone = await enrol(office)
    office.propose(refund("A1"))
    assert await office.press(FINN, await office.card("A1", FINN), "deny") == "Denied."
    office.propose(refund("Lost"))
    card = await office.card("Lost", FAY)
    prompt = await prompt_after(office, FAY, card, "allow")
    await office.command(FAY, "/grants", "no grant")
    await reply(office, FAY, prompt, phone.code(), "the grant is given")

    await office.until(lambda: card.button("did not"), "the unknown outcome")
    assert "countersign totp" in await office.press(ADMIN, card, "did not")
    prompt = await prompt_after(office, FAY, card, "did not")
    assert "resolved" not in await office.events()
    await reply(office, FAY, prompt, phone.next_code(), "Recorded.")
    await office.sees(USER, "had no effect")


async def test_only_the_seats_that_ask_for_a_code_need_one_and_an_earlier_vote_fills_none(office):
    plain = rule(approve="{ finance = 2 }")
    await office.open(plain, ROLES)
    phone = await enrol(office, f"telegram:{SUE}")
    office.propose(refund("A1"), refund("B2"))
    offer = await office.until(lambda: office.telegram.card("One press", FINN), "the offer")
    await office.approve("A1", FAY)
    await office.reload(rule("second_factor = true", approve="{ finance = 2 }"), ROLES)
    await office.until(
        lambda: (card := office.telegram.card("A1", FAY)) and "(0 of 2)" in card.text, "her vote to lapse"
    )
    assert "needs your code" in await office.press(FINN, offer, "approve all")
    assert (await office.events()).count("voted") == 1

    limit = 'name = "any"\ntools = ["refund"]\nmax = 0\nwindow = "1h"\napprove = { security = 1 }\nsecond_factor = true'
    await office.reload(f"{rule()}[[limit]]\n{limit}", ROLES)
    office.propose(refund("C3"))
    await office.approve("C3", FINN)
    prompt = await prompt_after(office, SUE, await office.card("C3", SUE), "approve")
    assert office.ledger() == []
    await reply(office, SUE, prompt, phone.code(), "Your approval is counted.")
    await office.until(lambda: office.ledger() == ["refunded C3"], "the refund")


@pytest.mark.parametrize("way", ["edit", "escalation"])
async def test_a_code_is_still_needed_after_an_edit_or_an_escalation(office, way):
    await office.open(rule("second_factor = true", 'escalate = { after = "1h", to = "security" }'), ROLES)
    approver = FINN if way == "edit" else SUE
    office.propose(refund("A1"))
    card = await office.card("A1", FINN)
    if way == "edit":
        await reply(office, FINN, card, 'edit order="B2"', "B2")
        await office.approve("B2", USER)
    else:
        office.skip(3601)
    card = await office.card("B2" if way == "edit" else "A1", approver)
    assert "countersign totp" in await office.press(approver, card, "approve")
    assert "approved" not in await office.events()


async def test_giving_back_room_under_a_limit_with_a_second_factor_needs_a_code(office):
    limit = 'name = "one"\ntools = ["refund"]\nmax = 1\nwindow = "1h"\napprove = 1\nsecond_factor = true'
    await office.open(f"{rule('exposed = 0', approve=0)}[[limit]]\n{limit}", ROLES)
    office.propose(refund("Lost"))
    card = await office.with_button(ADMIN, "did not")
    assert "countersign totp" in await office.press(ADMIN, card, "did not")


async def test_a_restore_brings_no_secret_back(office):
    await office.open(CODED, ROLES)
    stolen_since_the_backup = await enrol(office)
    await office.stop()
    async with open_store(ProcessSettings.load(office.env)) as store:
        await store.transact(copies.mark)
    await office.start()
    await office.sees(ADMIN, f"countersign totp for each of: telegram:{FAY}")
    office.propose(refund("A1"))
    card = await office.card("A1", FAY)
    office.skip(30)
    await reply(office, FAY, card, stolen_since_the_backup.next_code(), "not enrolled")
    assert "totp_removed" in [entry.event for entry in await office.trail()]
    await reply(office, FAY, card, (await enrol(office)).code(), "Your approval is counted.")


async def test_a_code_that_stood_in_a_chat_is_no_use_to_a_thief_who_reads_along(office):
    await office.open(CODED, ROLES)
    phone = await enrol(office)
    office.propose(refund("A1"), refund("Thief"))
    card, thiefs = await office.card("A1", FAY), await office.card("Thief", FAY)
    for words, answer in [("my code is {}", "looks like a code"), ("deny {}", "Denied."), ("approve {}", "already")]:
        code = phone.next_code()
        typed = await reply(office, FAY, card, words.format(code), answer)
        await reply(office, FAY, thiefs, f"approve {code}", "has been used")
        assert typed in deleted(office)
        assert code not in str([[entry.detail for entry in await office.trail()], card.text, office.model.requests])
    await reply(office, FAY, thiefs, "deny the same as order 104420", "Denied.")
    await office.until(lambda: "order 104420" in str(office.model.requests), "the reason to reach the model")


async def test_of_two_replicas_that_are_given_one_code_one_takes_it_and_each_wrong_one_counts(postgres_url):
    account, secret = f"telegram:{FAY}", pyotp.random_base32()
    policy = Policy(ChatSettings.load({}), ["telegram"])

    def take(code, tx):
        objection = second_factor.take_code(tx, policy, account, code)
        time.sleep(0.1)  # Without a lock, the other would read the enrolment before this is committed.
        return objection

    async with open_postgres(postgres_url) as first, open_postgres(postgres_url) as second:
        await first.transact(lambda tx: second_factor.enrol(tx, policy, account, secret, "server"))

        async def race(code):
            return set(await asyncio.gather(*(store.transact(partial(take, code)) for store in (first, second))))

        assert await race(pyotp.TOTP(secret).now()) == {None, Objection.USED_CODE}
        assert await race("wrong") == await race("wrong") == {Objection.WRONG_CODE}
        assert await race("wrong") == {Objection.LOCKED_OUT}
