"""/pending and /report on a full store. One call goes through the bot, and the rest are copies of it."""

import asyncio
import statistics
import time
from functools import partial

from benchmarks.stress.scene import Scene
from bot.core.settings.process import ProcessSettings
from bot.store.base import Store
from bot.store.connect import open_store
from tests.support import clones
from tests.support.stage import ADMIN, USER, pay

_APPROVER = 11
_POLICY = f"""
[roles]
finance = ["telegram:{_APPROVER}"]

[[rule]]
name = "payments"
tools = ["ledger_pay"]
approve = {{ finance = 1 }}

[tools.ledger_pay]
title = "Pay {{amount}} to {{payee}}"
money = {{ amount = "amount", currency = "USD", minor = true }}
"""
_BATCH = 2000


async def _start(scene: Scene) -> Store:
    await scene.start(_POLICY)
    return await scene.stack.enter_async_context(open_store(ProcessSettings.load(scene.stage.env)))


async def a_long_list(scene: Scene) -> None:
    stage, store, waiting = scene.stage, await _start(scene), 1000 * scene.times
    await stage.request(pay("Waiter"), "Waiter", admin=_APPROVER)
    await store.transact(partial(clones.clone_waiting, word="Waiter", count=waiting - 1))
    seconds = []
    async with scene.bystanders():
        for number in range(1, 6):
            await asyncio.sleep(1)
            began = time.monotonic()
            stage.telegram.say(_APPROVER, "/pending")
            await scene.sees(_APPROVER, f"Waiting: {waiting:,}", times=number)
            seconds.append(time.monotonic() - began)
    scene.remarks.append(f"the list of {waiting:,} took a median of {statistics.median(seconds):.2f} s")


async def a_long_report(scene: Scene) -> None:
    stage, store, calls = scene.stage, await _start(scene), 10_000 * scene.times
    question, card = await stage.request(pay("Payee"), "Payee", admin=_APPROVER)
    await stage.press(_APPROVER, card, "approve")
    await scene.sees(USER, question.answer)
    entries = await store.transact(partial(clones.entries_of, word="Payee"))
    clone = partial(clones.clone_entries, entries=entries, word="Payee", seconds_apart=29 * 86_400 / calls)
    for first in range(1, calls, _BATCH):
        await store.transact(partial(clone, numbers=range(first, min(first + _BATCH, calls))))
    async with scene.bystanders():
        began = time.monotonic()
        stage.telegram.say(ADMIN, "/report")
        await scene.until(lambda: any(each.attachment for each in stage.telegram.seen(ADMIN)), "the report's file")
        seconds = time.monotonic() - began
    assert f"Done: {calls:,}" in stage.shown(ADMIN)
    size = len(stage.telegram.seen(ADMIN)[-1].attachment) / 1e6
    scene.remarks.append(f"the report of {calls:,} took {seconds:.0f} s, and has {size:.0f} MB")


CASES = (a_long_list, a_long_report)
