"""What a program says of its request: on whose behalf it asks, how long it waits, and whether it will report."""

import re
from pathlib import Path

import pytest

from bot.api import requests
from bot.gate import trail
from bot.policy.file import PolicyError, parse
from bot.settings.config import Config
from tests.support.program import Program
from tests.support.stage import ADMIN, SECOND_ADMIN, USER
from tools._host import SettingError

ADMINS = f"telegram:{ADMIN}+login:pat,telegram:{SECOND_ADMIN}"


async def ask(program, action, version="", **terms):
    status, made = await program.send("POST", "", {"action": action, "arguments": {"version": version}} | terms)
    assert status == 201, made
    return f"/{made['id']}"


async def test_the_person_behind_a_request_fills_no_seat_and_lends_nothing(servers):
    program = Program(servers)
    program.under_policy(f"""
        roles.ops = ["telegram:{USER}+login:sam"]
        rule = [
            {{ name = "own", actions = ["own"], approve = 1, self_approval = true }},
            {{ name = "asker", actions = ["asker"], approve = {{ requester = 1 }} }},
            {{ name = "granted", actions = ["granted"], approve = 1, exposed = 0, grant = "1h" }},
            {{ name = "admins only", actions = ["theirs"], by = ["admin"], approve = 0, exposed = 0 }},
            {{ name = "l", actions = ["late"], approve = {{ ops = 1 }}, escalate = {{ after = "1h", to = "admin" }} }},
        ]""")
    await servers.start(BOT_ADMINS=ADMINS)
    for action, who in (
        ("unruled", "login:Pat"),
        ("own", f"telegram:{ADMIN}"),
        ("asker", "login:pat"),
        ("late", "login:pat"),
    ):
        path = await ask(program, action, f"v-{action}", on_behalf_of=who)
        servers.time_ahead = 3600 if action == "late" else 0
        card = await servers.card(f"v-{action}", SECOND_ADMIN)
        await servers.press(ADMIN, card, "approve")
        assert (await program.state(path), f"On behalf of {who.lower()}, who" in card.text) == ("waiting", True)
        await servers.press(SECOND_ADMIN, card, "approve")
        assert await program.state(path) == "ready"
    assert "v-" not in servers.shown(ADMIN)
    assert await program.state(await ask(program, "theirs", on_behalf_of="login:pat")) == "denied"

    await ask(program, "granted", "v-first", on_behalf_of="login:stranger")
    card = await servers.card("v-first")
    assert "does not know this name" in card.text
    await servers.press(ADMIN, card, "allow")
    assert await program.state(await ask(program, "granted", on_behalf_of="login:sam")) == "ready"
    assert await program.state(await ask(program, "granted", on_behalf_of="login:pat")) == "waiting"

    for name in ("", "pat", "login:", "login:a+b", "github:pat"):
        assert await program.status("POST", "", {"action": "own", "on_behalf_of": name}) == 422


async def test_the_manual_s_rollback_needs_no_card_and_the_team_hears_who_started_it(servers):
    manual = (Path(__file__).parents[2] / "docs/how-to/approve-from-a-program.md").read_text(encoding="utf-8")
    Program(servers).under_policy(re.search(r"```toml\n(.*?)```", manual, re.DOTALL)[1])
    await servers.start()
    assert (await servers.run("run", "--action", "rollback", "--for", "login:pat", "--", "true"))[0] == 0
    await servers.sees(4, "on behalf of login:pat")


def test_a_login_stands_only_beside_a_person():
    for text in ('roles.a = ["login:pat"]', 'roles.a = ["api:deploy+login:pat"]'):
        with pytest.raises(PolicyError, match="join a login"):
            parse(text)
    with pytest.raises(SettingError, match="join a login"):
        Config.load({"BOT_ADMINS": "login:pat"})


async def test_a_program_can_shorten_its_times_and_never_lengthen_them(stage, program):
    await stage.start(BOT_APPROVAL_TIMEOUT="1000")
    short, approved, long = [
        await ask(program, "a", f"v{number}", expires_in=seconds) for number, seconds in enumerate((100, 100, 1e9))
    ]
    await stage.press(ADMIN, await stage.card("v1"), "approve")
    stage.time_ahead = 101
    assert await program.status("POST", f"{approved}/start") == 409
    assert [await program.state(short, wait=30), await program.state(long)] == ["expired", "waiting"]
    stage.time_ahead = 1001
    assert await program.state(long, wait=30) == "expired"


async def test_a_hook_s_requests_use_up_no_bound_of_the_key_s_others(servers, monkeypatch):
    monkeypatch.setattr(requests, "MOST_UNSETTLED", 2)
    monkeypatch.setattr(trail, "MOST_FRUITLESS", 1)
    program = Program(servers)
    program.under_policy("""rule = [
        { name = "free", actions = ["free"], approve = 0, exposed = 0 },
        { name = "never", actions = ["never"], deny = "No." },
    ]""")
    await servers.start()
    for _ in range(3):
        assert (await program.send("DELETE", await ask(program, "asks", reports=False)))[1]["state"] == "withdrawn"
        assert await program.state(await ask(program, "never", reports=False)) == "denied"
    assert [await program.state(await ask(program, "asks")) for _ in range(2)] == ["waiting"] * 2
    assert await program.status("POST", "", {"action": "free"}) == 429
    permitted = [await ask(program, "free", reports=False) for _ in range(3)]
    servers.time_ahead = 200_000
    await servers.sees(ADMIN, "⌛", times=2)
    assert {(await program.send("GET", path))[1]["result"] for path in permitted} == {"permitted"}
    audit = (await servers.run("audit", "--json"))[1]
    assert (audit.count('"event": "denied"'), "unknown" in audit) == (3, False)
