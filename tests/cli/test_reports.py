"""`countersign tools` and `countersign audit`."""

import json
from datetime import UTC, datetime, timedelta

import pytest

from tests.support.stage import ADMIN, OTHER_USER, USER, pay
from tools._host import SettingError

DAY = 86_400


async def test_tools_lists_what_needs_approval_and_what_is_off(servers, command):
    await servers.start(BOT_APPROVALS="write_file:2")
    status, output = await command("tools")
    assert status == 0
    assert "\nledger_pay (needs approval): Pay money to someone.\n" in output
    assert "\nwrite_file (needs 2 approvals): " in output
    assert "\nsend_email (off: needs SMTP_URL" in output


async def test_the_prompt_describes_the_tools_that_are_on(command):
    _, output = await command("tools", "--prompt")
    assert "Who gets the money." in output
    assert "send_email" not in output
    assert "grant_access" not in output


@pytest.fixture
async def trail(servers):
    """Beside a running bot: a payment approved today, and a deletion denied in three days."""
    await servers.start()
    question, card = await servers.request(pay("Ann", memo="a\nb\x1b[2J"), "Ann")
    await servers.press(ADMIN, card, "approve")
    await servers.sees(USER, question.answer)
    servers.time_ahead = 3 * DAY
    _, card = await servers.request(("delete_file", {"path": "notes.txt"}), "notes.txt", OTHER_USER)
    await servers.press(ADMIN, card, "deny")


async def test_the_trail_is_a_table_or_json_lines(trail, command):
    head, *rows = (await command("audit"))[1].splitlines()
    entries = [json.loads(line) for line in (await command("audit", "--json"))[1].splitlines()]
    events = ["requested", "voted", "approved", "started", "done", "requested", "previewed", "voted", "denied"]
    assert head.split() == ["TIME", "CALL", "EVENT", "BY", "REQUESTER", "TOOL", "DETAIL"]
    assert [row.split()[2] for row in rows] == [entry["event"] for entry in entries] == events
    assert all(row.isprintable() for row in rows)
    assert rows[1].split()[3:] == ["telegram:1", "telegram:101", "ledger_pay", 'vote="approve"', 'name="User1"']
    assert entries[0]["detail"]["arguments"]["memo"] == "a\nb\x1b[2J"


async def test_each_filter_narrows_the_trail(trail, command):
    async def tools(*flags):
        return [json.loads(line)["tool"] for line in (await command("audit", "--json", *flags))[1].splitlines()]

    between = (datetime.now(UTC) + timedelta(days=2)).date().isoformat()
    paid, deleted = ["ledger_pay"] * 5, ["delete_file"] * 4
    assert await tools("--until", between) == await tools("--tool", "ledger_pay") == paid
    assert await tools("--since", between) == await tools("--user", f"Telegram:{OTHER_USER}") == deleted
    assert await tools("--user", f"telegram:{ADMIN}", "--tool", "ledger_pay") == paid
    assert await tools("--since", between, "--tool", "ledger_pay") == []


@pytest.mark.parametrize(
    ("flags", "named"), [(["--since", "01/02/2030"], "--since"), (["--user", "ann"], "--user"), ([], "BOT_DATA_DIR")]
)
async def test_a_wrong_filter_or_folder_is_named_and_no_store_is_made(servers, command, flags, named):
    with pytest.raises(SettingError, match=f"^{named}: "):
        await command("audit", *flags)
    assert not (servers.folder / "data").exists()
