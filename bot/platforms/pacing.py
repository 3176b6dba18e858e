"""Keeping within a platform's rate limits, so that it rarely has to refuse us."""

import asyncio
import contextlib
import time

from cachetools import TLRUCache

from bot.core.records import Route
from bot.platforms.base import Capabilities

_CHAT_BURST = 5
"""Messages that may go to one room at once. The platforms limit the average, and allow a short burst."""
_UNASKED_IN_LINE = 3
"""Messages that their readers did not ask for, and that may wait ahead of one that was asked for."""
_EVERYWHERE, _LIVE_MESSAGES = "", "live messages"


class Pacer:
    """Spaces messages out. For each limit it keeps the time until which those sent so far have used it up."""

    def __init__(self, capabilities: Capabilities) -> None:
        self._capabilities = capabilities
        self._busy_until: TLRUCache[str, float] = TLRUCache(100_000, ttu=lambda key, until, now: until)
        self._places_for_unasked = asyncio.Semaphore(_UNASKED_IN_LINE)
        self.waited = 0.0
        """Seconds that messages have spent waiting here."""

    async def wait(self, route: Route, is_unasked: bool = False) -> None:
        interval = self._capabilities.private_interval if route.private else self._capabilities.group_interval
        await self._take(route.room, interval, credit=interval * (_CHAT_BURST - 1))
        async with self._places_for_unasked if is_unasked else contextlib.nullcontext():
            await self._take(_EVERYWHERE, self._capabilities.overall_interval, credit=1)

    @property
    def has_line_of_unasked(self) -> bool:
        return self._places_for_unasked.locked()

    def hold(self, route: Route, seconds: float) -> None:
        """The platform has asked for a pause, which keeps typing signs and live messages away too."""
        self._busy_until[route.room] = time.monotonic() + max(seconds, self._debt(route.room))

    def is_quiet(self, route: Route) -> bool:
        """Whether something optional can be sent without delaying a real message."""
        return not self._debt(route.room) and self._debt(_EVERYWHERE) < 0.5

    def claim_live_message(self, route: Route) -> bool:
        if not self.is_quiet(route) or self._debt(_LIVE_MESSAGES):
            return False
        self._busy_until[_LIVE_MESSAGES] = time.monotonic() + self._capabilities.live_interval
        return True

    def _debt(self, key: str) -> float:
        return max(0.0, self._busy_until.get(key, 0.0) - time.monotonic())

    async def _take(self, key: str, interval: float, credit: float) -> None:
        debt = self._debt(key)
        self._busy_until[key] = time.monotonic() + debt + interval
        if debt > credit:
            self.waited += debt - credit
            await asyncio.sleep(debt - credit)
