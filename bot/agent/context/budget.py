"""What to shorten and what to fold so that a history fits. Pure, so the same history gives the same prefix."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace

from bot.core.history import MOST_EXCHANGES, AnsweredCall, AssistantMessage, Exchange, UserMessage
from bot.llm.base import Failure, ModelError
from bot.llm.schemas import to_json
from bot.llm.tokens import BYTES_PER_TOKEN, message_tokens, text_tokens

FOLD_AT = MOST_EXCHANGES // 2
KEEP_AFTER_FOLD = FOLD_AT // 4
SHORT_RESULT = 100
"""Tokens left of an old result."""
EXCHANGES_WITH_IMAGES = 4
"""Each request uploads its images anew, so only this many of the newest exchanges keep theirs."""
MOST_CALLS_SHOWN = 40
"""The most calls of one reply to send when room is short. Later ones never ran, and those before them say why."""

_CUT = "\n[…shortened…]\n"
_UNANSWERED = AssistantMessage("[This turn ended without an answer.]")
_STILL_OPEN = AssistantMessage("[No answer followed these results.]")


@dataclass(frozen=True)
class FittedHistory:
    """The exchanges to send, shortened where they had to be."""

    kept: tuple[Exchange, ...]
    folded: int = 0
    """How many of the oldest exchanges must go into the summary."""


def fit_history(exchanges: Sequence[Exchange], room: int) -> FittedHistory:
    """Fit a history into `room` tokens: shorten old results first, and then fold old exchanges.

    Raises TOO_LONG if the last exchange cannot fit in `room` tokens even alone.
    """
    *old, current = exchanges
    old = [_closed(exchange, len(old) - place < EXCHANGES_WITH_IMAGES) for place, exchange in enumerate(old)]
    if len(old) < FOLD_AT and size([*old, current]) <= room:
        return FittedHistory((*old, current))

    short = [_shortened(exchange, SHORT_RESULT, max(SHORT_RESULT, room // 4)) for exchange in old]
    # A follow-up most likely needs the results just before it.
    if len(old) < FOLD_AT and size(kept := (*short[:-1], *old[-1:], current)) <= room:
        return FittedHistory(kept)

    # Huge results give way too, or one of them would push the whole conversation out.
    sizes = [size([exchange]) for exchange in short]
    current = _squeezed(current, room - min(sum(sizes), room // 3), room)
    left = room - size([current])
    if len(old) < FOLD_AT and sum(sizes) <= left:
        return FittedHistory((*short, current))

    # Folding costs a request and the provider's cache, so it frees much more than is needed now.
    folded = len(old)
    left = left // 2
    while folded > max(0, len(old) - KEEP_AFTER_FOLD) and sizes[folded - 1] <= left:
        folded -= 1
        left -= sizes[folded]
    return FittedHistory((*short[folded:], current), folded)


def size(exchanges: Sequence[Exchange]) -> int:
    """About how many tokens these exchanges take."""
    return sum(message_tokens(e.question) + sum(map(message_tokens, e.replies)) for e in exchanges)


def clip(text: str, tokens: int) -> str:
    """Shorten a text to so many tokens. It keeps both ends, as the outcome of a long result is often its last line."""
    if text_tokens(text) <= tokens:
        return text
    data = text.encode(errors="replace")
    kept = max(0, tokens - text_tokens(_CUT)) * BYTES_PER_TOKEN
    head = data[: kept - kept // 4]
    tail = data[len(data) - kept // 4 :]
    return head.decode(errors="ignore") + _CUT + tail.decode(errors="ignore")


def _closed(exchange: Exchange, with_images: bool) -> Exchange:
    """Make an old exchange end with the model's words: some chat templates refuse roles that do not alternate."""
    if exchange.question.images and not with_images:
        exchange = replace(exchange, question=_without_images(exchange.question))
    replies = exchange.replies
    if replies and not replies[-1].calls:
        return exchange if replies[-1].text else replace(exchange, replies=(*replies[:-1], _UNANSWERED))
    return replace(exchange, replies=(*replies, _STILL_OPEN if replies else _UNANSWERED))


def _without_images(question: UserMessage) -> UserMessage:
    notes = (f"[The image {path.name} is no longer shown.]" for path in question.images)
    return UserMessage("\n".join([question.text, *notes]))


def _shortened(exchange: Exchange, result_tokens: int, text_limit: int) -> Exchange:
    if size([exchange]) <= result_tokens:
        return exchange
    question = exchange.question
    if message_tokens(question) > text_limit:
        question = UserMessage(clip(_without_images(question).text, text_limit))
    return Exchange(exchange.position, question, _short_replies(exchange, result_tokens, text_limit))


def _short_replies(exchange: Exchange, result_tokens: int, text_limit: int) -> tuple[AssistantMessage, ...]:
    return tuple(
        AssistantMessage(
            clip(reply.text, text_limit),
            tuple(_short_call(call, result_tokens) for call in reply.calls[:MOST_CALLS_SHOWN]),
            reply.extra,
        )
        for reply in exchange.replies
    )


def _short_call(call: AnsweredCall, tokens: int) -> AnsweredCall:
    arguments = call.arguments
    if text_tokens(arguments) > tokens:
        # Value by value, because the whole must stay a JSON object.
        arguments = to_json({name: _short_value(value, tokens) for name, value in json.loads(arguments).items()})
    return replace(call, arguments=arguments, result=clip(call.result, tokens))


def _short_value(value: object, tokens: int) -> object:
    text = value if isinstance(value, str) else to_json(value)
    return value if text_tokens(text) <= tokens else clip(text, tokens)


def _squeezed(current: Exchange, wanted: int, room: int) -> Exchange:
    """The exchange being answered, as near to `wanted` tokens as it goes. The question's words are never cut."""
    squeezed = current
    limit = wanted
    while size([squeezed]) > wanted and limit >= SHORT_RESULT // 4:
        squeezed = replace(current, replies=_short_replies(current, limit, limit))
        limit = limit * 3 // 4
    if size([squeezed]) > room:
        squeezed = replace(squeezed, replies=tuple(replace(reply, extra={}) for reply in squeezed.replies))
    if size([squeezed]) > room:
        squeezed = replace(squeezed, question=_without_images(squeezed.question))
    if (needed := size([squeezed])) > room:
        raise ModelError(Failure.TOO_LONG, f"the turn needs about {needed} tokens, and there is room for {room}")
    return squeezed
