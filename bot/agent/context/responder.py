"""Asks the model, with a request that fits its window and that its provider takes."""

import logging
import time
from dataclasses import replace

from bot.agent.context.budget import fit_history, size
from bot.agent.context.omissions import Omissions, guesses_after_refusal
from bot.agent.context.selection import choose_tools
from bot.agent.context.summary import background_messages, fold, reserved_tokens, summary_messages
from bot.agent.conversation import Conversation, Responder, Response
from bot.llm.base import Failure, Meter, Model, ModelError, ModelRequest, Show, Suspect
from bot.llm.tokens import message_tokens, request_tokens, text_tokens, tool_tokens
from tools._host import ToolSpec

log = logging.getLogger(__name__)

CURE_SECONDS = 600.0
"""Seconds for which a chat keeps to what cured a refusal. The cure may have been luck."""
MOST_TOOL_REFUSALS = 10
_SHRINK = 0.7
_TOOLS_SHARE = 0.4
_MOST_REPLY_TOKENS = 4000


class FittingResponder:
    """A responder that fits each request to one model, and remembers what cured a chat's refusals."""

    def __init__(self, model: Model, context_tokens: int, most_tools: int, fallback: Responder | None = None) -> None:
        self._model = model
        self._most_tools = most_tools
        self._fallback = fallback
        self._usual = Omissions(context_tokens - min(context_tokens // 5, _MOST_REPLY_TOKENS))
        self._cures: dict[str, tuple[Omissions, float]] = {}

    async def respond(self, conversation: Conversation, meter: Meter, show: Show) -> Response:
        cure, until = self._cures.get(conversation.chat, (self._usual, 0))
        known = cure if time.monotonic() < until else self._usual
        try:
            response, cure = await self._ask_with_less(conversation, known, meter, show)
        except ModelError as error:
            if not self._fallback or error.suspects is not Suspect.ANYTHING:
                raise
            log.warning("Asking BOT_FALLBACK_MODEL after: %s", error)
            return await self._fallback.respond(conversation, meter, show)
        if cure != known:
            log.warning("The provider refused a request, and took it with %s", cure.beyond(known))
            now = time.monotonic()
            self._cures = {chat: entry for chat, entry in self._cures.items() if now < entry[1]}
            self._cures[conversation.chat] = (cure, now + CURE_SECONDS)
        return response

    async def _ask_with_less(
        self, conversation: Conversation, known: Omissions, meter: Meter, show: Show
    ) -> tuple[Response, Omissions]:
        """Ask, and after each refusal ask again with less. Returns the response, and the omissions that worked.

        The tools that the errors name go first. After that it guesses.
        """
        omitted = known
        refusal = None
        for _ in range(1 + MOST_TOOL_REFUSALS):
            try:
                return await self._ask(conversation, omitted, meter, show, after=refusal)
            except ModelError as error:
                refusal = error
            if refusal.tools <= omitted.tools:
                break
            omitted = replace(omitted, tools=omitted.tools | refusal.tools)
        assert refusal
        if refusal.suspects:
            log.info("Asking the model with less after: %s", refusal)
        tokens = min(
            omitted.budget, self._tools_and_fixed_tokens(conversation, omitted.budget)[1] + size(conversation.exchanges)
        )
        for guess in guesses_after_refusal(omitted, conversation, refusal.suspects, tokens):
            try:
                response, cure = await self._ask(conversation, guess, meter, show, after=refusal)
                return response, replace(cure, tools=known.tools)  # Leaving those out was not the cure.
            except ModelError as error:
                if not error.suspects and error.failure is not Failure.TOO_LONG:
                    raise
        raise refusal

    async def _ask(
        self, conversation: Conversation, omitted: Omissions, meter: Meter, show: Show, after: ModelError | None
    ) -> tuple[Response, Omissions]:
        """Ask with these omissions, and shrink the request for as long as the model finds it too long.

        A summary lasts, so a guess `after` a refusal writes none, and goes without the turns that do not fit.
        """
        conversation = omitted.applied_to(conversation)
        budget = omitted.budget
        summary, exchanges = conversation.summary, conversation.exchanges
        patient = not after or after.failure is not Failure.UNAVAILABLE  # Such a refusal has been waited out already.
        while True:
            tools, fixed = self._tools_and_fixed_tokens(conversation, budget)
            fitted = fit_history(exchanges, budget - fixed - reserved_tokens(budget))
            if fitted.folded and not after:
                summary = await fold(self._model, summary, exchanges[: fitted.folded], budget, meter)
                exchanges = exchanges[fitted.folded :]
            messages = [*background_messages(conversation.background, budget), *summary_messages(summary, budget)]
            for exchange in fitted.kept:
                messages.append(exchange.question)
                messages += exchange.replies
            request = ModelRequest(conversation.system, tuple(messages), tools, conversation.may_call, patient)
            try:
                completion = await self._model.complete(request, meter, show)
                break
            except ModelError as error:
                if error.failure is not Failure.TOO_LONG:
                    raise
                # This ends: `fit_history` raises once the last exchange alone is too much.
                budget = int(request_tokens(request) * _SHRINK)
        is_empty = not completion.calls and not completion.text.strip()
        if is_empty and (completion.cut_off or not conversation.may_stay_silent):
            # That is also how some providers' filters answer.
            why = "the reply was cut off" if completion.cut_off else "the reply is empty"
            raise ModelError(Failure.UNUSABLE, why, suspects=Suspect.FAILED_TURNS)
        response = Response(completion, summary if summary is not conversation.summary else None)
        return response, replace(omitted, budget=budget)

    def _tools_and_fixed_tokens(self, conversation: Conversation, budget: int) -> tuple[tuple[ToolSpec, ...], int]:
        """The tools to offer, and the tokens that they, the system prompt and the background take."""
        tools = choose_tools(conversation, self._most_tools, int(budget * _TOOLS_SHARE))
        background = sum(map(message_tokens, background_messages(conversation.background, budget)))
        return tools, text_tokens(conversation.system) + background + sum(map(tool_tokens, tools))
