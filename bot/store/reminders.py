"""Reminders that are still to fire."""

from bot.core.records import Reminder, platform_of
from bot.store.base import Transaction
from bot.store.codec import PERSON, ROUTE

_COLUMNS = "id, route, owner, text, first, timezone, every_days, due_at"


def save(tx: Transaction, reminder: Reminder) -> None:
    tx.run(
        f"INSERT INTO reminders (chat, platform, {_COLUMNS}) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"
        " ON CONFLICT (id) DO UPDATE SET due_at = excluded.due_at",
        *(reminder.route.chat, reminder.route.platform, reminder.id),
        *(ROUTE.dump(reminder.route), PERSON.dump(reminder.owner), reminder.text),
        *(reminder.first, reminder.timezone, reminder.every_days, reminder.due_at),
    )


def of_chat(tx: Transaction, chat: str) -> list[Reminder]:
    return _select(tx, "chat = ?", chat)


def of_room(tx: Transaction, chat: str) -> list[Reminder]:
    """Those of all the threads in this chat's room, as on Slack each mention starts a new one."""
    room = chat.partition("/")[0]
    return _select(tx, "platform = ? AND (chat = ? OR chat LIKE ?)", platform_of(room), room, f"{room}/%")


def chats_due(tx: Transaction, platform: str) -> set[str]:
    rows = tx.rows("SELECT chat FROM reminders WHERE platform = ? AND due_at <= ?", platform, tx.now)
    return {chat for (chat,) in rows}


def remove(tx: Transaction, reminder: str) -> None:
    tx.run("DELETE FROM reminders WHERE id = ?", reminder)


def _select(tx: Transaction, condition: str, *values: str) -> list[Reminder]:
    rows = tx.rows(f"SELECT {_COLUMNS} FROM reminders WHERE {condition} ORDER BY due_at", *values)
    return [
        Reminder(
            id=reminder,
            route=ROUTE.load(route),
            owner=PERSON.load(owner),
            text=text,
            first=first,
            timezone=timezone,
            every_days=every_days,
            due_at=due_at,
        )
        for reminder, route, owner, text, first, timezone, every_days, due_at in rows
    ]
