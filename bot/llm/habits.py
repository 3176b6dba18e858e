"""How a server differs from the usual, as learned from its refusals."""

import re
from enum import StrEnum

from bot.llm.base import Failure
from bot.llm.refusal import Refusal


class Habit(StrEnum):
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


Habits = frozenset[Habit]

# The habit, a field that the refused request must have had, and the refusal's wording. The first match counts.
_SIGNS = (
    (Habit.NEEDS_RESPONSES, "messages", r"v1/responses|function tools with reasoning_effort"),
    (
        Habit.NEEDS_REASONING,
        "messages",
        r"reasoning_content.*(passed back|missing|required)|missing.*reasoning_content",
    ),
    (Habit.NEEDS_SIGNATURE, "tool_calls", r"missing.*thought.signature"),
    (Habit.NO_REASONING, "reasoning_content", r"reasoning_content"),
    (Habit.NO_REASONING, "reasoning", r"\breasoning\b"),
    (Habit.NO_REASONING, "reasoning_details", r"reasoning.details|signature"),
    (Habit.NO_REASONING, "extra_content", r"extra_content|thought.signature"),
    (Habit.NO_REASONING, "include", r"encrypted.content|param=include|\breasoning\b"),
    (Habit.NO_TEMPERATURE, "temperature", r"temperature"),
    (Habit.NO_MAX_TOKENS, "max_tokens", r"max_tokens"),
    (Habit.NO_STREAM_OPTIONS, "stream_options", r"stream_options|include_usage"),
    (Habit.NO_STREAM, "stream", r"param=stream\b|'stream'|streaming is not supported"),
    (Habit.NO_TOOL_CHOICE, "tool_choice", r"tool.choice"),
    (Habit.NO_STRICT, "strict", r"\bstrict\b|invalid schema"),
)
_BLIND = re.compile(
    r"not support (image|vision|multimodal)|support image input|(image inputs?|images|vision) (is|are) not supported"
    r"|only supported by certain models|unknown variant .image_url|content must be a string|not a multimodal"
)


def lesson(refusal: Refusal, sent: bytes, known: Habits) -> Habit | None:
    """The new habit that explains why `sent`, which was built for the `known` ones, was refused."""
    if Habit.NO_IMAGES not in known and b'"image_url":' in sent and _BLIND.search(refusal.words):
        return Habit.NO_IMAGES
    if refusal.failure is not Failure.REJECTED or refusal.status in (401, 403):
        return None
    if refusal.status in (404, 405) and uses_responses(known):
        return Habit.LACKS_RESPONSES
    for habit, field, wording in _SIGNS:
        if habit not in known and f'"{field}":'.encode() in sent and re.search(wording, refusal.words):
            return habit
    return None


def uses_responses(habits: Habits) -> bool:
    return Habit.NEEDS_RESPONSES in habits and Habit.LACKS_RESPONSES not in habits
