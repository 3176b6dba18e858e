"""Scheduled tasks: reminders that start a turn of their owner's. tools.py lists and cancels them."""

from dataclasses import replace

from bot.chat import endings, questions
from bot.chat.recap import with_recap
from bot.chat.reminders.bounds import check_room
from bot.core.call import Call, CallState
from bot.core.cron import in_words, next_time
from bot.core.outgoing import Button, Verb, notice, notifying
from bot.core.records import Person, Reminder, Task, Turn, new_turn_id
from bot.core.texts import words
from bot.core.timezones import local_time
from bot.core.visible import excerpt
from bot.gate.gate import Gate
from bot.store import calls, chats, outbox, people, reminders, told, turns
from bot.store.base import Store, Transaction, TurnOutcome
from tools._host import Context, Tool, ToolError, built, tool

MOST_TASKS = 20
"""For each person, in all their chats."""
MOST_FAILURES = 3
_DUE = (
    "[A task that this person scheduled is due. Do it now, and do not schedule it again."
    " If it asks for no message in this case, write nothing.]"
)


def schedule_tool(store: Store, gate: Gate, default_zone: str) -> Tool:
    async def preview(task: str, cron: str, context: Context) -> str:
        """Without the time of the first run, which may change while the card waits."""
        planned = await store.transact_retrying(lambda tx: _plan(tx, gate, context, task, cron, default_zone))
        return schedule_of(planned, planned.owner.language)

    @tool(preview=preview, trusted_result=True, title="Schedule the task {task}")
    async def schedule_task(task: str, cron: str, context: Context) -> str:
        """Repeat a task yourself on a schedule. The person confirms it.

        Args:
            task: What to do each time, complete in itself
            cron: Five fields, in local time: 0 9 * * 1-5
        """
        return await store.transact_retrying(lambda tx: _keep(tx, _plan(tx, gate, context, task, cron, default_zone)))

    return replace(built(schedule_task), requester_confirms=True)


def schedule_of(task: Reminder, language: str) -> str:
    """When a task runs, in words."""
    return f"{in_words(task.repeat, language)} ({task.timezone})"


def advance(tx: Transaction, gate: Gate, task: Reminder) -> None:
    """Count a run that has ended, and start one that is due. Its turn and the next time share a commit."""
    if task.run:
        if turns.is_open(tx, task.run):
            return
        task = replace(task, run=None, failures=task.failures + 1 if _failed(tx, task.run) else 0)
        if task.failures >= MOST_FAILURES:
            _pause(tx, task, words(task.owner.language).task_failed.format(count=task.failures))
            return
        reminders.save(tx, task)
    if task.paused or task.due_at > tx.now:
        return
    if not gate.admits(tx, task.owner.account, task.route):
        reminders.remove(tx, task.id)
        endings.report_lapsed(tx, task)
        return
    turn = with_recap(tx, _turn(task))
    turns.add(tx, turn)
    chats.wake(tx, turn.chat)
    reminders.save(tx, replace(task, run=turn.id, due_at=next_time(task.repeat, task.timezone, tx.now)))


def pause_all(tx: Transaction) -> None:
    """Pause every task. After a restore, any task may have run or been cancelled since the copy was made."""
    for task in reminders.tasks(tx):
        chats.lock(tx, task.route.chat)
        _pause(tx, task, words(task.owner.language).task_restored)


def resume(tx: Transaction, person: Person, task_id: str) -> str:
    """Let a paused task run again, from its next time on. Returns a few words for the person."""
    say = words(person.language)
    if task := reminders.get(tx, task_id):
        chats.lock(tx, task.route.chat)
        task = reminders.get(tx, task_id)
    if task is None or not task.paused:
        return say.task_not_paused
    if task.owner.account != person.account:
        return say.task_not_yours
    if people.is_suspended(tx, person.account):
        return say.access_suspended
    due_at = next_time(task.repeat, task.timezone, tx.now)
    reminders.save(tx, replace(task, paused=False, failures=0, due_at=due_at))
    return say.task_resumed.format(time=local_time(due_at, task.timezone))


def _plan(tx: Transaction, gate: Gate, context: Context, text: str, cron: str, default_zone: str) -> Reminder:
    """The task that a call would schedule. Raises a ToolError if it cannot be scheduled."""
    call = questions.call_by_person(tx, context)
    check_room(tx, call, text)
    accounts = gate.policy(tx).accounts_of(call.requester)
    tx.lock(f"tasks {min(accounts)}")  # They may be confirming in two chats.
    if sum(task.owner.account in accounts and task.id != call.id for task in reminders.tasks(tx)) >= MOST_TASKS:
        raise ToolError(f"this person already has {MOST_TASKS} scheduled tasks. Cancel one first.")
    zone = chats.timezone(tx, chats.lock(tx, call.chat)) or default_zone
    try:
        due_at = next_time(cron, zone, tx.now)
    except ValueError as error:
        raise ToolError(f"`cron` is wrong: {error}. Write minute, hour, day, month, weekday: 0 9 * * 1-5") from None
    return Reminder(
        id=call.id,
        route=call.origin.route,
        owner=call.origin.sender,
        text=text,
        timezone=zone,
        repeat=cron,
        due_at=due_at,
        task=Task(_own_words(tx, call, text), outside_text=bool(call.exposure)),
    )


def _own_words(tx: Transaction, call: Call, text: str) -> str:
    """What counts as typed by the owner in each run of a task.

    The model words a task. After outside text it may put anything there, and a press does not make that typed.
    """
    if call.latest.confirmation and not call.exposure:
        return text
    return next((turn.own_words for turn in turns.open_in(tx, call.chat) if turn.id == call.origin.id), "")


def _keep(tx: Transaction, task: Reminder) -> str:
    time = local_time(task.due_at, task.timezone)
    if not reminders.get(tx, task.id):
        reminders.save(tx, task)
        outbox.add(tx, task.route, notice(words(task.owner.language).task_set.format(id=task.short_id, time=time)))
    # The person reads this too, on the card.
    return f"Task {task.short_id} is scheduled. It is not to be done now: its first run is at {time}."


def _turn(task: Reminder) -> Turn:
    assert task.task
    speaker = "" if task.route.private else f"{excerpt(task.owner.name, 64)}: "
    return Turn(
        id=new_turn_id(),
        route=task.route,
        sender=task.owner,
        text=words(task.owner.language).task_run.format(id=task.short_id, text=task.text),
        own_words=task.task.own_words,
        outside_text=task.task.outside_text,
        scheduled=True,
        prompt=f"{speaker}{_DUE}\n{task.text}",
    )


def _failed(tx: Transaction, run: str) -> bool:
    """Whether a run of a task failed.

    A model that only reports that its calls were refused, expired or broken has not done the task either.
    """
    states = {call.state for call in calls.of_origin(tx, run)} - {CallState.WITHDRAWN}
    return turns.outcome_of(tx, run) is TurnOutcome.FAILED or bool(states and CallState.DONE not in states)


def _pause(tx: Transaction, task: Reminder, why: str) -> None:
    say = words(task.owner.language)
    reminders.save(tx, replace(task, paused=True, run=None))
    text = say.task_paused.format(id=task.short_id, text=excerpt(task.text, 200), reason=why)
    message = notice(text, Button(say.resume, Verb.RESUME_TASK.on(task.id), "primary"))
    told.send(tx, task.route, notifying(message), task.owner.account, bool(task.task and task.task.outside_text))
