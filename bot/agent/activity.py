"""Slow work, such as a model request or a tool, between the commit that claims it and the one that records it."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from bot.store.base import Transaction

Commit = Callable[[Transaction], None]
"""Records an outcome. It may be applied twice, when the reply to a commit is lost, and must then change nothing."""


@dataclass
class Activity:
    id: str
    """Of its turn or its call."""
    turn: str
    perform: Callable[[], Awaitable[Commit]]
    tool: str = ""
    must_finish: bool = False
    """Cutting it short would leave its outcome unknown."""
    draft: Callable[[], str] = str
    """The model's text so far."""
