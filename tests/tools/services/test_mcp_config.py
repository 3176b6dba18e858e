import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tools._mcp.config import load
from tools._mcp.names import prefix, public_names
from tools._mcp.secrets import secrets_in
from tools._settings import SettingError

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
    assert read(saved) == read(CLEAN)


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
        ('{"mcpServers": {"a-b": {"command": "x"}, "a_b": {"command": "y"}}}', "rename"),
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


NAMES = st.lists(st.sampled_from(["a", "_", ".", "-", "地图", "x" * 40]), max_size=4).map("".join)


@settings(derandomize=True, deadline=None)
@given(NAMES, st.sets(NAMES, max_size=8))
def test_every_tool_gets_its_own_name_that_models_accept(server, tools):
    taken = prefix(server) + "a"
    names = public_names(server, tools, [taken]).values()
    assert len({taken, *names}) == len(tools) + 1
    assert all(re.fullmatch(r"\w{1,64}", name, re.ASCII) for name in names)
    assert all(name.partition("__")[0] + "__" == prefix(server) for name in names)
