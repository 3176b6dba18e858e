"""What a Slack user group can do."""

import asyncio
import itertools
import time

from benchmarks.stress.scene import Scene
from tests.support.stage import SLACK_USER, USER, pay

_GROUP = "S0614TZR7"
_MEMBERS, _WAITING = 1000, 10
_POLICY = f"""
[roles]
finance = ["slack:{_GROUP}"]

[[rule]]
name = "payments"
tools = ["ledger_pay"]
approve = {{ finance = 2 }}
"""
_ALLOWED_A_MINUTE = {"usergroups.users.list": 20, "users.list": 20, "users.info": 100}
"""By the tier of each method in Slack's reference."""


async def changes_of_a_group(scene: Scene) -> None:
    """Ten requests wait, each with a card for each member. For a minute, five members a second are replaced."""
    stage, slack = scene.stage, scene.stage.slack

    async def replace_members() -> None:
        for number in itertools.count():
            await slack.set_members(_GROUP, *slack.groups[_GROUP][1:], f"UNEW{number}")
            await asyncio.sleep(0.2)

    stage.add_slack()
    slack.groups[_GROUP] = [f"U{number}" for number in range(_MEMBERS)]
    await scene.start(_POLICY)
    await scene.until(lambda: slack.sockets, "a Socket Mode connection")
    async with scene.bystanders(), asyncio.TaskGroup() as tasks:
        stage.telegram.say(USER, stage.model.question([pay(f"payee{number}") for number in range(_WAITING)]).text)
        await scene.sees(USER, f"payee{_WAITING - 1}")
        earlier = len(slack.calls)
        changes = tasks.create_task(replace_members())
        end = time.monotonic() + 60
        while time.monotonic() < end:
            scene.waits.append(await scene.hello(SLACK_USER))
            await asyncio.sleep(1.5)
        changes.cancel()
        methods = [method for method, _ in slack.calls[earlier:]]
    scene.remarks += [f"{name} {methods.count(name)} of {most} allowed" for name, most in _ALLOWED_A_MINUTE.items()]
    assert "usergroups.users.list" in methods
    assert all(methods.count(name) <= most for name, most in _ALLOWED_A_MINUTE.items()), scene.remarks


CASES = (changes_of_a_group,)
