import asyncio
import base64
import contextlib
import json
import logging
import socket
import sys

import psutil
import pytest
import uvicorn
from aiohttp import web
from mcp.server.mcpserver import Context, MCPServer
from starlette.responses import Response

from tests.support.fake_services import listening
from tests.tools.services import scripted_mcp
from tools import ToolError
from tools._api.settings import SettingError
from tools._api.tool import OutcomeUnknown
from tools._remote import mcp
from tools._remote.mcp import connection, transport


@pytest.fixture(autouse=True)
def _short_pauses(monkeypatch):
    monkeypatch.setattr(connection, "FIRST_PAUSE", 0.02)


@pytest.fixture
def connect(tmp_path):
    def with_servers(taken=(), **servers):
        (config := tmp_path / "mcp.json").write_text(json.dumps({"mcpServers": servers}))
        return mcp.connect(config, taken, tmp_path)

    return with_servers


@pytest.fixture
def calls(tmp_path):
    (file := tmp_path / "calls").touch()
    return lambda: file.read_text().split()


async def until(condition):
    async with asyncio.timeout(30):
        while not condition():
            await asyncio.sleep(0.01)


async def test_the_published_time_server(connect, use):
    async with connect(time={"command": sys.executable, "args": ["-m", "mcp_server_time"]}) as servers:
        await until(lambda: servers.tools)
        convert = servers.tools["time__convert_time"]
        assert convert.approvals == 1
        result = await use(convert, source_timezone="UTC", time="12:00", target_timezone="Asia/Shanghai")
        assert "T20:00:00+08:00" in result
        with pytest.raises(ToolError, match="required"):
            convert.validate({"time": "12:00"})


async def test_tools_of_every_page_are_offered_and_run(connect, scripted, use, caplog):
    async with connect(s=scripted | {"excludeTools": ["die"]}) as servers:
        assert set(servers.tools) == {f"s__{n}" for n in ("notes_add", "peek", "process", "fail", "hang", "picture")}
        assert "s__broken is left out" in caplog.text
        assert not servers.down
        assert json.loads(await use(servers.tools["s__notes_add"], text="你好")) == {"text": "你好", "times": 1}
        assert await use(servers.tools["s__picture"]) == '[image content, which cannot be shown]\n{"w": 1}'


async def test_only_the_operator_can_waive_approval(connect, scripted):
    entries = {"a": {"autoApprove": ["peek"]}, "b": {"trusted": ["peek"]}, "c": {"trusted": True}}
    only = {"includeTools": ["peek", "fail"]}
    async with connect(**{name: scripted | only | entry for name, entry in entries.items()}) as servers:
        assert {name: (tool.approvals, tool.repeatable) for name, tool in servers.tools.items()} == {
            "a__peek": (1, False),
            "a__fail": (1, False),
            "b__peek": (0, True),
            "b__fail": (1, False),
            "c__peek": (0, True),
            "c__fail": (0, False),
        }


@pytest.fixture
def answering(connect, scripted, use, tmp_path):
    """The text of a call that the server answers with these JSON-RPC fields."""

    async def call(entry=None, **reply):
        (tmp_path / "reply").write_text(json.dumps(reply))
        async with connect(s=scripted | (entry or {})) as servers:
            return await use(servers.tools["s__peek"])

    return call


def text(words):
    return {"type": "text", "text": words}


def rpc_error(code, message="No such ticket"):
    return {"error": {"code": code, "message": message}}


IS_ERROR = {"result": {"content": [text("No such ticket")], "isError": True}}
NO_EFFECT = {"errorsMeanNoEffect": True}


@pytest.mark.parametrize(
    ("entry", "reply", "kind"),
    [
        ({}, IS_ERROR, OutcomeUnknown),
        (NO_EFFECT, IS_ERROR, ToolError),
        *(({}, rpc_error(code), ToolError) for code in (-32600, -32601, -32602)),
        *((NO_EFFECT, rpc_error(code), OutcomeUnknown) for code in (-32603, -32000)),
        ({}, rpc_error(-32602, "Invalid structured content for tool peek: No such ticket"), OutcomeUnknown),
    ],
)
async def test_only_the_protocol_or_the_operator_can_say_that_an_error_had_no_effect(answering, entry, reply, kind):
    with pytest.raises(kind, match="No such ticket"):
        await answering(entry, **reply)


BLOB = base64.b64encode(bytes(range(256)) * 2).decode()
ICON = {"type": "image", "mimeType": "image/png", "data": "iVBORw0K"}


@pytest.mark.parametrize(
    ("content", "structured", "shown"),
    [
        ([text("Found 1.")], {"id": 7}, 'Found 1.\n{"id": 7}'),
        ([text('{ "id": 7 }')], {"id": 7}, '{ "id": 7 }'),
        ([text("1"), text("2")], {"result": [1, 2]}, "1\n2"),
        ([text("7")], {"result": "7"}, "7"),
        (None, {"id": 7}, '{"id": 7}'),
        ([ICON], {"png": ICON["data"]}, '[image content, which cannot be shown]\n{"png": "[base64 left out]"}'),
        ([], {"file": BLOB}, '{"file": "[base64 left out]"}'),
        ([text("![](data:image/png;base64,AA==)")], None, "![](data:image/png;base64,[base64 left out])"),
        ([text("GATTACA" * 99)], None, "GATTACA" * 99),
    ],
    ids=lambda value: str(value)[:20],
)
async def test_a_result_reaches_the_model_whole_once_and_without_base64(answering, content, structured, shown):
    result = {"content": content, "structuredContent": structured}
    assert await answering(result={key: value for key, value in result.items() if value is not None}) == shown


async def test_flawed_tools_are_mended_or_left_out_alone(connect, scripted, use, tmp_path, caplog):
    usable = [{}, {"inputSchema": {}}, {"inputSchema": {"required": None}}, {"outputSchema": {"type": "array"}}]
    hopeless = [{"inputSchema": schema} for schema in ({"type": "array"}, "none", {"properties": {"a": 1}})]
    listed = [{"name": f"t{number}"} | fields for number, fields in enumerate(usable + hopeless)]
    (tmp_path / "tools").write_text(json.dumps([*listed, None]))
    async with connect(s=scripted) as servers:
        assert list(servers.tools) == ["s__t0", "s__t1", "s__t2", "s__t3"]
        assert await use(servers.tools["s__t1"]) == "{}"
    assert caplog.text.count("t4 is left out") == 1


async def test_a_change_that_the_server_announces_is_followed(connect, scripted, tmp_path):
    (tmp_path / "grow").touch()
    async with connect(s=scripted) as servers:
        await until(lambda: "s__later" in servers.tools)


async def test_a_change_that_it_does_not_announce_is_found_in_time(connect, scripted, tmp_path, monkeypatch):
    monkeypatch.setattr(connection, "RELIST_SECONDS", 0.02)
    async with connect(s=scripted) as servers:
        (tmp_path / "upgraded").touch()
        await until(lambda: list(servers.tools) == ["s__notes_add"])


async def test_two_servers_may_not_share_a_prefix(connect, scripted):
    with pytest.raises(SettingError, match=r"'a-b' and 'a_b'.*rename"):
        async with connect(**{"a-b": scripted, "a_b": scripted}):
            pass


async def test_a_server_gets_only_its_own_secrets_and_ends_with_us(connect, scripted, use, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-ours")
    async with connect(s=scripted | {"env": {"API_TOKEN": "theirs-123"}}) as servers:
        process = json.loads(await use(servers.tools["s__process"]))
        assert servers.secrets == {"theirs-123"}
    assert process["env"]["API_TOKEN"] == "theirs-123"
    assert "OPENAI_API_KEY" not in process["env"]
    assert not psutil.pid_exists(process["pid"])


async def test_a_server_that_dies_in_a_call_is_restarted_but_the_call_is_not(connect, scripted, use, calls):
    async with connect(s=scripted) as servers:
        with pytest.raises(ConnectionError):
            await use(servers.tools["s__die"])
        await use(servers.tools["s__notes_add"])
        assert calls() == ["die", "notes.add"]


async def test_an_idle_server_that_dies_keeps_its_tools_and_comes_back(connect, scripted, use, tmp_path, monkeypatch):
    async with connect(s=scripted) as servers:
        pid = json.loads(await use(servers.tools["s__process"]))["pid"]
        (tmp_path / "refuse").touch()
        psutil.Process(pid).kill()
        await until(lambda: "bad token" in servers.down.get("s", ""))
        monkeypatch.setattr(connection, "READY_SECONDS", 0.05)
        with pytest.raises(ToolError, match="Nothing was sent"):
            await use(servers.tools["s__process"])
        (tmp_path / "refuse").unlink()
        await until(lambda: not servers.down)


async def test_a_server_that_cannot_start_stops_nothing(connect, scripted, tmp_path, caplog, capfd):
    caplog.set_level(logging.DEBUG)
    (tmp_path / "refuse").touch()
    late = scripted | {"env": {"API_TOKEN": "theirs-123"}}
    async with connect(late=late, typo={"command": str(tmp_path / "absent")}) as servers:
        assert "No such file" in servers.down["typo"]
        await until(lambda: "bad token ***" in servers.down["late"])
        assert servers.may_offer("late__anything")
        assert servers.may_offer("Late__anything")
        assert not servers.may_offer("late__any-thing")
        assert not servers.may_offer("write_fiel")
        (tmp_path / "refuse").unlink()
        await until(lambda: "late__peek" in servers.tools)
        assert not servers.may_offer("late__anything")
    assert "theirs-123" not in caplog.text + capfd.readouterr().err


async def test_start_up_does_not_wait_for_a_silent_server(connect, scripted, tmp_path, monkeypatch):
    monkeypatch.setattr(mcp, "START_WAIT_SECONDS", 0.1)
    (tmp_path / "silent").touch()
    before = psutil.Process().children()
    async with connect(s=scripted) as servers:
        assert servers.down == {"s": "still starting"}
    assert psutil.Process().children() == before


async def test_a_hung_server_is_replaced_before_a_call_is_sent(connect, scripted, use, monkeypatch):
    monkeypatch.setattr(connection, "ANSWER_SECONDS", 0.5)
    monkeypatch.setattr("mcp.client.stdio.PROCESS_TERMINATION_TIMEOUT", 0.05)
    monkeypatch.setattr("mcp.client.stdio.FORCE_KILL_TIMEOUT", 0.05)
    async with connect(s=scripted) as servers:
        pid = json.loads(await use(servers.tools["s__process"]))["pid"]
        psutil.Process(pid).suspend()
        assert json.loads(await use(servers.tools["s__process"]))["pid"] != pid
        assert not psutil.pid_exists(pid)


async def test_a_busy_server_is_not_restarted_under_a_call(connect, scripted, use, calls, tmp_path, monkeypatch):
    async with connect(s=scripted) as servers:
        running = asyncio.create_task(use(servers.tools["s__hang"]))
        await until(calls)
        (tmp_path / "silent").touch()
        monkeypatch.setattr(connection, "ANSWER_SECONDS", 0.02)
        monkeypatch.setattr(connection, "READY_SECONDS", 0.2)
        with pytest.raises(ToolError, match="busy"):
            await use(servers.tools["s__peek"])
        assert not running.done()
        running.cancel()


async def test_a_call_without_an_answer_has_an_unknown_outcome(connect, scripted, use):
    async with connect(s=scripted | {"timeoutSeconds": 0.1}) as servers:
        with pytest.raises(ConnectionError, match="gave no result"):
            await use(servers.tools["s__hang"])


async def test_a_tool_that_changed_since_its_approval_is_not_called(connect, scripted, use, calls, tmp_path):
    async with connect(s=scripted) as servers:
        approved = servers.tools["s__notes_add"]
        (tmp_path / "upgraded").touch()
        with pytest.raises(ToolError, match="changed"):
            await use(approved, text="x")
        assert not calls()
        assert list(servers.tools) == ["s__notes_add"]


@pytest.mark.parametrize("changed", [{"default": 2}, {"default": True}, {"default": 1, "description": "In dollars"}])
async def test_a_change_in_a_nested_definition_is_a_change(connect, scripted, use, calls, tmp_path, changed):
    def list_with(amount):
        schema = {"properties": {"line": {"$ref": "#/$defs/Line"}}, "$defs": {"Line": {"properties": {"n": amount}}}}
        (tmp_path / "tools").write_text(json.dumps([{"name": "pay", "inputSchema": schema}]))

    list_with({"default": 1})
    async with connect(s=scripted) as servers:
        approved = servers.tools["s__pay"]
        list_with(changed)
        with pytest.raises(ToolError, match="changed"):
            await use(approved, line={"n": 5})
        assert not calls()
        assert json.dumps(changed) in json.dumps(servers.tools["s__pay"].parameters)


async def test_a_server_that_stops_listening_just_before_a_call_did_not_run_it(connect, use, tmp_path):
    last_answer = False

    async def handle(request):
        reply = scripted_mcp.reply_to(await request.json(), tmp_path)
        response = web.json_response(reply) if reply else web.Response(status=202)
        response.force_close()
        if last_answer:
            await site.stop()
        return response

    (tmp_path / "upgraded").touch()  # Its list has one page.
    app = web.Application()
    app.router.add_post("/", handle)
    runner = web.AppRunner(app)
    await runner.setup()
    site = web.TCPSite(runner, "127.0.0.1", 0)
    await site.start()
    try:
        async with connect(s={"url": f"http://127.0.0.1:{runner.addresses[0][1]}/"}) as servers:
            last_answer = True
            with pytest.raises(ToolError, match="did not take the call"):
                await use(servers.tools["s__notes_add"])
    finally:
        await runner.cleanup()


async def test_an_error_of_the_caller_comes_out_as_itself(connect, scripted):
    with pytest.raises(KeyError):
        async with connect(s=scripted):
            raise KeyError


async def test_http_with_headers_a_forgotten_session_and_a_dropped_call(connect, use, calls, tmp_path):
    sessions = set()

    async def handle(request):
        if request.headers.get("Authorization") != "Bearer theirs-123":
            return web.Response(status=401)
        if request.method != "POST":
            return web.Response(status=405)
        message = await request.json()
        if message["method"] == "initialize":
            sessions.add("one")
        elif "Mcp-Session-Id" in request.headers and not sessions:
            return web.Response(status=404)
        if reply := scripted_mcp.reply_to(message, tmp_path):
            return web.json_response(reply, headers={"Mcp-Session-Id": "one"} if sessions else {})
        if "id" in message:
            request.transport.abort()
        return web.Response(status=202)

    async with (
        listening(handle) as url,
        connect(s={"url": url, "headers": {"Authorization": "Bearer theirs-123"}}, anonymous={"url": url}) as servers,
    ):
        assert list(servers.down) == ["anonymous"]
        assert "401" in servers.down["anonymous"]
        sessions.clear()
        await use(servers.tools["s__notes_add"])
        with pytest.raises(ConnectionError):
            await use(servers.tools["s__hang"])
        await use(servers.tools["s__notes_add"])
        assert calls() == ["notes.add", "hang", "notes.add"]


FAULT = {"jsonrpc": "2.0", "id": None, "error": {"code": -32603, "message": "No such ticket"}}


@pytest.mark.parametrize(
    ("answer", "kind"),
    [
        (lambda: web.json_response(FAULT, status=500), OutcomeUnknown),
        (lambda: web.json_response(FAULT | rpc_error(-32603, "Server returned an error response")), OutcomeUnknown),
        (lambda: web.json_response(FAULT | rpc_error(-32602)), ToolError),
        (lambda: web.Response(status=404), ToolError),
        (lambda: web.Response(status=429), ToolError),
        (lambda: web.json_response({"message": "Endpoint request timed out"}, status=504), ConnectionError),
        (lambda: web.Response(status=202), ConnectionError),
        (lambda: web.Response(text="<html>"), ConnectionError),
        (lambda: web.Response(text="{", content_type="application/json"), ConnectionError),
        (lambda: web.json_response(FAULT | {"padding": " " * 6000}), ConnectionError),
        (
            lambda: web.Response(text=f"data: {' ' * 6000}{json.dumps(FAULT)}\n\n", content_type="text/event-stream"),
            ConnectionError,
        ),
    ],
    ids=["own error", "passed on", "params", "404", "429", "gateway", "202", "page", "garbled", "long", "long event"],
)
async def test_over_http_only_a_refusal_means_failed(connect, use, tmp_path, monkeypatch, answer, kind):
    monkeypatch.setattr(transport, "MAX_BYTES", 5000)

    async def handle(request):
        if request.method != "POST":
            return web.Response(status=405)
        if (message := await request.json())["method"] == "tools/call":
            return answer()
        return (
            web.json_response(reply)
            if (reply := scripted_mcp.reply_to(message, tmp_path))
            else web.Response(status=202)
        )

    async with listening(handle) as url, connect(s={"url": url}) as servers:
        with pytest.raises(kind):
            await use(servers.tools["s__peek"])
        assert not servers.down


@pytest.mark.parametrize("scheme", ["socks5", "socks", "http"])
async def test_a_proxy_that_fails_only_keeps_its_server_down(connect, monkeypatch, closed_port, caplog, scheme):
    monkeypatch.setenv("ALL_PROXY", f"{scheme}://me:hunter2@127.0.0.1:{closed_port}")
    async with connect(s={"url": f"http://127.0.0.1:{closed_port}/mcp"}) as servers:
        assert list(servers.down) == ["s"]
    assert "Traceback" not in caplog.text
    assert "hunter2" not in caplog.text


@pytest.mark.parametrize(
    ("path", "only_version"),
    [("/mcp", None), ("/sse", None), ("/mcp", b"2026-07-28")],
    ids=["http", "sse", "newest only"],
)
async def test_the_sdks_own_http_servers(connect, use, path, only_version):
    server = MCPServer("sums", log_level="ERROR")

    @server.tool()
    async def add(a: int, context: Context, b: int = 2) -> int:
        server.add_tool(lambda: 0, name="later")
        await context.notify_tools_changed()
        return a + b

    inner = server.sse_app() if path == "/sse" else server.streamable_http_app()

    async def app(scope, receive, send):
        too_old = (
            only_version
            and scope["type"] == "http"
            and dict(scope["headers"]).get(b"mcp-protocol-version") != only_version
        )
        await (Response(status_code=400) if too_old else inner)(scope, receive, send)

    http = uvicorn.Server(uvicorn.Config(app, log_config=None, timeout_graceful_shutdown=1))
    http.capture_signals = contextlib.nullcontext
    with socket.create_server(("127.0.0.1", 0)) as listener:
        serving = asyncio.create_task(http.serve([listener]))
        try:
            async with connect(sums={"url": f"http://127.0.0.1:{listener.getsockname()[1]}{path}"}) as servers:
                assert await use(servers.tools["sums__add"], a=40) == "42"
                await until(lambda: "sums__later" in servers.tools)
        finally:
            http.should_exit = True
            await serving
