"""Learning whether the platforms accept this process, before it changes anything in the store."""

import asyncio
import logging
from collections.abc import Callable, Collection, Coroutine
from typing import Any, Protocol, runtime_checkable

from bot.platforms.base import Platform
from bot.runtime.runners.tasks import cancel

log = logging.getLogger(__name__)
PATIENCE = 10
"""Seconds for which a platform that is away holds up the others."""


@runtime_checkable
class SignsIn(Protocol):
    """A platform that can reject our settings. Both steps wait out an outage, and raise SettingError if it does."""

    async def check_tokens(self) -> None:
        """Changes nothing on the platform."""

    async def register_webhook(self) -> None:
        """Have the platform send its events to our public URL, if it takes that from us."""


async def sign_in(platforms: Collection[Platform], serves_programs: bool) -> None:
    """Returns once every platform has accepted us or, if one is away, once there is somebody else to serve."""
    remote = [platform for platform in platforms if isinstance(platform, SignsIn)]
    serves_others = serves_programs or len(remote) < len(platforms)
    accepted = await _on_each(remote, lambda platform: platform.check_tokens(), serves_others)
    # Only now, as a webhook takes the events away from a bot that is running.
    await _on_each(accepted, lambda platform: platform.register_webhook(), serves_others)


async def _on_each(
    platforms: Collection[SignsIn], step: Callable[[SignsIn], Coroutine[Any, Any, None]], serves_others: bool
) -> list[SignsIn]:
    """Returns the platforms that took the step in time. The others take it when they start to listen."""
    tasks = {asyncio.create_task(step(platform)): platform for platform in platforms}
    if not tasks:
        return []
    try:
        done, _ = await asyncio.wait(tasks, timeout=PATIENCE, return_when=asyncio.FIRST_EXCEPTION)
        if not done and not serves_others:
            log.warning("No platform answers yet, so the bot is not serving")
            done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        await asyncio.gather(*done)
        return [tasks[task] for task in done]
    finally:
        await cancel(tasks)
