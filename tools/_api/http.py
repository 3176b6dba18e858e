"""Asking a data service for JSON."""

import io
import json
import re
from collections.abc import AsyncIterable, Mapping
from typing import IO, TypeVar
from urllib.parse import urlsplit

from pydantic import BaseModel, ConfigDict, ValidationError

from tools._api.tool import ToolError

MAX_BYTES = 4_000_000
SECONDS = 12


class Reply(BaseModel):
    """The fields that we use of what a service sends."""

    model_config = ConfigDict(defer_build=True, allow_inf_nan=False)


R = TypeVar("R", bound=Reply)


async def get(service: str, url: str, query: Mapping[str, str | float], shape: type[R]) -> R:
    """The service's answer to a GET. Raises ConnectionError if another try may help, and otherwise ToolError."""
    import aiohttp

    check_proxy(url)
    try:
        async with (
            aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(total=SECONDS), trust_env=True) as session,
            session.get(url, params=query, headers={"User-Agent": "countersign-bot"}) as response,
        ):
            status = response.status
            body = await read(response.content.iter_any())
    except OverflowError as error:
        raise ToolError(f"{service} sent {error}.") from None
    except (aiohttp.ClientError, TimeoutError) as error:
        # The error's own text can quote the URL, and so the key in it.
        raise ConnectionError(f"{service} did not answer ({type(error).__name__}).") from None
    if status == 429 or status >= 500:
        raise ConnectionError(f"{service} is unavailable (HTTP {status}). {_reason(body)}".strip())
    if status != 200:
        raise ToolError(f"{service} refused the request (HTTP {status}). {_reason(body)}".strip())
    try:
        return shape.model_validate_json(body)
    except ValidationError:
        raise ToolError(f"{service} sent an answer that cannot be read.") from None


def check_proxy(url: str) -> None:
    """Refuses a proxy that is not an HTTP one. aiohttp's own error would name neither the cause nor the setting."""
    from urllib.request import getproxies, proxy_bypass

    parts = urlsplit(url)
    proxy = getproxies().get(parts.scheme)
    usable = re.fullmatch(r"https?://(\S*@)?([\w.-]+|\[[\da-f:]+\])(:\d+)?/?", proxy or "", re.IGNORECASE)
    if proxy and not usable and not proxy_bypass(parts.hostname or ""):
        raise ToolError(f"Nothing was sent: {parts.scheme.upper()}_PROXY must be an http://host:port proxy, not SOCKS.")


async def read(chunks: AsyncIterable[bytes], most: int = MAX_BYTES) -> bytes:
    """The whole body. Raises OverflowError if it has more than `most` bytes."""
    body = io.BytesIO()
    await read_into(body, chunks, most)
    return body.getvalue()


async def read_into(file: IO[bytes], chunks: AsyncIterable[bytes], most: int = MAX_BYTES) -> None:
    """Write the whole body to an empty file. Raises OverflowError if it has more than `most` bytes."""
    async for chunk in chunks:
        if file.tell() + len(chunk) > most:
            raise OverflowError(f"an answer of more than {most:,} bytes")
        file.write(chunk)


def _reason(body: bytes) -> str:
    try:
        fields = json.loads(body)
        return str(fields.get("reason") or fields.get("message") or fields.get("error") or "")[:300]
    except (ValueError, AttributeError):
        return ""
