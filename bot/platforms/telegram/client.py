"""python-telegram-bot's `Bot` on aiohttp, and what its errors mean to us."""

import contextlib
import json
import logging
import re
import warnings
from collections.abc import Iterator
from datetime import timedelta
from http import HTTPStatus
from typing import Any

import aiohttp
from telegram import Bot
from telegram.error import BadRequest, ChatMigrated, Forbidden, InvalidToken, NetworkError, RetryAfter, TelegramError
from telegram.request import BaseRequest, RequestData

from bot.core.proxy import proxy_for
from bot.core.records import Json
from bot.platforms.base import Refused, RetryLater, TooLarge
from bot.platforms.telegram.settings import TelegramSettings

log = logging.getLogger(__name__)

REJECTED_TOKEN = (
    "TELEGRAM_BOT_TOKEN: Telegram rejected it. Copy it again from @BotFather, and check TELEGRAM_API_URL if you set it"
)
READ_SECONDS = 30.0
TRANSFER_SECONDS = 300.0

_TRANSIENT_STATUSES = (401, 404, 407, 408, 429)
"""Statuses that are about the way to Telegram, and not about the request itself."""
_REFUSAL = re.compile(rb'{\s*"ok":\s*false')
_FINAL = re.compile(
    "can't|closed|deactivated|deleted|empty|entit|forbidden|invalid"
    "|not found|not modified|private|restricted|rights|too[ _]"
)
"""Words of a 400 that another try cannot mend. The server also gives that status to errors that it does not know."""


class UnknownError(NetworkError):
    """Telegram or a proxy turned this request away, for a reason that may or may not pass."""


def make_bot(settings: TelegramSettings) -> Bot:
    """A client of the Bot API, made without I/O. Close it with `bot.request.shutdown()`."""
    # At debug level the library logs the token and every message.
    logging.getLogger("telegram.Bot").setLevel(logging.INFO)
    # Replies that hold people's messages are taken as plain JSON: the library fails on a field that it cannot parse.
    warnings.filterwarnings("ignore", "Please use 'Bot[.].*do_api_request")
    warnings.filterwarnings("ignore", ".*attribute `retry_after`")  # `seconds_to_wait` takes both of its types.
    root = settings.telegram_api_url
    request = AiohttpRequest(settings)
    return Bot(settings.telegram_bot_token, f"{root}/bot", f"{root}/file/bot", request, get_updates_request=request)


class AiohttpRequest(BaseRequest):
    """A transport that costs a fraction of the default one's CPU, and keeps the token out of every error."""

    def __init__(self, settings: TelegramSettings) -> None:
        self._proxy = proxy_for(settings.telegram_api_url)
        self._secret = settings.telegram_bot_token.partition(":")[2]
        self._session: aiohttp.ClientSession | None = None
        self._got_through = False
        """Whether a request got through since the last that was turned away. If none did, that is an outage."""

    @property
    def read_timeout(self) -> float:
        return READ_SECONDS

    async def initialize(self) -> None:
        """The session opens on first use."""

    async def shutdown(self) -> None:
        if self._session:
            await self._session.close()

    async def do_request(
        self, url: str, method: str, request_data: RequestData | None = None, *_: Any, **timeouts: Any
    ) -> tuple[int, bytes]:
        self._session = self._session or self._open()
        try:
            async with self._session.request(method, url, **_body(request_data)) as response:
                status, payload = response.status, await response.read()
        except (aiohttp.ClientError, TimeoutError) as error:
            raise NetworkError(self._explain(error)) from None
        if status == HTTPStatus.OK and method == "POST" and _REFUSAL.match(payload):  # A relay has lost the status.
            status = _bot_api_reply(payload).get("error_code", HTTPStatus.BAD_GATEWAY)
        if status < HTTPStatus.MULTIPLE_CHOICES:
            self._got_through = True
            return status, payload
        if status == HTTPStatus.REQUEST_ENTITY_TOO_LARGE:
            raise BadRequest("The request is too big")
        # The library goes by the status alone, and would take a proxy's page for a bad token or a blocked bot.
        reason = _bot_api_reply(payload).get("description")
        if reason and status in (400, 401, 403, 409, 429):
            return status, payload.replace(self._secret.encode(), b"...")
        if reason and status == HTTPStatus.NOT_FOUND and method == "GET":
            raise BadRequest("File not found. A Bot API server of your own serves none: share its folder with the bot")
        is_transient = status not in range(400, 500) or status in _TRANSIENT_STATUSES or not self._got_through
        self._got_through = False
        reason = str(reason or "not from a Bot API server").replace(self._secret, "…")
        raise (NetworkError if is_transient else UnknownError)(f"Status {status}, {reason}")

    @staticmethod
    def parse_json_payload(payload: bytes) -> Json:
        if (reply := _bot_api_reply(payload)).keys() & {"result", "description"}:
            return reply
        raise NetworkError("The reply is not from a Bot API server")

    def _explain(self, error: Exception) -> str:
        return re.sub(r"//\S*@", "//", f"{type(error).__name__}: {error}".replace(self._secret, "…"))

    def _open(self) -> aiohttp.ClientSession:
        return aiohttp.ClientSession(
            proxy=self._proxy,
            timeout=aiohttp.ClientTimeout(total=TRANSFER_SECONDS, sock_connect=10, sock_read=READ_SECONDS),
            cookie_jar=aiohttp.DummyCookieJar(),
        )


def _bot_api_reply(payload: bytes) -> Json:
    """The payload as a reply of the Bot API, or {} if it is anything else."""
    with contextlib.suppress(ValueError):
        if isinstance(reply := json.loads(payload), dict) and "ok" in reply:
            return reply
    return {}


def _body(data: RequestData | None) -> dict[str, Any]:
    if data is None:
        return {}
    if not data.contains_files:
        return {"json": data.parameters}
    form = aiohttp.FormData(data.json_parameters, quote_fields=False)
    for field, (name, content, content_type) in data.multipart_data.items():
        form.add_field(field, content, filename=name, content_type=content_type)
    return {"data": form}


def seconds_to_wait(error: Exception) -> float | None:
    if not isinstance(error, RetryAfter):
        return None
    wait = error.retry_after
    return wait.total_seconds() if isinstance(wait, timedelta) else wait


@contextlib.contextmanager
def platform_errors(harmless: str = "", *, has_fallback: bool = False) -> Iterator[None]:
    """Raise only RetryLater or Refused, and nothing for a refusal that has the words `harmless`.

    Where the caller has a fallback, such as sending the text without its markup, an unknown 400 is a refusal too.
    """
    try:
        yield
    except (BadRequest, Forbidden, ChatMigrated) as error:
        reason = error.message.lower()
        if isinstance(error, BadRequest) and not (has_fallback or _FINAL.search(reason)):
            raise RetryLater(doubtful=True) from error
        if not (harmless and harmless in reason):
            raise (TooLarge if "is too big" in reason else Refused)(error.message) from None
    except TelegramError as error:
        if isinstance(error, InvalidToken):  # What waits to be sent is still good once the token is replaced.
            log.error(REJECTED_TOKEN)
        raise RetryLater(seconds_to_wait(error), doubtful=isinstance(error, UnknownError)) from error
