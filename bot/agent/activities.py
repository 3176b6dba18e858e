"""The slow work that a chat's worker has running. Losing it loses nothing that the journal cannot account for."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Collection, Sequence
from dataclasses import dataclass
from functools import partial

from bot.agent.live import LiveReplies
from bot.core.logs import current_turn
from bot.core.records import Turn
from bot.core.texts import words
from bot.store.base import Commit
from bot.store.lease import Lease, LeaseLost

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Activity:
    """A model request, a download or a tool, between the commit that claims it and the one that records it."""

    id: str
    """The id of the turn or the call that it works on."""
    turn: str
    perform: Callable[[], Awaitable[Commit | None]]
    tool: str = ""
    must_finish: bool = False
    """Cutting it short would leave its outcome unknown."""
    draft: Callable[[], str] = str
    """The model's text so far."""


@dataclass(frozen=True)
class WorkPlan:
    """What one pass of the loop decided: the activities to start, those to keep, and when to look again."""

    start: Sequence[Activity] = ()
    wanted: Collection[str] = ()
    """The turns and calls that are still worth working on."""
    active: Turn | None = None
    deadline: float | None = None


class RunningActivities:
    """The tasks of one chat's activities, and the live message that shows them."""

    def __init__(self, lease: Lease, live: LiveReplies) -> None:
        self._lease = lease
        self._live = live
        self._tasks: dict[asyncio.Task[Commit | None], Activity] = {}
        self._live_task: tuple[str, asyncio.Task[None]] | None = None

    @property
    def ids(self) -> set[str]:
        return {activity.id for activity in self._tasks.values()}

    def collect(self) -> list[Commit]:
        """Take out the tasks that have ended. One that left no outcome is treated like one lost in a crash."""
        ended = [task for task in self._tasks if task.done()]
        for task in ended:
            del self._tasks[task]
        return [commit for task in ended if not task.cancelled() and (commit := task.result())]

    def follow(self, plan: WorkPlan) -> None:
        """Cancel the activities that the plan no longer wants, and start its new ones."""
        for task, activity in self._tasks.items():
            if activity.id not in plan.wanted and not activity.must_finish and not task.cancelling():
                task.cancel()
        for activity in plan.start:
            task = asyncio.create_task(_perform(activity))
            task.add_done_callback(lambda _: self._lease.nudged.set())
            self._tasks[task] = activity
        self._show(plan.active if self._tasks else None)

    async def wind_down(self) -> None:
        """Cancel what may be cancelled, and wait for the rest."""
        self.follow(WorkPlan())
        if self._tasks:
            await asyncio.wait(self._tasks)

    def cancel_all(self) -> None:
        self._show(None)
        for task in self._tasks:
            task.cancel()

    def _show(self, turn: Turn | None) -> None:
        """Keep the live message on this turn, or stop it if there is none."""
        if self._live_task and (turn is None or turn.id != self._live_task[0]):
            self._live_task[1].cancel()
            self._live_task = None
        if turn and not turn.scheduled and not self._live_task:
            following = self._live.follow(turn, partial(self._draft, turn), self._lease)
            self._live_task = turn.id, asyncio.create_task(following)

    def _draft(self, turn: Turn) -> str:
        activities = [activity for activity in self._tasks.values() if activity.turn == turn.id]
        if tools := dict.fromkeys(f"`{activity.tool}`" for activity in activities if activity.tool):
            return words(turn.sender.language).running.format(tools=", ".join(tools))
        return "".join(activity.draft() for activity in activities)


async def _perform(activity: Activity) -> Commit | None:
    current_turn.set(activity.turn)
    try:
        return await activity.perform()
    except LeaseLost:
        return None
    except Exception:
        log.exception("A step failed unexpectedly")
        return None
