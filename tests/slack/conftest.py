import pytest

from bot.platforms.slack.adapter import Slack
from bot.platforms.slack.settings import SlackSettings
from tests.support.fake_slack import APP_TOKEN, BOT_TOKEN, FakeSlack


@pytest.fixture
async def workspace(host):
    workspace = FakeSlack()
    workspace.url = await host(workspace.routes())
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
def listen(slack, inbox, workspace, in_background, until):
    async def listen():
        task = in_background(slack.listen(inbox.receive))
        await until(lambda: workspace.sockets or task.done())
        return task

    return listen


@pytest.fixture
async def listening(listen):
    return await listen()
