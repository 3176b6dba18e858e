"""Tool calling for models that have none: tools go into the prompt, and calls are read from the reply."""

from bot.llm.prompted.mode import ToolMode
from bot.llm.prompted.prompt import describe

__all__ = ["ToolMode", "describe"]
