"""Fits a conversation of any age, and any number of tools, into one request."""

from collections.abc import AsyncIterator
from contextlib import aclosing, asynccontextmanager
from functools import partial

from bot.agent.context.deferred import DeferredResponder
from bot.agent.context.responder import FittingResponder
from bot.agent.context.selection import lookup_tool
from bot.agent.conversation import Responder
from bot.core.settings.model import ModelSettings

__all__ = ["lookup_tool", "open_responder"]


@asynccontextmanager
async def open_responder(settings: ModelSettings, needed: bool = True) -> AsyncIterator[Responder]:
    """A bot that may never be chatted with, and has no model set, gets the default one only when it is."""
    now = needed or settings.main or settings.bot_local_model
    async with _open(settings) if now else aclosing(DeferredResponder(partial(_open, settings, True))) as responder:
        yield responder


@asynccontextmanager
async def _open(settings: ModelSettings, in_thread: bool = False) -> AsyncIterator[Responder]:
    from bot.llm.connect import open_model  # Importing openai is slow, and listing tools does not need it.

    async with open_model(settings, in_thread) as model:
        limits = model.context_tokens, model.most_tools
        yield FittingResponder(model, *limits, FittingResponder(model.fallback, *limits) if model.fallback else None)
