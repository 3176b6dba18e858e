"""Reminders that are still to fire, and the scheduled tasks that are kept with them."""

from collections.abc import Collection
from operator import attrgetter

from bot.core.records import Reminder, platform_of
from bot.store.base import Row, Transaction
from bot.store.codec import PERSON, ROUTE, TASK

_PLAIN = ("id", "text", "first", "timezone", "repeat", "due_at", "run", "failures")
_COLUMNS = ", ".join(("route", "owner", "task", "paused", "outside_text", *_PLAIN))


def save(tx: Transaction, reminder: Reminder) -> None:
    values = (
        *(reminder.route.chat, reminder.route.platform, ROUTE.dump(reminder.route), PERSON.dump(reminder.owner)),
        *(reminder.task and TASK.dump(reminder.task), reminder.paused, reminder.outside_text),
        *attrgetter(*_PLAIN)(reminder),
    )
    tx.run(
        f"INSERT INTO reminders (chat, platform, {_COLUMNS}) VALUES ({', '.join('?' * len(values))})"
        " ON CONFLICT (id) DO UPDATE SET due_at = excluded.due_at, run = excluded.run, failures = excluded.failures,"
        " paused = excluded.paused",
        *values,
    )


def get(tx: Transaction, reminder: str) -> Reminder | None:
    return next(iter(_select(tx, "id = ?", reminder)), None)


def of_chat(tx: Transaction, chat: str) -> list[Reminder]:
    return _select(tx, "chat = ?", chat)


def of_room(tx: Transaction, chat: str) -> list[Reminder]:
    """Those of all the threads in this chat's room, as on Slack each mention starts a new one."""
    room = chat.partition("/")[0]
    return _select(tx, "platform = ? AND (chat = ? OR chat LIKE ?)", platform_of(room), room, f"{room}/%")


def owned_by(tx: Transaction, accounts: Collection[str]) -> list[Reminder]:
    return [reminder for reminder in _select(tx, "TRUE") if reminder.owner.account in accounts]


def tasks(tx: Transaction) -> list[Reminder]:
    return _select(tx, "task IS NOT NULL")


def chats_due(tx: Transaction, platform: str) -> set[str]:
    """The chats in which a reminder is to fire, or a task's run has ended."""
    rows = tx.rows(
        """
        SELECT chat FROM reminders WHERE platform = ? AND due_at <= ? AND run IS NULL AND NOT paused
        UNION ALL
        SELECT reminders.chat FROM reminders LEFT JOIN turns ON turns.id = run
        WHERE platform = ? AND run IS NOT NULL AND open IS NOT TRUE
        """,
        *(platform, tx.now, platform),
    )
    return {chat for (chat,) in rows}


def remove(tx: Transaction, reminder: str) -> None:
    tx.run("DELETE FROM reminders WHERE id = ?", reminder)


def _select(tx: Transaction, condition: str, *values: str) -> list[Reminder]:
    rows = tx.rows(f"SELECT {_COLUMNS} FROM reminders WHERE {condition} ORDER BY due_at", *values)
    return [_reminder(row) for row in rows]


def _reminder(row: Row) -> Reminder:
    route, owner, task, paused, outside_text, *plain = row
    return Reminder(
        route=ROUTE.load(route),
        owner=PERSON.load(owner),
        task=TASK.load(task) if task else None,
        paused=bool(paused),
        outside_text=bool(outside_text),
        **dict(zip(_PLAIN, plain, strict=True)),
    )
