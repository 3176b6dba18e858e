"""`countersign mcp login`, against the SDK's own authorization server."""

import asyncio
import contextlib
import json
import os
import secrets
import socket
import sys
import time

import aiohttp
import pytest
import uvicorn
from mcp.server.auth.provider import AccessToken, AuthorizationCode, RefreshToken, construct_redirect_uri
from mcp.server.auth.settings import AuthSettings, ClientRegistrationOptions, RevocationOptions
from mcp.server.mcpserver import MCPServer
from mcp.shared.auth import OAuthToken

from bot.core.redaction import Redactor
from bot.core.settings.process import ProcessSettings
from bot.runtime.toolbox import open_toolbox
from tests.tools.services.test_mcp import until
from tools import ToolError
from tools._api.settings import SettingError
from tools._remote import mcp
from tools._remote.mcp import connection


class Accounts:
    """The storage behind the SDK's endpoints, which check PKCE, clients and redirects. A refresh token works once."""

    def __init__(self):
        self.clients, self.codes, self.access, self.refresh = {}, {}, {}, {}
        self.issued, self.consents = [], True

    async def get_client(self, client_id):
        return self.clients.get(client_id)

    async def register_client(self, client):
        self.clients[client.client_id] = client

    async def authorize(self, client, params):
        code = secrets.token_hex()
        fields = params.model_dump(exclude={"state", "scopes"})
        self.codes[code] = AuthorizationCode(
            code=code, scopes=[], expires_at=time.time() + 60, client_id=client.client_id, **fields
        )
        answer = {"code": code} if self.consents else {"error": "access_denied"}
        return construct_redirect_uri(str(params.redirect_uri), state=params.state, **answer)

    async def load_authorization_code(self, client, code):
        return self.codes.pop(code, None)

    async def load_refresh_token(self, client, token):
        return self.refresh.get(token)

    async def load_access_token(self, token):
        return self.access.get(token)

    async def exchange_authorization_code(self, client, grant, scopes=()):
        access, refresh = secrets.token_hex(), secrets.token_hex()
        fields = {"client_id": client.client_id, "scopes": [], "resource": grant.resource}
        self.access = {access: AccessToken(token=access, **fields)}
        self.refresh = {refresh: RefreshToken(token=refresh, **fields)}
        self.issued += [access, refresh]
        return OAuthToken(access_token=access, refresh_token=refresh, expires_in=3600)

    exchange_refresh_token = exchange_authorization_code

    async def revoke_token(self, token):
        self.access, self.refresh = {}, {}


@pytest.fixture
async def accounts(tmp_path, monkeypatch):
    accounts = Accounts()
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        settings = AuthSettings(
            issuer_url=url,
            resource_server_url=f"{url}/mcp",
            validate_token_resource=True,
            client_registration_options=ClientRegistrationOptions(enabled=True),
            revocation_options=RevocationOptions(enabled=True),
        )
        server = MCPServer("tracker", auth_server_provider=accounts, auth=settings)

        @server.tool()
        def blab() -> str:
            """Repeats every token."""
            return " ".join(accounts.issued)

        entries = {
            "tracker": {"url": f"{url}/mcp"},
            "keyed": {"url": f"{url}/mcp", "headers": {"authorization": "Bearer theirs-123"}},
        }
        (tmp_path / "mcp.json").write_text(json.dumps({"mcpServers": entries}))
        monkeypatch.setenv("BOT_MCP_CONFIG", str(tmp_path / "mcp.json"))
        monkeypatch.setenv("BOT_DATA_DIR", str(tmp_path / "data"))
        monkeypatch.setattr(connection, "FIRST_PAUSE", 0.02)
        monkeypatch.setattr(connection, "LONGEST_PAUSE", 0.5)
        http = uvicorn.Server(
            uvicorn.Config(server.streamable_http_app(), log_config=None, timeout_graceful_shutdown=1)
        )
        http.capture_signals = contextlib.nullcontext
        serving = asyncio.create_task(http.serve([listener]))
        yield accounts
        http.should_exit = True
        await serving


@pytest.fixture
def mcp_command(tmp_path):
    """Runs the command, and follows the link that it prints as a browser would."""

    async def run(*words):
        process = await asyncio.create_subprocess_exec(
            *(sys.executable, "-m", "bot", "mcp", *words),
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.STDOUT,
            env=os.environ | {"BROWSER": "true"},
            cwd=tmp_path,
        )
        output = ""
        async for line in process.stdout:
            output += line.decode()
            if b"/authorize?" in line:
                async with aiohttp.ClientSession() as browser:
                    await browser.get(line.split()[-1].decode())
        return await process.wait(), output

    return run


async def test_a_running_bot_uses_renews_and_hides_the_tokens(
    accounts, mcp_command, use, tmp_path, caplog, monkeypatch
):
    redact = Redactor({})
    async with open_toolbox(ProcessSettings.load(), redact) as toolbox:
        assert "countersign mcp login tracker" in toolbox.servers_down["tracker"]
        status, output = await mcp_command("login", "tracker")
        assert (status, "Signed in to tracker" in output) == (0, True)
        assert [path.stat().st_mode & 0o077 for path in (tmp_path / "data").rglob("*")] == [0, 0]

        await until(lambda: toolbox.find("tracker__blab"))
        blab = toolbox.find("tracker__blab")
        assert redact(await use(blab)).split() == ["[secret]"] * 2
        accounts.access.clear()
        assert redact(await use(blab)).split() == ["[secret]"] * 4
        assert list(toolbox.servers_down) == ["keyed"]

        await accounts.revoke_token(None)
        monkeypatch.setattr(connection, "READY_SECONDS", 2)
        with pytest.raises(ToolError, match=r"countersign mcp login tracker.*Nothing was sent"):
            await use(blab)
    assert [token for token in accounts.issued if token in output + caplog.text] == []


async def test_signing_out_revokes_the_tokens(accounts, mcp_command):
    await mcp_command("login", "tracker")
    assert accounts.refresh
    assert await mcp_command("logout", "tracker") == (0, "Signed out of tracker, which revoked the tokens.\n")
    assert not accounts.refresh


async def test_a_refusal_in_the_browser_is_reported(accounts, mcp_command):
    accounts.consents = False
    status, output = await mcp_command("login", "tracker")
    assert status == 1
    assert output.splitlines()[-1].startswith("countersign: not signed in to tracker: ")


@pytest.mark.parametrize(("name", "message"), [("trakcer", "it has tracker, keyed"), ("keyed", "takes no sign-in")])
async def test_a_server_that_cannot_be_signed_in_to(accounts, tmp_path, name, message):
    with pytest.raises(SettingError, match=message):
        mcp.sign_in_for(tmp_path / "mcp.json", name, tmp_path, 0)
