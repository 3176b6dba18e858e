"""`countersign run`, as a real process."""

import asyncio
import os
import pty
import signal
import subprocess
import sys

import pytest

from tests.support.program import KEY, OTHER_KEY, Program, free_address
from tests.support.stage import ADMIN, COMMAND

# Python would not run a handler for a signal that comes just before it blocks in `input`.
WAITS = """
import signal, sys
signal.pthread_sigmask(signal.SIG_BLOCK, awaited := {signal.SIGINT, signal.SIGTERM})
print("ready", sys.stdin.isatty(), flush=True)
while signal.sigwait(awaited) == signal.SIGINT:
    print("SIGINT", flush=True)
print("SIGTERM", flush=True)
sys.exit(int(input()))
"""


async def test_it_outlasts_a_restart_and_runs_the_very_command_without_the_key(servers, client):
    (servers.folder / ".env").write_text("EXTRA=from_dotenv\nbroken '")
    words = [
        "sh",
        "-c",
        'read line; echo "got $line $1 $2"; env | grep -e deploy-key -e EXTRA; exit 3',
        "sh",
        "--",
        "a b",
    ]
    running = asyncio.create_task(servers.run("run", "--reason", "hotfix", "--", *words, typed="input\n"))
    card = await servers.card("exit 3")
    assert all(shown in card.text for shown in ("exit 3' sh -- 'a b'", "hotfix", str(servers.folder)))
    await servers.restart()
    await servers.press(ADMIN, card, "approve")

    status, output = await running
    assert (status, output.splitlines()[-1]) == (3, "got input -- a b")
    assert "waits for approval until" in output
    await servers.sees(ADMIN, 'Outcome unknown: "it failed, with exit status 3"')


@pytest.mark.parametrize("how", ["denied", "expired"])
async def test_without_approval_it_exits_77(servers, client, how):
    running = asyncio.create_task(servers.run("run", "touch", "ran"))
    card = await servers.card("touch")
    if how == "denied":
        await servers.press(ADMIN, card, "deny")
    else:
        servers.time_ahead = 100_000
    status, output = await running
    assert (status, how in output, (servers.folder / "ran").exists()) == (77, True, False)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
async def test_a_signal_withdraws_a_waiting_request(servers, client, number):
    process = await servers.spawn("run", "--", "true")
    await servers.card("true")
    process.send_signal(number)
    assert await process.wait() == 128 + number
    await servers.sees(ADMIN, "Withdrawn by")


async def test_the_command_has_the_terminal_and_gets_each_signal_once(servers, client):
    ours, theirs = pty.openpty()
    os.set_blocking(ours, False)
    screen = bytearray()
    asyncio.get_running_loop().add_reader(ours, lambda: screen.extend(os.read(ours, 4096)))
    process = await servers.spawn("run", "--", sys.executable, "-c", WAITS, preexec_fn=lambda: os.login_tty(theirs))
    await servers.press(ADMIN, await servers.card("isatty"), "approve")
    await servers.until(lambda: b"ready True" in screen)
    os.write(ours, b"\x03")
    await servers.until(lambda: b"SIGINT\r" in screen)
    process.terminate()
    await servers.until(lambda: b"SIGTERM\r" in screen)
    os.write(ours, b"0\n")

    assert (await process.wait(), screen.count(b"SIGINT\r")) == (0, 1)
    await servers.sees(ADMIN, 'it is done.\nIn its own words: "exit status 0"')
    asyncio.get_running_loop().remove_reader(ours)
    os.close(ours), os.close(theirs)


async def test_a_command_that_is_missing_or_killed_has_a_shell_s_status(servers):
    Program(servers).under_policy('[[rule]]\nname = "free"\nactions = ["run"]\napprove = 0\nexposed = 0')
    await servers.start()
    assert (await servers.run("run", "--", "no-such-command"))[0] == 127
    assert (await servers.run("run", "--", "sh", "-c", "kill -9 $$"))[0] == 137


async def test_what_keeps_it_from_asking_is_named(servers, client):
    good = dict(servers.env)
    for settings, word, status, cause in (
        ({"COUNTERSIGN_URL": f"http://{free_address()}"}, "x", 69, "cannot be reached"),
        ({"COUNTERSIGN_URL": servers.url}, "x", 69, "check COUNTERSIGN_URL"),
        ({"COUNTERSIGN_URL": ""}, "x", 78, "set COUNTERSIGN_URL"),
        ({"COUNTERSIGN_KEY": "wrong"}, "x", 77, "BOT_API_KEYS"),
        ({}, OTHER_KEY, 77, "secret"),
        ({}, b"\xff", 77, "not UTF-8"),
    ):
        servers.env = good | {"BOT_API_KEYS": ""} | settings
        got, output = await servers.run("run", "--", "echo", word)
        assert (got, cause in output) == (status, True), output


async def test_the_caller_s_secrets_reach_only_the_command(servers, client):
    token = servers.env["DEPLOY_TOKEN"] = "a1B2c3D4e5" * 3
    options = "--action", "deploy", "--for", "login:pat", "--timeout", "1m", "--reason", f"with {token}"
    running = asyncio.create_task(servers.run("run", *options, "--", "touch", f"{token}.txt"))
    card = await servers.card("touch")
    assert all(shown in card.text for shown in ("deploy", "login:pat", "touch '[secret].txt'"))
    await servers.press(ADMIN, card, "approve")
    status, output = await running
    assert (status, (servers.folder / f"{token}.txt").exists()) == (0, True)

    running = asyncio.create_task(servers.run("run", *options, "--", "rm", token))
    await servers.card("rm ")
    servers.time_ahead = 60
    status, later_output = await running
    del servers.env["DEPLOY_TOKEN"]
    assert (status, "expired" in later_output) == (77, True)
    assert token not in output + later_output + servers.shown(ADMIN) + (await servers.run("audit", "--json"))[1]


async def test_a_mask_takes_no_command_past_a_rule_that_reads_it(servers):
    Program(servers).under_policy("""rule = [
        { name = "never", actions = ["run"], when = "'production-db' in args.command", deny = "No." },
        { name = "free", actions = ["run", "rollback"], approve = 0, exposed = 0 },
    ]""")
    await servers.start()
    servers.env["DB_PASSWORD"] = "production-db"
    assert (await servers.run("run", "--action", "rollback", "--", "echo", "production-db"))[0] == 0
    assert (await servers.run("run", "--", "echo", "[secrets]"))[0] == 0
    running = asyncio.create_task(servers.run("run", "--", "touch", "production-db"))
    card = await servers.card("touch")
    assert "No rule has seen it" in card.text
    await servers.press(ADMIN, card, "deny")
    assert (await running)[0] == 77


def test_it_imports_no_library():
    command = [COMMAND[0], "-X", "importtime", *COMMAND[1:], "run", "--", "true"]
    settings = {"COUNTERSIGN_URL": f"http://{free_address()}", "COUNTERSIGN_KEY": KEY}
    report = subprocess.run(command, capture_output=True, text=True, env=settings).stderr
    imported = {line.rpartition("|")[2].strip().partition(".")[0] for line in report.splitlines()}

    assert "urllib" in imported
    assert not imported & {"telegram", "slack_bolt", "slack_sdk", "openai", "aiohttp", "pydantic", "mcp", "tools"}
