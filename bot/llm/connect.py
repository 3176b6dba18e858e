"""From settings to the one Model that the rest of the bot talks to."""

import signal
from collections.abc import AsyncIterator, Iterator
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager
from dataclasses import dataclass

from bot.core.settings.model import ModelSettings, Provider
from bot.llm.base import Completion, Meter, Model, ModelRequest, Show
from bot.llm.client import TIMEOUT
from bot.llm.combined import WithFallback, WithWriter
from bot.llm.endpoint import Endpoint
from bot.llm.prompted import ToolMode
from tools._host import in_own_thread

MOST_TOOLS = 64
EMBEDDED_MOST_TOOLS = 32
"""Enough for the built-in ones. A list that changed with each message would be read anew, with the whole chat."""
EMBEDDED_MOST_PROMPTED_TOOLS = 8
"""For a model that was not trained to choose among them."""
EMBEDDED_TIMEOUT = 1800.0
EMBEDDED_MAX_TOKENS = 1024
"""A small model can repeat itself until its window is full, which takes many minutes on a CPU."""


@dataclass(frozen=True)
class ConnectedModel:
    """A Model that knows how much it can be sent."""

    model: Model
    context_tokens: int
    most_tools: int
    fallback: Model | None
    """The fallback model alone, to ask after a refusal. In an outage `model` turns to it by itself."""

    async def complete(self, request: ModelRequest, meter: Meter, show: Show) -> Completion:
        return await self.model.complete(request, meter, show)


@asynccontextmanager
async def open_model(settings: ModelSettings, in_thread: bool = False) -> AsyncIterator[ConnectedModel]:
    """Connect to the models that the settings name.

    `in_thread` is for a bot that is at work, which the embedded model's download must not hold up.
    """
    async with AsyncExitStack() as stack:
        if settings.main:
            main = await _hosted(settings.main, settings, stack)
            window = settings.bot_context_tokens
            most_tools = MOST_TOOLS
        else:
            main, window, most_tools = await _embedded(settings, stack, in_thread)
        fallback = await _hosted(settings.fallback, settings, stack) if settings.fallback else None
        model = WithFallback(main, fallback) if fallback else main
        if settings.answer:
            writer = await _hosted(settings.answer, settings, stack)
            model = WithWriter(model, WithFallback(writer, fallback) if fallback else writer)
        context_tokens = min(window, settings.bot_context_tokens)
        yield ConnectedModel(model, context_tokens, settings.bot_max_tools or most_tools, fallback)


async def _hosted(provider: Provider, settings: ModelSettings, stack: AsyncExitStack) -> Model:
    endpoint = Endpoint(
        provider.base_url,
        provider.api_key,
        provider.model,
        temperature=settings.bot_temperature,
        timeout=settings.bot_model_timeout or TIMEOUT,
    )
    return ToolMode(await stack.enter_async_context(endpoint), settings.bot_tool_mode)


async def _embedded(settings: ModelSettings, stack: AsyncExitStack, in_thread: bool) -> tuple[Model, int, int]:
    """The model, its window, and how many tools it is offered."""
    from bot.llm.embedded import EscapingModel, StepwiseModel, serve

    if in_thread:
        server = await in_own_thread(lambda: stack.enter_context(serve(settings.bot_local_model)))
    else:
        with _interruptible():  # Ctrl-C could not interrupt a download in a thread.
            server = stack.enter_context(serve(settings.bot_local_model))
    endpoint = Endpoint(
        server.base_url,
        server.api_key,
        "embedded",
        temperature=settings.bot_temperature,
        max_tokens=EMBEDDED_MAX_TOKENS,
        timeout=settings.bot_model_timeout or EMBEDDED_TIMEOUT,
    )
    await stack.enter_async_context(endpoint)
    mode = settings.bot_tool_mode
    if mode == "auto" and not server.supports_tools:
        mode = "prompt"  # llama.cpp drops `tools` silently for such a model, so no refusal would ever switch the mode.
    model: Model = ToolMode(EscapingModel(endpoint, server.control_tokens), mode)
    if mode != "prompt":  # Prompt-based calling has questions of its own, measured without these.
        model = StepwiseModel(model)
    most_tools = EMBEDDED_MOST_TOOLS if server.supports_tools else EMBEDDED_MOST_PROMPTED_TOOLS
    return model, server.context_tokens, most_tools


@contextmanager
def _interruptible() -> Iterator[None]:
    """Lets Ctrl-C stop blocking code. asyncio would only cancel the task, which such code does not notice."""
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)
