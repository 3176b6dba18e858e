"""Has a small model say whether a message needs a tool. Measure changes with `benchmarks.tasks` and `.bfcl`.

With its tools in view it judges that badly. It calls them for small talk, says that it cannot read files, and all but
stops calling once the chat holds a plain answer. Asked apart from the chat, with examples, it judges well.
"""

import re
from dataclasses import dataclass, replace

from bot.core.history import AssistantMessage, UserMessage
from bot.core.visible import excerpt
from bot.llm.base import Completion, Failure, Meter, Model, ModelError, Request, Show, show_nothing
from bot.llm.prompted.prompt import followed_by

_INSTRUCTIONS = (
    'You sort the messages that an assistant gets. Reply "task" if the message asks for something that one of its '
    'tools does or finds out, or if you are not sure. Reply "chat" if it is only small talk, or a question of general '
    "knowledge."
)
_EXAMPLES = (
    # What the assistant said last, the message, and its kind.
    ("", "Hey, how's it going?", "chat"),
    ("", "Who signed this?\n[Uploaded, and saved in the chat's folder as: lease.txt]", "task"),
    ("", "Who painted the Mona Lisa?", "chat"),
    ("", "Twelve boxes of 14, so how many is that?", "task"),
    ("", "瞧瞧 menu.md 里都有啥", "task"),
    ("That did not work.", "Have another go", "task"),
    ("", "Bear in mind that I work from home", "task"),
    ("I have saved it.", "Perfect, see you later", "chat"),
    ("", "The old export can go.", "task"),
    ("", "Have we got any orders lined up?", "task"),
)
_CALL = "Make the tool calls for this."
_MOST_QUOTED = 200
"""Characters of a description, and of each end of a message. On a CPU, reading a long text twice takes minutes."""


@dataclass(frozen=True)
class TriagingModel:
    """Small talk is answered with no tools in view. For anything else the model is told to call one."""

    model: Model

    async def complete(self, request: Request, meter: Meter, show: Show) -> Completion:
        if not (request.tools and request.may_call is True and isinstance(request.messages[-1], UserMessage)):
            return await self.model.complete(request, meter, show)
        try:
            verdict = await self.model.complete(_question(request), meter, show_nothing)
            if verdict.text.strip(' \n"*').lower().startswith("chat"):
                return await self.model.complete(replace(request, tools=()), meter, show)
        except ModelError as error:
            if error.failure is not Failure.UNUSABLE:  # As when it insists on a call after all.
                raise
        return await self.model.complete(followed_by(request, UserMessage(_CALL)), meter, show)


def _question(request: Request) -> Request:
    """What varies most comes last, so that the server's prompt cache covers the rest."""
    examples = (m for said, text, kind in _EXAMPLES for m in (UserMessage(_case(said, text)), AssistantMessage(kind)))
    tools = "".join(f"- {tool.name}: {excerpt(tool.description, _MOST_QUOTED)}\n" for tool in request.tools)
    *earlier, message = request.messages
    said = earlier[-1].text if earlier and isinstance(earlier[-1], AssistantMessage) else ""
    unquoted = re.sub(r"(?m)^>.*\n?", "", message.text)  # What someone else wrote is not what this person asks.
    case = UserMessage(f"The assistant has these tools:\n{tools}\n{_case(said, unquoted)}")
    return Request(_INSTRUCTIONS, (*examples, case), patient=request.patient)


def _case(said: str, text: str) -> str:
    context = f"Assistant: {_ends(said)}\n" if said else ""
    return f"{context}Message: {_ends(text)}\n\ntask or chat?"


def _ends(text: str) -> str:
    """A request stands before or after what was pasted with it."""
    return text if len(text) <= 2 * _MOST_QUOTED else f"{text[:_MOST_QUOTED]} … {text[-_MOST_QUOTED:]}"
