"""python-telegram-bot's `Bot` on aiohttp, and what its errors mean to us."""

import contextlib
import json
import logging
import urllib.request
import warnings
from collections.abc import Iterator
from datetime import timedelta
from http import HTTPStatus
from typing import Any
from urllib.parse import urlsplit

import aiohttp
from telegram import Bot
from telegram.error import BadRequest, ChatMigrated, Forbidden, InvalidToken, NetworkError, RetryAfter, TelegramError
from telegram.request import BaseRequest, RequestData

from bot.core.records import Json
from bot.core.settings.platforms import TelegramSettings
from bot.platforms.base import Refused, RetryLater, TooLarge

log = logging.getLogger(__name__)

REJECTED_TOKEN = (
    "TELEGRAM_BOT_TOKEN: Telegram rejected it. Copy it again from @BotFather, and check TELEGRAM_API_URL if you set it"
)
READ_SECONDS = 30.0
TRANSFER_SECONDS = 300.0


def make_bot(settings: TelegramSettings) -> Bot:
    """Does no I/O. Close it with `bot.request.shutdown()`."""
    # At debug level the library logs the token and every message.
    logging.getLogger("telegram.Bot").setLevel(logging.INFO)
    # Polling asks for plain JSON on purpose: see `inbound.py`.
    warnings.filterwarnings("ignore", "Please use 'Bot.getUpdates'")
    warnings.filterwarnings("ignore", ".*attribute `retry_after`")  # `seconds_to_wait` takes both of its types.
    root, request = settings.telegram_api_url, AiohttpRequest(settings)
    return Bot(settings.telegram_bot_token, f"{root}/bot", f"{root}/file/bot", request, get_updates_request=request)


class AiohttpRequest(BaseRequest):
    """Costs a fraction of the default transport's CPU, and keeps the token out of every error."""

    def __init__(self, settings: TelegramSettings) -> None:
        self._server = urlsplit(settings.telegram_api_url)
        self._secret = settings.telegram_bot_token.partition(":")[2]
        self._session: aiohttp.ClientSession | None = None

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
            raise NetworkError(f"{type(error).__name__}: {error}".replace(self._secret, "…")) from None
        if status < HTTPStatus.MULTIPLE_CHOICES:
            return status, payload
        # The library would take these for a passing fault and for a bad token.
        if status == HTTPStatus.REQUEST_ENTITY_TOO_LARGE:
            raise BadRequest("The request is too big")
        if status == HTTPStatus.NOT_FOUND and method == "GET":
            raise BadRequest("The file is gone")
        # A proxy's error page is long, and may repeat the URL.
        return status, payload.replace(self._secret.encode(), b"...") if payload.startswith(b"{") else b"{}"

    @staticmethod
    def parse_json_payload(payload: bytes) -> Json:
        with contextlib.suppress(ValueError):
            if isinstance(reply := json.loads(payload), dict) and reply.keys() & {"result", "description"}:
                return reply
        raise NetworkError("The reply is not from a Bot API server")

    def _open(self) -> aiohttp.ClientSession:
        # aiohttp's own `trust_env` looks the proxy up again, in a thread, for every request.
        direct = urllib.request.proxy_bypass(self._server.netloc)
        return aiohttp.ClientSession(
            proxy=None if direct else urllib.request.getproxies().get(self._server.scheme),
            timeout=aiohttp.ClientTimeout(total=TRANSFER_SECONDS, sock_connect=10, sock_read=READ_SECONDS),
            cookie_jar=aiohttp.DummyCookieJar(),
        )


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
def platform_errors(harmless: str = "") -> Iterator[None]:
    """Raise only RetryLater or Refused, and nothing for a refusal that has the words `harmless`."""
    try:
        yield
    except (BadRequest, Forbidden, ChatMigrated) as error:
        reason = error.message.lower()
        if not (harmless and harmless in reason):
            raise (TooLarge if "is too big" in reason else Refused)(error.message) from None
    except TelegramError as error:
        if isinstance(error, InvalidToken):  # What waits to be sent is still good once the token is replaced.
            log.error(REJECTED_TOKEN)
        raise RetryLater(seconds_to_wait(error)) from error
