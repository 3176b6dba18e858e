"""What a model without tool calling is told. Small models are touchy about this wording: measure any change."""

import json
import re
from collections.abc import Sequence
from dataclasses import replace

from bot.core.history import AnsweredCall, AssistantMessage, UserMessage
from bot.llm.base import Force, ModelRequest
from bot.llm.prompted.tool_list import entry
from tools._host import ToolSpec

_INSTRUCTIONS = """\
You can call tools. Decide whether one or more of the tools can do what the user asks, and make as many calls as \
needed, in this format:
<tool_call>[
{"name": "tool_name", "arguments": {"parameter": "value"}},
... (more calls if needed)
]</tool_call>
If none of the tools can be used, answer in plain text."""
_AFTER_RESULTS = "If these results answer my request, tell me the answer in plain text. If not, call the next tool."
_AFTER_LAST_RESULTS = "Do not call it again. Tell me the result in words."
_FROM_RESULTS = "Answer my request in words, from these results."
_ANSWER_NOW = "Do not call a tool. Tell me the final answer in words, or what you still need to know."


def describe(tools: Sequence[ToolSpec]) -> str:
    """The part of the system prompt that offers these tools."""
    return f"{_INSTRUCTIONS}\n\n<tools>\n" + "\n\n".join(map(entry, tools)) + "\n</tools>"


def as_plain_chat(request: ModelRequest) -> ModelRequest:
    """The same request with no tools, and with calls and results as ordinary messages.

    What differs from step to step goes at the end, so that a server's prompt cache covers all the rest.
    """
    if not request.tools:
        return without_calls(request)
    messages: list[UserMessage | AssistantMessage] = []
    for message in request.messages:
        if isinstance(message, AssistantMessage) and message.calls:
            written = AssistantMessage(f"{message.text}\n{_calls_as_text(message.calls)}".strip(), extra=message.extra)
            messages += [written, *(UserMessage(_result_as_text(call.name, call.result)) for call in message.calls)]
        else:
            messages.append(message)
    if _ends_in_results(request) and not isinstance(request.may_call, Force):
        messages.append(UserMessage(_AFTER_RESULTS if request.may_call else _AFTER_LAST_RESULTS))
    elif request.may_call is not True:
        messages.append(UserMessage(demand(request.may_call)))
    system = f"{request.system}\n\n{describe(request.tools)}".strip()
    return followed_by(ModelRequest(system, (), patient=request.patient), *messages)


def without_calls(request: ModelRequest) -> ModelRequest:
    """The same request with results, but no tools or calls. A small model copies any call that it sees."""
    messages: list[UserMessage | AssistantMessage] = []
    for message in request.messages:
        if isinstance(message, AssistantMessage) and message.calls:
            if message.text:
                messages.append(replace(message, calls=()))
            messages += [UserMessage(_result_as_text(c.name, f"For {c.arguments}:\n{c.result}")) for c in message.calls]
        else:
            messages.append(message)
    if _ends_in_results(request):
        messages.append(UserMessage(_FROM_RESULTS))
    return followed_by(ModelRequest(request.system, (), patient=request.patient), *messages)


def demand(may_call: bool | Force) -> str:
    """The sentence that tells the model what its next reply must be."""
    if isinstance(may_call, Force):
        return f"Call {may_call.name or 'one of the tools'} now."
    return "Correct the call, or answer in plain text." if may_call else _ANSWER_NOW


def followed_by(request: ModelRequest, *more: UserMessage | AssistantMessage) -> ModelRequest:
    """The request with more messages. Neighbouring user messages are joined, as roles must often alternate."""
    messages = list(request.messages)
    for message in more:
        if isinstance(message, UserMessage) and messages and isinstance(last := messages[-1], UserMessage):
            messages[-1] = UserMessage(f"{last.text}\n\n{message.text}", last.images + message.images)
        else:
            messages.append(message)
    return replace(request, messages=tuple(messages))


def _ends_in_results(request: ModelRequest) -> bool:
    return any(isinstance(last, AssistantMessage) and last.calls for last in request.messages[-1:])


def _calls_as_text(calls: Sequence[AnsweredCall]) -> str:
    each = (f'{{"name": {json.dumps(call.name)}, "arguments": {call.arguments}}}' for call in calls)
    return f"<tool_call>[{', '.join(each)}]</tool_call>"


def _result_as_text(name: str, result: str) -> str:
    # A result travels in the user's role, so it must not be able to close its frame and speak as the user.
    text = re.sub(r"<(?=\s*/?\s*tool_result)", "&lt;", result, flags=re.IGNORECASE)
    return f"<tool_result name={json.dumps(name)}>\n{text}\n</tool_result>"
