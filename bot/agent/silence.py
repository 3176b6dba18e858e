"""When an empty reply from the model is a right answer."""

from collections.abc import Collection

from bot.core.call import CallState
from bot.core.history import AnsweredCall, Exchange
from bot.core.records import Turn
from tools._host import Tool

NOTE = "\n[This was dealt with, and needed no reply.]"
"""Added to the turn, or a model would later find it unanswered, and do it again."""


def is_right(turn: Turn, exchange: Exchange, tools: Collection[Tool]) -> bool:
    """Whether the turn's work is done: a scheduled task has nothing to report, or what was asked has taken effect."""
    last_calls = exchange.replies[-1].calls if exchange.replies else ()
    if any(call.state is not CallState.DONE for call in last_calls):
        return False
    return turn.scheduled or bool(lasting_calls(exchange, tools))


def lasting_calls(exchange: Exchange, tools: Collection[Tool]) -> list[AnsweredCall]:
    """The turn's calls that did something. A look-up or a sum is of no use until the model passes it on."""
    lasting = {tool.name for tool in tools if not tool.repeatable or tool.preview}  # A preview shows a change.
    done = (call for reply in exchange.replies for call in reply.calls if call.state is CallState.DONE)
    return [call for call in done if call.name in lasting]
