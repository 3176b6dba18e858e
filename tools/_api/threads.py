"""Running blocking code without holding up the event loop, or other blocking code."""

import asyncio
import contextvars
import threading
from collections.abc import Callable
from concurrent.futures import CancelledError, Future
from typing import TypeVar

T = TypeVar("T")


async def in_own_thread(work: Callable[[], T]) -> T:
    """Runs `work` in a new thread.

    A thread cannot be stopped, so in a shared pool one chat's hung calls would starve the rest and block exit.
    """
    future: Future[T] = Future()

    def run() -> None:
        if not future.set_running_or_notify_cancel():
            return
        try:
            future.set_result(work())
        except BaseException as error:
            # An exit would end the bot, a cancellation would pass for the caller's, and StopIteration would hang it.
            plain = isinstance(error, Exception) and not isinstance(error, StopIteration | CancelledError)
            future.set_exception(error if plain else RuntimeError(repr(error)))

    threading.Thread(target=contextvars.copy_context().run, args=[run], daemon=True).start()
    return await asyncio.wrap_future(future)
