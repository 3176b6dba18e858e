"""Fits a conversation of any age, and any number of tools, into one request."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from bot.agent.context.responder import FittingResponder
from bot.agent.context.selection import lookup_tool
from bot.agent.conversation import Responder
from bot.core.settings.model import ModelSettings

__all__ = ["lookup_tool", "open_responder"]


@asynccontextmanager
async def open_responder(settings: ModelSettings) -> AsyncIterator[Responder]:
    from bot.llm.connect import open_model  # Importing openai is slow, and listing tools does not need it.

    async with open_model(settings) as model:
        limits = model.context_tokens, model.most_tools
        yield FittingResponder(model, *limits, FittingResponder(model.fallback, *limits) if model.fallback else None)
