import pytest

from bot.chat.delivery import Delivery
from bot.outgoing import Answer, Preview
from bot.platforms.base import Limits, Part
from bot.records import Route
from bot.runners.base import Lease, LeaseLost
from bot.store import outbox
from bot.store.sqlite import open_sqlite

ROUTE = Route("telegram", "1")


class OneMessage:
    name, limits, text = "telegram", Limits(4096, 0, 0, 0, 0), "The ans"

    def render(self, markdown):
        return [Part(markdown)]

    async def edit(self, ref, part):
        self.text = part.text


class Pause:
    """In place of the wait for a rate limit."""

    def __init__(self, meanwhile=None):
        self.meanwhile = meanwhile

    async def wait(self, route):
        if self.meanwhile:
            await self.meanwhile()


class Losable(Lease):
    lost = False

    def check(self, tx):
        if self.lost:
            raise LeaseLost

    async def confirm(self):
        self.check(None)


async def test_a_replica_that_wakes_from_a_pause_writes_no_old_preview_over_the_answer(tmp_path):
    platform, lease = OneMessage(), Losable()

    def deliver(lease, pause):
        return Delivery(store, {"telegram": platform}, {"telegram": pause}, None, tmp_path).work(ROUTE.chat, lease)

    async def another_replica_takes_over():
        lease.lost = True
        await store.transact(lambda tx: outbox.add(tx, ROUTE, Answer("The answer is 42.")))
        await deliver(Lease(), Pause())

    async with open_sqlite(tmp_path / "store") as store:
        await store.transact(lambda tx: outbox.set_preview(tx, ROUTE.chat, "message"))
        await store.transact(lambda tx: outbox.add(tx, ROUTE, Preview("The answer is")))
        with pytest.raises(LeaseLost):
            await deliver(lease, Pause(another_replica_takes_over))
    assert platform.text == "The answer is 42."
