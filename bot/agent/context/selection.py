"""Which tools a request offers, and the tool that finds the others."""

import re
from collections.abc import Awaitable, Callable, Sequence

from bot.agent.context.budget import clip
from bot.agent.context.relevance import scores
from bot.agent.conversation import WITHDRAW_TOOL, Conversation
from bot.core.history import AnsweredCall
from bot.llm.base import Force
from bot.llm.tokens import tool_tokens
from tools._host import Context, Tool, ToolSpec, built, tool

LOOKUP = "find_tools"
"""The tool with which a model finds those that it was not offered."""
MOST_FOUND = 5
_RECENT_EXCHANGES = 4
_QUERY_TOKENS = 600


def lookup_tool(tools_for: Callable[[str], Awaitable[Sequence[ToolSpec]]]) -> Tool:
    """The tool `find_tools`, which searches all the tools that a person may call."""

    @tool(repeatable=True, trusted_result=True)
    async def find_tools(need: str, context: Context) -> str:
        """Find more tools, when none of those offered fits. What it finds can then be called.

        Args:
            need: A few keywords for the job.
        """
        others = [spec for spec in await tools_for(context.user) if spec.name != LOOKUP]
        ranked = sorted(zip(scores(others, clip(need, _QUERY_TOKENS)), others, strict=True), key=lambda pair: -pair[0])
        lines = [f"- {spec.name}: {' '.join(spec.description.split())[:150]}" for score, spec in ranked if score]
        return "\n".join(lines[:MOST_FOUND]) or "No tool matches. Try other keywords, or English ones."

    return built(find_tools)


def choose_tools(conversation: Conversation, most: int, room: int) -> tuple[ToolSpec, ...]:
    """At most `most` tools in about `room` tokens, always in their given order, which keeps the prefix stable."""
    forced = conversation.may_call.name if isinstance(conversation.may_call, Force) else ""
    tools = [spec for spec in conversation.tools if spec.name != LOOKUP or forced == LOOKUP]
    if len(tools) <= most and sum(map(tool_tokens, tools)) <= room:
        return tuple(tools)

    chosen = {spec.name: tool_tokens(spec) for spec in conversation.tools if spec.name in (forced, LOOKUP)}
    room -= sum(chosen.values())
    for spec in _by_priority(tools, conversation):
        if len(chosen) >= most:
            break
        if spec.name not in chosen and tool_tokens(spec) <= room:
            chosen[spec.name] = tool_tokens(spec)
            room -= chosen[spec.name]
    return tuple(spec for spec in conversation.tools if spec.name in chosen)


def _by_priority(tools: Sequence[ToolSpec], conversation: Conversation) -> list[ToolSpec]:
    """What this turn found or used, then the best matches for its question, then what recent turns were about."""
    *earlier, current = conversation.exchanges[-_RECENT_EXCHANGES:]
    this_turn = [name for reply in reversed(current.replies) for call in reply.calls for name in _named_by(call)]
    before = {name for e in earlier for reply in e.replies for call in reply.calls for name in _named_by(call)}
    now = scores(tools, clip(current.question.text, _QUERY_TOKENS))
    lately = scores(tools, " ".join(clip(exchange.question.text, _QUERY_TOKENS) for exchange in earlier))
    good = max(now, default=0) / 2
    first = [*this_turn, WITHDRAW_TOOL]

    def priority(place: int) -> tuple[int, float, bool, float]:
        name = tools[place].name
        turn = first.index(name) if name in first else len(first)
        return turn, -now[place] if now[place] >= good else 0, name not in before, -now[place] - lately[place] / 2

    return [tools[place] for place in sorted(range(len(tools)), key=priority)]


def _named_by(call: AnsweredCall) -> list[str]:
    return re.findall(r"^- ([\w-]+):", call.result, re.MULTILINE) if call.name == LOOKUP else [call.name]
