"""Two models that act as one."""

import logging
import time
from dataclasses import dataclass, replace

from bot.llm.base import Completion, Failure, Meter, Model, ModelError, ModelRequest, Show, show_nothing

log = logging.getLogger(__name__)

REST_SECONDS = 60.0
"""For how long a model that is down is left alone, so that not every request waits out its retries."""


@dataclass
class WithFallback:
    """The first model answers, and the second stands in while the first is down or out of quota."""

    first: Model
    second: Model
    _resting_until: float = 0

    async def complete(self, request: ModelRequest, meter: Meter, show: Show) -> Completion:
        if time.monotonic() >= self._resting_until:
            try:
                return await self.first.complete(request, meter, show)
            except ModelError as error:
                if error.failure not in (Failure.UNAVAILABLE, Failure.NO_QUOTA):
                    raise
                log.warning("Using BOT_FALLBACK_MODEL for the next %g s after: %s", REST_SECONDS, error)
                self._resting_until = time.monotonic() + REST_SECONDS
        try:
            return await self.second.complete(request, meter, show)
        except ModelError as error:
            if error.failure in (Failure.UNAVAILABLE, Failure.NO_QUOTA, Failure.REJECTED):
                self._resting_until = 0
            raise


@dataclass(frozen=True)
class WithWriter:
    """One model chooses the calls, and the other writes everything that people read."""

    chooser: Model
    writer: Model

    async def complete(self, request: ModelRequest, meter: Meter, show: Show) -> Completion:
        if request.tools and request.may_call:
            choice = await self.chooser.complete(request, meter, show_nothing)
            if choice.calls:
                return replace(choice, text="")
        return await self.writer.complete(replace(request, may_call=False), meter, show)
