import asyncio
import logging
import os
import subprocess
import sys
from dataclasses import fields

import pytest

from bot.cli import main
from bot.core.folders import exclusive_use
from bot.platforms.registry import PLATFORMS
from bot.settings.config import Config
from tests.support import fake_telegram
from tests.support.fake_model import API_KEY, Failure
from tests.support.stage import SECRETS, USER
from tools._host import Settings

WRONG = {
    "BOT_ADMINS": "@ann",
    "BOT_ALLOWED": "everyone",
    "BOT_ANSWER_API_KEY": "two words",
    "BOT_ANSWER_BASE_URL": "localhost:1",
    "BOT_APIS": "missing.toml",
    "BOT_API_KEYS": "deploy:short",
    "BOT_APPROVALS": "leger_pay:2",
    "BOT_APPROVAL_CHAT": "slack:C3",
    "BOT_APPROVAL_TIMEOUT": "1h",
    "BOT_CONTEXT_TOKENS": "32k",
    "BOT_DAILY_TOKENS": "-1",
    "BOT_DATA_DIR": "file/data",
    "BOT_FALLBACK_API_KEY": "two words",
    "BOT_FALLBACK_BASE_URL": "localhost:1",
    "BOT_LANGUAGE": "klingon",
    "BOT_LISTEN": "somewhere",
    "BOT_LOG_FORMAT": "xml",
    "BOT_LOG_LEVEL": "loud",
    "BOT_MAX_STEPS": "many",
    "BOT_MAX_WAITING": "many",
    "BOT_MAX_TOOLS": "1000",
    "BOT_MCP_CONFIG": "missing.json",
    "BOT_MCP_WAIT": "50s",
    "BOT_METRICS_LISTEN": "99999",
    "BOT_MODEL": "",
    "BOT_MODELS": "a,b,c,d,e,f,g,h,i",
    "BOT_MODEL_TIMEOUT": "nan",
    "BOT_POLICY": "missing.toml",
    "BOT_PUBLIC_URL": "example",
    "BOT_RETENTION_DAYS": "0",
    "BOT_SELF_APPROVAL": "perhaps",
    "BOT_SHUTDOWN_GRACE": "-1",
    "BOT_TEMPERATURE": "0,7",
    "BOT_TIMEZONE": "Mars/Olympus",
    "BOT_TOOLS_DIR": "missing",
    "BOT_TOOLS_OFF": "leger_pay",
    "BOT_TOOL_MODE": "magic",
    "DATABASE_URL": "mysql://ann:hunter2-hunter2@127.0.0.1/db",
    "OPENAI_API_KEY": f"Bearer {API_KEY}",
    "OPENAI_BASE_URL": "localhost:1",
    "SLACK_API_URL": "slack",
    "SLACK_APP_TOKEN": "xoxb-swapped",
    "SLACK_BOT_TOKEN": "xapp-swapped",
    "SLACK_SIGNING_SECRET": "xoxb-swapped",
    "TELEGRAM_API_URL": "telegram",
    "TELEGRAM_BOT_TOKEN": fake_telegram.TOKEN.replace(":", " "),
}


@pytest.fixture
def refusal(servers, monkeypatch, capsys):
    """Starts `countersign`, which must stop with one line. Exiting with a text prints it, with status 1."""
    monkeypatch.chdir(servers.folder)
    monkeypatch.setattr(sys, "argv", ["countersign"])
    monkeypatch.setattr("signal.signal", lambda number, handler: None)  # Only the main thread may.
    monkeypatch.setattr(logging, "basicConfig", lambda **options: None)
    monkeypatch.setattr(logging, "captureWarnings", lambda capture: None)

    def exit_text():
        with pytest.raises(SystemExit) as stopped:
            main()
        return stopped.value.code

    async def refusal(**settings):
        os.environ.update(servers.env | settings)
        line = await asyncio.to_thread(exit_text)
        assert line.startswith("countersign: ")
        assert line.isprintable()
        assert not any(secret in line for secret in (*SECRETS, "hunter2"))
        return line

    yield refusal
    for package in ("bot", "tools"):
        logging.getLogger(package).setLevel(logging.NOTSET)


@pytest.mark.parametrize("name", WRONG)
async def test_a_wrong_setting_is_named_in_one_line(servers, refusal, name):
    (servers.folder / "file").touch()
    assert name in await refusal(**{name: WRONG[name]})


def test_every_setting_that_can_be_wrong_is_tried():
    groups = [group for group in (field.type for field in fields(Config)) if group in Settings.__subclasses__()]
    groups += [platform.settings_type for platform in PLATFORMS]
    free_text = {"BOT_SYSTEM_PROMPT", *(f"BOT_{kind}_MODEL" for kind in ("ANSWER", "FALLBACK", "LOCAL", "TRANSCRIBE"))}
    assert {name.upper() for group in groups for name in group.model_fields} - free_text <= WRONG.keys()


@pytest.mark.parametrize(
    ("given", "missing"),
    [
        ({"SLACK_BOT_TOKEN": "xoxb-1"}, "SLACK_APP_TOKEN"),
        ({"SLACK_APP_TOKEN": "xapp-1"}, "SLACK_BOT_TOKEN"),
        ({"SLACK_BOT_TOKEN": "xoxb-1", "SLACK_SIGNING_SECRET": "abc"}, "BOT_LISTEN"),
        ({"BOT_ANSWER_API_KEY": "abc"}, "BOT_ANSWER_MODEL"),
    ],
)
async def test_a_setting_that_another_needs_is_named(refusal, given, missing):
    assert (await refusal(**given)).startswith(f"countersign: {missing}")


async def test_a_data_folder_in_use_is_refused(servers, refusal):
    with exclusive_use(servers.folder / "data", "server"):
        assert "BOT_DATA_DIR: another Countersign" in await refusal()


async def test_with_no_token_and_no_input_the_token_settings_are_named(refusal, monkeypatch):
    with open(os.devnull) as nothing:  # noqa: PTH123
        monkeypatch.setattr(sys, "stdin", nothing)
        assert "TELEGRAM_BOT_TOKEN, or SLACK_BOT_TOKEN" in await refusal(TELEGRAM_BOT_TOKEN="")


async def test_a_broken_line_in_the_env_file_is_named_but_not_quoted(servers, refusal):
    (servers.folder / ".env").write_text(f"A=1\n\n{API_KEY}\n")
    assert ".env, line 3" in await refusal()


@pytest.mark.parametrize(("name", "value"), [("TELEGRAM_BOT_TOKEN", "1:wrong"), ("SLACK_BOT_TOKEN", "xoxb-wrong")])
async def test_a_rejected_token_is_the_one_line_that_the_command_prints(servers, name, value):
    servers.add_slack()
    servers.env |= {name: value, "BOT_LOG_LEVEL": "warning"}
    status, output = await servers.run()
    assert status == 1
    assert output.startswith(f"countersign: {name}: ")
    assert output.count("\n") == 1


async def test_values_as_docker_passes_them_work_and_no_secret_reaches_the_debug_log_chat_or_store(servers):
    servers.add_slack()
    servers.env["TELEGRAM_BOT_TOKEN"] = f'"{fake_telegram.TOKEN}"'
    servers.env["OPENAI_BASE_URL"] += "  # note"
    servers.env["BOT_LOG_LEVEL"] = "DEBUG"
    servers.model.will(Failure(401, f"Incorrect API key provided: {API_KEY}"))
    servers.telegram.say(USER, f"my token is {fake_telegram.TOKEN}")
    process = await servers.spawn(stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    try:
        await servers.sees(USER, "provider refused")
    finally:
        process.terminate()
        log, _ = await process.communicate()
    stored = b"".join(path.read_bytes() for path in (servers.folder / "data").glob("countersign.db*"))
    assert process.returncode == 0
    assert b"Incorrect API key" in log
    assert b"my token is" in stored
    assert "Incorrect" not in servers.shown(USER)
    assert not any(secret.encode() in log + stored for secret in SECRETS)


def test_help_imports_no_library():
    done = subprocess.run([sys.executable, "-X", "importtime", "-m", "bot", "--help"], capture_output=True, text=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "doctor" in done.stdout
    assert "bot.cli" in imported
    assert imported.isdisjoint({"telegram", "slack_bolt", "slack_sdk", "openai", "aiohttp", "pydantic", "rich"})
