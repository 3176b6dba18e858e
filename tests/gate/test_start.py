"""When a start puts its policy file in force, and what a start that fails leaves alone."""

import asyncio
import contextlib
import socket
import sqlite3

import pytest

from bot.cli.serve import serve
from bot.settings.config import Config
from tests.gate.office import FAY, refund
from tests.gate.samples import free, rule
from tests.support import fake_telegram
from tests.support.program import Program, free_address
from tests.support.stage import ADMIN, SLACK_ADMIN, USER
from tools._host import SettingError

FROZEN = rule("frozen", 'deny = "Frozen."')
GRANTING = rule("refunds", "approve = { finance = 1 }", 'grant = "1h"', "exposed = 0")


def contents(office):
    with contextlib.closing(sqlite3.connect(office.folder / "data/countersign.db")) as connection:
        return list(connection.iterdump())


async def start_that_fails(office, **settings):
    """Returns why."""
    with pytest.raises(SettingError) as raised:
        await asyncio.wait_for(serve(Config.load(office.env | settings), asyncio.Event()), 30)
    return str(raised.value)


@contextlib.asynccontextmanager
async def another_server(office):
    stop = asyncio.Event()
    running = asyncio.create_task(serve(Config.load(office.env), stop))
    try:
        yield
    finally:
        stop.set()
        await running


async def test_a_start_that_fails_changes_nothing_in_the_store(office):
    await office.open(GRANTING)
    office.propose(refund("Desk"), user=ADMIN)
    await office.card("Desk", FAY)
    question = office.propose(refund("Lamp"))
    await office.press(FAY, await office.card("Lamp", FAY), "allow for")
    await office.sees(USER, question.answer)
    await office.stop()
    before = contents(office)

    office.write(free(), roles="")
    office.add_slack()
    office.env["BOT_ALLOWED"] = "telegram:555"
    (office.folder / "broken").mkdir()
    (office.folder / "broken/tool.py").write_text("def (")
    hooked = {"BOT_LISTEN": free_address(), "BOT_PUBLIC_URL": "https://bot.example"}
    office.telegram.refuse_next["setWebhook"] = [fake_telegram.Refusal(400, "Bad Request: bad webhook", fault=False)]
    with socket.create_server(("127.0.0.1", 0)) as taken:
        mistakes = {
            "BOT_PUBLIC_URL": hooked,
            "BOT_LISTEN": {"BOT_LISTEN": f"127.0.0.1:{taken.getsockname()[1]}"},
            "SyntaxError": {"BOT_TOOLS_DIR": str(office.folder / "broken")},
            "BOT_POLICY": {"BOT_POLICY": ""},
            "TELEGRAM_BOT_TOKEN": {"TELEGRAM_BOT_TOKEN": fake_telegram.TOKEN + "x"},
            "SLACK_BOT_TOKEN": hooked | {"SLACK_BOT_TOKEN": "xoxb-revoked"},
            "SLACK_APP_TOKEN": {"SLACK_APP_TOKEN": "xapp-revoked"},
        }
        for blamed, settings in mistakes.items():
            assert blamed in await start_that_fails(office, **settings)
            assert contents(office) == before, blamed
    assert not office.telegram.webhook


async def test_a_policy_is_removed_by_a_file_that_holds_a_comment(office):
    await office.open(FROZEN)
    await office.stop()
    assert "a file that holds only a comment" in await start_that_fails(office, BOT_POLICY="")
    path = office.env.pop("BOT_POLICY")
    _, output = await office.run("chat", typed=office.model.question([refund("Lamp")]).text)
    assert "Frozen." in output

    office.write("# No rules.", roles="")
    await office.start(BOT_POLICY=path)
    await office.sees(ADMIN, '- deny = "Frozen."')
    await office.restart(BOT_POLICY="")
    await office.sees(ADMIN, "No policy is in force any more")
    assert await office.refund("Desk") == "receiptDesk"


async def test_a_request_that_comes_during_the_start_is_judged_by_the_new_file(office):
    program = Program(office)
    about = 'actions = ["deploy"]'
    await office.open(f'[[rule]]\nname = "deploys"\n{about}\napprove = 0\nexposed = 0\n')
    await office.stop()
    office.write(f'[[rule]]\nname = "deploys"\n{about}\ndeny = "Frozen."\n')
    office.add_slack()
    token_checked = office.slack.held["auth.test"] = asyncio.Event()
    office.telegram.calls.clear()
    async with another_server(office):
        await office.until(lambda: office.telegram.calls, "the tokens to be checked")
        asking = asyncio.create_task(program.send("POST", "", {"action": "deploy", "arguments": {}}))
        answered, _ = await asyncio.wait([asking], timeout=0.2)
        assert not answered
        token_checked.set()
        _, request = await asking
    assert request["state"] == "denied"


async def test_a_platform_that_is_away_keeps_a_file_out_of_force_only_while_nobody_is_served(
    office, monkeypatch, caplog
):
    monkeypatch.setattr("bot.runtime.sign_in.PATIENCE", 0.1)
    office.write(FROZEN)
    office.telegram.stalled.add("getMe")
    async with another_server(office):
        await office.until(lambda: "not serving" in caplog.text, "a warning")
    assert await office.trail() == []

    office.add_slack()
    async with another_server(office):
        await office.until(lambda: any("is in force" in m.text for m in office.slack.messages.values()), SLACK_ADMIN)


async def test_replicas_that_start_with_one_file_tell_the_admins_once(postgres_url, office):
    await office.open(FROZEN, DATABASE_URL=postgres_url)
    office.write(free())
    async with another_server(office), another_server(office):
        await office.sees(ADMIN, '- deny = "Frozen."')
        assert await office.refund("Lamp") == "receiptLamp"
        await office.ask(user=ADMIN)
    host = socket.gethostname()
    assert office.shown(ADMIN).count(f"started on the host {host}") == 2
    assert [entry.actor for entry in await office.trail() if entry.event == "reloaded"] == [f"host:{host}"] * 2
