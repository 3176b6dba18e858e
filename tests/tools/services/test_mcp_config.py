import json
import re
import sys
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tools._api.settings import SettingError
from tools._remote.mcp.config import load
from tools._remote.mcp.secrets import secrets_in
from tools._remote.names import prefix, public_names

CLEAN = '{"mcpServers": {"notes": {"command": "notes", "args": ["笔记", "8"]}}}'


@pytest.fixture
def read(tmp_path):
    def parse(content):
        (file := tmp_path / "mcp.json").write_bytes(content if isinstance(content, bytes) else content.encode())
        return load(file)

    return parse


@pytest.fixture
def entry(read):
    return lambda **fields: read(json.dumps({"mcpServers": {"s": fields}}))["s"]


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        "// mine\r\n" + CLEAN.replace("]}}}", ",],}, /* more later */},}"),
        CLEAN.replace("mcpServers", "servers"),
        CLEAN.replace("mcpServers", "context_servers"),
        '{"editor.tabSize": 2, "mcp": ' + CLEAN.replace("mcpServers", "servers") + "}",
        '{"context_servers": {"notes": {"command": {"path": "notes", "args": ["笔记", "8"], "env": null}}}}',
        '{"mcp": {"notes": {"command": ["notes", "笔记", "{env:COUNT}"], "environment": {}}}}',
        CLEAN.replace('"8"', "8"),
        CLEAN.replace('"args"', '"env": null, "disabled": false, "args"'),
        CLEAN.replace('{"notes"', '{"old": {"disabled": true, "command": "${GONE}"}, "notes"'),
        CLEAN.replace('"8"', '"${COUNT}"'),
        CLEAN.replace('"8"', '"${env:COUNT}"'),
        CLEAN.replace('"8"', '"${GONE:-8}"'),
    ],
)
def test_the_file_as_people_have_it(read, monkeypatch, saved):
    monkeypatch.setenv("COUNT", "8")
    assert {name: e.model_dump() for name, e in read(saved).items()} == {"notes": read(CLEAN)["notes"].model_dump()}


def test_an_editors_folders_and_env_file_are_found(tmp_path):
    (tmp_path / ".vscode").mkdir()
    (tmp_path / "notes.env").write_text("ICON=none\nLEVEL=debug\n")
    fields = {"command": "x", "args": ["${userHome}", "${workspaceFolder}${/}a"], "env": {"ICON": "😀"}}
    (file := tmp_path / ".vscode/mcp.json").write_text(
        json.dumps({"servers": {"s": fields | {"envFile": "notes.env"}}})
    )
    assert load(file)["s"].args == [str(Path.home()), str(tmp_path / "a")]
    assert load(file)["s"].env == {"ICON": "😀", "LEVEL": "debug"}


def test_a_whole_command_line_is_split_but_a_path_with_a_space_is_not(entry):
    assert entry(command=f"{sys.executable} -m 'my notes'").args == ["-m", "my notes"]
    assert entry(command="/opt/My Notes/server").command == "/opt/My Notes/server"


def test_a_variable_without_braces_is_read_only_if_it_is_set(entry, monkeypatch):
    monkeypatch.setenv("COUNT", "8")
    assert entry(command="x", env={"A": "$COUNT", "B": "$GONE", "C": "a$COUNT"}).env == {
        "A": "8",
        "B": "$GONE",
        "C": "a$COUNT",
    }


@pytest.mark.parametrize(
    ("fields", "sse"),
    [
        ({"type": "streamable-http", "url": "https://example.com/sse"}, False),
        ({"type": "streamableHttp", "url": "https://example.com/mcp"}, False),
        ({"type": "sse", "url": "https://example.com/events"}, True),
        ({"serverUrl": "https://example.com/sse?key=1"}, True),
    ],
)
def test_each_clients_way_to_name_a_transport(entry, fields, sse):
    assert entry(**fields).uses_sse is sse


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "not valid JSON"),
        ('{"mcpServers": {\n"a": {"command": "x" "args": []}}}', "line 2"),
        (CLEAN.encode("gbk"), "UTF-8"),
        ("[]", "mcpServers"),
        ('{"mcpServers": {"a": {"command": "x"}, "a": {"command": "y"}}}', "Duplicate"),
        ('[mcp_servers.notes]\ncommand = "notes"', "not valid JSON.*mcpServers"),
        ('{"notes": {"command": "notes"}}', "lists no servers.*mcpServers"),
        ('{"servers": {"a": {"command": "x", "env": {"KEY": "${input:key}"}}}}', r"input:key.*\.env"),
        ('{"servers": {"a": {"command": "x", "envFile": "absent.env"}}}', "no file .*absent.env"),
        ('{"context_servers": {"a": {"source": "extension", "settings": {}}}}', '"command" or "url".*disabled'),
        ('{"servers": {"a": {\n"command": "C:\\tools\\notes.exe"}}}', "line 2: double each backslash"),
        ('{"mcpServers": {"a": {}}}', "'a': give either"),
        ('{"mcpServers": {"a": {"type": "http", "command": "x"}}}', 'needs "url"'),
        ('{"mcpServers": {"a": {"url": "example.com/hunter2"}}}', "https://"),
        ('{"mcpServers": {"a": {"url": "http://[hunter2/"}}}', "https://"),
        ('{"mcpServers": {"a": {"command": "x", "args": "--key hunter2"}}}', "args"),
        ('{"mcpServers": {"a": {"command": "x", "trusted": "read_file"}}}', "trusted"),
        ('{"mcpServers": {"a": {"command": "x", "env": {"KEY": "${GONE}"}}}}', "GONE"),
        ('{"mcpServers": {"a": {"url": "http://h", "headers": {"Key": "hunter2\\nx"}}}}', "headers"),
    ],
)
def test_a_broken_file_gets_one_line_with_the_cause(read, content, cause):
    with pytest.raises(SettingError, match=f"^BOT_MCP_CONFIG: .*{cause}.*$") as failure:
        read(content)
    assert "hunter2" not in str(failure.value)


def test_a_missing_file(tmp_path):
    with pytest.raises(SettingError, match="BOT_MCP_CONFIG: cannot read"):
        load(tmp_path / "absent.json")


def test_a_mistyped_key_is_reported_and_trusts_nothing(entry, caplog):
    assert not entry(command="x", trustd=True).trusts("anything")
    assert "ignored: trustd" in caplog.text


def test_secrets_are_told_from_plain_values(entry, monkeypatch):
    monkeypatch.setenv("SHOP_TOKEN", "secret-6")
    env = {"GITHUB_PAT": "secret-1", "DB": "postgres://me:secret%2D2@db/x", "LOG_LEVEL": "verbose", "USE_AUTH": "true"}
    args = ["--api-key", "secret-3", "--token=secret-4", "--header", "X-Key: secret-5", "/v1/${SHOP_TOKEN}", "/srv/a"]
    assert secrets_in(entry(command="x", env=env, args=args)) == {"secret%2D2", *(f"secret-{n}" for n in range(1, 7))}
    headers = {"Authorization": "Bearer secret-1", "Accept": "application/json"}
    remote = entry(url="https://example.com/mcp?apiKey=secret-2&region=europe", headers=headers)
    assert secrets_in(remote) == {"Bearer secret-1", "secret-1", "secret-2"}


@pytest.mark.parametrize(
    ("value", "secrets"),
    [
        ('{"Authorization": "Bearer secret-1", "Version": "2022-06-28"}', {"Bearer secret-1", "secret-1"}),
        ("Server=database;User Id=sa;Password=secret-1;Encrypt=mandatory", {"secret-1"}),
        ("https://example.com/s/a1b2c3d4e5f6a7b8c9d0e1f2/mcp", {"a1b2c3d4e5f6a7b8c9d0e1f2"}),
        ("https://example.com/model-context-protocol/v1", set()),
        ("--author=Release-Bot", set()),
    ],
)
def test_secrets_are_found_inside_longer_values(entry, value, secrets):
    assert secrets_in(entry(command="x", env={"SETTINGS": value})) == secrets


@pytest.mark.parametrize(
    ("name", "value", "secret"),
    [
        ("JIRA_PROJECT_KEY", "PLATFORM", False),
        ("JIRA_PROJECT_KEY", "PLATFORM2", False),
        ("X-Board-Key", "Marketing", False),
        ("AUTH_MODE", "service_account", False),
        ("OAUTH_TOKEN_URL", "https://example.com/oauth/token", False),
        ("GOOGLE_APPLICATION_CREDENTIALS", "/etc/bot/google.json", False),
        ("SESSION_NAME", "production", False),
        ("KEYWORDS", "invoices,refunds", False),
        ("POSTHOG_PROJECT_KEY", "phc_Zq81mXv02LkPwe77RtYu34Nb", True),
        ("SERVICE_API_KEYS", "svc4f9A1c7e2B8d6", True),
        ("DB_PASSWORD", "Sunshine", True),
        ("MAPS_KEY", "kQzXwPbTnRvLmYcD", True),
        ("AWS_SECRET_ACCESS_KEY", "/x7Qm+Lp0aZr/91KdE", True),
    ],
)
def test_only_secrets_are_hidden(entry, name, value, secret):
    assert secrets_in(entry(command="x", env={name: value})) == ({value} if secret else set())


NAMES = st.lists(st.sampled_from(["a", "_", ".", "-", "地图", "x" * 40]), max_size=4).map("".join)


@settings(derandomize=True, deadline=None)
@given(NAMES, st.sets(NAMES, max_size=8))
def test_every_tool_gets_its_own_name_that_models_accept(server, tools):
    taken = prefix(server) + "a"
    names = public_names(server, tools, [taken]).values()
    assert len({taken, *names}) == len(tools) + 1
    assert all(re.fullmatch(r"\w{1,64}", name, re.ASCII) for name in names)
    assert all(name.partition("__")[0] + "__" == prefix(server) for name in names)
