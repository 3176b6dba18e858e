"""`countersign hook`, as a real process."""

import asyncio
import json
import os
import re
import signal
import socket
import subprocess
from pathlib import Path

import json5
import pytest

from bot.cli.client.events import action_of
from bot.cli.client.masking import Mask
from tests.support.program import KEY, Program, free_address
from tests.support.stage import ADMIN, COMMAND

MANUAL = Path(__file__).parents[2] / "docs/how-to/gate-a-coding-agent.md"
TOKEN = "ghp_" + "a1B2c3D4e5" * 4
PIPE = asyncio.subprocess.PIPE


def event(command, name="PreToolUse", tool="Bash", **more):
    return {"hook_event_name": name, "cwd": "/srv/shop", "tool_name": tool, "tool_input": {"command": command} | more}


async def ask(stage, given, *flags):
    """Start the hook with this event, or these bytes. With None, its input never ends."""
    process = await stage.spawn("hook", *flags, stdin=PIPE, stdout=PIPE, stderr=PIPE)
    if given is not None:
        process.stdin.write(given if isinstance(given, bytes) else json.dumps(given).encode())
        process.stdin.close()
    return process


async def answer(process):
    return await process.wait(), (await process.stdout.read()).decode(), (await process.stderr.read()).decode()


async def test_the_manual_s_policy_lets_reading_through_and_asks_for_the_rest(servers):
    Program(servers).under_policy(re.search(r"```toml\n(.*?)```", MANUAL.read_text(encoding="utf-8"), re.DOTALL)[1])
    await servers.start()
    for reading in (event("git status -s"), event("ls", "BeforeTool", "run_shell_command"), event("", tool="Read")):
        assert await answer(await ask(servers, reading)) == (0, "", "")

    asking = await ask(servers, event("git status; make migrate"))
    await servers.press(ADMIN, await servers.card("make migrate"), "approve")
    assert await answer(asking) == (0, "", "")
    await servers.sees(ADMIN, "It was permitted.")

    asking = await ask(servers, event("git diff --output=purged"))
    await servers.reply_to_card(ADMIN, await servers.card("purged"), "deny not on a Friday")
    status, output, reason = await answer(asking)
    assert (status, output, "not on a Friday" in reason) == (2, "", True)

    for button, behavior in (("approve", "allow"), ("deny", "deny")):
        asking = await ask(servers, event(f"to {behavior}", "PermissionRequest", tool="mcp__db.drop"))
        await servers.press(ADMIN, await servers.card(f"to {behavior}"), button)
        status, output, _ = await answer(asking)
        assert (status, json.loads(output)["hookSpecificOutput"]["decision"]["behavior"]) == (0, behavior)


async def test_however_it_is_ended_it_refuses_and_leaves_no_card_open(servers, client):
    for number in (signal.SIGTERM, signal.SIGHUP, signal.SIGKILL):
        asking = await ask(servers, event(f"make {number.name}"))
        await servers.card(number.name)
        asking.send_signal(number)
        status, _, reason = await answer(asking)
        if number is signal.SIGKILL:  # As Codex ends a hook.
            servers.time_ahead = 9 * 60
        else:
            assert (status, number.name in reason) == (2, True)
        await servers.until(lambda number=number: not servers.telegram.card(number.name, ADMIN), "the card to close")


async def test_each_fault_of_its_own_is_a_refusal_with_its_cause(servers, client):
    good = dict(servers.env)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        cases = [
            ({"COUNTERSIGN_KEY": ""}, event("ls"), "set COUNTERSIGN_KEY"),
            ({"COUNTERSIGN_KEY": "wrong"}, event("ls"), "BOT_API_KEYS"),
            ({"COUNTERSIGN_URL": f"http://{free_address()}"}, event("ls"), "cannot be reached"),
            ({}, b"\xff[", "must be the JSON"),
            ({}, event("ls", "PostToolUse"), "must be the JSON"),
            ({}, event(None), "no command"),
            ({}, event("ls") | {"cwd": 1}, "failed with TypeError"),
            ({}, event("文 " * 70_000), "256 KiB"),
            ({}, event("x" * 20_000_000), "256 KiB"),
            ({}, event({KEY: "purge", "[secret]": "list"}, tool="make"), "no card could show both"),
        ]
        stuck = [await ask(servers, None, "--timeout", "1s")]
        servers.env = good | {"COUNTERSIGN_URL": f"http://127.0.0.1:{silent.getsockname()[1]}"}
        stuck.append(await ask(servers, event("ls"), "--timeout", "1s"))
        for settings, given, cause in cases:
            servers.env = good | settings
            status, output, reason = await answer(await ask(servers, given))
            assert (status, output, cause in reason) == (2, "", True), reason
        for process in stuck:
            status, _, reason = await answer(process)
            assert (status, "time-out" in reason) == (2, True)
            process.stdin.close()
    servers.env = good | {"COUNTERSIGN_URL": ""}
    _, output, _ = await answer(await ask(servers, event("ls", "PermissionRequest")))
    assert "set COUNTERSIGN_URL" in json.loads(output)["hookSpecificOutput"]["decision"]["message"]


@pytest.mark.parametrize(
    ("secret", "command", "shown"),
    [
        (TOKEN, f"curl -u {TOKEN}", "curl -u [secret]"),
        ("--force-with-lease=x1", "git push --force-with-lease=x1", "git push [secret]"),
        ("x1; make purge #", "ls x1; make purge #", "ls [secret, with spaces or shell syntax]"),
        ("pa$$w0rd-long", r"mysql -ppa\$\$w0rd-long", "mysql -p[secret, with spaces or shell syntax]"),
    ],
)
def test_a_command_with_a_secret_is_masked_and_has_no_words(monkeypatch, secret, command, shown):
    monkeypatch.setenv("DEPLOY_TOKEN", secret)
    arguments = action_of(event(command), Mask(KEY))["arguments"]
    assert (arguments["command"], arguments["words"]) == (shown, [])


def test_an_event_becomes_an_action():
    def asked(given):
        return action_of(given, Mask(KEY))

    here = {"directory": "/srv/shop", "host": socket.gethostname()}
    assert asked(event({KEY: [KEY, 1]}, tool="mcp__a.b")) == {
        "action": "mcp__a_b",
        "arguments": {"input": {"command": {"[secret]": ["[secret]", 1]}}} | here,
    }
    assert asked(event("ls", tool="run_shell_command", dir_path="../bank"))["arguments"]["directory"] == "/srv/bank"
    assert asked(event("ls @all", tool="PowerShell"))["arguments"] == {"command": "ls @all", "words": []} | here
    long_names = {asked(event("", tool="x" * 70 + ending))["action"] for ending in "ab"}
    assert [len(name) for name in long_names] == [64, 64]


@pytest.mark.parametrize(
    ("agent", "file", "name", "timeout"),
    [
        ("claude", ".claude/settings.json", "PermissionRequest", 600),
        ("codex", ".codex/hooks.json", "PermissionRequest", 600),
        ("gemini", ".gemini/settings.json", "BeforeTool", 600_000),
    ],
)
async def test_installing_is_the_whole_set_up(servers, agent, file, name, timeout):
    Program(servers).under_policy('rule = [{ name = "all", actions = ["shell"], approve = 0, exposed = 0 }]')
    await servers.start()
    theirs = {"matcher": "Bash", "hooks": [{"type": "command", "command": "lint"}]}
    dotfile = servers.folder / "dotfile.json"
    dotfile.write_text(json.dumps({"theme": "暗", "hooks": {name: [theirs]}}), encoding="utf-8-sig")
    (servers.folder / file).parent.mkdir()
    (servers.folder / file).symlink_to(dotfile)
    for flags in (["--every-call", "--timeout", "1m"], []):
        status, output = await servers.run("hook", "--install", agent, *flags)
        assert (status, KEY in output, "refuses everything" in output) == (0, False, False)

    settings = json.loads(dotfile.read_bytes())
    (hook,) = settings["hooks"][name].pop()["hooks"]
    assert settings == {"theme": "暗", "hooks": {name: [theirs]}}
    assert (hook["timeout"], hook.get("onFailure")) == (timeout, None if agent == "gemini" else "block")
    assert (servers.folder / ".config/countersign/hook.json").stat().st_mode & 0o777 == 0o600

    (servers.folder / "bot.py").write_text("raise SystemExit(1)")
    environment = {"HOME": str(servers.folder), "COUNTERSIGN_URL": f"http://{free_address()}"}
    shell = await asyncio.create_subprocess_shell(hook["command"], stdin=PIPE, env=environment, cwd=servers.folder)
    await shell.communicate(json.dumps(event("ls")).encode())
    assert shell.returncode == 0


@pytest.mark.parametrize("hooks", ["", '"hooks": {"AfterTool": [ /* "] */ ] // later\n},'])
async def test_gemini_s_comments_stay_and_a_hook_that_is_killed_refuses_with_text(servers, hooks):
    Program(servers)
    (path := servers.folder / ".gemini/settings.json").parent.mkdir()
    rest = '"a": {"hooks": "http://b/*\\""}, /* } */ "hooksConfig": {"enabled": false}} // end'
    path.write_text(f"// mine {{\n{{{hooks}{rest}")
    texts = []
    for _ in range(2):
        status, output = await servers.run("hook", "--install", "gemini")
        assert (status, "Remove hooksConfig.enabled" in output) == (0, True)
        texts.append(path.read_text())
    assert texts[0] == texts[1]
    assert (texts[0].startswith("// mine {\n"), texts[0].endswith(rest)) == (True, True)
    assert all(kept in texts[0] for kept in (['/* "] */', "// later", "AfterTool"] if hooks else []))

    (group,) = json5.loads(texts[0])["hooks"]["BeforeTool"]
    (servers.folder / "sitecustomize.py").write_text("import os; os._exit(137)")
    dying = {"PYTHONPATH": str(servers.folder)}
    shell = await asyncio.create_subprocess_shell(group["hooks"][0]["command"], stdout=PIPE, stderr=PIPE, env=dying)
    assert await answer(shell) == (2, "", "countersign: the hook did not permit this call.\n")


@pytest.mark.parametrize("name", ["PreToolUse", "PermissionRequest"])
def test_it_refuses_when_nobody_reads_its_answer(tmp_path, name):
    reading, writing = os.pipe()
    os.close(reading)
    given = json.dumps(event("ls", name)).encode()
    ended = subprocess.run([*COMMAND, "hook"], input=given, stdout=writing, stderr=writing, env={"HOME": str(tmp_path)})
    os.close(writing)
    assert ended.returncode == 2


@pytest.mark.parametrize("text", ['{"a": 1} /* mine', "[]", '{"hooks": {"BeforeTool": {}}}'])
async def test_settings_that_cannot_be_read_are_left_as_they_are(servers, text):
    Program(servers)
    (path := servers.folder / ".gemini/settings.json").parent.mkdir()
    path.write_text(text)
    status, output = await servers.run("hook", "--install", "gemini")
    assert (status, str(path) in output, path.read_text()) == (78, True, text)


def test_it_imports_nothing_heavy(tmp_path):
    settings = {"COUNTERSIGN_URL": f"http://{free_address()}", "COUNTERSIGN_KEY": KEY, "HOME": str(tmp_path)}
    command = [COMMAND[0], "-X", "importtime", *COMMAND[1:], "hook"]
    report = subprocess.run(command, input=json.dumps(event("ls")), capture_output=True, text=True, env=settings).stderr
    imported = {line.rpartition("|")[2].strip().partition(".")[0] for line in report.splitlines()}
    assert "urllib" in imported
    assert not imported & {"asyncio", "dataclasses", "aiohttp", "pydantic", "tools"}
