"""The one policy for trying again: pauses that double, up to a ceiling."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import TypeVar

T = TypeVar("T")

FIRST_PAUSE = 0.5


class Outage(Exception):
    """No fault of the program, so the log gives its reason and no traceback."""


def backoff(failures: int, longest: float = 30) -> float:
    """Seconds to wait after this many failures in a row."""
    return float(min(FIRST_PAUSE * 2 ** min(failures - 1, 20), longest))


async def retrying(
    attempt: Callable[[], Awaitable[T]],
    on: type[Exception] | tuple[type[Exception], ...],
    *,
    tries: int | None = None,
    longest: float = 30,
    notify: Callable[[Exception], object] = lambda error: None,
) -> T:
    """Repeat `attempt` while it raises `on`: for ever, or for so many `tries`, after which the last error is raised.

    An error whose `seconds` is set, as by a Retry-After header, is waited out for that long.
    """
    failures = 0
    while True:
        try:
            return await attempt()
        except on as error:
            failures += 1
            if failures == tries:
                raise
            notify(error)
            pause = getattr(error, "seconds", None) or backoff(failures, longest)
        await asyncio.sleep(pause)


async def until_set(event: asyncio.Event, seconds: float | None) -> None:
    """A pause that the event cuts short."""
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await event.wait()
