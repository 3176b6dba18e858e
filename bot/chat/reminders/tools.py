"""The tools that set reminders, and list and cancel them together with the scheduled tasks."""

import calendar
from dataclasses import replace
from typing import Literal

from bot.chat import endings
from bot.chat.reminders import schedules
from bot.chat.reminders.bounds import check_room
from bot.chat.reminders.times import When, next_firing, parse_when
from bot.core.outgoing import notice
from bot.core.records import Reminder
from bot.core.texts import words
from bot.core.timezones import local_time, parse_zone
from bot.core.visible import who
from bot.store import calls, chats, outbox, reminders
from bot.store.base import Store, Transaction
from tools._host import Context, Tool, ToolError, built, tool

Repeat = Literal["none", "daily", "weekly", "weekdays", "monthly"]


def reminder_tools(store: Store, default_zone: str) -> list[Tool]:
    @tool(trusted_result=True)
    async def set_reminder(text: str, when: When, context: Context, repeat: Repeat = "none") -> str:
        """Set a reminder.

        Args:
            when: Local time as YYYY-MM-DDTHH:MM, or a delay like "in 30 minutes"
        """
        return await store.transact_retrying(lambda tx: _set(tx, context, text, when, repeat, default_zone))

    @tool(repeatable=True)
    async def list_reminders(context: Context) -> str:
        """List this chat's reminders and scheduled tasks."""
        found = await store.transact_retrying(lambda tx: reminders.of_room(tx, context.chat))
        return "\n".join(map(_listed, found)) or "There are none."

    @tool
    async def cancel_reminder(reminder_id: str, context: Context) -> str:
        """Cancel a reminder or scheduled task."""
        return await store.transact_retrying(lambda tx: _cancel(tx, context, reminder_id.strip()))

    @tool(repeatable=True, trusted_result=True)
    async def set_timezone(zone: str, context: Context) -> str:
        """Set this chat's time zone, e.g. Europe/Berlin or UTC+7."""
        try:
            name = str(parse_zone(zone))
        except ValueError as error:
            raise ToolError(str(error)) from None
        await store.transact_retrying(lambda tx: chats.set_timezone(tx, context.chat, name))
        return f"It is now {local_time(store.clock(), name)}. Reminders that were already set keep their time."

    return [built(function) for function in (set_reminder, list_reminders, cancel_reminder, set_timezone)]


def _set(tx: Transaction, context: Context, text: str, when: str, repeat: Repeat, default_zone: str) -> str:
    zone = chats.timezone(tx, chats.lock(tx, context.chat)) or default_zone
    call = calls.get(tx, context.call_id)
    if call is None or calls.is_abandoned(tx, call.id):
        raise ToolError("the request was cancelled.")
    check_room(tx, call, text)
    first = parse_when(when, parse_zone(zone), tx.now)
    reminder = Reminder(
        id=context.call_id,
        route=call.origin.route,
        owner=call.origin.sender,
        text=text,
        first=first.replace(tzinfo=None).isoformat(),
        timezone=zone,
        repeat=repeat,
        due_at=first.timestamp(),
        outside_text=bool(call.exposure),
    )
    if reminder.due_at <= tx.now and repeat == "none":
        raise ToolError(f"that time has passed. It is now {local_time(tx.now, zone)}.")
    if reminder.due_at <= tx.now or (repeat == "weekdays" and first.weekday() >= calendar.SATURDAY):
        reminder = replace(reminder, due_at=next_firing(reminder, max(tx.now, reminder.due_at)))
    reminders.save(tx, reminder)
    # In the bot's own words, since a model may misreport the time or the zone.
    language = call.origin.sender.language
    outbox.add(
        tx, call.origin.route, notice(words(language).reminder_set.format(time=_when(reminder, language), text=text))
    )
    return f"Reminder {reminder.short_id} is set for {_when(reminder, 'en')}, and the person has been told."


def _cancel(tx: Transaction, context: Context, short_id: str) -> str:
    call = calls.get(tx, context.call_id)
    if call is None or calls.is_abandoned(tx, call.id):
        raise ToolError("the request was cancelled.")
    for reminder in reminders.of_room(tx, context.chat):
        if reminder.short_id == short_id:
            chats.lock(tx, reminder.route.chat)
            reminders.remove(tx, reminder.id)
            endings.report_cancelled(tx, reminder, call.origin.sender)
            return f"Cancelled: {reminder.text}"
    raise ToolError("this chat has no reminder with that id. list_reminders shows the ids.")


def _when(reminder: Reminder, language: str) -> str:
    return local_time(reminder.due_at, reminder.timezone) + words(language).reminder_repeats[reminder.repeat]


def _listed(reminder: Reminder) -> str:
    if not reminder.task:
        return f"{reminder.short_id}: {_when(reminder, 'en')}: {reminder.text}"
    status = "paused" if reminder.paused else f"next at {local_time(reminder.due_at, reminder.timezone)}"
    schedule = schedules.schedule_of(reminder, "en")
    return f"{reminder.short_id}: a task of {who(reminder.owner)}. {schedule}, {status}: {reminder.text}"
