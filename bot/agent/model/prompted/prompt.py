"""What a model without tool calling is told."""

import json
from collections.abc import Sequence

from bot.agent.model.base import AssistantMessage, Force, Request, UserMessage
from tools._tool import ToolSpec

CALL_FORMAT = '{"name": "tool name", "arguments": {"parameter": "value"}}'


def describe(tools: Sequence[ToolSpec]) -> str:
    """The part of the system prompt that offers these tools."""
    lines = (
        json.dumps({"name": t.name, "description": t.description, "parameters": t.parameters}, ensure_ascii=False)
        for t in tools
    )
    return "\n".join(
        [
            "You have these tools:",
            *lines,
            f"To call tools, reply with one line for each call: {CALL_FORMAT}",
            "If no tool is needed, answer in plain text.",
        ]
    )


def as_plain_chat(request: Request) -> Request:
    """The same request with no tools, and with calls and results as ordinary messages."""
    plain = Request(f"{request.system}\n\n{describe(request.tools)}".strip() if request.tools else request.system, ())
    for message in request.messages:
        if isinstance(message, AssistantMessage) and message.calls:
            calls = (f'{{"name": {json.dumps(call.name)}, "arguments": {call.arguments}}}' for call in message.calls)
            results = (f"Result of {call.name}:\n{call.result}" for call in message.calls)
            plain = followed_by(
                plain, AssistantMessage("\n".join([message.text, *calls]).strip()), UserMessage("\n".join(results))
            )
        else:
            plain = followed_by(plain, message)
    if request.tools and request.may_call is not True:
        plain = followed_by(plain, UserMessage(demand(request.may_call)))
    return plain


def demand(may_call: bool | Force) -> str:
    if isinstance(may_call, Force):
        return f"Call {may_call.name or 'a tool'} now: {CALL_FORMAT}"
    return (
        f"Write the call as {CALL_FORMAT}, or answer in plain text."
        if may_call
        else "Answer now in plain text, without any tool."
    )


def followed_by(request: Request, *more: UserMessage | AssistantMessage) -> Request:
    """Neighbouring user messages are joined, as many chat templates insist that roles alternate."""
    messages = list(request.messages)
    for message in more:
        if isinstance(message, UserMessage) and messages and isinstance(last := messages[-1], UserMessage):
            messages[-1] = UserMessage(f"{last.text}\n\n{message.text}", last.images + message.images)
        else:
            messages.append(message)
    return Request(request.system, tuple(messages), request.tools, request.may_call)
