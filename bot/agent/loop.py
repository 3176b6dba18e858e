"""The agent loop: record what has finished, derive the next steps, start them, and repeat until nothing is left."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from bot.agent.activities import Activity, Plan, RunningActivities
from bot.agent.asking import Asking
from bot.agent.live import LiveReplies, remove_live_message
from bot.agent.steps import Step, TurnStep, active_turn, next_deadline, next_steps
from bot.agent.uploads import Uploads
from bot.core.records import Call
from bot.core.retry import until_set
from bot.gate.execution import Execution
from bot.gate.steps import CallStep
from bot.store import calls, chats, turns
from bot.store.base import Commit, Store, Transaction
from bot.store.lease import Lease


@dataclass(frozen=True)
class Agent:
    store: Store
    asking: Asking
    execution: Execution
    uploads: Uploads
    live: LiveReplies

    async def work(self, chat: str, lease: Lease) -> None:
        running = RunningActivities(lease, self.live)
        try:
            while True:
                lease.nudged.clear()
                finished = running.collect()
                plan = await self.store.transact_retrying(partial(self._advance, chat, lease, finished, running.ids))
                running.follow(plan)
                if not running.ids:
                    return
                await until_set(lease.nudged, plan.deadline and plan.deadline - self.store.clock())
        except Exception:
            await running.wind_down()  # A fault of ours is no reason to cut a payment short.
            raise
        finally:
            running.cancel_all()

    def _advance(self, chat: str, lease: Lease, finished: list[Commit], busy: set[str], tx: Transaction) -> Plan:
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
            steps = next_steps(open_turns, unsettled, busy | {activity.id for activity in started}, tx.now)
            begun = [self._begin(tx, step, lease, unsettled) for step in steps]
            started += filter(None, begun)
            # A step that was over at once has changed the records, and may have made room for another.
            if all(begun):
                break
        deadline = next_deadline(open_turns, unsettled, tx.now)
        if not busy and not started:
            remove_live_message(tx, locked)
            chats.sleep_until(tx, chat, deadline)
        wanted = {turn.id for turn in open_turns} | {call.id for call in unsettled}
        return Plan(started, wanted, active_turn(open_turns, unsettled), deadline)

    def _begin(self, tx: Transaction, step: Step, lease: Lease, unsettled: Sequence[Call]) -> Activity | None:
        match step:
            case CallStep(call=call):
                perform = self.execution.take(tx, step, lease)
                return perform and Activity(call.id, call.origin.id, perform, call.tool, not call.is_harmless)
            case TurnStep("ask", turn):
                return self.asking.begin(tx, turn, unsettled)
            case TurnStep(action, turn):
                chore = self.uploads.erase if action == "erase" else self.uploads.fetch
                return Activity(turn.id, turn.id, partial(chore, turn)) if self.asking.claim(tx, turn) else None
