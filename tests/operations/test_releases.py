import sqlite3
import time
from contextlib import closing

import pytest

from tests.operations.make_release_store import RELEASES
from tests.support.fake_model import Reply, transcript
from tests.support.fake_telegram import Message
from tests.support.stage import ADMIN, USER

STORES = sorted(RELEASES.glob("*.sql"))


def test_a_store_is_kept():
    assert STORES


@pytest.mark.parametrize("script", STORES, ids=lambda path: path.stem)
async def test_a_release_s_store_keeps_its_history_its_waiting_approval_and_its_reminder(servers, script):
    (servers.folder / "data").mkdir()
    with closing(sqlite3.connect(servers.folder / "data/countersign.db")) as store:
        store.executescript(script.read_text(encoding="utf-8"))
        ((call, requested_at),) = store.execute("SELECT call, at FROM audit WHERE event = 'requested'")
        refs = [ref.split("/") for (ref,) in store.execute("SELECT ref FROM cards")]
    cards = {int(chat): Message(int(number), int(chat), None, "a card", {}, []) for chat, number in refs}
    servers.telegram.messages |= {card.id: card for card in cards.values()}
    servers.time_ahead = requested_at + 60 - time.time()
    servers.model.will(Reply("It is paid."))

    await servers.start()
    await servers.press(ADMIN, cards[ADMIN], data=f"approve:{call}")
    await servers.sees(USER, "It is paid.")
    await servers.sees(ADMIN, "Done: receiptAnn")

    assert servers.ledger() == ["paid Ann 4200"]
    history = transcript(servers.model.requests[-1])
    assert all(words in history for words in ("Look up plum, 李子.", "receiptplum", "receiptAnn"))
    assert "Water the plants" not in servers.shown(USER)
    servers.time_ahead += 2 * 3600
    await servers.sees(USER, "⏰ Water the plants")
