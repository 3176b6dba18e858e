"""Fits a conversation of any age, and any number of tools, into one request."""

from collections.abc import AsyncIterator, Mapping
from contextlib import AbstractAsyncContextManager, AsyncExitStack, aclosing, asynccontextmanager
from dataclasses import dataclass
from functools import partial

from bot.agent.context.deferred import DeferredResponder
from bot.agent.context.responder import FittingResponder
from bot.agent.context.selection import lookup_tool
from bot.agent.conversation import Conversation, Responder, Response
from bot.core.settings.model import ModelSettings
from bot.llm.base import Meter, Show

__all__ = ["lookup_tool", "open_responder"]


@asynccontextmanager
async def open_responder(settings: ModelSettings, needed: bool = True) -> AsyncIterator[Responder]:
    """Open the models that the settings name, as one responder.

    A bot that may never be chatted with, and has no model set, loads the default one only for its first question.
    """
    opening: AbstractAsyncContextManager[Responder]
    if needed or settings.main or settings.bot_local_model:
        opening = _open(settings)
    else:
        opening = aclosing(DeferredResponder(partial(_open, settings, in_thread=True)))
    async with opening as responder:
        yield responder


@asynccontextmanager
async def _open(settings: ModelSettings, in_thread: bool = False) -> AsyncIterator[Responder]:
    from bot.llm.connect import open_model  # Importing openai is slow, and listing tools does not need it.

    async with AsyncExitStack() as stack:
        responders = {}
        for name in settings.choices:
            chosen = settings.model_copy(update={"bot_model": name})
            model = await stack.enter_async_context(open_model(chosen, in_thread))
            limits = model.context_tokens, model.most_tools
            fallback = FittingResponder(model.fallback, *limits) if model.fallback else None
            responders[name] = FittingResponder(model, *limits, fallback)
        yield _ByModel(responders, settings.choices[0])


@dataclass(frozen=True)
class _ByModel:
    """Passes each conversation to the model that its chat chose."""

    responders: Mapping[str, Responder]
    default: str

    async def respond(self, conversation: Conversation, meter: Meter, show: Show) -> Response:
        responder = self.responders.get(conversation.model) or self.responders[self.default]
        return await responder.respond(conversation, meter, show)
