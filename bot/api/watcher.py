"""Waiting for calls to move on. One task reads the store for all who wait, so none holds a transaction."""

import asyncio
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from functools import partial

from bot.core.call import CallState
from bot.core.retry import until_set
from bot.store import calls
from bot.store.base import Store, Transaction

POLL_SECONDS = 0.25
"""Seconds between looks while anyone waits. That is how a change made on another replica is noticed."""


@dataclass(frozen=True, eq=False)
class _Wait:
    chat: str
    call: str
    states: Collection[CallState]
    wanted: Callable[[], bool]
    over: asyncio.Event = field(default_factory=asyncio.Event)


class Watcher:
    """Ends the long polls whose calls have changed state."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._waits: set[_Wait] = set()
        self._nudged = asyncio.Event()
        self._task: asyncio.Task[None] | None = None
        self._closed = False

    async def wait(
        self, chat: str, call: str, states: Collection[CallState], seconds: float, wanted: Callable[[], bool]
    ) -> None:
        """Wait up to `seconds`, while the call is in one of these unsettled states and an answer is still wanted."""
        if self._closed:
            return
        self._waits.add(wait := _Wait(chat, call, states, wanted))
        if not self._task or self._task.done():
            self._task = asyncio.create_task(self._watch())
        self.nudge()  # It may have changed since the caller read it.
        try:
            await until_set(wait.over, seconds)
        finally:
            self._waits.remove(wait)

    def nudge(self) -> None:
        """Have the store be read now, as a call may have changed."""
        self._nudged.set()

    async def close(self) -> None:
        self._closed = True
        for wait in self._waits:
            wait.over.set()
        if self._task and self._task.cancel():
            await asyncio.wait([self._task])

    async def _watch(self) -> None:
        while waits := list(self._waits):
            self._nudged.clear()
            states = await self._store.transact_retrying(partial(_states, {wait.chat for wait in waits}))
            for wait in waits:
                if states.get(wait.call) not in wait.states or not wait.wanted():
                    wait.over.set()
            await until_set(self._nudged, POLL_SECONDS)


def _states(chats: Collection[str], tx: Transaction) -> dict[str, CallState]:
    return {call: state for chat in chats for call, state in calls.unsettled_states(tx, chat).items()}
