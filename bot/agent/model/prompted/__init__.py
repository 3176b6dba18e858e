"""Tool calling for models that have none: tools go into the prompt, and calls are read from the reply."""

from bot.agent.model.prompted.cautious import Cautious
from bot.agent.model.prompted.mode import ToolMode
from bot.agent.model.prompted.prompt import describe

__all__ = ["Cautious", "ToolMode", "describe"]
