"""A responder that is opened for the first question, as its model may be a download that nobody needs."""

import asyncio
import logging
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager, AsyncExitStack

from bot.agent.conversation import Conversation, Responder, Response
from bot.llm.base import Failure, Meter, ModelError, Show
from tools._host import SettingError

log = logging.getLogger(__name__)


class DeferredResponder:
    def __init__(self, opener: Callable[[], AbstractAsyncContextManager[Responder]]) -> None:
        self._opener, self._stack = opener, AsyncExitStack()
        self._opening: asyncio.Task[Responder | None] | None = None

    async def respond(self, conversation: Conversation, meter: Meter, show: Show) -> Response:
        self._opening = self._opening or asyncio.create_task(self._open())
        # The download goes on for the others if this person stops.
        if responder := await asyncio.shield(self._opening):
            return await responder.respond(conversation, meter, show)
        raise ModelError(Failure.UNAVAILABLE, "there is no model")

    async def aclose(self) -> None:
        if (opening := self._opening) and opening.cancel():
            await asyncio.wait([opening])
        await self._stack.aclose()

    async def _open(self) -> Responder | None:
        try:
            return await self._stack.enter_async_context(self._opener())
        except SettingError as error:
            log.error("%s", error)
            self._opening = None  # The next question tries again.
            return None
