"""The agent loop: record what has finished, derive the next steps, start them, and repeat until nothing is left."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from bot.agent.activities import Activity, RunningActivities, WorkPlan
from bot.agent.asking import Asking
from bot.agent.live import LiveReplies, remove_live_message
from bot.agent.steps import Step, TurnAction, TurnStep, active_turn, next_deadline, next_steps
from bot.agent.uploads import Uploads
from bot.core.call import Call
from bot.core.retry import until_set
from bot.gate.execution import Execution
from bot.gate.steps import CallStep
from bot.store import calls, chats, turns
from bot.store.base import Commit, Store, Transaction
from bot.store.lease import Lease


@dataclass(frozen=True)
class Agent:
    """The worker for a chat's turns and calls."""

    store: Store
    asking: Asking
    execution: Execution
    uploads: Uploads
    live: LiveReplies

    async def work(self, chat: str, lease: Lease) -> None:
        """Work on a chat until it has nothing left to do, or only waits for people or for a deadline."""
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

    def _advance(self, chat: str, lease: Lease, finished: list[Commit], busy: set[str], tx: Transaction) -> WorkPlan:
        """Record the finished activities, and claim the next steps.

        It is one transaction, so that an outcome and the claim on what follows it share a commit.
        """
        locked = chats.lock(tx, chat)
        lease.check(tx)
        for commit in finished:
            commit(tx)
        if lease.draining:
            return WorkPlan()
        started: list[Activity] = []
        while True:
            open_turns = turns.open_in(tx, chat)
            unsettled = calls.unsettled(tx, chat)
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
        return WorkPlan(started, wanted, active_turn(open_turns, unsettled), deadline)

    def _begin(self, tx: Transaction, step: Step, lease: Lease, unsettled: Sequence[Call]) -> Activity | None:
        """Claim a step. Returns its activity, or None if the step was over at once."""
        match step:
            case CallStep(call=call):
                perform = self.execution.take(tx, step, lease)
                if perform is None:
                    return None
                return Activity(call.id, call.origin.id, perform, tool=call.tool, must_finish=not call.is_harmless)
            case TurnStep():
                return self._begin_turn_step(tx, step, unsettled)

    def _begin_turn_step(self, tx: Transaction, step: TurnStep, unsettled: Sequence[Call]) -> Activity | None:
        turn = step.turn
        match step.action:
            case TurnAction.ASK_MODEL:
                return self.asking.begin(tx, turn, unsettled)
            case TurnAction.FETCH_ATTACHMENTS:
                perform = partial(self.uploads.fetch, turn)
            case TurnAction.ERASE_FILES:
                perform = partial(self.uploads.erase, turn)
        return Activity(turn.id, turn.id, perform) if self.asking.claim(tx, turn) else None
