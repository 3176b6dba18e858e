"""Fixtures for testing a platform's adapter without the rest of the bot."""

import asyncio
import contextlib
from collections import defaultdict

import pytest

from tests.support import loopback


class Inbox:
    """Stands in for the store: it keeps events in order, and can be made to fail or to wait."""

    def __init__(self):
        self.events = []
        self.tries = 0
        self.words = ""
        """What whoever pressed a button is told."""
        self.broken = False
        self.before = None
        """Awaited with each event before it is kept."""
        self.open = asyncio.Event()
        self.open.set()
        self._in_order = defaultdict(asyncio.Lock)

    async def receive(self, event):
        self.tries += 1
        async with self._in_order[event.route.chat]:
            await self.open.wait()
            if self.before:
                await self.before(event)
            if self.broken:
                raise OSError("the disk is full")
            self.events.append(event)
        return self.words

    async def next(self):
        await loopback.until(lambda: self.events)
        return self.events.pop(0)

    @property
    def texts(self):
        return [event.text for event in self.events]


@pytest.fixture
def inbox():
    return Inbox()


@pytest.fixture
def until():
    return loopback.until


@pytest.fixture
async def cleanup():
    async with contextlib.AsyncExitStack() as stack:
        yield stack


@pytest.fixture
def host(cleanup):
    """Serves routes until the test ends, and returns their root URL."""
    return lambda routes: cleanup.enter_async_context(loopback.hosting(routes))


@pytest.fixture
def in_background(cleanup):
    """Runs a coroutine until the test ends, and returns its task."""

    def start(coroutine):
        task = asyncio.create_task(coroutine)
        cleanup.push_async_callback(asyncio.gather, task, return_exceptions=True)
        cleanup.callback(task.cancel)
        return task

    return start
