"""Speech to text, by the main provider."""

from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from pathlib import PurePath

from bot.core.settings.model import ModelSettings
from bot.llm.base import Failure, ModelError, ModelRequest
from bot.llm.client import TIMEOUT, Client

Transcriber = Callable[[bytes, str], Awaitable[str]]
"""Takes the audio and its file name. Raises only ModelError."""

MOST_BYTES = 25 * 1024 * 1024


@asynccontextmanager
async def open_transcriber(settings: ModelSettings) -> AsyncIterator[Transcriber | None]:
    """The transcriber, or None if the settings name none."""
    provider = settings.main
    model = settings.bot_transcribe_model
    if not provider or not model:
        yield None
        return
    client = Client(provider.base_url, provider.api_key, settings.bot_model_timeout or TIMEOUT)

    async def transcribe(audio: bytes, name: str) -> str:
        if len(audio) > MOST_BYTES:
            raise ModelError(Failure.TOO_LONG, "the recording is over 25 MB")
        # Providers go by the suffix, and know Telegram's .oga only as .ogg.
        suffix = PurePath(name).suffix.lower()
        upload = "voice" + (".ogg" if suffix in ("", ".oga", ".opus") else suffix)
        if text := await client.with_retries(lambda: client.transcribe(model, upload, audio), ModelRequest("", ())):
            return text
        raise ModelError(Failure.UNUSABLE, "the transcript is empty")

    try:
        yield transcribe
    finally:
        await client.close()
