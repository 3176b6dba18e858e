"""How much one chat may have kept for later, reminders and tasks together."""

from bot.core.call import Call
from bot.store import reminders
from bot.store.base import Transaction
from tools._host import ToolError

MOST_REMINDERS = 100
LONGEST_TEXT = 2000


def check_room(tx: Transaction, call: Call, text: str) -> None:
    """Raise a ToolError unless the chat can keep one more reminder, with this text."""
    if not 0 < len(text.strip()) <= LONGEST_TEXT:
        raise ToolError(f"the text must have 1 to {LONGEST_TEXT} characters.")
    if sum(reminder.id != call.id for reminder in reminders.of_chat(tx, call.chat)) >= MOST_REMINDERS:
        raise ToolError(f"this chat already has {MOST_REMINDERS} reminders. Cancel one first.")
