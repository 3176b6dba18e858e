"""Requests to Slack, with every failure turned into RetryLater or Refused."""

import contextlib
import logging
from collections.abc import AsyncIterator, Mapping
from functools import cached_property
from typing import Any
from urllib.parse import urljoin

import aiohttp
from slack_sdk.errors import SlackApiError
from slack_sdk.web.async_client import AsyncWebClient
from slack_sdk.web.async_slack_response import AsyncSlackResponse
from yarl import URL

from bot.core.proxy import proxy_for
from bot.core.records import Json
from bot.platforms.base import Refused, RetryLater, TooLarge
from bot.platforms.slack.settings import SlackSettings, rejection

log = logging.getLogger(__name__)
# Below this level, Slack's libraries log whole payloads: what people wrote, and URLs that grant access.
library_log = logging.getLogger("bot.platforms.slack.library")
library_log.setLevel(logging.WARNING)

REQUEST_SECONDS, TRANSFER_SECONDS = 30, 120
LARGEST_DOWNLOAD = 20 << 20
_REDIRECTS = 4
_DOMAINS = (".slack.com", ".slack-edge.com", ".slack-files.com", ".slack-gov.com")

_TOKEN_CHECKS = ("auth.test", "apps.connections.open")
"""Whoever calls these reports a rejected token."""
_BAD_TOKEN = (
    *("invalid_auth", "not_allowed_token_type", "not_authed"),
    *("account_inactive", "token_expired", "token_revoked"),
)
_TRANSIENT = (
    *("external_channel_migrating", "fatal_error", "internal_error", "org_login_required", "rate_limited"),
    *("ratelimited", "request_timeout", "service_unavailable", "team_added_to_org", "update_failed"),
)
_FINAL = (
    *("cannot_", "cant_", "edit_window_closed", "file_deleted", "file_type_not_allowed", "file_upload"),
    *("invalid_arg", "invalid_blocks", "invalid_channel", "is_archived", "is_inactive", "block_mismatch"),
    *("messages_tab_disabled", "missing_", "msg_", "no_permission", "no_text", "not_in_channel", "not_visible"),
    *("channel_not_found", "file_not_found", "message_not_found", "thread_not_found", "user_"),
    *("posting_to_channel_denied", "restricted_action", "slack_connect_", "storage_limit_reached"),
    *("not_enabled", "view_too_large"),
)
"""How the codes begin that no second try would change."""


class SlackError(Refused):
    """Slack refuses this request for good."""

    def __init__(self, code: str) -> None:
        super().__init__(code)
        self.code = code


class Unavailable(RetryLater):
    """Slack cannot take this request now. The code is Slack's, or else says what came in place of its reply."""

    def __init__(self, code: str, seconds: float | None = None, *, doubtful: bool = False) -> None:
        super().__init__(seconds, doubtful=doubtful)
        self.code = code
        self.args = (code,)  # For the log.


class TokenRejected(Unavailable):
    """Slack rejects a token. The message can go out once the operator has replaced the token."""


class _WebClient(AsyncWebClient):
    async def api_call(self, api_method: str, **request: Any) -> AsyncSlackResponse:
        try:
            return await super().api_call(api_method, **request)
        except SlackApiError as error:
            failure = _failure(api_method, error.response)
            if isinstance(failure, TokenRejected) and api_method not in _TOKEN_CHECKS:
                log.error(rejection("SLACK_BOT_TOKEN", failure.code))
            raise failure from None
        # The last two are what the client raises for a reply in plain text, such as a proxy's.
        except (aiohttp.ClientError, TimeoutError, AttributeError, UnicodeError) as error:
            raise Unavailable(type(error).__name__) from None


class Api:
    def __init__(self, settings: SlackSettings) -> None:
        self._settings = settings
        self._url = URL(settings.slack_api_url)
        self._proxy = proxy_for(settings.slack_api_url)

    @cached_property
    def session(self) -> aiohttp.ClientSession:
        return aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(total=REQUEST_SECONDS), proxy=self._proxy)

    @cached_property
    def web(self) -> AsyncWebClient:
        """Slack's own client for the Web API."""
        token = self._settings.slack_bot_token
        url = self._settings.slack_api_url
        client = _WebClient(token, url, session=self.session, logger=library_log, retry_handlers=[])
        client.proxy = None  # Its own choice ignores NO_PROXY.
        return client

    async def socket_url(self) -> str:
        """A Socket Mode address. Asking for one does not yet take events away from a running bot."""
        return str((await self.web.apps_connections_open(app_token=self._settings.slack_app_token or ""))["url"])

    async def open_socket(self) -> aiohttp.ClientWebSocketResponse:
        url = await self.socket_url()
        try:
            return await self.session.ws_connect(url, heartbeat=10, timeout=aiohttp.ClientWSTimeout(ws_close=2))
        except (aiohttp.ClientError, TimeoutError) as error:
            raise Unavailable(type(error).__name__) from None

    async def respond(self, url: str, body: Json) -> None:
        """Post through the response URL of a slash command."""
        async with self._request("POST", url, json=body) as response:
            if response.status != 200 or response.content_type == "text/html":
                raise Refused(f"HTTP {response.status}")

    async def upload(self, channel: str, thread: str, name: str, content: bytes) -> None:
        # The SDK's files_upload_v2 takes these same steps, but does not tell an outage from a refusal in the second.
        slot = await self.web.files_getUploadURLExternal(filename=name, length=len(content))
        async with self._request("POST", slot["upload_url"], data=content) as response:
            if response.status != 200:
                raise Unavailable(f"HTTP {response.status}", doubtful=True)
        files = [{"id": slot["file_id"], "title": name}]
        await self.web.files_completeUploadExternal(files=files, channel_id=channel, thread_ts=thread or None)

    async def download(self, url: str) -> bytes:
        authorization = {"Authorization": f"Bearer {self._settings.slack_bot_token}"}
        for _ in range(_REDIRECTS):
            async with self._request("GET", url, headers=authorization) as response:
                if response.status == 200:
                    return await _file_content(response)
                if "Location" not in response.headers:
                    raise Unavailable(f"HTTP {response.status}", doubtful=True)
                url = urljoin(url, response.headers["Location"])
        raise Refused("too many redirects")

    def is_slack(self, address: str) -> bool:
        try:
            url = URL(address)
        except ValueError:
            return False
        configured = (url.scheme, url.host, url.port) == (self._url.scheme, self._url.host, self._url.port)
        return not url.user and (configured or (url.scheme == "https" and f".{url.host}".endswith(_DOMAINS)))

    async def close(self) -> None:
        if "session" in vars(self):
            await self.session.close()

    @contextlib.asynccontextmanager
    async def _request(self, method: str, url: str, **options: Any) -> AsyncIterator[aiohttp.ClientResponse]:
        """A request to an address that came in a payload, which must be Slack's own. Follows no redirect."""
        if not self.is_slack(url):
            raise Refused("the address is not one of Slack's")
        timeout = aiohttp.ClientTimeout(total=TRANSFER_SECONDS, connect=REQUEST_SECONDS, sock_read=REQUEST_SECONDS)
        try:
            async with self.session.request(method, url, allow_redirects=False, timeout=timeout, **options) as response:
                if _is_outage(response.status):
                    raise Unavailable(f"HTTP {response.status}", _retry_after(response.headers))
                yield response
        except (aiohttp.ClientError, TimeoutError) as error:
            raise Unavailable(type(error).__name__) from None  # Its text would quote the address, which grants access.


def check_size(size: int) -> None:
    if size > LARGEST_DOWNLOAD:
        raise TooLarge(f"the file is over {LARGEST_DOWNLOAD >> 20} MB")


async def _file_content(response: aiohttp.ClientResponse) -> bytes:
    # An HTML file that someone shared comes as a download, and so has this header.
    if response.content_type == "text/html" and "Content-Disposition" not in response.headers:
        raise Refused("Slack sent its sign-in page instead of the file: add the files:read scope and reinstall the app")
    content = bytearray()
    async for chunk in response.content.iter_any():
        content += chunk
        check_size(len(content))
    return bytes(content)


def _is_outage(status: int) -> bool:
    return status in (408, 429) or status >= 500


def _retry_after(headers: Mapping[str, str]) -> float | None:
    seconds = headers.get("Retry-After", "")
    return min(float(seconds), 3600) if seconds.isdecimal() else None


def _failure(method: str, response: object) -> Exception:
    if not isinstance(response, AsyncSlackResponse):
        return Unavailable("a reply that is not JSON")
    status = response.status_code
    seconds = _retry_after(response.headers)
    match response.data:
        case {"ok": False, "error": str(code)} if code in _TRANSIENT or _is_outage(status):
            return Unavailable(code, seconds)
        case {"ok": False, "error": str(code)}:
            # An app-level token has no other use than its one scope.
            if code in _BAD_TOKEN or (method, code) == ("apps.connections.open", "missing_scope"):
                return TokenRejected(code)
            return SlackError(code) if code.startswith(_FINAL) else Unavailable(code, seconds, doubtful=True)
    # Not Slack's reply, but that of something in between, which may object to this one request.
    return Unavailable(f"HTTP {status}", seconds, doubtful=status in (400, 413, 414))
