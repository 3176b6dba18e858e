"""How a server differs from the usual, as learned from its refusals."""

import re
from enum import StrEnum

from bot.llm.base import Failure
from bot.llm.errors import ProviderError


class Quirk(StrEnum):
    """One such difference. Its value completes "The server …" in the log."""

    NEEDS_RESPONSES = "takes tools only through the Responses API"
    LACKS_RESPONSES = "has no Responses API"
    NEEDS_REASONING = "wants reasoning_content on every message"
    NEEDS_SIGNATURE = "wants a thought signature on every call"
    NO_REASONING = "refuses replayed reasoning"
    NO_TEMPERATURE = "refuses temperature"
    NO_MAX_TOKENS = "refuses max_tokens"
    NO_STREAM_OPTIONS = "refuses stream_options"
    NO_STREAM = "refuses to stream"
    NO_TOOL_CHOICE = "refuses tool_choice"
    NO_STRICT = "refuses strict schemas"
    NO_IMAGES = "refuses images"


Quirks = frozenset[Quirk]

# The quirk, a field that the refused request must have had, and the refusal's wording. The first match counts.
_SIGNS = (
    (Quirk.NEEDS_RESPONSES, "messages", r"v1/responses|function tools with reasoning_effort"),
    (
        Quirk.NEEDS_REASONING,
        "messages",
        r"reasoning_content.*(passed back|missing|required)|missing.*reasoning_content",
    ),
    (Quirk.NEEDS_SIGNATURE, "tool_calls", r"missing.*thought.signature"),
    (Quirk.NO_REASONING, "reasoning_content", r"reasoning_content"),
    (Quirk.NO_REASONING, "reasoning", r"\breasoning\b"),
    (Quirk.NO_REASONING, "reasoning_details", r"reasoning.details|signature"),
    (Quirk.NO_REASONING, "extra_content", r"extra_content|thought.signature"),
    (Quirk.NO_REASONING, "include", r"encrypted.content|param=include|\breasoning\b"),
    (Quirk.NO_TEMPERATURE, "temperature", r"temperature"),
    (Quirk.NO_MAX_TOKENS, "max_tokens", r"max_tokens"),
    (Quirk.NO_STREAM_OPTIONS, "stream_options", r"stream_options|include_usage"),
    (Quirk.NO_STREAM, "stream", r"param=stream\b|'stream'|streaming is not supported"),
    (Quirk.NO_TOOL_CHOICE, "tool_choice", r"tool.choice"),
    (Quirk.NO_STRICT, "strict", r"\bstrict\b|invalid schema"),
)
_REFUSES_IMAGES = re.compile(
    r"not support (image|vision|multimodal)|support image input|(image inputs?|images|vision) (is|are) not supported"
    r"|only supported by certain models|unknown variant .image_url|content must be a string|not a multimodal"
)


def quirk_behind(error: ProviderError, sent: bytes, known: Quirks) -> Quirk | None:
    """The new quirk that explains why `sent`, which was built for the `known` ones, was refused."""
    if Quirk.NO_IMAGES not in known and b'"image_url":' in sent and _REFUSES_IMAGES.search(error.lowercase):
        return Quirk.NO_IMAGES
    if error.failure is not Failure.REJECTED or error.status in (401, 403):
        return None
    if error.status in (404, 405) and uses_responses(known):
        return Quirk.LACKS_RESPONSES
    for quirk, field, wording in _SIGNS:
        if quirk not in known and f'"{field}":'.encode() in sent and re.search(wording, error.lowercase):
            return quirk
    return None


def uses_responses(quirks: Quirks) -> bool:
    return Quirk.NEEDS_RESPONSES in quirks and Quirk.LACKS_RESPONSES not in quirks
