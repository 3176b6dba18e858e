"""Asking a data service for JSON."""

import json
from collections.abc import Mapping
from typing import TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from tools._tool import ToolError

MAX_BYTES = 4_000_000
SECONDS = 12


class Reply(BaseModel):
    """The fields that we use of what a service sends."""

    model_config = ConfigDict(defer_build=True, allow_inf_nan=False)


R = TypeVar("R", bound=Reply)


async def get(service: str, url: str, query: Mapping[str, str | float], shape: type[R]) -> R:
    """Raises ConnectionError if another try may help, and otherwise ToolError."""
    status, body = await _fetch(service, url, query)
    if status == 429 or status >= 500:
        raise ConnectionError(f"{service} is unavailable (HTTP {status}). {_reason(body)}".strip())
    if status != 200:
        raise ToolError(f"{service} refused the request (HTTP {status}). {_reason(body)}".strip())
    try:
        return shape.model_validate_json(body)
    except ValidationError:
        raise ToolError(f"{service} sent an answer that cannot be read.") from None


async def _fetch(service: str, url: str, query: Mapping[str, str | float]) -> tuple[int, bytes]:
    import aiohttp

    body = bytearray()
    try:
        async with (
            aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(total=SECONDS), trust_env=True) as session,
            session.get(url, params=query, headers={"User-Agent": "countersign-bot"}) as response,
        ):
            async for chunk in response.content.iter_any():
                body += chunk
                if len(body) > MAX_BYTES:
                    raise ToolError(f"{service} sent an answer of more than {MAX_BYTES:,} bytes.")
            return response.status, bytes(body)
    except (aiohttp.ClientError, TimeoutError) as error:
        # The error's own text can quote the URL, and so the key in it.
        raise ConnectionError(f"{service} did not answer ({type(error).__name__}).") from None


def _reason(body: bytes) -> str:
    try:
        fields = json.loads(body)
        return str(fields.get("reason") or fields.get("message") or fields.get("error") or "")[:300]
    except (ValueError, AttributeError):
        return ""
