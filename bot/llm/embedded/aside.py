"""What goes into a question that is put to a small model apart from the chat. On a CPU every word takes time."""

import re

from bot.core.history import AssistantMessage
from bot.core.visible import excerpt
from bot.llm.base import Request

_MOST_QUOTED = 200
"""Characters of a description, and of each end of a message."""


def tool_list(request: Request) -> str:
    return "".join(f"- {tool.name}: {excerpt(tool.description, _MOST_QUOTED)}\n" for tool in request.tools)


def last_exchange(request: Request) -> tuple[str, str]:
    """What the assistant said last, and the message. What that quotes is left out, as it is not this person's wish."""
    *earlier, message = request.messages
    said = earlier[-1].text if earlier and isinstance(earlier[-1], AssistantMessage) else ""
    return said, unquoted(message.text)


def unquoted(text: str) -> str:
    return re.sub(r"(?m)^(>|\[The quoted voice message).*\n?", "", text)


def case(said: str, text: str) -> str:
    context = f"Assistant: {ends(said)}\n" if said else ""
    return f"{context}Message: {ends(text)}"


def ends(text: str) -> str:
    """A request stands before or after what was pasted with it."""
    return text if len(text) <= 2 * _MOST_QUOTED else f"{text[:_MOST_QUOTED]} … {text[-_MOST_QUOTED:]}"
