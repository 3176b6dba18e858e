"""Has a small model say whether a message needs a tool. Measure changes with `benchmarks.tasks` and `.bfcl`.

With its tools in view it judges that badly. It calls them for small talk, says that it cannot read files, and all but
stops calling once the chat holds a plain answer. Asked apart from the chat, with examples, it judges well.
"""

from dataclasses import dataclass, replace

from bot.core.history import UserMessage
from bot.core.remarks import uploaded
from bot.llm.base import Completion, Failure, Meter, Model, ModelError, Request, Show, show_nothing
from bot.llm.embedded import aside

_INSTRUCTIONS = (
    'You sort the messages that an assistant gets. Reply "task" if the message asks for something that one of its '
    'tools does or finds out, or if you are not sure. Reply "chat" if it is only small talk, or a question of general '
    "knowledge."
)
_EXAMPLES = (
    # What the assistant said last, the message, and its kind.
    ("", "Hey, how's it going?", "chat"),
    ("", f"Who signed this?\n{uploaded('lease.txt')}", "task"),
    ("", "Who painted the Mona Lisa?", "chat"),
    ("", "Twelve boxes of 14, so how many is that?", "task"),
    ("", "瞧瞧 menu.md 里都有啥", "task"),
    ("That did not work.", "Have another go", "task"),
    ("", "Bear in mind that I work from home", "task"),
    ("I have saved it.", "Perfect, see you later", "chat"),
    ("", "The old export can go.", "task"),
    ("", "Have we got any orders lined up?", "task"),
)


@dataclass(frozen=True)
class TriagingModel:
    """Small talk is answered with no tools in view."""

    model: Model

    async def complete(self, request: Request, meter: Meter, show: Show) -> Completion:
        if request.tools and request.may_call is True and isinstance(request.messages[-1], UserMessage):
            try:
                verdict = await self.model.complete(_question(request), meter, show_nothing)
                if verdict.text.strip(' \n"*').lower().startswith("chat"):
                    return await self.model.complete(replace(request, tools=()), meter, show)
            except ModelError as error:
                if error.failure is not Failure.UNUSABLE:  # As when it insists on a call after all.
                    raise
        return await self.model.complete(request, meter, show)


def _question(request: Request) -> Request:
    examples = ((_case(said, text), kind) for said, text, kind in _EXAMPLES)
    case = f"The assistant has these tools:\n{aside.tool_list(request)}\n{_case(*aside.last_exchange(request))}"
    return aside.question(_INSTRUCTIONS, examples, case, request)


def _case(said: str, text: str) -> str:
    return f"{aside.case(said, text)}\n\ntask or chat?"
