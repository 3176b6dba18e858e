import pytest

from bot.agent import live
from bot.chat.delivery import Delivery
from bot.core.outgoing import Answer, LiveMessage, Part
from bot.core.records import Person, Route, Turn
from bot.platforms.base import Capabilities
from bot.store import chats, outbox, turns
from bot.store.lease import Lease, LeaseLost
from bot.store.sqlite import open_sqlite

ROUTE = Route("telegram", "1")


class Screen:
    name, capabilities = "telegram", Capabilities(4096, 0, 0, 0, 0)

    def __init__(self):
        self.messages = {"preview": "The ans"}

    def render(self, markdown):
        return [Part(markdown)]

    async def send(self, route, part):
        self.messages[part.text] = part.text
        return part.text

    async def edit(self, ref, part):
        self.messages[ref] = part.text

    async def delete(self, ref):
        del self.messages[ref]


class Pause:
    """In place of the wait for a rate limit."""

    def __init__(self, meanwhile=None):
        self.meanwhile = meanwhile

    async def wait(self, route, is_unasked):
        if self.meanwhile:
            await self.meanwhile()


class Losable(Lease):
    lost = False

    def check(self, tx):
        if self.lost:
            raise LeaseLost

    async def confirm(self):
        self.check(None)


async def test_a_replica_that_wakes_from_a_pause_shows_no_old_preview_after_the_answer(tmp_path):
    platform, lease = Screen(), Losable()

    def deliver(lease, pause):
        return Delivery(store, {"telegram": platform}, {"telegram": pause}, None, tmp_path).work(ROUTE.chat, lease)

    async def another_replica_takes_over():
        lease.lost = True
        await store.transact(lambda tx: outbox.add(tx, ROUTE, Answer("The answer is 42.")))
        await deliver(Lease(), Pause())

    async with open_sqlite(tmp_path / "store") as store:
        await store.transact(lambda tx: outbox.set_live_message(tx, ROUTE.chat, "preview"))
        await store.transact(lambda tx: outbox.add(tx, ROUTE, LiveMessage("The answer is")))
        with pytest.raises(LeaseLost):
            await deliver(lease, Pause(another_replica_takes_over))
    assert list(platform.messages.values()) == ["The answer is 42."]


async def test_a_replica_that_wakes_from_a_pause_stores_no_preview_of_its_old_draft(tmp_path):
    turn, lease = Turn(id="a", route=ROUTE, sender=Person("telegram:1", "Ann"), text="", prompt=""), Losable()
    async with open_sqlite(tmp_path / "store") as store:
        await store.transact(lambda tx: (chats.lock(tx, turn.chat), turns.add(tx, turn)))
        lease.lost = True
        with pytest.raises(LeaseLost):
            await store.transact(lambda tx: live._enqueue_live_message(turn, "The ans", lease, tx))
        assert await store.transact(lambda tx: live._enqueue_live_message(turn, "The answer", Lease(), tx))
