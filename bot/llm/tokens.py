"""Token counts without a tokenizer: three bytes of UTF-8 to a token, which is high for English and fair for Chinese."""

import math

from bot.core.history import AssistantMessage, UserMessage
from bot.llm.base import ModelRequest
from bot.llm.schemas import once_per_tool, to_json
from tools._host import ToolSpec

BYTES_PER_TOKEN = 3
_FRAME_TOKENS = 6
"""What a chat template puts around one message."""
_IMAGE_TOKENS = 1000


def text_tokens(text: str) -> int:
    size = len(text) if text.isascii() else len(text.encode(errors="replace"))
    return math.ceil(size / BYTES_PER_TOKEN)


def message_tokens(message: UserMessage | AssistantMessage) -> int:
    tokens = _FRAME_TOKENS + text_tokens(message.text)
    if isinstance(message, UserMessage):
        return tokens + _IMAGE_TOKENS * len(message.images)
    for call in message.calls:
        tokens += 3 * _FRAME_TOKENS + text_tokens(call.name) + text_tokens(call.arguments) + text_tokens(call.result)
    return tokens + (text_tokens(str(message.extra)) if message.extra else 0)


@once_per_tool
def tool_tokens(tool: ToolSpec) -> int:
    return 2 * _FRAME_TOKENS + text_tokens(tool.name + tool.description + to_json(tool.parameters))


def request_tokens(request: ModelRequest) -> int:
    messages = sum(map(message_tokens, request.messages))
    tools = sum(map(tool_tokens, request.tools))
    return text_tokens(request.system) + messages + tools
