"""Asks the model, with a request that fits its window."""

import logging
import time

from bot.agent.context.budget import plan
from bot.agent.context.selection import choose
from bot.agent.context.summary import fold, opening, reserved_tokens
from bot.agent.conversation import Conversation, Response
from bot.llm.base import Failure, Meter, Model, ModelError, Request, Show
from bot.llm.tokens import request_tokens, text_tokens, tool_tokens

log = logging.getLogger(__name__)

REMEMBER = 3600.0
"""Seconds that a shrunken budget holds. One chat's unusually dense text must not cramp all the others for good."""
_SHRINK = 0.7
_TOOLS_SHARE = 0.4
_MOST_REPLY_TOKENS = 4000


class FittingResponder:
    def __init__(self, model: Model, context_tokens: int, most_tools: int) -> None:
        self._model = model
        self._most_tools = most_tools
        self._budget = context_tokens - min(context_tokens // 5, _MOST_REPLY_TOKENS)
        self._shrunken = self._budget
        self._shrunken_until = 0.0

    async def respond(self, conversation: Conversation, meter: Meter, show: Show) -> Response:
        budget = usual = self._shrunken if time.monotonic() < self._shrunken_until else self._budget
        summary, exchanges = conversation.summary, conversation.exchanges
        while True:
            tools = choose(conversation, self._most_tools, int(budget * _TOOLS_SHARE))
            fixed = text_tokens(conversation.system) + sum(map(tool_tokens, tools)) + reserved_tokens(budget)
            fitted = plan(exchanges, budget - fixed)
            if fitted.folded:
                summary = await fold(self._model, summary, exchanges[: fitted.folded], budget, meter)
                exchanges = exchanges[fitted.folded :]
            messages = list(opening(summary, budget))
            for exchange in fitted.kept:
                messages.append(exchange.question)
                messages += exchange.replies
            request = Request(conversation.system, tuple(messages), tools, conversation.may_call)
            try:
                completion = await self._model.complete(request, meter, show)
                break
            except ModelError as error:
                if error.failure is not Failure.TOO_LONG:
                    raise
                # This ends: `plan` raises once the last exchange alone is too much.
                budget = int(request_tokens(request) * _SHRINK)
        if budget < usual:
            log.warning("The model's window is smaller than BOT_CONTEXT_TOKENS; keeping requests to %d tokens", budget)
            self._shrunken, self._shrunken_until = budget, time.monotonic() + REMEMBER
        if not completion.calls and not completion.text.strip():
            raise ModelError(Failure.UNUSABLE, "the reply was cut off" if completion.cut_off else "the reply is empty")
        return Response(completion, summary if summary is not conversation.summary else None)
