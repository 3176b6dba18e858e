"""What goes into a question that is put to a small model apart from the chat. On a CPU every word takes time."""

from collections.abc import Iterable

from bot.core.history import AssistantMessage, UserMessage
from bot.core.remarks import without_quotes
from bot.core.visible import excerpt
from bot.llm.base import Request

_MOST_QUOTED = 200
"""Characters of a description, and of each end of a message."""


def question(instructions: str, examples: Iterable[tuple[str, str]], last: str, about: Request) -> Request:
    """Each example is a question and its answer. What varies comes `last`, so that the prompt cache covers the rest."""
    shown = (message for asked, answer in examples for message in (UserMessage(asked), AssistantMessage(answer)))
    return Request(instructions, (*shown, UserMessage(last)), patient=about.patient)


def tool_list(request: Request) -> str:
    return "".join(f"- {tool.name}: {excerpt(tool.description, _MOST_QUOTED)}\n" for tool in request.tools)


def last_exchange(request: Request) -> tuple[str, str]:
    """What the assistant said last, on one line, and the message less its quotes: neither may pass for a request."""
    *earlier, message = request.messages
    said = earlier[-1].text if earlier and isinstance(earlier[-1], AssistantMessage) else ""
    return " ".join(said.split()), without_quotes(message.text)


def case(said: str, text: str) -> str:
    context = f"Assistant: {ends(said)}\n" if said else ""
    return f"{context}Message: {ends(text)}"


def ends(text: str) -> str:
    """A request stands before or after what was pasted with it."""
    return text if len(text) <= 2 * _MOST_QUOTED else f"{text[:_MOST_QUOTED]} … {text[-_MOST_QUOTED:]}"
