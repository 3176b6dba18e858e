import asyncio
import contextlib

import pytest
from aiohttp import web

from bot.core.settings.platforms import SlackSettings
from bot.platforms.slack import Slack
from tests.support.fake_slack import APP_TOKEN, BOT_TOKEN, FakeSlack


class Inbox:
    """Stands where the bot's store would."""

    def __init__(self):
        self.events = []
        self.words = ""
        self.broken = False
        self.tries = 0
        self.open = asyncio.Event()
        self.open.set()

    async def receive(self, event):
        self.tries += 1
        await self.open.wait()
        if self.broken:
            raise OSError("the disk is full")
        self.events.append(event)
        return self.words

    async def next(self):
        await _until(lambda: self.events)
        return self.events.pop(0)


async def _until(condition):
    async with asyncio.timeout(10):
        while not condition():
            await asyncio.sleep(0.005)


@pytest.fixture
def until():
    return _until


@pytest.fixture
def inbox():
    return Inbox()


@pytest.fixture
async def cleanup():
    async with contextlib.AsyncExitStack() as stack:
        yield stack


@pytest.fixture
def serve(cleanup):
    async def serve(routes):
        app = web.Application(client_max_size=64 << 20)
        app.add_routes(routes)
        runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.05)
        await runner.setup()
        cleanup.push_async_callback(runner.cleanup)
        await web.TCPSite(runner, "127.0.0.1", 0).start()
        return f"http://127.0.0.1:{runner.addresses[0][1]}"

    return serve


@pytest.fixture
async def workspace(serve):
    workspace = FakeSlack()
    workspace.url = await serve(workspace.routes())
    yield workspace
    assert workspace.faults == []


@pytest.fixture
def settings(workspace):
    usual = {"SLACK_BOT_TOKEN": BOT_TOKEN, "SLACK_APP_TOKEN": APP_TOKEN, "SLACK_API_URL": f"{workspace.url}/api/"}
    return lambda **changes: SlackSettings.load(usual | changes)


@pytest.fixture
def make_slack(settings, cleanup):
    def make_slack(**changes):
        slack = Slack(settings(**changes), {"help", "reset", "stop", "use"})
        cleanup.push_async_callback(slack.close)
        return slack

    return make_slack


@pytest.fixture
def slack(make_slack):
    return make_slack()


@pytest.fixture
def listen(slack, inbox, workspace, cleanup):
    async def listen():
        task = asyncio.create_task(slack.listen(inbox.receive))
        cleanup.push_async_callback(asyncio.wait, [task])
        cleanup.callback(task.cancel)
        await _until(lambda: workspace.sockets or task.done())
        return task

    return listen


@pytest.fixture
async def listening(listen):
    return await listen()
