"""Reminders: the tools that manage them, and firing those that are due."""

import calendar
import itertools
import re
from dataclasses import replace
from datetime import datetime, timedelta, tzinfo
from typing import Literal

from pydantic import TypeAdapter

from bot.core.outgoing import notice
from bot.core.records import Reminder
from bot.core.texts import words
from bot.core.timezones import local_time, parse_zone
from bot.gate.gate import Gate
from bot.store import calls, chats, outbox, reminders
from bot.store.base import Store, Transaction
from tools._host import Context, Tool, ToolError, built, tool

MOST_REMINDERS = 100
"""In one chat."""
_LONGEST_TEXT = 2000
_DAYS = {"none": 0, "daily": 1, "weekly": 7}


def reminder_tools(store: Store, default_zone: str) -> list[Tool]:
    @tool(trusted_result=True)
    async def set_reminder(
        text: str, when: str, context: Context, repeat: Literal["none", "daily", "weekly"] = "none"
    ) -> str:
        """Set a reminder.

        Args:
            when: ISO 8601: local time (2030-01-31T19:26) or a delay (PT10M).
        """
        return await store.persist(lambda tx: _set(tx, context, text, when, _DAYS[repeat], default_zone))

    @tool(repeatable=True)
    async def list_reminders(context: Context) -> str:
        """List this chat's reminders."""
        found = await store.persist(lambda tx: reminders.of_room(tx, context.chat))
        return "\n".join(f"{_short_id(each)}: {_when(each, 'en')}: {each.text}" for each in found) or "There are none."

    @tool
    async def cancel_reminder(reminder_id: str, context: Context) -> str:
        """Cancel a reminder."""
        return await store.persist(lambda tx: _cancel(tx, context.chat, reminder_id.strip()))

    @tool(repeatable=True, trusted_result=True)
    async def set_timezone(zone: str, context: Context) -> str:
        """Set this chat's time zone, such as Europe/Berlin or UTC+7."""
        try:
            name = str(parse_zone(zone))
        except ValueError as error:
            raise ToolError(str(error)) from None
        await store.persist(lambda tx: chats.set_timezone(tx, context.chat, name))
        return f"It is now {local_time(store.clock(), name)}. Reminders that were already set keep their time."

    return [built(function) for function in (set_reminder, list_reminders, cancel_reminder, set_timezone)]


def fire_due(tx: Transaction, chat: str, gate: Gate) -> None:
    chats.lock(tx, chat)
    for reminder in reminders.of_chat(tx, chat):
        if reminder.due_at > tx.now:
            break
        allowed = gate.admits(tx, reminder.owner.account, reminder.route)
        if allowed:
            outbox.add(tx, reminder.route, notice(words(reminder.owner.language).reminder.format(text=reminder.text)))
        if allowed and reminder.every_days:
            reminders.save(tx, replace(reminder, due_at=next_firing(reminder, tx.now)))
        else:
            reminders.remove(tx, reminder.id)


def next_firing(reminder: Reminder, after: float) -> float:
    """Counted in calendar days, so 08:00 stays 08:00 when the clocks change. Missed repeats are skipped."""
    first = datetime.fromisoformat(reminder.first).replace(tzinfo=parse_zone(reminder.timezone))
    firings = ((first + timedelta(days)).timestamp() for days in itertools.count(0, reminder.every_days))
    return next(moment for moment in firings if moment > after)


def _set(tx: Transaction, context: Context, text: str, when: str, every_days: int, default_zone: str) -> str:
    zone = chats.timezone(tx, chats.lock(tx, context.chat)) or default_zone
    call = calls.get(tx, context.call_id)
    if call is None or calls.is_abandoned(tx, call.id):
        raise ToolError("the request was cancelled.")
    if not 0 < len(text.strip()) <= _LONGEST_TEXT:
        raise ToolError(f"the text must have 1 to {_LONGEST_TEXT} characters.")
    if len(reminders.of_chat(tx, context.chat)) >= MOST_REMINDERS:
        raise ToolError(f"this chat already has {MOST_REMINDERS} reminders. Cancel one first.")
    first = _parse_when(when, parse_zone(zone), tx.now)
    reminder = Reminder(
        id=context.call_id,
        route=call.origin.route,
        owner=call.origin.sender,
        text=text,
        first=first.replace(tzinfo=None).isoformat(),
        timezone=zone,
        every_days=every_days,
        due_at=first.timestamp(),
    )
    if reminder.due_at <= tx.now:
        if not every_days:
            raise ToolError(f"that time has passed. It is now {local_time(tx.now, zone)}.")
        reminder = replace(reminder, due_at=next_firing(reminder, tx.now))
    reminders.save(tx, reminder)
    # In the bot's own words, since a model may misreport the time or the zone.
    language = call.origin.sender.language
    outbox.add(
        tx, call.origin.route, notice(words(language).reminder_set.format(time=_when(reminder, language), text=text))
    )
    return f"Reminder {_short_id(reminder)} is set for {_when(reminder, 'en')}, and the person has been told."


def _parse_when(when: str, zone: tzinfo, now: float) -> datetime:
    when = when.strip().upper()
    try:
        if when.startswith("P"):
            moment = _after(when, datetime.fromtimestamp(now, zone))
        elif re.search(r"\d[T ]\d", when):
            moment = datetime.fromisoformat(when)
        else:
            raise ValueError("a date alone does not say when")
        moment = moment.astimezone(zone) if moment.tzinfo else moment.replace(tzinfo=zone)
        if not 2000 < moment.year < 3000:
            raise ValueError("no year that anyone means")
    except (ValueError, OverflowError):
        raise ToolError(
            "write `when` as a date and time (2030-01-31T19:26) or as a delay (PT10M). "
            f"It is now {local_time(now, str(zone))}."
        ) from None
    return moment


def _after(delay: str, now: datetime) -> datetime:
    """Years, months and days follow the calendar, and hours the stopwatch, whatever the clocks do."""
    found = re.fullmatch(r"P(?:(\d+)Y)?(?:(\d+)M)?(?:(\d+)W)?(?:(\d+)D)?(T.+)?", delay)
    if not found:
        raise ValueError("not a delay")
    years, months, weeks, days = (int(number or 0) for number in found.groups()[:4])
    year, month = divmod((now.year + years) * 12 + now.month - 1 + months, 12)
    day = now.replace(year, month + 1, min(now.day, calendar.monthrange(year, month + 1)[1])) + timedelta(
        days + 7 * weeks
    )
    rest = TypeAdapter(timedelta).validate_python(f"P{found[5] or 'T0S'}")
    return datetime.fromtimestamp(day.timestamp() + rest.total_seconds(), now.tzinfo)


def _cancel(tx: Transaction, chat: str, short_id: str) -> str:
    for reminder in reminders.of_room(tx, chat):
        if _short_id(reminder) == short_id:
            chats.lock(tx, reminder.route.chat)
            reminders.remove(tx, reminder.id)
            return f"Cancelled: {reminder.text}"
    raise ToolError("this chat has no reminder with that id. list_reminders shows the ids.")


def _short_id(reminder: Reminder) -> str:
    return reminder.id[:8]


def _when(reminder: Reminder, language: str) -> str:
    return local_time(reminder.due_at, reminder.timezone) + words(language).reminder_repeats[reminder.every_days]
