"""The real process, whose writes the kernel refuses for a while: its limit on the size of a file is set to 0."""

import asyncio
import resource

import pytest

from tests.support.stage import ADMIN, OTHER_USER, SLACK_USER, USER

pytestmark = pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="only Linux sets another process's limits")

# The limit would stop a ledger too, so a payment is an empty file, with a new name each time.
TOOLS = '''
import asyncio, pathlib, uuid

@tool(approval=True)
async def wire_money(payee: str) -> str:
    """Pay, and wait for the bank."""
    pathlib.Path(f"paid-{payee}-{uuid.uuid4()}").touch()
    while not pathlib.Path("bank-confirms").exists():
        await asyncio.sleep(0.01)
    pathlib.Path(f"ended-{payee}").touch()
    return f"receipt{payee}"
'''


class Process:
    def __init__(self, stage, process):
        self.stage, self.process, self.log = stage, process, []

    async def read_log(self):
        async for line in self.process.stdout:
            self.log.append(line.decode())

    def fill_disk(self):
        resource.prlimit(self.process.pid, resource.RLIMIT_FSIZE, (0, resource.RLIM_INFINITY))

    def make_room(self):
        resource.prlimit(self.process.pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY, resource.RLIM_INFINITY))

    async def logs(self, words, times=1):
        await self.stage.until(lambda: sum(words in line for line in self.log) >= times, f"{words!r} in the log")


@pytest.fixture
async def process(servers):
    servers.add_slack()
    servers.add_tools(TOOLS)
    servers.env["PYTHONDONTWRITEBYTECODE"] = "1"
    bot = Process(servers, await servers.spawn(stdout=asyncio.subprocess.PIPE, stderr=asyncio.subprocess.STDOUT))
    reading = asyncio.create_task(bot.read_log())
    try:
        await servers.until(lambda: servers.telegram.polls and servers.slack.sockets, "the bot to connect", 60)
        yield bot
    finally:
        bot.process.kill()
        await bot.process.wait()
        await reading


async def test_a_full_disk_confirms_nothing_starts_nothing_and_loses_nothing(servers, process):
    def payments(payee):
        return len(list(servers.folder.glob(f"paid-{payee}-*")))

    running, card = await servers.request(("wire_money", {"payee": "Ann"}), "Ann")
    await servers.press(ADMIN, card, "approve")
    await servers.until(lambda: payments("Ann"), "the first payment to start")
    waiting, card = await servers.request(("wire_money", {"payee": "Bob"}), "Bob", user=OTHER_USER)

    process.fill_disk()
    (servers.folder / "bank-confirms").touch()
    on_telegram, on_slack = servers.model.question(), servers.model.question()
    servers.telegram.say(USER, on_telegram.text)
    servers.telegram.press(ADMIN, card, card.button("approve"))
    await servers.slack.say(SLACK_USER, on_slack.text)
    await servers.until((servers.folder / "ended-Ann").exists, "the first payment to end")
    await process.logs("Could not store an update", times=2)
    await process.logs("Could not store an event")

    assert len(servers.telegram.unconfirmed) == 2
    assert not servers.slack.acked
    assert not payments("Bob")
    assert not servers.model.about(on_telegram) + servers.model.about(on_slack)

    process.make_room()
    assert await servers.slack.redeliver() == 1
    await servers.sees(f"D{SLACK_USER}", on_slack.answer)
    await servers.sees(USER, on_telegram.answer)
    await servers.sees(USER, f"receiptAnn {running.answer}")
    await servers.sees(OTHER_USER, f"receiptBob {waiting.answer}")
    assert (payments("Ann"), payments("Bob")) == (1, 1)
