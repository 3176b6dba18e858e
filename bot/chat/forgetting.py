"""What /forget erases: a thread, or a whole room with all its threads."""

from dataclasses import replace

from bot.chat import endings
from bot.chat.withdrawal import end_turns
from bot.core.call import Call
from bot.core.records import Turn, new_turn_id
from bot.gate.gate import Gate
from bot.platforms.base import Message
from bot.store import chats, erasure, reminders, turns
from bot.store.base import Transaction


def forget(tx: Transaction, gate: Gate, message: Message) -> list[Call]:
    """Erase the chat that this message means. Returns the calls that are left to finish."""
    route = replace(message.route, thread="") if message.opens_thread else message.route
    erased = [route.chat] if route.thread else [route.chat, *erasure.threads_of(tx, route.chat)]
    for chat in erased:  # All at once, as the audit trail's lock comes last.
        chats.lock(tx, chat)
    left = [call for chat in erased for call in _forget_chat(tx, gate, message, chat)]
    # No transaction can take back the deletion of files, so it is a step of its own, ahead of any later message.
    turns.add(tx, Turn(id=new_turn_id(), route=route, sender=message.sender, text="", prompt="", erases_files=True))
    chats.wake(tx, route.chat)
    return left


def _forget_chat(tx: Transaction, gate: Gate, message: Message, chat: str) -> list[Call]:
    open_turns = turns.open_in(tx, chat)
    left = end_turns(tx, gate, chat, open_turns, message.sender) if open_turns else []
    chats.start_afresh(tx, chat)
    # A slash command has no time of the platform's.
    chats.read_thread(tx, chat, message.at or (tx.now if chat != message.route.chat else 0))
    erasure.erase_words(tx, chat)
    for reminder in reminders.of_chat(tx, chat):
        reminders.remove(tx, reminder.id)
        endings.report_erased(tx, reminder, message.sender)
    return left
