"""The agent loop: record what has finished, derive the next steps, start them, and repeat until nothing is left."""

import asyncio
import contextlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import assert_never

from bot.agent.activity import Activity, Commit
from bot.agent.asking import Asking
from bot.agent.execution import Execution
from bot.agent.in_hand import InHand, Plan
from bot.agent.live import LiveReplies, remove_preview
from bot.agent.steps import Ask, Expire, Fetch, Recover, Remind, Run, Step, active_turn, next_deadline, next_steps
from bot.agent.uploads import Uploads
from bot.chat.approvals import Approvals
from bot.core.records import Call, CallState
from bot.store import calls, chats, turns
from bot.store.base import Store, Transaction
from bot.store.lease import Lease


@dataclass(frozen=True)
class Agent:
    store: Store
    asking: Asking
    execution: Execution
    approvals: Approvals
    uploads: Uploads
    live: LiveReplies

    async def work(self, chat: str, lease: Lease) -> None:
        in_hand = InHand(lease, self.live)
        try:
            while True:
                lease.nudged.clear()
                finished = in_hand.collect()
                plan = await self.store.persist(partial(self._advance, chat, lease, finished, in_hand.ids))
                in_hand.follow(plan)
                if not in_hand.ids:
                    return
                await _until_nudged(lease, plan.deadline and plan.deadline - self.store.clock())
        finally:
            in_hand.drop_all()

    def _advance(self, chat: str, lease: Lease, finished: list[Commit], in_hand: set[str], tx: Transaction) -> Plan:
        """One transaction, so that an outcome and the claim on what follows it share a commit."""
        locked = chats.lock(tx, chat)
        lease.check(tx)
        for commit in finished:
            commit(tx)
        if lease.draining:
            return Plan()
        started: list[Activity] = []
        while True:
            open_turns, unsettled = turns.open_in(tx, chat), calls.unsettled(tx, chat)
            steps = next_steps(open_turns, unsettled, in_hand | {activity.id for activity in started}, tx.now)
            begun = [self._begin(tx, step, lease, unsettled) for step in steps]
            started += filter(None, begun)
            # A step that was over at once has changed the records, and may have made room for another.
            if all(begun):
                break
        deadline = next_deadline(open_turns, unsettled, tx.now)
        if not in_hand and not started:
            remove_preview(tx, locked)
            chats.sleep_until(tx, chat, deadline)
        wanted = {turn.id for turn in open_turns} | {call.id for call in unsettled}
        return Plan(started, wanted, active_turn(open_turns, unsettled), deadline)

    def _begin(self, tx: Transaction, step: Step, lease: Lease, unsettled: Sequence[Call]) -> Activity | None:
        match step:
            case Ask(turn):
                return self.asking.begin(tx, turn, unsettled)
            case Fetch(turn):
                if self.asking.claim(tx, turn):
                    return Activity(turn.id, turn.id, partial(self.uploads.fetch, turn))
            case Run(call):
                return self.execution.begin(tx, call, lease)
            case Recover(call):
                self.execution.recover(tx, call)
            case Remind(call):
                self.approvals.remind(tx, call)
            case Expire(call):
                self.approvals.settle(tx, call, CallState.EXPIRED)
            case _:
                assert_never(step)
        return None


async def _until_nudged(lease: Lease, seconds: float | None) -> None:
    with contextlib.suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await lease.nudged.wait()
