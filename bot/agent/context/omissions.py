"""What to leave out of a request that was refused for a reason that we do not know."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from bot.agent.conversation import Conversation
from bot.core.history import AssistantMessage, Exchange, UserMessage
from bot.core.records import Summary
from bot.llm.base import Force, Suspect

SMALLEST_BUDGET = 2000
_SHRINK = 0.6
_REFUSED = UserMessage("[This message is left out, because the model's provider refused it.]")
_NO_TOOLS = "\n\nYour tools are out of order. If the request needs one, say so."


@dataclass(frozen=True)
class Omissions:
    """What a request goes without, so that a provider takes it. The stored history is never changed."""

    budget: int
    tools: frozenset[str] = frozenset()
    turns: frozenset[int] = frozenset()
    """The positions of the turns whose text is left out."""
    turns_before: int = 0
    """Turns before this position are left out whole, and the summary and the background with them."""
    all_tools: bool = False

    def applied_to(self, conversation: Conversation) -> Conversation:
        forced = conversation.may_call.name if isinstance(conversation.may_call, Force) else None
        if self.all_tools and forced is None:
            conversation = replace(conversation, system=conversation.system + _NO_TOOLS, tools=())
        elif self.tools:
            tools = tuple(tool for tool in conversation.tools if tool.name not in self.tools or tool.name == forced)
            conversation = replace(conversation, tools=tools)
        if self.turns or self.turns_before:
            *earlier, current = conversation.exchanges
            kept = (_blank(e) if e.position in self.turns else e for e in earlier if e.position >= self.turns_before)
            summary = conversation.summary if conversation.summary.through >= self.turns_before else Summary()
            background = "" if self.turns_before else conversation.background
            conversation = replace(conversation, summary=summary, exchanges=(*kept, current), background=background)
        return conversation

    def beyond(self, other: "Omissions") -> str:
        """What this leaves out and the `other` does not, for the log."""
        differences = {
            f"at most {self.budget} tokens (see BOT_CONTEXT_TOKENS)": self.budget != other.budget,
            f"the tools {', '.join(sorted(self.tools))} left out": self.tools != other.tools,
            "the turns that had failed left out": self.turns != other.turns,
            "all earlier turns left out": self.turns_before != other.turns_before,
            "no tools (run `countersign doctor`)": self.all_tools != other.all_tools,
        }
        return " and ".join(text for text, differs in differences.items() if differs)


def guesses_after_refusal(
    known: Omissions, conversation: Conversation, suspects: Suspect, tokens: int
) -> Iterator[Omissions]:
    """The omissions to try in turn, until the provider takes the request.

    Each adds one guess to what is `known`, the least harmful first. The refused request had about `tokens`.
    """
    conversation = known.applied_to(conversation)
    *earlier, current = conversation.exchanges
    if Suspect.FAILED_TURNS in suspects:
        unanswered = frozenset(e.position for e in earlier if not e.replies)
        # These stopped at a tool's result, which may be what was refused. Or they only wait for an admin.
        unfinished = frozenset(e.position for e in earlier if e.replies and e.replies[-1].calls)
        if unanswered:
            yield replace(known, turns=known.turns | unanswered)
        if unfinished:
            yield replace(known, turns=known.turns | unanswered | unfinished)
    while Suspect.SIZE in suspects and (tokens := int(tokens * _SHRINK)) >= SMALLEST_BUDGET:
        yield replace(known, budget=tokens)
    if suspects is Suspect.ANYTHING:
        if earlier or conversation.summary.text or conversation.background:
            yield replace(known, turns_before=current.position)
        if conversation.tools and not isinstance(conversation.may_call, Force):
            yield replace(known, all_tools=True)


def _blank(exchange: Exchange) -> Exchange:
    """An exchange with its text left out. The model must still know that a call was made, or it might make it again."""
    called = ", ".join(dict.fromkeys(call.name for reply in exchange.replies for call in reply.calls))
    note = f"[I called {called}, which may have taken effect.]" if called else "[There was no answer.]"
    return Exchange(exchange.position, _REFUSED, (AssistantMessage(note),))
