"""The embedded model: llama.cpp inside this process, for running with no API key."""

from bot.agent.local.defuse import Defused
from bot.agent.local.server import LocalServer, serve

__all__ = ["Defused", "LocalServer", "serve"]
