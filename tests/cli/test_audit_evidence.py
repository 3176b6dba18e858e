"""`countersign audit` with --verify, --csv and --user."""

import csv
import io
import json
import re

import pytest

from bot.store import audit_reading
from tests.support.stage import ADMIN, OTHER_USER, SECOND_ADMIN, USER, pay
from tools._host import SettingError

POLICY = """
[roles]
finance = ["telegram:2+slack:U2"]

[[rule]]
name = "=payments"
tools = ["ledger_pay"]
when = "args.amount < 9000"
approve = { finance = 1 }
grant = "1h"
exposed = 0
"""


@pytest.fixture(autouse=True)
def small_pages(monkeypatch):
    monkeypatch.setattr("bot.store.audit.PAGE", 2)


@pytest.fixture
async def card(bot):
    """Of a payment that is done, and has entries 1 to 5."""
    question, card = await bot.request(pay("Ann"), "Ann")
    await bot.press(ADMIN, card, "approve")
    await bot.sees(USER, question.answer)
    await bot.until(lambda: "Audit hash" in card.text)
    return card


@pytest.fixture
def rows(command):
    async def rows(*flags):
        return list(csv.DictReader(io.StringIO((await command("audit", "--csv", *flags))[1])))

    return rows


async def test_a_card_s_hash_shows_that_the_end_was_cut_off(card, command, sql):
    (shown,) = re.findall(r"Audit hash: (\w+)", card.text)
    status, output = await command("audit", "--verify", shown.upper())
    assert status == 0
    assert re.search(rf"Entries: 5\. Last hash: {shown}[0-9a-f]{{48}}$", output)
    await sql("DELETE FROM audit WHERE id = 5")
    assert (await command("audit", "--verify"))[0] == 0
    status, output = await command("audit", "--verify", shown)
    assert (status, output.startswith(f"FAILED: no entry has the hash {shown}")) == (1, True)


async def test_the_first_bad_entry_is_named_and_the_trail_can_still_be_read(card, command, sql, rows):
    for damage, bad in [
        ("UPDATE audit SET hash = '' WHERE id = 5", 5),
        ("DELETE FROM audit WHERE id = 3", 4),
        ("UPDATE audit SET at = at + 0.001 WHERE id = 2", 2),
        ("UPDATE audit SET detail = '{\"cut' WHERE id = 1", 1),
    ]:
        await sql(damage)
        status, output = await command("audit", "--verify")
        assert (status, output.startswith(f"FAILED: entry {bad} ")) == (1, True)
    assert "unreadable=" in (await command("audit"))[1]
    assert [row["outcome"] for row in await rows()] == ["done"]


@pytest.mark.parametrize("database", [{}])
async def test_a_value_of_another_type_is_a_bad_entry(card, command, sql):
    for number, change in [(4, "detail = x'ff'"), (3, "at = 'noon'"), (2, "at = 1e999")]:
        await sql(f"UPDATE audit SET {change} WHERE id = {number}")
        assert (await command("audit", "--verify"))[1].startswith(f"FAILED: entry {number} ")


@pytest.mark.parametrize("database", [{}])
async def test_the_chain_is_read_a_page_at_a_time(card, command, monkeypatch):
    read, sizes = audit_reading._rows, []
    monkeypatch.setattr(audit_reading, "_rows", lambda *given: sizes.append(len(page := read(*given))) or page)
    assert ((await command("audit", "--verify"))[0], sizes) == (0, [2, 2, 1])


@pytest.mark.parametrize("flags", [[""], ["abc123"], ["z" * 16], ["--tool", "ledger_pay"]])
async def test_verify_takes_no_part_of_a_hash_or_of_the_trail(command, flags):
    with pytest.raises(SettingError, match=r"^--verify: "):
        await command("audit", "--verify", *flags)


async def test_each_call_is_a_row_and_a_person_is_found_by_any_of_their_accounts(stage, command, rows):
    (stage.folder / "policy.toml").write_text(POLICY)
    await stage.start(BOT_POLICY=str(stage.folder / "policy.toml"))
    question, card = await stage.request(pay("Ann", memo="a;=1+1\n@b"), "Ann", admin=SECOND_ADMIN)
    await stage.press(SECOND_ADMIN, card, "allow for")
    await stage.sees(USER, question.answer)
    await stage.ask([pay("Bob")])
    await stage.ask([pay("Cy", amount=9000)])
    _, card = await stage.request(pay("Dee"), "Dee", OTHER_USER, SECOND_ADMIN)
    await stage.press(SECOND_ADMIN, card, "deny")
    await stage.request(pay("Eve"), "Eve", OTHER_USER, SECOND_ADMIN)

    found = await rows()
    assert [[row[name] for name in ("verdict", "approvers", "denied_by", "outcome")] for row in found] == [
        ["needs 1 of finance", "User2 (telegram:2)", "", "done"],
        ["runs under a grant", "grant from User2 (telegram:2)", "", "done"],
        ["refused: no rule of the policy allows this call of ledger_pay", "", "", "denied"],
        ["needs 1 of finance", "", "User2 (telegram:2)", "denied"],
        ["needs 1 of finance", "", "", "waiting"],
    ]
    first = found[0]
    assert (first["requester_name"], first["rule"], first["result"]) == ("User101", "'=payments", "receiptAnn")
    assert f'policy="{first["policy"]}"' in (await command("audit"))[1].splitlines()[1]
    assert json.loads(first["arguments"])["memo"] == "a;=1+1\n@b"
    assert ";=" not in first["arguments"]

    assert await rows("--user", "slack:U2") == [found[0], found[1], found[3]]
    assert await rows("--user", f"telegram:{OTHER_USER}") == found[3:]
    assert await rows("--tool", "delete_file") == await rows("--until", "2020-01-01") == []
    lines = (await command("audit", "--json", "--user", "slack:U2"))[1].splitlines()
    assert [entry["event"] for entry in map(json.loads, lines) if entry["call"] == first["call"]] == [
        *("requested", "voted", "approved", "judged_again", "started", "done")
    ]
