import asyncio
import contextlib
import socket

import aiohttp
import pytest


@pytest.fixture
def free_address():
    def find():
        with socket.create_server(("127.0.0.1", 0)) as probe:
            return f"127.0.0.1:{probe.getsockname()[1]}"

    return find


@pytest.fixture
def get():
    async def get(address, path):
        async with aiohttp.request("GET", f"http://{address}{path}") as response:
            return response.status, await response.text()

    return get


@pytest.fixture
async def launch(servers):
    """Starts the bot as a process of its own, which logs to a pipe."""
    processes = []

    async def launch(**settings):
        servers.env |= settings
        polls = servers.telegram.polls
        processes.append(await servers.spawn(stderr=asyncio.subprocess.PIPE))
        await servers.until(lambda: servers.telegram.polls > polls, "the first poll")
        return processes[-1]

    yield launch
    for process in processes:
        with contextlib.suppress(ProcessLookupError):
            process.kill()
        await process.wait()
