"""What is kept for later: reminders, which are shown, and scheduled tasks, which start a turn."""

from dataclasses import replace

from bot.chat import endings
from bot.chat.reminders import schedules
from bot.chat.reminders.times import next_firing
from bot.core.outgoing import notice, notifying
from bot.core.records import Reminder
from bot.core.texts import words
from bot.gate.gate import Gate
from bot.store import chats, people, reminders, told
from bot.store.base import Transaction


def fire_due(tx: Transaction, chat: str, gate: Gate) -> None:
    """Show a chat's due reminders, and move its scheduled tasks on."""
    chats.lock(tx, chat)
    for reminder in reminders.of_chat(tx, chat):
        if reminder.task:
            schedules.advance(tx, gate, reminder)
        elif reminder.due_at <= tx.now:
            _remind(tx, gate, reminder)


def _remind(tx: Transaction, gate: Gate, reminder: Reminder) -> None:
    owner = reminder.owner.account
    # After a restore, they may yet be confirmed, or be found in a group.
    is_in_doubt = people.is_suspended(tx, owner) or bool(gate.policy(tx).unread_groups)
    allowed = gate.admits(tx, owner, reminder.route) or is_in_doubt
    if allowed:
        message = notice(words(reminder.owner.language).reminder.format(text=reminder.text))
        told.send(tx, reminder.route, notifying(message), owner, reminder.outside_text)
    else:
        endings.report_lapsed(tx, reminder)
    if allowed and reminder.repeat != "none":
        reminders.save(tx, replace(reminder, due_at=next_firing(reminder, tx.now)))
    else:
        reminders.remove(tx, reminder.id)
