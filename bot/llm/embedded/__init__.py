"""The embedded model: llama.cpp inside this process, for running with no API key."""

from bot.llm.embedded.escaping import EscapingModel
from bot.llm.embedded.server import LocalServer, serve
from bot.llm.embedded.stepwise import StepwiseModel

__all__ = ["EscapingModel", "LocalServer", "StepwiseModel", "serve"]
