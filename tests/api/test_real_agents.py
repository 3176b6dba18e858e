"""The real Codex and Gemini CLI, with a scripted model and a throwaway home folder, after `hook --install`.

CODEX and GEMINI name their commands, from the npm packages @openai/codex and @google/gemini-cli. So that neither can
call out, the tests run only in a network that has nothing but loopback: unshare -n sh -c 'ip link set lo up; pytest …'
"""

import asyncio
import json
import os
import socket

import psutil
import pytest
from aiohttp import web

from tests.support.loopback import hosting
from tests.support.stage import ADMIN

IS_CUT_OFF = [name for _, name in socket.if_nameindex()] == ["lo"]
COMMANDS = {"codex": os.environ.get("CODEX"), "gemini": os.environ.get("GEMINI")}
CODEX_SETTINGS = """
model = "scripted"
model_provider = "script"
check_for_update_on_startup = false
web_search = "disabled"
analytics.enabled = false
feedback.enabled = false
otel.metrics_exporter = "none"
model_providers.script = {{ name = "script", base_url = "{url}/v1", env_key = "MODEL_KEY", wire_api = "responses" }}

[features]
plugins = false
remote_plugin = false
apps = false
daemon_auto_start = false
daemon_updates = false
in_app_updates = false
shell_snapshot = false
"""
GEMINI_SETTINGS = {
    "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
    "privacy": {"usageStatisticsEnabled": False},
    "security": {"auth": {"selectedType": "gemini-api-key"}, "folderTrust": {"enabled": False}},
}


class Model:
    """Asks for one shell command, notes what it is told of it, and ends."""

    def __init__(self, leaves_sandbox):
        self.told = ""
        self._arguments = {"cmd": "touch ran"}
        if leaves_sandbox:
            self._arguments |= {"sandbox_permissions": "require_escalated", "justification": "To write."}

    def routes(self):
        return [web.post("/v1/responses", self._for_codex), web.post("/v1beta/models/{name}", self._for_gemini)]

    async def _for_codex(self, request):
        item = {
            "type": "function_call",
            "call_id": "c",
            "name": "exec_command",
            "arguments": json.dumps(self._arguments),
        }
        if outputs := [each for each in (await request.json())["input"] if "output" in each]:
            self.told = json.dumps(outputs)
            item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "Finished."}]}
        return stream(
            {"type": "response.created", "response": {"id": "r"}},
            {"type": "response.output_item.done", "item": item},
            {"type": "response.completed", "response": {"id": "r"}},
        )

    async def _for_gemini(self, request):
        part = {"functionCall": {"name": "run_shell_command", "args": {"command": "touch ran"}}}
        if "functionResponse" in (last := json.dumps((await request.json())["contents"][-1])):
            self.told = last
            part = {"text": "Finished."}
        return stream({"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]})


def stream(*events):
    text = "".join(f"data: {json.dumps(event)}\n\n" for event in events)
    return web.Response(text=text, content_type="text/event-stream")


def set_up(agent, every_call, home, url):
    """Write the agent's own settings. Returns the arguments with which it asks its user nothing."""
    (home / f".{agent}").mkdir()
    if agent == "gemini":
        (home / ".gemini/settings.json").write_text(json.dumps(GEMINI_SETTINGS))
        return "--model", "scripted", "--yolo", "--prompt", "go"
    (home / ".codex/config.toml").write_text(CODEX_SETTINGS.format(url=url))
    permissions = ["--sandbox", "danger-full-access"] if every_call else ["--approve-for-me"]
    return "exec", "--skip-git-repo-check", *permissions, "--dangerously-bypass-hook-trust", "go"  # The hook is ours.


@pytest.mark.parametrize(("agent", "every_call"), [("codex", True), ("codex", False), ("gemini", False)])
@pytest.mark.parametrize(
    ("what_happens", "told"),
    [("approve", ""), ("deny", "denied by"), ("nothing", "not permitted"), ("no bot", "cannot be reached")],
)
async def test_an_agent_runs_a_command_only_once_it_is_approved(servers, client, agent, every_call, what_happens, told):
    if not (COMMANDS[agent] and IS_CUT_OFF):
        pytest.skip(f"needs {agent.upper()}, and a network with only loopback")
    model = Model(leaves_sandbox=not every_call)
    async with hosting(model.routes()) as url:
        arguments = set_up(agent, every_call, servers.folder, url)
        timeout = "3s" if what_happens == "nothing" else "1m"
        flags = ["--timeout", timeout, *(["--every-call"] if every_call else [])]
        assert (await servers.run("hook", "--install", agent, *flags))[0] == 0
        if what_happens == "no bot":
            await servers.stop()
        environment = {"HOME": str(servers.folder), "PATH": os.environ["PATH"]}
        environment |= {"MODEL_KEY": "none", "GEMINI_API_KEY": "none", "GOOGLE_GEMINI_BASE_URL": url}
        process = await asyncio.create_subprocess_exec(
            COMMANDS[agent], *arguments, env=environment, cwd=servers.folder, stdin=asyncio.subprocess.DEVNULL
        )
        try:
            if what_happens in ("approve", "deny"):
                await servers.press(ADMIN, await servers.card("touch ran"), what_happens)
            await asyncio.wait_for(process.wait(), 90)
        finally:
            if process.returncode is None:
                for each in (*psutil.Process(process.pid).children(recursive=True), process):
                    each.kill()
    assert model.told
    assert told in model.told
    assert (servers.folder / "ran").exists() == (what_happens == "approve")
    await servers.until(lambda: not servers.telegram.card("touch ran", ADMIN), "the card to close")
