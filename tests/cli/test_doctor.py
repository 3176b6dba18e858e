import json
import socket
import sys

import pytest

from tests.support.fake_model import API_KEY, Failure, Reply
from tests.support.program import Program
from tests.support.stage import ADMIN, TWO_ADMINS


@pytest.fixture(autouse=True)
def healthy(servers, monkeypatch):
    servers.model.will(Reply(calls=[("calculator", {"expression": "1234 * 5678"})]))
    monkeypatch.setattr("bot.llm.client.TRIES", 1)


@pytest.fixture
def doctor(servers, command):
    """Returns the status, and the lines that are not ok."""

    async def doctor(**settings):
        servers.env |= settings
        status, output = await command("doctor")
        return status, [line for line in output.splitlines() if line.startswith(("warning", "FAILED"))]

    return doctor


async def test_beside_a_running_bot_all_is_well_and_nothing_is_taken_or_posted(servers, doctor):
    servers.add_slack()
    await servers.start()
    polls = servers.telegram.polls
    assert await doctor() == (0, [])
    assert (servers.telegram.polls, len(servers.slack.sockets)) == (polls, 1)
    assert not servers.telegram.messages
    assert not servers.slack.messages


@pytest.mark.parametrize(
    ("settings", "named"),
    [
        ({"TELEGRAM_BOT_TOKEN": "1:wrong"}, "TELEGRAM_BOT_TOKEN"),
        ({"SLACK_BOT_TOKEN": "xoxb-wrong"}, "SLACK_BOT_TOKEN"),
        ({"SLACK_APP_TOKEN": "xapp-wrong"}, "SLACK_APP_TOKEN"),
        ({"BOT_DATA_DIR": "taken/data"}, "BOT_DATA_DIR"),
    ],
)
async def test_a_broken_platform_or_store_fails_and_the_model_is_still_checked(servers, doctor, settings, named):
    servers.add_slack()
    (servers.folder / "taken").touch()
    status, lines = await doctor(**settings)
    assert status == 1
    assert lines[0].startswith(f"FAILED  {named}: ")
    assert servers.model.requests


@pytest.mark.parametrize(
    ("reply", "status", "start"),
    [
        (Failure(401, f"Incorrect key: {API_KEY}"), 1, "FAILED  OPENAI_API_KEY: the model's server rejects it"),
        (Failure(404, "No such model"), 1, "FAILED  BOT_MODEL:"),
        (Failure(429, "Pay up", "insufficient_quota"), 1, "FAILED  OPENAI_API_KEY: its account is out of credit"),
        (Failure(503, "Away \x1b[2J"), 1, "FAILED  OPENAI_BASE_URL:"),
        (Reply("About seven million."), 0, "warning BOT_MODEL: scripted answers, but called no tool"),
    ],
)
async def test_the_models_fault_is_traced_to_its_setting(servers, doctor, reply, status, start):
    servers.model.will(reply)
    found, (line,) = await doctor()
    assert found == status
    assert line.startswith(start)
    assert line.isprintable()


@pytest.mark.parametrize(
    ("down", "status", "level"), [("scripted", 1, "FAILED"), ("writer", 1, "FAILED"), ("spare", 0, "warning")]
)
async def test_each_model_is_checked_by_itself(servers, doctor, down, status, level):
    healthy = servers.model.override
    servers.model.override = lambda request: Failure(503, "Away") if request["model"] == down else healthy(request)
    found, (line,) = await doctor(BOT_ANSWER_MODEL="writer", BOT_FALLBACK_MODEL="spare")
    assert (found, line.split()[0]) == (status, level)


@pytest.mark.parametrize(
    ("message", "words"),
    [("Invalid schema for 'ledger_pay'", "refuses ledger_pay"), ("No.", "refuses the bot's tools")],
)
async def test_every_tool_is_offered_and_one_that_is_refused_is_warned_of(servers, doctor, message, words):
    healthy = servers.model.override
    servers.model.override = lambda request: Failure(400, message) if "ledger_pay" in str(request) else healthy(request)
    status, (line,) = await doctor(BOT_MAX_TOOLS="4")
    assert status == 0
    assert words in line
    assert max(len(request["tools"]) for request in servers.model.requests) == 4


async def test_a_base_url_without_v1_gets_its_cure(servers, doctor):
    status, (line,) = await doctor(OPENAI_BASE_URL=servers.env["OPENAI_BASE_URL"].removesuffix("/v1"))
    assert status == 1
    assert line.startswith("FAILED  OPENAI_BASE_URL: no model answers there; add /v1")


async def test_a_platform_that_never_answers_is_given_up_on(servers, doctor, monkeypatch):
    monkeypatch.setattr("bot.cli.setup.findings.PATIENCE", 0.05)
    servers.telegram.stalled.add("getMe")
    status, (line,) = await doctor()
    assert status == 1
    assert "TELEGRAM_API_URL: no answer" in line


async def test_a_wrong_model_name_gets_the_names_that_exist(servers, doctor):
    servers.model.override = lambda request: Failure(404, "The model does not exist.", "model_not_found")
    servers.env["BOT_MODEL"] = "gpt4"
    status, (line,) = await doctor()
    assert status == 1
    assert line.endswith("nearest names are: scripted")


async def test_privacy_mode_scopes_and_an_admin_out_of_reach_only_warn(servers, doctor):
    servers.add_slack()
    servers.telegram.privacy_mode, servers.telegram.unreachable, servers.slack.scopes = True, {ADMIN}, "chat:write"
    status, (privacy, admin, scopes, *_) = await doctor()
    assert status == 0
    assert "/setprivacy" in privacy
    assert "press Start" in admin
    assert "files:read" in scopes


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"BOT_ADMINS": ""}, "BOT_ADMINS is not set"),
        ({"BOT_APPROVALS": "ledger_pay:2"}, "1 can vote, but ledger_pay needs 2"),
        ({"BOT_ADMINS": "telegram:1+telegram:2", "BOT_APPROVALS": "ledger_pay:2"}, "1 can vote"),
        ({"BOT_ADMINS": "telegram:1,slack:U2"}, "slack:U2 cannot vote"),
        ({"BOT_SELF_APPROVAL": "false"}, "BOT_SELF_APPROVAL is off"),
        ({"TELEGRAM_BOT_TOKEN": ""}, "No platform has a token"),
    ],
)
async def test_approvals_that_could_never_be_given_are_warned_of(doctor, settings, words):
    status, (line,) = await doctor(**settings)
    assert status == 0
    assert words in line


async def test_a_quorum_that_can_be_reached_is_not_warned_of(doctor):
    assert await doctor(BOT_ADMINS=TWO_ADMINS, BOT_APPROVALS="ledger_pay:2") == (0, [])


@pytest.fixture
def policy(servers):
    def policy(finance, *lines):
        rule = "\n".join(['[[rule]]\nname = "pay"\ntools = ["ledger_pay"]', *lines])
        (servers.folder / "policy.toml").write_text(f"[roles]\nfinance = {finance}\n{rule}")
        return {"BOT_POLICY": "policy.toml"}

    return policy


async def test_the_policy_s_approvers_and_chats_must_be_in_reach(servers, doctor, policy):
    servers.telegram.unreachable = {3, -7}
    settings = policy(["telegram:2", "telegram:3"], "approve = { finance = 1 }", 'chat = "telegram:-7/5"')
    status, (person, chat) = await doctor(**settings)
    assert status == 0
    assert ("telegram:3 cannot" in person, person.endswith("BOT_POLICY, role finance")) == (True, True)
    assert ("telegram:-7 cannot" in chat, chat.endswith('BOT_POLICY, rule "pay"')) == (True, True)


@pytest.mark.parametrize(
    ("finance", "seats", "warned"),
    [
        (["telegram:2+slack:U2", "telegram:3"], 1, []),
        (["telegram:2"], 1, ["a call by telegram:2 has too few others"]),
        (["telegram:2", "slack:U3"], 2, ["slack:U3 cannot vote for finance", "too few of its approvers"]),
    ],
)
async def test_under_a_rule_it_is_the_rule_s_quorum_that_is_checked(doctor, policy, finance, seats, warned):
    _, lines = await doctor(BOT_APPROVALS="ledger_pay:5", **policy(finance, f"approve = {{ finance = {seats} }}"))
    assert all(words in line for words, line in zip(warned, lines, strict=True))


async def test_a_broken_tool_file_fails(servers, doctor):
    servers.add_tools("def broken(:")
    status, (line,) = await doctor()
    assert status == 1
    assert "extra.py, line" in line


@pytest.mark.parametrize(
    "setting",
    [
        "BOT_APPROVALS=leger_pay:2",
        "BOT_APPROVAL_CHAT=slack:C3",
        "BOT_MCP_CONFIG=missing.json",
        "BOT_TOOLS_DIR=missing",
        "BOT_SQL_DATABASE=missing.db",
        "BOT_TRANSFER_LIMIT=USD:1,000",
    ],
)
async def test_what_stops_the_bot_fails_the_doctor(doctor, setting):
    name, value = setting.split("=")
    status, (line,) = await doctor(**{name: value})
    assert status == 1
    assert line.startswith(f"FAILED  {name}")


async def test_a_port_that_another_program_has_fails(servers, doctor):
    status, (line,) = await doctor(BOT_LISTEN=servers.url)
    assert status == 1
    assert "BOT_LISTEN: cannot listen" in line


async def test_a_port_that_the_running_bot_has_is_fine(servers, doctor):
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = str(spare.getsockname()[1])
    Program(servers)
    await servers.start(BOT_METRICS_LISTEN=port)
    assert await doctor() == (0, [])


async def test_a_file_that_gives_no_tool_is_named_unless_another_imports_it(servers, doctor):
    servers.add_tools("import doctor_helper")
    folder = servers.folder / servers.env["BOT_TOOLS_DIR"]
    (folder / "doctor_helper.py").write_text("RATE = 2")
    (folder / "orders.py.txt").touch()
    status, (unloaded, empty) = await doctor()
    assert status == 0
    assert "orders.py.txt is not loaded" in unloaded
    assert "extra.py gives no tool" in empty


async def test_a_misspelt_setting_and_one_that_the_environment_overrides_are_warned_of(servers, doctor):
    (servers.folder / ".env").touch(mode=0o600)
    (servers.folder / ".env").write_text("BOT_SELF_APROVAL=false\nBOT_MODEL=other\n")
    status, (misspelt, overridden) = await doctor()
    assert status == 0
    assert misspelt.endswith("BOT_SELF_APROVAL is not a setting, and is ignored; did you mean BOT_SELF_APPROVAL?")
    assert "BOT_MODEL has another value in the environment" in overridden


async def test_an_mcp_server_that_is_down_is_named(servers, doctor):
    entry = {"command": sys.executable, "args": ["-c", "pass"]}
    (servers.folder / "mcp.json").write_text(json.dumps({"mcpServers": {"quitter": entry}}))
    status, (line,) = await doctor(BOT_MCP_CONFIG="mcp.json")
    assert status == 0
    assert "server quitter is down" in line


async def test_an_env_file_with_two_values_for_a_name_or_open_to_others_is_warned_of(servers, doctor):
    (servers.folder / ".env").write_text("BOT_MAX_STEPS=3\nbot_max_steps=4\n")
    (servers.folder / ".env").chmod(0o644)
    _, (twice, mode) = await doctor()
    assert "BOT_MAX_STEPS has 2 values" in twice
    assert "chmod 600" in mode


@pytest.mark.parametrize(
    ("model", "status", "words"),
    [("", 0, "not downloaded yet"), ("some/model", 0, "not downloaded yet"), ("some/model.gguf", 1, "no file")],
)
async def test_the_embedded_model_is_never_downloaded(servers, doctor, monkeypatch, model, status, words):
    monkeypatch.setattr("huggingface_hub.constants.HF_ASSETS_CACHE", servers.folder / "assets")
    monkeypatch.setattr("bot.llm.embedded.download._fetch", lambda repository: pytest.fail("a download began"))
    found, (line,) = await doctor(OPENAI_API_KEY="", OPENAI_BASE_URL="", BOT_MODEL="", BOT_LOCAL_MODEL=model)
    assert found == status
    assert words in line
