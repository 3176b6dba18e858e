"""Requests to Slack, with every failure turned into RetryLater or Refused."""

import contextlib
import logging
import urllib.request
from collections.abc import AsyncIterator, Mapping
from functools import cached_property
from typing import Any

import aiohttp
from slack_sdk.errors import SlackApiError
from slack_sdk.web.async_client import AsyncWebClient
from slack_sdk.web.async_slack_response import AsyncSlackResponse
from yarl import URL

from bot.core.settings.platforms import SlackSettings
from bot.platforms.base import Refused, RetryLater

# Below this level, Slack's libraries log whole payloads: what people wrote, and URLs that grant access.
library_log = logging.getLogger("bot.platforms.slack.library")
library_log.setLevel(logging.WARNING)

_DOMAINS = (".slack.com", ".slack-edge.com", ".slack-files.com", ".slack-gov.com")
_PASSING = {
    "fatal_error",
    "internal_error",
    "org_login_required",
    "rate_limited",
    "ratelimited",
    "request_timeout",
    "service_unavailable",
    "team_added_to_org",
}
_BAD_TOKEN = {
    "account_inactive",
    "invalid_auth",
    "not_allowed_token_type",
    "not_authed",
    "token_expired",
    "token_revoked",
}


class SlackError(Refused):
    """Slack answered with this error code."""

    def __init__(self, code: str) -> None:
        super().__init__(code)
        self.code = code


class TokenRejected(RetryLater):
    """Not a refusal of the message: it can go out once the operator has replaced the token."""

    def __init__(self, code: str) -> None:
        super().__init__()
        self.code = code
        self.args = (code,)  # For the log.


class Api:
    def __init__(self, settings: SlackSettings) -> None:
        self._settings = settings
        self._url = URL(settings.slack_api_url)
        self.authorization = {"Authorization": f"Bearer {settings.slack_bot_token}"}

    @cached_property
    def session(self) -> aiohttp.ClientSession:
        direct = urllib.request.proxy_bypass(self._url.host or "")
        proxy = None if direct else urllib.request.getproxies().get(self._url.scheme)
        return aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(total=30), proxy=proxy)

    @cached_property
    def _client(self) -> AsyncWebClient:
        token, url = self._settings.slack_bot_token, self._settings.slack_api_url
        client = AsyncWebClient(token, url, session=self.session, logger=library_log, retry_handlers=[])
        client.proxy = None  # Its own choice ignores NO_PROXY.
        return client

    async def call(self, method: str, **arguments: Any) -> AsyncSlackResponse:
        arguments = {name: value for name, value in arguments.items() if value is not None}
        # Slack's reading methods take no JSON.
        nested = any(isinstance(value, list) for value in arguments.values())
        return await self._send(method, **{"json" if nested else "data": arguments})

    async def _send(self, method: str, **request: Any) -> AsyncSlackResponse:
        try:
            return await self._client.api_call(method, **request)
        except SlackApiError as error:
            raise _failure(error.response) from None
        # The client raises AttributeError for a reply in plain text, such as a proxy's.
        except (aiohttp.ClientError, TimeoutError, AttributeError) as error:
            raise RetryLater from error

    async def socket_url(self) -> str:
        """Asking for one does not yet take events away from a running bot."""
        # Slack takes this token from the header alone, where the client would put the bot's.
        headers = {"Authorization": f"Bearer {self._settings.slack_app_token}"}
        return str((await self._send("apps.connections.open", headers=headers))["url"])

    @contextlib.asynccontextmanager
    async def request(self, method: str, url: str, **options: Any) -> AsyncIterator[aiohttp.ClientResponse]:
        """A request to an address that came in a payload, which must be Slack's own. Follows no redirect."""
        if not self.is_slack(url):
            raise Refused("the address is not one of Slack's")
        timeout = aiohttp.ClientTimeout(total=120, connect=30, sock_read=30)
        try:
            async with self.session.request(method, url, allow_redirects=False, timeout=timeout, **options) as response:
                if _is_passing(response.status):
                    raise _retry(response.headers)
                if response.status >= 400:
                    raise Refused(f"HTTP {response.status}")
                yield response
        except (aiohttp.ClientError, TimeoutError):
            raise RetryLater from None  # The cause would quote the address, which grants access.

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


def _is_passing(status: int) -> bool:
    return status in (408, 429) or status >= 500


def _retry(headers: Mapping[str, str]) -> RetryLater:
    seconds = headers.get("Retry-After", "")
    return RetryLater(float(seconds) if seconds.isdecimal() else None)


def _failure(response: object) -> Exception:
    if not isinstance(response, AsyncSlackResponse):
        return RetryLater()
    code = response.data.get("error") if isinstance(response.data, dict) else None
    # A reply without a code is not Slack's, but that of something in between.
    if not code or code in _PASSING or _is_passing(response.status_code):
        return _retry(response.headers)
    return TokenRejected(code) if code in _BAD_TOKEN else SlackError(code)
