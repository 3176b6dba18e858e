"""Runs llama.cpp's server on loopback, inside this process."""

import json
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.request import ProxyHandler, Request, build_opener

from tools._host import SettingError, require

CONTEXT_TOKENS = 8192
"""Memory grows with the window, and on a CPU so does the wait."""
_PROMPT_CACHE_MIB = 1024
"""Keeps the prompts of other chats. llama.cpp would take 8 GiB."""


@dataclass(frozen=True)
class LocalServer:
    """Where the running server is, and what its model can do."""

    base_url: str
    api_key: str = field(repr=False)
    context_tokens: int
    supports_tools: bool
    """Where false, llama.cpp drops `tools` from a request without a word."""
    control_tokens: tuple[str, ...]


@contextmanager
def serve(model: str | None) -> Iterator[LocalServer]:
    """Serve a GGUF file or a Hugging Face repository, or with None the default model. May download for minutes."""
    setting = "BOT_LOCAL_MODEL" if model else "OPENAI_API_KEY is not set, so the embedded model is used"
    require("local", "xllamacpp", "gguf", "huggingface_hub", setting=setting)
    import xllamacpp  # type: ignore[import-untyped]

    from bot.llm.embedded.download import obtain
    from bot.llm.embedded.header import read_header

    file = obtain(model)
    # Without a key, any program or web page on this machine could use the server.
    key = secrets.token_urlsafe()
    try:
        header = read_header(file)
        window = min(CONTEXT_TOKENS, header.context_tokens)
        parameters = _configure(xllamacpp.CommonParams(), file, key, window)
        parameters.chat_template = header.template
        server = xllamacpp.Server(parameters)
    except (OSError, ValueError, RuntimeError) as error:
        raise SettingError(f"BOT_LOCAL_MODEL: cannot load {file}: {error}; download it again or name another") from None
    try:
        address = server.listening_address
        # Only the task loop answers this. Told to stop before that loop has begun, the server would never end.
        _get(f"{address}/lora-adapters", key)
        supports_tools = bool(_get(f"{address}/props", key)["chat_template_caps"]["supports_tools"])
        yield LocalServer(f"{address}/v1", key, window, supports_tools, header.control_tokens)
    finally:
        del server  # It has no stop method: dropping the last reference closes the port and frees the memory.


def _configure(parameters: Any, file: Path, key: str, window: int) -> Any:
    parameters.model.path = str(file)
    parameters.n_ctx = window
    parameters.n_parallel = 1
    parameters.cache_ram_mib = _PROMPT_CACHE_MIB
    parameters.sampling.temp = 0  # A small model picks tools best with no randomness. BOT_TEMPERATURE overrides it.
    parameters.hostnames = ["127.0.0.1"]
    parameters.port = 0
    parameters.api_keys = [key]
    parameters.ui = False
    parameters.endpoint_slots = False
    parameters.verbosity = 1
    return parameters


def _get(url: str, key: str) -> Any:
    request = Request(url, headers={"Authorization": f"Bearer {key}"})
    with build_opener(ProxyHandler({})).open(request, timeout=60) as response:
        return json.load(response)
